"""The one thing to ask the players, and what each answer corrects."""

import math
from dataclasses import dataclass

import numpy as np

from calibration.arrays import Floats
from calibration.numerics import circle_points, length
from scorer.config import TableConfig
from scorer.pieces.silhouette import Solids, lift_from_plane
from scorer.position import Position
from scorer.rules.ruleset import Colour
from scorer.scoring.corrections import PIECE_SIZED, Correction
from scorer.scoring.decision import Decision, Margin


@dataclass(frozen=True)
class Answer:
    label: str
    correction: Correction | None  # None: the obstruction hides no piece
    colour: Colour | None = None


@dataclass(frozen=True, eq=False)
class Question:
    words: str
    outline: Floats  # of what it is about, on the board's plane
    answers: tuple[Answer, ...]


def a_piece(colour: Colour | None, config: TableConfig) -> str:
    return f"{'an' if colour == 'orange' else 'a'} {colour} {config.rules.piece_word}"


def _outline(position: Position, index: int) -> Floats:
    solids = Solids.of_pieces(position.shape, [position.pieces[index]])
    return np.asarray(solids.outline(position.board.camera, circle_points(24))[0])


def _about_a_piece(position: Position, index: int, config: TableConfig) -> Question:
    colour = position.pieces[index].colour
    others = (team for team in position.teams if team != colour)
    answers = (
        Answer("Yes", Correction("recolour", index, colour), colour),
        *(Answer(f"It is {team}", Correction("recolour", index, team), team) for team in others),
        Answer(f"Not a {config.rules.piece_word}", Correction("remove", index)),
    )
    return Question(f"Is this {a_piece(colour, config)}?", _outline(position, index), answers)


def _about_an_obstruction(position: Position, index: int, config: TableConfig) -> Question:
    obstruction, word = position.obstructions[index], config.rules.piece_word
    outline, no = np.array(obstruction.outline), Answer(f"No {word}", None)
    middle = outline.mean(axis=0)
    if length(outline - middle).max() > PIECE_SIZED * position.shape.radius:  # only a tap can say where
        return Question(f"Is a {word} hidden here?", outline, (no,))
    x, y = lift_from_plane(position.board.camera, middle, position.shape.height / 2).tolist()
    if any(math.dist(piece.at, (x, y)) < position.shape.radius / 2 for piece in position.pieces):
        return Question(f"Is another {word} under this one?", outline, (no,))
    teams = sorted(position.teams, key=lambda team: team != obstruction.team)
    yes = (
        Answer(f"{team.capitalize()} {word}", Correction("add", None, team, (x, y)), team) for team in teams
    )
    words = f"Is this {a_piece(obstruction.team, config)}?" if obstruction.team else f"Is a {word} here?"
    return Question(words, outline, (*yes, no))


def _about_a_margin(position: Position, margin: Margin) -> Question:
    first, second, outline = margin.first, margin.second, _outline(position, margin.first)
    if second is not None:
        pairs = ((position.pieces[a].colour, a, b) for a, b in ((first, second), (second, first)))
        closer = (Answer(team.capitalize(), Correction("closer", a, than=b), team) for team, a, b in pairs)
        return Question("Which is closer?", outline, tuple(closer))
    if margin.against == "house":
        answers = (
            Answer("Yes", Correction("in_house", first)),
            Answer("No", Correction("out_of_house", first)),
        )
        return Question("Does this touch the house?", outline, answers)
    answers = Answer("Yes", Correction("in_play", first)), Answer("No", Correction("out_of_play", first))
    return Question("Is this in play?", outline, answers)


def question_of(decision: Decision, config: TableConfig) -> Question | None:
    """None where the call is sure, or where no one thing in the picture would settle it."""
    position, doubt = decision.position, next(iter(decision.doubts), None)
    if position and decision.status == "too_close" and decision.margin:
        return _about_a_margin(position, decision.margin)
    if position is None or doubt is None or doubt.spoils:
        return None
    if doubt.piece is not None:
        return _about_a_piece(position, doubt.piece, config)
    if doubt.obstruction is not None and position.obstructions[doubt.obstruction].outline:
        return _about_an_obstruction(position, doubt.obstruction, config)
    return None


def likely_scores(decision: Decision) -> list[dict[str, object]]:
    """For the screens: the reading and its chief rivals, the likeliest first."""
    rivals = decision.alternatives[:2] if decision.status != "scored" else []
    scores = [(decision.score, decision.confidence or 0), *rivals] if rivals else []
    return [
        {"team": score.team, "points": score.points, "probability": round(probability, 3)}
        for score, probability in sorted(scores, key=lambda one: -one[1])
        if score
    ]
