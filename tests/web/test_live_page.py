"""The live panel, in a real browser."""

import pytest
from playwright.sync_api import expect

from firmware.loop import CameraLoop
from scorer.session import Session
from shotrock.demo_game import Show, demo_setup
from tests.firmware.test_loop import Camera
from tests.scorer.live.tabletop import RAIL, Tabletop
from web import create_app
from web.routes import live

VIDEO_MS = 240_000  # the demo's video, on a machine that is busy with other tests


@pytest.fixture
def watch(serve, open_page, access):
    """Opens the scoreboard of a table with a follower."""

    def watch(session, follower, camera=None, size="tablet", **options):
        app = create_app(session, access=access, camera=camera, plugins=[live.plugin(follower, **options)])
        return open_page(serve(app), size=size)

    return watch


@pytest.fixture
def play():
    play = Tabletop("table", pieces=4, free_guard_zone=True)
    yield play
    play.session.close()


def test_the_demo_records_an_end_untouched_and_asks_about_a_dead_heat(watch, serious_faults):
    with Session(None, demo_setup()) as session:
        show = Show(session, speed=8, once=True)
        page = watch(session, show.loop.follower, show.loop, is_demo=True)
        expect(page.locator("#live-demo")).to_contain_text("computer-made video")
        with show.loop:
            end_1 = page.locator("#line").get_by_role("button", name="Blue 2: correct end 1")
            expect(end_1).to_have_text("2", timeout=VIDEO_MS)
            first = session.snapshot.game.ends[0]
            assert (first.team, first.state, first.by, len(first.play.shots)) == (
                "blue",
                "final",
                "camera",
                8,
            )
            question = page.locator(".notice", has_text="End 2 needs a look")
            expect(question).to_contain_text("too close to call", timeout=VIDEO_MS)
        page.wait_for_function("() => document.querySelector('.notice .kept').naturalWidth > 1000")
        expect(page.locator("#live-demo")).to_contain_text("starts again in a moment")
        assert session.snapshot.game.winner is None
        assert serious_faults(page) == []
        question.get_by_role("button", name="Look and change").click()
        page.get_by_role("dialog").get_by_role("button", name="Blue scores 1").click()
        expect(page.locator(".notice.result")).to_have_text("Blue wins, 3 to 0.")


def test_the_panel_shows_who_lies_shot_and_takes_corrections(play, watch, serious_faults):
    page = watch(play.session, play.follower, size="phone")
    play.shoot("red", (30, 0))
    play.shoot("yellow", (0, 60))
    expect(page.locator("#live-call")).to_have_text("Red lies 1")
    expect(page.locator("#live-note")).to_contain_text("Red to play · 6 stones left")
    expect(page.locator("#live-sign")).to_have_text("Ready")
    assert serious_faults(page) == []
    assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")

    page.get_by_role("button", name="Red stone, counting").click()
    page.get_by_role("button", name="It is yellow").click()
    expect(page.locator("#live-call")).to_have_text("Yellow lies 2")
    page.locator("#live").get_by_role("button", name="Add").click()
    page.get_by_role("dialog").get_by_role("button", name="Red stone").click()
    page.locator("#live .cross").click(force=True)  # its middle is the button
    expect(page.locator("#live-call")).to_have_text("Red lies 1")
    assert play.live["pieces"][-1]["distance_mm"] < 3

    page.locator("#live").get_by_role("button", name="Add").click()
    page.get_by_role("dialog").get_by_role("button", name="Red stone").click()
    page.get_by_role("button", name="Pause").click()
    expect(page.locator("#live-sign")).to_have_text("Paused")
    expect(page.locator("#live-note")).to_contain_text("until you resume")  # and no longer "Tap the board"
    page.get_by_role("button", name="Resume").click()
    expect(page.locator("#live-sign")).to_have_text("Ready")


def test_the_panel_asks_about_a_close_measure_once_every_piece_is_played(watch, serious_faults, tmp_path):
    play = Tabletop("coin", pieces=2, folder=tmp_path)
    page = watch(play.session, play.follower, size="phone")
    question = page.get_by_role("region", name="One question")
    play.shoot("red", (40, 0))
    play.shoot("blue", (0, 40.01))
    expect(page.locator("#live-call")).to_have_text("Too close to call")
    expect(question).to_have_count(0)
    play.shoot("red", (-80, 0))
    play.shoot("blue", (0, -90))
    expect(question.get_by_role("heading")).to_have_text("Which is closer?")
    expect(question.get_by_role("listitem")).to_have_count(2)
    page.wait_for_function("() => document.querySelector('.question img').naturalWidth > 200")
    assert serious_faults(page) == []
    question.get_by_role("button", name="Blue").click()
    expect(page.locator("#live-call")).to_have_text("Blue lies 1")
    expect(question).to_have_count(0)
    play.session.close()


