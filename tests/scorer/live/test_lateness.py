"""What players enter takes its place among the frames by when it happened, however late those come."""

from random import Random

import pytest

from scorer.rules.events import EndScored, Undone
from tests.scorer.live.test_recovery import SEEDS


class Outage:
    """The phone keeps its frames, and sends them when the Wi-Fi is back."""

    def __init__(self, play):
        self.play, self.kept = play, []
        play.faults = lambda observation: self.kept.append(observation) or []

    def enter(self, *events):
        self.play.lag_s = self.play.at_s - self.play.sent_s
        self.play.tell(*events)

    def end(self):
        play, now_s = self.play, self.play.at_s
        play.faults = lambda observation: [observation]
        for observation in self.kept:
            play.lag_s = now_s - observation.at_s
            play.send(observation)
        play.lag_s = 0


def test_an_end_that_was_entered_while_the_wifi_was_down_is_recorded_once(tabletop):
    play = tabletop("table")
    outage = Outage(play)
    play.play_end()
    outage.enter(EndScored(1, "red", 2))
    play.clear()
    outage.end()
    assert play.ends == [("red", 2, "final")]
    play.play_end()
    play.clear()
    assert play.ends == [("red", 2, "final")] * 2


@pytest.mark.parametrize("seed", SEEDS)
def test_no_end_is_doubled_or_dropped_whatever_is_late_or_entered_by_hand(tabletop, seed):
    chance, play = Random(seed), tabletop("table" if seed % 2 else "coin", ends=99)
    for number in range(1, 5):
        outage = Outage(play) if chance.random() < 0.6 else None
        enter = outage.enter if outage else play.tell
        moment = chance.choice(["never", "lying", "cleared"] if outage else ["never", "lying"])
        play.play_end()
        if moment == "lying":
            enter(EndScored(number, "red", 2))
        play.clear()
        if moment == "cleared":
            play.at_s += 2
            enter(EndScored(number, "red", 2))
        if outage:
            outage.end()
        play.rest()
        assert [end[:2] for end in play.ends] == [("red", 2)] * number


def test_undoing_an_end_while_the_next_is_in_play_leaves_no_phantom_shots(tabletop):
    play = tabletop("table")
    play.play_end()
    play.clear()
    play.shoot("red", (60, 0))
    play.tell(Undone())
    play.tell(EndScored(1, "yellow", 1))
    play.shoot("yellow", (0, 30))
    assert play.shots == ["red", "yellow"]


def test_a_pause_lasts_over_a_restart(tabletop, tmp_path):
    play = tabletop("table", folder=tmp_path)
    play.follower.pause(True)
    play.restart()
    assert play.live["sign"] == "paused"


def test_an_end_of_which_only_the_last_position_was_seen_is_recorded(tabletop):
    play = tabletop("table")
    play.faults = lambda _: []
    play.play_end()
    play.faults = lambda observation: [observation]
    play.away(40)
    play.rest()
    play.clear()
    assert [end[:2] for end in play.ends] == [("red", 2)]
