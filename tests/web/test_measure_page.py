"""Measure in a browser, at a phone's size, over plain http."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from calibration.imaging import encode_jpeg
from calibration.layout import Layout, Line
from scorer.config_parsing import parse_table_config
from scorer.rules.events import EndScored
from tests.playing import BLUE, RED, terms
from tests.web.photos import (
    CLOSE,
    DOMES,
    OTHER_COLOURS,
    PLAIN,
    PLAIN_PX,
    SHORT,
    detect,
    patch,
    photo_of,
    piece,
    plain_px,
    scene_of,
)
from tests.web.screens import button, fits_its_width, tap, totals

TIE = scene_of((RED, 30, 0), (BLUE, 0, -30), (RED, -40, 45), (RED, 60, 60))
THREE_RED = (RED, 20, 0), (RED, -40, 0), (RED, 0, 60), (BLUE, 0, -80)


@pytest.fixture
def game(session):
    session.set_setup(parse_table_config(game="coin", house_mm=200, piece_mm=26, piece_height_mm=2))
    return session.start(terms())


@pytest.fixture
def page(network, url, open_page):
    return open_page(f"{url}/measure", "phone")


def upload(page, content=PLAIN):
    page.locator("#chosen").set_input_files({"name": "end.jpg", "mimeType": "image/jpeg", "buffer": content})


def place_of(page, px, size_px):
    """Works out the place on the screen from where the photo itself is drawn."""
    page.locator("#photo > svg").scroll_into_view_if_needed()
    box = page.locator("#photo image").bounding_box()
    return box["x"] + box["width"] * px[0] / size_px[0], box["y"] + box["height"] * px[1] / size_px[1]


def tap_board(page, scene, x_mm, y_mm):
    page.mouse.click(*place_of(page, scene.pixel(x_mm, y_mm), scene.camera.size))


def tap_plain(page, x_mm, y_mm):
    page.mouse.click(*place_of(page, plain_px(x_mm, y_mm), (PLAIN_PX, PLAIN_PX)))


def headline(page):
    return expect(page.locator(".verdict h2"))


def test_a_tie_is_measured_corrected_and_recorded(game, page, session, serious_faults):
    upload(page, photo_of(TIE))
    headline(page).to_have_text("Too close to call")
    expect(page.locator(".verdict p")).to_contain_text("look again from another side")
    expect(page.locator("#measured")).to_contain_text("mm")
    expect(page.locator(".windows svg")).to_have_count(2)
    expect(page.locator("#record")).to_have_count(0)
    assert (serious_faults(page), fits_its_width(page)) == ([], True)

    page.locator(".team-button[data-colour=blue]").click()
    headline(page).to_have_text("Blue scores 1")
    tap_board(page, TIE, 30, 0)
    tap(page, "Make it blue")
    headline(page).to_have_text("Blue scores 2")
    tap_board(page, TIE, -40, 45)
    tap(page, "Remove it")
    expect(page.locator(".number")).to_have_count(3)
    tap_board(page, TIE, -43, 49)
    tap(page, "Red")
    expect(page.locator(".number")).to_have_count(4)
    page.locator("#pieces").get_by_role("button", name="Red 3").click()
    tap(page, "Move it")
    tap_board(page, TIE, -5, 5)
    headline(page).to_have_text("Red scores 1")
    tap(page, "Undo", "Record end 1: Blue scores 2")
    totals(page).to_have_text(["0", "2"])
    assert session.pictures.read(session.snapshot.game.ends[0].picture)


def test_on_a_slow_line_every_correction_counts_and_the_end_is_recorded_once(
    game, page, session, network, monkeypatch
):
    detect(monkeypatch, *THREE_RED)
    upload(page)
    headline(page).to_have_text("Red scores 3")
    network.is_open.clear()
    for place in ((20, 0), (-40, 0)):
        tap_plain(page, *place)
        tap(page, "Remove it")
    tap(page, "Record end 1 as corrected")
    network.loses_answer = iter([False, False, True, False]).__next__
    network.is_open.set()
    totals(page).to_have_text(["1", "0"])
    assert len(session.snapshot.game.ends) == 1


def test_the_last_photo_wins_and_a_reload_keeps_it_with_its_corrections(game, page, network, monkeypatch):
    detect(monkeypatch, *THREE_RED)
    upload(page)
    headline(page).to_have_text("Red scores 3")
    network.is_open.clear()
    tap_plain(page, 20, 0)
    tap(page, "Remove it")
    detect(monkeypatch, (BLUE, 10, 0), (BLUE, 0, 40), (RED, -70, 0))
    upload(page)
    network.is_open.set()
    headline(page).to_have_text("Blue scores 2")

    network.is_open.clear()
    tap_plain(page, 10, 0)
    tap(page, "Remove it")
    page.reload()
    network.is_open.set()
    headline(page).to_have_text("Blue scores 1")
    page.goto(page.url + "?again")
    expect(page.locator("#intro")).to_be_visible()


def test_a_double_tap_on_a_coin_only_opens_its_dialog(game, url, open_page, monkeypatch):
    detect(monkeypatch, *THREE_RED)
    page = open_page(f"{url}/measure", "phone", guards_taps=True)
    upload(page)
    page.locator("#photo > svg").hover()  # waits until it takes taps
    page.evaluate((Path(__file__).parent / "fingers.js").read_text())
    page.locator(".number[data-colour=blue]").evaluate("(coin) => fingers.doubleTap(coin)")
    expect(page.locator("dialog[open] h2")).to_have_text("Blue 4")
    headline(page).to_have_text("Red scores 3")


def test_a_close_up_settles_who_is_closer_and_asks_for_the_points(game, page, monkeypatch):
    monkeypatch.setattr("scorer.scoring.doubts.nearest_unseen", lambda *_: 0.5)
    detect(monkeypatch, (BLUE, 20, 0), (BLUE, -5, 28), (RED, -85, 0), may_lie_out_of_view=True)
    upload(page)
    headline(page).to_have_text("Blue is closer")
    expect(page.locator("#record")).to_have_count(0)
    tap(page, "Blue scores 3")
    totals(page).to_have_text(["0", "3"])


def test_no_picture_is_a_dead_end(game, page, session, monkeypatch):
    assert ".heic" in page.locator("#chosen").get_attribute("accept")
    upload(page, b"a shopping list")
    headline(page).to_have_text("Not measured")
    monkeypatch.setattr("calibration.locate.search", lambda *_, **__: [])
    upload(page, photo_of(CLOSE))
    expect(page.locator("#hint")).to_have_text("Tap the centre of the house.")
    tap_board(page, CLOSE, 2, 2)
    tap_board(page, CLOSE, -102, 0)
    headline(page).to_have_text("Red scores 1")

    session.apply(game.id, EndScored(1, BLUE, 2))
    expect(page.locator(".notice")).to_contain_text("End 1 is recorded: Blue scores 2.")
    expect(page.locator("#record")).to_have_count(0)


def test_no_doubt_is_a_dead_end(game, page, monkeypatch, serious_faults):
    obstructions = patch("glare", 0, 10), patch("object", 150, 0)
    detect(monkeypatch, piece(RED, 50, 0, colour_probability=0.6), (BLUE, 0, -70), obstructions=obstructions)
    upload(page)
    expect(page.locator("#photo .area.doubt")).to_have_count(1)
    expect(page.locator("#photo .area.harmless")).to_have_count(1)
    tap_plain(page, 0, 10)
    assert serious_faults(page) == []
    tap(page, "No coin is here")
    expect(page.locator(".verdict p").first).to_contain_text("colour is unclear")
    expect(page.locator("#photo polygon.doubt")).to_have_count(1)
    tap_plain(page, 50, 0)
    page.get_by_role("dialog").get_by_role("button", name="It is red").click()
    headline(page).to_have_text("Red scores 1")

    tap_plain(page, 50, 0)
    tap(page, "Always ignore this spot", "Ignore it")
    expect(page.locator(".number")).to_have_count(1)
    tap(page, "Board: Coin Curling", "Forget the spots")
    expect(page.locator("#remembered")).to_be_empty()
    tap(page, "Close")
    headline(page).to_have_text("Red scores 1")


@pytest.mark.parametrize(
    ("answer", "settled"),
    [("Yes", "Red scores 2"), ("It is blue", "Red scores 1"), ("Not a coin", "Red scores 1")],
)
def test_a_doubt_shows_the_likely_scores_and_one_tap_settles_it(
    game, page, monkeypatch, serious_faults, answer, settled
):
    detect(monkeypatch, (RED, 20, 0), piece(RED, -50, 0, probability=0.8), (BLUE, 0, -70))
    upload(page)
    question = page.get_by_role("region", name="One question")
    expect(question.get_by_role("heading")).to_have_text("Is this a red coin?")
    expect(question.get_by_role("listitem")).to_have_text(["Red scores 2 80%", "Red scores 1 20%"])
    page.wait_for_function("() => document.querySelector('.question img').naturalWidth > 200")
    assert serious_faults(page) == [] and fits_its_width(page)
    question.get_by_role("button", name=answer).click()
    headline(page).to_have_text(settled)
    expect(question).to_have_count(0)


@pytest.mark.parametrize(("answer", "settled"), [("Blue coin", "Blue scores 1"), ("No coin", "Red scores 1")])
def test_so_does_one_about_a_mark_that_is_not_listed_as_a_piece(game, page, monkeypatch, answer, settled):
    mark = replace(patch("object", 0, 20, 13), team=BLUE, probability=0.01)
    detect(monkeypatch, (RED, 50, 0), obstructions=(mark,))
    upload(page)
    question = page.get_by_role("region", name="One question")
    expect(question).to_contain_text("Is this a blue coin?")
    question.get_by_role("button", name=answer).click()
    headline(page).to_have_text(settled)


def test_players_teach_their_set_with_two_taps(game, page):
    upload(page, photo_of(OTHER_COLOURS))
    tap(page, "Teach it your coins")
    tap_board(page, OTHER_COLOURS, 28, 3)
    expect(page.locator("#hint")).to_have_text("Now tap one of Blue's coins.")
    tap_board(page, OTHER_COLOURS, 60, 60)
    headline(page).to_have_text("Red scores 1")
    upload(page, photo_of(CLOSE))
    expect(page.locator("#verdict #taught")).to_contain_text("do not look like the coins that you taught")
    expect(button(page, "Forget the colours")).to_be_in_viewport()
    headline(page).to_have_text("Red scores 1")
    upload(page, photo_of(OTHER_COLOURS))
    expect(page.locator("#details #taught")).to_be_visible()
    tap(page, "Forget the colours")
    expect(page.locator("#taught")).to_have_count(0)
    headline(page).to_have_text("Needs a look")


def test_of_two_houses_players_tap_their_own(game, page):
    halves = [
        cv2.imdecode(np.frombuffer(photo_of(scene), np.uint8), cv2.IMREAD_COLOR)
        for scene in (CLOSE, scene_of((BLUE, 30, 0), (RED, 0, 60)))
    ]
    upload(page, encode_jpeg(np.hstack(halves)))
    for left_px, words in ((0, "Red scores 1"), (1200, "Blue scores 1")):
        expect(page.locator("#hint")).to_have_text("Tap the house that you mean.")
        page.mouse.click(*place_of(page, (left_px + 500, 400), (2400, 900)))
        headline(page).to_have_text(words)
        tap(page, "Undo")


def test_an_unclear_outer_ring_can_be_marked(page, session, monkeypatch):
    session.start(terms("table"))
    expect(button(page, "Board: Table Curling")).to_be_visible()
    seen = detect(monkeypatch, (RED, 0, -130))
    seen = replace(seen, board=replace(seen.board, other_outer_rings=((1.5, 0.4),)))
    monkeypatch.setattr("scorer.scoring.pipeline.detect_pieces", lambda *_, **__: seen)
    upload(page)
    tap(page, "Mark the outer ring")
    expect(page.locator("#hint")).to_have_text("Tap the centre of the house.")


def test_an_unclear_line_and_a_tied_draw_each_have_a_way_on(page, session, monkeypatch):
    session.start(terms("table", first=None, opening_draw=True))
    expect(button(page, "Board: Table Curling")).to_be_visible()
    detect(monkeypatch, (RED, 0, -140), (BLUE, 140, 0))
    upload(page)
    tap(page, "A dead heat: draw again")
    expect(page.locator("#intro")).to_be_visible()

    unclear = Layout(alternatives=(Layout(hog=Line((0.0, -1.0), 1.3)),))
    detect(monkeypatch, (RED, 0, -140), (BLUE, 160, 0), layout=unclear)
    upload(page)
    tap(page, "Red 1 is out", "Record the draw")
    totals(page).to_have_count(2)
    assert session.snapshot.game.draw_winner == BLUE


def test_without_a_game_the_phone_is_a_measuring_stick_until_one_starts(page, session, monkeypatch):
    session.set_setup(parse_table_config(game="coin"))
    detect(monkeypatch, (BLUE, 0, -120), (RED, 130, 0), (BLUE, -134, 0))
    upload(page)
    headline(page).to_have_text("Blue is closer")
    expect(page.locator("#rules")).to_contain_text("Coin CurlingBlue scores 1.")
    tap(page, "It is Table Curling")
    expect(page.locator("#rules")).to_contain_text("Table CurlingBlank end")
    tap_plain(page, 0, -120)
    tap(page, "Remove it", "Give the ring's width, for millimetres")
    page.get_by_label("Width of the outer ring").fill("abc")
    tap(page, "Save")
    expect(page.locator("[name=house_mm] + .fault")).to_contain_text("The ring's width must be a length")
    page.get_by_label("Width of the outer ring").fill("20 cm")
    tap(page, "Save")
    expect(page.locator(".verdict")).to_contain_text("Red is closerby a sliverThe gap is 4.00 ± 0.28 mm")

    session.start(terms())
    tap(page, "Use it for end 1", "Record end 1: Red scores 1")
    totals(page).to_have_text(["1", "0"])


def test_a_fresh_phone_tells_stones_from_coins_and_asks_where_it_cannot(page, monkeypatch, serious_faults):
    upload(page, photo_of(DOMES))
    expect(page.locator("#rules")).to_contain_text("Table CurlingYellow scores 1.")
    with monkeypatch.context() as doubt:
        doubt.setattr("scorer.scoring.pipeline.stones_probability", lambda *_: 0.4)
        upload(page, photo_of(SHORT))
        expect(page.locator(".verdict")).to_contain_text("coins or stones")
    assert (serious_faults(page), fits_its_width(page)) == ([], True)
    tap(page, "It is Table Curling")
    expect(page.locator("#rules")).to_contain_text("Table CurlingBlank end")
    upload(page, photo_of(CLOSE))
    expect(page.locator("#rules")).to_contain_text("Coin CurlingRed scores 1.")


def test_the_rings_width_from_one_phone_holds_on_the_next(page, url, open_page):
    def give(phone, width):
        phone.locator("#settings").click()
        phone.get_by_label("Width of the outer ring").fill(width)
        tap(phone, "Save")
        expect(phone.locator("dialog[open]")).to_have_count(0)

    other = open_page(f"{url}/measure", "phone")
    for giver, taker, width in ((page, other, "200"), (other, page, "210")):
        give(giver, width)
        upload(taker, photo_of(CLOSE))
        expect(taker.locator("#details")).to_contain_text(f"for a ring {width} mm wide")
    upload(page, photo_of(DOMES))
    expect(page.locator("#rules")).to_contain_text("By the rules of Table Curling")
    tap(page, "Board", "Coin Curling")
    expect(page.get_by_label("Width of the outer ring")).to_have_value("210")
    tap(page, "Save", "Board: Coin Curling", "Tell the game from each photo")
    upload(page, photo_of(DOMES))
    expect(page.locator("#rules")).to_contain_text("By the rules of Table Curling")
