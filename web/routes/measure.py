"""Measuring a photo: one route for programs, and those of the Measure page."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

from flask import Blueprint, Response, abort, current_app, request
from flask.blueprints import BlueprintSetupState
from pydantic import BaseModel, ConfigDict, Field, RootModel
from werkzeug.datastructures import FileStorage

from scorer.boards.teaching import SIZES, Teaching
from scorer.config import TableConfig
from scorer.config_parsing import ConfigError, parse_table_config
from scorer.drawing.closeup import question_jpeg
from scorer.images.decode import MAX_BYTES, PictureError
from scorer.position import Position
from scorer.report import failure, report
from scorer.rules.ruleset import COIN, TABLE, GameName, RuleSet
from scorer.scoring.pipeline import score_either_game
from scorer.scoring.views import Frames, FurtherViews, read_frames
from scorer.session import Conflict, Invalid, NotFound
from scorer.session.measurements import MAX_VIDEO_S, Measurement, Purpose, Remember
from scorer.session.photo_corrections import Correction
from scorer.session.snapshot import Taught
from scorer.storage.serialisers import Json
from web import measure_pictures
from web.guard import takes
from web.measure_view import measurement_json, shown_margin
from web.routes.camera import current_camera
from web.site import API, current_session, current_site, read_body

blueprint = Blueprint("measure", __name__, url_prefix=API)

FORM_BYTES = 100_000  # what a form adds around its file
# Each setting but the game, and what the page calls it.
SETTINGS = {
    "teams": "The teams",
    "pieces": "The number of pieces",
    "house_mm": "The ring's width",
    "piece_mm": "A piece's width",
    "piece_height_mm": "A piece's height",
}

# With the table to read it by, and live play's reading of it if there is one.
Take = Callable[[], tuple[Frames, TableConfig, Position | None]]


class _Edit(RootModel[Annotated[Correction, Field(discriminator="edit")]]):
    model_config = ConfigDict(allow_inf_nan=False)


class _Settings(BaseModel):
    settings: dict[str, str] = {}
    for_game_in_play: bool = False


@blueprint.record_once
def _start_teaching(state: BlueprintSetupState) -> None:
    extensions = state.app.extensions
    extensions["teaching"] = Teaching(extensions["shotrock"].session)


@blueprint.post("/measure")
@takes(MAX_BYTES + FORM_BYTES)
def measure() -> tuple[Json, int]:
    measurements, name = current_site().measurements, None if _is_still() else _upload().filename
    try:
        config = _config(request.form, is_still=_is_still())
    except ConfigError as fault:
        abort(400, str(fault))
    take = _source(config)

    def work() -> Json:
        (picture, *earlier), table, seen = take()
        decision, table, _ = measurements.decide(picture, table, seen, FurtherViews(earlier))
        return report(decision, table, name, picture.scale).to_json()

    try:
        line = current_session().worker.run(work)
    except PictureError as fault:
        line = failure(name, fault.reason, fault.message).to_json()
    return (line | {"error": line["message"]}, 422) if line["status"] == "error" else (line, 200)


@blueprint.post("/measurements")
@takes(MAX_BYTES + FORM_BYTES)
def start() -> Json:
    measurements = current_site().measurements
    config = _page_config(request.form, is_still=_is_still())
    take, purpose = _source(config), Purpose.of(current_session().snapshot.game, config)
    file = None if _is_still() else _upload().stream

    def work() -> Measurement:
        frames, table, seen = take()
        return measurements.measure(frames, file, table, purpose, seen)

    try:
        return _answer(work)
    except PictureError as fault:
        abort(422, fault.message)


@blueprint.post("/measurements/settings")
def save_settings() -> Json:
    """Checks them. The table keeps the sizes that it lacks, and names them; the rest are one screen's."""
    settings = read_body(_Settings).settings
    config = _page_config(settings, is_still=False, is_remembering=False).either[0]
    known = current_session().snapshot.setup_for(config.rules)
    sizes = {name: getattr(config, name) for name in SIZES if getattr(known, name) is None}
    _teaching().keep_sizes(config.rules.name, sizes)
    return {"kept": list(sizes)}


@blueprint.get("/measurements/<measurement_id>")
def show(measurement_id: str) -> Json:
    measurements = current_site().measurements
    measurement = measurements.get(measurement_id)
    return measurement_json(measurement, measurements.last_taps(measurement))


@blueprint.post("/measurements/<measurement_id>/edits")
def correct(measurement_id: str) -> Json:
    measurements, correction = current_site().measurements, read_body(_Edit).root
    before = measurements.get(measurement_id)
    return _answer(partial(measurements.correct, before, correction, _remember(before)))


@blueprint.post("/measurements/<measurement_id>/views")
@takes(MAX_BYTES + FORM_BYTES)
def add_view(measurement_id: str) -> Json:
    measurements = current_site().measurements
    before, upload = measurements.get(measurement_id), _upload()
    try:
        return _answer(lambda: measurements.add_view(before, _frames(upload, before.config), upload.stream))
    except PictureError as fault:
        abort(422, fault.message)


@blueprint.post("/measurements/<measurement_id>/undo")
def undo(measurement_id: str) -> Json:
    measurements = current_site().measurements
    before = measurements.get(measurement_id)
    return _answer(partial(measurements.undo, before, _remember(before)))


@blueprint.post("/measurements/<measurement_id>/settings")
def reconfigure(measurement_id: str) -> Json:
    measurements, body = current_site().measurements, read_body(_Settings)
    before = measurements.get(measurement_id)
    # The photo keeps its game unless another is named, and its lens whichever camera has come or gone.
    game = {} if before.config.otherwise else {"game": before.config.rules.name}
    config = replace(_page_config(game | body.settings, is_still=False), lens=before.config.lens)
    purpose = Purpose.of(current_session().snapshot.game, config) if body.for_game_in_play else before.purpose
    return _answer(partial(measurements.reconfigure, before, config, purpose))


