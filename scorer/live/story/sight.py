"""What the camera saw at one rest, and which of its marks were there before. Every story shares these."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count
from typing import Literal

from calibration.arrays import Point
from calibration.layout import Area
from scorer.live.association import assign
from scorer.live.story.sheet import Sheet, by_place
from scorer.live.story.tracks import NO_MOTION, Motion, Tracks
from scorer.rules.ruleset import Colour

# In piece radii.
SAME_PLACE = 0.35  # far more than any error, and less than any gap between two pieces
NUDGE = 0.12  # over a millimetre: a smaller move may be the measurement's
NEAR_TAP = 1.2  # between a piece that players added and the one that they meant

MAX_MISSES = 4  # a mark that comes and goes must not be taken for a new piece each time
LIKELY = 0.95


@dataclass(frozen=True)
class Mark:
    """A thing that looks like a piece, for as long as it lies in one place."""

    id: int
    colour: Colour
    at: Point
    probability: float = 1.0
    colour_probability: float = 1.0
    index: int | None = None  # among the rest's pieces; None where only the players see it
    history: Literal["new", "returned", "stayed"] = "new"
    misses: int = 0  # rests in a row at which its place was bare
    said: Literal["ignored", "added", "in_play", "out_of_play"] | None = None  # by the players
    is_vouched: bool = False  # they gave its colour

    def surprise(self, colour: Colour) -> float:
        """Of its looking as it does, if it is a piece of this colour."""
        right = self.colour_probability if colour == self.colour else 1 - self.colour_probability
        return -math.log(self.probability * right + 1e-9)


@dataclass(frozen=True)
class Sight:
    at_s: float
    sheet: Sheet
    teams: tuple[Colour, ...]
    marks: tuple[Mark, ...]
    covers: tuple[Area, ...] = ()
    motion: Motion = NO_MOTION
    after_pause: bool = False  # whatever has happened since the last rest was not play
    is_backlog: bool = False  # its frames came faster than they were taken
    rest: int = 0  # its number, from 1

    @cached_property
    def tracks(self) -> Tracks:
        return Tracks(self.motion, self.sheet, tuple(mark.at for mark in self.marks))

    @cached_property
    def lying(self) -> dict[int, Mark]:
        """By id, but for those that the players ignore."""
        return {mark.id: mark for mark in self.marks if mark.said != "ignored"}

    @cached_property
    def in_open(self) -> list[Mark]:
        """The likely pieces that lie where they could count."""
        return [
            mark for mark in self.lying.values() if mark.probability > LIKELY and self.sheet.is_open(mark.at)
        ]

    @cached_property
    def starts(self) -> int:
        """The shots that the motion alone speaks for."""
        tracks, new = self.tracks, (mark.at for mark in self.lying.values() if mark.history == "new")
        has_settled = any(tracks.has_settled(at) for at in new if not self.sheet.in_corner(at))
        return 0 if self.after_pause else max(tracks.shot_count, bool(tracks.launches or has_settled))

    def may_spin_at(self, at: Point) -> bool:
        """Whether the last coin's spin leads to this open place, and to no piece."""
        last = max(self.tracks.launches, key=lambda track: track.times_s[-1], default=None)
        if last is None or self.sheet.rules.on_sheet or not self.sheet.is_open(at):
            return False
        leads_to = partial(self.tracks.leads_to, last)
        return leads_to(at) and not any(leads_to(mark.at) for mark in self.marks)

    @by_place
    def was_reached(self, at: Point) -> bool:
        return self.motion.hand_reached(at)

    @by_place
    def is_covered(self, at: Point) -> bool:
        return any(cover.depth(at) > -self.sheet.radius for cover in self.covers)

    @by_place
    def was_passed(self, at: Point) -> bool:
        return any(self.tracks.passes(track, at) for track in self.motion.tracks)


def linked(known: Sequence[Mark], sight: Sight, next_id: int) -> tuple[tuple[Mark, ...], tuple[Mark, ...]]:
    """The sight's marks with their ids and histories, and the others that are worth remembering."""

    def cost(old: Mark, new: Mark) -> float:
        apart = math.dist(old.at, new.at) / sight.sheet.radius
        if old.said == "added":
            return apart if apart < NEAR_TAP else math.inf
        if apart > SAME_PLACE or (old.misses and (old.colour != new.colour or sight.tracks.to(new.at))):
            return math.inf
        is_nudged = apart > NUDGE and (sight.was_reached(new.at) or sight.was_passed(new.at))
        return math.inf if is_nudged and old.said != "ignored" else apart + bool(old.misses)

    olds = {new: known[old] for old, new in assign(known, sight.marks, cost).items()}
    # A shot that leads to nothing new may have stopped just where another piece lay.
    for track in sight.tracks.launches:
        ends = [index for index, mark in enumerate(sight.marks) if sight.tracks.leads_to(track, mark.at)]
        for index in ends if olds.keys() >= set(ends) else ():
            if math.dist(sight.marks[index].at, track.points[-1]) < sight.sheet.radius:
                del olds[index]
    ids = count(next_id)
    marks = [
        _again(olds[n], new) if n in olds else replace(new, id=next(ids)) for n, new in enumerate(sight.marks)
    ]
    unseen = [replace(old, index=None, history="stayed") for old in known if old not in olds.values()]
    others = (
        replace(old, misses=old.misses + (not sight.is_covered(old.at)))
        for old in unseen
        if old.said != "added"
    )
    return (
        (*marks, *(old for old in unseen if old.said == "added")),
        tuple(old for old in others if old.misses <= MAX_MISSES or old.said == "ignored"),
    )


def _again(old: Mark, new: Mark) -> Mark:
    return replace(
        new,
        id=old.id,
        colour=old.colour if old.is_vouched else new.colour,
        probability=max(old.probability, new.probability),
        colour_probability=1.0 if old.is_vouched else new.colour_probability,
        history="returned" if old.misses else "stayed",
        said="in_play" if old.said == "added" else old.said,
        is_vouched=old.is_vouched,
    )
