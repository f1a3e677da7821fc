import threading
import time
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from scorer.config import TableConfig
from scorer.rules import events as e
from scorer.rules.ruleset import COIN
from scorer.session import Busy, Conflict, Invalid, NotFound, Session
from scorer.session.clock import Clock
from scorer.session.worker import QUEUE_LENGTH
from tests.playing import BLUE, RED, on_table, terms


@pytest.fixture
def session():
    with Session() as session:
        yield session


def test_a_snapshot_never_changes(session):
    game = session.start(terms())
    before = session.snapshot
    session.apply(game.id, e.EndScored(1, RED, 2))
    session.publish("live", "anything")
    assert (before.game.ends, dict(before.slots)) == ((), {})
    assert (session.snapshot.serial, session.snapshot.slots["live"]) == (before.serial + 2, "anything")


def test_several_events_are_taken_all_or_none(session):
    game = session.start(terms())
    with pytest.raises(Invalid):
        session.apply(game.id, e.EndScored(1, RED, 1), e.EndScored(2, RED, 9))
    assert session.game(game.id) == game
    assert [len(record.entries) for record in session.records()] == [1]


def test_a_stale_revision_changes_nothing(session):
    game = on_table(session, terms(), (RED, 1))
    for command in (
        lambda: session.apply(game.id, e.Undone(), if_revision=1),
        lambda: session.start(terms(), if_revision=1),
        lambda: session.show(None, if_revision=1),
    ):
        with pytest.raises(Conflict, match="just changed"):
            command()
    assert session.snapshot.game == game


def test_a_game_that_was_left_can_be_resumed_but_the_camera_cannot_touch_it_meanwhile(session):
    old = on_table(session, terms(), (BLUE, 3))
    session.start(terms("table"))
    with pytest.raises(Conflict, match="no longer"):
        session.apply(old.id, e.EndScored(2, RED, 1, by="camera"))
    session.show(old.id)
    assert session.snapshot.game == old
    with pytest.raises(NotFound):
        session.show("nothing")


def test_the_shown_game_and_practice_outlast_a_restart(tmp_path):
    with Session(tmp_path) as session:
        old = on_table(session, terms(), (BLUE, 3))
        session.start(terms())
        session.show(old.id)
    with Session(tmp_path) as session:
        assert session.snapshot.game == old
        session.show(None)
    with Session(tmp_path) as session:
        assert session.snapshot.game is None


def test_listeners_hear_every_change_until_they_leave_and_a_broken_one_costs_nothing(session):
    heard = []
    session.subscribe(lambda _: 1 / 0)
    leave = session.subscribe(lambda snapshot: heard.append(snapshot.game.revision))
    game = session.apply(session.start(terms()).id, e.EndScored(1, RED, 1))
    leave()
    session.apply(game.id, e.Undone())
    assert heard == [1, 2]


def test_a_waiting_reader_is_woken_by_a_change(session):
    threading.Timer(0.01, session.start, [terms()]).start()
    assert session.wait(0, 60).game


def test_the_sizes_of_one_games_board_are_not_used_for_the_other(session):
    session.set_setup(replace(TableConfig.for_game(COIN), house_mm=200))
    session.start(terms(pieces=3))
    assert (session.snapshot.setup.house_mm, session.snapshot.setup.pieces) == (200, 3)
    session.start(terms("table"))
    assert (session.snapshot.setup.house_mm, session.snapshot.setup.teams) == (None, (RED, BLUE))


def test_the_game_goes_on_while_the_worker_is_full_and_one_more_job_is_refused(session):
    release = threading.Event()
    jobs = [session.worker.submit(lambda: release.wait(60)) for _ in range(QUEUE_LENGTH)]
    try:
        with pytest.raises(Busy):
            session.worker.submit(int)
        assert on_table(session, terms(), (RED, 1)).totals[RED] == 1
    finally:
        release.set()
    assert all(job.result() for job in jobs)
    assert session.worker.run(lambda: 7) == 7


@pytest.mark.parametrize(
    ("box_behind_s", "is_set", "from_tablet"),
    [(86400 * 40, False, True), (86400 * 40, True, False), (-86400 * 40, False, False)],
)
def test_the_date_is_the_tablets_only_where_the_boxs_clock_is_not_set(box_behind_s, is_set, from_tablet):
    tablet_s = datetime(2031, 5, 17, 12, tzinfo=UTC).timestamp()
    clock = Clock(lambda: is_set, lambda: tablet_s - box_behind_s)
    clock.hear(tablet_s)
    with Session(clock=clock) as session:
        assert session.start(terms()).started_at.startswith("2031-05-17") == from_tablet


@pytest.mark.parametrize("nonsense", [float("nan"), float("inf"), -1, 1e18])
def test_a_nonsense_time_from_a_tablet_is_ignored(nonsense):
    clock = Clock()
    clock.hear(nonsense)
    assert datetime.fromisoformat(clock.now()).timestamp() == pytest.approx(time.time(), abs=3600)
