"""The ways in which the board may have been cleared between two rests."""

from collections.abc import Iterator
from dataclasses import replace

from scorer.live.story.costs import Turn
from scorer.live.story.sight import Sight
from scorer.live.story.story import Piece, Story, Terms, score_of

MAX_PRACTICE_SHOTS = 2  # one a side
MAX_COUNTED = 2  # shots to play, past which players have simply stopped early
STOOD_S = 5.0  # a position left this long after a hand changed it may be the one that the players mean


def beginnings(story: Story, sight: Sight, terms: Terms) -> Iterator[Story]:
    """The story as it is, and each new end that could follow it, in which what lies there has no part."""
    is_bare = bool(story.shots) and not any(piece.is_present for piece in story.pieces)
    is_over = story.shots_left(terms) <= 0 or any(piece.presence == "lifted" for piece in story.pieces)
    yield story.paying(sight.at_s, ("a bare board lingers", is_bare and is_over and not story.guide))
    if not story.shots or story.finished or (evidence := _evidence(story, sight)) is None:
        return
    story = story.paying(sight.at_s, *evidence)
    begun, left = Story(story.cost, story.turns), story.shots_left(terms)
    is_left_over = story.was_lying and not any(shot.is_witnessed for shot in story.shots)
    may_be_practice = len(story.shots) <= min(MAX_PRACTICE_SHOTS, left) and terms.pieces > 1
    if not terms.is_entered and (is_left_over or may_be_practice):
        yield begun.paying(sight.at_s, ("pieces left over" if is_left_over else "practice", 1))
    for finished, turns in () if is_left_over and not terms.is_entered else _endings(story, sight, terms):
        yield replace(begun, finished=replace(finished, turns=())).paying(sight.at_s, *turns)


def _evidence(story: Story, sight: Sight) -> list[Turn] | None:
    """None where nothing speaks for a clearing."""
    shown = [
        one for one in story.pieces if (one.is_present and one.index is not None) or one.presence == "covered"
    ]
    in_play = [one for one in shown if not one.out_by] or shown
    stayed = [one for one in in_play if one.mark in sight.lying or sight.is_covered(one.at)]
    taken = [one for one in in_play if one not in stayed]
    is_next_end = bool(sight.tracks.launches) and not any(one.lies_in_play for one in shown)
    was_open = len(in_play) + len(story.lie.strays)
    if stayed and (
        not (taken or is_next_end) or len(sight.in_open) > was_open > 2
    ):  # no clearing adds pieces
        return None
    by_hand = sight.motion.unseen_shots > 1 or any(sight.was_reached(one.at) for one in taken)
    return [
        ("cleared with no hand seen", bool(taken) and not by_hand),
        ("cleared, with some left lying", bool(stayed)),
        ("cleared, with most left lying", len(stayed) > len(taken) + len(story.as_it_lies(sight).absent)),
        ("played past a stray piece", bool(story.lie.strays)),
        ("cleared before putting back", bool(story.guide)),
    ]


def _endings(story: Story, sight: Sight, terms: Terms) -> Iterator[tuple[Story, list[Turn]]]:
    if terms.is_entered:
        yield replace(story, is_entered=True), []
        return
    left, due = story.shots_left(terms), story.due(sight.teams)
    if left > 0 and due and sight.tracks.launches:
        swept = replace(story.with_shot(due, None, sight.at_s), doubt="no_clear_view")
        yield (
            swept,
            [("a shot swept up at once", 1), ("cleared with a shot to play", min(left - 1, MAX_COUNTED))],
        )
    is_away = story.was_away or sight.motion.unseen_s > 0
    turns: list[Turn] = [
        (
            "a shot missed while away" if is_away else "cleared with a shot to play",
            min(max(left, 0), MAX_COUNTED),
        )
    ]
    finished = replace(story, doubt=story.doubt or doubt_at_clearing(story, sight, left), was_away=is_away)
    if (
        left == 1 and due and story.was_away and not finished.doubt
    ):  # the last shot was seen, so it was the first
        first = finished.with_shot(due, None, finished.shots[0].at_s)
        finished = replace(first, shots=first.shots[-1:] + first.shots[:-1])
    if terms.owed and not story.shots[0].is_live:
        is_same = story.lie.scores(sight.sheet.reach)[0] == terms.owed
        yield replace(finished, is_entered=True), [*turns, ("entered as another score", not is_same)]
        turns = [*turns, ("the same score twice, unseen", is_same)]
    yield finished, turns


def doubt_at_clearing(story: Story, sight: Sight, shots_left: int) -> str | None:
    """One shot that never came into view has changed nothing, so that asks nothing."""
    if story.guide:
        return "not_put_back"
    if shots_left > 1 - bool(sight.motion.unseen_s):
        return "shots_missing"
    # With time unseen for a shot and a clearing, only a count of pieces that were all seen rules one out.
    is_counted = shots_left >= 0 and all(piece.mark or piece.id > 0 for piece in story.pieces)
    if sight.motion.unseen_shots > 1 and not is_counted:
        return "no_clear_view"
    if story.handled_s is None or sight.at_s - story.handled_s <= STOOD_S:
        return None
    was: list[Piece] = [one for one in story.lie.pieces if one.lies_in_play]
    now = (moved if (moved := story.piece(one.id)) and moved.is_present else one for one in was)
    return "moved_by_hand" if score_of(now, sight.sheet.reach) != score_of(was, sight.sheet.reach) else None
