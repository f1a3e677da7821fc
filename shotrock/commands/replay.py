"""`shotrock replay`: score a game in a video."""

import json
import sys
from collections.abc import Iterator
from contextlib import closing, nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scorer.rules.terms import MAX_ENDS
from shotrock.commands import options
from shotrock.commands.serve import DataDir, data_folder

if TYPE_CHECKING:
    from scorer.images.video import Due
    from scorer.live.video_replay import Frames
    from scorer.rules.game import Game

EXAMPLES = """\
Examples:

shotrock replay game.mp4

shotrock replay game.mp4 --game table --pieces 4 --ends 8 --free-guard-zone --json

shotrock replay game.mp4 --save --explain

shotrock replay report.zip

The exit status is 1 when the file cannot be read or shows no house.
"""
FLAG_ADVICE: dict[str | None, str] = {
    "game": "; say which with --game.",
    "teams": "; name them with --teams.",
}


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
    explain: Annotated[
        bool, typer.Option("--explain", help="Print each end's likeliest story and its nearest rival.")
    ] = False,
    save: Annotated[
        bool, typer.Option("--save", help="Keep the game in History, with its pictures.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Follow a game in a video, and print its ends and calls."""
    from scorer.storage.report import is_report

    if is_report(video.expanduser()):
        if save:
            options.stop("A report holds one end, not a game, so it cannot be saved.")
        typer.echo(_replayed_report(video.expanduser(), as_json=as_json, explain=explain))
        return
    setup = options.table_setup(game, teams, pieces, house_mm, piece_mm, piece_height_mm, board)
    if free_guard_zone and not (setup := setup.either[-1]).rules.on_sheet:
        options.stop("Coin Curling has no free guard zone; for stones, add --game table.")

    from scorer.live.video_replay import Unscorable, filmed_game, record_json
    from scorer.session import Refused, Session
    from scorer.storage.codec import RecordError

    try:
        with (
            Session(data_folder(data_dir)) if save else nullcontext() as history,
            filmed_game(
                partial(_frames, video), setup, ends, guard_zone=free_guard_zone, to_save=save
            ) as filmed,
        ):
            played, explanations = filmed.game, filmed.explanations * explain
            typer.echo(
                json.dumps(record_json(played)) if as_json else "\n".join(_in_words(played, explanations))
            )
            for line in chain(*explanations * as_json):
                typer.echo(line, err=True)
            if history:
                filmed.save(history)
                typer.echo("Saved in History.", err=True)
    except Unscorable as refusal:
        options.stop(str(refusal)[:-1] + FLAG_ADVICE.get(refusal.field, "."), 1)
    except Refused as refusal:
        options.stop(str(refusal))
    except (RecordError, OSError) as fault:
        advice = f"The game was not saved. {fault} While shotrock runs, use Score a video in History."
        options.stop(advice if save else str(fault), 1)
    if setup.otherwise and not as_json:
        typer.echo(f"Read as --game {played.terms.game}.", err=True)


def _replayed_report(path: Path, *, as_json: bool, explain: bool) -> str:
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
    lines += [*replayed.explanation * explain, *report.corrections]
    if report.correction:
        lines.append(f"The players said: {_score_in_words(expected.team, expected.points)}.")
    return "\n".join(map(printable, lines))


def _score_in_words(team: str | None, points: int) -> str:
    return f"{team} scores {points}" if team else "blank"


def _frames(path: Path, doing: str, due: "Due") -> "Frames":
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
            yield from ((frame.at_s, frame.bgr) for frame in video.frames(due))
            return
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
            task = bar.add_task(doing, total=video.seconds)
            for frame in video.frames(due):
                bar.update(task, completed=frame.at_s)
                yield frame.at_s, frame.bgr


def _in_words(game: "Game", explanations: list[tuple[str, ...]]) -> Iterator[str]:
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
        yield from chain(*explanations[number - 1 : number])
    yield "Total: " + ", ".join(f"{team} {points}" for team, points in game.totals.items()) + "."
