"""The scoreboard and history in a browser, over plain http."""

from types import SimpleNamespace

from playwright.sync_api import expect

from scorer.rules import events as e
from tests.playing import BLANK, BLUE, RED, on_table, terms
from tests.web.screens import downloaded, tap, totals
from web import Access, create_app

HOSTILE = "<img src=x onerror=alert(1)>&amp;"


def test_a_whole_game_of_coin_curling(url, open_page, session, serious_faults):
    page = open_page(url, "phone")
    assert not page.evaluate("isSecureContext")
    page.get_by_role("button", name="Coin Curling").click()
    tap(page, "Red starts")
    tap(page, "Blue scores 2")
    expect(page.get_by_role("region", name="Blue, blue")).to_contain_text("Starts")
    expect(page.get_by_role("region", name="Red, red")).to_contain_text("Hammer")

    tap(page, "More")
    tap(page, "Call a foul")
    assert serious_faults(page) == []
    page.get_by_role("group", name="Late sweep").get_by_role("button", name="Blue").click()
    expect(page.locator(".notice")).to_contain_text("Late sweep by Blue. Red to choose.")
    tap(page, "Put them back")
    tap(page, "Done", "More", "Call a foul")
    page.get_by_role("group", name="Other foul").get_by_role("button", name="Red").click()
    expect(page.locator(".notice")).to_contain_text("Foul by Red. Blue to choose.")
    tap(page, "Leave the coins")

    for key in ("Blank end", "Red scores 1", "Red scores 3", "Blue scores 2"):
        tap(page, key)
    expect(page.locator("#stage")).to_have_text("Extra end 1")
    tap(page, "Red scores 1")
    expect(page.locator(".notice")).to_have_text("Red wins, 5 to 4.")
    assert serious_faults(page) == []

    tap(page, "Undo")
    tap(page, "Blue scores 4")
    expect(page.locator(".notice")).to_have_text("Blue wins, 8 to 4.")
    assert [(end.team, end.points) for end in session.snapshot.game.ends[-2:]] == [(BLUE, 2), (BLUE, 4)]


def test_a_whole_game_of_table_curling(url, open_page, session, serious_faults):
    page = open_page(url, color_scheme="dark")
    expect(page.locator("#welcome")).to_be_visible()
    assert serious_faults(page) == []
    page.get_by_role("button", name="Table Curling").click()
    page.get_by_label("Name of team 1").fill("Ants")
    tap(page, "Swap colours")
    page.get_by_role("group", name="Stones a side").get_by_role("button", name="4").click()
    page.get_by_text("Options").click()
    page.get_by_label("Opening draw").check()
    assert serious_faults(page) == []
    tap(page, "Start with the draw")
    tap(page, "Red won")
    tap(page, "Ants to start")

    tap(page, "More")
    tap(page, "Remove a stone")
    tap(page, "Red")
    expect(page.locator(".notice")).to_contain_text("Take off one red stone.")
    for key in ("Red scores 1", "4 for Ants", "4 for Ants", "Blank end", "4 for Ants", "Red scores 2"):
        tap(page, key)
    expect(page.locator(".notice")).to_contain_text("Red can no longer catch up.")
    tap(page, "Red 2: correct end 6")
    assert serious_faults(page) == []
    tap(page, "Red scores 4")
    expect(page.locator(".notice")).to_have_count(0)
    tap(page, "Blank end")
    tap(page, "Red scores 3")
    expect(page.locator(".notice")).to_have_text("Game to Ants, 12 to 8.")
    game = session.snapshot.game
    assert (game.terms.colours, game.terms.pieces, game.draw_winner) == (("yellow", RED), 4, RED)


def test_two_screens_and_a_television_keep_in_step(url, open_page, session, serious_faults):
    session.start(terms())
    tablet, phone, television = (
        open_page(url),
        open_page(url, "phone"),
        open_page(f"{url}/display", "television"),
    )
    tap(tablet, "Red scores 3")
    totals(phone).to_have_text(["3", "0"])
    tap(phone, "Blue scores 1")
    for screen in (tablet, television):
        totals(screen).to_have_text(["3", "1"])
    expect(television.get_by_role("main").get_by_role("button")).to_have_count(0)
    assert serious_faults(television) == []
    assert television.evaluate("parseFloat(getComputedStyle(offline).fontSize)") > 1080 / 20


def test_a_correction_made_on_an_old_score_is_refused_and_says_so(url, open_page, session):
    game = on_table(session, terms(), (RED, 1))
    page = open_page(url)
    tap(page, "Red 1: correct end 1")
    session.apply(game.id, e.EndCorrected(1, BLUE, 2))
    totals(page).to_have_text(["0", "2"])
    tap(page, "Red scores 4")
    expect(page.get_by_role("alert")).to_contain_text("just changed")
    assert session.snapshot.game.totals == {RED: 0, BLUE: 2}


def test_a_new_game_asks_first_offers_recent_names_and_leaves_the_old_one_to_resume(
    url, open_page, session, serious_faults
):
    session.start(terms(names=("Cats", "Dogs")))
    old = on_table(session, terms(names=("Ants", "Bees")), (BLUE, 3))
    page = open_page(url, "phone")
    for name in ("More", "New game", "Start a new game", "Cats", "Bees to start"):
        tap(page, name)
    expect(page.locator(".team h2")).to_have_text(["Cats", "Bees"])

    page.goto(f"{url}/history")
    expect(page.locator(".past")).to_have_count(3)
    assert serious_faults(page) == []
    page.get_by_role("link", name="Ants").click()
    tap(page, "Resume")
    tap(page, "Switch games")
    totals(page).to_have_text(["0", "3"])
    assert session.snapshot.game.id == old.id


