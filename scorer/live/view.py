"""What the screens show of live play. Lengths are in house radii, x to the right and y up."""

import math
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, TypeAlias

from calibration.arrays import Point
from scorer.config import TableConfig
from scorer.live.end.calls import targets_reached
from scorer.live.end.rescoring import strays
from scorer.live.end.state import EndState, ScoredPosition, TrackedPiece
from scorer.rules.game import Game
from scorer.scoring.decision import Decision, ScoredPiece
from scorer.scoring.question import likely_scores, question_of
from scorer.session.evidence import board_diagram
from scorer.session.history import deciding_gap

Json: TypeAlias = dict[str, Any]
# The first four have no frames behind them.
LiveSign: TypeAlias = Literal[
    "starting",
    "asking",
    "off",
    "no_camera",
    "searching",
    "blurred",
    "paused",
    "ready",
    "moving",
    "hand",
    "clearing",
]

SIGN_WORDS: dict[LiveSign, str] = {
    "starting": "Starting the camera",
    "asking": "Camera not in use",
    "off": "Camera not in use",
    "no_camera": "No camera",
    "searching": "Looking for the board",
    "blurred": "Out of focus",
    "paused": "Paused",
    "ready": "Ready",
    "moving": "Moving",
    "hand": "Hand in view",
    "clearing": "Clearing",
}
# While the pieces still lie there. A doubt's own message is for after they have been cleared.
DOUBT_WORDS = {
    "no_clear_view": "A {piece} is out of the camera's sight.",
    "piece_missing": "A {piece} that would change the score has gone from its place.",
    "stray_piece": "A {piece} that was not played in this end would change the score.",
    "too_many_pieces": "There are more {piece}s on the board than a side has.",
    "blurred": "The picture is too blurred to measure.",
    "colours_unclear": "The colour of a {piece} is unclear.",
}


@dataclass(frozen=True)
class LiveView:
    """The session's "live" slot."""

    sign: LiveSign = "starting"
    camera: str = ""
    message: str = ""  # what is wrong with the camera, and what to do
    play: Json = field(default_factory=dict)

    def to_json(self) -> Json:
        words = SIGN_WORDS[self.sign]
        return {
            "sign": self.sign,
            "sign_words": words,
            "camera": self.camera,
            "message": self.message,
            **self.play,
        }


def _rounded(point: Point) -> list[float]:
    return [round(float(point[0]), 4), round(float(point[1]), 4)]


def _headline(decision: Decision, game: Game | None, config: TableConfig) -> str:
    score = decision.score
    if not any(piece.in_play for piece in decision.pieces):
        return f"No {config.rules.piece_word}s in play"
    if decision.status == "too_close":
        return "Too close to call"
    if score is None or score.team is None:
        return "Nothing in the house"
    names: dict[str, str] = {team.colour: team.label for team in game.terms.teams} if game else {}
    name = names.get(score.team, score.team.capitalize())
    return f"{name} {'lies' if decision.status == 'scored' else 'may lie'} {score.points}"


def _detail(state: EndState, latest: ScoredPosition, config: TableConfig) -> str:
    """What stands in the way of the call, or else the gap that decides it, if that is small."""
    decision, doubt = latest.decision, latest.doubt
    is_being_cleared = any(piece.is_displaced for piece in state.pieces)
    if state.phase in ("waiting", "entered") or is_being_cleared or not (decision and decision.position):
        return ""
    if doubt and doubt.reason != "too_close":
        return DOUBT_WORDS.get(doubt.reason, doubt.message).format(piece=config.rules.piece_word)
    gap = deciding_gap(decision, config, "camera")
    return gap[1] if gap and abs(gap[0].gap) < decision.position.shape.radius else ""


def _piece(piece: TrackedPiece, scored: ScoredPiece | None, config: TableConfig) -> Json:
    at, mm = scored.piece.at if scored else piece.at, config.mm_per_radius
    unscored = "out" if piece.role == "played" or piece.is_ruled else piece.role
    return {
        "id": piece.id,
        "colour": piece.colour,
        "at": _rounded(at),
        "state": unscored if scored is None else "in_play" if scored.in_play else "out",
        "counts": bool(scored and scored.counts),
        "hidden": piece.presence == "covered",
        "remove": piece.out_by == "free_guard_zone",
        "distance_mm": mm and round(math.hypot(*at) * mm, 1),
    }


def _question(state: EndState, latest: ScoredPosition, config: TableConfig) -> Json | None:
    """While the pieces lie as play left them. A close measure waits for the last shot."""
    decision = latest.decision
    question = decision and question_of(decision, config)
    if not (decision and question) or state.phase in ("waiting", "entered") or state.guide:
        return None
    is_disturbed = any(piece.is_displaced or piece.presence == "covered" for piece in state.played)
    if is_disturbed or (state.phase, decision.status) == ("playing", "too_close"):
        return None
    ids = dict(enumerate(latest.ids))
    answers = [
        {"label": one.label, "colour": one.colour, "says": asdict(one.correction.renumbered(ids))}
        for one in question.answers
        if one.correction and one.correction.pieces
    ]
    asked = {"words": question.words, "answers": answers, "rest": latest.rest}
    return asked | {"likely_scores": likely_scores(decision)} if answers else None


def _guide(state: EndState) -> list[Json] | None:
    if state.guide is None:
        return None
    return [
        {"colour": target.colour, "at": _rounded(target.at), "reached": is_reached, "piece": target.id}
        for target, is_reached in zip(state.guide.targets, targets_reached(state), strict=True)
    ]


def play_json(state: EndState, game: Game | None, config: TableConfig) -> Json:
    """The board, the pieces and the call; empty until the board has been seen."""
    position, latest = state.position, state.latest
    if position is None or latest is None or latest.decision is None:
        return {}
    decision = latest.decision
    scored = {latest.ids[piece.index]: piece for piece in decision.pieces}
    leftovers = state.phase == "waiting" and game and game.ends and strays(state, position, config)
    return {
        "stage": state.phase if state.phase in ("practice", "draw") else "end",
        "end": (state.next_game or state.game).end,
        "game": config.rules.name,
        "teams": list(config.teams or position.teams),
        "board": asdict(board_diagram(position)),
        "piece_radius": round(position.shape.radius, 4),
        "pieces": [_piece(piece, scored.get(piece.id), config) for piece in state.pieces if piece.is_present],
        "status": decision.status,
        "lying": decision.score and {"team": decision.score.team, "points": decision.score.points},
        "headline": _headline(decision, game, config),
        "detail": _detail(state, latest, config),
        "question": _question(state, latest, config),
        "guide": _guide(state),
        "needs_clearing": state.phase == "entered" or bool(leftovers),
    }
