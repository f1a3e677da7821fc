"""The `shotrock` command."""

import importlib
import importlib.util
import io
import sys
from typing import Annotated

import typer

from shotrock import __version__
from shotrock.threads import calm_thread_pools

EXAMPLES = """\
Examples:

shotrock score end.jpg

shotrock serve --camera auto

shotrock COMMAND --help
"""

app = typer.Typer(
    name="shotrock",
    epilog=EXAMPLES,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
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


for _name in ("score", "serve", "demo", "replay", "doctor", "card"):
    if importlib.util.find_spec(f"shotrock.commands.{_name}"):
        _module = importlib.import_module(f"shotrock.commands.{_name}")
        app.command(_name, epilog=getattr(_module, "EXAMPLES", None))(getattr(_module, _name))


def main() -> None:
    calm_thread_pools()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a file's name need not be text in any encoding
    app()
