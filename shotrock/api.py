"""The public functions. numpy and OpenCV load on the first call, so that `import shotrock` is quick."""

import math
import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from scorer.result import Result
from scorer.rules.end import EndScore, Lie, counting_reach, removal, score_end

if TYPE_CHECKING:
    from scorer.images.sources import Source

MM_DIGITS = 9  # distances that are equal on paper must tie, whatever binary fractions make of them


def score_image(
    image: "Source",
    *,
    game: str | None = None,
    teams: str | Sequence[str] | None = None,
    pieces: int | None = None,
    house_mm: float | None = None,
    piece_mm: float | None = None,
    piece_height_mm: float | None = None,
    board: str | os.PathLike[str] | None = None,
) -> Result:
    """Say who scores in a photo, or at the end of a video.

    Give a path, a file's contents, an open file, a Pillow image, or a uint8 array in B, G, R order.
    The arguments are the flags of `shotrock score`, and a wrong one raises `ValueError`.
    A file that cannot be used raises nothing: its result has the status "error".

        result = shotrock.score_image("end.jpg", game="coin", house_mm=200)
        if result.status == "scored":
            print(result.score.team, result.score.points)
    """
    return score_views(
        [image],
        game=game,
        teams=teams,
        pieces=pieces,
        house_mm=house_mm,
        piece_mm=piece_mm,
        piece_height_mm=piece_height_mm,
        board=board,
    )


def score_views(
    images: "Iterable[Source]",
    *,
    game: str | None = None,
    teams: str | Sequence[str] | None = None,
    pieces: int | None = None,
    house_mm: float | None = None,
    piece_mm: float | None = None,
    piece_height_mm: float | None = None,
    board: str | os.PathLike[str] | None = None,
) -> Result:
    """As `score_image`, for several views of one position. The result's pixels are those of the first."""
    from scorer.config_parsing import parse_table_config, read_profile
    from scorer.images.decode import PictureError
    from scorer.images.sources import checked
    from scorer.report import failure, report
    from scorer.scoring.pipeline import score_sources

    is_one = isinstance(images, str | bytes) or hasattr(images, "read") or getattr(images, "ndim", 4) != 4
    if is_one or not isinstance(images, Iterable):
        raise ValueError(f"score_views takes a list of images, not one {type(images).__name__}.")
    if not (given := list(images)):
        raise ValueError("score_views needs at least one image.")
    sources = [*map(checked, given)]
    setup = parse_table_config(
        game=game,
        teams=teams,
        pieces=pieces,
        house_mm=house_mm,
        piece_mm=piece_mm,
        piece_height_mm=piece_height_mm,
        profile=None if board is None else read_profile(board),
    )
    name = os.fsdecode(given[0]) if isinstance(given[0], str | os.PathLike) else None
    try:
        decision, setup, picture = score_sources(sources, setup)
    except PictureError as fault:
        return failure(name, fault.reason, fault.message)
    return report(decision, setup, name, picture.scale)


def score_positions(
    positions: Iterable[tuple[str, float, float]],
    *,
    game: str = "coin",
    house_mm: float | None = None,
    piece_mm: float | None = None,
    back_line_mm: float | None = None,
) -> EndScore:
    """Score pieces whose places are known: (team, x, y) in millimetres from the button.

    +y is toward the back line. `table` needs both diameters, `house_mm` and `piece_mm`.
    `back_line_mm` runs from the button to that line's nearer edge. A wrong argument raises `ValueError`.

    >>> score_positions([("red", 12.0, -58.0), ("yellow", 134.0, 1710.0)], game="ice")
    EndScore(team='red', points=1)
    """
    from scorer.config_parsing import parse_length, parse_table_config

    setup = parse_table_config(game=game, house_mm=house_mm, piece_mm=piece_mm)
    rules, back_mm = setup.rules, parse_length("back_line_mm", back_line_mm)
    if rules.must_touch_house and not (setup.house_mm and setup.piece_mm):
        raise ValueError(f"game={rules.name!r} needs house_mm and piece_mm, to tell what touches the house.")
    if back_mm and not rules.on_sheet:
        raise ValueError(f"game={rules.name!r} has no back line; leave back_line_mm out.")
    radius_mm = (setup.piece_mm or 0.0) / 2
    in_play = [
        (team, round(math.hypot(x_mm, y_mm), MM_DIGITS))
        for team, x_mm, y_mm in _checked(positions)
        if not back_mm or not removal(Lie(to_back_line=round(back_mm - y_mm, MM_DIGITS)), radius_mm, rules)
    ]
    reach_mm = counting_reach((setup.house_mm or 0.0) / 2, radius_mm, rules)
    return score_end(in_play, round(reach_mm, MM_DIGITS))


def _checked(positions: Iterable[tuple[str, float, float]]) -> list[tuple[str, float, float]]:
    checked = []
    for position in positions:
        try:
            team, x_mm, y_mm = position
            sound = isinstance(team, str) and math.isfinite(x_mm) and math.isfinite(y_mm)
        except (TypeError, ValueError):
            sound = False
        if not sound:
            raise ValueError(f"A position is a team's name and two finite numbers, not {position!r}.")
        checked.append((team, float(x_mm), float(y_mm)))
    teams = sorted({team for team, _, _ in checked})
    if len(teams) > 2 or len({team.strip().casefold() for team in teams}) < len(teams):
        raise ValueError(f"An end has two teams, each spelt one way, not {', '.join(map(repr, teams))}.")
    return checked
