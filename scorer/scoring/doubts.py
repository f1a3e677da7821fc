"""Every way in which a position may differ from its reading, besides the errors of measurement."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import chain, product

from scorer.config import TableConfig
from scorer.position import ObstructionKind, Piece, Position
from scorer.rules.end import counting_reach
from scorer.scoring.decision import UNNAMED, Doubt
from scorer.scoring.ranking import Ranking
from scorer.scoring.unseen import nearest_unseen

# Priors, for what no picture can show.
UNTRUSTED = 0.25  # that a reading is wrong, where the picture or the set is not as it should be
OUT_OF_VIEW = 0.1  # that a piece which is not accounted for lies just out of the picture
DISTANCES = 5  # at which a hidden piece is tried

OBSTRUCTIONS: dict[ObstructionKind, tuple[str, str]] = {
    "hand": ("hand", "A hand is in the way, so move it and take the picture again."),
    "glare": (
        "glare",
        "Glare could hide a {word}, so look again from another side, or move the lamp.",
    ),
    "camouflage": (
        "blurred",
        "The picture is not clear enough to show a {team} {word} on a {team} ring, so move closer.",
    ),
    "object": ("object", "Something on the board could be a {word}, or hide one, so check it or move it."),
    "stranger": ("colours_unclear", "A {word} is in neither team's colour, so check the teams or move it."),
}

Change = Callable[[Ranking], Ranking | None]  # None: any score may be the true one


@dataclass(frozen=True, eq=False)
class Variable:
    """A doubt, with the changes that it may make and their probabilities. They exclude each other."""

    doubt: Doubt
    changes: list[tuple[float, Change]]


def _untrusted(reason: str, message: str, obstruction: int | None = None) -> Variable:
    return Variable(
        Doubt(reason, message, obstruction=obstruction, spoils=True), [(UNTRUSTED, lambda _: None)]
    )


def _count(pieces: Iterable[Piece]) -> Counter[str]:
    return Counter(piece.colour for piece in pieces if not piece.is_doubtful)


@dataclass(frozen=True)
class _Doubts:
    ranking: Ranking
    position: Position
    config: TableConfig

    @property
    def word(self) -> str:
        return self.config.rules.piece_word

    @cached_property
    def in_play(self) -> Counter[str]:
        return _count(self.position.pieces[index] for index in self.ranking.in_play())

    def _another_piece(
        self, probability: float, distances: list[float], seen: Counter[str], only: str | None = None
    ) -> list[tuple[float, Change]]:
        """It is of a team that has pieces unaccounted for."""
        teams = [one for one in self.position.teams if seen[one] < self.config.pieces and only in (None, one)]
        unnamed = [UNNAMED] * (len(self.position.teams) < 2)
        reach = counting_reach(1.0, self.position.shape.radius, self.config.rules)
        ways = [*product([*teams, *unnamed], distances)]
        return [
            (probability / len(ways), partial(Ranking.with_extra, team=team, distance=distance, reach=reach))
            for team, distance in ways
        ]

    def of_the_set(self) -> Iterator[Variable]:
        position, word = self.position, self.word
        if position.board.other_houses_px and position.may_lie_out_of_view:
            message = "The picture shows more than one house, so take it again with only yours in view."
            yield _untrusted("two_houses", message)
        # Where the outer ring may be out of the picture, it is the house whose size is in doubt.
        if not position.size_as_given and "outer_ring_unseen" not in position.board.flags:
            message = f"The {word}s do not have the size given, so measure a {word} and the house again."
            yield _untrusted("piece_size", message)
        seen, named = " and ".join(position.colours_seen), " and ".join(position.teams)
        if seen:
            yield _untrusted("colours_unclear", f"The {word}s look {seen}, not {named}, so check the teams.")

    def of_the_picture(self) -> Iterator[Variable]:
        board, word = self.position.board, self.word
        for index, one in enumerate(self.position.obstructions):
            # A hand over the house may be moving a piece; players on ice stand there all the time.
            if one.kind == "hand" and one.nearest < 1 and self.config.rules.name != "ice":
                yield _untrusted(*OBSTRUCTIONS["hand"], index)
        if "centre_hidden" in board.flags:
            message = "Something covers the middle of the house, so move it and take the picture again."
            yield _untrusted("object", message)
        if self.position.is_blurred:
            yield _untrusted(
                "blurred", "The picture is too blurred to measure, so hold still and take it again."
            )
        if self.position.is_too_small:
            yield _untrusted("too_small", f"The {word}s are too small in this picture, so move closer.")
        for team, count in self.in_play.items():
            if count > self.config.pieces:
                message = f"There are {count} {team} {word}s in play but a side has {self.config.pieces}"
                advice = "so tap any that is not one and remove it, or check the number of pieces a side"
                yield _untrusted("too_many_pieces", f"{message}, {advice}.")

    def of_the_lines(self) -> Iterator[Variable]:
        board = self.position.board

        @cache
        def by_layout(number: int, ranking: Ranking) -> Ranking:
            other = replace(self.position, board=replace(board, layout=board.layout.alternatives[number]))
            return replace(ranking, removals=Ranking.of(other, self.config).removals)

        message = f"A line is unclear and could change the score, so check which {self.word}s are in play."
        yield Variable(
            Doubt("line_unclear", message),
            [(one.probability, partial(by_layout, n)) for n, one in enumerate(board.layout.alternatives)],
        )
        message = "The outer ring is unclear and could change the score, so add light or mark the house."
        yield Variable(
            Doubt("ring_unclear", message),
            [
                (share, partial(Ranking.in_house_of, radius=radius))
                for radius, share in board.other_outer_rings
            ],
        )

    def of_the_pieces(self) -> Iterator[Variable]:
        teams, word = self.position.teams, self.word
        mark = f"Something that may not be a {word} could change the score, so check it."
        colour = f"A {word}'s colour is unclear, so check the teams or add more light."
        # Nearest first, so that the order in which they were found changes nothing.
        for index, piece in sorted(enumerate(self.position.pieces), key=lambda one: one[1].distance):
            change = partial(Ranking.changed, index=index)
            rival = next((team for team in teams if team != piece.colour), UNNAMED)
            yield Variable(
                Doubt("object", mark, index), [(1 - piece.probability, partial(change, in_play=False))]
            )
            yield Variable(
                Doubt("colours_unclear", colour, index),
                [(1 - piece.colour_probability, partial(change, team=rival))],
            )

    def of_obstructions(self) -> Iterator[Variable]:
        for index, one in enumerate(self.position.obstructions):
            reason, message = OBSTRUCTIONS[one.kind]
            depth = (one.farthest or one.nearest) - one.nearest
            distances = sorted({one.nearest + depth * step / DISTANCES for step in range(DISTANCES)})
            # Pieces beside the board may be spares, so they do not show that none is hidden.
            yield Variable(
                Doubt(reason, message.format(word=self.word, team=one.team), obstruction=index),
                self._another_piece(one.probability, distances, self.in_play, one.team),
            )

    def of_the_view(self, closest: str | None) -> Iterator[Variable]:
        position = self.position
        if not position.may_lie_out_of_view:
            return
        start = f"{closest.capitalize()} is closest in view, but a" if closest else "A"
        doubt = Doubt(
            "out_of_view", f"{start} {self.word} that counts could lie out of the picture, so step back."
        )
        if "outer_ring_unseen" in position.board.flags:
            yield Variable(doubt, [(OUT_OF_VIEW, lambda _: None)])
        elif math.isfinite(distance := nearest_unseen(position, self.config)):
            yield Variable(doubt, self._another_piece(OUT_OF_VIEW, [distance], _count(position.pieces)))

    def of_the_names(self) -> Iterator[Variable]:
        def unless_it_scores(team: str, ranking: Ranking) -> Ranking | None:
            return None if ranking.score().team == team else ranking

        shot = min(self.ranking.counting(), key=self.ranking.distances.__getitem__, default=None)
        for team, probability in self.position.misnamed:
            message = f"The {self.word}s that score may not be {team}, so check the teams or add more light."
            yield Variable(
                Doubt("colours_unclear", message, shot), [(probability, partial(unless_it_scores, team))]
            )


def variables(
    ranking: Ranking, position: Position, config: TableConfig, closest: str | None
) -> list[Variable]:
    """In the order in which their changes apply. Those that spoil any reading come first."""
    doubts = _Doubts(ranking, position, config)
    found = chain(
        doubts.of_the_set(),
        doubts.of_the_picture(),
        doubts.of_the_lines(),
        doubts.of_the_pieces(),
        doubts.of_obstructions(),
        doubts.of_the_view(closest),
        doubts.of_the_names(),
    )
    return [one for one in found if any(probability for probability, _ in one.changes)]
