"""The live panel, and the routes behind it."""

from typing import Annotated

from flask import Blueprint
from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictInt

from scorer.live.corrections import Action, Correction
from scorer.live.follower import SLOT, Follower
from scorer.rules.ruleset import Colour
from web.site import API, Plugin, current_table, read_body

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


def plugin(follower: Follower) -> Plugin:
    blueprint = Blueprint("live", __name__, url_prefix=f"{API}/live")

    def shown() -> dict[str, object]:
        return {SLOT: current_table().snapshot.slots[SLOT].to_json()}

    @blueprint.post("/pause")
    def pause() -> dict[str, object]:
        follower.pause(read_body(_Pause).paused)
        return shown()

    @blueprint.post("/corrections")
    def correct() -> dict[str, object]:
        body = read_body(_Correction)
        follower.correct(Correction(body.action, body.piece, body.colour, body.at, body.than))
        return shown()

    return Plugin(
        blueprint, panel="live.html", notice="live-notice.html", script="live.js", stylesheet="live.css"
    )
