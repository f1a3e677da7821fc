import io
import math
import re
import threading
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

import shotrock
from calibration.camera import Lens
from calibration.layout import Layout, Line
from calibration.profile import Profile, load_profile
from scenes import Piece, render
from scorer.boards.boards import SLOT, BoardStatus
from scorer.boards.store import ProfileStore
from scorer.config_parsing import parse_table_config
from scorer.images.picture import Picture
from scorer.rules.events import DrawWon
from scorer.session import Session
from scorer.session.worker import QUEUE_LENGTH
from tests.playing import BLUE, RED, terms
from tests.web.photos import (
    API,
    CLOSE,
    COINS,
    DOMES,
    OTHER_COLOURS,
    SHORT,
    STICKER_MM,
    STICKERED,
    detect,
    edit,
    patch,
    photo_of,
    piece,
    plain_px,
    post,
    send,
)
from web import create_app

STONES = COINS | {"game": "table", "piece_height_mm": "14", "teams": "red,blue", "pieces": "4"}
BACK_LINE = Layout(back=Line((0.0, 1.0), 1.19))


def pixel(scene, x_mm, y_mm):
    return [float(value) for value in scene.pixel(x_mm, y_mm)]


def outcome(view):
    """The score if it is sure, and otherwise the reason."""
    return view["reason"] or (view["score"]["team"], view["score"]["points"])


def teach(client, view, green_mm=(25, 0), yellow_mm=(0, -50), **more):
    taps = [
        {"colour": RED, "px": pixel(OTHER_COLOURS, *green_mm)},
        {"colour": BLUE, "px": pixel(OTHER_COLOURS, *yellow_mm)},
    ]
    return edit(client, view, edit="teach", pieces=taps, **more)


def test_the_answer_is_the_line_that_score_gives(client, tmp_path):
    (tmp_path / "end.jpg").write_bytes(photo_of(CLOSE))
    line = shotrock.score_image(
        tmp_path / "end.jpg", game="coin", house_mm=200, piece_mm=26, piece_height_mm=2
    )
    answer = send(client, CLOSE, "measure").json
    assert answer["score"] == {"team": RED, "points": 1}
    assert answer == client.application.json.loads(client.application.json.dumps(line.to_json())) | {
        "image": "end.jpg"
    }


@pytest.mark.parametrize(
    ("content", "form", "status", "words"),
    [
        (b"", {}, 422, "empty"),
        (b"a shopping list", {}, 422, "not a picture"),
        (b"x", {"house_mm": "wide"}, 400, "a length such as"),
        (b"x", {"game": "darts"}, 400, "coin, table"),
    ],
)
@pytest.mark.parametrize("route", ["measure", "measurements"])
def test_what_cannot_be_measured_is_refused_with_its_cause(client, route, content, form, status, words):
    answer = send(client, content, route, form)
    assert (answer.status_code, words in answer.json["error"]) == (status, True), answer.json


@pytest.mark.parametrize(
    ("settings", "field"),
    [
        ({"house_mm": "abc"}, "house_mm"),
        ({"house_mm": "24", "piece_mm": "26"}, "piece_mm"),
        ({"teams": "red,red"}, "teams"),
        ({"pieces": "0"}, "pieces"),
    ],
)
def test_a_setting_is_refused_at_its_field_in_the_pages_words(client, settings, field):
    answer = client.post(f"{API}/measurements/settings", json={"settings": settings})
    assert (answer.status_code, answer.json["field"], "_" in answer.json["error"]) == (400, field, False)


def test_with_no_game_given_the_photo_tells_it_unless_the_table_or_its_game_does(client, session):
    def game():
        return send(client, DOMES, "measure", {}).json["game"]

    assert game() == "table"
    started = session.start(terms())
    assert game() == "coin"
    client.post(f"{API}/games/{started.id}/concede", json={"team": RED})
    assert game() == "table"
    session.set_setup(parse_table_config(game="coin"))
    assert game() == "coin"


def test_a_doubt_about_the_game_outlasts_a_restart_and_no_correction_waives_it(tmp_path, monkeypatch):
    monkeypatch.setattr("scorer.scoring.pipeline.stones_probability", lambda *_: 0.4)
    with Session(tmp_path) as session:
        view = send(create_app(session).test_client(), SHORT, form={}).json
    with Session(tmp_path) as session:
        client = create_app(session).test_client()
        assert outcome(client.get(f"{API}/measurements/{view['id']}").json) == "game_unclear"
        edit(client, view, edit="complete", status=409)
        told = post(client, view, "settings", settings={"game": "table"})
        assert outcome(told) == outcome(post(client, told, "settings", settings={})) == (None, 0)


