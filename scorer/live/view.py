"""What the screens show of live play. Lengths are in house radii, x to the right and y up."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np

from calibration.arrays import Point
from calibration.board import Board
from calibration.layout import Line
from scorer.calling.call import Call
from scorer.live.ends import EndFollower
from scorer.live.naming import white_from
from scorer.seeing.colours import white_of
from scorer.setup import Setup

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
PAPER_LEVEL = 246  # what white paper is drawn as, whatever the lamp


@dataclass(frozen=True)
class LiveView:
    """The table's "live" slot."""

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


def _line(line: Line | None) -> Json | None:
    if line is None:
        return None
    return {
        "normal": _rounded(line.normal),
        "offset": round(line.offset, 4),
        "width": round(line.width, 4),
    }


def _board(board: Board) -> Json:
    white, layout = white_from(white_of(board)), board.layout
    bands = (np.array(board.band_bgr) * PAPER_LEVEL / white).clip(0, 255).astype(int)
    right = np.diff(board.camera.to_board(np.add(board.camera.button_px, [(0, 0), (10, 0)])), axis=0)[0]
    return {
        "rings": [round(radius, 4) for radius in board.ring_radii],
        "colours": [f"#{red:02x}{green:02x}{blue:02x}" for blue, green, red in bands],
        "back": _line(layout.back),
        "hog": _line(layout.hog),
        "sides": [_line(line) for line in layout.sides],
        "edges": [_line(line) for line in layout.edges],
        "corners": [[_rounded(point) for point in corner.outline] for corner in layout.corners],
        "down_sheet": layout.down_sheet and _rounded(layout.down_sheet),
        "picture_right": _rounded(tuple(right / np.linalg.norm(right))),
    }


def _headline(call: Call, end: EndFollower, setup: Setup) -> str:
    game, score = end.sheet.game, call.score
    if not any(piece.in_play for piece in call.pieces):
        return f"No {setup.rules.piece_word}s in play"
    if call.status == "too_close":
        return "Too close to call"
    if score is None or score.team is None:
        return "Nothing in the house"
    names = {team.colour: team.label for team in game.terms.teams} if game else {}
    name = next((label for colour, label in names.items() if colour == score.team), score.team.capitalize())
    return f"{name} {'lies' if call.status == 'scored' else 'may lie'} {score.points}"


def _detail(end: EndFollower, setup: Setup) -> str:
    lying = end.lying
    if lying is None or lying.call.position is None:
        return ""
    if lying.unseen:
        hidden = lying.unseen[0] == "no_clear_view"
        return f"A {setup.rules.piece_word} is out of the camera's sight." if hidden else lying.unseen[1]
    margin, mm = lying.call.margin, setup.mm_per_radius
    if lying.call.status == "needs_review" and lying.doubt:
        return lying.doubt[1].replace(" was ", " is ").replace(" were ", " are ")
    if (
        margin is None
        or mm is None
        or margin.against != "piece"
        or margin.gap > lying.call.position.shape.radius
    ):
        return ""
    gap = f"{margin.gap * mm:.1f} ± {max(margin.uncertainty * mm, 0.1):.1f} mm"
    closer = lying.call.position.pieces[margin.first].colour.capitalize()
    return f"The gap is {gap}." if lying.call.status == "too_close" else f"{closer} is closer by {gap}."


def play_json(end: EndFollower, setup: Setup) -> Json:
    """The board, the pieces and the call; empty until the board has been seen."""
    if end.sight is None or end.lying is None:
        return {}
    position, call, game = end.sight.position, end.lying.call, end.sheet.game
    called = {end.lying.ids[piece.index]: piece for piece in call.pieces}
    guide, mm = end.umpire.guide, setup.mm_per_radius
    reached = guide.reached(end.pieces, position.shape.radius) if guide else []
    pieces = [
        {
            "id": piece.id,
            "colour": piece.colour,
            "at": _rounded(piece.at),
            "state": (
                piece.role if piece.id not in called else "in_play" if called[piece.id].in_play else "out"
            ),
            "counts": piece.id in called and called[piece.id].counts,
            "hidden": piece.hidden,
            "remove": piece.out_by == "free_guard_zone",
            "distance_mm": mm and round(math.hypot(*piece.at) * mm, 1),
        }
        for piece in end.pieces
    ]
    scoring = game is not None and end.sheet.scoring
    return {
        "stage": "end" if scoring else "draw" if game else "practice",
        "end": end.sheet.stage.end,
        "game": setup.rules.name,
        "teams": list(setup.teams or position.teams),
        "board": _board(position.board),
        "piece_radius": round(position.shape.radius, 4),
        "pieces": pieces,
        "status": call.status,
        "lying": call.score and {"team": call.score.team, "points": call.score.points},
        "headline": _headline(call, end, setup),
        "detail": _detail(end, setup),
        "guide": guide
        and [
            {"colour": target.colour, "at": _rounded(target.at), "reached": there}
            for target, there in zip(guide.targets, reached, strict=True)
        ],
    }
