"""Corrections by tapping, judged against where the scene really has its marks."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibration.layout import Layout
from scorer.boards.accuracy import accuracy_of
from scorer.boards.draft import Draft
from scorer.config_parsing import parse_table_config
from scorer.rules.allowed import Invalid

MM = 0.01  # of the scenes' house radius


def unmarked(picture, game):
    """A draft whose house was found, and none of its marks."""
    draft = Draft.of(picture, parse_table_config(game=game))
    return replace(draft, board=replace(draft.board, layout=Layout()))


@pytest.fixture(scope="module")
def on_sheet(film, sheet):
    return unmarked(film(sheet), "table")


@pytest.fixture(scope="module")
def on_coins(film, coin):
    return unmarked(film(coin), "coin")


def taps(scene, *points_mm):
    return [scene.pixel(*point) for point in points_mm]


def place(draft, scene, x_mm, y_mm):
    return tuple(draft.board.camera.to_board(scene.pixel(x_mm, y_mm)))


@settings(max_examples=15)
@given(st.floats(-4, 4), st.floats(-4, 4))
def test_a_line_tapped_with_a_blunt_finger_lands_on_the_printed_line_s_inner_edge(
    on_sheet, sheet, miss, other
):
    inner_mm = 120 - sheet.print.line_mm / 2
    back = on_sheet.corrected("back", taps(sheet, (-110, 120 + miss), (100, 120 + other))).board.layout.back
    for x_mm in (-100, 100):
        assert back.clearance(place(on_sheet, sheet, x_mm, inner_mm)) == pytest.approx(0, abs=0.7 * MM)


def test_a_line_tapped_on_bare_paper_stays_where_it_was_put_and_is_less_certain(on_sheet, sheet):
    bare = on_sheet.corrected("hog", taps(sheet, (30, -140), (120, -140))).board.layout
    printed = on_sheet.corrected("hog", taps(sheet, (-110, -240), (110, -240))).board.layout
    assert bare.hog.offset == pytest.approx(140 * MM, abs=MM)
    assert bare.hog.sd > 3 * printed.hog.sd
    assert np.dot(printed.down_sheet, place(on_sheet, sheet, 0, 100)) > 0.99


def test_a_line_tapped_again_or_as_another_kind_replaces_the_old_one(on_sheet, sheet):
    left, right, back = ((-140, -100), (-140, 80)), ((140, -100), (140, 80)), ((-110, 120), (110, 120))
    draft = on_sheet
    for what, points in (("side", left), ("side", right), ("side", left), ("hog", back), ("back", back)):
        draft = draft.corrected(what, taps(sheet, *points))
    assert (len(draft.board.layout.sides), draft.board.layout.hog) == (2, None)
    draft = draft.corrected("remove", taps(sheet, (60, 124)))
    assert (len(draft.board.layout.sides), draft.board.layout.back) == (2, None)
    assert draft.before.board.layout.back is not None


@pytest.mark.parametrize(
    ("points_mm", "outside_mm"),
    [
        ([(160, 100), (100, 160)], (120, 120)),
        ([(100, 160), (160, 100), (100, 100)], (90, 150)),
        ([(100, 160), (108, 130), (130, 108), (160, 100)], (110, 110)),
    ],
    ids=["straight", "square, tapped out of order", "arc"],
)
def test_a_corner_area_holds_its_corner_and_nothing_else(on_coins, coin, points_mm, outside_mm):
    twice = on_coins.corrected("corner", taps(coin, *points_mm)).corrected("corner", taps(coin, *points_mm))
    (area,) = twice.board.layout.corners
    assert area.depth(place(on_coins, coin, 150, 150)) > 15 * MM
    assert area.depth(place(on_coins, coin, *outside_mm)) < 0


def test_a_round_edge_is_three_taps_and_goes_as_one(on_coins, coin):
    draft = on_coins.corrected("round_edge", taps(coin, (160, 0), (-140, 0), (10, 150)))
    on_it = place(on_coins, coin, 10, -150)
    assert min(edge.clearance(on_it) for edge in draft.board.layout.edges) == pytest.approx(0, abs=MM)
    assert draft.corrected("remove", taps(coin, (160, 0))).board.layout.edges == ()


def test_tapping_the_house_can_choose_another_ring_as_the_outer_one(on_coins, coin):
    inner = on_coins.board.ring_radii[-2]
    draft = on_coins.corrected("house", taps(coin, (2, -1), (0, 100 * inner + 2)))
    assert draft.board.camera.button_px == pytest.approx(coin.pixel(0, 0), abs=0.5)
    assert draft.board.camera.house_radius_px / on_coins.board.camera.house_radius_px == pytest.approx(
        inner, 0.02
    )


@pytest.mark.parametrize(
    ("what", "points_mm", "says"),
    [
        ("edge", [(150, 0), (150, 5)], "well apart"),
        ("edge", [(-150, 10), (150, -10)], "through the house"),
        ("corner", [(150, 150)], "from one end to the other"),
        ("corner", [(-100, 20), (100, 20)], "into the house"),
        ("round_edge", [(150, 0), (150, 50), (150, 100)], "spread round"),
        ("remove", [(0, 0)], "should go"),
        ("house", [(0, 0), (1, 0)], "outer ring"),
        ("edge", [(900, 0), (900, 90)], "inside the picture"),
    ],
)
def test_taps_that_make_no_sense_are_explained(on_coins, coin, what, points_mm, says):
    with pytest.raises(Invalid, match=says):
        on_coins.corrected(what, taps(coin, *points_mm))


@settings(max_examples=120)
@given(
    st.sampled_from(["back", "hog", "side", "edge", "round_edge", "corner", "remove"]),
    st.lists(st.tuples(st.integers(0, 799), st.integers(0, 599)), max_size=4),
)
def test_any_taps_give_a_board_that_can_be_saved_or_a_sentence(on_coins, what, taps_px):
    try:
        mounting = on_coins.corrected(what, taps_px).mounting()
    except Invalid as fault:
        assert str(fault).endswith(".")
    else:
        assert mounting.marks_tapped
        assert all(area.depth((0, 0)) < 0 for area in mounting.board().layout.corners)


def test_the_teams_are_learnt_from_one_piece_of_each(on_sheet, film, sheet):
    position = on_sheet.pieces_in(film(sheet, aim_mm=(3, -57)), parse_table_config(game="table"))
    assert sorted(piece.colour for piece in position.pieces) == ["red", "yellow"]


def test_the_stated_accuracy_covers_the_true_error_and_needs_two_pieces(on_coins, film, coin):
    setup = parse_table_config(house_mm=200, piece_mm=26, piece_height_mm=2)
    position = on_coins.pieces_in(film(coin), setup)
    accuracy = accuracy_of(position)
    true = {piece.colour: piece.distance_mm * MM for piece in coin.pieces}
    assert (
        max(abs(piece.distance - true[piece.colour]) for piece in position.pieces) < 2 * accuracy.uncertainty
    )
    assert accuracy.uncertainty < accuracy.callable_gap < 3 * MM
    assert " mm" in accuracy.sentence(setup)
    assert "% of the house" in accuracy.sentence(parse_table_config())
    assert accuracy_of(replace(position, pieces=position.pieces[:1])) is None


def test_a_radius_typed_for_the_house_s_width_is_noticed(on_coins, film, coin):
    assert on_coins.doubt_about_sizes(film(coin), parse_table_config(house_mm=200, piece_mm=26)) is None
    assert "look 13 mm wide" in on_coins.doubt_about_sizes(
        film(coin), parse_table_config(house_mm=100, piece_mm=26)
    )