def test_the_game_is_told_once_the_house_is_marked(client, monkeypatch):
    monkeypatch.setattr("calibration.locate.search", lambda *_, **__: [])
    view = send(client, DOMES, form={}).json
    view = edit(client, view, edit="house", centre_px=pixel(DOMES, 3, -2), ring_px=pixel(DOMES, 100, 0))
    assert (view["game"], outcome(view)) == ("table", ("yellow", 1))
    assert send(client, DOMES, form={}).json["game"] == "table"


def test_sizes_given_on_measure_outlast_a_restart_and_never_replace_the_tables_own(tmp_path):
    def save(client, **sizes):
        return client.post(f"{API}/measurements/settings", json={"settings": {"game": "coin", **sizes}})

    with Session(tmp_path) as session:
        save(create_app(session).test_client(), house_mm="20 cm")
    with Session(tmp_path) as session:
        client = create_app(session).test_client()
        assert [send(client, photo, form={}).json["house_mm"] for photo in (CLOSE, DOMES)] == [200, None]
        assert session.snapshot.setup.house_mm is None
        save(client)
        assert send(client, CLOSE, form={}).json["house_mm"] is None
        session.set_setup(parse_table_config(game="coin", house_mm=180))
        save(client, house_mm="240")
        assert send(client, CLOSE, form={}).json["house_mm"] == 180


def test_uploads_have_the_limits_of_score(client):
    file = io.BytesIO()
    Image.new("1", (12000, 10000)).save(file, "PNG")
    assert send(client, file.getvalue(), "measure").json["reason"] == "too_large"
    form = {
        "content_type": "multipart/form-data; boundary=x",
        "environ_overrides": {"CONTENT_LENGTH": "101000000"},
    }
    assert client.post(f"{API}/measure", **form).json == {"error": "This is too large; the limit is 100 MB."}
    assert "photo" in client.post(f"{API}/measure").json["error"]


def test_while_measuring_is_full_the_scoreboard_answers_and_a_photo_is_told_to_wait(client, session):
    game, release = session.start(terms()), threading.Event()
    for _ in range(QUEUE_LENGTH):
        session.worker.submit(lambda: release.wait(60))
    try:
        assert send(client, b"x", "measure").status_code == 429
        assert client.post(f"{API}/games/{game.id}/ends", json={"end": 1, "points": 0}).status_code == 200
    finally:
        release.set()


def test_a_close_pair_is_magnified_with_its_gap(client):
    view = send(client, CLOSE).json
    sentence = re.fullmatch(r"The gap is (.+) ± (.+) mm\.", view["margin"]["measured"])
    assert view["margin"]["sentence"] == "Red is closer than blue by a sliver."
    gap, spread = map(float, sentence.groups())
    assert abs(gap - 2) < 2 * spread < 2
    for window, strongest_channel in zip(view["margin"]["windows"], (2, 0), strict=True):
        picture = client.get(f"{API}/measurements/{view['id']}/magnified/{window['piece']}.jpg").data
        bgr = cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_COLOR)
        u, v = (np.mean(window["outline"], axis=0) * len(bgr)).astype(int)
        assert np.median(bgr[v - 60 : v + 60, u - 60 : u + 60], axis=(0, 1)).argmax() == strongest_channel


@pytest.mark.parametrize(
    ("stone", "sentence"),
    [
        ((RED, -109, 0), "Red is in the house by a sliver. The gap is 4.0"),
        ((RED, -117, 0), "Red misses the house by a sliver. The gap is 4.0"),
        ((RED, 0, 104), "Red is in play at the back line by a sliver. The gap is 2.0"),
        ((RED, 0, 109), "Red is out of play at the back line by a sliver. The gap is 3.0"),
    ],
)
def test_so_is_a_stone_against_the_house_or_the_back_line(client, monkeypatch, stone, sentence):
    detect(monkeypatch, stone, layout=BACK_LINE)
    view = send(client, form=STONES).json
    assert "{sentence} {measured}".format(**view["margin"]).startswith(sentence)
    (window,) = view["margin"]["windows"]
    assert any(0 < u < 1 and 0.1 < v < 0.9 for u, v in window["mark"])


