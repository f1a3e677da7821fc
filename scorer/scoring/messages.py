"""The call in one plain sentence."""

from collections.abc import Iterable

from calibration.fit.priors import is_whole
from scorer.config import TableConfig
from scorer.pieces.silhouette import is_flat
from scorer.position import Position
from scorer.rules.end import EndScore
from scorer.scoring.decision import Margin

MARKS = {
    "house": "the edge of the house",
    "back_line": "the back line",
    "hog_line": "the hog line",
    "side_line": "a side line",
    "off_board": "the edge of the board",
    "waiting": "the edge of a corner area",
}
# The reason is the mark, and not what lying beyond it means.
REASONS = {"piece": "tie", "house": "house_edge", "off_board": "board_edge", "waiting": "corner_area"}
WARPS = {
    "not_flat": "the board is not flat",
    "hand_drawn": "the rings are uneven",
    "out_of_round": "the rings are out of round",
}


def _warp(position: Position) -> str | None:
    return next((words for flag, words in WARPS.items() if flag in position.board.flags), None)


def scored(score: EndScore, position: Position, margins: Iterable[Margin]) -> str:
    """A line can be misplaced with nothing to show it, so a call that hangs on one says so."""
    call = f"{score.team.capitalize()} scores {score.points}" if score.team else "Blank end: nobody scores"
    lines = (one for one in margins if one.against not in ("piece", "house"))
    if line := next((one for one in lines if one.gap < 2 * position.shape.radius), None):
        call += f", if shotrock has {MARKS[line.against]} in the right place"
    # A crop hides where the camera is, and so which way a stone's top is displaced.
    is_cropped = not (is_flat(position.shape) or is_whole(position.board.camera.lens.size_px))
    why = _warp(position) or (is_cropped and "the photo is cropped")
    return f"{call}, though {why} and the distances are rough." if why else f"{call}."


def too_close(margin: Margin, position: Position, config: TableConfig) -> tuple[str, str]:
    """The reason and the message."""
    word, first = config.rules.piece_word, position.pieces[margin.first].colour
    if margin.second is None:
        what = f"the {first} {word} at {MARKS[margin.against]}"
    else:
        what = f"between {first} and {position.pieces[margin.second].colour}"
    warp = _warp(position)
    advice = f"{warp}, so use a ruler" if warp else "look again from another side, or use a ruler"
    return REASONS.get(margin.against, margin.against), f"Too close to call {what}: {advice}."
