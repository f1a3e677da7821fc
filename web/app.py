"""The app, put together."""

import mimetypes
from collections.abc import Iterable, Sequence

from flask import Flask, Response, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException

from scorer.record.codec import RecordError
from scorer.table import Busy, Conflict, NotFound, Refused, Table
from web import camera as camera_routes
from web import games, guard, join, measure, pages
from web.access import Access, TooManyGuesses
from web.hosts import own_hosts
from web.site import API, CameraView, Plugin, Site
from web.stream import state_routes

BODY_BYTES = 100_000  # routes that take files raise this for themselves
_STATUS: dict[type[Exception], int] = {NotFound: 404, Conflict: 409, Busy: 429, TooManyGuesses: 429}
_PLAINER = {
    404: "There is nothing at this address.",
    405: "This address does not take that method.",
    500: "Something went wrong in shotrock; the games are safe, and its log says more.",
}


def create_app(
    table: Table,
    *,
    access: Access | None = None,
    camera: CameraView | None = None,
    plugins: Sequence[Plugin] = (),
    allowed_hosts: Iterable[str] = (),
) -> Flask:
    # Some Windows registries call .js plain text, which browsers refuse as a module.
    mimetypes.add_type("text/javascript", ".js")
    app = Flask("web")
    app.config["MAX_CONTENT_LENGTH"] = BODY_BYTES
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.extensions["shotrock"] = Site(table, access or Access(), camera, plugins, own_hosts(allowed_hosts))
    app.jinja_env.globals.update(plugins=plugins, has_camera=camera is not None)
    app.before_request(guard.check_request)
    app.after_request(guard.add_headers)
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(Refused, _refusal)
    app.register_error_handler(RecordError, lambda error: _error(str(error), 507))
    own = (
        pages.blueprint,
        games.blueprint,
        measure.blueprint,
        join.blueprint,
        camera_routes.blueprint,
        state_routes(table),
    )
    for blueprint in (*own, *(plugin.blueprint for plugin in plugins if plugin.blueprint)):
        app.register_blueprint(blueprint)
    return app


def _http_error(error: HTTPException) -> Response:
    status, message = error.code or 500, error.description or ""
    if status == 413:
        message = f"This is too large; the limit is {(request.max_content_length or 0) / 1e6:.3g} MB."
    elif message == type(error).description:
        message = _PLAINER.get(status, f"{error.name}.")
    response = _error(message, status)
    response.headers.extend((name, value) for name, value in error.get_headers() if name == "Allow")
    return response


def _refusal(error: Refused) -> Response:
    response = _error(str(error), _STATUS.get(type(error), 400))
    if isinstance(error, TooManyGuesses):
        response.headers["Retry-After"] = str(error.wait_s)
    return response


def _error(message: str, status: int) -> Response:
    if request.path.startswith(API) or "text/html" not in request.headers.get("Accept", ""):
        response = make_response(jsonify(error=message), status)
    else:
        response = make_response(render_template("error.html", message=message, status=status), status)
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response
