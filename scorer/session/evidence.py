"""From what was measured to what is kept: a shot's trace, and an end's evidence and files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Point
from calibration.board import Board
from calibration.imaging import encode_jpeg
from calibration.layout import Line
from calibration.numerics import circle_points
from scorer.config import TableConfig
from scorer.drawing.closeup import closeup_jpeg, compared
from scorer.images.decode import read_picture
from scorer.images.picture import Picture
from scorer.pieces.colours import white_of
from scorer.position import Piece, Position
from scorer.rules import diagram
from scorer.rules.terms import Options
from scorer.scoring.corrections import BY_PLAYER
from scorer.scoring.decision import Decision, Margin, ScoredPiece
from scorer.session.history import deciding_gap, step_of
from scorer.session.recipe import RECIPE_FILE, Recipe
from scorer.storage.attachments import Attachments
from scorer.storage.report import PHOTO_FILE, Crop, Report, ReportedScore, write_report

Samples = Sequence[Sequence[float]]  # of seconds, x and y

DIGITS = 4  # of a resting place: 0.01 mm on a 200 mm house
PATH_DIGITS = 3
MAX_PATH_POINTS = 24
PATH_TOLERANCE = 0.01  # house radii; about two pixels of a replay
PICTURE_PX, JPEG_QUALITY = 1280, 85  # the long side; about 150 kB, and enough to settle an end by eye
REPORT_PHOTO_PX = 2560
BOARD_REACH, BOARD_MARGIN = (
    4.6,
    0.6,
)  # house radii: how far a board may reach, and what is kept beyond its lines
MASK_GREY = 110
PAPER_LEVEL = 246  # what white paper is drawn as, whatever the lamp


@dataclass(frozen=True, eq=False)
class Reading:
    """A picture, and what was made of it."""

    decision: Decision | None
    setup: TableConfig
    picture: Picture
    # What live play needs to reproduce the call. Without any, the picture itself does.
    files: Mapping[str, bytes] = field(default_factory=dict)
    steps: tuple[diagram.ReadingStep, ...] = ()  # if players corrected it
    recipe: Recipe | None = None  # of a photo

    @property
    def source(self) -> Literal["camera", "photo"]:
        return "camera" if self.files else "photo"


def stored_trace(trace: diagram.ShotTrace, seen: Position | None) -> diagram.ShotTrace:
    """Rounded and thinned, with times from the shot's start. Its paths share any one clock."""
    paths = [trace.path, *(one.path for one in trace.knocked)]
    start_s = min((samples[0][0] for samples in paths if len(samples)), default=0.0)
    return diagram.ShotTrace(
        tuple(replace(piece, at=_rounded(piece.at)) for piece in trace.pieces),
        _simplified(trace.path, start_s),
        tuple(replace(one, path=_simplified(one.path, start_s)) for one in trace.knocked),
        trace.stop and _rounded(trace.stop),
        board_diagram(seen) if seen else None,
    )


def _simplified(samples: Samples, start_s: float) -> diagram.Path:
    """Douglas-Peucker in time: add the sample that the others predict worst, until all are predicted."""
    if not len(samples):
        return ()
    path = np.array(samples, dtype=float) - (start_s, 0, 0)
    kept = sorted({0, len(path) - 1})
    while len(kept) < MAX_PATH_POINTS:
        errors = np.hypot(*(np.interp(path[:, 0], path[kept, 0], axis[kept]) - axis for axis in path.T[1:]))
        errors[kept] = 0
        if errors.max() < PATH_TOLERANCE:
            break
        kept = sorted([*kept, int(errors.argmax())])
    return tuple((time_s, x, y) for time_s, x, y in path[kept].round(PATH_DIGITS).tolist())


