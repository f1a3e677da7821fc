"""Short ways to set up a game in a test."""

import io
import math

from scorer.rules.allowed import check, check_terms
from scorer.rules.diagram import BoardDiagram, DiagramLine, KnockedPiece, PlacedPiece, ShotTrace
from scorer.rules.end import counting
from scorer.rules.events import EndScored, ShotPlayed, Started
from scorer.rules.replay import replay
from scorer.rules.ruleset import RULE_SETS
from scorer.rules.terms import DEFAULT_ENDS, GameConfig, Options, Team
from scorer.session.importing import import_export
from scorer.storage.export import export_json

RED, BLUE, BLANK = "red", "blue", (None, 0)


def terms(game="coin", *, ends=None, pieces=None, first=RED, names=("", ""), players=((), ()), **options):
    teams = Team(RED, names[0], players[0]), Team(BLUE, names[1], players[1])
    return GameConfig(
        game, ends or DEFAULT_ENDS[game], pieces or RULE_SETS[game].pieces, teams, first, Options(**options)
    )


def played(agreed, *steps):
    """The game after these events, each of which must be allowed. (team, points) scores the end in play."""
    check_terms(agreed)
    events = [Started(agreed)]
    for step in steps:
        game = replay("game", events)
        events.append(EndScored(len(game.ends) + 1, *step) if isinstance(step, tuple) else step)
        check(game, events[-1])
    return replay("game", events)


def on_table(session, agreed, *scores):
    """Starts a game on a session, and scores these (team, points) ends."""
    game = session.start(agreed)
    return session.apply(game.id, *(EndScored(end, *score) for end, score in enumerate(scores, start=1)))


SHEET = BoardDiagram(
    (0.12, 0.33, 0.67, 1.0),
    ("#f6f6f6", "#c8323c", "#f6f6f6", "#2456a8", "#f6f6f6"),
    0.12,
    back=DiagramLine((1.0, 0.0), 1.0),
    hog=DiagramLine((-1.0, 0.0), 2.4, 0.04),
    down_sheet=(1.0, 0.0),
)


def seen_shots(end, *stops):
    """A camera's shots, red first. A stop is x, y and the numbers of any shots that it takes out."""
    shots, lying = [], {}
    for number, (x, y, *taken) in enumerate(stops, start=1):
        team = RED if number % 2 else BLUE
        knocked = tuple(
            KnockedPiece(colour, ((1.0, *at), (1.6, 1.5, at[1]))) for colour, at in map(lying.pop, taken)
        )
        lying[number] = team, (x, y)
        nearest = sorted(lying.values(), key=lambda piece: math.hypot(*piece[1]))
        counted = counting([(colour, math.hypot(*at)) for colour, at in nearest], 1.12)
        pieces = tuple(PlacedPiece(*piece, index in counted) for index, piece in enumerate(nearest))
        path = (0.0, -2.6, 0.0), (0.5, (x - 2.6) / 2.5, 0.8 * y), (1.2, x, y)
        shots.append(ShotPlayed(end, team, trace=ShotTrace(pieces, path, knocked, (x, y), SHEET)))
    return shots


def exported(session):
    return b"".join(export_json(session.records(), session.export_version()))


def imported(session, content):
    return import_export(session, io.BytesIO(content))


def new_game(**changes):
    """The body of POST /games."""
    teams = [{"colour": RED, "name": "Ants"}, {"colour": BLUE, "name": "Bees"}]
    return {"game": "coin", "ends": 5, "teams": teams, "first": RED} | changes
