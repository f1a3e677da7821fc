"""The lines of a sheet, and the edges and corner areas of a coin board."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from calibration.locate import find_board
from scenes import DOME, Camera, Piece, Scene, Table, coin_board, render, table_sheet
from scenes.marks import Box, Disc, Lettering, Mark

WHITE, RED, INK = (240, 240, 236), (200, 36, 44), (30, 30, 36)
STONES = (Piece("red", 40, 122, DOME), Piece("blue", 128, -60, DOME), Piece("red", -30, -235, DOME))
SHEET = Scene(
    table_sheet(), STONES, Camera((1200, 900), 1000, 560, tilt_deg=15, roll_deg=80, aim_mm=(0, -40))
)
BOARD = Scene(coin_board(), (Piece("red", 150, 20),), Camera((1200, 900), 1000, 480, tilt_deg=12, roll_deg=8))
WITHIN_MM = 0.3


class Seen:
    """A scene's layout, asked about in the scene's own millimetres."""

    def __init__(self, scene, mirrored=False, **changes):
        self.scene = replace(scene, print=replace(scene.print, **changes))
        self.mirrored = mirrored
        bgr = render(self.scene)
        self.board = find_board(bgr[:, ::-1] if mirrored else bgr, on_sheet=scene.print.game == "table")
        self.layout = self.board.layout

    def point(self, x_mm, y_mm):
        u, v = self.scene.pixel(x_mm, y_mm)
        return tuple(
            self.board.camera.to_board((self.scene.camera.size[0] - 1 - u if self.mirrored else u, v))
        )

    def on(self, lines, *points_mm):
        """Whether each point lies on the nearer edge of one of the lines."""
        misses = [min(abs(line.clearance(self.point(*point))) for line in lines) for point in points_mm]
        return max(misses) * 100 < WITHIN_MM

    def depth_mm(self, x_mm, y_mm):
        return max(area.depth(self.point(x_mm, y_mm)) for area in self.layout.corners) * 100


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_sheet_has_a_back_line_a_hog_line_and_two_side_lines(mirrored):
    seen = Seen(SHEET, mirrored)
    layout = seen.layout
    assert seen.on([layout.back], (-100, 119.4), (100, 119.4))
    assert seen.on([layout.hog], (-100, -238), (100, -238))
    assert seen.on(layout.sides, (139.4, 100), (139.4, -200), (-139.4, 0))
    assert (layout.back.width * 100, layout.hog.width * 100) == pytest.approx((1.2, 4), abs=0.5)
    assert np.dot(layout.down_sheet, seen.point(0, 100)) == pytest.approx(1, abs=0.01)
    assert (len(layout.sides), layout.edges, layout.corners) == (2, (), ())


def test_a_back_line_may_touch_the_house():
    seen = Seen(SHEET, back_line_mm=100.6)
    assert seen.on([seen.layout.back], (-100, 100), (100, 100))


def test_without_side_lines_the_edges_of_the_sheet_serve():
    seen = Seen(SHEET, side_line_mm=None)
    assert seen.on(seen.layout.sides, (146, 0), (-146, 0))


def test_a_hog_line_may_be_dotted():
    dashes = tuple(Mark(Box((x, -240), (4, 2)), RED) for x in range(-133, 134, 14))
    seen = Seen(SHEET, hog_line_mm=None, artwork=dashes)
    assert seen.on([seen.layout.hog], (-100, -238), (100, -238))


def test_lettering_dots_and_the_rail_are_no_lines():
    words = Mark(Lettering((0, -190), "HURRY HARD", 20), INK)
    dots = tuple(Mark(Disc((118, y), 4), RED) for y in range(-42, 43, 14))
    seen = Seen(SHEET, hog_line_mm=None, back_line_mm=None, artwork=(words, *dots))
    assert (seen.layout.back, seen.layout.hog) == (None, None)
    assert seen.on(seen.layout.sides, (139.4, 0), (-139.4, 0))
    assert len(seen.layout.sides) == 2


def test_a_side_line_that_is_hidden_is_expected_opposite_its_twin():
    bgr = render(SHEET)
    paper = [SHEET.pixel(*point) for point in [(120, 190), (230, 190), (230, -400), (120, -400)]]
    layout = find_board(cv2.fillConvexPoly(bgr, np.int32(paper), (90, 140, 60)), on_sheet=True).layout
    twins = [[line.offset for line in one.sides] for one in (layout, *layout.alternatives)]
    assert pytest.approx([1.394] * 2, abs=0.04) in twins


@pytest.mark.parametrize("sides", [6, 8])
def test_a_board_of_many_sides_has_them_all(sides):
    assert [edge.offset for edge in Seen(BOARD, sides=sides).layout.edges] == pytest.approx(
        [1.6] * sides, 0.01
    )


def test_a_line_out_of_the_picture_is_absent():
    seen = Seen(replace(SHEET, camera=Camera((1200, 900), 1000, 330)))
    assert seen.layout.hog is None
    assert seen.on([seen.layout.back], (0, 119.4))


@pytest.mark.parametrize(
    "table",
    [
        Table(),
        Table("plain", ((228, 228, 224), (222, 222, 218))),
        Table("checked", (WHITE, RED), turn_deg=20),
        Table("checked", (WHITE, RED), turn_deg=45, pitch_mm=18),
    ],
    ids=["wood", "nearly white", "checks", "small checks"],
)
def test_a_coin_board_has_four_edges_and_four_corner_areas(table):
    seen = Seen(replace(BOARD, table=table))
    assert (len(seen.layout.edges), len(seen.layout.corners)) == (4, 4)
    assert seen.on(seen.layout.edges, (160, 0), (-160, 0), (0, 160), (0, -160))
    on_marking = 160 - 61 / np.sqrt(2)
    for x, y in [(1, 1), (1, -1), (-1, 1), (-1, -1)]:
        assert seen.depth_mm(x * on_marking, y * on_marking) == pytest.approx(0, abs=0.5)
    assert seen.depth_mm(158, 158) > 50


def test_a_board_without_corner_areas_gets_none():
    assert Seen(BOARD, corner_mm=None).layout.corners == ()


def test_an_oblong_board_may_have_filled_corners():
    fills = tuple(Mark(Disc((x, y), 85), (235, 200, 90)) for x in (-140, 140) for y in (-200, 200))
    far = replace(BOARD, pieces=(), camera=replace(BOARD.camera, distance_mm=580))
    seen = Seen(far, half_width_mm=140, front_mm=200, back_mm=200, corner_mm=None, artwork=fills)
    assert seen.on(seen.layout.edges, (140, 0), (-140, 0), (0, 200), (0, -200))
    assert seen.depth_mm(140 - 60.1, 200 - 60.1) == pytest.approx(0, abs=0.5)


@pytest.mark.parametrize(("turn_deg", "corner_mm"), [(0, 110), (45, 160 - 50 / np.sqrt(2))])
def test_corner_areas_may_be_square_or_cut_across(turn_deg, corner_mm):
    boxes = tuple(Mark(Box((x, y), (50, 50), turn_deg), RED) for x in (-160, 160) for y in (-160, 160))
    seen = Seen(BOARD, corner_mm=None, artwork=boxes)
    assert len(seen.layout.corners) == 4
    assert seen.depth_mm(corner_mm + 5, corner_mm + 5) == pytest.approx(7.07 if turn_deg else 5, abs=0.7)


def test_the_rim_of_a_round_board_is_its_edge_and_no_ring():
    bgr = np.full((800, 1000, 3), (70, 110, 160), np.uint8)
    for radius, colour in [(360, WHITE), (240, (170, 70, 30)), (160, WHITE), (80, RED[::-1]), (24, WHITE)]:
        cv2.circle(bgr, (500, 400), radius, colour, -1, cv2.LINE_AA)
    board = find_board(cv2.GaussianBlur(bgr, (0, 0), 0.8), on_sheet=False)
    assert board.camera.house_radius_px == pytest.approx(240, abs=1.5)
    assert len(board.layout.edges) > 20
    assert min(edge.clearance((0.6, 0.8)) for edge in board.layout.edges) == pytest.approx(0.5, abs=0.01)
