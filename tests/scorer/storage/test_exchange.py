import csv
import io
import json
import re
from pathlib import Path

import pytest

from scorer.rules import events as e
from scorer.session import Invalid, Session
from scorer.session.importing import import_export
from scorer.storage.export import export_csv
from scorer.storage.importing import open_export
from tests.playing import BLANK, BLUE, RED, exported, imported, on_table, terms

EXPORT = (Path(__file__).parent / "version-1" / "export.json").read_text(encoding="utf-8")


@pytest.fixture
def session():
    with Session() as session:
        yield session


def read_export(content):
    with open_export(io.BytesIO(content)) as export:
        return dict(export.games())


def test_an_export_comes_back_the_same_and_importing_twice_adds_nothing(session):
    assert [imported(session, EXPORT.encode()).imported for _ in range(2)] == [2, 0]
    assert read_export(exported(session)) == read_export(EXPORT.encode())


def test_an_export_states_the_oldest_version_that_has_its_events(session):
    game = session.start(terms())
    assert json.loads(exported(session))["version"] == 1
    session.set_voided(game.id, True)
    assert json.loads(exported(session))["version"] == 2
    session.apply(game.id, e.PlayerRenamed("Cta", "Cat"))
    assert json.loads(exported(session))["version"] == 3


def test_a_game_played_on_elsewhere_gains_its_new_ends_and_one_that_went_another_way_is_marked(session):
    game = on_table(session, terms(), (RED, 1))
    with Session() as other:
        imported(other, exported(session))
        other.apply(game.id, e.EndScored(2, BLUE, 2))
        imported(session, exported(other))
        assert session.snapshot.game.totals == {RED: 1, BLUE: 2}
        other.apply(game.id, e.EndScored(3, BLUE, 1))
        session.apply(game.id, e.EndScored(3, RED, 4))
        assert [imported(session, exported(other)).copies for _ in range(2)] == [1, 0]
    listed = [(past["totals"], past["copy_of"]) for past in session.history(9)]
    assert listed == [({RED: 1, BLUE: 3}, game.id), ({RED: 5, BLUE: 2}, None)]


def test_of_a_game_and_its_copy_one_counts_for_the_players_and_voiding_chooses_which(session):
    def figures():
        return [session.players()["Ann"][name] for name in ("games", "wins")]

    game = session.start(terms(ends=1, players=(("Ann",), ("Bo",))))
    with Session() as other:
        imported(other, exported(session))
        other.apply(game.id, e.EndScored(1, BLUE, 1))
        session.apply(game.id, e.EndScored(1, RED, 1))
        imported(session, exported(other))
    assert figures() == [1, 1]
    session.set_voided(game.id, True)
    assert figures() == [1, 0]
    session.set_voided(game.id, False)
    assert figures() == [1, 1]


def test_dates_are_stored_in_utc_and_history_is_in_order_of_play(session):
    today = session.start(terms()).id
    imported(session, EXPORT.replace("2026-12-25T13:31:23Z", "2001-01-01T03:00:00+05:30").encode())
    first, *older = session.history(9)
    assert (first["id"], [past["started_at"] for past in older]) == (today, ["2000-12-31T21:30:00Z"] * 2)


def test_an_import_shows_its_progress(session):
    shown = []
    session.subscribe(lambda snapshot: shown.append(snapshot.slots.get("import")))
    imported(session, EXPORT.encode())
    assert [slot and slot.to_json()["percent"] for slot in shown] == [50, 100, None]


@pytest.mark.parametrize("start", ["", '{"id": "a", "events": ['])
def test_a_huge_file_of_rubbish_is_refused_without_being_read_to_its_end(start, session, monkeypatch):
    monkeypatch.setattr("scorer.storage.export_text.MAX_GAME_BYTES", 300_000)
    file = io.BytesIO(f'{{"format": "shotrock-games", "games": [{start}'.encode() + b"{}," * 2_000_000)
    with pytest.raises(Invalid, match="damaged"):
        import_export(session, file)
    assert file.tell() < 400_000


def test_a_long_game_full_of_accents_is_read_whole(session):
    game = session.apply(session.start(terms()).id, e.CallMade(1, "scratch", message="ë€" * 100_000))
    assert read_export(exported(session)) == {game.id: list(session.record(game.id).entries)}


