"""What happened between two rests: a shot, a scratch, or only hands."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from scorer.live import matching
from scorer.live.flights import Flights
from scorer.live.sight import Sight
from scorer.live.tracked import Tracked, out_of_play
from scorer.position import Piece
from scorer.rules.end import Removal
from scorer.rules.referee import is_scratch
from scorer.rules.ruleset import Colour, RuleSet

NUDGE = 0.08  # piece radii, about a millimetre: a smaller move may be the measurement's
OUT_OF_VIEW = -1  # stands for a piece that has left the picture, among the indexes of those in it


@dataclass(frozen=True)
class Expecting:
    """What the end so far makes likely."""

    rules: RuleSet
    turn: Colour | None
    complete: bool  # every piece has been played
    in_hand: Collection[Colour]  # pieces that were picked up a moment ago
    missing: Colour | None  # the last shot's piece, which has not been seen at rest


@dataclass(frozen=True)
class Shot:
    team: Colour
    piece: int | None  # its id; None where it did not come to rest in view
    out_by: Removal | None = None  # the way that it then left, if that was seen


@dataclass
class Change:
    flights: Flights
    pieces: list[Tracked] = field(default_factory=list)  # those on the board now; newcomers are spare
    shots: list[Shot] = field(default_factory=list)
    scratch: int | None = None
    returned: int | None = None  # the missing piece
    set_down: list[int] = field(default_factory=list)
    # These hold each piece as it was before.
    struck: list[Tracked] = field(default_factory=list)
    knocked_out: list[tuple[Tracked, Removal]] = field(default_factory=list)
    pushed: list[Tracked] = field(default_factory=list)  # by a hand
    taken: list[Tracked] = field(default_factory=list)

    def now(self, piece_id: int | None) -> Tracked | None:
        return next((piece for piece in self.pieces if piece.id == piece_id), None)


def explain(before: Sequence[Tracked], sight: Sight, expecting: Expecting, ids: Iterator[int]) -> Change:
    """The simplest story that leads from the pieces before to those in the sight."""
    return _Story(before, sight, expecting, ids).told()


class _Story:
    def __init__(
        self, before: Sequence[Tracked], sight: Sight, expecting: Expecting, ids: Iterator[int]
    ) -> None:
        self._sight, self._expecting, self._ids = sight, expecting, ids
        self._flights = Flights(sight, expecting.rules)
        self._change = Change(self._flights)
        self._radius = sight.position.shape.radius
        self._touched = sight.journey.touched
        now = sight.position.pieces
        same = matching.unmoved(before, now, self._radius, trust_colour=bool(self._flights.long))
        self._came = {index: piece for index, piece in enumerate(now) if index not in same.values()}
        self._gone = [old for old in before if old.id not in same and not old.added]
        self._added = [old for old in before if old.id not in same and old.added]
        self._nudged: list[Tracked] = []
        for old in (old for old in before if old.id in same):
            seen, hidden = now[same[old.id]], same[old.id] in sight.hidden
            if not old.added and math.dist(seen.at, old.seen.at) > NUDGE * self._radius:
                self._nudged.append(old)
                self._change.pieces.append(old.moved_to(seen))
            else:
                seen = replace(seen, colour=old.seen.colour, flags=old.moved_to(seen).seen.flags)
                self._change.pieces.append(replace(old, seen=seen, hidden=hidden, added=False))

    def told(self) -> Change:
        change, flights = self._change, self._flights
        if self._expecting.missing and not flights.surely_a_new_shot:
            self._find_missing(self._expecting.missing)
        if change.returned is None:
            self._find_scratch()
        if change.returned is None and change.scratch is None:
            self._find_shots()
        by_itself = bool(change.shots or change.returned is not None)
        by_itself |= not self._sight.journey.reaches and not self._sight.journey.blind
        down_sheet = self._sight.position.board.layout.down_sheet if by_itself else None
        pairs = matching.nearest(self._gone, self._came, down_sheet)
        moved = change.struck if by_itself else change.pushed
        moved += self._nudged
        exits = [why for _, why in flights.exits]
        for old in self._gone:
            if old.id in pairs:
                moved.append(old)
                change.pieces.append(old.moved_to(self._came.pop(pairs[old.id])))
            elif not by_itself or not old.live or (self._touched(old.seen.at) and not exits):
                change.taken.append(old)
            elif (change.shots or flights.long) and (exits or not old.hidden):
                way: Removal = "back_line" if self._expecting.rules.on_sheet else "off_board"
                change.knocked_out.append((old, exits.pop(0) if exits else way))
            else:  # nothing moved it, so it is there although we do not see it
                change.pieces.append(replace(old, hidden=True))
        change.set_down += [self._arrive(index) for index in list(self._came)]
        # A piece that only the players see goes when a hand has cleared the others.
        if any(piece.role == "played" for piece in change.pieces) or not self._sight.journey.reaches:
            change.pieces += self._added
        else:
            change.pieces += [old for old in self._added if not self._touched(old.at)]
            change.taken += [old for old in self._added if self._touched(old.at)]
        return change

    def _arrive(self, index: int, colour: Colour | None = None) -> int:
        seen = self._came.pop(index)
        if colour and "colour_unclear" in seen.flags:
            seen = replace(seen, colour=colour)
        self._change.pieces.append(Tracked(next(self._ids), seen, "spare"))
        return self._change.pieces[-1].id

    def _surplus(self) -> Counter[Colour]:
        """How many more pieces of each colour have come than gone."""
        paired = matching.nearest(self._gone, self._came).values()
        return Counter(piece.colour for index, piece in self._came.items() if index not in paired)

    def _shooter(self, team: Colour, came: dict[int, Piece]) -> int:
        own = [index for index, piece in came.items() if piece.colour == team]
        down_sheet = self._sight.position.board.layout.down_sheet
        return matching.shooter_among(own, self._gone, came, self._radius, down_sheet)

    def _find_missing(self, team: Colour) -> None:
        if self._surplus()[team]:
            self._change.returned = self._arrive(self._shooter(team, self._came))

    def _find_scratch(self) -> None:
        flights = self._flights
        if self._expecting.rules.on_sheet or self._expecting.complete:
            return
        fallen = [
            i
            for i, piece in self._came.items()
            if flights.in_corner(piece.at) and flights.toppled_at(piece.at)
        ]
        struck = [old for old in (*self._gone, *self._nudged) if old.live]
        if len(fallen) != 1 or any(self._touched(old.seen.at) for old in struck):
            return
        team = self._came[fallen[0]].colour
        if is_scratch(left_corner=False, touched_another=bool(struck)):
            self._change.scratch = self._arrive(fallen[0])
        else:
            self._change.shots.append(Shot(team, self._arrive(self._shooter(team, self._came))))

    def _find_shots(self) -> None:
        flights = self._flights
        launched = bool(flights.launches) or flights.spun
        if self._change.shots or (not launched and self._was_tossed()):
            return
        arrived = sum(self._flew_to(piece) or not self._touched(piece.at) for piece in self._came.values())
        lacking = launched and arrived <= len(self._gone)  # the piece that was played is not yet found
        for index in [index for index, piece in self._came.items() if self._was_set_down(piece, lacking)]:
            if index not in matching.nearest(self._gone, self._came).values():
                self._change.set_down.append(self._arrive(index))
        if launched and not self._surplus():
            self._take_what_hands_took()
        surplus = self._surplus()
        # Two shots with no rest between them come in the order of play.
        turn = flights.colour if surplus.total() > 1 and flights.colour else self._expecting.turn
        while surplus.total():
            team = turn if turn and surplus[turn] else surplus.most_common(1)[0][0]
            index = self._shooter(team, self._came)
            surplus[team] -= 1
            if self._is_believable(self._came[index]):
                piece_id = self._arrive(index, flights.colour or self._expecting.turn)
                self._change.shots.append(Shot(self._change.pieces[-1].colour, piece_id))
            turn = next((other for other in +surplus if other != team), None)
        if launched and not self._change.shots and not self._surplus():
            self._find_shot_with_a_piece_lost()

    def _was_tossed(self) -> bool:
        """Something flew, but not as a shot does."""
        if not self._flights.long:
            return False
        if self._expecting.rules.on_sheet:
            return not any(self._flights.goes_down_sheet(flight) for flight in self._flights.long)
        in_hand = {
            *self._expecting.in_hand,
            *(old.colour for old in self._gone if self._touched(old.seen.at)),
        }
        return any(piece.colour in in_hand for piece in self._came.values())

    def _lies_in_play(self, piece: Piece) -> bool:
        out = out_of_play(piece.at, self._sight.position, self._expecting.rules)
        marked = bool(self._sight.position.board.layout.corners)
        return out is None and not (marked and self._flights.in_corner(piece.at))

    def _flew_to(self, piece: Piece) -> bool:
        flights = self._flights
        return any(flight in (*flights.long, *flights.launches) for flight in flights.ending_at(piece.at))

    def _was_set_down(self, piece: Piece, lacking: bool) -> bool:
        flights, journey = self._flights, self._sight.journey
        if journey.blind:
            return not self._expecting.rules.on_sheet and not self._lies_in_play(piece)
        flew_here = self._flew_to(piece)
        if self._lies_in_play(piece):
            spun_here = not self._expecting.rules.on_sheet and flights.wobbled_at(piece.at)
            return self._touched(piece.at) and not (lacking or flew_here or spun_here)
        if out_of_play(piece.at, self._sight.position, self._expecting.rules) == "hog_line":
            return not flew_here and self._touched(piece.at)  # it may have barely come into view
        return not flew_here and (self._touched(piece.at) or not (flights.launches or flights.spun))

    def _take_what_hands_took(self) -> None:
        """A hand and a shot with no rest between them: what the hand took cannot be what the shot moved."""
        touched = [old for old in self._gone if self._touched(old.seen.at)]
        live = sum(old.live for old in touched)
        swept = self._expecting.complete or live > max(1, len(self._came))
        waiting = [old for old in self._gone if old.role == "spare" and self._flights.in_corner(old.seen.at)]
        self._change.taken += [
            old for old in self._gone if old in waiting or (old in touched and (swept or not old.live))
        ]
        self._gone = [old for old in self._gone if old not in self._change.taken]

    def _is_believable(self, piece: Piece | None) -> bool:
        """A coin that ends off the board may have been slid to its owner, unless it spun or was due."""
        flights, expecting = self._flights, self._expecting
        if expecting.rules.on_sheet or flights.spun or (piece and self._lies_in_play(piece)):
            return True
        team = piece.colour if piece else flights.colour or expecting.turn
        in_hand = {
            *expecting.in_hand,
            *(old.colour for old in self._change.taken if not flights.in_corner(old.at)),
        }
        return (
            bool(flights.launches)
            and expecting.turn in (team, None)
            and not expecting.complete
            and not in_hand
        )

    def _find_shot_with_a_piece_lost(self) -> None:
        """As many pieces lie on the board as before, so one has left it or is covered."""
        flights, sight = self._flights, self._sight
        team = flights.colour or self._expecting.turn
        covered = bool(sight.position.obstructions) or any(
            self._touched(flight.points[-1]) and not flight.from_hand for flight in flights.launches
        )
        if team is None or not self._is_believable(None):
            return
        # Fingers at the hog line can look like the start of a stone's flight.
        if self._expecting.rules.on_sheet and not (flights.exits or (covered and flights.long)):
            return
        came, way = dict(self._came), flights.exits[0][1] if flights.exits else None
        if flights.exits:
            came[OUT_OF_VIEW] = Piece(team, flights.exits[0][0].points[-1], 0.0)
        own_struck = flights.exits and any(old.seen.colour == team for old in self._gone)
        index = self._shooter(team, came) if own_struck else OUT_OF_VIEW
        self._change.shots.append(
            Shot(team, None, way) if index == OUT_OF_VIEW else Shot(team, self._arrive(index))
        )
