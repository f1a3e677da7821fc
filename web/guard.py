"""What every request passes: the Host check, the cross-site check and the PIN."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import ParamSpec, TypeVar
from urllib.parse import urlsplit

from flask import Response, abort, request

from web.hosts import is_loopback
from web.site import current_site

P = ParamSpec("P")
T = TypeVar("T")

COOKIE_DAYS = 400  # the longest that browsers allow
SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob: data:; object-src 'none'; base-uri 'none'; "
        "form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_OPEN_WRITES = ("join.join_with_pin",)
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Real-IP")


def check_request() -> None:
    site = current_site()
    if not site.is_own_host(request.host):
        abort(400, "shotrock does not answer to this name; use its address, or start it with --allow-host.")
    if request.method in ("GET", "HEAD", "OPTIONS") or request.routing_exception:
        return
    if _is_cross_site():
        abort(403, "Changes from other sites are refused.")
    if request.endpoint not in _OPEN_WRITES:
        _require_joined()
        with suppress(KeyError, ValueError):
            site.session.clock.hear(float(request.headers["X-Client-Time"]) / 1000)


def add_headers(response: Response) -> Response:
    response.headers.update(SECURITY_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def is_joined() -> bool:
    """Whether this request may change things."""
    access = current_site().access
    client = request.remote_addr or ""
    # Behind a proxy on this machine, everybody would seem to be the machine itself.
    if (
        access.trust_loopback
        and is_loopback(client)
        and not any(h in request.headers for h in _PROXY_HEADERS)
    ):
        return True
    if access.is_key(request.cookies.get(_cookie_name(), "")):
        return True
    given = request.authorization and request.authorization.token
    return bool(given and (access.is_key(given) or access.is_pin(given, client)))


def joined_only(view: Callable[P, T]) -> Callable[P, T]:
    """For what only joined screens may see. Writes need no such mark."""

    @wraps(view)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> T:
        _require_joined()
        return view(*args, **kwargs)

    return guarded


def admit(response: Response) -> Response:
    key = current_site().access.key
    response.set_cookie(_cookie_name(), key, max_age=COOKIE_DAYS * 86400, httponly=True, samesite="Lax")
    return response


def _require_joined() -> None:
    if not is_joined():
        abort(401, "Join this table first, with its PIN or its join code.")


def _cookie_name() -> str:
    """Cookies ignore ports, and one machine may serve two tables."""
    return f"shotrock-{request.environ.get('SERVER_PORT', '')}"


def _is_cross_site() -> bool:
    """Browsers name the origin of every write. Programs name none, and no site can make them write."""
    if request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
        return True
    origin = request.headers.get("Origin", request.referrer)
    try:
        return origin is not None and urlsplit(origin).netloc.lower() != request.host.lower()
    except ValueError:
        return True
