"""The routes that play and list games."""

from flask import Blueprint, abort, request

from scorer.rules import events as e
from scorer.rules.game import Game
from scorer.storage.serialisers import Json, game_json
from web import schemas
from web.site import API, current_session, current_site, read_body

blueprint = Blueprint("games", __name__, url_prefix=API)

DEFAULT_PAGE_LENGTH = 20
MAX_PAGE_LENGTH = 100


@blueprint.post("/games")
def start() -> tuple[Json, int, dict[str, str]]:
    body = read_body(schemas.NewGame)
    game = current_session().start(body.terms(), if_revision=body.if_revision, if_game=body.if_game)
    return game_json(game), 201, {"Location": f"{API}/games/{game.id}"}


@blueprint.get("/games")
def history() -> Json:
    given = request.args
    limit = given.get("limit", str(DEFAULT_PAGE_LENGTH))
    if limit not in map(str, range(1, MAX_PAGE_LENGTH + 1)):
        abort(400, f'"limit" is a whole number from 1 to {MAX_PAGE_LENGTH}.')
    games = current_session().history(
        int(limit) + 1, given.get("before"), player=given.get("player"), voided=given.get("voided") == "true"
    )
    return {"games": games[: int(limit)], "more": len(games) > int(limit)}


@blueprint.get("/games/<game_id>")
def show(game_id: str) -> Json:
    return game_json(current_session().game(game_id))


@blueprint.delete("/games/<game_id>")
def void(game_id: str) -> Json:
    body = read_body(schemas.Write)
    return game_json(current_session().set_voided(game_id, True, if_revision=body.if_revision))


@blueprint.post("/games/<game_id>/restore")
def restore(game_id: str) -> Json:
    body = read_body(schemas.Write)
    return game_json(current_session().set_voided(game_id, False, if_revision=body.if_revision))


@blueprint.post("/games/<game_id>/ends")
def record_end(game_id: str) -> Json:
    body = read_body(schemas.NewEnd)
    scored = e.EndScored(body.end, body.team, body.points, who=body.who)
    if not body.measurement:
        return _apply(game_id, body, scored)
    measurement = current_site().measurements.get(body.measurement)
    measurement.check_is_for(game_id, body.end)
    return _written(
        current_session().score_end(game_id, scored, measurement.reading, if_revision=body.if_revision)
    )


@blueprint.put("/games/<game_id>/ends/<int:end>")
def correct_end(game_id: str, end: int) -> Json:
    body = read_body(schemas.Score)
    return _apply(game_id, body, e.EndCorrected(end, body.team, body.points, who=body.who))


@blueprint.put("/games/<game_id>/ends/<int:end>/first")
def name_starter(game_id: str, end: int) -> Json:
    body = read_body(schemas.ForTeam)
    return _apply(game_id, body, e.StarterNamed(end, body.team))


@blueprint.put("/games/<game_id>/ends/<int:end>/shots")
def correct_shots(game_id: str, end: int) -> Json:
    body = read_body(schemas.Shots)
    return _apply(game_id, body, e.ShotsCorrected(end, body.shots))


@blueprint.post("/games/<game_id>/ends/<int:end>/replay")
def replay_end(game_id: str, end: int) -> Json:
    return _apply(game_id, read_body(schemas.Write), e.EndReplayed(end))


@blueprint.post("/games/<game_id>/ends/<int:end>/calls")
def make_call(game_id: str, end: int) -> Json:
    body = read_body(schemas.NewCall)
    return _apply(
        game_id, body, e.CallMade(end, body.kind, body.team, answer=body.answer, by="player", who=body.who)
    )


@blueprint.put("/games/<game_id>/calls/<int:call>")
def answer_call(game_id: str, call: int) -> Json:
    body = read_body(schemas.CallAnswer)
    return _apply(game_id, body, e.CallAnswered(call, body.answer))


@blueprint.post("/games/<game_id>/opening-draw")
def decide_draw(game_id: str) -> Json:
    body = read_body(schemas.ForTeam)
    return _apply(game_id, body, e.DrawWon(body.team))


@blueprint.put("/games/<game_id>/names")
def rename(game_id: str) -> Json:
    body = read_body(schemas.Names)
    return _apply(game_id, body, e.Renamed(body.names, players=body.players))


@blueprint.put("/games/<game_id>/set")
def change_set(game_id: str) -> Json:
    body, terms = read_body(schemas.Set), current_session().game(game_id).terms
    pieces = terms.pieces if body.pieces is None else body.pieces
    return _apply(game_id, body, e.TermsChanged(body.colours or terms.colours, pieces))


@blueprint.post("/games/<game_id>/concede")
def concede(game_id: str) -> Json:
    body = read_body(schemas.ForTeam)
    return _apply(game_id, body, e.Conceded(body.team))


@blueprint.post("/games/<game_id>/undo")
def undo(game_id: str) -> Json:
    body = read_body(schemas.Write)
    return _apply(game_id, body, e.Undone(who=body.who))


@blueprint.post("/games/<game_id>/resume")
def resume(game_id: str) -> Json:
    body = read_body(schemas.Switch)
    current_session().show(game_id, if_revision=body.if_revision, if_game=body.if_game)
    return show(game_id)


@blueprint.post("/practice")
def practise() -> Json:
    body = read_body(schemas.Switch)
    current_session().show(None, if_revision=body.if_revision, if_game=body.if_game)
    return {}


def _apply(game_id: str, body: schemas.Write, event: e.Event) -> Json:
    return _written(current_session().apply(game_id, event, if_revision=body.if_revision))


def _written(game: Game) -> Json:
    """A screen that was offline may not know that another game has taken the table."""
    shown = current_session().snapshot.game
    return game_json(game) | ({} if shown and shown.id == game.id else {"is_put_away": True})
