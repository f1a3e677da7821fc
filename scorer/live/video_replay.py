"""Following a game in a video, with nobody touching anything."""

from collections.abc import Iterable
from typing import Any, Protocol

from calibration.arrays import Image
from scorer.config import TableConfig
from scorer.images.picture import Picture
from scorer.live.controller import Follower
from scorer.live.observer import Observer
from scorer.rules.game import Game
from scorer.rules.ruleset import Colour
from scorer.rules.terms import GameConfig
from scorer.scoring.pipeline import SURE_OF_GAME, games_in
from scorer.session import Session


class Timed(Protocol):
    @property
    def bgr(self) -> Image: ...
    @property
    def at_s(self) -> float: ...


def possible_games(frames: Iterable[Timed], config: TableConfig) -> list[TableConfig]:
    """The game that some rest makes plain, or else both, the likelier first."""
    observer, best, possible = Observer(lambda: config), 0.0, list(config.either)
    for frame in frames:
        rest = observer.see(Picture(frame.bgr), frame.at_s)
        games = games_in(rest.picture, config) if rest else []
        if games and games[0][0] > best:
            best, possible = games[0][0], [one for _, one, _ in games]
        if best >= SURE_OF_GAME:
            return possible[:1]
    return possible


def teams_in(frames: Iterable[Timed], config: TableConfig) -> tuple[Colour, ...] | None:
    """The first two colours seen together, or as many as there are; None if no house is ever seen."""
    observer, teams = Observer(lambda: config), None
    for frame in frames:
        if rest := observer.see(Picture(frame.bgr), frame.at_s):
            pieces = rest.observation.position.pieces
            teams = tuple(sorted({piece.colour for piece in pieces if not piece.doubts}))
            if len(teams) == 2:
                break
    return teams


def follow(frames: Iterable[Timed], config: TableConfig, terms: GameConfig) -> Game | None:
    """The game as the frames show it; None if no house is ever seen."""
    with Session(None, config) as session:
        game_id, follower, found = session.start(terms).id, Follower(session, keeps_evidence=False), False
        for frame in frames:
            follower.see(frame.bgr, frame.at_s)
            found |= follower.observer.status != "searching"
            if session.snapshot.game and session.snapshot.game.next_end is None:
                break
        follower.finish()
        return session.game(game_id) if found else None


def record_json(game: Game) -> dict[str, Any]:
    """What `shotrock replay --json` prints."""
    plays = [*(end.play for end in game.ends), game.play]
    return {
        "game": game.terms.game,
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