def board_diagram(position: Position) -> diagram.BoardDiagram:
    board, layout = position.board, position.board.layout
    step = np.diff(board.camera.to_board(np.add(board.camera.button_px, [(0, 0), (10, 0)])), axis=0)[0]
    return diagram.BoardDiagram(
        rings=tuple(round(float(radius), DIGITS) for radius in board.ring_radii),
        colours=_print_colours(board),
        piece_radius=round(float(position.shape.radius), DIGITS),
        back=_line(layout.back) if layout.back else None,
        hog=_line(layout.hog) if layout.hog else None,
        sides=tuple(map(_line, layout.sides)),
        edges=tuple(map(_line, layout.edges)),
        corners=tuple(tuple(map(_rounded, corner.outline)) for corner in layout.corners),
        down_sheet=_rounded(layout.down_sheet) if layout.down_sheet else None,
        picture_right=_rounded(step / np.linalg.norm(step)),
    )


def _print_colours(board: Board) -> tuple[str, ...]:
    bands = (np.array(board.band_bgr) * PAPER_LEVEL / white_of(board)).clip(0, 255).astype(int)
    return tuple(f"#{red:02x}{green:02x}{blue:02x}" for blue, green, red in bands)


def keep_picture(attachments: Attachments, picture: Picture) -> str | None:
    return attachments.keep_picture(encode_jpeg(_reduced(picture.bgr, PICTURE_PX), JPEG_QUALITY))


def keep_evidence(attachments: Attachments, reading: Reading, options: Options) -> diagram.Evidence | None:
    """None where no position was read. A file that the disk has no room for is left out."""
    decision = reading.decision
    position = decision.position if decision else None
    if decision is None or position is None:
        return None
    call = step_of(reading.source, decision.message, decision)
    gap = deciding_gap(decision, reading.setup, reading.source)
    magnified = replace(decision, margin=gap[0] if gap else None)
    return diagram.Evidence(
        status=call.status,
        message=call.message,
        team=call.team,
        points=call.points,
        board=board_diagram(position),
        pieces=tuple(map(_placed, decision.pieces)),
        overlay=_overlay(decision, position, reading.picture),
        house_mm=reading.setup.house_mm,
        gap=gap and _gap(position, *gap),
        closeup=attachments.keep_picture(closeup_jpeg(reading.picture.bgr, magnified))
        if compared(magnified)
        else None,
        frames=attachments.keep_frames(write_report(_report(reading, position.board, call, options))),
        steps=reading.steps,
    )


def _gap(position: Position, margin: Margin, message: str) -> diagram.Gap:
    pieces = [position.pieces[index] for index in (margin.first, margin.second) if index is not None]
    if any(BY_PLAYER in piece.flags for piece in pieces) and not message.startswith("As marked"):
        message = f"As marked, {message[0].lower()}{message[1:]}"
    size, uncertainty = _rounded((margin.gap, margin.uncertainty), DIGITS + 1)
    return diagram.Gap(margin.against, tuple(piece.colour for piece in pieces), size, uncertainty, message)


def _overlay(decision: Decision, position: Position, picture: Picture) -> diagram.Overlay:
    width, height = _reduced_size(picture.bgr, PICTURE_PX)

    def pixels(points: Floats, above: float = 0.0) -> Floats:
        scale = width / picture.bgr.shape[1]
        return np.asarray((position.board.camera.to_image(points, above) + 0.5) * scale, float)

    def ellipse(piece: Piece) -> diagram.Ellipse:
        steps = np.array([(0, 0), (1, 0), (0, 1)]) * position.radius_of(piece)
        centre, right, up = pixels(steps + piece.at, position.shape.rim_height)
        return (*_rounded(right - centre, 1), *_rounded(up - centre, 1), *_rounded(centre, 1))

    house = tuple(_rounded(point, 1) for point in pixels(circle_points(60)))
    return diagram.Overlay((width, height), house, tuple(ellipse(scored.piece) for scored in decision.pieces))


