"""The scoreboard for any browser."""

from playwright.sync_api import expect

from scorer.rules.terms import GameConfig, Team

STRANGER = {"REMOTE_ADDR": "192.168.1.9"}
TERMS = GameConfig("coin", 5, 4, (Team("red"), Team("blue")), "red")


def test_a_whole_game_is_kept_with_javascript_off(open_page, url, session):
    page = open_page(f"{url}/basic", java_script_enabled=False)
    page.get_by_role("link", name="New game").click()
    page.get_by_label("Name").first.fill("<b>Ann</b>")
    page.get_by_label("Ends").fill("3")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("region", name="Blue")).to_contain_text("has the hammer")
    for name in (
        "Blue scores 4 in end 1",
        "Undo",
        "Blue scores 1 in end 1",
        "Blank end",
        "<b>Ann</b> scores 2",
    ):
        page.get_by_role("button", name=name).click()
    expect(page.get_by_role("status")).to_contain_text("Game to <b>Ann</b>")
    assert session.snapshot.game.totals == {"red": 2, "blue": 1}


def test_an_old_browser_is_sent_there_and_told_why(browser, url):
    with browser.new_context() as context:
        context.add_init_script("delete Array.prototype.at; delete HTMLDialogElement.prototype.showModal")
        page = context.new_page()
        page.goto(url, wait_until="commit")
        expect(page.locator("main")).to_contain_text("This browser is too old")


def test_a_second_tap_on_the_same_page_is_not_a_second_score(client, session):
    game = session.start(TERMS)
    tap = f"/basic/games/{game.id}/ends/1?step={game.last_step_revision or 0}"
    answers = [client.post(tap, data={"team": "red", "points": points}) for points in (1, 2)]
    assert [answer.status_code for answer in answers] == [303, 400]
    assert session.snapshot.game.totals == {"red": 1, "blue": 0}


def test_anyone_may_look_but_keeping_score_takes_the_pin_and_this_site(app, session, access):
    client, undo = app.test_client(), f"/basic/games/{session.start(TERMS).id}/undo"
    assert "Enter the PIN" in client.get("/basic", environ_base=STRANGER).text
    assert client.post(undo, environ_base=STRANGER).status_code == 401
    assert "not this table" in client.post("/basic/join", data={"pin": "x"}, environ_base=STRANGER).text
    client.post("/basic/join", data={"pin": access.pin}, environ_base=STRANGER)
    assert "New game" in client.get("/basic", environ_base=STRANGER).text
    assert client.post(undo, headers={"Origin": "http://elsewhere.test"}).status_code == 403