SAVED_AS = {
    "byte-order mark": EXPORT.encode("utf-8-sig"),
    "CRLF": EXPORT.replace("\n", "\r\n").encode(),
    "indented": json.dumps(json.loads(EXPORT), indent=4, sort_keys=True).encode(),
    "numbers as text": re.sub(r'": ([0-9.]+)', r'": "\1"', EXPORT).encode(),
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_an_export_loads_the_same_however_it_was_saved(content):
    assert read_export(content) == read_export(EXPORT.encode())


BAD = {
    "empty": (b" \n", "empty"),
    "cut short": (EXPORT[:900].encode(), "cut short"),
    "Windows-1252": (EXPORT.encode("cp1252"), "UTF-8"),
    "UTF-16": (EXPORT.encode("utf-16"), "UTF-8"),
    "letter case": (EXPORT.replace('"coin"', '"COIN"').encode(), 'event 1, "started.terms.game" is wrong'),
    "CSV": (export_csv([]).encode(), "CSV export"),
    "other JSON": (b"[1]", "not a shotrock export"),
    "deep": (b'{"games": ' + b"[" * 100_000, "not a shotrock export"),
    "newer": (EXPORT.replace('"version": 1', '"version": 4').encode(), "newer shotrock"),
    "ambiguous": (EXPORT.replace('"version": 1', '"version": 1, "version": 2').encode(), "twice"),
    "against the rules": (EXPORT.replace('"points": 4', '"points": 40').encode(), "Game 1 .* 1 to 4 points"),
    "unknown event": (
        EXPORT.replace('"draw_won"', '"sneezed"').encode(),
        'Game 2 .* damaged.* event 2, "event" is',
    ),
    "no points": (
        EXPORT.replace('"points": 4', '"pints": 4').encode(),
        'event 5, "end_scored.points" is missing',
    ),
    "no date": (EXPORT.replace('"at": "', '"at": "x').encode(), 'Game 1 .* damaged.* "at" is wrong'),
    "half a character": (EXPORT.replace("Short.", "\\udc00").encode(), "UTF-8"),
    "NaN": (EXPORT.replace("4.5", "NaN").encode(), "holds NaN where a number belongs"),
    "NaN as text": (EXPORT.replace("4.5", '"NaN"').encode(), '"shot_played.at_s" is wrong.* finite'),
    "a word for a number": (EXPORT.replace('"points": 4', '"points": "four"').encode(), "points.* integer"),
    "a word for a version": (EXPORT.replace('"version": 1', '"version": "one"').encode(), "whole number"),
    "an end far ahead": (
        EXPORT.replace('"shot_played", "end": 1', '"shot_played", "end": 99999999999').encode(),
        "End 99999999999 has not begun",
    ),
    "no game": (b'{"format": "shotrock-games", "version": 1, "games": [null]}', "Game 1 .* damaged"),
}


@pytest.mark.parametrize(("content", "cause"), BAD.values(), ids=BAD)
def test_a_file_that_will_not_do_is_refused_with_its_cause(content, cause, session):
    with pytest.raises(Invalid, match=cause):
        imported(session, content)
    assert session.history(9) == []


def rows_of(*games):
    return list(csv.DictReader(io.StringIO(export_csv(games).removeprefix("\ufeff"))))


def test_csv_has_a_row_for_each_end_with_running_totals(session):
    rows = rows_of(
        on_table(session, terms(names=('Zoë, "Z"', "")), (BLUE, 2), BLANK, (RED, 1)), session.start(terms())
    )
    cells = [[row[name] for name in ("end", "first", "team", "points", "total_1", "total_2")] for row in rows]
    assert list(map(",".join, cells)) == ["1,red,blue,2,0,2", "2,blue,,0,0,2", "3,blue,red,1,1,2", ",,,,0,0"]
    assert (rows[0]["name_1"], rows[0]["name_2"]) == ('Zoë, "Z"', "Blue")


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("+44", "'+44"),
        ("-x", "'-x"),
        ("@a", "'@a"),
        ("a;=1", "a;'=1"),
        ("A-team", "A-team"),
    ],
)
def test_a_name_stays_text_in_a_spreadsheet(name, cell, session):
    assert rows_of(session.start(terms(names=(name, ""))))[0]["name_1"] == cell
