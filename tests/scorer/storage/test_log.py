import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path
from typing import get_args

import pytest

from scorer.rules import events as e
from scorer.session import Session
from scorer.storage.codec import RecordError
from scorer.storage.log import FILE_NAME
from scorer.storage.report import describe, read_report
from tests.playing import BLUE, RED, exported, imported, on_table, terms

VERSION_1 = Path(__file__).parent / "version-1"
VERSION_2 = Path(__file__).parent / "version-2"
VERSION_3 = Path(__file__).parent / "version-3"


@pytest.fixture
def file(tmp_path):
    return Path(shutil.copy(VERSION_1 / FILE_NAME, tmp_path))


def run_sql(file, script):
    with closing(sqlite3.connect(file)) as db:
        db.executescript(script)


@pytest.mark.parametrize("form", ["database", "export"])
def test_version_1_opens_whole(form, file):
    with Session(file.parent if form == "database" else None) as session:
        if form == "export":
            imported(session, (VERSION_1 / "export.json").read_bytes())
        records = list(session.records())
        assert [past["totals"] for past in session.history(9)] == [{RED: 0, BLUE: 1}, {RED: 3, BLUE: 0}]
    coin, stones = (record.game for record in records)
    assert [team.name for team in coin.terms.teams] == ["Zoë", "Wasps"]
    assert (coin.totals, coin.result, coin.calls[0].answer) == ({RED: 3, BLUE: 0}, "conceded", "put_back")
    assert (stones.draw_winner, stones.ends[0].first, len(stones.ends[0].play.shots)) == (RED, BLUE, 8)
    assert (stones.unsettled[0].reason, stones.terms.options.free_guard_zone) == ("tie", True)
    kinds = {type(entry.event) for record in records for entry in record.entries}
    assert kinds == set(get_args(e.Event)) - {e.PictureAttached, e.Voided, e.PlayerRenamed, e.TermsChanged}


@pytest.mark.parametrize("form", ["database", "export"])
def test_version_2_opens_whole(form, tmp_path):
    if form == "database":
        shutil.copy(VERSION_2 / FILE_NAME, tmp_path)
        shutil.unpack_archive(VERSION_2 / "export.zip", tmp_path)  # its pictures and frames
    with Session(tmp_path) as session:
        if form == "export":
            imported(session, (VERSION_2 / "export.zip").read_bytes())
        # Whatever is renamed or lost on reading is missing when it is written again.
        with zipfile.ZipFile(VERSION_2 / "export.zip") as archive:
            assert holds(json.loads(exported(session)), json.loads(archive.read("games.json")))
        measured, by_hand = next(session.records()).game.ends
        assert all(map(session.pictures.has, (measured.picture, measured.evidence.closeup, by_hand.picture)))
        assert read_report(session.attachments.frames.read(measured.evidence.frames)).source == "photo"
        assert (measured.evidence.gap.size, len(session.history(9, voided=True))) == (0.01, 1)
        assert session.player("zoë").by_game["table"]["stops"] == 1


@pytest.mark.parametrize("form", ["database", "export"])
def test_version_3_opens_whole(form, tmp_path):
    export = (VERSION_3 / "export.json").read_bytes()
    if form == "database":
        shutil.copy(VERSION_3 / FILE_NAME, tmp_path)
    with Session(tmp_path) as session:
        if form == "export":
            imported(session, export)
        assert holds(json.loads(exported(session)), json.loads(export))
        assert list(session.players()) == ["Cat", "Dev"]


def test_a_version_1_report_opens_whole():
    with zipfile.ZipFile(VERSION_2 / "report.zip") as archive:
        stored = json.loads(archive.read("report.json"))
    assert holds(describe(read_report(VERSION_2 / "report.zip")), stored)


