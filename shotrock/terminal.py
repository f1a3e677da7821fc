"""Results and progress, for a person at a terminal."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from scorer import phrases
from scorer.result import Result

STATUS_STYLES = {"scored": "bold", "too_close": "bold yellow", "needs_review": "bold yellow"}
TEAM_STYLES = {
    "orange": "dark_orange",
    "blue": "dodger_blue1",
    "black": "default",
    "white": "default",
    "silver": "grey62",
    "gold": "gold3",
    "copper": "orange4",
}


def printable(name: str | os.PathLike[str]) -> str:
    """A file's name with its control characters and stray bytes spelt out, so that it stays plain text."""
    text = os.fsencode(name).decode(sys.getfilesystemencoding(), "backslashreplace")
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def show_result(result: Result, *, named: bool) -> None:
    """The decision, then the pieces, nearest first."""
    console = Console(highlight=False)
    name = (
        f"{printable(result.image)}: "
        if result.image is not None and (named or result.status == "error")
        else ""
    )
    console.print(
        Text.assemble(name, (result.message, STATUS_STYLES.get(result.status, "red"))), soft_wrap=True
    )
    if result.pieces:
        console.line()
        console.print(_pieces(result))
        console.line()
    if sentence := phrases.margin(result):
        console.print(Text(sentence), soft_wrap=True)
        console.print(Text(phrases.measured(result), "dim"), soft_wrap=True)
    if count := phrases.count(result):
        console.print(Text(count, "dim"), soft_wrap=True)
    if result.views > 1:
        console.print(f"Measured from {result.views} views.", style="dim")


def _pieces(result: Result) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, header_style="dim", border_style="dim")
    table.add_column("#", justify="right")
    table.add_column("team")
    table.add_column("from the button", justify="right")
    table.add_column("95%", style="dim")
    table.add_column("")
    for number, piece in enumerate(result.pieces, 1):
        notes = [phrases.piece_status(result, piece), *(flag.replace("_", " ") for flag in piece.flags)]
        table.add_row(
            str(number),
            Text(piece.colour, TEAM_STYLES.get(piece.colour, piece.colour)),
            phrases.distance(result, piece),
            phrases.give_or_take(result, piece),
            Text(", ".join(filter(None, notes)), "green" if piece.counts else ""),
            style=None if piece.in_play else "dim",
        )
    return table


@contextmanager
def progress(done: int, names: Sequence[str]) -> Iterator[None]:
    """A bar on standard error while one of several pictures is worked on; it is gone before any output."""
    if len(names) < 2 or not sys.stderr.isatty():
        yield
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    with Progress(
        BarColumn(),
        MofNCompleteColumn(),
        TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
    ) as bar:
        bar.add_task(printable(names[done]), total=len(names), completed=done)
        yield
