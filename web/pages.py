"""The pages. Each is a shell that its script fills from the API."""

from flask import Blueprint, render_template

blueprint = Blueprint("pages", __name__)


@blueprint.get("/")
def scoreboard() -> str:
    return render_template("scoreboard.html", display=False)


@blueprint.get("/display")
def display() -> str:
    return render_template("scoreboard.html", display=True)


@blueprint.get("/measure")
def measure() -> str:
    return render_template("measure.html")


@blueprint.get("/history")
def history() -> str:
    return render_template("history.html")
