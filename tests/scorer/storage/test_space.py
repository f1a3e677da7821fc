"""What stays and what goes as the disk fills."""

import io
from dataclasses import replace
from types import SimpleNamespace

import pytest

from calibration.files import DRAFT_PREFIX
from scorer.rules import events as e
from scorer.rules.diagram import Evidence, Overlay
from scorer.session import Session
from scorer.session.clock import Clock
from scorer.storage.attachments import RESERVE_BYTES
from scorer.storage.codec import DiskFull
from scorer.storage.export import export_zip
from scorer.storage.pending import PendingPhotos
from tests.playing import RED, SHEET, exported, imported, on_table, terms

FILE_BYTES, DAY_S = 100_000, 86_400
EVIDENCE = Evidence("scored", "", RED, 1, SHEET, (), Overlay((1, 1), (), ()))


@pytest.fixture(autouse=True)
def room_for_three_ends_frames(monkeypatch):
    monkeypatch.setattr("scorer.storage.attachments.FRAMES_BYTES", 3 * FILE_BYTES)


@pytest.fixture
def leave_free(tmp_path, monkeypatch):
    """From now on the disk has this many bytes free, less what pictures and frames take."""

    def used_bytes():
        return sum(path.stat().st_size for path in tmp_path.glob("*/*"))

    def leave_free(free_bytes):
        size_bytes = used_bytes() + free_bytes
        monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=size_bytes - used_bytes()))

    return leave_free


def play(session, *days):
    """A game with an end on each of these days. Each has a picture and frames."""
    game, kept = session.start(terms(ends=99)), session.attachments
    for number, day in enumerate(days, start=1):
        session.clock = Clock(wall_s=lambda day=day: day * DAY_S)
        kept.now_s = session.clock.now_s
        picture, frames = kept.keep_picture(bytes(FILE_BYTES)), kept.keep_frames(bytes(FILE_BYTES))
        evidence = replace(EVIDENCE, frames=frames)
        game = session.apply(game.id, e.EndScored(number, RED, 1, picture=picture, evidence=evidence))
    return game


def files_kept(session, game):
    """Which ends still have their pictures, and which their frames."""
    return (
        [end.number for end in game.ends if session.pictures.has(end.picture)],
        [end.number for end in game.ends if session.attachments.frames.has(end.evidence.frames)],
    )


def backup(*days):
    with Session() as other:
        return play(other, *days), b"".join(export_zip([exported(other)], other.attachments))


def test_every_picture_stays_and_the_oldest_frames_go_even_if_the_clock_goes_back():
    with Session() as session:
        assert files_kept(session, play(session, 10, 11, 12, 3, 4)) == ([1, 2, 3, 4, 5], [3, 4, 5])


def test_an_import_deletes_nothing_and_leaves_out_its_own_oldest_frames():
    old, content = backup(20, 21, 22)
    with Session() as session:
        tonight = play(session, 30)
        assert imported(session, content).frames_left_out == 1
        assert files_kept(session, tonight) == ([1], [1])
        assert files_kept(session, old) == ([1, 2, 3], [2, 3])


def test_a_filmed_game_keeps_to_the_same_bounds_as_one_played_live():
    with Session() as session, Session() as filmed:
        old, new = play(session, 10, 11), play(filmed, 20, 21)
        session.attachments.take_over(filmed.attachments)
        assert (files_kept(session, old), files_kept(session, new)) == (([1, 2], [2]), ([1, 2], [1, 2]))


def test_imported_frames_go_by_the_age_of_their_ends_and_not_of_the_import():
    old, content = backup(20, 21)
    with Session() as session:
        tonight = play(session, 30)
        imported(session, content)
        play(session, 31, 32)
        assert (files_kept(session, old)[1], files_kept(session, tonight)[1]) == ([], [1])


def test_an_import_whose_pictures_do_not_fit_is_refused_and_costs_nothing(tmp_path, leave_free):
    _, content = backup(20, 21)
    with Session(tmp_path) as session:
        tonight = play(session, 30)
        leave_free(RESERVE_BYTES + FILE_BYTES)
        with pytest.raises(DiskFull, match="this import"):
            imported(session, content)
        assert (len(session.history(9)), files_kept(session, tonight)) == (1, ([1], [1]))


def test_on_a_disk_that_is_nearly_full_frames_make_room_and_pictures_do_not(tmp_path, leave_free):
    with Session(tmp_path) as session:
        game = play(session, 1, 2, 3)
        leave_free(RESERVE_BYTES - 1)
        on_table(session, terms(), (RED, 1))
        assert files_kept(session, game) == ([1, 2, 3], [2, 3])
        leave_free(10 * FILE_BYTES)
        assert files_kept(session, play(session, 4)) == ([1], [])
        assert files_kept(session, game) == ([1, 2, 3], [])


@pytest.mark.parametrize("days", [(), (1, 2)], ids=["with no frames to drop", "with frames"])
def test_a_full_disk_does_not_stop_the_start(days, tmp_path, leave_free):
    with Session(tmp_path) as session:
        game = play(session, *days)
    leave_free(0)
    with Session(tmp_path) as session:
        assert (session.snapshot.game, files_kept(session, game)) == (game, (list(days), []))
        assert days or not list(tmp_path.glob("*-shm"))  # for which SQLite would have needed room


def test_a_photo_that_is_not_yet_recorded_leaves_the_last_room_to_scores(tmp_path, leave_free):
    with Session(tmp_path) as session:
        pending = PendingPhotos(tmp_path, session.attachments)
        leave_free(RESERVE_BYTES + FILE_BYTES)
        for photo_id, size_bytes in (("a" * 16, 2 * FILE_BYTES), ("b" * 16, FILE_BYTES)):
            pending.keep_photo(photo_id, io.BytesIO(bytes(size_bytes)))
        assert [pending.photo_path(digit * 16).exists() for digit in "ab"] == [False, True]


def test_what_a_cut_off_save_left_is_gone_at_the_next_start(tmp_path):
    for folder in (tmp_path, tmp_path / "pictures"):
        (folder / f"{DRAFT_PREFIX}abc").mkdir(parents=True)
        (folder / f"{DRAFT_PREFIX}abc" / "draft").write_bytes(b"half")
    Session(tmp_path).close()
    assert list(tmp_path.rglob(".*")) == []


def test_only_a_name_of_our_own_is_read(tmp_path):
    with Session(tmp_path) as session:
        play(session, 1)
        (tmp_path / "other.jpg").touch()
        assert session.pictures.read("../other.jpg") is None
