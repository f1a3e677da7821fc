"""`shotrock serve`: the scoreboard."""

import signal
import sys
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shotrock.commands import options

if TYPE_CHECKING:
    from scorer.setup import Setup
    from scorer.table import Table
    from web import Access, CameraView, Plugin

EXAMPLES = """\
Examples:

shotrock serve

shotrock serve --game table --teams orange,blue --pieces 4 --house-mm 150

shotrock serve --camera auto
"""
EVERY_ADDRESS = "0.0.0.0"  # a scoreboard is for other screens
USUAL_PORT = 8000
CLOCK_SET_MARK = Path("/run/systemd/timesync/synchronized")  # made once the network has given the time

Host = Annotated[str, typer.Option(metavar="H", help="The address to listen on; 127.0.0.1 keeps others out.")]
Port = Annotated[int, typer.Option(metavar="P", min=0, max=65535, help="The port; 0 takes any free one.")]
DataDir = Annotated[
    Path | None,
    typer.Option(metavar="FOLDER", help="Where games and boards are kept. Without it: your own data folder."),
]


@dataclass
class Parts:
    """What a command adds to the plain scoreboard."""

    camera: "CameraView | None" = None
    plugins: "list[Plugin]" = field(default_factory=list)
    # Entered once the server answers, and left before it stops.
    running: list[AbstractContextManager[object]] = field(default_factory=list)


def serve(
    host: Host = EVERY_ADDRESS,
    port: Port = USUAL_PORT,
    data_dir: DataDir = None,
    camera: Annotated[
        str, typer.Option(metavar="auto|pi|usb:N|FILE|none", help="The camera that follows play.")
    ] = "none",
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Another name for this machine; may be repeated.")
    ] = None,
    game: options.Game = None,
    teams: options.Teams = None,
    pieces: options.Pieces = None,
    house_mm: options.HouseMm = None,
    piece_mm: options.PieceMm = None,
    piece_height_mm: options.PieceHeightMm = None,
    board: options.BoardFile = None,
) -> None:
    """Serve the scoreboard to tablets and phones."""
    setup = options.table_setup(game, teams, pieces, house_mm, piece_mm, piece_height_mm, board)
    folder = data_folder(data_dir)
    run_table(host, port, folder, setup, lambda table: _camera_parts(table, camera), allow_host)


def data_folder(given: Path | None) -> Path:
    from platformdirs import user_data_path

    return given.expanduser() if given else user_data_path("shotrock", appauthor=False)


def run_table(
    host: str,
    port: int,
    folder: Path | None,
    setup: "Setup",
    make_parts: "Callable[[Table], Parts]",
    allowed_hosts: list[str] | None = None,
) -> None:
    """Serve until Ctrl-C or SIGTERM. With no folder, nothing is stored."""
    from scorer.record.codec import RecordError
    from scorer.table import Table
    from scorer.table.clock import Clock
    from web import Access, create_app
    from web.server import ServeError, Server, listen

    stopping = threading.Event()
    with ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.signal(number, lambda *_: stopping.set()))
        try:
            listener = stack.enter_context(listen(host, port))
            table = stack.enter_context(Table(folder, setup, Clock(is_set=CLOCK_SET_MARK.exists)))
            access = Access(folder)
        except (ServeError, RecordError) as fault:
            options.stop(str(fault), 1)
        parts = make_parts(table)
        names = [host, *(allowed_hosts or ())]
        app = create_app(
            table, access=access, camera=parts.camera, plugins=parts.plugins, allowed_hosts=names
        )
        server = stack.enter_context(Server(app, listener))
        for part in parts.running:
            stack.enter_context(part)
        _welcome(server.host, server.port, access, folder)
        while not stopping.wait(timeout=1):  # Windows delivers Ctrl-C only between waits
            if not server.is_alive:
                options.stop("The web server stopped unexpectedly; start shotrock again.", 1)


def _camera_parts(table: "Table", spec: str) -> Parts:
    """The camera loop, with its pages, and the box's button, lamp and watchdog."""
    from firmware.watchdog import watched
    from shotrock.ways_in import ways_in
    from web import Plugin
    from web.setup_card import card_routes

    if spec.strip().lower() == "none":
        parts = Parts(running=[watched(lambda: None)])
    else:
        from firmware.cameras import find_camera
        from firmware.frames import CameraAbsent
        from shotrock.box import camera_parts

        try:
            find_camera(spec)
        except CameraAbsent:
            pass  # it may yet be plugged in, and the page says so meanwhile
        except ValueError as fault:
            options.stop(str(fault))
        parts = camera_parts(table, lambda: find_camera(spec))
    parts.plugins.append(Plugin(card_routes(ways_in), links=(("Join card", "/setup/card"),)))
    return parts


def _welcome(host: str, port: int, access: "Access", folder: Path | None) -> None:
    import segno

    from web.hosts import host_name, is_loopback, reachable_url, url

    address = reachable_url(host, port)
    is_private = is_loopback(host_name(address))
    typer.echo(f"The scoreboard is at {address}")
    if host == EVERY_ADDRESS and not is_private:
        typer.echo(f"On this machine: {url('localhost', port)}")
    typer.echo(f"To keep score from another screen, enter the PIN {access.pin}")
    typer.echo(f"or open {access.join_url(address)}")
    if not is_private and sys.stdout.isatty() and sys.stdout.encoding.lower() == "utf-8":
        segno.make_qr(access.join_url(address), error="l").terminal(compact=True, border=2)
    typer.echo((f"Games are kept in {folder}." if folder else "No games are kept.") + " Ctrl-C stops.")