@blueprint.post("/measurements/<measurement_id>/spots/<int:index>/forget")
def forget_spot(measurement_id: str, index: int) -> Json:
    measurements = current_site().measurements
    before = measurements.get(measurement_id)
    if index >= len(before.config.ignored_spots):
        raise NotFound("There is no such spot.")
    spot = before.config.ignored_spots[index]
    return _answer(partial(measurements.forget_spot, before, spot, _remember(before)))


@blueprint.get("/measurements/photos/<photo_id>.jpg")
def photo(photo_id: str) -> Response:
    return _jpeg(measure_pictures.photo(current_site().measurements.photo(photo_id)))


@blueprint.get("/measurements/<measurement_id>/magnified/<int:piece>.jpg")
def magnified(measurement_id: str, piece: int) -> Response:
    measurement = current_site().measurements.get(measurement_id)
    position, margin = measurement.decision.position, shown_margin(measurement)
    window = measure_pictures.windows(position, margin).get(piece) if position and margin else None
    if window is None:
        abort(404, "That piece does not decide the end.")
    return _jpeg(window.jpeg(measurement.picture))


@blueprint.get("/measurements/<measurement_id>/question.jpg")
def asked_about(measurement_id: str) -> Response:
    measurement = current_site().measurements.get(measurement_id)
    picture = question_jpeg(measurement.picture.bgr, measurement.decision, measurement.config)
    return _jpeg(picture or abort(404, "There is no question just now."))


@blueprint.get("/taught/<any(coin, table, ice):game>")
def taught(game: GameName) -> Json:
    known = current_session().snapshot.taught.get(game, Taught())
    return {
        "teams": [sample.team for sample in known.team_samples],
        "spots": len(known.ignored_spots),
        "sizes": _teaching().sizes(game),
        "profile": str(_teaching().path(game)),
    }


@blueprint.delete("/taught/<any(coin, table, ice):game>/<any(teams, spots):what>")
def forget(game: GameName, what: Literal["teams", "spots"]) -> Json:
    def forgetting(known: Taught) -> Taught:
        return replace(known, team_samples=()) if what == "teams" else replace(known, ignored_spots=())

    _teaching().change(game, forgetting)
    return {}


def _teaching() -> Teaching:
    teaching: Teaching = current_app.extensions["teaching"]
    return teaching


def _remember(measurement: Measurement) -> Remember:
    return partial(_teaching().change, measurement.config.rules.name)


def _answer(work: Callable[[], Measurement]) -> Json:
    measurement = current_session().worker.run(work)
    return measurement_json(measurement, current_site().measurements.last_taps(measurement))


def _upload() -> FileStorage:
    if "photo" not in request.files:
        abort(400, 'Send the picture as the file "photo" of a multipart form.')
    return request.files["photo"]


def _frames(upload: FileStorage, config: TableConfig) -> Frames:
    return read_frames(upload.read(), config, max_s=MAX_VIDEO_S)


def _is_still() -> bool:
    return request.form.get("source") == "camera"


def _source(config: TableConfig) -> Take:
    if not _is_still():
        upload = _upload()
        return lambda: (_frames(upload, config), config, None)
    camera, live = current_camera(), current_session().snapshot.setup
    as_live = live, _with_sizes(live, _teaching().sizes(live.rules.name))

    def still() -> tuple[Frames, TableConfig, Position | None]:
        picture = camera.still()
        if picture is None:
            raise Conflict("The camera has no picture just now; take a photo instead.")
        told = score_either_game(picture, config)[1] if config.otherwise else config
        return [picture], told, camera.read_still(picture) if told in as_live else None

    return still


def _with_sizes(known: TableConfig, sizes: Mapping[str, float]) -> TableConfig:
    lacking: Json = {name: mm for name, mm in sizes.items() if getattr(known, name) is None}
    return replace(known, **lacking)


def _config(form: Mapping[str, str], *, is_still: bool, is_remembering: bool = False) -> TableConfig:
    """The form overrides the game and the table. Raises `ConfigError`."""
    snapshot = current_session().snapshot
    given = {name: text for name in ("game", *SETTINGS) if (text := form.get(name, "").strip())}

    def playing(rules: RuleSet) -> TableConfig:
        known = snapshot.setup if rules.name == snapshot.setup.rules.name else snapshot.setup_for(rules)
        known = _with_sizes(known, _teaching().sizes(rules.name) if is_remembering else {})
        settings: Json = {name: given.get(name, getattr(known, name)) for name in SETTINGS}
        parsed = parse_table_config(game=rules.name, **settings)
        # Where the table has a camera, the profile's lens is that camera's and not the phone's.
        lens = None if "live" in snapshot.slots and not is_still else known.lens
        return replace(known, lens=lens, **{name: getattr(parsed, name) for name in SETTINGS})

    if "game" in given:
        return playing(parse_table_config(game=given["game"]).rules)
    if snapshot.table_setup.otherwise is None or (snapshot.game and snapshot.game.next_end):
        return playing(snapshot.setup.rules)
    return replace(playing(COIN), otherwise=playing(TABLE))


def _page_config(form: Mapping[str, str], *, is_still: bool, is_remembering: bool = True) -> TableConfig:
    """The same, with the sizes that the table remembers, and a mistake in the page's words at its field."""
    try:
        return _config(form, is_still=is_still, is_remembering=is_remembering)
    except ConfigError as fault:
        label = SETTINGS.get(fault.setting, "The game")
        raise Invalid(f"{label} {fault.mistake}.", field=fault.setting) from None


def _jpeg(content: bytes) -> Response:
    return Response(content, mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=3600"})
