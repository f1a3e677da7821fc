"""Players are people: one name is one player, and a name can be mended."""

import pytest
from playwright.sync_api import expect

from scorer.session import Session
from tests.playing import BLUE, RED, exported, imported, on_table, terms
from tests.web.photos import API
from tests.web.screens import fits_its_width, tap


def win(session, winners, losers):
    return on_table(session, terms(ends=1, players=(winners, losers)), (RED, 1))


def wins(client):
    return {player["name"]: player["wins"] for player in client.get(f"{API}/players").json["players"]}


def rename(client, name, to):
    return client.post(f"{API}/player/rename", json={"name": name, "to": to})


@pytest.mark.parametrize("spelt", ["O\u2019Neil", "o'neil ", "O\u02bcNeil", "O'Neil.", "\u200eO\uff07Neil"])
def test_one_name_is_one_player_however_a_phone_spells_it(spelt, session, client):
    for name in (spelt, "O'Neil"):
        win(session, (name,), ())
    assert wins(client) == {"O'Neil": 2}


def test_a_lone_name_is_a_player_and_the_name_of_a_team_of_players_is_not(session, client):
    on_table(session, terms(ends=1, names=("Ann", "Bees"), players=((), ("Bo", "Bea"))), (RED, 1))
    assert wins(client) == {"Ann": 1, "Bo": 0, "Bea": 0}


def test_a_merged_player_has_the_games_of_both_names_and_keeps_their_place_in_the_order(session, client):
    win(session, ("Cat",), ("Bo",))
    voided = win(session, ("Cta",), ())
    session.set_voided(voided.id, True)
    game = on_table(session, terms(ends=1, names=("", "Bo"), players=(("Cta", "Ann"), ())), (RED, 1))
    cat = rename(client, "cta", "Cat").json
    assert (cat["wins"], [(rival["name"], rival["wins"]) for rival in cat["against"]]) == (2, [("Bo", 2)])
    assert session.game(game.id).terms.teams[0].players == ("Cat", "Ann")
    session.set_voided(voided.id, False)
    client.post(f"{API}/games/{game.id}/undo")  # the score, and not the name
    assert wins(client) == {"Cat": 2, "Ann": 0, "Bo": 0}
    with Session() as elsewhere:
        imported(elsewhere, exported(session))
        assert elsewhere.players() == session.players()


def test_a_backup_from_before_a_rename_brings_back_no_old_name(session, client):
    win(session, ("Cta",), ())
    backup = exported(session)
    rename(client, "Cta", "Cat")
    assert (imported(session, backup).imported, wins(client)) == (0, {"Cat": 1})


@pytest.mark.parametrize(
    ("name", "to", "status", "cause"),
    [
        ("Ann", "bo", 409, "two people"),
        ("Ann", " ", 400, "empty"),
        ("Ann", "x" * 41, 400, "40"),
        ("Cy", "Di", 404, "Nobody"),
    ],
)
def test_a_rename_that_will_not_do_changes_no_game(name, to, status, cause, session, client):
    win(session, ("Ann",), ())
    win(session, ("Ann",), ("Bo",))
    answer = rename(client, name, to)
    assert (answer.status_code, cause in answer.json["error"]) == (status, True)
    assert wins(client) == {"Ann": 2, "Bo": 0}


def test_a_players_page_renames_and_asks_before_it_merges(url, open_page, session, serious_faults):
    for name in ("Cat", "Cta"):
        win(session, (name,), ("Bo",))
    page = open_page(f"{url}/players", "phone")
    page.get_by_role("link", name="Cta").click()
    tap(page, "Rename or merge")
    page.get_by_label("Name", exact=True).fill("cat")
    assert (fits_its_width(page), serious_faults(page)) == (True, [])
    tap(page, "Save", "Merge them")
    expect(page.locator(".tiles dd")).to_have_text(["2", "2", "0"])
    tap(page, "Rename or merge")
    page.get_by_label("Name", exact=True).fill("Kat & <b>")
    tap(page, "Save")
    expect(page.locator(".player-name")).to_have_text("Kat & <b>")


def test_names_typed_in_a_new_game_take_the_result_from_the_last_games_players(
    url, open_page, session, client
):
    win(session, ("Ann", "Al"), ("Bo",))
    page = open_page(url, "phone")
    page.locator("#again").click()
    for side, name in enumerate(("Cat", "Dev"), start=1):
        page.get_by_label(f"Name of team {side}").fill(name)
    tap(page, "Cat to start")
    for name in ("Cat", "Dev", "Cat"):
        expect(page.locator(".team:has(.badge:has-text('Starts'), .badge.strong) h2")).to_have_text(name)
        tap(page, "Next throw")
    tap(page, "2 for Dev")
    expect(page.locator("#recap")).to_be_visible()
    assert wins(client) == {"Ann": 1, "Al": 1, "Bo": 0, "Cat": 0, "Dev": 1}


def test_a_name_that_is_mended_in_a_game_keeps_its_place_in_the_order(url, open_page, session):
    session.start(terms(first=BLUE, players=(("Cta", "Ann"), ("Bo",))))
    page = open_page(url)
    tap(page, "More", "Teams and players", "Remove Cta")
    page.locator("[name='players.0']").fill("Cat")
    tap(page, "Save")
    expect(page.locator(".team h2")).to_have_text(["Cat & Ann", "Bo"])
