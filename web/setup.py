"""Setting a camera and a board up from the tablet.

These routes serve shotrock's own page and commands, and are not part of the public API.
"""

import secrets
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Annotated, Any, Literal, Protocol

import cv2
from flask import Blueprint, Response, abort, render_template, request
from pydantic import BaseModel, Field, FiniteFloat

from calibration.arrays import Floats, Image
from calibration.board import Board
from calibration.profile import Profile
from scorer.describing import SetupError, describe_table
from scorer.mounting.accuracy import accuracy_of
from scorer.mounting.advice import advise
from scorer.mounting.boards import Boards
from scorer.mounting.draft import Correction, Draft
from scorer.mounting.outline import circle, drawn_marks
from scorer.mounting.shelf import Kept
from scorer.mounting.tapping import BadTaps
from scorer.pictures.picture import Picture
from scorer.record.codec import RecordError
from scorer.setup import Setup
from web.bodies import Name
from web.guard import joined_only
from web.site import API, Plugin, current_table, read_body

Json = dict[str, Any]
Length = Annotated[str, Field(max_length=40)]

FIELD_NAMES = {
    "house_mm": "The house's width",
    "piece_mm": "A piece's width",
    "piece_height_mm": "A piece's height",
    "teams": "The teams",
    "pieces": "The pieces a side",
}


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
    name: Name = Field(min_length=1, max_length=60)


class _Saving(_Described, _Named):
    pass


def setup_plugin(boards: Boards, mount: Mount) -> Plugin:
    blueprint = Blueprint("setup", __name__)
    routes = _Routes(boards, mount)
    blueprint.add_url_rule("/setup", "page", lambda: render_template("setup.html"))
    blueprint.get(f"{API}/setup/boards")(joined_only(routes.saved))
    blueprint.get(f"{API}/setup/boards/picture.jpg")(joined_only(routes.saved_picture))
    blueprint.post(f"{API}/setup/boards/remove")(routes.remove)
    blueprint.get(f"{API}/setup/picture.jpg")(joined_only(routes.live_picture))
    blueprint.post(f"{API}/setup/aim")(routes.aim)
    blueprint.post(f"{API}/setup/focus")(routes.focus)
    blueprint.post(f"{API}/setup/drafts")(routes.hold)
    blueprint.get(f"{API}/setup/drafts/<draft_id>/picture.jpg")(joined_only(routes.held_picture))
    for action in (routes.correct, routes.undo, routes.pieces, routes.save):
        blueprint.post(f"{API}/setup/drafts/<draft_id>/{action.__name__}")(action)
    return Plugin(
        blueprint,
        notice="setup_notice.html",
        script="setup-notice.js",
        links=(("Set up the camera", "/setup"),),
    )


class _Routes:
    """There is one camera, so there is one draft. A second screen that starts set-up takes it over."""

    def __init__(self, boards: Boards, mount: Mount) -> None:
        self._boards, self._mount = boards, mount
        self._drafts: dict[str, Draft] = {}

    def saved(self) -> Json:
        return {"boards": [_kept_json(kept) for kept in self._boards.shelf.all()]}

    def saved_picture(self) -> Response:
        bgr = self._kept(request.args.get("name", "")).picture()
        return _jpeg(bgr) if bgr is not None else abort(404, "This board has no picture.")

    def remove(self) -> Json:
        kept = self._kept(read_body(_Named).name)
        self._store(lambda: self._boards.shelf.remove(kept), self._boards.on_table)
        return self.saved()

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
        try:
            return self._keep(
                draft_id, current_table().worker.run(lambda: draft.corrected(body.what, body.taps))
            )
        except BadTaps as fault:
            abort(400, str(fault))

    def undo(self, draft_id: str) -> Json:
        draft = self._draft(draft_id)
        return self._keep(draft_id, draft.before or draft)

    def pieces(self, draft_id: str) -> Json:
        """The pieces in view now, and how well they are measured. Teams that are not given are learnt."""
        draft, body = self._draft(draft_id), read_body(_Described)
        setup, picture = _described(draft, body), self._picture()
        setup = setup if body.teams else replace(setup, teams=None)
        position = current_table().worker.run(lambda: draft.pieces_in(picture, setup))
        if position is None:
            abort(409, "The board is not known yet; go back a step, and mark the house.")
        camera, shape, accuracy = position.board.camera, position.shape, accuracy_of(position)
        rim = circle(shape.radius, 24)
        return {
            "pieces": [
                {
                    "colour": piece.colour,
                    "outline": _pixels(camera.to_image(piece.at + rim, shape.height / 2)),
                }
                for piece in position.pieces
            ],
            "teams": sorted({piece.colour for piece in position.pieces}),
            "accuracy": accuracy and accuracy.sentence(setup),
            "doubt": current_table().worker.run(lambda: draft.doubt_about_sizes(picture, setup)),
        }

    def save(self, draft_id: str) -> Json:
        draft, body = self._draft(draft_id), read_body(_Saving)
        setup, mounting = _described(draft, body), draft.mounting()
        if mounting is None:
            abort(409, "The board is not known yet; go back, and mark the house.")
        old = self._boards.shelf.named(body.name)
        profile = Profile(
            name=body.name,
            game=setup.rules.name,
            teams=setup.teams,
            pieces=setup.pieces,
            house_mm=setup.house_mm,
            piece_mm=setup.piece_mm,
            piece_height_mm=setup.piece_height_mm,
            lens=old.profile.lens if old and old.profile else None,  # a calibration outlasts a new set-up
            mounting=mounting,
        )
        self._store(lambda: self._boards.shelf.save(profile, draft.picture.bgr), body.name)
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
        table, picture = current_table(), self._picture()
        setup = table.snapshot.setup_for(describe_table(game=read_body(_Game).game).rules)
        return table.worker.run(lambda: Draft.of(picture, setup))

    def _picture(self) -> Picture:
        return self._mount.picture() or abort(409, "The camera has no picture just now.")

    def _kept(self, name: str) -> Kept:
        return self._boards.shelf.named(name) or abort(404, "There is no board of that name.")

    def _draft(self, draft_id: str) -> Draft:
        return self._drafts.get(draft_id) or abort(410, "Set-up was started again elsewhere; go back to Aim.")

    def _keep(self, draft_id: str, draft: Draft) -> Json:
        if draft_id in self._drafts:
            self._drafts = {draft_id: draft}
        return {"id": draft_id, **_draft_json(draft)}


def _described(draft: Draft, body: _Described) -> Setup:
    try:
        given = body.model_dump(include=set(_Described.model_fields))
        return describe_table(game=draft.setup.rules.name, **given)
    except SetupError as fault:
        mistake = fault.mistake.replace("in millimetres", "in the same unit")
        abort(400, f"{FIELD_NAMES[fault.setting]} {mistake}.")


def _jpeg(bgr: Image) -> Response:
    return Response(
        cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, 92))[1].tobytes(), mimetype="image/jpeg"
    )


def _pixels(pixels: Floats) -> object:
    return pixels.round(1).tolist()


def _board_json(board: Board) -> Json:
    return {
        "button": board.camera.button_px,
        "rings": [_pixels(board.camera.to_image(circle(radius))) for radius in board.ring_radii],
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


def _kept_json(kept: Kept) -> Json:
    described = kept.profile.model_dump(exclude={"lens", "mounting"}) if kept.profile else {}
    return described | {"name": kept.name, "fault": kept.fault, "has_picture": kept.picture_path.is_file()}
