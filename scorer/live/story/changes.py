"""Every way to account for what has changed between two rests, one change at a time."""

import math
from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from heapq import nsmallest
from typing import Any, Self

from scorer.live.story.costs import COSTS, Turn, cost_of
from scorer.live.story.sight import Mark, Sight
from scorer.live.story.story import Piece, Story
from scorer.live.story.tracks import MIN_TRAVEL, Exit
from scorer.rules.ruleset import Colour

DRAFTS, PAIRINGS = 24, 3  # that are kept at each change; and the nearest pieces that a mark may be
MARGIN = 14.0  # by which a draft or a story may trail the best
STILL_LIVE_S = 4.0  # a piece that moves on so soon after its shot may not have come to rest
MAX_SPIN_S = 12.0  # a coin that has left the picture may spin back within this time
MISSES = 3  # further readings of one position miss a piece for the same reason


@dataclass(frozen=True)
class Draft:
    """A story's account of one interval, while it is being written."""

    cost: float
    loose: tuple[Piece, ...]  # that are not where they were, and are not yet accounted for
    exits: tuple[Exit, ...]  # likewise
    turns: tuple[Turn, ...] = ()
    pieces: tuple[Piece, ...] = ()  # that are, as they lie now
    played: tuple[Piece, ...] = ()
    scratches: tuple[Mark, ...] = ()
    struck: tuple[Piece, ...] = ()  # as they lay before
    handled: tuple[Piece, ...] = ()  # likewise
    taken_back: Piece | None = None
    has_gone_on: bool = False  # the last shot's piece

    def paying(self, *turns: Turn | str, **changes: Any) -> Self:
        paid = tuple((turn, 1) if isinstance(turn, str) else turn for turn in turns)
        # Thousands are made at each rest, and `replace` takes twice as long.
        return type(self)(
            **{**vars(self), "cost": self.cost + cost_of(*paid), "turns": self.turns + paid, **changes}
        )

    def with_fate(self, now: Piece, *turns: Turn | str, **changes: Any) -> Self:
        loose = tuple(one for one in self.loose if one.id != now.id)
        return self.paying(*turns, loose=loose, pieces=(*self.pieces, now), **changes)


def _looks(mark: Mark, colour: Colour) -> Turn:
    """The reading's own doubt counts, up to the cost of one that is plainly wrong."""
    surprise = mark.surprise(colour)
    return (
        ("an unlikely reading", surprise) if surprise < COSTS["a misread colour"] else ("a misread colour", 1)
    )


