"""The players' word, which every story must take: on the pieces, and in what they enter in the game."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from scorer.live.story import beam, calls
from scorer.live.story.beam import Ending
from scorer.live.story.sight import Mark, Sight
from scorer.live.story.state import GameInfo, State, concluded
from scorer.live.story.story import Call, Guide, Piece, Story, Terms
from scorer.rules.events import FOULS, REMOVED
from scorer.rules.game import Ruling
from scorer.rules.ruleset import Colour


def _in_every_story(state: State, change: Callable[[Story], Story]) -> State:
    """What the players change stands as if play had left it so, unless hands are clearing the board."""

    def changed(story: Story) -> Story:
        story = change(story)
        if state.sight is None or story.handled_s is not None:
            return story
        return calls.followed_up(story, state.sight).accepted(state.sight)

    return replace(state, stories=beam.kept(map(changed, state.stories)))


def say(state: State, mark: Mark) -> State:
    """Of one mark, which may be new: its colour, or that it is no piece, or in play or out."""
    state = state.with_marks(*{one.id: one for one in (*state.marks, mark)}.values())
    state = replace(state, next_id=max(state.next_id, mark.id + 1))
    if state.sight is None or state.phase == "practice":
        return state
    return _in_every_story(state, partial(_with_word, mark, state.sight, state.terms))


def _with_word(mark: Mark, sight: Sight, terms: Terms, story: Story) -> Story:
    piece, story = (
        next((one for one in story.pieces if one.mark == mark.id), None),
        replace(story, handled_s=None),
    )
    if piece and mark.said == "ignored":  # a shot that was seen to be played still was one
        is_witnessed = any(shot.piece == piece.id and shot.is_witnessed for shot in story.shots)
        return story.with_pieces(Piece(piece.id, piece.colour)) if is_witnessed else story.without(piece)
    if piece is None and mark.said in ("added", "in_play"):
        absent = [
            one for one in story.pieces if one.colour == mark.colour and not (one.is_present or one.out_by)
        ]
        piece = absent[-1] if absent else Piece(mark.id, mark.colour, mark=mark.id)
        if not absent and story.shots_by(mark.colour) < terms.pieces:
            story = story.with_shot(mark.colour, piece, sight.at_s)
    if piece is None:
        return story
    piece = replace(piece, colour=mark.colour) if mark.is_vouched else piece
    shots = tuple(
        replace(shot, team=piece.colour) if shot.piece == piece.id else shot for shot in story.shots
    )
    return replace(story, shots=shots).with_pieces(
        piece.seen_as(mark, sight) if mark.id in sight.lying else piece
    )


def hear(state: State, game: GameInfo) -> tuple[State, Ending | None]:
    """Take up what the players have done to the game."""
    known = state.game
    if game.stage == known.stage and known.teams in (game.teams, ()):
        return _within_an_end(state, game), None
    is_same_game = (
        game.id == known.id and not (known.in_draw or game.in_draw) and known.teams in (game.teams, ())
    )
    if is_same_game and known.end and game.end in (known.end + 1, None) and game.stage != known.stage:
        return _entered(state, game)
    if is_same_game and game.end and known.end in (game.end + 1, None):  # an end was undone
        if state.entered == game.end:
            return replace(state, game=game, entered=None, terms=replace(state.terms, is_entered=False)), None
        undone = state.begun(game, state.stories)
        return replace(undone, reopened="in_play" if state.best.shots else "between_ends"), None
    begun = state.begun(game)
    if 0 < len(game.shots) < 2 * game.pieces:  # taken up in mid-end, so the next look finds its pieces
        begun = replace(begun, stories=(_recounted(game.shots, Story()),), marks=())
    return begun, None


def _entered(state: State, game: GameInfo) -> tuple[State, Ending | None]:
    """The players have recorded the end that was in play."""
    if state.reopened:
        return state.begun(game, state.stories), None
    if state.best.finished:
        stories = tuple(
            replace(one, finished=replace(one.finished, is_entered=True))
            for one in state.stories
            if one.finished
        )
        return concluded(replace(state, game=game, stories=stories), is_forced=True)
    if not state.entered and any(piece.lies_in_play for piece in state.best.pieces):
        return replace(
            state, game=game, entered=state.game.end, terms=replace(state.terms, is_entered=True)
        ), None
    begun = state.begun(game)
    return replace(
        begun, terms=replace(begun.terms, owed=None if state.best.shots else game.last_score)
    ), None


def _within_an_end(state: State, game: GameInfo) -> State:
    known, first = state.game, state.terms.first if state.best.shots else game.first
    state = replace(
        state, game=game, terms=replace(state.terms, pieces=1 if game.in_draw else game.pieces, first=first)
    )
    if state.entered or state.phase == "practice":
        return state
    if game.shots != known.shots and not state.reopened:
        state = _in_every_story(replace(state, stories=state.stories[:1]), partial(_recounted, game.shots))
    undone = [
        replace(one, answer="dismissed")
        for one in known.rulings
        if one.id not in {r.id for r in game.rulings}
    ]
    for ruling in (*undone, *(one for one in game.rulings if one not in known.rulings)):
        state = _in_every_story(state, partial(_ruled, ruling, state.sight))
    return state


def _recounted(teams: tuple[Colour, ...], story: Story) -> Story:
    """The game's shots, each with a piece of its team for as long as they last."""
    unused, counted = sorted(story.shots, key=lambda shot: shot.piece < 0), replace(story, shots=())
    for team in teams:
        if shot := next((shot for shot in unused if shot.team == team), None):
            unused.remove(shot)
            counted = replace(counted, shots=(*counted.shots, replace(shot, is_witnessed=True)))
        else:
            counted = counted.with_shot(team)
    return counted


