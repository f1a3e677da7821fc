"""The routes that give players' figures, and rename players."""

from collections import Counter

from flask import Blueprint, request

from scorer.rules.terms import name_key
from scorer.storage.serialisers import OUTCOMES, Json, counts_json
from web import schemas
from web.site import API, current_session, read_body

blueprint = Blueprint("players", __name__, url_prefix=API)


@blueprint.get("/players")
def players() -> Json:
    listed = _most_games_first(current_session().players())
    return {"players": [{"name": name} | counts_json(counts) for name, counts in listed]}


@blueprint.get("/player")
def player() -> Json:
    """The name is in the query, since a path cannot hold every name."""
    return _player_json(request.args.get("name", ""))


@blueprint.post("/player/rename")
def rename() -> Json:
    body = read_body(schemas.NewName)
    current_session().rename_player(body.name, body.to)
    return _player_json(body.to)


def _player_json(name: str) -> Json:
    totals = current_session().player(name)
    return {
        "name": totals.name,
        **counts_json(sum(totals.by_game.values(), Counter())),
        "by_game": [
            {"game": kind, **counts_json(counts), "recent_stops": totals.stops.get(kind, [])}
            for kind, counts in _most_games_first(totals.by_game)
        ],
        "against": [
            {"name": name} | {outcome: counts[outcome] for outcome in OUTCOMES}
            for name, counts in _most_games_first(totals.against)
        ],
    }


def _most_games_first(counts: dict[str, Counter[str]]) -> list[tuple[str, Counter[str]]]:
    return sorted(counts.items(), key=lambda item: (-item[1]["games"], name_key(item[0])))
