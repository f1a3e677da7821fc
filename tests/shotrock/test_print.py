"""`shotrock print`, read back by PDFium, which shares nothing with the library that writes the file."""

from pathlib import Path

import cv2
import numpy as np
import pypdfium2
import pytest
from typer.testing import CliRunner

import shotrock
from calibration.lens.chessboard import find_chessboard
from calibration.locate import find_board
from calibration.printing.designs import SPOTS
from shotrock.cli import app

PAPER_MM = {"a4": (210, 297), "letter": (215.9, 279.4)}
PX_PER_MM = 5
TABLE_TOP = (70, 100, 140)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(*arguments):
    return CliRunner().invoke(app, ["print", *arguments], catch_exceptions=False)


def pages(*arguments, px_per_mm=PX_PER_MM):
    assert command(*arguments, "-o", "out.pdf").exit_code == 0
    return [rasterised(page, px_per_mm) for page in pypdfium2.PdfDocument(Path("out.pdf").read_bytes())]


def rasterised(page, px_per_mm):
    """PDFium stretches a page to whole pixels, so first give the page a size that needs none."""
    scale = px_per_mm * 25.4 / 72
    page.set_cropbox(0, 0, *((int(side * scale + 0.01) - 0.001) / scale for side in page.get_size()))
    return page.render(scale=scale).to_numpy()[..., :3].copy()


def photographed(bgr):
    """Lying on a table, with a camera's softness."""
    padded = cv2.copyMakeBorder(bgr, 80, 80, 80, 80, cv2.BORDER_CONSTANT, value=TABLE_TOP)
    return cv2.convertScaleAbs(cv2.GaussianBlur(padded, (0, 0), 0.8), alpha=0.9)


def cut_out(page):
    """Along the cutting marks, which are the outermost ink above the caption."""
    page = page[: -round(19.8 * PX_PER_MM)]
    ink = page.min(axis=2) < 235
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    (left, right), (top, bottom) = (
        np.flatnonzero(line)[[0, -1]] for line in (ink[rows[0] + 3], ink[:, columns[0] + 3])
    )
    return page[top + 1 : bottom + 1, left + 1 : right + 1]


@pytest.mark.parametrize("paper", PAPER_MM)
@pytest.mark.parametrize(("kind", "count", "house_page"), [("coin", 3, 1), ("table", 6, 1), ("check", 1, 0)])
def test_the_house_lies_whole_on_one_page_at_true_scale_and_is_found(paper, kind, count, house_page):
    printed = pages(kind, "--paper", paper)
    assert len(printed) == count
    assert np.array(printed[0].shape[1::-1]) / PX_PER_MM == pytest.approx(PAPER_MM[paper], abs=0.3)
    camera = find_board(printed[house_page], on_sheet=kind == "table").camera
    widths_px = np.linalg.norm(camera.to_image(np.eye(2)) - camera.to_image(-np.eye(2)), axis=1)
    assert widths_px / PX_PER_MM == pytest.approx([170, 170], rel=0.001)


@pytest.mark.parametrize("paper", PAPER_MM)
def test_nothing_is_printed_where_a_home_printer_cannot_reach(paper):
    for page in pages("--paper", paper, px_per_mm=2):
        page[11:-11, 11:-11] = 255
        assert page.min() == 255


def test_the_chessboard_is_found_at_true_scale():
    (page,) = pages("chessboard")
    grid = find_chessboard(page).reshape(6, 9, 2) / PX_PER_MM
    assert np.linalg.norm(grid[:, -1] - grid[:, 0], axis=1).mean() == pytest.approx(8 * 22, rel=0.001)
    assert np.linalg.norm(grid[-1] - grid[0], axis=1).mean() == pytest.approx(5 * 22, rel=0.001)


def test_taped_together_the_coin_board_shows_its_edges_and_corner_areas():
    board = np.hstack([cut_out(page) for page in pages("coin")])
    assert np.array(board.shape[:2]) / PX_PER_MM == pytest.approx((240, 500), abs=1)
    layout = find_board(photographed(board), on_sheet=False).layout
    assert sorted(85 * edge.offset for edge in layout.edges) == pytest.approx([120, 120, 250, 250], abs=4)
    assert len(layout.corners) == 4


def test_taped_together_the_sheet_shows_its_lines():
    sheet = np.hstack([cut_out(page) for page in pages("table")])
    assert np.array(sheet.shape[:2]) / PX_PER_MM == pytest.approx((240, 965), abs=1.5)
    layout = find_board(photographed(sheet[:, : 440 * PX_PER_MM]), on_sheet=True).layout
    offsets_mm = [85 * line.offset for line in (layout.back, layout.hog, *layout.sides)]
    assert offsets_mm == pytest.approx([87, 190, 112, 112], abs=1)


def test_coins_on_the_check_sheets_spots_measure_what_it_says():
    (page,) = pages("check")
    button = np.array(find_board(page, on_sheet=False).camera.button_px)
    for team, distance_mm, bearing in SPOTS:
        centre = button + PX_PER_MM * distance_mm * np.array([np.cos(t := np.radians(bearing)), -np.sin(t)])
        assert page[round(centre[1]), round(centre[0])].max() < 160  # the printed cross
        colour = (40, 35, 190) if team == "first" else (170, 70, 25)
        cv2.circle(
            page, (centre * 16).round().astype(int).tolist(), 12 * PX_PER_MM * 16, colour, -1, cv2.LINE_AA, 4
        )
    photo = cv2.imencode(".png", photographed(page))[1].tobytes()
    result = shotrock.score_image(photo, house_mm=170, piece_mm=24, piece_height_mm=0.1)
    assert (result.status, result.score) == ("scored", shotrock.EndScore("red", 2))
    assert [piece.distance_mm for piece in result.pieces] == pytest.approx(
        [spot[1] for spot in SPOTS], abs=0.3
    )


def test_a_larger_board_takes_more_pages_or_one_large_one():
    assert len(pages("coin", "--house-mm", "30cm", px_per_mm=0.2)) == 10
    (page,) = pages("coin", "--house-mm", "300", "--paper", "whole", px_per_mm=2)
    assert find_board(page, on_sheet=False).camera.house_radius_px == pytest.approx(300, rel=0.002)


def test_it_replaces_its_own_file_but_nobody_elses():
    assert [command("check").exit_code for _ in range(2)] == [0, 0]
    Path("shotrock-check.pdf").write_bytes(b"%PDF somebody's own")
    assert command("check").exit_code == 2
    assert Path("shotrock-check.pdf").read_bytes() == b"%PDF somebody's own"


@pytest.mark.parametrize(
    "arguments", [["darts"], ["--paper", "a9"], ["--house-mm", "19000"], ["check", "--house-mm", "200"]]
)
def test_wrong_arguments_write_nothing(arguments):
    assert command(*arguments).exit_code == 2
    assert not list(Path().iterdir())
