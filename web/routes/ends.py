"""The routes that show one end: its evidence, its shots, its photo and its report."""

from flask import Blueprint, Response, abort, request

from scorer.images.decode import MAX_BYTES, PictureError, read_picture
from scorer.rules.allowed import NotFound, check_recorded
from scorer.storage.report import Report, describe, read_report, write_report
from scorer.storage.serialisers import Json, end_json, game_json
from web.guard import takes
from web.site import API, current_session, download

blueprint = Blueprint("ends", __name__, url_prefix=API)

END = "/games/<game_id>/ends/<int:end>"


@blueprint.get(END)
def show(game_id: str, end: int) -> Json:
    session = current_session()
    record = session.record(game_id)
    check_recorded(record.game, end)
    evidence = record.game.ends[end - 1].evidence
    has_report = session.attachments.frames.has(evidence.frames if evidence else None)
    return end_json(record.game, record.entries, end) | {"has_report": has_report}


@blueprint.put(f"{END}/picture")
@takes(MAX_BYTES)
def attach_photo(game_id: str, end: int) -> Json:
    session, stream = current_session(), request.stream
    try:
        game = session.worker.run(lambda: session.attach_photo(game_id, end, read_picture(stream.read())))
    except PictureError as fault:
        abort(422, fault.message)
    return game_json(game)


@blueprint.get("/pictures/<name>")
def kept_picture(name: str) -> Response:
    return _jpeg(current_session().pictures.read(name))


@blueprint.get(f"{END}/report.zip")
def report(game_id: str, end: int) -> Response:
    content = write_report(_report(game_id, end))
    return download(content, "application/zip", f"shotrock-report-{game_id}-end-{end}.zip")


@blueprint.get(f"{END}/report")
def report_preview(game_id: str, end: int) -> Json:
    found = _report(game_id, end)
    return describe(found) | {
        "files": [{"name": name, "bytes": len(file)} for name, file in found.files.items()]
    }


@blueprint.get(f"{END}/report/<name>.jpg")
def report_frame(game_id: str, end: int, name: str) -> Response:
    return _jpeg(_report(game_id, end).files.get(f"{name}.jpg"), is_lasting=False)


def _report(game_id: str, number: int) -> Report:
    session = current_session()
    game = session.game(game_id)
    check_recorded(game, number)
    end = game.ends[number - 1]
    if end.evidence is None:
        raise NotFound(f"Nothing was measured in end {number}, so there is no call to report.")
    content = session.attachments.frames.read(end.evidence.frames or "")
    if content is None:
        raise NotFound(f"The pictures of end {number} were deleted to save space, so it has no report.")
    return read_report(content).of_end(end)


def _jpeg(content: bytes | None, *, is_lasting: bool = True) -> Response:
    if content is None:
        abort(404, "That picture is no longer kept.")
    headers = {"Cache-Control": "private, max-age=3600"} if is_lasting else {}
    return Response(content, mimetype="image/jpeg", headers=headers)
