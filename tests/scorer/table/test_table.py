import threading
import time
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from scorer.rules import events as e
from scorer.rules.ruleset import COIN
from scorer.setup import Setup
from scorer.table import Busy, Conflict, Invalid, NotFound, Table
from scorer.table.clock import Clock
from scorer.table.worker import QUEUE_LENGTH
from tests.playing import BLUE, RED, on_table, terms


@pytest.fixture
def table():
    with Table() as table:
        yield table


def test_a_snapshot_never_changes(table):
    game = table.start(terms())
    before = table.snapshot
    table.apply(game.id, e.EndScored(1, RED, 2))
    table.publish("live", "anything")
    assert (before.game.ends, dict(before.slots)) == ((), {})
    assert (table.snapshot.serial, table.snapshot.slots["live"]) == (before.serial + 2, "anything")


def test_several_events_are_taken_all_or_none(table):
    game = table.start(terms())
    with pytest.raises(Invalid):
        table.apply(game.id, e.EndScored(1, RED, 1), e.EndScored(2, RED, 9))
    assert table.game(game.id) == game
    assert [len(entries) for _, entries in table.records()] == [1]


def test_a_stale_revision_changes_nothing(table):
    game = on_table(table, terms(), (RED, 1))
    for command in (
        lambda: table.apply(game.id, e.Undone(), if_revision=1),
        lambda: table.start(terms(), if_revision=1),
        lambda: table.show(None, if_revision=1),
    ):
        with pytest.raises(Conflict, match="just changed"):
            command()
    assert table.snapshot.game == game


def test_a_game_that_was_left_can_be_resumed_but_the_camera_cannot_touch_it_meanwhile(table):
    old = on_table(table, terms(), (BLUE, 3))
    table.start(terms("table"))
    with pytest.raises(Conflict, match="no longer"):
        table.apply(old.id, e.EndScored(2, RED, 1, by="camera"))
    table.show(old.id)
    assert table.snapshot.game == old
    with pytest.raises(NotFound):
        table.show("nothing")


def test_the_shown_game_and_practice_outlast_a_restart(tmp_path):
    with Table(tmp_path) as table:
        old = on_table(table, terms(), (BLUE, 3))
        table.start(terms())
        table.show(old.id)
    with Table(tmp_path) as table:
        assert table.snapshot.game == old
        table.show(None)
    with Table(tmp_path) as table:
        assert table.snapshot.game is None


def test_listeners_hear_every_change_until_they_leave_and_a_broken_one_costs_nothing(table):
    heard = []
    table.subscribe(lambda _: 1 / 0)
    leave = table.subscribe(lambda snapshot: heard.append(snapshot.game.revision))
    game = table.apply(table.start(terms()).id, e.EndScored(1, RED, 1))
    leave()
    table.apply(game.id, e.Undone())
    assert heard == [1, 2]


def test_a_waiting_reader_is_woken_by_a_change(table):
    threading.Timer(0.01, table.start, [terms()]).start()
    assert table.wait(0, 60).game


def test_the_sizes_of_one_games_board_are_not_used_for_the_other(table):
    table.set_setup(replace(Setup.for_game(COIN), house_mm=200))
    table.start(terms(pieces=3))
    assert (table.snapshot.setup.house_mm, table.snapshot.setup.pieces) == (200, 3)
    table.start(terms("table"))
    assert (table.snapshot.setup.house_mm, table.snapshot.setup.teams) == (None, (RED, BLUE))


def test_the_game_goes_on_while_the_worker_is_full_and_one_more_job_is_refused(table):
    release = threading.Event()
    jobs = [table.worker.submit(lambda: release.wait(60)) for _ in range(QUEUE_LENGTH)]
    try:
        with pytest.raises(Busy):
            table.worker.submit(int)
        assert on_table(table, terms(), (RED, 1)).totals[RED] == 1
    finally:
        release.set()
    assert all(job.result() for job in jobs)
    assert table.worker.run(lambda: 7) == 7


@pytest.mark.parametrize(
    ("box_behind_s", "is_set", "from_tablet"),
    [(86400 * 40, False, True), (86400 * 40, True, False), (-86400 * 40, False, False)],
)
def test_the_date_is_the_tablets_only_where_the_boxs_clock_is_not_set(box_behind_s, is_set, from_tablet):
    tablet_s = datetime(2031, 5, 17, 12, tzinfo=UTC).timestamp()
    clock = Clock(lambda: is_set, lambda: tablet_s - box_behind_s)
    clock.hear(tablet_s)
    with Table(clock=clock) as table:
        assert table.start(terms()).started_at.startswith("2031-05-17") == from_tablet


@pytest.mark.parametrize("nonsense", [float("nan"), float("inf"), -1, 1e18])
def test_a_nonsense_time_from_a_tablet_is_ignored(nonsense):
    clock = Clock()
    clock.hear(nonsense)
    assert datetime.fromisoformat(clock.now()).timestamp() == pytest.approx(time.time(), abs=3600)
