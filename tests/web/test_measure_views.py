"""Measure keeps looking: another view, a video, and the viewfinder."""

import io

import pytest
from playwright.sync_api import expect

from benchmarks.chromium import launch_chromium
from scorer.config_parsing import parse_table_config
from scorer.live.report_replay import replay_report
from scorer.rules.end import EndScore
from scorer.storage.report import read_report
from tests.playing import terms
from tests.views import STONES, end_of, film, photo_of, sides
from tests.web.photos import API, edit, post, send
from tests.web.screens import button, fits_its_width
from web import create_app

VIEWS = sides(end_of(1.2))


def add(client, view, scene, status=200):
    content = scene if isinstance(scene, bytes) else photo_of(scene)
    answer = client.post(f"{API}/measurements/{view['id']}/views", data={"photo": (io.BytesIO(content), "a")})
    assert answer.status_code == status, answer.json
    return answer.json


@pytest.fixture
def close(client):
    view = send(client, photo_of(VIEWS[0]), form=STONES).json
    assert (view["status"], view["next_view"]) == ("too_close", "the far side")
    return view


def test_a_view_sharpens_the_answer_and_corrections_stay(client, close, session, access):
    corrected = edit(client, close, edit="remove", px=close["pieces"][-1]["px"])
    sharper = add(client, add(client, corrected, VIEWS[1]), VIEWS[2])
    restarted = (
        create_app(session, access=access).test_client().get(f"{API}/measurements/{sharper['id']}").json
    )
    for view in (
        sharper,
        restarted,
        post(client, sharper, "settings", settings=STONES | {"house_mm": "200"}),
    ):
        assert (view["status"], view["views"], len(view["pieces"])) == ("scored", 3, 3)
    undone = post(client, sharper, "undo")
    assert (undone["status"], undone["views"], len(undone["pieces"])) == ("scored", 3, 4)


def test_a_view_that_cannot_help_is_refused_with_the_cause(client, close):
    assert "has moved" in add(client, close, sides(end_of(17))[1], 409)["error"]
    assert "the far side" in add(client, close, VIEWS[0], 400)["error"]
    assert "not a picture" in add(client, close, b"#EXTM3U\nend.ts\n", 422)["error"]


def test_a_video_is_measured_or_added(client, close, tmp_path):
    content = film(tmp_path / "end.avi", (VIEWS[1], 2), (VIEWS[2], 2)).read_bytes()
    assert add(client, close, content)["status"] == "scored"
    assert send(client, content, form=STONES).json["views"] == 4


def test_the_report_of_several_views_replays_to_their_call(client, session):
    session.set_setup(parse_table_config(game="table"))
    game = session.start(terms(game="table"))
    view = add(client, add(client, send(client, photo_of(VIEWS[0]), form={}).json, VIEWS[1]), VIEWS[2])
    client.post(f"{API}/games/{game.id}/ends", json={"end": 1, **view["score"], "measurement": view["id"]})
    replayed = replay_report(read_report(client.get(f"{API}/games/{game.id}/ends/1/report.zip").data))
    assert (replayed.score, replayed.doubt) == (EndScore("red", 1), None)


def choose(page, where, scene):
    page.locator(where).set_input_files(
        {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": photo_of(scene)}
    )


def test_too_close_becomes_a_call_by_adding_a_view(url, open_page, serious_faults):
    page = open_page(f"{url}/measure", "phone")
    choose(page, "#chosen", VIEWS[0])
    expect(page.locator(".verdict h2")).to_have_text("Too close to call")
    expect(page.locator("#verdict button").first).to_have_text("Add another view")
    expect(page.locator("#another-view")).to_contain_text("look from the far side")
    expect(page.locator("#look")).to_be_hidden()  # over plain http
    assert fits_its_width(page)
    assert not serious_faults(page)
    choose(page, "#view-taken", VIEWS[1])
    expect(page.locator(".verdict h2")).to_have_text("Red is closer")
    expect(page.locator(".verdict")).to_contain_text("From 2 views")


class TestTheViewfinder:
    @pytest.fixture
    def browser(self, chromium, tmp_path):
        """Its camera goes round the board."""
        (camera := tmp_path / "camera.mjpeg").write_bytes(b"".join(photo_of(view) * 45 for view in VIEWS))
        with launch_chromium(chromium, camera) as browser:
            yield browser

    def test_looks_until_it_is_sure(self, url, open_page):
        page = open_page(
            f"{url.replace('shotrock.test', 'localhost')}/measure", "phone", permissions=["camera"]
        )
        button(page, "Use the viewfinder").click()
        expect(page.locator("#viewfinder h3")).to_have_text("Too close to call so far")
        expect(page.locator(".verdict h2")).to_have_text("Red is closer")
        expect(page.locator("#viewfinder")).to_have_count(0)
        expect(page.locator(".verdict")).to_contain_text("views")
