"""From a story and a sight to every story that could follow: with the shots in turn, and the calls."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations_with_replacement

from scorer.live.story import calls
from scorer.live.story.changes import STILL_LIVE_S, Changes, Draft
from scorer.live.story.clearing import STOOD_S
from scorer.live.story.costs import Turn
from scorer.live.story.paths import with_traces
from scorer.live.story.sight import Sight
from scorer.live.story.story import Piece, Story, Terms
from scorer.rules.ruleset import Colour

MAX_UNFOUND = 2  # shots in one interval whose pieces are not seen at rest
MAX_STRAYS = 3  # past which more are no worse


def accounts(story: Story, sight: Sight, limit: float) -> Iterator[Draft]:
    """Of what has changed, as far as they cost less than the limit."""
    for draft in Changes(story, sight, limit).drafts():
        yield from (one for one in _launched(story, draft, sight) if one.cost < limit)


def sequels(story: Story, account: Draft, sight: Sight, terms: Terms, limit: float) -> Iterator[Story]:
    start = story.paying(sight.at_s, *account.turns).with_pieces(*account.pieces)
    start = start.without(account.taken_back) if account.taken_back else start
    for shot in _in_turn(start, account.played, sight, terms, limit):
        yield _concluded(story, shot, account, sight, terms)


def _unfound(draft: Draft, sight: Sight, team: Colour) -> Draft:
    """With a shot whose piece has left, or lies unseen where a launch ends, or is lost."""
    piece, tracks = Piece(0, team), sight.tracks
    if draft.exits:
        *others, (track, why) = draft.exits
        gone = replace(piece, at=track.points[-1], presence="gone", out_by=why, is_ruled=True)
        return draft.paying("a shot that left", played=(*draft.played, gone), exits=tuple(others))
    taken = [one.at for one in (*draft.played, *draft.pieces) if one.presence != "lost"]
    for track in tracks.launches:
        at = track.points[-1]
        if sight.sheet.is_open(at) and not any(tracks.leads_to(track, other) for other in taken):
            name = "a shot under cover" if sight.is_covered(at) else "a shot that the reading missed"
            return draft.paying(
                name, played=(*draft.played, replace(piece, at=at, presence="missing", misses=1))
            )
    return draft.paying("a shot not seen at rest", played=(*draft.played, piece))


def _launched(story: Story, draft: Draft, sight: Sight) -> Iterator[Draft]:
    """With the shots weighed against the tracks that start as shots do."""
    starts = sight.starts
    unfound = min(
        max(starts - len(draft.played), len(draft.exits), bool(draft.struck and not draft.played)),
        MAX_UNFOUND,
    )
    for count in range(1 + unfound * (not sight.after_pause)):
        for teams in combinations_with_replacement(sight.teams, count):
            more = draft
            for team in teams:
                more = _unfound(more, sight, team)
            yield more.paying(*_against_the_tracks(story, more, sight, starts))


def _against_the_tracks(story: Story, draft: Draft, sight: Sight, starts: int) -> list[Turn]:
    shots, is_away = len(draft.played), sight.motion.unseen_s > 0
    unstarted, unplayed = max(shots - starts, 0), max(starts - shots, 0)
    spare_tracks = max(len(sight.tracks.long) - starts - len(draft.struck), 0)
    trackless = sum(one.is_present and sight.sheet.is_short(one.at) for one in draft.played)
    unseen = min(unstarted, sight.motion.unseen_shots)
    broken = min(unstarted - unseen, spare_tracks + trackless)
    # Coins that are being swept up slide too.
    is_excused = draft.scratches or draft.has_gone_on or (sight.motion.hands and not (story.shots or shots))
    is_sure = sight.tracks.shot_count > shots and not is_excused
    return [
        ("a shot", shots),
        ("a shot whose start was missed", broken),
        ("a shot while the camera was away", unseen),
        ("a shot with no track", unstarted - unseen - broken),
        (
            "a launch that was no shot" if is_sure else "a movement that was no shot",
            unplayed * (not draft.has_gone_on),
        ),
        # Across a gap in the frames, parts of a hand pass for tracks more often.
        ("something else left the board", len(draft.exits) / (1 + is_away)),
        (
            "pieces moved with no shot",
            bool(draft.struck) and not (shots or draft.has_gone_on or sight.after_pause),
        ),
    ]


def _in_turn(
    story: Story, waiting: Sequence[Piece], sight: Sight, terms: Terms, limit: float
) -> Iterator[Story]:
    """Shots with no rest between them are taken in the order of play."""
    if not waiting or story.cost >= limit:
        yield from [story] * (story.cost < limit)
        return
    due, colours = story.due(sight.teams), {piece.colour for piece in waiting}
    for team in [due] if due in colours else sorted(colours):
        piece = min((one for one in waiting if one.colour == team), key=lambda one: _started_s(one, sight))
        is_out_of_turn = bool(due and due != team and story.shots_by(due) < terms.pieces)
        is_other_starter = not story.shots and terms.first not in (None, team)
        before = [
            story.paying(
                sight.at_s, ("out of turn", is_out_of_turn), ("the other team starts", is_other_starter)
            )
        ]
        if skipped := due if is_out_of_turn else terms.first if is_other_starter else None:
            name = (
                "a shot missed while away" if story.was_away or sight.motion.unseen_s else "a shot never seen"
            )
            before.append(story.with_shot(skipped, None, sight.at_s).paying(sight.at_s, (name, 1)))
        for one in before:
            is_too_many = one.shots_by(team) >= max(terms.pieces, terms.learnt_pieces or 0)
            one = one.with_shot(team, piece, sight.at_s).paying(sight.at_s, ("a shot too many", is_too_many))
            yield from _in_turn(one, [other for other in waiting if other is not piece], sight, terms, limit)


def _started_s(piece: Piece, sight: Sight) -> float:
    track = sight.tracks.to(piece.at)
    return track.times_s[0] if track else -math.inf


def _concluded(before: Story, story: Story, draft: Draft, sight: Sight, terms: Terms) -> Story:
    """With what follows from the interval: its calls, and whether the pieces lie as play left them."""
    old_ids = {piece.id for piece in before.pieces} - {draft.taken_back and draft.taken_back.id}
    at_s, was_complete = sight.at_s, before.shots_left(terms) <= 0
    is_witnessed = bool(sight.motion.tracks)
    shots = (
        replace(shot, is_witnessed=is_witnessed, is_live=is_witnessed and not sight.is_backlog)
        if shot.piece not in old_ids
        else shot
        for shot in story.shots
    )
    story = replace(
        story, shots=tuple(shots), was_away=story.was_away or bool(sight.motion.unseen_s and story.shots)
    )
    story = replace(story, was_lying=story.was_lying or (sight.rest == 1 and bool(story.shots)))
    is_touched = any(sight.was_reached(piece.at) for piece in draft.struck)
    has_gone_on = (
        draft.has_gone_on and not (is_touched and story.shots_left(terms) <= 0) and not draft.taken_back
    )
    if has_gone_on and not draft.played:
        story = replace(story, shots=(*story.shots[:-1], replace(story.shots[-1], at_s=at_s)))
    if draft.played or draft.scratches or has_gone_on:
        story = calls.refereed(story, old_ids, draft, sight, terms).accepted(sight)
    if draft.played:
        story = with_traces(story, old_ids, draft.struck, sight)
        story = story.paying(at_s, ("played past a stray piece", min(len(story.lie.strays), MAX_STRAYS)))
        if was_complete and len({one.lie.scores(sight.sheet.reach)[0] for one in (before, story)}) > 1:
            story = replace(
                story, doubt="too_many_shots" if len(story.shots) > 2 * terms.pieces else story.doubt
            )
    elif not has_gone_on:
        story = _without_a_shot(story, draft, sight)
    return calls.followed_up(story, sight)


def _without_a_shot(story: Story, draft: Draft, sight: Sight) -> Story:
    """A clearer view, or a call carried out, may change the score. A hand may not."""
    if sight.after_pause or draft.taken_back:
        is_bare = bool(draft.taken_back) and not any(piece.is_present for piece in story.pieces)
        return story.paying(sight.at_s, ("a bare board lingers", is_bare)).accepted(sight)
    now, before = (sum(one.lies_in_play for one in pieces) for pieces in (story.pieces, story.lie.pieces))
    if now > before and draft.struck and not draft.handled:  # the piece that has turned up has struck them
        return story.accepted(sight)
    if story.handled_s is None and (draft.handled or draft.struck):
        # A broom that moves a coin so soon may be part of the shot, so that counts as having stood.
        may_be_sweep = draft.has_gone_on and story.since_last_shot_s(sight.at_s) < STILL_LIVE_S
        return replace(story, handled_s=sight.at_s - may_be_sweep * STOOD_S)
    unseen = [
        sum(one.presence in ("covered", "missing") and not one.out_by for one in pieces)
        for pieces in (story.pieces, story.lie.pieces)
    ]
    return story.accepted(sight) if story.handled_s is None and unseen[0] <= unseen[1] else story
