"""`shotrock replay`: score a game in a video."""

import json
import sys
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scorer.rules.terms import MAX_ENDS
from shotrock.commands import options

if TYPE_CHECKING:
    from firmware.cameras.source import Frame
    from scorer.config import TableConfig
    from scorer.rules.game import Game
    from scorer.rules.ruleset import Colour

EXAMPLES = """\
Examples:

shotrock replay game.mp4

shotrock replay game.mp4 --game table --pieces 4 --ends 8 --free-guard-zone --json

shotrock replay report.zip

Keep the camera fixed. The exit status is 1 when the file cannot be read or shows no house.
"""
MAX_FPS = 20  # a faster video shows nothing more, so only some of its frames are looked at


def replay(
    video: Annotated[
        Path, typer.Argument(help="A video of the board, or an end's report.zip.", show_default=False)
    ],
    ends: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=MAX_ENDS, help="The game's length. Without it: every end in the video."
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
    """Follow a game in a video, and print its ends and calls."""
    from scorer.storage.report import is_report

    if is_report(video.expanduser()):
        typer.echo(_replayed_report(video.expanduser(), as_json=as_json))
        return
    setup = options.table_setup(game, teams, pieces, house_mm, piece_mm, piece_height_mm, board)
    if free_guard_zone and not (setup := setup.either[-1]).rules.on_sheet:
        options.stop("Coin Curling has no free guard zone; for stones, add --game table.")

    from scorer.live.video_replay import record_json

    likelier, *others = _games_seen(video, setup) if setup.otherwise else [setup]
    sides = likelier.teams or _teams_seen(video, likelier)
    played, *rivals = (_followed(video, one, sides, ends, free_guard_zone) for one in (likelier, *others))
    if any(_scores(rival) != _scores(played) for rival in rivals):
        options.stop("These could be coins or stones and the score hangs on it; say which with --game.", 1)
    typer.echo(json.dumps(record_json(played)) if as_json else "\n".join(_in_words(played)))
    if setup.otherwise and not as_json:
        typer.echo(f"Read as --game {likelier.rules.name}.", err=True)


def _followed(
    video: Path, setup: "TableConfig", sides: "tuple[Colour, Colour]", ends: int | None, free_guard_zone: bool
) -> "Game":
    from scorer.live.video_replay import follow
    from scorer.rules.allowed import Refused
    from scorer.rules.terms import GameConfig, Options, Team

    is_ice, teams = setup.rules.name == "ice", (Team(sides[0]), Team(sides[1]))
    chosen = Options(free_guard_zone=free_guard_zone, world_curling_guard_zone=free_guard_zone and is_ice)
    terms = GameConfig(setup.rules.name, ends or MAX_ENDS, setup.pieces, teams, None, chosen)
    try:
        with closing(_frames(video, "Following play")) as frames:
            return follow(frames, setup, terms) or options.stop(NO_HOUSE, 1)
    except Refused as refusal:
        options.stop(str(refusal))


def _scores(game: "Game") -> list[tuple[str | None, int]]:
    return [(end.team, end.points) for end in game.ends]


NO_HOUSE = "No curling house was found at rest in this video; record the rings with the camera fixed."


def _replayed_report(path: Path, *, as_json: bool) -> str:
    """A report holds its own set-up, so the other flags do not apply."""
    from scorer.live.report_replay import replay_report, replayed_json
    from scorer.rules.allowed import Invalid
    from scorer.storage.report import read_report
    from shotrock.terminal import printable

    try:
        report = read_report(path)
        replayed = replay_report(report)
    except Invalid as fault:
        options.stop(printable(str(fault)), 1)
    if as_json:
        return json.dumps(replayed_json(replayed, report))
    score, expected = replayed.score, report.expected
    now = _score_in_words(score.team, score.points)
    lines = [f"Read now: {now}." + (f" Provisional: {replayed.doubt.message}" if replayed.doubt else "")]
    lines.append(f"Read then: {_score_in_words(report.call.team, report.call.points)}.")
    lines += report.corrections
    if report.correction:
        lines.append(f"The players said: {_score_in_words(expected.team, expected.points)}.")
    return "\n".join(map(printable, lines))


def _score_in_words(team: str | None, points: int) -> str:
    return f"{team} scores {points}" if team else "blank"


def _games_seen(video: Path, setup: "TableConfig") -> "list[TableConfig]":
    from scorer.live.video_replay import possible_games

    with closing(_frames(video, "Finding the game")) as frames:
        return possible_games(frames, setup)


def _teams_seen(video: Path, setup: "TableConfig") -> "tuple[Colour, Colour]":
    from scorer.live.video_replay import teams_in

    with closing(_frames(video, "Finding the teams")) as frames:
        seen = teams_in(frames, setup)
    if seen is None:
        options.stop(NO_HOUSE, 1)
    if len(seen) < 2:
        options.stop("The video does not show pieces of two colours; name them with --teams.", 1)
    return seen[0], seen[1]


def _frames(path: Path, doing: str) -> "Generator[Frame, None, None]":
    """The video's frames, with a bar on standard error that is gone before any output."""
    from firmware.cameras.source import CameraError
    from firmware.cameras.video import VideoFile

    with closing(VideoFile(path.expanduser())) as video:
        try:
            video.open()
        except CameraError as fault:
            from shotrock.terminal import printable

            options.stop(printable(str(fault)), 1)
        if not sys.stderr.isatty():
            yield from video.frames(MAX_FPS)
            return
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
            task = bar.add_task(doing, total=video.seconds)
            for frame in video.frames(MAX_FPS):
                bar.update(task, completed=frame.at_s)
                yield frame


def _in_words(game: "Game") -> Iterator[str]:
    for number, play in enumerate([*(end.play for end in game.ends), game.play], start=1):
        shots = f"{len(play.shots)} shot{'s' * (len(play.shots) != 1)}"
        if number <= len(game.ends):
            end = game.ends[number - 1]
            score = _score_in_words(end.team, end.points)
            doubt = f" Provisional: {end.message[0].lower()}{end.message[1:]}" if end.message else ""
            yield f"End {number}: {score} ({end.first} first, {shots}).{doubt}"
        elif play.shots:
            yield f"End {number}: unfinished when the video stops, after {shots}."
        yield from (
            f"  Shot {call.shot}: {call.message}" for call in play.calls if call.answer != "dismissed"
        )
    yield "Total: " + ", ".join(f"{team} {points}" for team, points in game.totals.items()) + "."
