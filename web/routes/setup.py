"""Setting a camera and a board up from the tablet.

These routes serve shotrock's own page and commands, and are not part of the public API.
"""

import secrets
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Annotated, Any, Literal, Protocol

from flask import Blueprint, Response, abort, render_template, request
from pydantic import BaseModel, Field, FiniteFloat, field_validator

from calibration.arrays import Floats, Image
from calibration.board import Board
from calibration.imaging import encode_jpeg
from calibration.numerics import circle_points
from calibration.profile import Profile
from scorer.boards.accuracy import accuracy_of
from scorer.boards.advice import advise
from scorer.boards.boards import Boards
from scorer.boards.draft import Correction, Draft
from scorer.boards.outline import drawn_marks
from scorer.boards.store import SavedBoard
from scorer.config import TableConfig
from scorer.config_parsing import ConfigError, parse_table_config
from scorer.images.picture import Picture
from scorer.session import Invalid
from scorer.storage.codec import RecordError
from web.schemas import Name
from web.site import API, Plugin, current_session, read_body

Json = dict[str, Any]
Length = Annotated[str, Field(max_length=40)]

FIELD_NAMES = {
    "house_mm": "The house's width",
    "piece_mm": "A piece's width",
    "piece_height_mm": "A piece's height",
    "teams": "The teams",
    "pieces": "The pieces a side",
}


MAX_NAME_LENGTH = 60


class Mount(Protocol):
    """What set-up asks of the camera. Any thread may call these."""

    def picture(self) -> Picture | None:
        """The newest frame, as live play sees it."""

    def resettle(self) -> None:
        """Find exposure and focus again."""

    def relocate(self) -> None:
        """Forget the board, and look for it afresh."""


class _Game(BaseModel):
    game: Literal["coin", "table"]


class _Taps(BaseModel):
    what: Correction
    taps: list[tuple[FiniteFloat, FiniteFloat]] = Field(max_length=24)


class _Described(BaseModel):
    teams: tuple[str, str] | None = None
    pieces: int | None = None
    house_mm: Length | None = None
    piece_mm: Length | None = None
    piece_height_mm: Length | None = None


class _Named(BaseModel):
    name: Name

    @field_validator("name")
    @classmethod
    def _fits(cls, name: str) -> str:
        if not 0 < len(name) <= MAX_NAME_LENGTH:
            raise Invalid(f"Give the board a name of up to {MAX_NAME_LENGTH} letters.", field="name")
        return name


class _Saving(_Described, _Named):
    replaces: Name | None = None  # the saved board that is being set up again


def setup_plugin(boards: Boards, mount: Mount) -> Plugin:
    blueprint = Blueprint("setup", __name__)
    routes = _Routes(boards, mount)
    blueprint.add_url_rule("/setup", "page", lambda: render_template("setup.html"))
    blueprint.get(f"{API}/setup/boards")(routes.saved)
    blueprint.get(f"{API}/setup/boards/picture.jpg")(routes.saved_picture)
    blueprint.post(f"{API}/setup/boards/remove")(routes.remove)
    blueprint.post(f"{API}/setup/boards/confirm")(routes.confirm)
    blueprint.get(f"{API}/setup/picture.jpg")(routes.live_picture)
    blueprint.post(f"{API}/setup/aim")(routes.aim)
    blueprint.post(f"{API}/setup/focus")(routes.focus)
    blueprint.post(f"{API}/setup/drafts")(routes.hold)
    blueprint.get(f"{API}/setup/drafts/<draft_id>/picture.jpg")(routes.held_picture)
    for action in (routes.correct, routes.undo, routes.pieces, routes.save):
        blueprint.post(f"{API}/setup/drafts/<draft_id>/{action.__name__}")(action)
    return Plugin(
        blueprint,
        notice="setup_notice.html",
        script="setup/notice.js",
        links=(("Set up the camera", "/setup"),),
    )


