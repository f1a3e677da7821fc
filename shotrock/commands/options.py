"""The flags that describe a table, which several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

if TYPE_CHECKING:
    from scorer.config import TableConfig

WRONG_ARGUMENTS = 2  # the exit status


def _table_flag(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, show_default=False)


Game = Annotated[
    str | None,
    _table_flag(
        "--game",
        "coin|table|ice",
        "The rules. Without it: the profile's, or else coin or table as each photo or video shows.",
    ),
]
Teams = Annotated[
    str | None,
    _table_flag(
        "--teams",
        "A,B",
        "Two of red, orange, yellow, green, blue, purple, black, white, silver, gold, copper. "
        "Without it: red and blue for coin, otherwise the two colours seen.",
    ),
]
Pieces = Annotated[
    int | None, _table_flag("--pieces", "N", "Pieces a side. Without it: 4 for coin, otherwise 8.")
]
HouseMm = Annotated[
    str | None, _table_flag("--house-mm", "D", "The outer ring's diameter, such as 240, 24cm or 9.5in.")
]
PieceMm = Annotated[str | None, _table_flag("--piece-mm", "D", "A piece's widest diameter.")]
PieceHeightMm = Annotated[
    str | None, _table_flag("--piece-height-mm", "H", "A piece's height, without the handle.")
]
BoardFile = Annotated[
    Path | None, _table_flag("--board", "FILE", "A TOML profile that holds the same. Flags override it.")
]


def table_setup(
    game: str | None,
    teams: str | None,
    pieces: int | None,
    house_mm: str | None,
    piece_mm: str | None,
    piece_height_mm: str | None,
    board: Path | None,
) -> "TableConfig":
    """The table that the flags describe. A mistake ends the command with one sentence."""
    from scorer.config_parsing import ConfigError, parse_table_config, read_profile

    try:
        profile = read_profile(board) if board else None
    except ValueError as fault:
        stop(str(fault))
    try:
        return parse_table_config(
            game=game,
            teams=teams,
            pieces=pieces,
            house_mm=house_mm,
            piece_mm=piece_mm,
            piece_height_mm=piece_height_mm,
            profile=profile,
        )
    except ConfigError as fault:
        flags = {"piece_mm": piece_mm, "piece_height_mm": piece_height_mm}
        if board and fault.setting in flags and flags[fault.setting] is None:
            from calibration.profile_text import ProfileText

            stop(str(ProfileText.read(board).mistake((fault.setting,), fault.mistake)))
        stop(f"--{fault.setting.replace('_', '-')} {fault.mistake}.")


def stop(message: str, status: int = WRONG_ARGUMENTS) -> NoReturn:
    """End the command with one sentence on standard error."""
    typer.echo(f"shotrock: {message}", err=True)
    raise typer.Exit(status)
