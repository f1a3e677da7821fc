"""The ways from a table to the demo that runs beside it, and back."""

from collections.abc import Callable

from flask import Blueprint, redirect, request
from werkzeug import Response

from web.guard import open_to_all
from web.hosts import host_name, url
from web.site import Plugin


def demo_plugin(join_url: Callable[[str, int], str]) -> Plugin:
    """`join_url` starts the demo. It is given this machine's name as the screen has it, and the port."""
    blueprint = Blueprint("demo", __name__)

    @blueprint.get("/demo")
    def watch() -> Response:
        return redirect(join_url(host_name(request.host), int(request.environ["SERVER_PORT"])), 303)

    return Plugin(blueprint, welcome="demo_offer.html", links=(("Watch the demo", "/demo"),))


def way_back_plugin(table_port: int) -> Plugin:
    blueprint = Blueprint("demo", __name__)

    @blueprint.get("/demo/leave")
    @open_to_all
    def leave() -> Response:
        return redirect(url(host_name(request.host), table_port), 303)

    return Plugin(blueprint, notice="demo_way_back.html")
