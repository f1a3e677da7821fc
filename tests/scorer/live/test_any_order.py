"""Whatever players do, in whatever order, the next clean end is scored."""

import json
import os
from contextlib import suppress
from random import Random

import pytest

from scorer.rules import events
from scorer.rules.allowed import Refused
from tests.scorer.live.tabletop import RAIL

SEEDS = range(40 if os.environ.get("HYPOTHESIS_PROFILE") == "explore" else 2)


def do_anything(play, chance):
    def place():
        return chance.randint(RAIL, 200), chance.randint(-140, 140)

    def answer(word):
        return [events.CallAnswered(call.id, word) for call in play.game.play.calls[-1:]]

    team, rest, end = chance.choice(play.teams), chance.random() < 0.8, play.game.next_end
    foul = "removed" if play.kind == "table" else "interference"
    deeds = [
        *[lambda: play.shoot(team, place(), rest=rest)] * 3,
        lambda: play.put(team, place()),
        lambda: play.clear(rest=rest),
        lambda: (setattr(play, "broom", chance.choice([None, place()])), play.wait()),
        lambda: play.follower.pause(chance.random() < 0.3),
        lambda: play.tell(events.CallMade(end, foul, team, by="player")),
        lambda: play.tell(*answer(chance.choice(["dismissed", "done", "put_back"]))),
        lambda: play.tell(
            chance.choice([events.Undone(), events.EndReplayed(end), events.ShotsCorrected(end, 3)])
        ),
        lambda: play.correct("add", colour=team, at=(0.3, 0.3)),
    ]
    if piece := chance.choice(play.pieces or [None]):
        action = chance.choice(["remove", "recolour", "in_play", "out_of_play"])
        deeds += [
            *[lambda: play.shoot(team, place(), hits=(piece, place()), rest=rest)] * 3,
            lambda: play.take(piece, rest=rest),
            lambda: play.move(piece, place()),
        ]
        if any(shown["colour"] == piece.colour for shown in play.live["pieces"]):
            deeds.append(lambda: play.correct(action, piece, colour=team))
    with suppress(Refused):
        chance.choice(deeds)()


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_that_players_do_blocks_the_game(tabletop, seed):
    on_sheet = seed % 2 == 1
    play, chance = tabletop("table" if on_sheet else "coin", ends=99, free_guard_zone=on_sheet), Random(seed)
    for _ in range(16):
        do_anything(play, chance)
        json.dumps(play.live, allow_nan=False)
    play.follower.pause(False)
    play.broom = None
    play.wait()
    play.clear()
    play.tell(events.EndReplayed(play.game.next_end))
    recorded = len(play.ends)
    play.play_end()
    play.clear()
    assert play.ends[recorded:] == [("red", 2, "final")]
