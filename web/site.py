"""What the app is handed, and how its routes reach it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from flask import Blueprint, Response, abort, current_app, request
from pydantic import BaseModel, ValidationError

from scorer.images.picture import Picture
from scorer.position import Position
from scorer.session import Invalid, Session
from scorer.session.measurements import Measurements
from scorer.storage.codec import first_fault
from web.auth import Access

Model = TypeVar("Model", bound=BaseModel)

API = "/api/v1"


class CameraView(Protocol):
    """All that the app may ask of a camera. Any thread may call these."""

    def preview(self) -> bytes | None:
        """The newest frame as a small JPEG; None when there is no picture."""

    def still(self) -> Picture | None:
        """A fresh picture at full resolution; None when there is none."""

    def read_still(self, still: Picture) -> Position | None:
        """The position in a still as live play knows it; None if it does not know this board."""

    def consent(self, allowed: bool) -> None:
        """The players' answer to "may shotrock use this webcam?"."""


@dataclass(frozen=True)
class Plugin:
    """An optional part of the site. Its routes are guarded like all others."""

    blueprint: Blueprint | None = None
    panel: str | None = None  # a template, shown beside the score
    notice: str | None = None  # a template, shown above it
    script: str | None = None  # an ES module in static/, run on the scoreboard
    stylesheet: str | None = None  # in static/, loaded on every page
    links: tuple[tuple[str, str], ...] = ()  # (label, path), for the menu
    welcome: str | None = None  # a template, shown with the choice of games


@dataclass(frozen=True)
class Site:
    session: Session
    access: Access
    camera: CameraView | None
    plugins: Sequence[Plugin]
    is_own_host: Callable[[str], bool]
    measurements: Measurements


def current_site() -> Site:
    site: Site = current_app.extensions["shotrock"]
    return site


def current_session() -> Session:
    return current_site().session


def read_body(model: type[Model]) -> Model:
    """The request's JSON. Anything else ends the request, with one sentence that names the field."""
    content = request.get_data()
    if content and not request.is_json:
        abort(415, "Send JSON, with the header Content-Type: application/json.")
    try:
        return model.model_validate_json(content.removeprefix(b"\xef\xbb\xbf") or b"{}")
    except ValidationError as error:
        field, message = first_fault(error)
        raise Invalid(message.replace("It must", "The body must"), field=field or None) from error


def download(content: str | bytes | Iterator[bytes], mimetype: str, name: str) -> Response:
    """`name` is ours, and never holds a user's text."""
    return Response(
        content, mimetype=mimetype, headers={"Content-Disposition": f'attachment; filename="{name}"'}
    )
