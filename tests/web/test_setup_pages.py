"""Set-up in a real browser, on a video source, through the same wiring as `shotrock serve`."""

import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import shotrock
from benchmarks.chromium import scan
from calibration.profile import Profile
from firmware.cameras.source import Frame
from firmware.cameras.video import VideoFile
from scorer.boards.boards import Boards
from scorer.boards.draft import Draft
from scorer.config_parsing import read_profile
from scorer.images.decode import read_picture
from scorer.session import Session
from shotrock.wiring import camera_parts
from tests.web.photos import CLOSE, photo_of
from web import Access, Plugin, create_app
from web.routes.setup import setup_plugin
from web.routes.setup_card import JoinNetwork, card_routes

VIDEO = Path(shotrock.__file__).parent / "demo/game.mp4"
TWO_COINS_S = 8.5  # a red and a blue lie at rest
FIRST_END_S = 48.0


class PausingVideo(VideoFile):
    """Plays as fast as it is read up to `until_s`, and then shows that frame as a still table would."""

    def __init__(self):
        super().__init__(VIDEO)
        self.until_s = self._clock_s = 0.0
        self.rewind = True

    def newest(self, after_s=0):
        if self.rewind:
            self.open()
            self.rewind, self._frames = False, self.frames()
            self._first = self._shown = next(self._frames)
        played_s = self._shown.at_s - self._first.at_s
        if played_s < self.until_s:
            self._shown = next(self._frames)
        else:
            time.sleep(0.13)
        self._clock_s += max(self._shown.at_s - self._first.at_s - played_s, 0) or 0.13
        return Frame(self._shown.bgr, self._clock_s)


@pytest.fixture
def box(tmp_path, serve):
    """Switches a box on, and gives its address. A screen must join it with its PIN."""
    with ExitStack() as running:

        def switch_on(video):
            running.close()
            session = running.enter_context(Session(tmp_path))
            parts = camera_parts(session, lambda: video)
            access = Access(tmp_path, trust_loopback=False)
            url = serve(create_app(session, access=access, camera=parts.camera, plugins=parts.plugins))
            for part in parts.running:
                running.enter_context(part)
            return url, access, session

        yield switch_on


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def tap(page, *shares):
    frame = page.locator(".frame")
    size = frame.bounding_box()
    for x, y in shares:
        frame.click(position={"x": x * size["width"], "y": y * size["height"]})


