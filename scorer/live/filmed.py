"""Following a filmed game, with nobody touching anything."""

from collections.abc import Iterable
from typing import Any, Protocol

from calibration.arrays import Image
from scorer.live.eye import Eye
from scorer.live.follower import Follower
from scorer.rules.game import Game
from scorer.rules.ruleset import Colour
from scorer.rules.terms import Terms
from scorer.setup import Setup
from scorer.table import Table


class Timed(Protocol):
    @property
    def bgr(self) -> Image: ...
    @property
    def at_s(self) -> float: ...


def teams_in(frames: Iterable[Timed], setup: Setup) -> tuple[Colour, ...] | None:
    """The first two colours played, or as many as there are; None if no house is ever seen."""
    eye, teams = Eye(setup), None
    for frame in frames:
        if sight := eye.see(frame.bgr, frame.at_s):
            teams = sight.position.teams
            if len(teams) == 2:
                break
    return teams


def follow(frames: Iterable[Timed], setup: Setup, terms: Terms) -> Game | None:
    """The game as the frames show it; None if no house is ever seen."""
    with Table(None, setup) as table:
        game_id, follower, found = table.start(terms).id, Follower(table), False
        for frame in frames:
            follower.see(frame.bgr, frame.at_s)
            found |= follower.eye.sign != "searching"
            if table.snapshot.game and table.snapshot.game.next_end is None:
                break
        follower.finish()
        return table.game(game_id) if found else None


def record_json(game: Game) -> dict[str, Any]:
    """What `shotrock replay --json` prints."""
    plays = [*(end.play for end in game.ends), game.play]
    return {
        "ends": [
            {"first": end.first, "team": end.team, "points": end.points, "shots": len(end.play.shots)}
            | ({"state": end.state, "reason": end.reason, "message": end.message} if end.reason else {})
            for end in game.ends
        ],
        "totals": game.totals,
        "shots": [
            {"end": end, "shot": number, "team": shot.team, "at_s": shot.at_s}
            for end, play in enumerate(plays, start=1)
            for number, shot in enumerate(play.shots, start=1)
        ],
        "calls": [
            {"end": call.end, "shot": call.shot, "kind": call.kind}
            for call in game.calls
            if call.answer != "dismissed"
        ],
    }