def test_a_new_game_takes_the_camera_from_one_in_play_only_after_asking(url, open_page, session):
    game = session.start(terms())
    session.publish("live", SimpleNamespace(to_json=lambda: {"board": True}))
    page = open_page(url)
    tap(page, "More", "New game")
    expect(page.get_by_role("dialog")).to_contain_text("the camera will stop scoring it")
    tap(page, "Close")
    assert session.snapshot.game == game


def test_history_exports_and_imports(url, open_page, session, tmp_path):
    on_table(session, terms(ends=1), (RED, 2))
    page = open_page(f"{url}/history")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export JSON").click()
    copy = downloaded(download).read_text().replace(session.snapshot.game.id, "other")
    for content, words in (("oops", "not JSON"), (copy, "Imported 1 game")):
        page.locator("#file").set_input_files(
            {"name": "games.json", "mimeType": "", "buffer": content.encode()}
        )
        expect(page.locator("#outcome")).to_contain_text(words)
    expect(page.locator(".past")).to_have_count(2)
    with page.expect_download() as download:
        page.get_by_role("link", name="Export with pictures").click()
    page.locator("#file").set_input_files(downloaded(download))
    expect(page.locator("#outcome")).to_have_text("Imported 0 games; 2 already here.")


def test_a_guest_watches_and_is_asked_for_the_pin_at_the_first_tap(serve, open_page, session, serious_faults):
    access = Access(trust_loopback=False)
    url = serve(create_app(session, access=access))
    session.start(terms())
    page = open_page(url, "phone")
    tap(page, "Red scores 2")
    page.get_by_label("PIN").fill("1")
    tap(page, "Join")
    expect(page.get_by_role("alert")).to_have_text("That is not this table's PIN.")
    assert serious_faults(page) == []
    page.get_by_label("PIN").fill(access.pin)
    tap(page, "Join")
    totals(page).to_have_text(["2", "0"])

    tap(page, "Menu")
    assert serious_faults(page) == []
    for name in ("Invite", "New PIN"):
        tap(page, name)
    old = page.locator("#pin").inner_text()
    tap(page, "Make a new PIN")
    expect(page.locator("#pin")).not_to_have_text(old)
    assert page.locator("#pin").inner_text().replace(" ", "") == access.pin

    scanned = open_page(access.join_url(url), "phone")
    tap(scanned, "Blue scores 1")
    totals(page).to_have_text(["2", "1"])


def test_names_stay_text_on_the_page_and_in_the_voice(url, open_page, session):
    game = session.start(terms(names=(HOSTILE, "")))
    page = open_page(url)
    page.evaluate("window.heard = []; speechSynthesis.speak = (words) => void heard.push(words.text); null")
    tap(page, "Blank end")
    expect(page.locator("#stage")).to_have_text("End 2 of 5")
    assert page.evaluate("heard") == []
    tap(page, "Menu")
    page.get_by_label("Call each end aloud").check()
    session.apply(game.id, e.EndScored(2, RED, 2))
    totals(page).to_have_text(["2", "0"])
    assert page.evaluate("heard.at(-1)").startswith("2 for  img src=x onerror=alert(1) &amp;.")
    expect(page.locator(".team h2").first).to_have_text(HOSTILE)
    page.goto(f"{url}/history")
    expect(page.locator(".past")).to_contain_text(HOSTILE)


def test_a_provisional_end_is_asked_about_and_a_call_is_dismissed_in_one_tap(
    url, open_page, session, serious_faults
):
    game = session.start(terms(ends=2))
    session.apply(
        game.id,
        e.EndScored(1, RED, 1, "provisional", "tie", "Too close to call.", by="camera"),
        e.CallMade(2, "scratch", RED, 1, "Scratch: spin it again."),
    )
    page = open_page(url)
    expect(page.locator(".notice")).to_contain_text(["End 1 needs a look. Too close to call.", "Scratch"])
    assert serious_faults(page) == []
    tap(page, "Dismiss")
    expect(page.locator(".notice")).to_have_count(1)
    session.apply(game.id, e.ShotPlayed(2, RED))
    expect(page.locator(".pips")).to_have_count(2)
    tap(page, "More", "Wipe and restart this end", "Wipe and restart")
    expect(page.locator(".pips")).to_have_count(0)
    tap(page, "Blank end")
    expect(page.locator("#stage")).to_have_text("Not yet settled")
    tap(page, "Confirm: Red scores 1")
    expect(page.locator(".notice")).to_have_text("Red wins, 1 to 0.")


def test_the_score_fits_every_screen_without_scrolling_and_is_large(url, open_page, session):
    names = "Alexandra and Christopher", "W" * 40
    on_table(session, terms("table", ends=10, names=names), (RED, 8), BLANK, (RED, 8), (BLUE, 7))
    page = open_page(url)
    totals(page).to_have_text(["16", "7"])
    for width, height in [(360, 640), (390, 844), (844, 390), (820, 1180), (1180, 820), (1920, 1080)]:
        page.set_viewport_size({"width": width, "height": height})
        size = page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]")
        assert size == [width, height]
        assert page.locator(".total text").first.bounding_box()["height"] > min(width, height) / 5