def test_from_first_start_through_set_up_to_a_recorded_end(box, open_page, serious_faults, tmp_path):
    video = PausingVideo()
    url, access, session = box(video)
    page = open_page(access.join_url(url))
    page.get_by_role("link", name="Set up the camera").click()

    expect(page.get_by_text("The camera sees the house well.")).to_be_visible()
    assert serious_faults(page) == []
    press(page, "Next")

    expect(page.locator(".frame g[data-mark=corner]")).to_have_count(4)
    corner = page.locator(".frame g[data-mark=corner] polyline").first.get_attribute("points").split()
    on_it = [np.array(corner[at].split(","), float) / (1152, 864) for at in (0, len(corner) // 2, -1)]
    press(page, "Remove one")
    tap(page, on_it[1])
    expect(page.locator(".frame g[data-mark=corner]")).to_have_count(3)
    press(page, "Corner area")
    tap(page, *on_it)
    press(page, "Done")
    expect(page.locator(".frame g[data-mark=corner]")).to_have_count(4)
    press(page, "Next")

    expect(page.get_by_text("No coin is in view yet.")).to_be_visible()
    video.until_s = TWO_COINS_S
    expect(page.get_by_text("It sees red and blue.")).to_be_visible()
    press(page, "Next")

    house = page.get_by_label("House, across the outer ring")
    house.fill("170")
    press(page, "Inches")
    expect(house).to_have_value("6.693")
    page.get_by_label("House, across the outer ring").fill("7 7/8")
    page.get_by_label("A coin, at its widest").fill("26")
    press(page, "Next")
    expect(page.get_by_role("alert")).to_contain_text("check that both are in the same unit")
    expect(page.get_by_label("A coin, at its widest")).to_have_attribute("aria-invalid", "true")
    page.get_by_label("A coin, at its widest").fill("26 mm")
    page.get_by_label("A coin's height").fill("0,08")
    assert serious_faults(page) == []
    press(page, "Next")

    expect(page.get_by_text("mm is enough to call")).to_be_visible()
    expect(page.get_by_text("House 200 mm wide, pieces 26 mm wide, pieces 2 mm high.")).to_be_visible()
    page.get_by_label("The board's name").fill("<b>Kitchen</b>")
    press(page, "Save")
    expect(page.get_by_text("What shall we play?")).to_be_visible()
    expect(page.locator("#setup-offer")).to_be_hidden()
    profile = read_profile(tmp_path / "boards/b-kitchen-b.toml")
    assert (profile.house_mm, profile.piece_mm, profile.piece_height_mm) == pytest.approx(
        (200.025, 26, 2.032)
    )
    assert profile.mounting.marks_tapped

    # The power is pulled. The box knows the board again, and the tablet is still joined.
    video = PausingVideo()
    url, access, session = box(video)
    page.goto(access.join_url(url))
    page.goto(f"{url}/setup")
    expect(page.get_by_role("listitem").filter(has_text="<b>Kitchen</b>")).to_contain_text("house 200 mm")
    expect(page.get_by_text("On the table")).to_be_visible()

    page.goto(url)
    page.get_by_role("button", name="Coin Curling").click()
    page.get_by_role("dialog").get_by_role("button", name="Red").last.click()
    expect(page.locator("#teams")).to_be_visible()
    video.until_s = FIRST_END_S
    expect(page.locator("#line .points.scored")).to_have_text("2", timeout=120_000)
    (end,) = session.snapshot.game.ends
    assert (end.team, end.points, end.state, end.by) == ("blue", 2, "final", "camera")


def test_with_no_picture_set_up_says_why_and_a_stranger_is_asked_for_the_pin(box, open_page, tmp_path):
    url, access, _ = box(VideoFile(tmp_path / "unplugged.mp4"))
    page = open_page(f"{url}/setup", size="phone")
    press(page, "Enter the PIN")
    page.get_by_label("PIN").fill(access.pin)
    press(page, "Join")
    expect(page.locator(".sign")).to_contain_text("There is no file")
    press(page, "Next")
    expect(page.get_by_role("alert")).to_have_text("The camera has no picture just now.")


def test_the_join_card_s_codes_scan_and_only_a_joined_screen_sees_it(
    session, serve, open_page, serious_faults
):
    ways = [
        JoinNetwork("<Café>", None, ("http://shotrock.local", "http://192.168.1.20")),
        JoinNetwork("shotrock-ab3d", "k7m2p9q4r8st", ("http://10.42.0.1",)),
    ]
    access = Access(trust_loopback=False)
    url = serve(create_app(session, access=access, plugins=[Plugin(card_routes(lambda _: ways))]))
    page = open_page(f"{url}/setup/card", device_scale_factor=2)
    assert "k7m2p9q4r8st" not in page.content()
    press(page, "Enter the PIN")
    page.get_by_label("PIN").fill(access.pin)
    press(page, "Join")
    expect(page.locator(".join-card").first).to_contain_text("<Café>")
    assert serious_faults(page) == []

    page.emulate_media(media="print")
    assert [scan(code) for code in page.get_by_alt_text("QR code").all()] == [
        access.join_url("http://shotrock.local"),
        access.join_url("http://192.168.1.20"),
        "WIFI:T:WPA;S:shotrock-ab3d;P:k7m2p9q4r8st;;",
        access.join_url("http://10.42.0.1"),
    ]


def test_a_saved_board_that_looks_larger_is_asked_about_on_the_scoreboard(
    session, serve, open_page, serious_faults
):
    boards, picture, setup = Boards(session), read_picture(photo_of(CLOSE)), session.snapshot.setup
    mounting = Draft.of(picture, setup).mounting()
    boards.shelf.save(Profile(name="<Pub>", house_mm=200, mounting=mounting), picture.bgr)
    page = open_page(serve(create_app(session, plugins=[setup_plugin(boards, None)])), "phone")
    nearer = replace(CLOSE.camera, distance_mm=CLOSE.camera.distance_mm / 1.15)
    boards.locate(read_picture(photo_of(replace(CLOSE, camera=nearer))), setup)
    expect(page.locator("#setup-size")).to_contain_text("“<Pub>” at another size")
    assert (session.snapshot.setup.house_mm, serious_faults(page)) == (None, [])
    press(page, "It is the same board")
    expect(page.locator("#setup-size")).to_be_hidden()
    assert session.snapshot.setup.house_mm == 200