@dataclass(frozen=True)
class Changes:
    story: Story
    sight: Sight
    limit: float  # the cost past which no draft is worth finishing

    @cached_property
    def _is_away(self) -> bool:
        return self.sight.motion.unseen_s > 0

    @cached_property
    def _excused(self) -> tuple[int, ...]:
        """The pieces that hands may move or take."""
        everything = tuple(piece.id for piece in self.story.pieces) * self.sight.after_pause
        return everything + (self.story.guide.pieces if self.story.guide else ())

    def _is_last(self, piece: Piece, within_s: float) -> bool:
        story = self.story
        return story.since_last_shot_s(self.sight.at_s) <= within_s and story.shots[-1].piece == piece.id

    def drafts(self) -> list[Draft]:
        sight, pieces = self.sight, self.story.pieces
        loose = tuple(piece for piece in pieces if piece.mark not in sight.lying)
        draft = Draft(self.story.cost, loose, sight.tracks.exits)
        for piece in pieces:
            if piece.mark and (mark := sight.lying.get(piece.mark)):
                misread = [_looks(mark, piece.colour)] * (
                    mark.colour != piece.colour and not piece.is_vouched
                )
                draft = draft.with_fate(piece.seen_as(mark, sight), *misread)
        drafts, claimed = [draft], {piece.mark for piece in pieces}
        for mark in sight.lying.values():
            if mark.history != "stayed" and mark.id not in claimed:
                drafts = self._best(one for draft in drafts for one in self._arrivals(draft, mark))
        for piece in loose:
            drafts = self._best(one for draft in drafts for one in self._departures(draft, piece))
        return drafts

    def _best(self, drafts: Iterable[Draft]) -> list[Draft]:
        """Extra shots, and pieces that are still loose, are paid for later, so here they are estimated."""
        shot = COSTS["a shot while the camera was away" if self._is_away else "a shot whose start was missed"]

        def in_all(draft: Draft) -> float:
            loose = sum(piece.lies_in_play for piece in draft.loose) - len(draft.exits)
            extra = len(draft.played) - self.sight.starts
            return draft.cost + shot * max(extra, 0) + COSTS["a piece knocked out unseen"] * max(loose, 0)

        best = nsmallest(DRAFTS, (one for one in drafts if one.cost < self.limit), in_all)
        return best[: bisect(best, in_all(best[0]) + MARGIN, key=in_all)] if best else []

    def _arrivals(self, draft: Draft, mark: Mark) -> Iterator[Draft]:
        yield draft.paying(self._no_shot(mark))
        if mark.probability < 1:
            yield draft.paying(("an unlikely reading", -math.log(1 - mark.probability)), "no piece")
        if not self.sight.after_pause:
            yield from self._shots(draft, mark)
        distinct = {(one.colour, one.at): one for one in reversed(draft.loose)}.values()
        nearest = nsmallest(
            PAIRINGS, distinct, key=lambda one: (one.colour != mark.colour, self._far(one, mark))
        )
        for piece in nearest:
            yield from self._moves(draft.paying(_looks(mark, piece.colour)), piece, mark)

    def _far(self, piece: Piece, mark: Mark) -> float:
        is_beyond_recall = piece.presence == "gone" and piece.id not in self._excused
        return math.dist(piece.at, mark.at) + 99 * (is_beyond_recall and not self._is_last(piece, MAX_SPIN_S))

    def _no_shot(self, mark: Mark) -> str:
        sight, tracks = self.sight, self.sight.tracks
        track, by_hand = tracks.to(mark.at), sight.was_reached(mark.at)
        if sight.after_pause or not sight.sheet.is_open(mark.at):
            has_moved = track or tracks.has_settled(mark.at)
            return "a piece slid aside" if has_moved and not sight.after_pause else "a spare piece"
        if sight.rest == 1:
            return "a piece lay there already"
        if sight.motion.hands and not self.story.shots and track not in tracks.launches:
            return "a piece pushed aside" if by_hand or track else "a piece turned up"
        if track:
            return "a piece came by itself" if track in tracks.launches else "a piece was slid there"
        causes = (by_hand, "a piece was placed"), (mark.history == "returned", "a mark came back")
        return next(
            (name for holds, name in causes if holds),
            "a piece came unseen" if self._is_away else "a piece turned up",
        )

    def _shots(self, draft: Draft, mark: Mark) -> Iterator[Draft]:
        sight, tracks, turns = self.sight, self.sight.tracks, list[Turn | str]()
        has_moved = tracks.to(mark.at) or tracks.settled_at(mark.at)
        if not has_moved:
            turns += [
                ("no track to it", not (self._is_away or sight.sheet.is_short(mark.at))),
                ("a hand was there", sight.was_reached(mark.at)),
            ]
            turns.append(("a mark came back", mark.history == "returned"))
        if why := sight.sheet.out_of_play(mark.at):
            turns.append(
                "a shot out of play"
                if has_moved or why in ("back_line", "hog_line")
                else "a shot beside the board"
            )
        elif not sight.sheet.is_open(mark.at) and not tracks.left_corner_for(mark.at):
            turns.append("a shot that stays in its corner")
            # One that has just been called may settle a little further, with no hand near it.
            is_called = any(call.kind == "scratch" and not call.answer for call in self.story.calls)
            if has_moved and (sight.was_reached(mark.at) or tracks.to(mark.at) or not is_called):
                yield draft.paying("a scratch", scratches=(*draft.scratches, mark))
        for team in sight.teams:
            piece = Piece(mark.id, team).seen_as(mark, sight)
            yield draft.paying(*turns, _looks(mark, team), played=(*draft.played, piece))

    def _moves(self, draft: Draft, piece: Piece, mark: Mark) -> Iterator[Draft]:
        sight, now = self.sight, piece.seen_as(mark, self.sight)
        by_hand, distance = (
            sight.was_reached(mark.at),
            ("distance moved", math.dist(piece.at, mark.at)),
        )
        afresh = replace(piece, out_by=None).seen_as(mark, sight)
        is_guided = piece.id in self._excused and piece.out_by != "free_guard_zone"
        if is_guided and (by_hand or sight.after_pause) and sight.sheet.is_open(mark.at):
            yield draft.with_fate(now if sight.after_pause else afresh, "put back as told", distance)
        elif piece.presence == "gone":
            if self._is_last(piece, MAX_SPIN_S) and not (
                sight.sheet.rules.on_sheet or by_hand or afresh.out_by
            ):
                yield draft.with_fate(afresh, "a coin came back", has_gone_on=True)
        elif piece.presence in ("missing", "lost") or piece.mark is None:
            is_elsewhere = piece.mark is not None and distance[1] > MIN_TRAVEL * sight.sheet.radius
            turns = (
                "a piece found again",
                ("a shot beside the board", not sight.sheet.is_open(mark.at)),
                ("a piece struck by nothing seen", is_elsewhere),
            )
            yield draft.with_fate(now, *turns, has_gone_on=self._is_last(piece, MAX_SPIN_S))
        elif by_hand and not piece.out_by and sight.sheet.is_open(mark.at):
            name = "a piece put back" if piece.presence == "lifted" else "a piece moved by hand"
            yield draft.with_fate(now, name, distance, handled=(*draft.handled, piece))
        if piece.is_present and piece.mark:
            has_gone_on = draft.has_gone_on or self._is_last(piece, STILL_LIVE_S)
            turns_struck = self._striking(piece, mark)
            yield draft.with_fate(
                now, distance, *turns_struck, struck=(*draft.struck, piece), has_gone_on=has_gone_on
            )

    def _striking(self, piece: Piece, mark: Mark) -> list[Turn | str]:
        sight, tracks, sheet = self.sight, self.sight.tracks, self.sight.sheet
        track, is_far = tracks.to(mark.at), math.dist(piece.at, mark.at) > MIN_TRAVEL * sheet.radius
        backward = (
            (sheet.progress(piece.at) - sheet.progress(mark.at))
            / sheet.radius
            * bool(sheet.layout.down_sheet)
        )
        return [
            "a piece struck"
            if sight.was_passed(piece.at) or self._is_away
            else "a piece struck by nothing seen",
            ("no track to it", is_far and not (track or self._is_away)),
            ("the shot's track went on with it", track in tracks.launches),
            ("another piece's track", bool(track and not tracks.passes(track, piece.at))),
            ("struck up the sheet", min(max(backward, 0), MIN_TRAVEL)),
        ]

    def _departures(self, draft: Draft, piece: Piece) -> Iterator[Draft]:
        if all(one is not piece for one in draft.loose):
            yield draft
        elif piece.presence in ("lifted", "gone", "lost"):
            yield draft.with_fate(piece)
        else:
            yield from self._vanished(draft, piece)

    def _vanished(self, draft: Draft, piece: Piece) -> Iterator[Draft]:
        sight, unseen = self.sight, replace(piece, index=None)
        if sight.is_covered(piece.at):
            yield draft.with_fate(replace(unseen, presence="covered"))
        elif piece.out_by:
            yield draft.with_fate(replace(unseen, presence="gone"))
        else:
            by_hand = sight.was_reached(piece.at)
            is_second = any(one.misses == 1 for one in draft.pieces)
            has_failed = is_second and not (sight.marks or by_hand)  # as a whole
            is_paid_for = piece.misses >= MISSES or has_failed
            name = "a piece missed again" if piece.misses or is_second else "a piece missed"
            missing = replace(unseen, presence="missing", misses=piece.misses + 1)
            yield draft.with_fate(
                missing, (name, not is_paid_for), ("a hand was there", by_hand and not is_paid_for)
            )
            yield from self._knocked_out(draft, unseen) if piece.is_present else ()
            if by_hand or piece.presence == "covered" or sight.after_pause:
                yield from self._lifted(draft, unseen)

    def _knocked_out(self, draft: Draft, piece: Piece) -> Iterator[Draft]:
        sight, gone, struck = (
            self.sight,
            replace(piece, presence="gone", mark=None, is_ruled=True),
            (*draft.struck, piece),
        )
        has_gone_on = draft.has_gone_on or self._is_last(piece, STILL_LIVE_S)
        for track, why in draft.exits:
            turns = "a piece knocked out", ("another piece's track", not sight.tracks.passes(track, piece.at))
            exits, out = (
                tuple(one for one in draft.exits if one[0] is not track),
                replace(gone, at=track.points[-1], out_by=why),
            )
            yield draft.with_fate(out, *turns, exits=exits, struck=struck, has_gone_on=has_gone_on)
        is_possible = sight.was_passed(piece.at) or self._is_away
        name = "a piece knocked out unseen" if is_possible else "a piece knocked out by nothing seen"
        # A coin has one way out of play. Which line a stone crossed is not known, so nothing is called.
        yield draft.with_fate(
            replace(gone, out_by="removed" if sight.sheet.rules.on_sheet else "off_board"),
            name,
            struck=struck,
        )

    def _lifted(self, draft: Draft, piece: Piece) -> Iterator[Draft]:
        if piece.id in self._excused:
            yield draft.with_fate(replace(piece, presence="lifted"), "put back as told")
            return
        yield draft.with_fate(
            replace(piece, presence="lifted"), "a piece lifted", handled=(*draft.handled, piece)
        )
        if self._is_last(piece, math.inf):
            yield draft.with_fate(piece, "a shot taken back", taken_back=piece)
