"""What every request passes, by its headers alone: its Host, its origin, the PIN and its size."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar
from urllib.parse import urlsplit

from flask import Response, abort, current_app, request

from scorer.storage.attachments import RESERVE_BYTES
from scorer.storage.codec import DiskFull
from web.hosts import is_loopback
from web.site import current_site

View = TypeVar("View", bound=Callable[..., object])

BODY_BYTES = 100_000  # unless the route `takes` more
# In the WSGI environment of a request whose body has not come yet: to be called with the most it may hold.
ADMIT_KEY = "shotrock.admit"
READS = ("GET", "HEAD", "OPTIONS")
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
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Real-IP")


def open_to_all(view: View) -> View:
    """Every route without this mark needs the PIN."""
    vars(view)["is_open"] = True
    return view


def takes(max_bytes: int) -> Callable[[View], View]:
    """Marks a route whose body is a file."""

    def marked(view: View) -> View:
        vars(view)["max_bytes"] = max_bytes
        return view

    return marked


def too_large(max_bytes: int) -> str:
    limit = f"{max_bytes // 10**6:,} MB" if max_bytes >= 10**6 else f"{max_bytes // 1000} kB"
    return f"This is too large; the limit is {limit}."


def check_request() -> Response | None:
    site = current_site()
    if not site.is_own_host(request.host):
        abort(400, "shotrock does not answer to this name; use its address, or start it with --allow-host.")
    if request.routing_exception:
        raise request.routing_exception
    view, is_write = current_app.view_functions[request.endpoint or ""], request.method not in READS
    if is_write and _is_cross_site():
        abort(403, "Changes from other sites are refused.")
    if not getattr(view, "is_open", request.endpoint == "static"):
        if not is_joined():
            abort(401, "Join this table first, with its PIN or its join code.")
        with suppress(KeyError, ValueError):
            site.session.clock.hear(float(request.headers["X-Client-Time"]) / 1000)
    request.max_content_length = max_bytes = getattr(view, "max_bytes", BODY_BYTES)
    if (request.content_length or 0) > max_bytes:
        abort(413, too_large(max_bytes))
    if admit_body := request.environ.get(ADMIT_KEY):
        if (request.content_length or 0) > max(RESERVE_BYTES, site.session.attachments.spare_bytes):
            raise DiskFull("this upload")
        admit_body(max_bytes)
        return Response(status=100)
    return None


def add_headers(response: Response) -> Response:
    response.headers.update(SECURITY_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def is_joined() -> bool:
    """Whether this request has the PIN, or needs none."""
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


def admit(response: Response) -> Response:
    key = current_site().access.key
    response.set_cookie(_cookie_name(), key, max_age=COOKIE_DAYS * 86400, httponly=True, samesite="Lax")
    return response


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
