"""The reasons for which a person should look before the score is believed."""

import math
from collections import Counter
from dataclasses import dataclass

from scorer.calling.standing import Standing
from scorer.calling.unseen import nearest_unseen
from scorer.position import Position
from scorer.setup import Setup

MOST_BLUR = 0.22  # piece radii; past this a piece on its own colour has no edge left to find
SMALLEST_PIECE_PX = 5.0  # radius; below this a piece cannot be told from a printed dot


@dataclass(frozen=True)
class Doubt:
    reason: str
    message: str


def _extra_piece_matters(
    standing: Standing, position: Position, setup: Setup, distance: float, only: str | None = None
) -> bool:
    """Whether a piece that we have not seen, this far out or farther, could change the score."""
    if math.isinf(distance):
        return False
    sure = Counter(piece.colour for piece in position.pieces if "doubtful" not in piece.flags)
    teams = [team for team in position.teams if sure[team] < setup.pieces and only in (None, team)]
    unknown = ["unseen"] * (len(position.teams) < 2)
    return any(standing.with_extra(team, distance).score() != standing.score() for team in [*teams, *unknown])


def _flag_matters(standing: Standing, position: Position, flag: str) -> bool:
    """Whether the score hangs on pieces that bear this flag, singly or all together."""
    flagged = [index for index, piece in enumerate(position.pieces) if flag in piece.flags]
    together, others = standing, []
    for index in flagged:
        rival = next((team for team in position.teams if team != standing.teams[index]), "other")
        team, in_play = (rival, None) if flag == "colour_unclear" else (None, False)
        others.append(standing.changed(index, team=team, in_play=in_play))
        together = together.changed(index, team=team, in_play=in_play)
    return any(other.score() != standing.score() for other in [*others, together])


def find_doubt(standing: Standing, position: Position, setup: Setup, closest: str | None) -> Doubt | None:
    """The first thing that stands in the way of a call, in the order in which players should mend them."""
    word, board = setup.rules.piece_word, position.board
    radius_px = position.shape.radius * board.camera.house_radius_px
    # Where the outer ring may be out of the picture, it is the house whose size is in doubt.
    if not position.size_as_given and "outer_ring_unseen" not in board.flags:
        return Doubt(
            "piece_size", f"The {word}s do not have the size given, so check the {word} and house diameters."
        )
    for obstruction in sorted(position.obstructions, key=lambda found: (found.kind != "hand", found.nearest)):
        matters = _extra_piece_matters(standing, position, setup, obstruction.nearest, obstruction.team)
        if obstruction.kind == "hand" and (matters or obstruction.nearest < 1):
            return Doubt("hand", "A hand is in the way, so move it and take the picture again.")
        if matters and obstruction.kind == "stranger":
            return Doubt(
                "colours_unclear", f"A {word} is in neither team's colour, so check the teams or move it."
            )
        if matters and obstruction.kind == "camouflage":
            message = f"The picture is too poor to show a {obstruction.team} {word} on its own colour"
            return Doubt("blurred", f"{message}, so take it again from nearer.")
        if matters:
            return Doubt(
                "object", f"Something on the board could be or hide a {word}, so check it or move it."
            )
    if "centre_hidden" in board.flags:
        return Doubt(
            "object", "Something covers the middle of the house, so move it and take the picture again."
        )
    if board.blur_px > MOST_BLUR * radius_px:
        return Doubt("blurred", "The picture is too blurred to measure, so hold still and take it again.")
    if radius_px < SMALLEST_PIECE_PX:
        return Doubt("too_small", f"The {word}s are too small in this picture, so take it from nearer.")
    in_play = (position.pieces[index] for index in standing.in_play())
    for team, count in Counter(piece.colour for piece in in_play if "doubtful" not in piece.flags).items():
        if count > setup.pieces:
            message = f"There are {count} {team} {word}s in play but a side has {setup.pieces}"
            return Doubt("too_many_pieces", f"{message}, so check the board or the number of pieces a side.")
    if _flag_matters(standing, position, "doubtful"):
        return Doubt(
            "object", f"One mark may or may not be a {word}, and the score hangs on it, so check it."
        )
    if _flag_matters(standing, position, "colour_unclear"):
        return Doubt(
            "colours_unclear", f"A {word}'s colour is unclear, so check the teams or add more light."
        )
    if position.may_lie_out_of_view:
        unseen = nearest_unseen(position, setup)
        if "outer_ring_unseen" in board.flags or _extra_piece_matters(standing, position, setup, unseen):
            start = f"{closest.capitalize()} is closest in view, but a" if closest else "A"
            return Doubt(
                "out_of_view", f"{start} {word} that counts could lie out of the picture, so step back."
            )
    return None
