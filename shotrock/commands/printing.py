"""`shotrock print`: boards and targets as a true-scale PDF."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from shotrock.commands import options

EXAMPLES = """\
Examples:

shotrock print coin

shotrock print table --paper letter --output sheet.pdf

shotrock print check --piece-mm 24.26
"""
HOUSES_MM = (100, 1000)  # a smaller house is hardly wider than the coins; a larger takes reams
CHECK_PIECES_MM = (10, 36)  # larger pieces would touch on the spots
MAX_OWN_PDF = 5_000_000  # bytes


class Kind(StrEnum):
    COIN = "coin"
    TABLE = "table"
    CHESSBOARD = "chessboard"
    CHECK = "check"


class Paper(StrEnum):
    A4 = "a4"
    LETTER = "letter"
    WHOLE = "whole"


def print_sheets(
    kinds: Annotated[
        list[Kind] | None,
        typer.Argument(
            help="coin, table, chessboard or check. Without it: all four.",
            case_sensitive=False,
            show_default=False,
        ),
    ] = None,
    paper: Annotated[
        Paper, typer.Option(case_sensitive=False, help="whole is one large page, for a print shop.")
    ] = Paper.A4,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Without it: shotrock-KIND.pdf.")
    ] = None,
    house_mm: Annotated[
        str | None, typer.Option(metavar="D", help="Scale a board to this house. Without it: 170.")
    ] = None,
    piece_mm: Annotated[
        str | None, typer.Option(metavar="D", help="The pieces for the check sheet. Without it: 24.")
    ] = None,
) -> None:
    """Write boards and targets to print, as a true-scale PDF."""
    from calibration.printing import designs
    from calibration.printing.pages import CREATOR, make_pdf
    from shotrock.terminal import printable

    house = _length("--house-mm", house_mm, HOUSES_MM) or designs.HOUSE_MM
    piece = _length("--piece-mm", piece_mm, CHECK_PIECES_MM) or designs.CHECK_PIECE_MM
    drawn = {
        Kind.COIN: designs.coin_board(house),
        Kind.TABLE: designs.table_sheet(house),
        Kind.CHESSBOARD: designs.chessboard(),
        Kind.CHECK: designs.check_sheet(piece),
    }
    wanted = list(dict.fromkeys(kinds or Kind))
    if house_mm and not {Kind.COIN, Kind.TABLE} & set(wanted):
        options.stop("--house-mm scales the two boards; the chessboard and the check sheet have one size.")
    content, pages = make_pdf([drawn[kind] for kind in wanted], paper)
    name = f"shotrock-{'-'.join(wanted) if kinds else 'sheets'}.pdf"
    path = output or Path(name)
    try:
        path = path / name if path.is_dir() else path
        if path.is_file() and not _is_replaceable(path, CREATOR):
            options.stop(f"{printable(path)} exists, and shotrock did not write it; choose another --output.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as fault:
        options.stop(f"could not write {printable(path)}: {fault.strerror}.", 1)
    typer.echo(f"Wrote {printable(path)}: {pages} page{'s' * (pages > 1)}.")
    typer.echo("Print at 100% (actual size), and check the 100 mm bar with a ruler.")


def _is_replaceable(path: Path, creator: str) -> bool:
    with path.open("rb") as file:
        content = file.read(MAX_OWN_PDF)
    return not content or f"/Creator ({creator})".encode() in content


def _length(flag: str, text: str | None, limits: tuple[int, int]) -> float | None:
    from calibration.units import parse_mm

    try:
        length_mm = None if text is None else parse_mm(text)
    except ValueError as fault:
        options.stop(f"{flag} {fault}.")
    if length_mm and not limits[0] <= length_mm <= limits[1]:
        options.stop(f"{flag} must be between {limits[0]} and {limits[1]} mm here, not {length_mm:g}.")
    return length_mm
