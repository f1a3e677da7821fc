"""The routes that export and import games."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import IO

from flask import Blueprint, Response, abort, request

from scorer.session.importing import import_export
from scorer.storage.archives import is_zip
from scorer.storage.export import export_csv, export_json, export_zip
from scorer.storage.importing import MAX_JSON_BYTES, MAX_ZIP_BYTES
from scorer.storage.serialisers import Json
from web.guard import takes
from web.site import API, current_session, download

blueprint = Blueprint("exchange", __name__, url_prefix=API)


@blueprint.get("/export.json")
def export_as_json() -> Response:
    return download(_games_json(), "application/json", _file_name("json"))


@blueprint.get("/export.csv")
def export_as_csv() -> Response:
    games = (record.game for record in current_session().records())
    return download(export_csv(games), "text/csv", _file_name("csv"))


@blueprint.get("/export.zip")
def export_with_pictures() -> Response:
    content = export_zip(_games_json(), current_session().attachments)
    return download(filter(None, content), "application/zip", _file_name("zip"))


@blueprint.post("/import")
@takes(MAX_ZIP_BYTES)
def import_games() -> Json:
    file = _upload()
    if (request.content_length or 0) > MAX_JSON_BYTES and not is_zip(file):
        limit = f"{MAX_JSON_BYTES // 10**6} MB"
        abort(413, f"A JSON export may have up to {limit}; import the export with pictures instead.")
    done = import_export(current_session(), file)
    answer = {"imported": done.imported, "already_here": done.already_here}
    return answer | {name: count for name, count in asdict(done).items() if count}


def _upload() -> IO[bytes]:
    """The file in which the server has stored it, since it is read twice."""
    if request.mimetype != "multipart/form-data":
        stored: IO[bytes] = request.environ["wsgi.input"]
        return stored
    if "file" not in request.files:
        abort(400, 'Send the export as the body, or as the form field "file".')
    return request.files["file"].stream


def _games_json() -> Iterator[bytes]:
    session = current_session()
    return export_json(session.records(), session.export_version())


def _file_name(suffix: str) -> str:
    return f"shotrock-{current_session().clock.now()[:10]}.{suffix}"
