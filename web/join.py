"""Joining a table, and inviting others."""

import segno
from flask import Blueprint, Response, abort, jsonify, make_response, redirect, request
from pydantic import BaseModel, Field

from web.guard import admit, is_joined, joined_only
from web.hosts import host_name, is_loopback, reachable_url
from web.site import API, current_site, read_body

blueprint = Blueprint("join", __name__)


class _Pin(BaseModel):
    pin: str = Field(max_length=40)


@blueprint.get("/join")
def join_with_key() -> Response:
    """Where the join code leads. The redirect takes the key out of the address bar."""
    if current_site().access.is_key(request.args.get("key", "")):
        return admit(make_response(redirect("/", 303)))
    return make_response(redirect("/#join", 303))


@blueprint.post(f"{API}/join")
def join_with_pin() -> Response:
    if not current_site().access.is_pin(read_body(_Pin).pin, request.remote_addr or ""):
        abort(403, "That is not this table's PIN.")
    return admit(_access_json())


@blueprint.get(f"{API}/access")
def access() -> Response:
    return _access_json() if is_joined() else jsonify(joined=False)


@blueprint.post(f"{API}/access/renew")
def renew() -> Response:
    current_site().access.renew()
    return admit(_access_json())


@blueprint.get(f"{API}/access/code.svg")
@joined_only
def join_code() -> Response:
    code = segno.make_qr(current_site().access.join_url(_address()), error="m")
    svg = code.svg_inline(omitsize=True, light="#fff").replace(
        "<svg ", '<svg xmlns="http://www.w3.org/2000/svg" '
    )
    return Response(svg, mimetype="image/svg+xml")


def _access_json() -> Response:
    return jsonify(joined=True, pin=current_site().access.pin, address=_address())


def _address() -> str:
    """The address that this screen used, unless it is one that only this machine knows."""
    if is_loopback(host_name(request.host)):
        return reachable_url(request.environ["SERVER_NAME"], int(request.environ["SERVER_PORT"]))
    return request.host_url.rstrip("/")
