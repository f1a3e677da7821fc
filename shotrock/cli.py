"""The `shotrock` command."""

import io
import sys
import warnings
from typing import Annotated

import typer

from shotrock import __version__
from shotrock.commands import calibrate, card, demo, doctor, printing, replay, score, serve
from shotrock.threads import calm_thread_pools

EXAMPLES = """\
Examples:

shotrock demo

shotrock score end.jpg

shotrock serve --camera auto

shotrock COMMAND --help
"""


def _epilog(examples: str) -> str:
    """Commands one to a line, exactly as written; other paragraphs are wrapped."""
    lines = [line.strip() for line in examples.split("\n\n") if line.strip() not in ("", "Examples:")]
    commands = [f"  {line}" for line in lines if line.startswith("shotrock ")]
    notes = [line for line in lines if not line.startswith("shotrock ")]
    return "\n\n".join(["\n".join(["\b", "Examples:", *commands]), *notes])


app = typer.Typer(
    name="shotrock",
    epilog=_epilog(EXAMPLES),
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"shotrock {__version__}")
        raise typer.Exit


@app.callback()
def _shotrock(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """A camera scorer for Coin Curling and Table Curling."""


app.command(epilog=_epilog(score.EXAMPLES))(score.score)
app.command(epilog=_epilog(serve.EXAMPLES))(serve.serve)
app.command(epilog=_epilog(demo.EXAMPLES))(demo.demo)
app.command(epilog=_epilog(replay.EXAMPLES))(replay.replay)
app.command("print", epilog=_epilog(printing.EXAMPLES))(printing.print_sheets)
app.command(epilog=_epilog(doctor.EXAMPLES))(doctor.doctor)
app.command(epilog=_epilog(card.EXAMPLES))(card.card)
calibrating = typer.Typer(
    help="Measure the camera, for the last tenths of a millimetre.", no_args_is_help=True
)
calibrating.command("lens", epilog=_epilog(calibrate.EXAMPLES))(calibrate.lens)
app.add_typer(calibrating, name="calibrate")


def main() -> None:
    calm_thread_pools(is_serving=sys.argv[1:2] == ["serve"])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a file's name need not be text in any encoding
    warnings.filterwarnings("ignore", module="PIL")  # about odd metadata, which nobody here can fix
    app(prog_name="shotrock")
