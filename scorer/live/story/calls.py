"""The referee's calls within one story, and guiding pieces back to where they were."""

import math
from collections.abc import Collection
from dataclasses import replace

from scorer.live.story.changes import Draft
from scorer.live.story.sight import Sight
from scorer.live.story.story import Call, Guide, Piece, Story, Terms
from scorer.rules import referee

PUT_BACK = 0.25  # piece radii, about three millimetres: as well as fingers can place a piece


def refereed(story: Story, old_ids: Collection[int], draft: Draft, sight: Sight, terms: Terms) -> Story:
    """With the calls on what has moved by itself: the new shots' pieces, and those that they struck."""
    if draft.played or draft.scratches:  # play goes on, which ends the advice about the last shot
        done = (
            replace(call, answer=call.answer if call.answer == "dismissed" else "done")
            for call in story.calls
        )
        story = replace(without_guide(story), calls=tuple(done))
    for mark in draft.scratches if story.shots_left(terms) > 0 else ():
        advice = referee.scratch(mark.colour)
        story = _with_call(story, advice, len(story.shots) + 1, mark.id)
    before = {old.id: old for old in draft.struck if not old.out_by}
    moved = [one for one in story.pieces if one.id in before or one.id not in old_ids]
    if not moved:
        return story
    rebounded = (one for one in moved if one.lies_in_play and sight.tracks.rebounded_to(one.at))
    story = story.with_pieces(*(replace(one, out_by="back_line", is_ruled=True) for one in rebounded))
    pieces = sorted(
        filter(None, (story.piece(one.id) for one in moved)), key=lambda one: sight.tracks.went_out_s(one.at)
    )
    numbers = {
        shot.piece: number for number, shot in enumerate(story.shots, start=1) if shot.piece not in old_ids
    }
    fates, last = [_fate(one, before.get(one.id), sight, terms) for one in pieces], len(story.shots)
    for advice in referee.referee(
        last, story.shots[-1].team, fates, terms.options, sight.sheet.rules.piece_word
    ):
        removed = [pieces[advice.removes]] if advice.removes is not None else []
        piece_id = removed[0].id if removed else None
        story = _with_call(story, advice, numbers.get(piece_id or 0, last), piece_id)
        if advice.restores:
            guards = tuple(
                before[pieces[index].id] for index in advice.restores if pieces[index].id in before
            )
            # Players often put back all that was struck, though the rulebook asks only for the guards.
            story = replace(story, guide=Guide(story.calls[-1], guards, tuple(one.id for one in pieces)))
            story = story.with_pieces(
                *(replace(one, out_by="free_guard_zone", is_ruled=True) for one in removed)
            )
    return replace(story, last_moved=tuple(before.values()))


def _with_call(story: Story, advice: referee.Advice, shot: int, piece: int | None) -> Story:
    return replace(story, calls=(*story.calls, Call(advice.kind, advice.team, shot, advice.message, piece)))


def _fate(piece: Piece, before: Piece | None, sight: Sight, terms: Terms) -> referee.Fate:
    sheet, out_by = sight.sheet, None if piece.out_by in ("free_guard_zone", "removed") else piece.out_by
    was_guard = bool(before and sheet.layout.down_sheet) and referee.is_guard(
        sheet.progress((before or piece).at),
        math.hypot(*(before or piece).at),
        sheet.radius,
        1.0,
        terms.options,
    )
    rebounded = out_by == "back_line" and piece.is_present and not sheet.out_of_play(piece.at)
    return referee.Fate(piece.colour, out_by, before is None, was_guard, rebounded)


def without_guide(story: Story) -> Story:
    """A stone that is left lying after a guard call is in play again."""
    left = (piece for piece in story.pieces if piece.out_by == "free_guard_zone" and piece.is_present)
    return replace(story, guide=None).with_pieces(
        *(replace(one, out_by=None, is_ruled=False) for one in left)
    )


def targets_reached(story: Story, radius: float) -> list[bool]:
    seen = [piece for piece in story.pieces if piece.lies_in_play and piece.presence == "seen"]
    return [
        any(one.colour == target.colour and math.dist(one.at, target.at) < PUT_BACK * radius for one in seen)
        for target in (story.guide.targets if story.guide else ())
    ]


def followed_up(story: Story, sight: Sight) -> Story:
    """The calls that the players have carried out are done, and those that a later rest disproves go."""
    guide, calls = story.guide, []
    is_removed = not any(piece.out_by == "free_guard_zone" and piece.is_present for piece in story.pieces)
    is_put_back = is_removed and all(targets_reached(story, sight.sheet.radius))
    for call in story.calls:
        piece, is_guided = story.piece(call.piece), guide is not None and guide.call.key == call.key
        if call.kind in referee.CALL_FOR.values() and not (
            guide or call.answer == "dismissed" or (piece and piece.out_by)
        ):
            continue
        is_taken = (
            call.piece not in sight.lying
            if call.kind == "scratch"
            else piece and piece.mark and not piece.is_present
        )
        is_done = is_put_back if is_guided else call.answer is None and is_taken
        calls.append(replace(call, answer="done") if is_done else call)
    return replace(story, calls=tuple(calls), guide=None if is_put_back else guide)
