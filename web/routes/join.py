"""Joining a table, and inviting others."""

from urllib.parse import quote

import segno
from flask import Blueprint, Response, abort, jsonify, make_response, redirect, request
from pydantic import BaseModel, Field

from web.guard import admit, is_joined, open_to_all
from web.hosts import host_name, is_loopback, reachable_url, url
from web.site import API, current_site, read_body

blueprint = Blueprint("join", __name__)


class _Pin(BaseModel):
    pin: str = Field(max_length=40)


@blueprint.get("/join")
@open_to_all
def join_with_key() -> Response:
    """Where the join code leads. The redirect takes the key out of the address bar."""
    page = "/camera" if request.args.get("to") == "camera" else "/"
    if current_site().access.is_key(request.args.get("key", "")):
        return admit(make_response(redirect(page, 303)))
    return make_response(redirect(f"{page}#join", 303))


@blueprint.post(f"{API}/join")
@open_to_all
def join_with_pin() -> Response:
    if not current_site().access.is_pin(read_body(_Pin).pin, request.remote_addr or ""):
        abort(403, "That is not this table's PIN.")
    return admit(_access_json())


@blueprint.get(f"{API}/access")
@open_to_all
def access() -> Response:
    return _access_json() if is_joined() else jsonify(joined=False)


@blueprint.post(f"{API}/access/renew")
def renew() -> Response:
    current_site().access.renew()
    return admit(_access_json())


@blueprint.get(f"{API}/access/code.svg")
def join_code() -> Response:
    return Response(_qr_svg(current_site().access.join_url(shared_address())), mimetype="image/svg+xml")


def qr_code(text: str) -> str:
    """As the source of an image."""
    return f"data:image/svg+xml,{quote(_qr_svg(text))}"


def shared_address() -> str:
    """The address for other screens: the one that this screen used, unless only this machine knows it."""
    name, port = host_name(request.host), int(request.environ["SERVER_PORT"])
    if is_loopback(name):
        return reachable_url(request.environ["SERVER_NAME"], port)
    # Our own https would greet them with a warning.
    return url(name, port) if request.is_secure else request.host_url.rstrip("/")


def _qr_svg(text: str) -> str:
    svg = segno.make_qr(text, error="m").svg_inline(omitsize=True, light="#fff")
    return svg.replace("<svg ", '<svg xmlns="http://www.w3.org/2000/svg" ')


def _access_json() -> Response:
    return jsonify(joined=True, pin=current_site().access.pin, address=shared_address())
