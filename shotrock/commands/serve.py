"""`shotrock serve`: the scoreboard."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shotrock.commands import options

if TYPE_CHECKING:
    from scorer.session import Session
    from shotrock.serving import Parts

EXAMPLES = """\
Examples:

shotrock serve --open

shotrock serve --game table --teams orange,blue --pieces 4 --house-mm 150

shotrock serve --camera auto

shotrock serve --camera rtsp://user:password@camera.local/stream
"""
EVERY_ADDRESS = "0.0.0.0"  # a scoreboard is for other screens
DEFAULT_PORT = 8000
CAMERAS = "auto|pi|usb:N|URL|FILE|none"

Host = Annotated[str, typer.Option(metavar="H", help="The address to listen on; 127.0.0.1 keeps others out.")]
Port = Annotated[int, typer.Option(metavar="P", min=0, max=65535, help="The port; 0 takes any free one.")]
DataDir = Annotated[
    Path | None,
    typer.Option(metavar="FOLDER", help="Where games and boards are kept. Without it: your own data folder."),
]
OpenBrowser = Annotated[bool, typer.Option("--open", help="Show the scoreboard in this machine's browser.")]


def serve(
    host: Host = EVERY_ADDRESS,
    port: Port = DEFAULT_PORT,
    https_port: Annotated[
        int | None,
        typer.Option(
            metavar="P", min=0, max=65535, help="For a phone's camera. Without it: 443 above --port."
        ),
    ] = None,
    data_dir: DataDir = None,
    camera: Annotated[
        str | None,
        typer.Option(metavar=CAMERAS, help="The camera that follows play. Without it: a phone that joins."),
    ] = None,
    open_browser: OpenBrowser = False,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Another name for this machine; may be repeated.")
    ] = None,
    webhook: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="Post each shot, call and end here; may be repeated."),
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
    from shotrock.serving import Network, run_table
    from shotrock.wiring import table_parts
    from web.webhook import Webhook

    config = options.table_setup(game, teams, pieces, house_mm, piece_mm, piece_height_mm, board)
    network = Network(host, port, https_port, allow_host or ())

    def make_parts(session: "Session") -> "Parts":
        try:
            parts = table_parts(session, camera, network)
            parts.running[:0] = [Webhook(session, address) for address in webhook or ()]
        except ValueError as fault:
            options.stop(str(fault))
        return parts

    run_table(
        network, data_folder(data_dir), config, make_parts, profile_path=board, open_browser=open_browser
    )


def data_folder(given: Path | None) -> Path:
    from platformdirs import user_data_path

    return given.expanduser() if given else user_data_path("shotrock", appauthor=False)
