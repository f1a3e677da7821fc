import csv
import io
import json
from pathlib import Path

import pytest

from scorer.record.exchange import export_csv, export_json, read_export
from scorer.rules import events as e
from scorer.table import Invalid, Table
from tests.playing import BLANK, BLUE, RED, on_table, terms

EXPORT = (Path(__file__).parent / "version-1" / "export.json").read_text(encoding="utf-8")


@pytest.fixture
def table():
    with Table() as table:
        yield table


def exported(table):
    return read_export(export_json(table.records()).encode())


def test_an_export_comes_back_the_same_and_importing_twice_adds_nothing(table):
    assert [table.adopt(read_export(EXPORT.encode())) for _ in range(2)] == [2, 0]
    assert exported(table) == read_export(EXPORT.encode())


def test_a_game_played_on_elsewhere_gains_its_new_ends_and_one_that_went_another_way_is_kept_too(table):
    game = on_table(table, terms(), (RED, 1))
    with Table() as other:
        other.adopt(exported(table))
        other.apply(game.id, e.EndScored(2, BLUE, 2))
        table.adopt(exported(other))
        assert table.snapshot.game.totals == {RED: 1, BLUE: 2}
        other.apply(game.id, e.EndScored(3, BLUE, 1))
        table.apply(game.id, e.EndScored(3, RED, 4))
        assert [table.adopt(exported(other)) for _ in range(2)] == [1, 0]
    assert [past.totals for past in table.history(9)] == [{RED: 1, BLUE: 3}, {RED: 5, BLUE: 2}]


SAVED_AS = {
    "byte-order mark": EXPORT.encode("utf-8-sig"),
    "CRLF": EXPORT.replace("\n", "\r\n").encode(),
    "UTF-16": EXPORT.encode("utf-16"),
    "indented": json.dumps(json.loads(EXPORT), indent=4, sort_keys=True).encode(),
    "letter case": EXPORT.replace('"red"', '"Red"')
    .replace('"events"', '"EVENTS"')
    .replace('"coin"', '"COIN"')
    .encode(),
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_an_export_loads_the_same_however_it_was_saved(content):
    assert read_export(content) == read_export(EXPORT.encode())


BAD = {
    "empty": (b" \n", "empty"),
    "cut short": (EXPORT[:900].encode(), "cut short"),
    "Windows-1252": (EXPORT.encode("cp1252"), "UTF-8"),
    "CSV": (export_csv([]).encode(), "CSV export"),
    "other JSON": (b"[1]", "not a shotrock export"),
    "deep": (b"[" * 100_000, "not a shotrock export"),
    "newer": (EXPORT.replace('"version": 1', '"version": 2').encode(), "newer shotrock"),
    "ambiguous": (EXPORT.replace('"version": 1', '"version": 1, "Version": 0').encode(), "twice"),
    "against the rules": (EXPORT.replace('"points": 4', '"points": 40').encode(), "Game 1 .* 1 to 4 points"),
    "unknown event": (EXPORT.replace('"draw_won"', '"sneezed"').encode(), "Game 2 .* damaged"),
    "no date": (EXPORT.replace('"at": "', '"at": "x').encode(), "Game 1 .* damaged"),
    "half a character": (EXPORT.replace("Short.", "\\ud800").encode(), "Game 2 .* damaged"),
    "no number": (EXPORT.replace("4.5", "NaN").encode(), "not a shotrock export"),
    "no game": (b'{"format": "shotrock-games", "version": 1, "games": [null]}', "Game 1 .* damaged"),
}


@pytest.mark.parametrize(("content", "cause"), BAD.values(), ids=BAD)
def test_a_file_that_will_not_do_is_refused_with_its_cause(content, cause):
    with pytest.raises(Invalid, match=cause):
        read_export(content)


def rows_of(*games):
    return list(csv.DictReader(io.StringIO(export_csv(games).removeprefix("\ufeff"))))


def test_csv_has_a_row_for_each_end_with_running_totals(table):
    rows = rows_of(
        on_table(table, terms(names=('Zoë, "Z"', "")), (BLUE, 2), BLANK, (RED, 1)), table.start(terms())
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
def test_a_name_stays_text_in_a_spreadsheet(name, cell, table):
    assert rows_of(table.start(terms(names=(name, ""))))[0]["name_1"] == cell
