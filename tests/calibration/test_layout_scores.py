"""Which mark is which line, from plain descriptions of the four sides."""

import math
from dataclasses import replace

import numpy as np
import pytest

from calibration.detect.layout_scores import best_layouts
from calibration.detect.line_candidates import LineCandidate, Side

EDGE = LineCandidate(
    0, 0, np.zeros(3), 0.8, 0.01, None, 1, 1, 0, returns=0, persists=1, bare_before=1, bare_after=0
)
STROKE = replace(EDGE, width=0.012, returns=1, persists=0)
SHADOW = replace(EDGE, strength=0.6, bare_after=1)
FAINT = replace(EDGE, strength=0.015, bare_after=1)
LETTERING = replace(STROKE, width=0.1, coverage=0.45, end_coverage=0)
UNSEEN = None


def layouts(*sides, on_sheet):
    """Each side is {offset: mark}, or out of view. A layout comes back as {side: (role, offset)}."""
    scan = [
        Side(
            [
                replace(mark, angle=number * math.pi / 2, offset=offset)
                for offset, mark in (marks or {}).items()
            ],
            seen_to=1 if marks is UNSEEN else 4,
        )
        for number, marks in enumerate(sides)
    ]
    return [
        {
            round(one.candidate.angle / (math.pi / 2)): (one.role.value, one.candidate.offset)
            for one in layout.lines
        }
        for layout in best_layouts([scan], on_sheet)
    ]


@pytest.mark.parametrize("turn", range(4))
def test_a_sheet_is_read_the_same_whichever_way_it_lies(turn):
    sides = [{1.2: STROKE, 1.8: EDGE}, {1.4: STROKE, 1.5: EDGE}, {1.6: LETTERING, 2.6: STROKE}, {1.4: STROKE}]
    lines = [("back", 1.2), ("side", 1.4), ("hog", 2.6), ("side", 1.4)]
    expected = dict(enumerate(lines[turn:] + lines[:turn]))
    assert layouts(*sides[turn:], *sides[:turn], on_sheet=True) == [expected]


def test_a_lone_line_is_a_back_line_if_it_has_no_twin_and_uncertain_if_the_twin_is_out_of_view():
    assert layouts({1.3: STROKE}, UNSEEN, {}, UNSEEN, on_sheet=True) == [{0: ("back", 1.3)}]
    assert layouts({1.3: STROKE}, UNSEEN, UNSEEN, UNSEEN, on_sheet=True) == [
        {0: ("side", 1.3)},
        {0: ("back", 1.3)},
    ]


def test_the_edge_of_a_shadow_gives_way_to_the_edge_of_the_board():
    found = layouts({1.2: SHADOW, 1.6: EDGE}, UNSEEN, {1.6: EDGE}, UNSEEN, on_sheet=False)
    assert found == [{0: ("edge", 1.6), 2: ("edge", 1.6)}]


def test_a_step_that_is_a_shadow_or_a_grey_table_is_left_open():
    assert layouts({1.3: SHADOW}, {}, {}, {}, on_sheet=False) == [{}, {0: ("edge", 1.3)}]


def test_a_faint_edge_needs_a_twin():
    assert layouts({1.5: FAINT}, {}, {}, {}, on_sheet=False) == [{}]
    assert layouts({1.5: FAINT}, {}, {1.5: FAINT}, {}, on_sheet=False)[0] == {
        0: ("edge", 1.5),
        2: ("edge", 1.5),
    }


def test_a_printed_frame_is_not_the_edge_of_a_coin_board():
    found = layouts(*[{1.4: STROKE, 1.6: EDGE}] * 4, on_sheet=False)
    assert found == [dict.fromkeys(range(4), ("edge", 1.6))]


@pytest.mark.parametrize(("persists", "border"), [(1, 0.06), (0.5, 0)], ids=["printed", "a row of checks"])
def test_a_band_all_round_is_a_border_unless_the_boards_colour_comes_back(persists, border):
    band = replace(EDGE, offset=1.5, width=0.06, persists=persists)
    scan = [Side([replace(band, angle=number * math.pi / 2)], 4) for number in range(4)]
    assert [line.border for line in best_layouts([scan], on_sheet=False)[0].lines] == [border] * 4
