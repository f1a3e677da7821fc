"""`shotrock replay`: score a filmed game."""

import json
import sys
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scorer.rules.terms import MOST_ENDS
from shotrock.commands import options

if TYPE_CHECKING:
    from firmware.frames import Frame
    from scorer.rules.game import Game
    from scorer.rules.ruleset import Colour
    from scorer.setup import Setup

EXAMPLES = """\
Examples:

shotrock replay game.mp4

shotrock replay game.mp4 --game table --pieces 4 --ends 8 --free-guard-zone --json

Film from above, with the camera fixed. The exit status is 1 when the file cannot be read or shows no house.
"""
MOST_FPS = 20  # a faster film shows nothing more, so only some of its frames are looked at


def replay(
    video: Annotated[Path, typer.Argument(help="A film of the board from above.", show_default=False)],
    ends: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=MOST_ENDS, help="The game's length. Without it: every end in the film."
        ),
    ] = None,
    free_guard_zone: Annotated[
        bool, typer.Option("--free-guard-zone", help="Call guards that are knocked out too early.")
    ] = False,
    game: options.Game = None,
    teams: options.Teams = None,
    pieces: options.Pieces = None,
    house_mm: options.HouseMm = None,
    piece_mm: options.PieceMm = None,
    piece_height_mm: options.PieceHeightMm = None,
    board: options.BoardFile = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the game as one line of JSON.")] = False,
) -> None:
    """Follow a filmed game, and print its ends and calls."""
    setup = options.table_setup(game, teams, pieces, house_mm, piece_mm, piece_height_mm, board)
    if free_guard_zone and not setup.rules.on_sheet:
        options.stop("Coin Curling has no free guard zone; for stones, add --game table.")

    from scorer.live.filmed import follow, record_json
    from scorer.rules.allowed import Refused
    from scorer.rules.terms import Options, Team, Terms

    one, other = setup.teams or _teams_seen(video, setup)
    is_ice = setup.rules.name == "ice"
    chosen = Options(free_guard_zone=free_guard_zone, world_curling_guard_zone=free_guard_zone and is_ice)
    terms = Terms(setup.rules.name, ends or MOST_ENDS, setup.pieces, (Team(one), Team(other)), None, chosen)
    try:
        with closing(_frames(video, "Following play")) as frames:
            played = follow(frames, setup, terms)
    except Refused as refusal:
        options.stop(str(refusal))
    if played is None:
        options.stop(NO_HOUSE, 1)
    typer.echo(json.dumps(record_json(played)) if as_json else "\n".join(_in_words(played)))


NO_HOUSE = (
    "No curling house was found at rest in this film; film the rings from above, with the camera fixed."
)


def _teams_seen(video: Path, setup: "Setup") -> "tuple[Colour, Colour]":
    from scorer.live.filmed import teams_in

    with closing(_frames(video, "Finding the teams")) as frames:
        seen = teams_in(frames, setup)
    if seen is None:
        options.stop(NO_HOUSE, 1)
    if len(seen) < 2:
        options.stop("The film does not show pieces of two colours; name them with --teams.", 1)
    return seen[0], seen[1]


def _frames(path: Path, doing: str) -> "Generator[Frame, None, None]":
    """The film's frames, with a bar on standard error that is gone before any output."""
    from firmware.frames import CameraError
    from firmware.video import VideoFile

    with closing(VideoFile(path.expanduser())) as video:
        try:
            video.open()
        except CameraError as fault:
            from shotrock.terminal import printable

            options.stop(printable(str(fault)), 1)
        if not sys.stderr.isatty():
            yield from video.frames(MOST_FPS)
            return
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
            task = bar.add_task(doing, total=video.seconds)
            for frame in video.frames(MOST_FPS):
                bar.update(task, completed=frame.at_s)
                yield frame


def _in_words(game: "Game") -> Iterator[str]:
    for number, play in enumerate([*(end.play for end in game.ends), game.play], start=1):
        shots = f"{len(play.shots)} shot{'s' * (len(play.shots) != 1)}"
        if number <= len(game.ends):
            end = game.ends[number - 1]
            score = f"{end.team} scores {end.points}" if end.team else "blank"
            doubt = f" Provisional: {end.message[0].lower()}{end.message[1:]}" if end.message else ""
            yield f"End {number}: {score} ({end.first} first, {shots}).{doubt}"
        elif play.shots:
            yield f"End {number}: unfinished when the film stops, after {shots}."
        yield from (
            f"  Shot {call.shot}: {call.message}" for call in play.calls if call.answer != "dismissed"
        )
    yield "Total: " + ", ".join(f"{team} {points}" for team, points in game.totals.items()) + "."
