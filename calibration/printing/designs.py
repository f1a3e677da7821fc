"""What `shotrock print` draws. Lengths are in millimetres, with the button at the origin and y up."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from reportlab.lib.colors import HexColor, black, white
from reportlab.pdfgen.canvas import Canvas

from calibration.lens.chessboard import CORNERS

Box = tuple[float, float, float, float]  # left, bottom, right, top

# Pale bands spare ink, and let a coin or stone of any colour stand out.
BLUE, RED, LINE, GREY = (HexColor(code) for code in ("#6fa8e6", "#f0857d", "#1f2a44", "#6b7280"))
HOG = HexColor("#d32f2f")
BANDS = ((1.0, BLUE), (2 / 3, white), (1 / 3, RED), (1 / 9, white))  # in house radii
HOUSE_MM = 170.0  # the largest that fits a page of either paper whole, so that no seam runs through it
SQUARE_MM = 22.0
CHECK_PIECE_MM = 24.0
# Team, distance and bearing. B and C decide the end by a millimetre, from opposite sides of the button.
SPOTS = (
    ("first", 20.0, 90),
    ("first", 42.0, 200),
    ("second", 43.0, 340),
    ("second", 55.0, 270),
    ("first", 65.0, 40),
    ("second", 70.0, 140),
)


@dataclass(frozen=True)
class Design:
    title: str
    extent: Box
    draw: Callable[[Canvas], None]
    advice: str
    unbroken: float = 0.0  # half the side of a square about the origin that should lie on one page
    trimmed: bool = False  # it is cut out along its extent
    zoom: float = 1.0  # what `draw` and the lengths above are multiplied by


def coin_board(house_mm: float = HOUSE_MM) -> Design:
    half_x, half_y, corner = 250.0, 120.0, 75.0

    def draw(page: Canvas) -> None:
        page.setStrokeColor(HOG)
        page.setLineWidth(2.5)
        for x in (-half_x, half_x):
            for y in (-half_y, half_y):
                page.circle(x, y, corner)
        _draw_house(page)
        page.setStrokeColor(LINE)
        page.setLineWidth(6)  # half of it is trimmed off
        page.rect(-half_x, -half_y, 2 * half_x, 2 * half_y)

    advice = f"Score it with: --game coin --house-mm {house_mm:g}"
    return _board(Design("Coin Curling board", (-half_x, -half_y, half_x, half_y), draw, advice), house_mm)


def table_sheet(house_mm: float = HOUSE_MM) -> Design:
    half_x, side, front, back, radius = 120.0, 112.0, -830.0, 135.0, HOUSE_MM / 2

    def draw(page: Canvas) -> None:
        _draw_house(page)
        page.setStrokeColor(GREY)
        page.setLineWidth(0.3)
        page.lines([(0, front, 0, radius), (-side, 0, side, 0)])  # the centre line and the tee line
        page.setFillColor(HOG)
        for y in (-190.0, -690.0):
            page.rect(-side, y - 4, 2 * side, 4, stroke=0, fill=1)
        page.setFillColor(LINE)
        page.rect(-side, radius + 2, 2 * side, 2, stroke=0, fill=1)
        for x in (-side - 2, side):
            page.rect(x, front - 5, 2, back - front + 10, stroke=0, fill=1)

    advice = f"Score it with: --game table --house-mm {house_mm:g}"
    return _board(Design("Table Curling sheet", (-half_x, front, half_x, back), draw, advice), house_mm)


def chessboard() -> Design:
    rows, columns = (count + 1 for count in CORNERS)
    half_x, half_y = columns * SQUARE_MM / 2, rows * SQUARE_MM / 2

    def draw(page: Canvas) -> None:
        page.setFillColor(black)
        for row in range(rows):
            for column in range(row % 2, columns, 2):
                x, y = column * SQUARE_MM - half_x, row * SQUARE_MM - half_y
                page.rect(x, y, SQUARE_MM, SQUARE_MM, stroke=0, fill=1)

    advice = "Glue it to something flat, take ten tilted photos, then: shotrock calibrate lens PHOTOS"
    title = f"Chessboard, {CORNERS[0]} x {CORNERS[1]} inner corners, {SQUARE_MM:g} mm squares"
    return Design(title, (-half_x, -half_y, half_x, half_y), draw, advice)


def check_sheet(piece_mm: float = CHECK_PIECE_MM) -> Design:
    def draw(page: Canvas) -> None:
        _draw_house(page)
        for index, (team, distance_mm, bearing) in enumerate(SPOTS):
            x, y = (
                distance_mm * math.cos(math.radians(bearing)),
                distance_mm * math.sin(math.radians(bearing)),
            )
            _draw_spot(page, x, y, piece_mm / 2, "ABCDEF"[index])
            page.setFont("Helvetica", 3.4)
            column, row = divmod(index, 2)
            line = f"{'ABCDEF'[index]}   {distance_mm:.1f} mm, {team} team"
            page.drawString(-85 + 62 * column, -112 - 5.5 * row, line)
        page.drawString(-85, -127, f"Centre a {piece_mm:g} mm piece in each spot's four marks.")
        page.drawString(-85, -132.5, "The first team scores 2: B is 1.0 mm closer than C.")

    advice = (
        f"Score it with: --game coin --house-mm {HOUSE_MM:g} --piece-mm {piece_mm:g} --teams COLOUR,COLOUR"
    )
    return Design("Check sheet", (-90, -135, 90, 100), draw, advice)


def _board(design: Design, house_mm: float) -> Design:
    return replace(design, unbroken=HOUSE_MM / 2 + 4, trimmed=True, zoom=house_mm / HOUSE_MM)


def _draw_house(page: Canvas) -> None:
    for share, colour in BANDS:
        page.setFillColor(colour)
        page.circle(0, 0, share * HOUSE_MM / 2, stroke=0, fill=1)
    page.setFillColor(LINE)
    page.circle(0, 0, 1.0, stroke=0, fill=1)


def _draw_spot(page: Canvas, x: float, y: float, radius: float, letter: str) -> None:
    """Four ticks that end at the piece's rim. A ring would look like a piece, and blur its edge."""
    page.setStrokeColor(LINE)
    page.setLineWidth(0.2)
    for way_x, way_y in ((1, 0), (0, 1), (-1, 0), (0, -1)):
        page.line(x + way_x * radius, y + way_y * radius, x + way_x * (radius + 3), y + way_y * (radius + 3))
    page.lines([(x - 1.5, y, x + 1.5, y), (x, y - 1.5, x, y + 1.5)])
    page.setFillColor(LINE)
    page.setFont("Helvetica", 3.4)
    page.drawString(x + 1.5, y + 1.5, letter)