def test_unequal_coins_are_drawn_at_their_own_sizes_and_compared_by_their_centres(client, monkeypatch):
    detect(monkeypatch, piece(RED, 30, 0, radius=0.09), piece(BLUE, 0, 32))  # blue's edge is the nearer
    view = send(client).json
    assert [np.ptp(one["outline"], axis=0)[0] for one in view["pieces"]] == pytest.approx([18, 26], abs=0.3)
    small, large = view["margin"]["windows"]
    assert small["centre"][1] == pytest.approx(small["mark"][0][1]) == pytest.approx(large["mark"][0][1])
    assert large["centre"][1] < small["centre"][1]  # the button is below


@pytest.mark.parametrize(
    ("stones", "nearest"),
    [
        ([(RED, 0, -140), (BLUE, 0, -170)], (RED, "30.00")),
        ([(RED, 20, 0), (BLUE, 0, -50), (RED, 50.01, 0)], (RED, "30.00")),
        ([(RED, 0, -140), (BLUE, 140, 0)], (None, "0.00")),
    ],
    ids=["short of the house", "with a tie for the second point", "level"],
)
def test_without_a_game_the_answer_is_who_is_nearer_and_by_how_much(client, monkeypatch, stones, nearest):
    detect(monkeypatch, *stones)
    found = send(client, form=STONES).json["nearest"]
    assert (found["team"], float(found["measured"].split()[3])) == (nearest[0], float(nearest[1]))


def test_nobody_is_called_nearer_while_something_could_hide_a_nearer_stone(client, monkeypatch):
    detect(monkeypatch, (RED, 0, -190), (BLUE, 0, -220), obstructions=(patch("object", 150, 0),))
    assert send(client, form=STONES).json["nearest"] is None


def test_a_rough_tap_finds_the_piece_again_after_it_was_removed(client):
    view = send(client, CLOSE).json
    without = edit(client, view, edit="remove", px=view["pieces"][0]["px"])
    assert outcome(without) == (BLUE, 1)
    again = edit(client, without, edit="mark", colour=RED, px=pixel(CLOSE, 36, 5))
    assert outcome(again) == (RED, 1)
    assert math.dist(again["pieces"][0]["px"], view["pieces"][0]["px"]) < 1


def test_a_piece_put_where_none_shows_stays_there_and_is_only_as_sure_as_a_finger(client):
    view = send(client, CLOSE).json
    moved = edit(client, view, edit="move", px=view["pieces"][0]["px"], to_px=pixel(CLOSE, -34, 0))
    assert (moved["status"], moved["corrections"]) == ("too_close", 1)
    assert math.dist(moved["pieces"][1]["px"], pixel(CLOSE, -34, 0)) < 5
    assert (
        "outside the picture" in edit(client, view, edit="mark", colour=RED, px=[1e9, 0], status=400)["error"]
    )


def test_corrections_and_a_marked_house_outlast_new_settings_and_each_other(client):
    view = send(client, CLOSE, form={}).json
    view = edit(client, view, edit="mark", colour=RED, px=pixel(CLOSE, 0, -32))
    view = edit(client, view, edit="house", centre_px=pixel(CLOSE, 3, -2), ring_px=pixel(CLOSE, 0, 103))
    view = edit(client, view, edit="remove", px=pixel(CLOSE, -40, 45))
    view = post(client, view, "settings", settings=COINS)
    assert (outcome(view), view["house_mm"], view["corrections"]) == ((RED, 2), 200, 3)
    assert outcome(post(client, view, "undo")) == (RED, 3)


def test_a_word_for_one_reading_does_not_vouch_for_another(client, monkeypatch):
    glare = (patch("glare", 0, 10),)
    detect(monkeypatch, (RED, 50, 0), (BLUE, 0, -70), obstructions=glare)
    view = edit(client, send(client).json, edit="complete")
    assert outcome(post(client, view, "settings", settings={})) == (RED, 1)
    detect(monkeypatch, (BLUE, 0, -70), obstructions=glare)
    again = post(client, view, "settings", settings={})
    assert (outcome(again), again["lapsed"]) == ("glare", 1)


def test_a_correction_for_a_team_that_no_longer_plays_lapses(client, monkeypatch):
    detect(monkeypatch, (RED, 50, 0))
    view = edit(client, send(client).json, edit="mark", colour=BLUE, px=plain_px(50, 0))
    again = post(client, view, "settings", settings={"teams": "red,green"})
    assert (outcome(again), again["lapsed"]) == ((RED, 1), 1)


