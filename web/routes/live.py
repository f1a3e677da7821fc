"""The live panel, and the routes behind it."""

from typing import Annotated

from flask import Blueprint, Response, abort
from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictInt

from scorer.live.controller import SLOT, Follower
from scorer.rules.ruleset import Colour
from scorer.scoring.corrections import Action, Correction
from scorer.session import Conflict
from web.site import API, Plugin, current_session, read_body

Coordinate = Annotated[float, Field(allow_inf_nan=False)]


class _Pause(BaseModel):
    model_config = ConfigDict(extra="forbid")

    paused: StrictBool


class _Correction(BaseModel):
    model_config = ConfigDict(extra="forbid")

    action: Action
    piece: StrictInt | None = None
    colour: Colour | None = None
    at: tuple[Coordinate, Coordinate] | None = None
    than: StrictInt | None = None


def plugin(follower: Follower, *, is_demo: bool = False) -> Plugin:
    blueprint = Blueprint("live", __name__, url_prefix=f"{API}/live")

    def shown() -> dict[str, object]:
        return {SLOT: current_session().snapshot.slots[SLOT].to_json()}

    @blueprint.before_request
    def needs_a_camera() -> None:
        if SLOT not in current_session().snapshot.slots:
            raise Conflict("No camera is following play.")

    @blueprint.post("/pause")
    def pause() -> dict[str, object]:
        follower.pause(read_body(_Pause).paused)
        return shown()

    @blueprint.post("/corrections")
    def correct() -> dict[str, object]:
        body = read_body(_Correction)
        follower.correct(Correction(body.action, body.piece, body.colour, body.at, body.than))
        return shown()

    @blueprint.get("/question.jpg")
    def asked_about() -> Response:
        return Response(
            follower.question_jpeg() or abort(404, "There is no question just now."), mimetype="image/jpeg"
        )

    return Plugin(
        blueprint,
        panel="live.html",
        notice="live-demo.html" if is_demo else "live-notice.html",
        script="live/live.js",
        stylesheet="live/live.css",
    )
