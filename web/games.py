"""The routes that play, list, export and import games."""

import json
from functools import lru_cache

from flask import Blueprint, Response, abort, request

from scorer.record.exchange import export_csv, export_json, read_export
from scorer.record.shapes import Json, game_json, summary_json
from scorer.rules import events as e
from scorer.table import NotFound, Table
from web import bodies
from web.guard import joined_only
from web.measure_pictures import photo
from web.site import API, current_site, current_table, read_body

blueprint = Blueprint("games", __name__, url_prefix=API)

PAGE_LENGTH = 20
LONGEST_PAGE = 100
IMPORT_BYTES = 50_000_000  # about 3,000 filmed games


@blueprint.post("/games")
def start() -> tuple[Json, int, dict[str, str]]:
    body = read_body(bodies.NewGame)
    game = current_table().start(body.terms(), if_revision=body.if_revision)
    return game_json(game), 201, {"Location": f"{API}/games/{game.id}"}


@blueprint.get("/games")
def history() -> Response:
    limit = request.args.get("limit", str(PAGE_LENGTH))
    if limit not in map(str, range(1, LONGEST_PAGE + 1)):
        abort(400, f'"limit" is a whole number from 1 to {LONGEST_PAGE}.')
    table = current_table()
    games = table.history(int(limit) + 1, request.args.get("before"))
    page = ",".join(_summary_text(table, game.id, game.revision) for game in games[: int(limit)])
    more = json.dumps(len(games) > int(limit))
    return Response(f'{{"games":[{page}],"more":{more}}}', mimetype="application/json")


@lru_cache(LONGEST_PAGE)
def _summary_text(table: Table, game_id: str, _revision: int) -> str:
    """Encoded once for each revision, so that a full page costs little more than one game."""
    return json.dumps(summary_json(table.game(game_id)))


@blueprint.get("/games/<game_id>")
def show(game_id: str) -> Json:
    return game_json(current_table().game(game_id))


@blueprint.post("/games/<game_id>/ends")
def record_end(game_id: str) -> Json:
    body = read_body(bodies.NewEnd)
    picture = _keep_photo(body.measurement, game_id, body.end) if body.measurement else None
    return _apply(game_id, body, e.EndScored(body.end, body.team, body.points, picture=picture))


@blueprint.put("/games/<game_id>/ends/<int:end>")
def correct_end(game_id: str, end: int) -> Json:
    body = read_body(bodies.Score)
    return _apply(game_id, body, e.EndCorrected(end, body.team, body.points))


@blueprint.put("/games/<game_id>/ends/<int:end>/first")
def name_starter(game_id: str, end: int) -> Json:
    body = read_body(bodies.ForTeam)
    return _apply(game_id, body, e.StarterNamed(end, body.team))


@blueprint.put("/games/<game_id>/ends/<int:end>/shots")
def correct_shots(game_id: str, end: int) -> Json:
    body = read_body(bodies.Shots)
    return _apply(game_id, body, e.ShotsCorrected(end, body.shots))


@blueprint.post("/games/<game_id>/ends/<int:end>/replay")
def replay_end(game_id: str, end: int) -> Json:
    return _apply(game_id, read_body(bodies.Write), e.EndReplayed(end))


@blueprint.post("/games/<game_id>/ends/<int:end>/calls")
def make_call(game_id: str, end: int) -> Json:
    body = read_body(bodies.NewCall)
    return _apply(game_id, body, e.CallMade(end, body.kind, body.team, answer=body.answer, by="player"))


@blueprint.put("/games/<game_id>/calls/<int:call>")
def answer_call(game_id: str, call: int) -> Json:
    body = read_body(bodies.CallAnswer)
    return _apply(game_id, body, e.CallAnswered(call, body.answer))


@blueprint.post("/games/<game_id>/opening-draw")
def decide_draw(game_id: str) -> Json:
    body = read_body(bodies.ForTeam)
    return _apply(game_id, body, e.DrawWon(body.team))


@blueprint.put("/games/<game_id>/names")
def rename(game_id: str) -> Json:
    body = read_body(bodies.Names)
    return _apply(game_id, body, e.Renamed(body.names))


@blueprint.post("/games/<game_id>/concede")
def concede(game_id: str) -> Json:
    body = read_body(bodies.ForTeam)
    return _apply(game_id, body, e.Conceded(body.team))


@blueprint.post("/games/<game_id>/undo")
def undo(game_id: str) -> Json:
    return _apply(game_id, read_body(bodies.Write), e.Undone())


@blueprint.post("/games/<game_id>/resume")
def resume(game_id: str) -> Json:
    current_table().show(game_id, if_revision=read_body(bodies.Write).if_revision)
    return show(game_id)


@blueprint.post("/practice")
def practise() -> Json:
    current_table().show(None, if_revision=read_body(bodies.Write).if_revision)
    return {}


@blueprint.get("/pictures/<name>")
@joined_only
def kept_picture(name: str) -> Response:
    jpeg = current_table().pictures.read(name)
    if jpeg is None:
        abort(404, "That picture is no longer kept.")
    return Response(jpeg, mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=3600"})


@blueprint.get("/export.json")
def export_as_json() -> Response:
    return _download(export_json(current_table().records()), "application/json", "json")


@blueprint.get("/export.csv")
def export_as_csv() -> Response:
    return _download(export_csv(game for game, _ in current_table().records()), "text/csv", "csv")


@blueprint.post("/import")
def import_games() -> Json:
    request.max_content_length = IMPORT_BYTES
    is_form = request.mimetype == "multipart/form-data"
    if is_form and "file" not in request.files:
        abort(400, 'Send the export as the body, or as the form field "file".')
    games = read_export(request.files["file"].read() if is_form else request.get_data())
    imported = current_table().adopt(games)
    return {"imported": imported, "already_here": len(games) - imported}


def _apply(game_id: str, body: bodies.Write, event: e.Event) -> Json:
    return game_json(current_table().apply(game_id, event, if_revision=body.if_revision))


def _keep_photo(measurement_id: str, game_id: str, end: int) -> str | None:
    try:
        measurement = current_site().measurements.get(measurement_id)
    except NotFound:
        return None  # after a restart the photo is gone, and the score still stands
    measurement.check_is_for(game_id, end)
    return current_table().pictures.keep(photo(measurement.picture))


def _download(text: str, mimetype: str, suffix: str) -> Response:
    name = f"shotrock-{current_table().clock.now()[:10]}.{suffix}"
    return Response(
        text, mimetype=mimetype, headers={"Content-Disposition": f'attachment; filename="{name}"'}
    )
