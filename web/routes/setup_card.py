"""The printable join card."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from flask import Blueprint, render_template, request
from segno.helpers import make_wifi_data

from web.routes.join import qr_code
from web.site import current_site


@dataclass(frozen=True)
class JoinNetwork:
    """One network on which the box can be reached."""

    name: str | None  # its Wi-Fi name, where known
    password: str | None  # only of the box's own hotspot
    addresses: tuple[str, ...]  # the most lasting first


def card_routes(join_networks: Callable[[int], Sequence[JoinNetwork]]) -> Blueprint:
    """`join_networks` is given the server's port."""
    blueprint = Blueprint("card", __name__)

    @blueprint.get("/setup/card")
    def card() -> str:
        networks = join_networks(int(request.environ["SERVER_PORT"]))
        access = current_site().access
        return render_template("setup_card.html", networks=networks, access=access, code=qr_code, wifi=_wifi)

    return blueprint


def _wifi(network: JoinNetwork) -> str:
    return make_wifi_data(network.name or "", network.password, security="WPA")
