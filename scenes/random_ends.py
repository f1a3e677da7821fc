"""Invents the position at the finish of an end."""

import math
from dataclasses import replace

from numpy.random import Generator

from scenes.colours import TEAM_PAINTS, near
from scenes.prints import Print
from scenes.scene import Piece, Shape
from scenes.scoring import play_margin_mm

CLEAR_OF_LINES_MM = 1.5  # so that whether a piece is in play is never a matter of opinion
TRIES = 200
Point = tuple[float, float]


def polar_point(distance: float, angle: float, about: Point = (0, 0)) -> Point:
    return about[0] + distance * math.cos(angle), about[1] + distance * math.sin(angle)


def _out_of_play(rng: Generator, design: Print, radius: float) -> Point:
    if design.back_line_mm:
        across = rng.uniform(-1, 1) * (design.half_width_mm - 1.5 * radius)
        return across, rng.uniform(design.back_line_mm - 0.6 * radius, design.back_mm - radius - 8)
    if design.corner_mm and rng.random() < 0.6:
        x, y = design.corners_mm[rng.integers(4)]
        inset = rng.uniform(radius, max(radius, (design.corner_mm - radius) / math.sqrt(2)), 2)
        return x - math.copysign(inset[0], x), y - math.copysign(inset[1], y)
    beside = (design.half_width_mm + radius * rng.uniform(0.5, 2)) * rng.choice([-1, 1])
    return beside, rng.uniform(-0.6, 0.6) * design.back_mm


def random_end(
    rng: Generator, design: Print, shape: Shape, teams: tuple[str, str], *, gap_mm: float | None, tight: bool
) -> tuple[Piece, ...]:
    """With `gap_mm`, the two nearest pieces are of different teams and differ by just that."""
    house, radius = design.house_mm / 2, shape.radius_mm
    paints = {team: near(TEAM_PAINTS[team], rng) for team in teams}
    a_side = 4 if design.game == "coin" or rng.random() < 0.6 else 8
    lost = 0.08 if design.game == "coin" else 0.25
    colours = [team for _ in range(a_side) for team in teams if rng.random() > lost] or [teams[0]]
    spread = house * (0.25 if tight else rng.uniform(0.38, 0.62))
    pieces, nearest = list[Piece](), 0.0

    def make(colour: str, at: Point) -> Piece:
        return Piece(colour, float(at[0]), float(at[1]), shape, rng.uniform(0, 360), paint=paints[colour])

    if gap_mm is not None:
        nearest, angle = rng.uniform(1.3, 2.6) * radius, rng.uniform(0, math.tau)
        first, second = teams if rng.random() < 0.5 else teams[::-1]
        pieces.append(make(first, polar_point(nearest, angle)))
        pieces.append(make(second, polar_point(nearest + gap_mm, angle + rng.uniform(1.9, math.tau - 1.9))))
        for team in set(teams) & set(colours):
            colours.remove(team)
        nearest += gap_mm + 4
    for colour in colours:
        wanted_out = rng.random() < 0.08
        for _ in range(TRIES):
            if wanted_out:
                at = _out_of_play(rng, design, radius)
            elif pieces and rng.random() < (0.8 if tight else 0.14):
                other = pieces[rng.integers(len(pieces))]
                at = polar_point(2 * radius + 0.02, rng.uniform(0, math.tau), (other.x_mm, other.y_mm))
            elif design.game == "table" and rng.random() < 0.15:  # a guard
                at = rng.normal(0, 0.45 * house), -house * rng.uniform(1.15, 1.65)
            else:
                at = rng.normal(0, spread), rng.normal(0, spread)
            piece = make(colour, at)
            margin = play_margin_mm(design, piece)
            free = all(math.dist(at, (other.x_mm, other.y_mm)) >= 2 * radius for other in pieces)
            placed = margin < -CLEAR_OF_LINES_MM if wanted_out else margin > CLEAR_OF_LINES_MM
            if (
                free
                and placed
                and nearest <= piece.distance_mm
                and (wanted_out or piece.distance_mm < 1.75 * house)
            ):
                pieces.append(piece)
                break
    return tuple(pieces)


def with_leaner(rng: Generator, design: Print, pieces: tuple[Piece, ...]) -> tuple[Piece, ...]:
    """Moves the last coin so that it rests on the rim of another, if there is room."""
    *others, last = pieces
    radius, height = last.shape.radius_mm, last.shape.height_mm
    for _ in range(TRIES if others else 0):
        under, angle = others[rng.integers(len(others))], rng.uniform(0, math.tau)
        apart = radius * rng.uniform(1.45, 1.8)
        x, y = polar_point(apart, angle, (under.x_mm, under.y_mm))
        tilt = math.degrees(math.atan2(height, apart))
        leaner = replace(last, x_mm=x, y_mm=y, tilt_deg=tilt, raised_deg=math.degrees(angle) + 180)
        free = all(math.dist((x, y), (p.x_mm, p.y_mm)) > 2 * radius for p in others if p is not under)
        if free and min(play_margin_mm(design, leaner), play_margin_mm(design, under)) > CLEAR_OF_LINES_MM:
            return (*others, leaner)
    return pieces
