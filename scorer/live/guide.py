"""The put-back guide: where each piece was, and whether it is there again."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from calibration.arrays import Point
from scorer.live.tracked import Tracked
from scorer.rules.ruleset import Colour

NEAR_ENOUGH = 0.25  # piece radii, about three millimetres: as well as fingers can place a piece


@dataclass(frozen=True)
class Target:
    colour: Colour
    at: Point


@dataclass(frozen=True)
class Guide:
    call: int  # the ruling that it serves
    targets: tuple[Target, ...]
    pieces: frozenset[int]  # the ids of those that hands may move or take, without that being a clearing
    owed: tuple[Colour, ...]  # the pieces among them that belong in play

    @classmethod
    def back_to(
        cls,
        call: int,
        before: Sequence[Tracked],
        removed: Tracked | None = None,
        struck: Sequence[Tracked] = (),
    ) -> "Guide":
        """Players often put back all that was `struck`, though the rules ask only for `before`."""
        targets = tuple(Target(piece.colour, piece.at) for piece in before)
        owed = {piece.id: piece.colour for piece in (*before, *struck)}
        return cls(
            call, targets, frozenset([*owed, *([removed.id] if removed else [])]), tuple(owed.values())
        )

    def reached(self, pieces: Sequence[Tracked], radius: float) -> list[bool]:
        seen = [piece for piece in pieces if piece.live and not piece.hidden]
        return [
            any(p.colour == target.colour and math.dist(p.at, target.at) < NEAR_ENOUGH * radius for p in seen)
            for target in self.targets
        ]

    def is_done(self, pieces: Sequence[Tracked], radius: float) -> bool:
        return all(self.reached(pieces, radius)) and all(
            piece.out_by != "free_guard_zone" for piece in pieces
        )

    def lacks(self, colour: Colour, pieces: Sequence[Tracked]) -> bool:
        """Whether a piece of this colour has yet to come back into play."""
        back = sum(piece.live and piece.colour == colour and piece.id in self.pieces for piece in pieces)
        return back < self.owed.count(colour)
