"""A printed board or sheet: what is drawn on it, and where its lines put a piece out of play."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from scenes.colours import Array, Rgb
from scenes.marks import Box, Disc, Lettering, Loop, Mark, Polygon, Stroke

Game = Literal["coin", "table"]
PAPER: Rgb = (238, 238, 234)
INK: Rgb = (32, 36, 52)
RED: Rgb = (204, 42, 46)
BLUE: Rgb = (36, 80, 176)


@dataclass(frozen=True)
class Decal:
    """Flat artwork or dirt of a kind in `decals.DECALS`. The seed chooses its design."""

    kind: str
    at_mm: tuple[float, float]
    size_mm: float  # about half its width
    colours: tuple[Rgb, ...]
    turn_deg: float = 0.0
    seed: int = 0


@dataclass(frozen=True)
class Texture:
    """Contrasts of the material's own pattern."""

    twill: float = 0.0
    pitch_mm: float = 3.0
    turn_deg: float = 0.0
    mottle: float = 0.0
    sheen: float = 0.0  # bright specks, in patches
    seed: int = 0
    grain: float = 0.0  # of wood


@dataclass(frozen=True)
class Print:
    """Lengths are millimetres from the button. A line's position is that of its middle."""

    game: Game
    rings: tuple[tuple[float, Rgb], ...]  # discs (radius, colour) from the outside in, unprinted gaps too
    half_width_mm: float
    front_mm: float  # the paper runs from y = -front_mm
    back_mm: float  # to y = back_mm
    paper: Rgb = PAPER
    ink: Rgb = INK
    ring_outline_mm: float = 0.0
    cross_mm: float = 0.0  # the width of the centre and tee lines
    dot_mm: float = 0.0  # the centre dot's radius
    corner_mm: float | None = None  # the radius of the starting areas, about the corners
    corner_colours: tuple[Rgb, Rgb] = (RED, BLUE)
    back_line_mm: float | None = None
    hog_line_mm: float | None = None  # at y = -hog_line_mm
    side_line_mm: float | None = None  # without side lines, the paper's edge serves
    line_mm: float = 1.2  # the width of the back, side and corner lines
    hog_width_mm: float = 4.0
    hog_colour: Rgb = RED
    rail: bool = False
    artwork: tuple[Mark, ...] = ()
    weave: float = 0.0  # the contrast of the material's texture
    stretch: float = 0.0  # out of round: longer by this share one way, and shorter by it the other
    stretch_deg: float = 0.0
    decals: tuple[Decal, ...] = ()
    texture: Texture | None = None
    other_houses_mm: tuple[tuple[float, float], ...] = ()  # the buttons of more houses like the first
    outline_inks: tuple[Rgb, ...] = ()  # of the rings' outlines in turn, where they are not in `ink`
    wobble_mm: float = 0.0  # of rings that are drawn by hand; the button is then the centre dot
    wobble_seed: int = 0
    sides: int = 4  # of a coin board; 0 is round
    border: tuple[float, Rgb] | None = None  # the width and colour of a band along the paper's edge
    filled_corners: bool = False
    hog_dash_mm: float = 0.0
    style: str = "bands"  # a label for the truth file

    @property
    def house_mm(self) -> float:
        """The outer ring's diameter, as a ruler gives it: any outline lies within."""
        return 2 * self.rings[0][0]

    @property
    def outline(self) -> Box | Disc | Polygon:
        if self.sides != 4:
            return Polygon(self.sides, self.half_width_mm) if self.sides else Disc((0, 0), self.half_width_mm)
        half_length = (self.back_mm + self.front_mm) / 2
        return Box((0.0, self.back_mm - half_length), (self.half_width_mm, half_length))

    @property
    def corners_mm(self) -> list[tuple[float, float]]:
        half = self.half_width_mm
        if self.sides != 4:
            return [(x * half / math.sqrt(2), y * half / math.sqrt(2)) for x in (-1, 1) for y in (-x, x)]
        return [(-half, -self.front_mm), (half, -self.front_mm), (half, self.back_mm), (-half, self.back_mm)]

    @property
    def line_offsets_mm(self) -> dict[str, float | None]:
        """To the nearer edges of a sheet's lines."""
        side = self.half_width_mm - (self.border[0] if self.border else 0) if self.game == "table" else None
        return {
            "back": self.back_line_mm and self.back_line_mm - self.line_mm / 2,
            "hog": self.hog_line_mm and self.hog_line_mm - self.hog_width_mm / 2,
            "side": self.side_line_mm - self.line_mm / 2 if self.side_line_mm else side,
        }

    def as_drawn(self, u_mm: Array, v_mm: Array) -> tuple[Array, Array]:
        """Points of the sheet in the drawing's own coordinates, before the printer stretched it."""
        if not self.stretch:
            return u_mm, v_mm
        cos, sin = math.cos(math.radians(self.stretch_deg)), math.sin(math.radians(self.stretch_deg))
        along = (u_mm * cos + v_mm * sin) / (1 + self.stretch)
        across = (v_mm * cos - u_mm * sin) / (1 - self.stretch)
        return along * cos - across * sin, along * sin + across * cos

    def outline_ink(self, ring: int) -> Rgb:
        return self.outline_inks[ring % len(self.outline_inks)] if self.outline_inks else self.ink

    def _ring(self, button: tuple[float, float], number: int) -> Disc | Loop:
        radius = self.rings[number][0] - self.ring_outline_mm / 2
        wobble_mm = self.wobble_mm * math.sqrt(2 * radius / self.house_mm)
        return (
            Loop(button, radius, wobble_mm, self.wobble_seed + number) if wobble_mm else Disc(button, radius)
        )

    def marks(self) -> list[Mark]:
        """In the order of printing."""
        discs = [
            (self._ring(button, number), colour, self.outline_ink(number))
            for button in ((0, 0), *self.other_houses_mm)
            for number, (_, colour) in enumerate(self.rings)
        ]
        marks = [Mark(disc, colour) for disc, colour, _ in discs]
        if self.ring_outline_mm:
            marks += [Mark(disc, ink, self.ring_outline_mm) for disc, _, ink in discs]
        if self.border:
            marks.append(Mark(self.outline, self.border[1], 2 * self.border[0]))
        marks += self.artwork
        half = self.side_line_mm or self.half_width_mm
        if self.cross_mm:
            arm = 0.55 * self.house_mm
            across, front, back = (half, self.front_mm, self.back_line_mm or self.back_mm)
            if self.game == "coin":
                across = front = back = arm
            marks.append(Mark(Stroke((-across, 0), (across, 0), self.cross_mm), self.ink))
            marks.append(Mark(Stroke((0, -front), (0, back), self.cross_mm), self.ink))
        if self.dot_mm:
            marks.append(Mark(Disc((0, 0), self.dot_mm), self.ink))
        if self.corner_mm:
            for index, corner in enumerate(self.corners_mm):
                area, colour = Disc(corner, self.corner_mm), self.corner_colours[index % 2]
                marks.append(Mark(area, colour, 0 if self.filled_corners else self.line_mm))
        if y := self.back_line_mm:
            marks.append(Mark(Stroke((-half, y), (half, y), self.line_mm), self.ink))
        if y := self.hog_line_mm:
            dash = self.hog_dash_mm or 2 * half
            for x in np.arange(dash / 2 - half, half, 1.8 * dash).tolist():
                marks.append(Mark(Box((x, -y), (dash / 2, self.hog_width_mm / 2)), self.hog_colour))
        if self.side_line_mm:
            for x in (-half, half):
                marks.append(Mark(Stroke((x, -self.front_mm), (x, self.back_mm), self.line_mm), self.ink))
        return marks

    def margins_mm(self, u_mm: float, v_mm: float, radius_mm: float) -> dict[str, float]:
        """How far a piece is from being out of play by each rule; zero or less is out."""
        drawn = self.as_drawn(np.array([u_mm]), np.array([v_mm]))
        x, y = float(drawn[0][0]), float(drawn[1][0])
        margins = {"off_board": -float(self.outline.distance(*drawn)[0])}
        if self.corner_mm:
            margins["waiting"] = (
                min(math.dist((x, y), at) for at in self.corners_mm) + radius_mm - self.corner_mm
            )
        lines = self.line_offsets_mm
        for name, outward_mm in (("back", y), ("hog", -y), ("side", abs(x))):
            if offset_mm := lines[name]:
                margins[f"{name}_line"] = offset_mm - outward_mm - radius_mm
        return margins


