"""The scoreboard for any browser: drawn here, with forms and no script."""

from typing import TypeVar, get_args

from flask import Blueprint, Response, make_response, redirect, render_template, request
from pydantic import BaseModel, ValidationError

from scorer.rules import events as e
from scorer.rules.ruleset import Colour
from scorer.session import Invalid, Refused
from scorer.storage.codec import first_fault
from scorer.storage.serialisers import game_json
from web import schemas
from web.guard import admit, is_joined, open_to_all
from web.site import current_session, current_site

Model = TypeVar("Model", bound=BaseModel)

blueprint = Blueprint("basic", __name__, url_prefix="/basic")

WHO = "someone on the simple scoreboard"


@blueprint.get("")
@open_to_all
def scoreboard(fault: str = "") -> str:
    game = current_session().snapshot.game
    return render_template("basic.html", game=game and game_json(game), is_joined=is_joined(), fault=fault)


@blueprint.get("/<any(new, join):form>")
@open_to_all
def form_page(form: str, fault: str = "") -> str:
    """These do not refresh, so that nothing typed is lost."""
    game = current_session().snapshot.game
    form = form if is_joined() else "join"
    return render_template(
        "basic.html", game=game and game_json(game), form=form, colours=get_args(Colour), fault=fault
    )


@blueprint.errorhandler(Refused)
def refused(refusal: Refused) -> tuple[str, int]:
    form = request.path.rpartition("/")[2]
    return form_page(form, str(refusal)) if form in ("new", "join") else scoreboard(str(refusal)), 400


@blueprint.post("/join")
@open_to_all
def join() -> Response:
    if not current_site().access.is_pin(request.form.get("pin", ""), request.remote_addr or ""):
        raise Invalid("That is not this table's PIN.")
    return admit(_back())


@blueprint.post("/new")
def start() -> Response:
    given = request.form
    teams = [{"colour": given.get(f"colour{n}"), "name": given.get(f"name{n}")} for n in (1, 2)]
    body = _checked(schemas.NewGame, teams=teams, first=given.get("colour1"), ends=given.get("ends", 0, int))
    current_session().start(body.terms(), if_game=body.if_game)
    return _back()


@blueprint.post("/games/<game_id>/ends/<int:end>")
def score(game_id: str, end: int) -> Response:
    """The next end's, or a provisional one's."""
    body = _checked(schemas.Score, points=request.form.get("points", None, int))
    is_recorded = end <= len(current_session().game(game_id).ends)
    return _apply(
        game_id, (e.EndCorrected if is_recorded else e.EndScored)(end, body.team, body.points, who=WHO)
    )


@blueprint.post("/games/<game_id>/first")
def name_starter(game_id: str) -> Response:
    game, team = current_session().game(game_id), _checked(schemas.ForTeam).team
    is_drawing = game.in_opening_draw and not game.draw_winner
    return _apply(game_id, e.DrawWon(team) if is_drawing else e.StarterNamed(game.next_end or 0, team))


@blueprint.post("/games/<game_id>/undo")
def undo(game_id: str) -> Response:
    return _apply(game_id, e.Undone(who=WHO))


def _checked(model: type[Model], **typed: object) -> Model:
    try:
        return model.model_validate({**request.form.to_dict(), **typed})
    except ValidationError as error:
        raise Invalid(first_fault(error)[1]) from error


def _apply(game_id: str, event: e.Event) -> Response:
    """A camera's shots move the revision on, so a form names the last step that it showed."""
    game = current_session().game(game_id)
    if request.args.get("step", None, int) != (game.last_step_revision or 0):
        raise Invalid("The game has just changed, so that tap was not used. Look again.")
    current_session().apply(game_id, event, if_revision=game.revision)
    return _back()


def _back() -> Response:
    return make_response(redirect("/basic", 303))
