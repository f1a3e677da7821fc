"""Double taps, slow and lost answers, reloads, and two screens at once."""

import os

import pytest
from playwright.sync_api import expect

from scorer.rules import events as e
from tests.playing import BLUE, RED, on_table, terms
from tests.web.random_play import FINGERS, RandomPlay
from tests.web.screens import button, tap, totals


def double_tap(page, name):
    page.evaluate(FINGERS)
    button(page, name).hover()  # waits until it takes taps
    button(page, name).evaluate("(button) => fingers.doubleTap(button)")
    expect(page.locator("#saving")).to_have_count(0)


def kinds_of_event(session):
    return [entry.event.event for entry in session.record(session.snapshot.game.id).entries]


def test_a_double_tap_on_a_tablet_is_one_tap(url, open_page, session):
    on_table(session, terms("table", ends=3), (RED, 1), (BLUE, 1))
    page = open_page(url, guards_taps=True)
    tap(page, "Red 1: correct end 1")
    double_tap(page, "Blue scores 2")
    for name in ("More", "Concede"):
        double_tap(page, name)
    expect(page.get_by_role("dialog")).to_contain_text("Which team gives up?")
    for name in ("Close", "Blank end"):
        double_tap(page, name)
    expect(page.locator("#recap")).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(0)
    double_tap(page, "Undo end 3")
    assert kinds_of_event(session)[3:] == ["end_corrected", "end_scored", "undone"]


def test_a_double_tap_on_a_phone_is_one_tap(url, open_page, session):
    page = open_page(url, "phone", guards_taps=True)
    page.get_by_role("button", name="Coin Curling").click()
    for name in ("Blue starts", "More", "Let Red start", "More", "Teams and players"):
        double_tap(page, name)
    page.get_by_label("The red team").fill("Ants")
    for name in ("Save", "2 for Ants"):
        double_tap(page, name)
    assert (kinds_of_event(session), page.url) == (
        ["started", "starter_named", "renamed", "end_scored"],
        f"{url}/",
    )


def test_a_key_takes_no_tap_just_after_another_screen_has_recorded_the_end(url, open_page, session):
    game = session.start(terms())
    page = open_page(url, guards_taps=True)
    button(page, "Red scores 1").hover()
    page.evaluate("""() => new MutationObserver((_, watcher) => {
        watcher.disconnect();
        document.querySelector('[data-key="red-1"]').click();
    }).observe(document.querySelector("#teams"), { childList: true })""")
    session.apply(game.id, e.EndScored(1, RED, 1))
    totals(page).to_have_text(["1", "0"])
    tap(page, "Blue scores 2")
    totals(page).to_have_text(["1", "2"])


def test_a_refusal_that_comes_while_a_dialog_is_open_outlasts_it(network, url, open_page, session):
    game = on_table(session, terms(), (RED, 1))
    page = open_page(url)
    totals(page).to_have_text(["1", "0"])
    network.has_stream = False
    network.is_open.clear()
    session.apply(game.id, e.EndScored(2, RED, 3))
    tap(page, "Blue scores 2")
    tap(page, "More")
    network.is_open.set()
    expect(page.get_by_role("dialog")).to_contain_text("End 2 is already recorded")
    page.get_by_role("dialog").evaluate(
        "(dialog) => new Promise((done) => (dialog.addEventListener('close', done), dialog.close()))"
    )
    expect(page.get_by_role("alert")).to_contain_text("End 2 is already recorded")


def test_a_tap_that_lands_after_another_game_has_begun_says_which_game_took_it(url, open_page, session):
    old = session.start(terms(names=("Ants", "Bees")))
    page = open_page(url, "phone")
    page.route("**/ends", lambda route: route.abort())
    tap(page, "2 for Ants")
    session.start(terms(names=("Cats", "Dogs")))
    page.unroute("**/ends")
    expect(page.get_by_role("dialog")).to_contain_text("now stands at Ants 2, Bees 0")
    expect(page.get_by_role("link", name="See that game")).to_have_attribute("href", f"/games/{old.id}")
    assert session.snapshot.game.ends == ()