def test_patches_are_told_apart_by_whether_they_stop_the_score_and_can_be_cleared(client, monkeypatch):
    detect(
        monkeypatch,
        (RED, 50, 0),
        (BLUE, 0, -70),
        obstructions=(patch("glare", 0, 10), patch("object", 150, 0)),
    )
    view = send(client).json
    assert [(one["name"], one["stops_score"]) for one in view["patches"]] == [
        ("glare", True),
        ("object", False),
    ]
    cleared = edit(client, view, edit="remove", px=view["patches"][0]["px"], is_patch=True)
    assert (outcome(cleared), len(cleared["patches"])) == ((RED, 1), 1)


def test_a_coin_in_neither_colour_becomes_a_teams_when_it_is_tapped(client, monkeypatch):
    detect(monkeypatch, (RED, 70, 0), obstructions=(patch("stranger", 0, 20, 13),))
    view = send(client).json
    assert outcome(view) == "colours_unclear"
    assert outcome(edit(client, view, edit="mark", colour=BLUE, px=plain_px(0, 20))) == (BLUE, 1)


def test_a_taught_set_is_known_after_a_restart_and_to_score_until_it_is_forgotten(tmp_path):
    with Session(tmp_path) as session:
        client = create_app(session).test_client()
        view = send(client, OTHER_COLOURS).json
        assert outcome(view) == "colours_unclear"
        assert "look alike" in teach(client, view, yellow_mm=(-50, 45), status=400)["error"]
        assert "No coin shows" in teach(client, view, yellow_mm=(-80, -20), status=400)["error"]
        assert outcome(teach(client, view)) == (RED, 1)
    with Session(tmp_path) as session:
        client = create_app(session).test_client()
        session.start(terms())
        assert [sample.team for sample in session.snapshot.setup.team_samples] == [RED, BLUE]
        (tmp_path / "end.jpg").write_bytes(photo_of(OTHER_COLOURS))
        result = shotrock.score_image(
            tmp_path / "end.jpg", board=client.get(f"{API}/taught/coin").json["profile"]
        )
        assert (result.status, result.score.team) == ("scored", RED)
        assert client.get(f"{API}/taught/table").json["teams"] == []
        client.delete(f"{API}/taught/coin/teams")
        assert session.snapshot.setup.team_samples == ()


def test_an_ignored_spot_goes_into_the_given_profile_and_undo_takes_it_out(tmp_path):
    (path := tmp_path / "kitchen.toml").write_text("# by the window\nhouse_mm = 200\n")
    with Session(profile_path=path) as session:
        client = create_app(session).test_client()
        view = send(client, STICKERED).json
        assert view["status"] == "needs_review"
        sticker = min(
            view["patches"] + view["pieces"],
            key=lambda one: math.dist(one["px"], pixel(STICKERED, *STICKER_MM)),
        )
        view = edit(client, view, edit="ignore", px=sticker["px"], is_patch=sticker in view["patches"])
        assert (outcome(view), len(view["spots"])) == ((RED, 1), 1)
        assert outcome(send(client, STICKERED, "measure").json) == (RED, 1)
        assert (len(load_profile(path).ignored_spots), "# by the window" in path.read_text()) == (1, True)
        assert post(client, view, "undo")["status"] == "needs_review"
        assert load_profile(path).ignored_spots == session.snapshot.setup.ignored_spots == ()


def test_each_saved_board_keeps_its_own_spots(client, session, monkeypatch):
    store = ProfileStore(session.folder)
    for name in ("Kitchen", "Pub"):
        store.save(Profile(name=name), np.zeros((8, 8, 3), np.uint8))
    session.publish(SLOT, BoardStatus(2, "Kitchen"))
    detect(monkeypatch, (RED, 50, 0), (BLUE, 0, -70))
    edit(client, send(client).json, edit="ignore", px=plain_px(50, 0))
    assert [len(saved.profile.ignored_spots) for saved in store.all()] == [1, 0]
    for name, spots in (("Pub", 0), ("Kitchen", 1), (None, 0)):
        session.publish(SLOT, BoardStatus(2, name))
        assert len(session.snapshot.setup.ignored_spots) == spots


