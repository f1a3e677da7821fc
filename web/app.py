"""The app, put together."""

import mimetypes
from collections.abc import Iterable, Sequence

from flask import Flask, Response, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException

from scorer.session import Busy, Conflict, NotFound, Refused, Session, Stale
from scorer.session.measurements import Measurements
from scorer.storage.attachments import is_disk_full
from scorer.storage.codec import DiskFull, RecordError
from web import guard
from web.auth import Access, TooManyGuesses
from web.hosts import own_hosts
from web.idempotency import Idempotency
from web.routes import basic, ends, exchange, games, join, measure, pages, players
from web.routes import camera as camera_routes
from web.routes.stream import state_routes
from web.routes.videos import video_routes
from web.site import API, CameraView, Plugin, Site

_STATUS = {NotFound: 404, Conflict: 409, Busy: 429, TooManyGuesses: 429}
_PLAINER = {
    404: "There is nothing at this address.",
    405: "This address does not take that method.",
    413: "A part of this form is too large.",
    500: "Something went wrong in shotrock; the games are safe, and its log says more.",
}


def create_app(
    session: Session,
    *,
    access: Access | None = None,
    camera: CameraView | None = None,
    plugins: Sequence[Plugin] = (),
    allowed_hosts: Iterable[str] = (),
) -> Flask:
    # Some Windows registries call .js plain text, which browsers refuse as a module.
    mimetypes.add_type("text/javascript", ".js")
    app = Flask("web")
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.extensions["shotrock"] = Site(
        session, access or Access(), camera, plugins, own_hosts(allowed_hosts), Measurements(session)
    )
    app.jinja_env.globals.update(plugins=plugins)
    app.before_request(guard.check_request)
    app.after_request(guard.add_headers)
    Idempotency().install(app)
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(Refused, _refusal)
    app.register_error_handler(RecordError, lambda error: _error(str(error), 507))
    app.register_error_handler(OSError, _disk_fault)
    own = (
        pages.blueprint,
        basic.blueprint,
        games.blueprint,
        ends.blueprint,
        players.blueprint,
        exchange.blueprint,
        measure.blueprint,
        join.blueprint,
        camera_routes.blueprint,
        state_routes(session),
        video_routes(session),
    )
    for blueprint in (*own, *(plugin.blueprint for plugin in plugins if plugin.blueprint)):
        app.register_blueprint(blueprint)
    return app


def _http_error(error: HTTPException) -> Response:
    status, message = error.code or 500, error.description or ""
    if message == type(error).description:
        message = _PLAINER.get(status, f"{error.name}.")
    response = _error(message, status)
    response.headers.extend((name, value) for name, value in error.get_headers() if name == "Allow")
    return response


def _refusal(error: Refused) -> Response:
    status = next((status for kind, status in _STATUS.items() if isinstance(error, kind)), 400)
    response = _error(str(error), status, field=error.field, stale=isinstance(error, Stale))
    if isinstance(error, TooManyGuesses):
        response.headers["Retry-After"] = str(error.wait_s)
    return response


def _disk_fault(error: OSError) -> Response:
    if not is_disk_full(error):
        raise error
    return _error(str(DiskFull()), 507)


def _error(message: str, status: int, **details: object) -> Response:
    if request.path.startswith(API) or "text/html" not in request.headers.get("Accept", ""):
        response = make_response(
            jsonify(error=message, **{name: value for name, value in details.items() if value}), status
        )
    else:
        response = make_response(render_template("error.html", message=message, status=status), status)
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response
