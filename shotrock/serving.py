"""Running a table's web server, from taking its ports to Ctrl-C."""

import os
import signal
import socket
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

import segno
import typer

from scorer.config import TableConfig
from scorer.session import Session
from scorer.session.clock import Clock
from scorer.storage.codec import RecordError
from shotrock.commands import options
from web import Access, CameraView, Plugin, create_app
from web.hosts import host_name, is_loopback, reachable_url, url
from web.server import Https, ServeError, Server, listen

CLOCK_SET_MARK = Path("/run/systemd/timesync/synchronized")  # made once the network has given the time
HTTPS_ABOVE_HTTP = 443  # so that 8000 goes with 8443


@dataclass(frozen=True)
class Network:
    """Where a table is served."""

    host: str
    port: int
    https_port: int | None = None  # None: the one that goes with `port`
    other_names: Sequence[str] = ()

    @property
    def names(self) -> list[str]:
        return [self.host, *self.other_names]


@dataclass
class Parts:
    """What a command adds to the plain scoreboard."""

    camera: CameraView | None = None
    plugins: list[Plugin] = field(default_factory=list)
    # Entered once the server answers, and left before it stops.
    running: list[AbstractContextManager[object]] = field(default_factory=list)
    needs_https: bool = False


def run_table(
    network: Network,
    folder: Path | None,
    config: TableConfig,
    make_parts: Callable[[Session], Parts],
    *,
    profile_path: Path | None = None,
    open_browser: bool = False,
) -> None:
    """Serve until Ctrl-C or SIGTERM. With no folder, nothing is stored."""
    stopping = threading.Event()
    with ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.signal(number, lambda *_: stopping.set()))
        try:
            listener = stack.enter_context(listen(network.host, network.port))
            clock = Clock(is_set=CLOCK_SET_MARK.exists)
            session = stack.enter_context(Session(folder, config, clock, profile_path=profile_path))
            if folder and _can_save(session):  # uploads wait in temporary files, and a Pi's /tmp is memory
                stack.callback(setattr, tempfile, "tempdir", tempfile.tempdir)
                tempfile.tempdir = str(folder)
            access = Access(folder)
            parts, https = make_parts(session), None
            if parts.needs_https and folder:
                https = Https(stack.enter_context(_listen_for_https(network)), folder)
        except (ServeError, RecordError) as fault:
            options.stop(str(fault), 1)
        app = create_app(
            session, access=access, camera=parts.camera, plugins=parts.plugins, allowed_hosts=network.names
        )
        server = stack.enter_context(Server(app, listener, https))
        for part in parts.running:
            stack.enter_context(part)
        _print_addresses(server, access, folder)
        if open_browser:
            _open_in_browser(server, access)
        while not stopping.wait(timeout=1):  # Windows delivers Ctrl-C only between waits
            if not server.is_alive:
                options.stop("The web server stopped unexpectedly; start shotrock again.", 1)


def _can_save(session: Session) -> bool:
    """If not, it says so and carries on: the stored games can still be seen and exported."""
    try:
        session.remember("started", f"{session.clock.now_s()}")
    except RecordError as fault:
        typer.echo(f"No score can be saved: {fault}", err=True)
        return False
    return True


def _listen_for_https(network: Network) -> socket.socket:
    """Any free port will do if the wanted one is taken, since the pages lead to it."""
    wanted = network.https_port
    if wanted is None:
        wanted = {0: 0, 80: 443}.get(network.port, network.port + HTTPS_ABOVE_HTTP)
    with suppress(ServeError):
        return listen(network.host, wanted if wanted < 1 << 16 else 0)
    typer.echo(f"Port {wanted} is not free for https, so another is used.", err=True)
    return listen(network.host, 0)


def _print_addresses(server: Server, access: Access, folder: Path | None) -> None:
    address = reachable_url(server.host, server.port)
    is_private = is_loopback(host_name(address))
    typer.echo(f"The scoreboard is at {address}")
    if host_name(address) != server.host and not is_private:
        typer.echo(f"On this machine: {url('localhost', server.port)}")
    if sys.stdout.isatty():
        typer.echo(f"To keep score from another screen, enter the PIN {access.pin}")
        typer.echo(f"or open {access.join_url(address)}")
        if not is_private and sys.stdout.encoding.lower() == "utf-8":
            segno.make_qr(access.join_url(address), error="l").terminal(compact=True, border=2)
    else:  # a log, which others may read
        typer.echo("For the PIN, open Menu, Invite on this machine, or run shotrock card.")
    if server.https_port:
        secure = url(host_name(address), server.https_port, "https")
        typer.echo(f"A phone becomes the camera at {secure}/camera, or from the scoreboard's menu.")
    typer.echo((f"Games are kept in {folder}." if folder else "No games are kept.") + " Ctrl-C stops.")


def _open_in_browser(server: Server, access: Access) -> None:
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & set(os.environ):
        return  # a text browser would take over the terminal
    address = url({"0.0.0.0": "localhost", "::": "::1"}.get(server.host, server.host), server.port)
    if not is_loopback(host_name(address)):
        address = access.join_url(address)
    threading.Thread(target=webbrowser.open, args=(address,), name="browser", daemon=True).start()
