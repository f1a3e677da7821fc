"""The reasons for which a person should look before the score is believed."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

from scorer.config import TableConfig
from scorer.position import Obstruction, ObstructionKind, Piece, Position
from scorer.rules.end import counting_reach
from scorer.scoring.ranking import Ranking
from scorer.scoring.unseen import nearest_unseen

MAX_DOUBT = 0.02  # the probability of another score, past which a person is asked
MAX_BLUR = 0.22  # piece radii; past this a piece on its own colour has no edge left to find
MIN_PIECE_PX = 5.0  # radius; below this a piece cannot be told from a printed dot

# The reason and the message for each kind, in the order in which players should deal with them.
OBSTRUCTIONS: dict[ObstructionKind, tuple[str, str]] = {
    "hand": ("hand", "A hand is in the way, so move it and take the picture again."),
    "glare": (
        "glare",
        "Glare could hide a {word}, so move the lamp or the camera and take the picture again.",
    ),
    "camouflage": (
        "blurred",
        "The picture is too poor to show a {team} {word} on its own colour, so take it again from nearer.",
    ),
    "object": ("object", "Something on the board could be or hide a {word}, so check it or move it."),
    "stranger": ("colours_unclear", "A {word} is in neither team's colour, so check the teams or move it."),
}


@dataclass(frozen=True)
class ReviewReason:
    reason: str
    message: str


def _count(pieces: Iterable[Piece]) -> Counter[str]:
    return Counter(piece.colour for piece in pieces if "doubtful" not in piece.flags)


@dataclass(frozen=True)
class _Review:
    """Each method yields its doubts, as far as they could change the score."""

    ranking: Ranking
    position: Position
    config: TableConfig

    @property
    def word(self) -> str:
        return self.config.rules.piece_word

    @property
    def in_play(self) -> Counter[str]:
        return _count(self.position.pieces[index] for index in self.ranking.in_play())

    def _unseen_piece_matters(self, distance: float, seen: Counter[str], only: str | None = None) -> bool:
        """Whether a piece besides those seen, this far out or farther, could change the score."""
        teams = [
            team for team in self.position.teams if seen[team] < self.config.pieces and only in (None, team)
        ]
        unnamed = ["unseen"] * (len(self.position.teams) < 2)
        reach = counting_reach(1.0, self.position.shape.radius, self.config.rules)
        others = (self.ranking.with_extra(team, distance, reach) for team in [*teams, *unnamed])
        return math.isfinite(distance) and any(other.score() != self.ranking.score() for other in others)

    def obstruction_matters(self, obstruction: Obstruction) -> bool:
        # A hand over the house may be moving a piece; players on ice stand there all the time.
        if obstruction.kind == "hand" and obstruction.nearest < 1 and self.config.rules.name != "ice":
            return True
        # Pieces beside the board may be spares, so they do not show that none is hidden.
        return self._unseen_piece_matters(obstruction.nearest, self.in_play, obstruction.team)

    def _flag_matters(self, flag: str) -> bool:
        """Whether the score hangs on pieces that bear this flag, singly or all together."""
        together, others = self.ranking, []
        for index in (index for index, piece in enumerate(self.position.pieces) if flag in piece.flags):
            rival = next((team for team in self.position.teams if team != self.ranking.teams[index]), "other")
            team, in_play = (rival, None) if flag == "colour_unclear" else (None, False)
            others.append(self.ranking.changed(index, team=team, in_play=in_play))
            together = together.changed(index, team=team, in_play=in_play)
        return any(other.score() != self.ranking.score() for other in [*others, together])

    def _may_differ(self, others: Iterable[tuple[Ranking, float]]) -> bool:
        """Whether other readings of the board, with their probabilities, make another score likely enough."""
        return sum(share for other, share in others if other.score() != self.ranking.score()) > MAX_DOUBT

    def of_the_set(self) -> Iterator[ReviewReason]:
        position, word = self.position, self.word
        if position.board.other_houses_px and position.may_lie_out_of_view:
            message = "The picture shows more than one house, so take it again with only yours in view."
            yield ReviewReason("two_houses", message)
        # Where the outer ring may be out of the picture, it is the house whose size is in doubt.
        if not position.size_as_given and "outer_ring_unseen" not in position.board.flags:
            message = f"The {word}s do not have the size given, so check the {word} and house diameters."
            yield ReviewReason("piece_size", message)

    def of_obstructions(self) -> Iterator[ReviewReason]:
        for kind, (reason, message) in OBSTRUCTIONS.items():
            if kind == "stranger" and self.position.colours_seen:
                seen, named = " and ".join(self.position.colours_seen), " and ".join(self.position.teams)
                yield ReviewReason(reason, f"The {self.word}s look {seen}, not {named}, so check the teams.")
            for obstruction in self.position.obstructions:
                if obstruction.kind == kind and self.obstruction_matters(obstruction):
                    yield ReviewReason(reason, message.format(word=self.word, team=obstruction.team))
        if "centre_hidden" in self.position.board.flags:
            message = "Something covers the middle of the house, so move it and take the picture again."
            yield ReviewReason("object", message)

    def of_the_picture(self) -> Iterator[ReviewReason]:
        board = self.position.board
        radius_px = self.position.shape.radius * board.camera.house_radius_px
        if board.blur_px > MAX_BLUR * radius_px:
            yield ReviewReason(
                "blurred", "The picture is too blurred to measure, so hold still and take it again."
            )
        if radius_px < MIN_PIECE_PX:
            yield ReviewReason(
                "too_small", f"The {self.word}s are too small in this picture, so take it from nearer."
            )

    def of_the_pieces(self) -> Iterator[ReviewReason]:
        word = self.word
        for team, count in self.in_play.items():
            if count > self.config.pieces:
                message = f"There are {count} {team} {word}s in play but a side has {self.config.pieces}"
                yield ReviewReason(
                    "too_many_pieces", f"{message}, so check the board or the number of pieces a side."
                )
        if self._flag_matters("doubtful"):
            yield ReviewReason(
                "object", f"One mark may or may not be a {word}, and the score hangs on it, so check it."
            )
        if self._flag_matters("colour_unclear"):
            yield ReviewReason(
                "colours_unclear", f"A {word}'s colour is unclear, so check the teams or add more light."
            )

    def of_the_lines(self) -> Iterator[ReviewReason]:
        board = self.position.board
        others = ((replace(board, layout=one), one.probability) for one in board.layout.alternatives)
        if self._may_differ(
            (Ranking.of(replace(self.position, board=one), self.config), p) for one, p in others
        ):
            message = f"A line is unclear and the score hangs on it, so check which {self.word}s are in play."
            yield ReviewReason("line_unclear", message)
        if self._may_differ((self.ranking.in_house_of(radius), p) for radius, p in board.other_outer_rings):
            message = "The outer ring is unclear and the score hangs on it, so add light or mark the house."
            yield ReviewReason("ring_unclear", message)

    def of_the_view(self, closest: str | None) -> Iterator[ReviewReason]:
        position = self.position
        if position.may_lie_out_of_view and (
            "outer_ring_unseen" in position.board.flags
            or self._unseen_piece_matters(nearest_unseen(position, self.config), _count(position.pieces))
        ):
            start = f"{closest.capitalize()} is closest in view, but a" if closest else "A"
            yield ReviewReason(
                "out_of_view", f"{start} {self.word} that counts could lie out of the picture, so step back."
            )


def obstruction_matters(obstruction: Obstruction, position: Position, config: TableConfig) -> bool:
    """Whether it stands in the way of a call."""
    return _Review(Ranking.of(position, config), position, config).obstruction_matters(obstruction)


def find_review_reason(
    ranking: Ranking, position: Position, config: TableConfig, closest: str | None
) -> ReviewReason | None:
    """The first thing that stands in the way of a call, in the order in which players should fix them."""
    review = _Review(ranking, position, config)
    doubts = chain(
        review.of_the_set(),
        review.of_obstructions(),
        review.of_the_picture(),
        review.of_the_pieces(),
        review.of_the_lines(),
        review.of_the_view(closest),
    )
    return next(doubts, None)
