"""The pages of an end, a game and a player, the recap and the overlay."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from scorer.rules import events as e
from scorer.rules.end import EndScore
from scorer.storage.report import read_report
from tests.playing import BLUE, RED, on_table, seen_shots, terms
from tests.web.screens import downloaded, fits_its_width, tap
from web import Access, create_app

HOSTILE = "../<img src=x onerror=alert(1)>?a=#&amp;"
PLAYERS = (HOSTILE, "Al"), ("Bo",)
SHOTS = (0.3, 0), (-1.3, 0.2), (0.4, 0.4), (0.1, 0, 1)  # the fourth takes out the first
SIZES = pytest.mark.parametrize("size", ["phone", "tablet"])


def followed(session, reading, *stops):
    """One end of two, followed and scored by a camera."""
    game = session.start(terms("table", ends=2, players=PLAYERS))
    session.apply(
        game.id, *seen_shots(1, *stops), e.CallMade(1, "back_line", RED, 4, "Out at the back.", "done")
    )
    return session.score_end(game.id, e.EndScored(1, RED, 1, by="camera"), reading)


@pytest.fixture
def game(session, close_reading):
    return followed(session, close_reading, *SHOTS)


@pytest.fixture
def played_out(session, close_reading):
    """With a fifth shot, after which the end lies as it was scored."""
    return followed(session, close_reading, *SHOTS, (0, 0.02))


def check_layout(page, size, serious_faults):
    assert fits_its_width(page)
    assert size == "tablet" or serious_faults(page) == []  # the markup is the same at both sizes


@SIZES
def test_an_end_shows_its_evidence_replays_its_shots_and_saves_a_report(
    size, game, url, open_page, serious_faults
):
    page = open_page(url, size)
    page.get_by_role("link", name="See end 1").click()
    expect(page.locator(".annotated .number")).to_have_count(len(game.ends[0].evidence.pieces))
    expect(page.get_by_alt_text("magnified")).to_be_visible()
    for words in (game.ends[0].evidence.gap.message, "Out at the back.", "Scored by the camera"):
        expect(page.locator("#cards")).to_contain_text(words)
    check_layout(page, size, serious_faults)

    replay = page.locator(".replay")
    pieces = replay.locator(".piece")
    expect(pieces).to_have_count(3)
    page.get_by_label("Place in the end").fill("3.5")
    expect(pieces).to_have_count(4)
    tap(page, "Previous shot")
    expect(replay.locator("p")).to_contain_text(f"Shot 3, Al. 2 lying for {HOSTILE} & Al.")
    tap(page, "Play")
    expect(replay.locator("p")).to_contain_text("Shot 4, Bo. 1 lying for Bo.")

    tap(page, "That was wrong")
    expect(page.get_by_alt_text("Picture 1")).to_be_visible()
    tap(page, "Correct the score", "2 for Bo")
    expect(page.get_by_role("dialog")).to_contain_text("Your correction: 2 for Bo")
    with page.expect_download() as download:
        page.get_by_role("link", name="Save the report").click()
    assert read_report(downloaded(download)).expected == EndScore(BLUE, 2)
    expect(page.locator("#cards")).to_contain_text("Corrected by someone on a")


def test_an_ends_history_names_whose_screen_changed_it(url, open_page, session):
    page = open_page(f"{url}/games/{on_table(session, terms(), (RED, 2)).id}/ends/1", "phone")
    tap(page, "Correct", "Blue scores 1")
    expect(page.locator("#cards")).to_contain_text("Corrected by someone on a computer.")
    tap(page, "Menu")
    page.get_by_label("Whose screen is this?").fill("<b>Gran</b>")
    page.keyboard.press("Escape")
    tap(page, "Correct", "Blue scores 2")
    expect(page.locator("#cards")).to_contain_text("Corrected by <b>Gran</b>.")


def test_a_photo_is_attached_to_an_end_that_was_entered_by_hand(url, open_page, session):
    page = open_page(f"{url}/games/{on_table(session, terms(), (RED, 2)).id}/ends/1", "phone")
    expect(page.locator("#cards")).to_contain_text("entered it by hand")
    photo = io.BytesIO()
    Image.new("RGB", (400, 300)).save(photo, "PNG")
    page.locator("#file").set_input_files(
        {"name": "end.png", "mimeType": "image/png", "buffer": photo.getvalue()}
    )
    expect(page.get_by_alt_text("The board after end 1")).to_be_visible()


@SIZES
def test_a_finished_game_has_a_recap_that_saves_as_a_picture(
    size, played_out, url, open_page, serious_faults
):
    game, page = played_out, open_page(url, size)
    tap(page, "Blank end")
    expect(page.locator(".highlight h2")).to_have_text(["Shot of the game", "Closest measure"])
    expect(page.locator(".highlight").first).to_contain_text("Bo, with shot 4 of end 1")
    check_layout(page, size, serious_faults)
    tap(page, "Save as a picture")
    with page.expect_download() as download:
        page.get_by_role("link", name="Save").click()
    assert download.value.suggested_filename == f"shotrock-{game.started_at[:10]}-{game.id}.png"
    picture = Image.open(downloaded(download)).convert("RGB")
    assert (picture.width, picture.getpixel((70, 400))) == (1080, (204, 42, 54))  # red's card
    tap(page, "Close", "Undo" if size == "phone" else "Undo end 2")
    expect(page.locator("#recap")).to_be_hidden()


@SIZES
def test_a_players_page_and_voiding_a_game_and_bringing_it_back(
    size, game, url, open_page, session, serious_faults
):
    session.apply(game.id, e.EndScored(2, None, 0))
    page = open_page(f"{url}/players", size)
    page.get_by_role("link", name=HOSTILE).click()
    expect(page.locator(".tiles dd")).to_have_text(["1", "1", "0"])
    expect(page.locator(".player-name")).to_have_text(HOSTILE)
    expect(page.locator(".stop")).to_have_count(1)
    expect(page.locator("#players")).to_contain_text("The camera followed 1 shot.")
    check_layout(page, size, serious_faults)

    page.locator(".past").click()
    expect(page.locator("#recap")).to_be_visible()
    check_layout(page, size, serious_faults)
    tap(page, "Void this game", "Void it")
    expect(page.locator("#summary")).to_contain_text("voided")
    assert session.players() == {}
    page.goto(f"{url}/history?voided")
    expect(page.locator(".past")).to_have_count(1)
    assert fits_its_width(page)
    page.locator(".past").click()
    tap(page, "Bring it back")
    expect(page.locator("#summary")).to_contain_text("1 to 0")


def test_players_come_from_the_last_game_or_from_earlier_ones_and_throw_in_turn(url, open_page, session):
    session.start(terms(players=(("Cy",), ())))
    session.start(terms(ends=7, players=(("Ann",), ("Bo",))))
    session.show(None)
    page = open_page(url, "phone")
    page.get_by_role("button", name="Coin Curling").click()
    tap(page, "Cy plays red", "Ann & Cy to start")
    expect(page.locator("#stage")).to_have_text("End 1 of 7")
    for words in ("Ann to start", "To play", "Cy to play", "To play", "Ann to play"):
        expect(page.locator(".badge.strong")).to_have_text(words, use_inner_text=True)
        tap(page, "Next throw")


def test_the_overlay_is_a_strip_on_nothing_and_follows_the_score(url, open_page, session):
    game = session.start(terms(names=(HOSTILE, "")))
    page = open_page(f"{url}/overlay", (960, 540), color_scheme="dark")
    session.apply(game.id, e.EndScored(1, BLUE, 2))
    expect(page.locator(".side b")).to_have_text(["0", "2"])
    expect(page.locator(".side bdi").first).to_have_text(HOSTILE)
    backgrounds = (
        "[document.documentElement, document.body].map((part) => getComputedStyle(part).backgroundColor)"
    )
    assert page.evaluate(backgrounds) == ["rgba(0, 0, 0, 0)"] * 2
    assert page.locator("#strip").bounding_box()["height"] < 540 / 8


def test_a_television_without_the_pin_shows_the_recap_and_asks_for_nothing(
    played_out, serve, open_page, session
):
    page = open_page(f"{serve(create_app(session, access=Access(trust_loopback=False)))}/display")
    session.apply(played_out.id, e.EndScored(2, None, 0))
    expect(page.locator(".highlight h2")).to_have_text(["Shot of the game", "Closest measure"])
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_the_recap_follows_a_change_of_winner_with_no_request_to_lose(url, open_page, session):
    game = on_table(session, terms(ends=1), (RED, 2))
    page = open_page(url)
    expect(page.locator("#recap")).to_contain_text("Red scores 2")
    page.route("**/api/v1/games/**", lambda route: route.abort())
    session.apply(game.id, e.EndCorrected(1, BLUE, 3))
    expect(page.locator("#recap")).to_contain_text("Blue scores 3")
    tap(page, "Save as a picture")
    expect(page.get_by_alt_text("Blue wins, 3 to 0.")).to_be_visible()


@pytest.mark.parametrize("size", ["phone", "tablet", "television"])
def test_a_game_kept_by_hand_ends_with_its_race_and_no_name_is_cut(size, url, open_page, session):
    on_table(session, terms(ends=3, names=("Alexandra & Christopher", "Bob")), (BLUE, 2), (RED, 1), (RED, 3))
    page = open_page(url, size)
    expect(page.locator(".race g text")).to_have_text(["4", "2"])
    is_cut = "(name) => name.scrollWidth > name.clientWidth || name.scrollHeight > 1.2 * name.clientHeight"
    assert not any(name.evaluate(is_cut) for name in page.locator("#line bdi, #teams h2 bdi").all())


def test_the_last_shot_is_a_button_on_a_tablet_and_plays_by_itself_on_the_television(url, open_page, session):
    game = session.start(terms("table"))
    tablet, television = open_page(url), open_page(f"{url}/display")
    for page in (tablet, television):
        page.evaluate(
            "import('/static/shared/last-shot.js').then(({ lastShot }) => document.body.append(lastShot()))"
        )
    session.apply(game.id, *seen_shots(1, *SHOTS))
    tap(tablet, "Last shot")
    for page in (tablet, television):
        expect(page.locator(".replay p")).to_contain_text("Shot 4, Blue. 1 lying for Blue.")