def holds(now, then):
    """Whether JSON has all that it had, whatever fields it has gained."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    return len(now) == len(then) and all(map(holds, now, then)) if isinstance(then, list) else now == then


def test_an_upgraded_database_takes_new_games_and_opens_again(file):
    with Session(file.parent) as session:
        on_table(session, terms(players=(("Ann",), ())), (RED, 1))
    with Session(file.parent) as session:
        assert (len(session.history(9)), list(session.players())) == (3, ["Ann", "Wasps", "Zoë"])


@pytest.mark.parametrize("change", ["DELETE FROM events", "UPDATE events SET body = ''", "DELETE FROM games"])
def test_the_log_is_append_only(change, tmp_path):
    with Session(tmp_path) as session:
        on_table(session, terms(), (RED, 1))
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        run_sql(tmp_path / FILE_NAME, change)


def overwrite(file, start, count):
    content = file.read_bytes()
    file.write_bytes(content[:start] + b"\xa5" * count + content[start + count :])


def add_event(version, body):
    return lambda file: run_sql(file, f"INSERT INTO events VALUES (2, 99, '', {version}, '{body}')")


HARMS = {
    "text": (lambda file: file.write_text("my shopping list\n" * 50), "damaged"),
    "emptied": (
        lambda file: (file.write_bytes(b""), file.with_name("access.json").touch()),
        "record .* is gone",
    ),
    "one byte": (lambda file: file.write_bytes(b"x"), "damaged"),
    "cut short": (lambda file: file.write_bytes(file.read_bytes()[:9000]), "damaged"),
    "header": (lambda file: overwrite(file, 0, 60), "damaged"),
    "a page": (lambda file: overwrite(file, 3 * 4096, 4096), "damaged"),
    "another program's": (lambda file: (file.unlink(), run_sql(file, "CREATE TABLE recipes (x)")), "damaged"),
    "a lost table": (lambda file: run_sql(file, "DROP TABLE shown"), "damaged"),
    "a garbled event": (add_event(1, "{"), "damaged"),
    "newer": (lambda file: run_sql(file, "PRAGMA user_version = 4"), "newer shotrock"),
    "a newer event": (add_event(4, "{}"), "newer shotrock"),
}


@pytest.mark.parametrize(("harm", "cause"), HARMS.values(), ids=HARMS)
def test_a_damaged_or_newer_database_is_left_as_it_is_with_advice(harm, cause, file):
    harm(file)
    before = file.read_bytes()
    with pytest.raises(RecordError, match=f"{cause}.*left as it is: (move|upgrade)"):
        Session(file.parent)
    assert file.read_bytes() == before


def test_an_empty_file_from_a_first_start_that_was_cut_off_is_a_new_record(tmp_path):
    (tmp_path / FILE_NAME).touch()
    with Session(tmp_path) as session:
        assert session.start(terms()).revision == 1


def test_one_folder_serves_one_table_at_a_time(tmp_path):
    with Session(tmp_path), pytest.raises(RecordError, match="Another shotrock"):
        Session(tmp_path)
    Session(tmp_path).close()


def test_a_folder_with_an_awkward_name_works_and_a_file_in_its_place_is_named(tmp_path):
    for _ in range(2):
        Session(tmp_path / "Zoë's games?#100%").close()
    (tmp_path / "file").touch()
    with pytest.raises(RecordError, match="cannot be used"):
        Session(tmp_path / "file")


def test_on_a_full_disk_an_end_is_refused_and_the_game_is_as_it_was(tmp_path):
    with Session(tmp_path) as session:
        game = session.start(terms())
        session._log._db.execute("PRAGMA max_page_count = 1")  # SQLite's own way to be full
        with pytest.raises(RecordError, match="disk has room"):
            session.apply(game.id, e.EndScored(1, RED, 1, message="x" * 9000))
        assert session.snapshot.game == session.game(game.id) == game


def test_a_note_outlasts_a_restart(tmp_path):
    with Session(tmp_path) as session:
        session.remember("live", "old")
        session.remember("live", "new")
    with Session(tmp_path) as session:
        assert (session.recall("live"), session.recall("other")) == ("new", None)
