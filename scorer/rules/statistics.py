"""What a game adds up to: its players' figures and its recap."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from scorer.rules.diagram import BoardDiagram, Point, ShotTrace
from scorer.rules.game import End, Game
from scorer.rules.ruleset import Colour
from scorer.rules.terms import name_key

# Counts are whole numbers, so that adding a game and taking it away again leaves no trace.
DISTANCE_STEPS = 1000  # to a house radius
MAX_STOP_DISTANCE = 20.0  # house radii; no board reaches so far


@dataclass(frozen=True)
class Appearance:
    """One player's part in one game."""

    name: str
    rivals: tuple[str, ...]
    outcome: Counter[str]  # "games", and one of "wins", "losses" and "draws" once it is over
    counts: Counter[str]
    stops: tuple[Point, ...]  # where their pieces came to rest; on a sheet, y points down it


def appearances(game: Game) -> Iterator[Appearance]:
    """Points belong to teams, so teammates share them. A name that stands twice in a game is nobody's."""
    uses = Counter(name_key(name) for team in game.terms.teams for name in team.people)
    one, other = (
        tuple(name for name in team.people if uses[name_key(name)] == 1) for team in game.terms.teams
    )
    for team, people, rivals in zip(game.terms.teams, (one, other), (other, one), strict=True):
        for name in people:
            traces = list(_traces_of(game, name))
            stops = tuple(stop for trace, board in traces if (stop := _upright_stop(trace, board)))
            counts = _end_counts(game, team.colour)
            counts.update(
                shots=len(traces),
                stops=len(stops),
                distance=round(DISTANCE_STEPS * sum(math.hypot(*stop) for stop in stops)),
            )
            yield Appearance(name, rivals, _outcome(game, team.colour), counts, stops)


def _outcome(game: Game, colour: Colour) -> Counter[str]:
    if not game.finished:
        return Counter(games=1)
    return Counter(("games", "wins" if game.winner == colour else "losses" if game.winner else "draws"))


def _end_counts(game: Game, colour: Colour) -> Counter[str]:
    """An end that is provisional, or whose starter nobody named, says nothing about the hammer."""
    counts: Counter[str] = Counter()
    for end in game.ends:
        if end.state == "final" and end.first:
            side = "without_hammer" if end.first == colour else "with_hammer"
            counts[f"ends_{side}"] += 1
            counts[f"points_{side}"] += end.points if end.team == colour else 0
            counts["steals"] += end.team == end.first == colour
    return counts


def _traces_of(game: Game, name: str) -> Iterator[tuple[ShotTrace, BoardDiagram | None]]:
    for number, play in enumerate(game.plays, start=1):
        board = play.board
        for shot, player in zip(play.shots, game.throwers(number), strict=True):
            if player == name and shot.trace:
                yield shot.trace, board


def _upright_stop(trace: ShotTrace, board: BoardDiagram | None) -> Point | None:
    """The same for a sheet wherever its camera stood."""
    if trace.stop is None:
        return None
    x, y = trace.stop
    down_x, down_y = board.down_sheet if board and board.down_sheet else (0.0, 1.0)
    stop = round(x * down_y - y * down_x, 3), round(x * down_x + y * down_y, 3)
    return stop if math.hypot(*stop) < MAX_STOP_DISTANCE else None


@dataclass(frozen=True)
class Swing:
    """How one shot changed the score that was lying. Points are the playing team's; negative, the other's."""

    end: int
    shot: int
    team: Colour
    before: int
    after: int

    @property
    def points(self) -> int:
        return self.after - self.before


def biggest_swing(game: Game) -> Swing | None:
    """Of equal swings, the last: it came when more was at stake."""
    swings = [
        swing for end in game.ends if stands_as_played(end) for swing in _swings(end) if swing.points > 0
    ]
    return max(reversed(swings), key=lambda swing: swing.points, default=None)


def stands_as_played(end: End) -> bool:
    """Whether its score is what the camera saw lying after its last shot."""
    last = next((shot.trace for shot in reversed(end.play.shots) if shot.trace), ShotTrace(()))
    return [piece.colour for piece in last.pieces if piece.counts] == [end.team] * end.points


def _swings(end: End) -> Iterator[Swing]:
    before: ShotTrace | None = ShotTrace(())
    for number, shot in enumerate(end.play.shots, start=1):
        if before and shot.trace:
            yield Swing(
                end.number, number, shot.team, _lying(before, shot.team), _lying(shot.trace, shot.team)
            )
        before = shot.trace


def _lying(trace: ShotTrace, colour: Colour) -> int:
    return sum(1 if piece.colour == colour else -1 for piece in trace.pieces if piece.counts)


def closest_measure(game: Game) -> End | None:
    """The end in which the two pieces that decided the score were nearest to level."""
    gaps = {
        end.number: abs(gap.size)
        for end in game.ends
        if end.evidence and (gap := end.evidence.gap) and gap.against == "piece" and not end.is_overruled
    }
    return game.ends[min(gaps, key=gaps.__getitem__) - 1] if gaps else None
