"""What is true of a scene, worked out from the rulebooks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from scenes.labelling import labels
from scenes.prints import Print
from scenes.scene import COIN, Piece, Scene
from scenes.sheet import world_from_sheet


@dataclass(frozen=True)
class Outcome:
    team: str | None
    points: int
    in_play: tuple[bool, ...]  # for each piece
    counts: tuple[bool, ...]
    deciding_gap_mm: float  # the least that one piece must move to change the score


def play_margin_mm(design: Print, piece: Piece) -> float:
    return min(design.margins_mm(piece.x_mm, piece.y_mm, piece.shape.radius_mm).values())


def _house_margin_mm(design: Print, piece: Piece) -> float:
    if design.game == "coin":
        return math.inf
    x, y = design.as_drawn(np.array(piece.x_mm), np.array(piece.y_mm))
    return design.house_mm / 2 + piece.shape.radius_mm - math.hypot(x, y)


def _counting(pieces: Sequence[Piece], eligible: set[int]) -> list[int]:
    """Walks outward from the button, until the other team's best stops the count."""
    ranked = sorted(eligible, key=lambda index: pieces[index].distance_mm)
    rival = next(
        (pieces[index] for index in ranked if pieces[index].colour != pieces[ranked[0]].colour), None
    )
    return [index for index in ranked if rival is None or pieces[index].distance_mm < rival.distance_mm]


def outcome(design: Print, pieces: Sequence[Piece]) -> Outcome:
    def score(eligible: set[int]) -> tuple[str | None, int]:
        counting = _counting(pieces, eligible)
        return (pieces[counting[0]].colour if counting else None), len(counting)

    in_play = [play_margin_mm(design, piece) for piece in pieces]
    margins = [
        min(margin, _house_margin_mm(design, piece)) for margin, piece in zip(in_play, pieces, strict=True)
    ]
    eligible = {index for index, margin in enumerate(margins) if margin > 0}
    gaps = [
        abs(margin) for index, margin in enumerate(margins) if score(eligible ^ {index}) != score(eligible)
    ]
    ranked = sorted((pieces[index] for index in eligible), key=lambda piece: piece.distance_mm)
    if rival := next((piece for piece in ranked if piece.colour != ranked[0].colour), None):
        gaps += [
            abs(piece.distance_mm - rival.distance_mm) for piece in ranked if piece.colour != rival.colour
        ]
    counting = _counting(pieces, eligible)
    counts = tuple(index in counting for index in range(len(pieces)))
    return Outcome(
        *score(eligible), tuple(margin > 0 for margin in in_play), counts, min(gaps, default=math.inf)
    )


def truth(scene: Scene, image: str = "") -> dict[str, Any]:
    """One line of a truth.jsonl."""
    camera, result = scene.camera, outcome(scene.print, scene.pieces)
    shape = scene.pieces[0].shape if scene.pieces else COIN
    button = world_from_sheet(scene.bulges, np.zeros(1), np.zeros(1))[:, 0]
    line: dict[str, Any] = {
        "image": image,
        "group": scene.group,
        "variant": scene.variant,
        "game": scene.print.game,
        "print": "generated",
        "style": scene.print.style,
        "colours": list(scene.teams),
        "house_mm": scene.print.house_mm,
        "piece_mm": shape.diameter_mm,
        "piece_height_mm": shape.height_mm,
        "piece_kind": shape.kind,
        "piece_radius_px": round(shape.radius_mm * camera.px_per_mm(button), 1),
        "button_px": [round(value, 3) for value in scene.pixel(0, 0)],
        "score": {"team": result.team, "points": result.points},
        "pieces": [
            {
                "colour": piece.colour,
                "px": [round(value, 3) for value in scene.pixel(piece.x_mm, piece.y_mm)],
                "x_mm": round(piece.x_mm, 4),
                "y_mm": round(piece.y_mm, 4),
                "distance_mm": round(piece.distance_mm, 4),
                "diameter_mm": piece.shape.diameter_mm,
                "in_play": in_play,
                "counts": counts,
            }
            for piece, in_play, counts in zip(scene.pieces, result.in_play, result.counts, strict=True)
        ],
        "camera": {
            "focal_px": camera.focal_px,
            "k1": camera.k1,
            "position_mm": camera.position_mm.round(4).tolist(),
            "rotation": camera.camera_from_world.round(8).tolist(),
            "exif": camera.exif,
        },
        "light": "hard lamp" if scene.light.softness_deg < 8 else "soft lamp",
        "bulges": [bulge.kind for bulge in scene.bulges],
        "stretch": scene.print.stretch,
    }
    if len({piece.shape.diameter_mm for piece in scene.pieces}) > 1:
        del line["piece_mm"], line["piece_height_mm"]
    if scene.group == "clutter":  # it costs as much as drawing the pieces
        for entry, visible in zip(line["pieces"], labels(scene)[1], strict=True):
            entry["visible"] = round(visible, 3)
    if scene.print.other_houses_mm:
        line["other_buttons_px"] = [
            np.round(scene.pixel(*at), 3).tolist() for at in scene.print.other_houses_mm
        ]
    if math.isfinite(result.deciding_gap_mm):
        line["deciding_gap_mm"] = round(result.deciding_gap_mm, 4)
    if any(prop.kind == "hand" for prop in scene.props):
        line["status"] = ["needs_review", "no_house"]
    return line
