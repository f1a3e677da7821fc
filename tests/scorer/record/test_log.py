import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import get_args

import pytest

from scorer.record.codec import RecordError
from scorer.record.exchange import read_export
from scorer.record.log import FILE_NAME
from scorer.record.pictures import KeptPictures
from scorer.rules import events as e
from scorer.table import Table
from tests.playing import BLUE, RED, on_table, terms

VERSION_1 = Path(__file__).parent / "version-1"


@pytest.fixture
def file(tmp_path):
    return Path(shutil.copy(VERSION_1 / FILE_NAME, tmp_path))


def run_sql(file, script):
    with closing(sqlite3.connect(file)) as db:
        db.executescript(script)


@pytest.mark.parametrize("form", ["database", "export"])
def test_version_1_opens_whole(form, file):
    with Table(file.parent if form == "database" else None) as table:
        if form == "export":
            table.adopt(read_export((VERSION_1 / "export.json").read_bytes()))
        (coin, coin_entries), (stones, stone_entries) = table.records()
    assert [team.name for team in coin.terms.teams] == ["Zoë", "Wasps"]
    assert (coin.totals, coin.result, coin.calls[0].answer) == ({RED: 3, BLUE: 0}, "conceded", "put_back")
    assert (stones.draw_winner, stones.ends[0].first, len(stones.ends[0].play.shots)) == (RED, BLUE, 8)
    assert (stones.unsettled[0].reason, stones.terms.options.free_guard_zone) == ("tie", True)
    assert {type(entry.event) for entry in coin_entries + stone_entries} == set(get_args(e.Event))


@pytest.mark.parametrize("change", ["DELETE FROM events", "UPDATE events SET body = ''", "DELETE FROM games"])
def test_the_log_is_append_only(change, tmp_path):
    with Table(tmp_path) as table:
        on_table(table, terms(), (RED, 1))
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        run_sql(tmp_path / FILE_NAME, change)


def overwrite(file, start, count):
    content = file.read_bytes()
    file.write_bytes(content[:start] + b"\xa5" * count + content[start + count :])


def add_event(version, body):
    return lambda file: run_sql(file, f"INSERT INTO events VALUES (2, 99, '', {version}, '{body}')")


HARMS = {
    "text": (lambda file: file.write_text("my shopping list\n" * 50), "damaged"),
    "one byte": (lambda file: file.write_bytes(b"x"), "damaged"),
    "cut short": (lambda file: file.write_bytes(file.read_bytes()[:9000]), "damaged"),
    "header": (lambda file: overwrite(file, 0, 60), "damaged"),
    "a page": (lambda file: overwrite(file, 3 * 4096, 4096), "damaged"),
    "another program's": (lambda file: (file.unlink(), run_sql(file, "CREATE TABLE recipes (x)")), "damaged"),
    "a lost table": (lambda file: run_sql(file, "DROP TABLE shown"), "damaged"),
    "a garbled event": (add_event(1, "{"), "damaged"),
    "newer": (lambda file: run_sql(file, "PRAGMA user_version = 2"), "newer shotrock"),
    "a newer event": (add_event(2, "{}"), "newer shotrock"),
}


@pytest.mark.parametrize(("harm", "cause"), HARMS.values(), ids=HARMS)
def test_a_damaged_or_newer_database_is_left_as_it_is_with_advice(harm, cause, file):
    harm(file)
    before = file.read_bytes()
    with pytest.raises(RecordError, match=f"{cause}.*left as it is: (move|upgrade)"):
        Table(file.parent)
    assert file.read_bytes() == before


def test_an_empty_file_from_a_first_start_that_was_cut_off_is_a_new_record(tmp_path):
    (tmp_path / FILE_NAME).touch()
    with Table(tmp_path) as table:
        assert table.start(terms()).revision == 1


def test_one_folder_serves_one_table_at_a_time(tmp_path):
    with Table(tmp_path), pytest.raises(RecordError, match="Another shotrock"):
        Table(tmp_path)
    Table(tmp_path).close()


def test_a_folder_with_an_awkward_name_works_and_a_file_in_its_place_is_named(tmp_path):
    for _ in range(2):
        Table(tmp_path / "Zoë's games?#100%").close()
    (tmp_path / "file").touch()
    with pytest.raises(RecordError, match="cannot be used"):
        Table(tmp_path / "file")


def test_on_a_full_disk_an_end_is_refused_and_the_game_is_as_it_was(tmp_path):
    with Table(tmp_path) as table:
        game = table.start(terms())
        table._log._db.execute("PRAGMA max_page_count = 1")  # SQLite's own way to be full
        with pytest.raises(RecordError, match="disk has room"):
            table.apply(game.id, e.EndScored(1, RED, 1, message="x" * 9000))
        assert table.snapshot.game == table.game(game.id) == game


def test_the_oldest_pictures_make_room_within_the_budget(tmp_path):
    pictures = KeptPictures(tmp_path / "pictures", budget_bytes=250)
    names = [pictures.keep(bytes([number]) * 100) for number in range(4)]
    assert [pictures.read(name) for name in names] == [None, None, b"\2" * 100, b"\3" * 100]
    (tmp_path / "other.jpg").touch()
    assert pictures.read("../other.jpg") is None