def test_a_tap_shows_as_pending_and_is_recorded_once_through_a_reload_and_a_lost_answer(
    network, url, open_page, session
):
    on_table(session, terms(), (RED, 1), (RED, 2))
    page = open_page(url)
    totals(page).to_have_text(["3", "0"])
    network.is_open.clear()
    tap(page, "Undo end 2")
    expect(page.locator("#saving")).to_be_visible()
    expect(button(page, "Red scores 1")).to_be_disabled()
    totals(page).to_have_text(["1", "0"])
    page.reload()
    expect(page.locator("#saving")).to_be_visible()
    network.loses_answer = lambda: network.writes < 3
    network.is_open.set()
    expect(page.locator("#saving")).to_have_count(0)
    assert (network.writes, kinds_of_event(session).count("undone")) == (3, 1)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_stale_screen_changes_what_is_untouched_and_is_told_about_the_rest(
    network, url, open_page, session
):
    game = on_table(session, terms(), (RED, 1))
    page = open_page(url)
    tap(page, "Red 1: correct end 1")
    network.has_stream = False
    session.apply(game.id, e.EndScored(2, BLUE, 2))
    tap(page, "Red scores 4")
    totals(page).to_have_text(["4", "2"])

    tap(page, "More", "Teams and players")
    page.get_by_label("The red team").fill("Ants")
    session.apply(game.id, e.EndScored(3, BLUE, 1))
    tap(page, "Save")
    expect(page.locator(".team h2")).to_have_text(["Ants", "Blue"])

    session.apply(game.id, e.EndScored(4, BLUE, 3))
    tap(page, "Blank end")
    expect(page.get_by_role("alert")).to_have_text("End 4 is already recorded: Blue scores 3.")
    totals(page).to_have_text(["4", "6"])


def test_a_stored_games_page_follows_the_game(url, open_page, session):
    game = on_table(session, terms(), (RED, 1))
    page = open_page(f"{url}/games/{game.id}")
    expect(page.locator("#summary")).to_contain_text("after 1 end")
    session.apply(game.id, e.EndScored(2, BLUE, 2))
    tap(page, "Blue 2: correct end 2", "Blue scores 3")
    expect(page.locator(".side b")).to_have_text(["1", "3"])


def test_new_game_asks_before_it_replaces_a_game_that_began_meanwhile(network, url, open_page, session):
    page = open_page(url)
    page.get_by_role("button", name="Coin Curling").click()
    network.has_stream = False
    theirs = on_table(session, terms(), (BLUE, 2))
    tap(page, "Red starts")
    expect(page.get_by_role("dialog").last).to_contain_text("It is not finished (Red 0, Blue 2).")
    assert session.snapshot.game == theirs
    with page.expect_response(lambda answer: answer.status == 201):
        tap(page, "Start a new game")


def test_typing_survives_a_refusal_at_its_field_and_a_reload(url, open_page, session):
    page = open_page(url, "phone")
    page.get_by_role("button", name="Coin Curling").click()
    page.get_by_label("Name of team 1").fill("Ants")
    page.get_by_text("Players (optional)").click()
    for colour in (RED, BLUE):
        page.get_by_label(f"Add a {colour} player").fill("Sam")
    ends = page.get_by_label("Ends: another number")
    ends.fill("abc")
    tap(page, "Ants to start")
    expect(ends).to_have_accessible_description("A game has from 1 to 999 ends.")
    ends.fill("7")
    page.reload()
    page.get_by_role("button", name="Coin Curling").click()
    tap(page, "Ants to start")
    expect(page.get_by_label("Add a blue player")).to_have_accessible_description(
        "Two players are called Sam; add an initial to one."
    )
    page.get_by_label("Add a blue player").fill("Sam B")
    tap(page, "Ants to start")
    expect(page.locator("#stage")).to_have_text("End 1 of 7")
    assert [team.players for team in session.snapshot.game.terms.teams] == [("Sam",), ("Sam B",)]


@pytest.mark.parametrize("seed", range(int(os.environ.get("SHOTROCK_RANDOM_PLAYS", 1))))
def test_random_taps_on_two_screens_over_a_bad_network_leave_the_record_that_the_screens_showed(
    seed, network, url, open_page, session
):
    play = RandomPlay(session, network, seed)
    pages = [open_page(url, size, guards_taps=True) for size in ("phone", "tablet")]
    for screen, page in enumerate(pages):
        page.evaluate(f"() => {{ {play.script(screen)} }}")
    play.check(
        [
            page.wait_for_function("() => window.played", polling=200, timeout=180_000).json_value()
            for page in pages
        ]
    )
    for page in pages:
        page.wait_for_function(f"() => {play.screen_agrees()}", polling=100)
