"""What the screens show of live play. Lengths are in house radii, x to the right and y up."""

import math
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, TypeAlias

from calibration.arrays import Point
from scorer.config import TableConfig
from scorer.live.ends import EndFollower
from scorer.live.judging import MESSAGES, Judged
from scorer.live.story.calls import targets_reached
from scorer.live.story.sight import Mark
from scorer.live.story.state import State
from scorer.live.story.story import Piece
from scorer.position import Position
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
SLOWED = "This computer is slow, so it watches only {} picture{} a second. Leave a moment between shots."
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
    slowed_to_fps: int | None = None  # on a computer that is too slow for every frame
    play: Json = field(default_factory=dict)

    def to_json(self) -> Json:
        words = SIGN_WORDS[self.sign]
        return {
            "sign": self.sign,
            "sign_words": words,
            "camera": self.camera,
            "message": self.message,
            "pace": self.slowed_to_fps and SLOWED.format(self.slowed_to_fps, "s" * (self.slowed_to_fps > 1)),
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


def _detail(state: State, latest: Judged, config: TableConfig) -> str:
    """What stands in the way of the call, or else the gap that decides it, if that is small."""
    decision, reason = latest.decision, latest.reason
    if state.phase in ("waiting", "entered") or state.best.handled_s or not (decision and decision.position):
        return ""
    if reason and reason != "too_close":
        words = DOUBT_WORDS.get(reason) or MESSAGES.get(reason) or decision.message
        return words.format(piece=config.rules.piece_word)
    gap = deciding_gap(decision, config, "camera")
    return gap[1] if gap and abs(gap[0].gap) < decision.position.shape.radius else ""


def _piece(mark: Mark, piece: Piece | None, scored: ScoredPiece | None, config: TableConfig) -> Json:
    at, mm = scored.piece.at if scored else mark.at, config.mm_per_radius
    unplayed = "ignored" if mark.said == "ignored" else "out" if mark.said == "out_of_play" else "spare"
    return {
        "colour": (piece or mark).colour,
        "at": _rounded(at),
        "state": unplayed if scored is None else "in_play" if scored.in_play else "out",
        "counts": bool(scored and scored.counts),
        "hidden": bool(piece and piece.presence == "covered"),
        "remove": bool(piece and piece.out_by == "free_guard_zone"),
        "distance_mm": mm and round(math.hypot(*at) * mm, 1),
    }


def _question(state: State, latest: Judged, config: TableConfig) -> Json | None:
    """While the pieces lie as play left them. A close measure waits for the last shot."""
    decision, best = latest.decision, state.best
    question = decision and question_of(decision, config)
    if not (decision and question) or state.phase in ("waiting", "entered") or best.guide or best.handled_s:
        return None
    is_covered = any(piece.presence == "covered" for piece in best.pieces)
    if is_covered or (state.phase, decision.status) == ("playing", "too_close"):
        return None
    ids = {index: piece.id for index, piece in enumerate(latest.pieces)}
    answers = [
        {"label": one.label, "colour": one.colour, "says": asdict(one.correction.renumbered(ids))}
        for one in question.answers
        if one.correction
    ]
    asked = {"words": question.words, "answers": answers, "rest": latest.lie.rest}
    return asked | {"likely_scores": likely_scores(decision)} if answers else None


def _offer(state: State, position: Position, game: Game | None) -> Json | None:
    """A change to the game's colours, or its pieces a side, that play has shown to be needed."""
    if game is None or game.next_end is None:
        return None
    colours, pieces, word = game.terms.colours, state.terms.learnt_pieces, game.terms.rules.piece_word
    if len(seen := position.colours_seen) == 2 and not position.covers and len(position.pieces) > 1:
        new = iter(colour for colour in seen if colour not in colours)
        changed = [colour if colour in seen else next(new) for colour in colours]
        words = " and ".join(changed)
        return {
            "words": f"These look {words}.",
            "label": f"The teams are {words}",
            "says": {"colours": changed},
        }
    if pieces and pieces != game.terms.pieces:
        words = f"Each side played {pieces} {word}s, not {game.terms.pieces}."
        return {"words": words, "label": f"We play {pieces} a side", "says": {"pieces": pieces}}
    return None


def play_json(ends: EndFollower, game: Game | None, config: TableConfig) -> Json:
    """The board, the pieces and the call; empty until the board has been seen."""
    state, position, latest = ends.state, ends.position, ends.latest
    if position is None or latest is None or latest.decision is None:
        return {}
    decision, guide = latest.decision, state.best.guide
    scored = {latest.pieces[one.index].mark: one for one in decision.pieces}
    leftovers = state.phase == "waiting" and game and game.ends and latest.lie.strays
    reached = zip(
        guide.targets if guide else (), targets_reached(state.best, position.shape.radius), strict=True
    )
    return {
        "stage": state.phase if state.phase in ("practice", "draw") else "end",
        "end": state.game.end,
        "game": config.rules.name,
        "teams": list(config.teams or position.teams),
        "board": asdict(board_diagram(position)),
        "piece_radius": round(position.shape.radius, 4),
        "pieces": [
            {"id": number, **_piece(mark, piece, scored.get(mark.id), config)}
            for number, (mark, piece) in ends.shown().items()
        ],
        "status": decision.status,
        "lying": decision.score and {"team": decision.score.team, "points": decision.score.points},
        "headline": _headline(decision, game, config),
        "detail": _detail(state, latest, config),
        "question": _question(state, latest, config),
        "offer": _offer(state, position, game),
        "guide": guide
        and [
            {"colour": one.colour, "at": _rounded(one.at), "reached": is_there, "piece": one.id}
            for one, is_there in reached
        ],
        "needs_clearing": state.phase == "entered" or bool(leftovers),
    }
