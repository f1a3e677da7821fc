"""`shotrock score`: who scores, from photos."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shotrock.commands import options

if TYPE_CHECKING:
    from shotrock.batch import Scored
    from shotrock.files import OutputFolder

EXAMPLES = """\
Examples:

shotrock score end.jpg --annotate out

shotrock score end.heic --game table --house-mm 200

shotrock score left.jpg right.jpg --together

shotrock score photos --board kitchen.toml --json

The exit status is 0 when every picture is scored or too close to call, 1 otherwise, 2 for wrong arguments.
"""


def score(
    images: Annotated[
        list[str], typer.Argument(help="Photos, videos, or folders of photos.", show_default=False)
    ],
    together: Annotated[
        bool, typer.Option("--together", help="They are views of one position: give one answer.")
    ] = False,
    game: options.Game = None,
    teams: options.Teams = None,
    pieces: options.Pieces = None,
    house_mm: options.HouseMm = None,
    piece_mm: options.PieceMm = None,
    piece_height_mm: options.PieceHeightMm = None,
    board: options.BoardFile = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each picture.")] = False,
    annotate: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write each picture with its measurements on it.")
    ] = None,
    debug: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write a picture of each stage, with timings.")
    ] = None,
) -> None:
    """Say who scores in each photo of an end, or at the end of each video."""
    setup = options.table_setup(game, teams, pieces, house_mm, piece_mm, piece_height_mm, board)

    from shotrock.batch import score_files
    from shotrock.files import with_folders_opened
    from shotrock.terminal import printable, progress

    names = with_folders_opened(images)
    folders = _output("--annotate", annotate, names), _output("--debug", debug, names)
    all_well, measured = True, False
    for done, views in enumerate([names] if together else [[name] for name in names]):
        with progress(done, [] if together else names):
            scored = score_files(views, setup, *folders)
        if as_json:
            written = {"annotated": scored.annotated and os.fspath(scored.annotated)} if annotate else {}
            typer.echo(json.dumps(scored.result.to_json() | written))
        else:
            _show(scored, first=done == 0, named=not together and (names != images or len(names) > 1))
            if setup.otherwise and (told := scored.result.game):
                typer.echo(f"Read as --game {told}.", err=True)
        for trouble in scored.troubles:
            typer.echo(f"shotrock: {printable(trouble)}", err=True)
        all_well &= scored.result.status in ("scored", "too_close") and not scored.troubles
        measured |= scored.result.button_px is not None
    if measured and not as_json and setup.house_mm is None:
        typer.echo("Distances are in % of the house's radius; give --house-mm for millimetres.", err=True)
    raise typer.Exit(0 if all_well else 1)


def _output(flag: str, folder: Path | None, inputs: list[str]) -> "OutputFolder | None":
    from shotrock.files import OutputFolder

    try:
        return None if folder is None else OutputFolder(folder, inputs)
    except FileExistsError:
        options.stop(f"{flag} takes a folder, and {folder} is a file.")
    except OSError as fault:
        options.stop(f"{flag} cannot make the folder {folder}: {fault.strerror}.")


def _show(scored: "Scored", *, first: bool, named: bool) -> None:
    from shotrock.terminal import printable, show_result

    if not first:
        typer.echo()
    show_result(scored.result, named=named)
    for what, path in (("Annotated picture", scored.annotated), ("Stages", scored.stages)):
        if path:
            typer.echo(f"{what}: {printable(path)}")