def test_a_profile_with_a_mistake_in_it_is_not_overwritten(tmp_path, monkeypatch):
    (path := tmp_path / "kitchen.toml").write_text("house_mm = 200\n")
    detect(monkeypatch, (RED, 50, 0))
    with Session(profile_path=path) as session:
        client = create_app(session).test_client()
        path.write_text("house_mm = \n")
        assert (
            "line 1"
            in edit(client, send(client).json, edit="ignore", px=plain_px(50, 0), status=409)["error"]
        )
    assert path.read_text() == "house_mm = \n"


def test_in_a_photo_stored_on_its_side_the_pieces_are_where_the_page_shows_them(client):
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    Image.open(io.BytesIO(photo_of(CLOSE))).rotate(90, expand=True).save(file, "JPEG", exif=exif, quality=95)
    view = send(client, file.getvalue()).json
    shown = Image.open(io.BytesIO(client.get(f"{API}/measurements/photos/{view['photo_id']}.jpg").data))
    assert (list(shown.size), dict(shown.getexif())) == (view["size_px"], {})
    assert [np.argmax(shown.getpixel(tuple(one["px"]))) for one in view["pieces"]] == [0, 2, 0]


def test_where_no_house_is_found_two_taps_give_one_and_it_is_remembered(client, monkeypatch):
    monkeypatch.setattr("calibration.locate.search", lambda *_, **__: [])
    view = send(client, CLOSE).json
    assert (view["status"], view["last_taps"]) == ("no_house", [])
    found = edit(client, view, edit="house", centre_px=pixel(CLOSE, 3, -2), ring_px=pixel(CLOSE, 0, 103))
    assert outcome(found) == (RED, 1)
    assert math.dist(found["house"]["button"], pixel(CLOSE, 0, 0)) < 1
    next_end = replace(CLOSE, pieces=(Piece(BLUE, 20, 10), Piece(RED, -50, 0)))
    assert outcome(send(client, next_end).json) == (BLUE, 1)


def test_a_photo_is_kept_with_its_own_end_and_refused_for_any_other(client, session, monkeypatch):
    detect(monkeypatch, (RED, 30, 0), (BLUE, 0, -32))
    game = session.start(terms())
    view, path = send(client).json, f"{API}/games/{game.id}/ends"
    end = {"team": RED, "points": 1, "measurement": view["id"]}
    name = client.post(path, json=end | {"end": 1}).json["ends"][0]["picture"]
    assert client.get(f"{API}/pictures/{name}").data.startswith(b"\xff\xd8")
    end["measurement"] = post(client, view, "settings", settings={})["id"]
    assert client.post(path, json=end | {"end": 2}).status_code == 409


def test_the_opening_draw_goes_to_the_nearer_stone_even_outside_the_house(client, session, monkeypatch):
    game = session.start(terms("table", first=None, opening_draw=True))
    detect(monkeypatch, (RED, 30, -135), (BLUE, -30, -120))
    view = send(client, form={}).json
    assert (view["is_opening_draw"], outcome(view), session.snapshot.game.revision) == (True, (BLUE, 1), 1)
    session.apply(game.id, DrawWon(BLUE))
    detect(monkeypatch, (RED, 30, 0), (RED, -30, 10), (BLUE, 0, 60))
    view = send(client, form={}).json
    assert (view["is_opening_draw"], view["end"], outcome(view)) == (False, 1, (RED, 2))


def test_the_tables_own_camera_can_be_measured_as_live_play_reads_it(session, monkeypatch):
    class StillCamera:
        picture = position = None

        def still(self):
            return self.picture

        def read_still(self, still):
            return self.position

    camera = StillCamera()
    client = create_app(session, camera=camera).test_client()
    assert client.post(f"{API}/measure", data={"source": "camera"}).status_code == 409
    camera.picture = Picture(render(CLOSE))
    assert client.post(f"{API}/measure", data={"source": "camera"}).json["closest"] == RED
    camera.position = detect(monkeypatch, (BLUE, 10, 0))
    monkeypatch.undo()
    assert client.post(f"{API}/measure", data={"source": "camera"}).json["closest"] == BLUE


@pytest.mark.parametrize("has_camera", [False, True])
def test_the_profiles_lens_is_a_phones_only_until_a_camera_is_in_use(
    client, session, has_camera, monkeypatch
):
    detect(monkeypatch)
    session.set_setup(replace(session.snapshot.table_setup, lens=Lens((1200, 900), 500, (600, 450), k1=-0.3)))
    session.publish("live", BoardStatus(0) if has_camera else None)
    measurement = client.application.extensions["shotrock"].measurements.get(send(client).json["id"])
    assert (measurement.config.lens is None) == has_camera