def plain_rings(house_mm: float, outer: Rgb, inner: Rgb) -> tuple[tuple[float, Rgb], ...]:
    radius = house_mm / 2
    return (radius, outer), (0.68 * radius, PAPER), (0.36 * radius, inner), (0.12 * radius, PAPER)


def coin_board(house_mm: float = 200.0, *, outer: Rgb = BLUE, inner: Rgb = RED) -> Print:
    """A square board 1.6 houses wide, with corner areas of 0.3 houses."""
    half = 0.8 * house_mm
    title = Mark(Lettering((0, -0.68 * house_mm), "COIN CURLING", 0.06 * house_mm), INK)
    board = Print("coin", plain_rings(house_mm, outer, inner), half, half, half, artwork=(title,))
    return replace(board, cross_mm=0.4, dot_mm=1.2, corner_mm=0.3 * house_mm, line_mm=2.0)


def table_sheet(house_mm: float = 200.0, *, outer: Rgb = BLUE, inner: Rgb = RED) -> Print:
    """Back line at 0.6 houses, hog line at 1.2, side lines at 0.7, and a rail at 0.9."""
    title = Mark(Lettering((0, -0.95 * house_mm), "TABLE CURLING", 0.08 * house_mm), (150, 170, 200))
    return Print(
        "table",
        plain_rings(house_mm, outer, inner),
        half_width_mm=0.73 * house_mm,
        front_mm=5 * house_mm,
        back_mm=0.9 * house_mm,
        cross_mm=0.5,
        back_line_mm=0.6 * house_mm,
        hog_line_mm=1.2 * house_mm,
        side_line_mm=0.7 * house_mm,
        rail=True,
        artwork=(title,),
    )
