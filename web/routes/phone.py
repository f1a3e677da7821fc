"""A phone as the camera: the code that leads to its page, the page, and the pictures that it posts."""

import math
import time
from dataclasses import asdict
from typing import NoReturn, Protocol

from flask import Blueprint, abort, render_template, request

from scorer.boards.advice import advise
from scorer.images.picture import Picture
from scorer.pieces.locate import locate_board
from web.guard import open_to_all, takes
from web.hosts import HTTPS_PORT_KEY, host_name, is_loopback, url
from web.routes.join import qr_code, shared_address
from web.site import API, Plugin, current_session, current_site

MAX_FRAME_BYTES = 5_000_000
MAX_STILL_BYTES = 40_000_000
FRAMES = f"{API}/camera/frames"
COIN_BOARD_ONLY = ("no_edge", "no_corners")  # advice that waits until we know that it is a coin board


class Phone(Protocol):
    """Any thread may call these. They raise `Refused`."""

    @property
    def name(self) -> str: ...

    def receive_frame(self, sender: str, sender_s: float, jpeg: bytes, *, takes_stills: bool) -> bool:
        """Says whether a still is wanted."""

    def receive_still(self, sender: str, content: bytes) -> None: ...

    def leave(self, sender: str) -> None: ...

    def last_picture(self) -> Picture | None: ...


def phone_plugin(phone: Phone) -> Plugin:
    blueprint = Blueprint("phone", __name__)

    @blueprint.get("/camera/code")
    def code() -> str:
        address, access = shared_address(), current_site().access
        link = f"{access.join_url(address)}&to=camera"
        return render_template(
            "phone_code.html",
            address=address,
            is_private=is_loopback(host_name(address)),
            link=link,
            code=qr_code(link),
            pin=access.pin,
            camera=phone.name,
        )

    @blueprint.get("/camera")
    @open_to_all
    def page() -> str:
        port = request.environ.get(HTTPS_PORT_KEY)
        secure = port and f"{url(host_name(request.host), port, 'https')}/camera"
        return render_template("phone.html", secure=secure, host=host_name(request.host))

    @blueprint.post(FRAMES)
    @takes(MAX_FRAME_BYTES)
    def frame() -> dict[str, object]:
        at_s = request.args.get("at", math.nan, float)
        if not math.isfinite(at_s):
            abort(400, '"at" must be the time at which the frame was taken, in seconds.')
        if request.mimetype != "image/jpeg":
            abort(415, "Send one JPEG, with the header Content-Type: image/jpeg.")
        takes_stills, start_s = request.args.get("stills") == "true", time.monotonic()
        wanted = phone.receive_frame(_sender(), at_s, request.get_data(), takes_stills=takes_stills)
        return {"still_wanted": wanted, "waited_s": round(time.monotonic() - start_s, 3)}

    @blueprint.delete(FRAMES)
    def leave() -> dict[str, bool]:
        phone.leave(_sender())
        return {}

    @blueprint.post(f"{API}/camera/still")
    @takes(MAX_STILL_BYTES)
    def still() -> dict[str, bool]:
        phone.receive_still(_sender(), request.get_data())
        return {}

    @blueprint.get(f"{API}/camera/advice")
    def advice() -> dict[str, object]:
        picture = phone.last_picture() or abort(409, "The camera has no picture just now.")
        snapshot = current_session().snapshot
        found = advise(picture.bgr, locate_board(picture, snapshot.setup), snapshot.setup.rules)
        return {"advice": [asdict(one) for one in found if snapshot.game or one.kind not in COIN_BOARD_ONLY]}

    links = (("Use a phone as the camera", "/camera/code"),)
    return Plugin(blueprint, welcome="phone_offer.html", links=links)


def no_phone_plugin(status: int, reason: str) -> Plugin:
    """For a table whose camera cannot be a phone."""
    blueprint = Blueprint("phone", __name__)

    @blueprint.get("/camera")
    @blueprint.post(FRAMES)
    @takes(MAX_FRAME_BYTES)
    def refuse() -> NoReturn:
        abort(status, reason)

    return Plugin(blueprint)


def _sender() -> str:
    """A page names itself, so that it is the same camera from a new address and two tabs are not."""
    return request.args.get("sender") or request.remote_addr or ""
