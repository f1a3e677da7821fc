"""What the app is handed, and how its routes reach it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

from flask import Blueprint, abort, current_app, request
from pydantic import BaseModel, ValidationError

from scorer.pictures.picture import Picture
from scorer.table import Table
from scorer.table.measuring import Measurements
from web.access import Access

Model = TypeVar("Model", bound=BaseModel)

API = "/api/v1"


class CameraView(Protocol):
    """All that the app may ask of a camera. Any thread may call these."""

    def preview(self) -> bytes | None:
        """The newest frame as a small JPEG; None when there is no picture."""

    def still(self) -> Picture | None:
        """A fresh picture at full resolution; None when there is none."""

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


@dataclass(frozen=True)
class Site:
    table: Table
    access: Access
    camera: CameraView | None
    plugins: Sequence[Plugin]
    is_own_host: Callable[[str], bool]
    measurements: Measurements = field(default_factory=Measurements)


def current_site() -> Site:
    site: Site = current_app.extensions["shotrock"]
    return site


def current_table() -> Table:
    return current_site().table


def read_body(model: type[Model]) -> Model:
    """The request's JSON. Anything else ends the request, with one sentence that names the field."""
    content = request.get_data()
    if content and not request.is_json:
        abort(415, "Send JSON, with the header Content-Type: application/json.")
    try:
        return model.model_validate_json(content.removeprefix(b"\xef\xbb\xbf") or b"{}")
    except ValidationError as error:
        abort(400, explain(error))


def explain(error: ValidationError) -> str:
    fault = error.errors()[0]
    field = ".".join(str(part) for part in fault["loc"])[:60]
    if not field:
        return "The body must be a JSON object."
    if fault["type"] == "missing":
        return f'"{field}" is missing.'
    if fault["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return f'"{field}" is not a known field.'
    cause = fault["msg"].removeprefix("Value error, ").rstrip(".")
    return f'"{field}" is wrong: {cause[:1].lower()}{cause[1:]}.'