def _ruled(ruling: Ruling, sight: Sight | None, story: Story) -> Story:
    key = ruling.kind, ruling.team, ruling.shot
    call = next(
        (
            one
            for one in story.calls
            if (one.ruling == ruling.id if ruling.by == "player" else one.key == key)
        ),
        None,
    )
    if call is None and (ruling.by != "player" or ruling.team is None):
        return story
    if call is None:
        assert ruling.team
        # One that has just been picked up, or else the last that was played.
        own = [
            one
            for one in story.pieces
            if one.colour == ruling.team and not one.out_by and ruling.kind == REMOVED
        ]
        piece = max(reversed(own), key=lambda one: (one.presence == "lifted", one.is_present), default=None)
        call = Call(
            ruling.kind, ruling.team, ruling.shot, "", piece.id if piece else None, "dismissed", ruling.id
        )
        story = replace(story, calls=(*story.calls, call), handled_s=None)
    answered = replace(call, answer=ruling.answer)
    story = replace(story, calls=tuple(answered if one is call else one for one in story.calls))
    if call.kind in FOULS and ruling.answer == "put_back" and story.last_moved:
        guide = Guide(answered, story.last_moved, tuple(piece.id for piece in story.last_moved))
        return replace(story, guide=guide, handled_s=None)
    if story.guide and story.guide.call.key == call.key and ruling.answer:
        return calls.without_guide(story) if ruling.answer == "dismissed" else replace(story, guide=None)
    piece = story.piece(call.piece) if call.kind != "scratch" else None
    if piece is None or sight is None or "dismissed" not in (call.answer, ruling.answer):
        return story
    if ruling.answer != "dismissed":
        out_by = "removed" if call.kind == REMOVED else sight.sheet.out_of_play(piece.at)
        return story.with_pieces(replace(piece, out_by=out_by, is_ruled=call.kind == REMOVED))
    is_back = piece.is_present and sight.sheet.is_arguable(piece.at)
    return story.with_pieces(replace(piece, out_by=None, is_ruled=True)) if is_back else story
