"""The printable join card."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import segno
from flask import Blueprint, render_template, request
from segno.helpers import make_wifi_data

from web.guard import is_joined
from web.site import current_site


@dataclass(frozen=True)
class WayIn:
    """One network on which the box can be reached."""

    network: str | None  # its Wi-Fi name, where known
    password: str | None  # only of the box's own hotspot
    addresses: tuple[str, ...]  # the most lasting first


def card_routes(ways_in: Callable[[int], Sequence[WayIn]]) -> Blueprint:
    """`ways_in` is given the server's port."""
    blueprint = Blueprint("card", __name__)

    @blueprint.get("/setup/card")
    def card() -> tuple[str, int]:
        if not is_joined():
            return render_template("setup_card.html", ways=()), 401
        ways = ways_in(int(request.environ["SERVER_PORT"]))
        access = current_site().access
        return render_template("setup_card.html", ways=ways, access=access, code=_code, wifi=_wifi), 200

    return blueprint


def _code(text: str) -> str:
    return segno.make_qr(text, error="m").svg_data_uri(omitsize=True, light="#fff", border=2)


def _wifi(way: WayIn) -> str:
    return make_wifi_data(way.network or "", way.password, security="WPA")
