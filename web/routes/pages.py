"""The pages. Each is a shell that its script fills from the API."""

from flask import Blueprint, render_template

from scorer.rules.allowed import check_recorded
from web.guard import open_to_all
from web.site import current_session

blueprint = Blueprint("pages", __name__)


@blueprint.get("/")
@open_to_all
def scoreboard() -> str:
    return render_template("scoreboard.html", display=False)


@blueprint.get("/display")
@open_to_all
def display() -> str:
    return render_template("scoreboard.html", display=True)


@blueprint.get("/measure")
def measure() -> str:
    return render_template("measure.html")


@blueprint.get("/history")
def history() -> str:
    return render_template("history.html")


@blueprint.get("/games/<game_id>")
def game(game_id: str) -> str:
    current_session().game(game_id)  # so that a game that is not here gets a 404
    return render_template("game.html")


@blueprint.get("/games/<game_id>/ends/<int:number>")
def end(game_id: str, number: int) -> str:
    check_recorded(current_session().game(game_id), number)
    return render_template("end.html", end=number)


@blueprint.get("/players")
def players() -> str:
    return render_template("players.html")


@blueprint.get("/overlay")
@open_to_all
def overlay() -> str:
    return render_template("overlay.html")