def _report(reading: Reading, board: Board, last: diagram.ReadingStep, options: Options) -> Report:
    """A photo's call is its own, before any correction. The camera's is the one that it recorded."""
    own = reading.steps[0] if reading.steps and reading.source == "photo" else last
    call = ReportedScore(own.team, own.points, own.status, own.message)
    said = tuple(step.message for step in reading.steps if step.by == "player")
    report = Report(reading.source, reading.setup, call, options, corrections=said, files=reading.files)
    if reading.files:
        return report
    picture = reading.picture
    bgr, origin_px, scale = crop_to_board(picture, board, REPORT_PHOTO_PX)
    focal_px = picture.focal_px and picture.focal_px * scale
    crop = Crop(origin_px, _reduced_size(picture.bgr, REPORT_PHOTO_PX), focal_px, picture.orientation)
    files = {PHOTO_FILE: encode_jpeg(bgr)}
    if reading.recipe and reading.recipe != Recipe():
        files[RECIPE_FILE] = reading.recipe.scaled(scale).model_dump_json().encode()
    return replace(report, crop=crop, files=files)


def crop_to_board(picture: Picture, board: Board, long_side_px: int) -> tuple[Image, tuple[int, int], float]:
    """The board alone, with the room around it grey; its origin in the reduced picture; and the reduction."""
    bgr = _reduced(picture.bgr, long_side_px)
    scale, layout = bgr.shape[1] / picture.bgr.shape[1], board.layout
    steps = np.linspace(-BOARD_REACH, BOARD_REACH, 93)
    grid = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    is_kept = board.camera.maps(grid)
    for line in filter(None, (layout.back, *layout.sides, *layout.edges)):
        is_kept &= grid @ line.normal < line.offset + line.width + BOARD_MARGIN
    outline = np.clip(board.camera.to_image(grid[is_kept]) * scale, -1e4, 1e4).astype(np.int32)
    mask = np.zeros(bgr.shape[:2], np.uint8)
    cv2.fillConvexPoly(mask, cv2.convexHull(outline), (255,))
    left, top, width, height = cv2.boundingRect(mask)
    window = np.s_[top : top + height, left : left + width]
    cropped = np.full((height, width, 3), MASK_GREY, np.uint8)
    cv2.copyTo(bgr[window], mask[window], cropped)
    return cropped, (left, top), scale


def report_photo(photo_report: Report) -> Picture:
    """A report's photo, back in its place in the whole frame. Raises `PictureError`."""
    picture, crop = read_picture(photo_report.files[PHOTO_FILE]), photo_report.crop
    if crop is None:
        return picture
    (left, top), (height, width) = crop.origin_px, picture.bgr.shape[:2]
    after = max(0, crop.size_px[1] - top - height), max(0, crop.size_px[0] - left - width)
    whole = np.pad(picture.bgr, ((top, after[0]), (left, after[1]), (0, 0)), constant_values=MASK_GREY)
    return replace(picture, bgr=whole, focal_px=crop.focal_px, orientation=crop.orientation)


def _reduced_size(bgr: Image, long_side_px: int) -> tuple[int, int]:
    scale = min(1.0, long_side_px / max(bgr.shape[:2]))
    return max(1, round(bgr.shape[1] * scale)), max(1, round(bgr.shape[0] * scale))


def _reduced(bgr: Image, long_side_px: int) -> Image:
    return np.asarray(
        cv2.resize(bgr, _reduced_size(bgr, long_side_px), interpolation=cv2.INTER_AREA), np.uint8
    )


def _placed(scored: ScoredPiece) -> diagram.PlacedPiece:
    piece = scored.piece
    return diagram.PlacedPiece(piece.colour, _rounded(piece.at), bool(scored.counts), scored.in_play)


def _line(line: Line) -> diagram.DiagramLine:
    return diagram.DiagramLine(_rounded(line.normal), *_rounded((line.offset, line.width)))


def _rounded(point: Point | Floats, digits: int = DIGITS) -> Point:
    return round(float(point[0]), digits), round(float(point[1]), digits)
