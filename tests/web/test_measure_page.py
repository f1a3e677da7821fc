"""Measure in Chromium, at a phone's size, over plain http."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from scenes import Camera, Piece, Scene, coin_board, framed, jpeg
from scorer.describing import describe_table
from scorer.rules.events import EndScored
from tests.playing import BLUE, RED, terms


def scene_of(*pieces):
    scene = Scene(coin_board(200), tuple(Piece(*piece) for piece in pieces))
    return replace(scene, camera=framed(scene, Camera(size=(1200, 900), tilt_deg=8)))


TIE = scene_of((RED, 30, 0), (BLUE, 0, -30), (RED, -40, 45), (BLUE, 60, 60))


@pytest.fixture
def page(serve, app, open_page, table):
    table.set_setup(describe_table(game="coin", house_mm=200, piece_mm=26, piece_height_mm=2))
    table.start(terms())
    return open_page(f"{serve(app)}/measure", "phone")


def upload(page, content):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a photo").click()
    chooser.value.set_files({"name": "end.jpg", "mimeType": "image/jpeg", "buffer": content})


def tap_board(page, scene, x_mm, y_mm):
    """Works out the place on the screen from where the photo itself is drawn."""
    page.locator("#photo > svg").scroll_into_view_if_needed()
    box, (width, height) = page.locator("#photo image").bounding_box(), scene.camera.size
    u, v = scene.pixel(x_mm, y_mm)
    page.mouse.click(box["x"] + box["width"] * u / width, box["y"] + box["height"] * v / height)


def headline(page):
    return expect(page.locator(".verdict h2"))


def test_a_tie_is_measured_corrected_and_recorded(page, table, serious_faults):
    assert serious_faults(page) == []
    upload(page, jpeg(TIE))
    headline(page).to_have_text("Too close to call")
    expect(page.locator(".verdict p")).to_contain_text("nearer and with more light")
    expect(page.locator("#gap")).to_contain_text("mm")
    expect(page.locator(".windows svg")).to_have_count(2)
    expect(page.locator("#record")).to_have_count(0)
    assert serious_faults(page) == []

    page.get_by_role("button", name="Blue is closer").click()
    headline(page).to_have_text("Blue scores 1")
    tap_board(page, TIE, 30, 0)
    page.get_by_role("button", name="Make it blue").click()
    headline(page).to_have_text("Blue scores 2")
    tap_board(page, TIE, -40, 45)
    assert serious_faults(page) == []
    page.get_by_role("button", name="Remove it").click()
    headline(page).to_have_text("Blue scores 3")
    tap_board(page, TIE, -43, 49)
    page.get_by_role("dialog").get_by_role("button", name="Red").click()
    headline(page).to_have_text("Blue scores 2")
    page.locator("#pieces").get_by_role("button", name="Red 3").click()
    page.get_by_role("button", name="Move it", exact=True).click()
    tap_board(page, TIE, -5, 5)
    headline(page).to_have_text("Red scores 1")
    page.get_by_role("button", name="Undo").click()

    page.get_by_role("button", name="Record end 1: Blue scores 2").click()
    expect(page.locator(".total text")).to_have_text(["0", "2"])
    assert table.pictures.read(table.snapshot.game.ends[0].picture)


def test_a_close_up_settles_who_is_closer_and_asks_for_the_points(page, table):
    scene = scene_of((BLUE, 20, 0), (BLUE, -5, 28), (RED, -85, 0))
    upload(page, jpeg(replace(scene, camera=Camera(size=(1200, 900), focal_px=1500, distance_mm=230))))
    headline(page).to_have_text("Blue is closer")
    expect(page.locator("#record")).to_have_count(0)
    page.get_by_role("button", name="Blue scores 3").click()
    expect(page.locator(".total text")).to_have_text(["0", "3"])


def test_no_picture_is_a_dead_end(page, table, monkeypatch):
    upload(page, b"a shopping list")
    headline(page).to_have_text("Not measured")
    monkeypatch.setattr("scorer.seeing.look.find_board", lambda *_, **__: None)
    scene = scene_of((RED, 30, 0), (BLUE, 0, -60))
    upload(page, jpeg(scene))
    expect(page.locator("#hint")).to_have_text("Tap the centre of the house.")
    tap_board(page, scene, 2, 2)
    tap_board(page, scene, -102, 0)
    headline(page).to_have_text("Red scores 1")

    table.apply(table.snapshot.game.id, EndScored(1, RED, 1))
    expect(page.locator(".notice")).to_contain_text("End 1 has been decided on another screen.")
    expect(page.locator("#record")).to_have_count(0)


def test_without_a_game_the_phone_is_a_measuring_stick_in_any_unit(serve, app, open_page):
    page = open_page(f"{serve(app)}/measure", "phone")
    upload(page, jpeg(scene_of((RED, 30, 0), (BLUE, 0, -34))))
    expect(page.locator("#gap")).to_contain_text("% of the house's radius")
    page.get_by_role("button", name="for millimetres").click()
    page.get_by_label("Width of the outer ring").fill("20 cm")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#gap")).to_contain_text("mm")
    assert float(page.locator("#gap").inner_text().split()[4]) == pytest.approx(4, abs=0.5)
