"""What players can say about the pieces that the camera shows. It holds until the piece next moves."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from calibration.arrays import Point
from scorer.live.overhead import FARTHEST
from scorer.live.tracked import TAP_SD, Tracked
from scorer.position import Piece
from scorer.rules.allowed import Conflict, Invalid
from scorer.rules.ruleset import Colour

Action = Literal[
    "add", "remove", "recolour", "move", "closer", "in_play", "out_of_play", "in_house", "out_of_house"
]

MOST_PIECES = 64  # twice the largest game


@dataclass(frozen=True)
class Correction:
    action: Action
    piece: int | None = None
    colour: Colour | None = None
    at: Point | None = None  # in house radii
    than: int | None = None  # the piece that `piece` is closer than


def corrected(
    pieces: Sequence[Tracked], correction: Correction, teams: Sequence[Colour], new_id: int
) -> list[Tracked]:
    """The pieces after a correction. Raises `Refused`."""
    action, at, colour = correction.action, correction.at, correction.colour
    if action in ("add", "recolour") and colour not in teams:
        raise Invalid(f"The colour must be {' or '.join(teams)}." if teams else "Start a game first.")
    if action in ("add", "move") and not (at and math.hypot(*at) <= FARTHEST):
        raise Invalid("Say where on the board the piece lies.")
    if action == "add" and colour and at:
        if len(pieces) >= MOST_PIECES:
            raise Invalid("There are too many pieces on the board already.")
        return [*pieces, Tracked(new_id, Piece(colour, at, TAP_SD), "played", added=True)]

    by_id = {piece.id: piece for piece in pieces}
    if correction.piece is None or (action == "closer" and correction.than in (None, correction.piece)):
        raise Invalid("Say which piece you mean." if action != "closer" else "Name two different pieces.")
    if not {correction.piece, correction.than} - {None} <= by_id.keys():
        raise Conflict("That piece is no longer on the board.")
    piece = by_id[correction.piece]
    match action:
        case "remove":
            piece = replace(piece, role="ignored")
        case "recolour":
            piece = replace(piece, colour_given=colour)
        case "move":
            piece = replace(piece, place_given=at)
        case "in_play":
            piece = replace(piece, role="played", out_by=None, in_play=True, hidden=False)
        case "out_of_play":
            piece = replace(piece, role="played", out_by="removed", in_play=False)
        case "in_house" | "out_of_house":
            piece = replace(piece, in_house=action == "in_house")
        case "closer" if correction.than is not None:
            other = by_id[correction.than]
            by_id[other.id] = replace(other, closer_than=other.closer_than - {piece.id})
            piece = replace(piece, closer_than=piece.closer_than | {other.id})
    by_id[piece.id] = piece
    return [piece for piece in by_id.values() if not (piece.added and piece.role == "ignored")]
