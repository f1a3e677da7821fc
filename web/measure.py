"""Measuring a photo: one route for programs, and those by which the page corrects the call."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Literal

from flask import Blueprint, Response, abort, request
from pydantic import BaseModel, Field, FiniteFloat, RootModel

from calibration.arrays import Point
from scorer.describing import SetupError, describe_table
from scorer.pictures.picture import Picture
from scorer.pictures.reading import MAX_BYTES, PictureError, read_picture
from scorer.position import Position
from scorer.record.shapes import Json
from scorer.report import failure, report
from scorer.rules.ruleset import Colour
from scorer.setup import Setup
from scorer.table import Conflict, Invalid, Snapshot, editing
from scorer.table.measuring import Measurement
from scorer.table.tapping import tapped_piece
from web import measure_pictures
from web.camera import current_camera
from web.guard import joined_only
from web.measure_view import measurement_json
from web.site import API, current_site, read_body

blueprint = Blueprint("measure", __name__, url_prefix=API)

FORM_BYTES = 100_000  # what a form adds around its file
_SETTINGS = ("teams", "pieces", "house_mm", "piece_mm", "piece_height_mm")
_Pixel = tuple[FiniteFloat, FiniteFloat]


class _Add(BaseModel):
    edit: Literal["add"]
    colour: Colour
    px: _Pixel


class _Move(BaseModel):
    edit: Literal["move"]
    piece: int
    px: _Pixel


class _Remove(BaseModel):
    edit: Literal["remove"]
    piece: int


class _Recolour(BaseModel):
    edit: Literal["recolour"]
    piece: int
    colour: Colour


class _Closer(BaseModel):
    edit: Literal["closer"]
    piece: int
    than: int


class _Rule(BaseModel):
    edit: Literal["in_house", "in_play"]
    piece: int
    holds: bool


class _Complete(BaseModel):
    edit: Literal["complete"]


class _House(BaseModel):
    edit: Literal["house"]
    centre_px: _Pixel
    ring_px: _Pixel


_PieceEdit = _Add | _Move | _Remove | _Recolour | _Closer | _Rule | _Complete


class _Edit(RootModel[Annotated[_PieceEdit | _House, Field(discriminator="edit")]]):
    pass


@blueprint.post("/measure")
def measure() -> tuple[Json, int]:
    site = current_site()
    name, take = _source()
    setup = _setup(site.table.snapshot)

    def work() -> Json:
        picture = take()
        return report(site.measurements.call(picture, setup), setup, name, picture.scale).to_json()

    try:
        line = site.table.worker.run(work)
    except PictureError as fault:
        line = failure(name, fault.reason, fault.message).to_json()
    return (line | {"error": line["message"]}, 422) if line["status"] == "error" else (line, 200)


@blueprint.post("/measurements")
def start() -> Json:
    site = current_site()
    _, take = _source()
    snapshot = site.table.snapshot
    setup = _setup(snapshot)
    game = snapshot.game if snapshot.game and snapshot.game.terms.game == setup.rules.name else None
    try:
        return _json(site.table.worker.run(lambda: site.measurements.measure(take(), setup, game)))
    except PictureError as fault:
        abort(422, fault.message)


@blueprint.post("/measurements/<measurement_id>/edits")
def correct(measurement_id: str) -> Json:
    site, edit = current_site(), read_body(_Edit).root
    before = site.measurements.get(measurement_id)

    def work() -> Measurement:
        if isinstance(edit, _House):
            centre, ring = _inside(before, edit.centre_px), _inside(before, edit.ring_px)
            return site.measurements.mark_house(before, centre, ring)
        return site.measurements.correct(before, lambda position: _edited(before, position, edit))

    return _json(site.table.worker.run(work))


@blueprint.get("/measurements/<measurement_id>/photo.jpg")
@joined_only
def photo(measurement_id: str) -> Response:
    return _jpeg(measure_pictures.photo(current_site().measurements.get(measurement_id).picture))


@blueprint.get("/measurements/<measurement_id>/magnified/<int:piece>.jpg")
@joined_only
def magnified(measurement_id: str, piece: int) -> Response:
    measurement = current_site().measurements.get(measurement_id)
    window = measure_pictures.windows(measurement.call).get(piece)
    if window is None:
        abort(404, "That piece does not decide the end.")
    return _jpeg(window.jpeg(measurement.picture))


def _edited(measurement: Measurement, position: Position, edit: _PieceEdit) -> Position:
    picture, setup = measurement.picture, measurement.setup
    match edit:
        case _Add(colour=colour, px=px):
            return editing.add(
                position, tapped_piece(picture, setup, position, colour, _inside(measurement, px))
            )
        case _Move(piece=index, px=px):
            colour, others = editing.piece_at(position, index).colour, editing.remove(position, index)
            return editing.move(
                position, index, tapped_piece(picture, setup, others, colour, _inside(measurement, px))
            )
        case _Remove():
            return editing.remove(position, edit.piece)
        case _Recolour():
            return editing.recolour(position, edit.piece, edit.colour)
        case _Closer():
            return editing.rule_closer(position, edit.piece, edit.than)
        case _Rule():
            rule = editing.rule_in_house if edit.edit == "in_house" else editing.rule_in_play
            return rule(position, edit.piece, edit.holds)
        case _:
            return editing.rule_complete(position)


def _inside(measurement: Measurement, px: Point) -> Point:
    height, width = measurement.picture.bgr.shape[:2]
    if not (-1 <= px[0] <= width and -1 <= px[1] <= height):
        raise Invalid("That place is outside the picture.")
    return px


def _source() -> tuple[str | None, Callable[[], Picture]]:
    """The picture's name, and how to get it. Uploads wait on the disk until the worker is free."""
    request.max_content_length = MAX_BYTES + FORM_BYTES
    if _is_still():
        camera = current_camera()

        def still() -> Picture:
            if picture := camera.still():
                return picture
            raise Conflict("The camera has no picture just now; take a photo instead.")

        return None, still
    if "photo" not in request.files:
        abort(400, 'Send the picture as the file "photo" of a multipart form.')
    upload = request.files["photo"]
    return upload.filename, lambda: read_picture(upload.read())


def _is_still() -> bool:
    return request.form.get("source") == "camera"


def _setup(snapshot: Snapshot) -> Setup:
    """The form overrides the game and the table."""
    given = {name: text for name in ("game", *_SETTINGS) if (text := request.form.get(name, "").strip())}
    try:
        known = snapshot.setup
        if "game" in given and (rules := describe_table(game=given["game"]).rules).name != known.rules.name:
            known = snapshot.setup_for(rules)
        # Where the table has a camera, the profile's lens is that camera's and not the phone's.
        lens = None if current_site().camera and not _is_still() else known.lens
        settings: Json = {name: given.get(name, getattr(known, name)) for name in _SETTINGS}
        return replace(describe_table(game=known.rules.name, **settings), rules=known.rules, lens=lens)
    except SetupError as fault:
        abort(400, str(fault))


def _json(measurement: Measurement) -> Json:
    return measurement_json(measurement) | {"last_taps": current_site().measurements.last_taps(measurement)}


def _jpeg(content: bytes) -> Response:
    return Response(content, mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=3600"})
