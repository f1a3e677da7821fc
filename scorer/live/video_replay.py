"""Following a game in a video, with nobody touching anything."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from calibration.arrays import Image
from scorer.config import TableConfig
from scorer.images.video import Due
from scorer.live.controller import Follower
from scorer.live.houses import Houses
from scorer.live.reader import Rest
from scorer.rules.events import Started
from scorer.rules.game import Game
from scorer.rules.terms import MAX_ENDS, GameConfig, Options, Team
from scorer.scoring.pipeline import SURE_OF_GAME, games_in
from scorer.session import Invalid, Session

NO_HOUSE = "No curling house was found at rest in this video; film the rings from above."


class Unscorable(Invalid):
    """The fault is the video's, and not that of the terms."""


Frames: TypeAlias = Generator[tuple[float, Image], None, None]  # each after its time
Rewind: TypeAlias = Callable[[str, Due], Frames]  # from the start, for the step that is named


def _rests(rewind: Rewind, step: str, config: TableConfig) -> Iterator[Rest]:
    houses = Houses(lambda: config)
    with closing(rewind(step, lambda: houses.next_s)) as frames:
        yield from houses.rests((bgr, at_s) for at_s, bgr in frames)


def _possible_games(rests: Iterable[Rest], config: TableConfig) -> list[TableConfig]:
    """The game that some rest makes plain, or else both, the likelier first."""
    best, possible = 0.0, list(config.either)
    for rest in rests:
        games = games_in(rest.picture, config)
        if games and games[0][0] > best:
            best, possible = games[0][0], [one for _, one, _ in games]
        if best >= SURE_OF_GAME:
            return possible[:1]
    return possible


def _teams(rests: Iterable[Rest]) -> list[Team]:
    """The first two colours that are seen together."""
    colours = None
    for rest in rests:
        colours = {piece.colour for piece in rest.observation.position.pieces if not piece.doubts}
        if len(colours) == 2:
            return [*map(Team, sorted(colours))]
    if colours is None:
        raise Unscorable(NO_HOUSE)
    raise Unscorable("The video does not show pieces of two colours.", field="teams")


def _follow(rewind: Rewind, follower: Follower, session: Session) -> bool:
    """Plays the session's game as the frames show it, and says whether they show a house."""
    is_found = False
    with closing(rewind("Following play", lambda: follower.observer.next_s)) as frames:
        for at_s, bgr in frames:
            follower.see(bgr, at_s)
            is_found |= follower.observer.status != "searching"
            if session.snapshot.game and session.snapshot.game.next_end is None:
                break
    follower.finish()
    return is_found


@dataclass(frozen=True)
class Filmed:
    """A video's game, in a session of its own."""

    session: Session
    game: Game
    explanations: list[tuple[str, ...]]  # of each end

    def save(self, history: Session) -> Game:
        """With its pictures. A video that stops between ends shows a whole game."""
        started, *entries = self.session.record(self.game.id).entries
        if self.game.ends and self.game.terms.ends == MAX_ENDS and not self.game.play.shots:
            started = replace(started, event=Started(replace(self.game.terms, ends=len(self.game.ends))))
        history.attachments.take_over(self.session.attachments)
        history.adopt([(self.game.id, [started, *entries])])
        return history.game(self.game.id)


@contextmanager
def filmed_game(
    rewind: Rewind,
    setup: TableConfig,
    ends: int | None = None,
    *,
    guard_zone: bool = False,
    to_save: bool = False,
) -> Iterator[Filmed]:
    """The game and the teams are told from the video, unless they are given. Raises `Invalid`."""
    games = _possible_games(_rests(rewind, "Finding the game", setup), setup) if setup.otherwise else [setup]
    one, other = [*map(Team, games[0].teams or ())] or _teams(_rests(rewind, "Finding the teams", games[0]))
    with ExitStack() as opened:
        readings = []
        for config in games:
            is_ice, told = config.rules.name == "ice", list[tuple[str, ...]]()
            options = Options(free_guard_zone=guard_zone, world_curling_guard_zone=guard_zone and is_ice)
            session = opened.enter_context(Session(None, config))
            terms = GameConfig(
                config.rules.name, ends or MAX_ENDS, config.pieces, (one, other), None, options
            )
            game_id = session.start(terms).id
            follower = Follower(session, keeps_evidence=to_save, explain=told.append)
            if not _follow(rewind, follower, session):
                raise Unscorable(NO_HOUSE)
            readings.append(Filmed(session, session.game(game_id), told))
        if len({tuple((end.team, end.points) for end in one.game.ends) for one in readings}) > 1:
            raise Unscorable("These could be coins or stones, which score differently.", field="game")
        yield readings[0]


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
            for call in sorted(game.calls, key=lambda call: (call.end, call.shot or 0))
            if call.answer != "dismissed"
        ],
    }