def test_a_screen_that_is_offline_does_not_say_ready(play, serve, open_page, access):
    app = create_app(play.session, access=access, plugins=[live.plugin(play.follower)])
    page = open_page(serve(app))
    expect(page.locator("#live-sign")).to_have_text("Ready")
    page.route("**/api/v1/**", lambda route: route.abort())
    play.session.close()
    expect(page.locator("#live-sign")).to_have_text("Offline")
    expect(page.locator("#live-add")).to_be_hidden()


def test_the_guide_turns_green_and_one_tap_dismisses_the_call(play, watch):
    page = watch(play.session, play.follower)
    guard = play.shoot("red", (180, 0))
    play.shoot("yellow", (200, 0), hits=(guard, (RAIL, 0)))
    expect(page.locator("#live .target:not(.reached)")).to_have_count(1)
    expect(page.locator("#live-note")).to_contain_text("Set the red stone on its ring")
    play.move(guard, (180, 0))
    expect(page.locator("#live .target.reached")).to_have_count(1)
    page.locator(".notice", has_text="Put the red guard back").get_by_role("button", name="Dismiss").click()
    expect(page.locator(".notice", has_text="guard")).to_have_count(0)
    play.rest()
    expect(page.locator("#live .target")).to_have_count(0)


def test_the_page_asks_before_a_webcam_is_opened_and_then_shows_its_picture(play, watch):
    camera = Camera(needs_consent=True)
    with CameraLoop(lambda: camera, play.session) as loop:
        page = watch(play.session, loop.follower, loop)
        question = page.locator("#live-consent")
        expect(question).to_contain_text("May shotrock use Test camera")
        assert camera.opened == 0
        question.get_by_role("button", name="Use the camera").click()
        page.locator("#live-picture").click()
        page.wait_for_function("() => document.querySelector('.live-picture')?.naturalWidth === 640")
        expect(question).to_be_hidden()


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"action": "remove", "piece": 99}, 409),
        ({"action": "remove"}, 400),
        ({"action": "juggle", "piece": 1}, 400),
        ({"action": "add", "colour": "green", "at": [0, 0]}, 400),
        ({"action": "add", "colour": "red", "at": [1e308, 1e308]}, 400),
        ({"action": "closer", "piece": 1, "than": 1}, 400),
    ],
)
def test_a_correction_that_makes_no_sense_gets_a_sentence(play, access, body, status):
    client = create_app(play.session, access=access, plugins=[live.plugin(play.follower)]).test_client()
    answer = client.post("/api/v1/live/corrections", json=body)
    assert (answer.status_code, answer.json["error"][-1]) == (status, ".")


def test_a_screen_that_has_not_joined_cannot_pause(play, access):
    client = create_app(play.session, access=access, plugins=[live.plugin(play.follower)]).test_client()
    elsewhere = {"REMOTE_ADDR": "192.0.2.7"}
    assert client.post("/api/v1/live/pause", json={"paused": True}, environ_base=elsewhere).status_code == 401


def test_a_set_of_two_a_side_is_mended_in_one_tap(watch, play):
    play.play_end()
    play.clear()
    watch(play.session, play.follower).get_by_role("button", name="We play 2 a side").click()
    expect(watch(play.session, play.follower).locator("#live-note")).to_contain_text("4 stones left")


def test_closer_than_asks_which_and_not_a_stone_can_be_taken_back(watch, play):
    for colour, at in (("red", (20, 0)), ("yellow", (0, 50)), ("red", (-60, -40))):
        play.shoot(colour, at)
    page = watch(play.session, play.follower)
    for action in ("Not a stone", "It is a stone after all", "Closer than red"):
        page.get_by_role("button", name="Yellow stone").click()
        page.get_by_role("button", name=action).click()
    page.get_by_role("button", name="The nearest to the button").click()
    expect(page.locator("#live-call")).to_contain_text("Yellow lies 1")
