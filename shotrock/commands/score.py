"""`shotrock score`: who scores, from photos."""

import json
from typing import Annotated

import typer

from shotrock.commands import options


def score(
    images: Annotated[list[str], typer.Argument(metavar="IMAGE...", help="Photos, or folders of them.")],
    game: options.Game = None,
    teams: options.Teams = None,
    pieces: options.Pieces = None,
    house_mm: options.HouseMm = None,
    piece_mm: options.PieceMm = None,
    piece_height_mm: options.PieceHeightMm = None,
    board: options.BoardFile = None,
    as_json: Annotated[bool, typer.Option("--json", help="One line of JSON for each picture.")] = False,
) -> None:
    """Say who scores in each photo of an end."""
    setup = options.table_setup(game, teams, pieces, house_mm, piece_mm, piece_height_mm, board)

    from scorer.calling.pipeline import call_picture
    from scorer.pictures.reading import PictureError, read_picture
    from scorer.report import failure, report

    all_called = True
    for image in images:
        try:
            picture = read_picture(image)
            result = report(call_picture(picture, setup), setup, image, picture.scale)
        except PictureError as fault:
            result = failure(image, fault.reason, fault.message)
        typer.echo(json.dumps(result.to_json()) if as_json else f"{image}: {result.message}")
        all_called &= result.status in ("scored", "too_close")
    raise typer.Exit(0 if all_called else 1)
