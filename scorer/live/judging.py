"""What a story's pieces are worth, by the photo's own judge, and every reason to ask before recording it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field, InstanceOf

from scorer.config import TableConfig
from scorer.live.story import story
from scorer.live.story.beam import Ending
from scorer.position import Piece, Position
from scorer.result import THRESHOLD
from scorer.rules.end import BLANK, EndScore
from scorer.scoring import corrections
from scorer.scoring.corrections import BY_PLAYER, TAP_SD, Correction
from scorer.scoring.decide import score_position
from scorer.scoring.decision import MIN_ALTERNATIVE, Decision

EVEN = 0.5  # the probability that a piece still lies where it was last seen
# A photo's own messages ask for another photo, which is no help once the board is cleared.
MESSAGES = {
    "too_close": "It was too close to call.",
    "no_clear_view": "The camera had no clear view after the last shot.",
    "piece_missing": "A piece that would change the score went missing.",
    "stray_piece": "A piece that was not played in this end would change the score.",
    "moved_by_hand": "Pieces were moved by hand after the last shot, which changed the score.",
    "not_put_back": "The board was cleared before the pieces were put back.",
    "shots_missing": "The board was cleared before every piece had been played.",
    "too_many_shots": "A team played more shots than it has pieces, which changed the score.",
    "play_unclear": "The camera could not follow every shot, so the score may be wrong.",
    "too_many_pieces": "There were more pieces on the board than a side has.",
    "blurred": "The picture was too blurred to measure.",
    "too_small": "The pieces are too small in the camera's picture to measure.",
    "colours_unclear": "The colour of a piece was unclear.",
}


@dataclass(frozen=True)
class Judged:
    """What the pieces at one rest are worth."""

    lie: story.Lie
    score: EndScore | None
    confidence: float
    reason: str | None  # why that is not enough
    decision: Annotated[InstanceOf[Decision] | None, Field(exclude=True)] = None  # until a restart

    @property
    def pieces(self) -> list[story.Piece]:
        """In the order of the decision's position."""
        return [piece for piece in self.lie.pieces if piece.is_present]


def position_of(pieces: Sequence[story.Piece], seen: Position, said: Sequence[Correction]) -> Position:
    """Of those that lie there, with the corrections, which name them by their marks."""
    present = [piece for piece in pieces if piece.is_present]
    vouched = {piece.colour for piece in present if piece.is_vouched}
    misnamed = tuple(one for one in seen.misnamed if one[0] not in vouched)
    position = replace(seen, pieces=tuple(_measured(piece, seen) for piece in present), misnamed=misnamed)
    # What covers the board matters only while a piece could be under it.
    if all(piece.presence == "seen" or piece.out_by for piece in pieces):
        position = replace(position, obstructions=(), may_lie_out_of_view=False)
    for index, piece in enumerate(present):
        if piece.is_ruled:
            position = corrections.rule_in_play(position, index, piece.out_by is None)
    indexes = {piece.mark: index for index, piece in enumerate(present) if piece.mark}
    for correction in said:
        if correction.pieces <= indexes.keys():
            position = corrections.apply(position, correction.renumbered(indexes))
    return position


def _measured(piece: story.Piece, seen: Position) -> Piece:
    """The stories have weighed whether it is a piece, and whose."""
    if piece.index is None:
        is_added = piece.presence == "seen"
        flags = ("played", BY_PLAYER) if is_added else ("played",)
        return Piece(
            piece.colour, piece.at, TAP_SD * seen.shape.radius, flags=flags, probability=is_added or EVEN
        )
    found = seen.pieces[piece.index]
    return replace(
        found, colour=piece.colour, flags=(*found.flags, "played"), probability=1.0, colour_probability=1.0
    )


def judge(
    lie: story.Lie, seen: Position, said: Sequence[Correction], config: TableConfig, reach: float
) -> Judged:
    decision = score_position(position_of(lie.pieces, seen, said), config)
    reason = "too_close" if decision.status == "too_close" else decision.reason
    reason = "no_clear_view" if reason in ("hand", "object", "glare") else reason
    if len(set(lie.scores(reach, lie.absent))) > 1:
        reason = "piece_missing" if all(piece.mark for piece in lie.absent) else "no_clear_view"
    elif len(set(lie.scores(reach, lie.strays))) > 1:
        reason = "stray_piece"
    return Judged(lie, decision.score, decision.confidence or 0, reason, decision)


@dataclass(frozen=True)
class Verdict:
    """An end that is over."""

    end: int
    ending: Ending
    judged: Judged

    @property
    def score(self) -> EndScore:
        return self.judged.score or BLANK

    @property
    def reason(self) -> str | None:
        """Why it cannot be final."""
        own, is_sure = self.ending.story.doubt, self.ending.agreement * self.judged.confidence >= THRESHOLD
        if self.judged.reason == "too_many_pieces":
            return self.judged.reason
        return own or self.judged.reason or (None if is_sure else self.ending.doubt or "too_close")

    @property
    def message(self) -> str:
        return (
            MESSAGES.get(self.reason, "The camera could not be sure of every piece.") if self.reason else ""
        )

    @property
    def alternatives(self) -> list[EndScore]:
        """The other likely scores, the likeliest first."""
        odds = dict(self.ending.rivals)
        for score, share in self.judged.decision.alternatives if self.judged.decision else ():
            odds[score] = odds.get(score, 0) + share
        likely = sorted((one for one in odds if odds[one] >= MIN_ALTERNATIVE), key=lambda one: -odds[one])
        return [score for score in likely if score != self.score] if self.reason else []