class _Routes:
    """There is one camera, so there is one draft. A second screen that starts set-up takes it over."""

    def __init__(self, boards: Boards, mount: Mount) -> None:
        self._boards, self._mount = boards, mount
        self._drafts: dict[str, Draft] = {}

    def saved(self) -> Json:
        return {"boards": [_saved_json(saved_board) for saved_board in self._boards.shelf.all()]}

    def saved_picture(self) -> Response:
        bgr = self._saved_board(request.args.get("name", "")).picture()
        return _jpeg(bgr) if bgr is not None else abort(404, "This board has no picture.")

    def remove(self) -> Json:
        saved_board = self._saved_board(read_body(_Named).name)
        self._store(lambda: self._boards.shelf.remove(saved_board), self._boards.on_table)
        return self.saved()

    def confirm(self) -> Json:
        self._boards.confirm_size(self._saved_board(read_body(_Named).name))
        return {}

    def live_picture(self) -> Response:
        """For `shotrock doctor`, which cannot open a camera that the server holds."""
        return _jpeg(self._picture().bgr)

    def aim(self) -> Json:
        return _draft_json(self._look_for_board())

    def focus(self) -> Json:
        self._mount.resettle()
        return {}

    def hold(self) -> Json:
        draft_id, draft = secrets.token_hex(8), self._look_for_board()
        self._drafts = {draft_id: draft}
        return {"id": draft_id, **_draft_json(draft)}

    def held_picture(self, draft_id: str) -> Response:
        return _jpeg(self._draft(draft_id).picture.bgr)

    def correct(self, draft_id: str) -> Json:
        draft, body = self._draft(draft_id), read_body(_Taps)
        corrected = current_session().worker.run(lambda: draft.corrected(body.what, body.taps))
        return self._keep(draft_id, corrected)

    def undo(self, draft_id: str) -> Json:
        draft = self._draft(draft_id)
        return self._keep(draft_id, draft.before or draft)

    def pieces(self, draft_id: str) -> Json:
        """The pieces in view now, and how well they are measured. Teams that are not given are learnt."""
        draft, body = self._draft(draft_id), read_body(_Described)
        config, picture = _described(draft, body), self._picture()
        config = config if body.teams else replace(config, teams=None)
        position = current_session().worker.run(lambda: draft.pieces_in(picture, config))
        if position is None:
            abort(409, "The board is not known yet; go back a step, and mark the house.")
        camera, shape, accuracy = position.board.camera, position.shape, accuracy_of(position)
        rim = circle_points(24, shape.radius)
        return {
            "pieces": [
                {
                    "colour": piece.colour,
                    "outline": _pixels(camera.to_image(piece.at + rim, shape.height / 2)),
                }
                for piece in position.pieces
            ],
            "teams": sorted({piece.colour for piece in position.pieces}),
            "sizes": _sizes_sentence(config),
            "accuracy": accuracy and accuracy.sentence(config),
            "doubt": current_session().worker.run(lambda: draft.doubt_about_sizes(picture, config)),
        }

    def save(self, draft_id: str) -> Json:
        draft, body = self._draft(draft_id), read_body(_Saving)
        config, mounting = _described(draft, body), draft.mounting()
        if mounting is None:
            abort(409, "The board is not known yet; go back, and mark the house.")
        replaced = self._boards.shelf.named(body.replaces) if body.replaces else None
        old = replaced or self._boards.shelf.named(body.name)
        # A calibration, and what players have taught, outlast a new set-up.
        old_profile = old.profile if old else None
        taught = old_profile or current_session().snapshot.setup_for(config.rules)
        profile = Profile(
            name=body.name,
            game=config.rules.name,
            teams=config.teams,
            pieces=config.pieces,
            house_mm=config.house_mm,
            piece_mm=config.piece_mm,
            piece_height_mm=config.piece_height_mm,
            lens=old_profile.lens if old_profile else None,
            team_samples=taught.team_samples,
            ignored_spots=taught.ignored_spots,
            mounting=mounting,
        )
        self._store(lambda: self._boards.shelf.save(profile, draft.picture.bgr, replaced), body.name)
        return self.saved()

    def _store(self, change: Callable[[], None], on_table: str | None) -> None:
        try:
            change()
        except OSError as error:
            folder = self._boards.shelf.folder
            raise RecordError(f"The board could not be saved in {folder}: {error.strerror}.") from error
        self._boards.shelf_changed(on_table)
        self._mount.relocate()

    def _look_for_board(self) -> Draft:
        session, picture = current_session(), self._picture()
        config = session.snapshot.setup_for(parse_table_config(game=read_body(_Game).game).rules)
        return session.worker.run(lambda: Draft.of(picture, config))

    def _picture(self) -> Picture:
        return self._mount.picture() or abort(409, "The camera has no picture just now.")

    def _saved_board(self, name: str) -> SavedBoard:
        return self._boards.shelf.named(name) or abort(404, "There is no board of that name.")

    def _draft(self, draft_id: str) -> Draft:
        return self._drafts.get(draft_id) or abort(410, "Set-up was started again elsewhere; go back to Aim.")

    def _keep(self, draft_id: str, draft: Draft) -> Json:
        if draft_id in self._drafts:
            self._drafts = {draft_id: draft}
        return {"id": draft_id, **_draft_json(draft)}


def _described(draft: Draft, body: _Described) -> TableConfig:
    try:
        given = body.model_dump(include=set(_Described.model_fields))
        return parse_table_config(game=draft.setup.rules.name, **given)
    except ConfigError as fault:
        mistake = fault.mistake
        if "does not suit" in mistake:  # its numbers are millimetres, which the player may not have typed
            mistake = "does not suit the size above it; check that both are in the same unit"
        raise Invalid(f"{FIELD_NAMES[fault.setting]} {mistake}.", field=fault.setting) from None


def _sizes_sentence(config: TableConfig) -> str | None:
    """What will be saved, whichever unit it was typed in."""
    sizes = (
        ("house {} wide", config.house_mm),
        ("pieces {} wide", config.piece_mm),
        ("pieces {} high", config.piece_height_mm),
    )
    said = ", ".join(words.format(f"{round(mm, 1):g} mm") for words, mm in sizes if mm)
    return f"{said.capitalize()}." if said else None


def _jpeg(bgr: Image) -> Response:
    return Response(encode_jpeg(bgr, quality=92), mimetype="image/jpeg")


def _pixels(pixels: Floats) -> object:
    return pixels.round(1).tolist()


def _board_json(board: Board) -> Json:
    return {
        "button": board.camera.button_px,
        "rings": [_pixels(board.camera.to_image(circle_points(72, radius))) for radius in board.ring_radii],
        "marks": [{"kind": one.kind, "outline": _pixels(one.pixels)} for one in drawn_marks(board)],
    }


def _draft_json(draft: Draft) -> Json:
    bgr = draft.picture.bgr
    return {
        "size": (bgr.shape[1], bgr.shape[0]),
        "board": draft.board and _board_json(draft.board),
        "advice": [asdict(advice) for advice in advise(bgr, draft.board, draft.setup.rules)],
        "can_undo": draft.before is not None,
    }


def _saved_json(saved_board: SavedBoard) -> Json:
    described = (
        saved_board.profile.model_dump(exclude={"lens", "mounting", "team_samples", "ignored_spots"})
        if saved_board.profile
        else {}
    )
    return described | {
        "name": saved_board.name,
        "fault": saved_board.fault,
        "has_picture": saved_board.picture_path.is_file(),
    }
