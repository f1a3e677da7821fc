"""What set-up's routes refuse, and what they keep."""

from types import SimpleNamespace

import numpy as np
import pytest

from calibration.profile import Profile, StoredLens
from calibration.taught import TeamSample
from scenes import Camera, Scene, coin_board, render
from scorer.boards.boards import Boards
from scorer.images.picture import Picture
from web import create_app
from web.routes.setup import setup_plugin

SETUP = "/api/v1/setup"
STRANGER = {"REMOTE_ADDR": "192.0.2.7"}  # only a label on a request that never leaves the process


@pytest.fixture(scope="module")
def picture():
    return Picture(render(Scene(coin_board(200), (), Camera(size=(480, 360), focal_px=460))))


@pytest.fixture
def mount(picture):
    asked = []
    return SimpleNamespace(
        picture=lambda: picture,
        relocate=lambda: asked.append("relocate"),
        resettle=lambda: asked.append("resettle"),
        asked=asked,
    )


@pytest.fixture
def boards(session):
    return Boards(session)


@pytest.fixture
def app(session, boards, mount):
    return create_app(session, plugins=[setup_plugin(boards, mount)])


@pytest.fixture
def draft(client):
    return f"{SETUP}/drafts/{client.post(f'{SETUP}/drafts', json={'game': 'coin'}).json['id']}"


def test_a_screen_that_has_not_joined_sees_no_picture_and_changes_nothing(client, draft):
    for path in (
        f"{SETUP}/picture.jpg",
        f"{draft}/picture.jpg",
        f"{SETUP}/boards",
        f"{SETUP}/boards/picture.jpg",
    ):
        assert client.get(path, environ_base=STRANGER).status_code == 401
    assert client.post(f"{draft}/save", json={"name": "Mine"}, environ_base=STRANGER).status_code == 401


def test_saving_takes_effect_at_once_and_removing_undoes_it(client, draft, session, mount):
    client.post(f"{draft}/save", json={"name": " Pub\n", "house_mm": "24 cm", "teams": ["Gold", "silver"]})
    assert (session.snapshot.table_setup.house_mm, session.snapshot.table_setup.teams) == (
        240,
        ("gold", "silver"),
    )
    assert client.get("/api/v1/state").json["boards"].items() >= {"saved": 1, "on_table": "Pub"}.items()
    assert client.post(f"{SETUP}/boards/remove", json={"name": "pub"}).json == {"boards": []}
    assert (session.snapshot.table_setup.house_mm, mount.asked) == (None, ["relocate", "relocate"])


def test_a_lens_calibration_outlasts_setting_the_board_up_again(client, draft, boards, picture):
    lens = StoredLens(size_px=(480, 360), focal_px=460, principal_px=(239.5, 179.5))
    boards.shelf.save(Profile(name="Pub", lens=lens), picture.bgr)
    client.post(f"{draft}/save", json={"name": "Pub"})
    assert boards.shelf.named("Pub").profile.lens == lens


def test_setting_a_board_up_again_under_a_new_name_leaves_one_board_that_keeps_what_was_taught(
    client, draft, boards, picture
):
    taught = (TeamSample("red", (30, 30, 200)),)
    boards.shelf.save(Profile(name="Pub", house_mm=170, team_samples=taught), picture.bgr)
    boards.shelf.save(Profile(name="Hall"), picture.bgr)
    client.post(f"{draft}/save", json={"name": "Kitchen", "house_mm": "240", "replaces": "Pub"})
    assert {saved.name for saved in boards.shelf.all()} == {"Hall", "Kitchen"}
    client.post(f"{draft}/save", json={"name": "Hall", "house_mm": "240", "replaces": "Kitchen"})
    (saved,) = boards.shelf.all()
    assert (saved.name, saved.profile.house_mm, saved.profile.team_samples) == ("Hall", 240, taught)


def test_a_wrong_answer_is_named_and_nothing_is_saved(client, draft, boards):
    for body, says in (
        ({"name": "  "}, "Give the board a name"),
        ({"name": "Pub", "house_mm": "wide"}, "The house's width must be a length"),
        ({"name": "Pub", "teams": ["red", "red"]}, "two different colours"),
        ({"name": "Pub", "pieces": 0}, "from 1 to 16"),
    ):
        answer = client.post(f"{draft}/save", json=body)
        assert (answer.status_code, says in answer.json["error"]) == (400, True), answer.json
        assert answer.json["field"] == list(body)[-1]
    assert boards.shelf.all() == []


def test_a_folder_that_cannot_be_written_is_a_plain_error(client, draft, boards):
    boards.shelf.folder.write_text("in the way")
    answer = client.post(f"{draft}/save", json={"name": "Pub"})
    assert (answer.status_code, "could not be saved" in answer.json["error"]) == (507, True)


def test_a_second_screen_takes_set_up_over_and_the_first_is_told(client, draft):
    client.post(f"{SETUP}/drafts", json={"game": "coin"})
    assert "started again elsewhere" in client.post(f"{draft}/undo", json={}).json["error"]


def test_where_no_house_is_found_two_taps_give_one_that_can_be_saved(client, mount, boards):
    blank = Picture(np.full((360, 480, 3), 190, np.uint8))
    mount.picture = lambda: blank
    held = client.post(f"{SETUP}/drafts", json={"game": "table"}).json
    draft = f"{SETUP}/drafts/{held['id']}"
    assert held["board"] is None
    assert client.post(f"{draft}/save", json={"name": "Faint"}).status_code == 409
    twice = client.post(f"{draft}/correct", json={"what": "house", "taps": [[240, 180], [242, 180]]})
    assert (twice.status_code, "Tap the centre" in twice.json["error"]) == (400, True)
    tapped = client.post(f"{draft}/correct", json={"what": "house", "taps": [[240, 180], [360, 180]]}).json
    assert tapped["board"]["button"] == pytest.approx([240, 180], abs=1)
    assert client.post(f"{draft}/save", json={"name": "Faint"}).status_code == 200
    assert boards.shelf.named("Faint").profile.mounting.house_tapped
