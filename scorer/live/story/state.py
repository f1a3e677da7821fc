"""All that is known of the end in play, and how a rest changes it."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import Field, InstanceOf

from scorer.live.story import beam
from scorer.live.story.beam import Ending, Stories
from scorer.live.story.clearing import doubt_at_clearing
from scorer.live.story.sight import Mark, Sight, linked
from scorer.live.story.story import Piece, Story, Terms
from scorer.rules.end import EndScore
from scorer.rules.game import Game, Ruling
from scorer.rules.ruleset import Colour
from scorer.rules.terms import Options

LIKELY_CALL, UNLIKELY_CALL = 0.9, 0.5  # the probabilities at which a call is made, and withdrawn
UNTOLD = (Story(),)

Phase: TypeAlias = Literal[
    "practice",  # no game is on, so whatever lies in play is called and nothing is recorded
    "draw",  # the opening draw: one stone each
    "waiting",  # for the first shot; what lies on the board is left over
    "playing",
    "complete",  # every piece has been played; the end is recorded when they are cleared
    "entered",  # the players have recorded the end themselves, and its pieces still lie there
]


@dataclass(frozen=True)
class GameInfo:
    """The game as the stories last heard of it. It holds no names."""

    id: str | None = None
    end: int | None = None  # None: practice, or the game is over
    replays: int = 0
    in_draw: bool = False
    pieces: int = 0  # a side
    options: Options = field(default_factory=Options)
    first: Colour | None = None
    shots: tuple[Colour, ...] = ()
    rulings: tuple[Ruling, ...] = ()
    last_score: EndScore | None = None
    teams: tuple[Colour, ...] = ()

    @classmethod
    def of(cls, game: Game | None) -> Self:
        if game is None:
            return cls()
        terms, play = game.terms, game.play
        return cls(
            game.id,
            game.next_end,
            play.replays,
            game.in_opening_draw and not game.draw_winner,
            terms.pieces,
            terms.options,
            play.first,
            tuple(shot.team for shot in play.shots),
            play.calls,
            EndScore(game.ends[-1].team, game.ends[-1].points) if game.ends else None,
            terms.colours,
        )

    @property
    def stage(self) -> tuple[str | None, int | None, int, bool]:
        return self.id, self.end, self.replays, self.in_draw


@dataclass(frozen=True)
class State:
    game: GameInfo = GameInfo()
    terms: Terms = field(default_factory=Terms)
    stories: Stories = UNTOLD
    entered: int | None = None  # the end whose pieces lie there, if the players have recorded it
    # The game's end in play is one that was undone, and its shots are not those on the board.
    reopened: Literal["in_play", "between_ends"] | None = None
    marks: tuple[Mark, ...] = ()  # that are remembered; those that lie there come first
    next_id: int = 1
    rests: int = 0
    sight: Annotated[InstanceOf[Sight] | None, Field(exclude=True)] = None  # the last

    @property
    def best(self) -> Story:
        return self.stories[0]

    @property
    def phase(self) -> Phase:
        if self.entered:
            return "entered"
        if self.game.end is None or self.game.in_draw:
            return "draw" if self.game.in_draw else "practice"
        return (
            "waiting"
            if not self.best.shots
            else "playing"
            if self.best.shots_left(self.terms) > 0
            else "complete"
        )

    def begun(self, game: GameInfo, stories: Stories = UNTOLD) -> Self:
        """A new end. What only the players saw goes with the old one."""
        learnt = self.terms.learnt_pieces if game.id == self.game.id else None
        terms = Terms(1 if game.in_draw else game.pieces, game.options, game.first, learnt)
        marks = (
            replace(one, said=one.said if one.said == "ignored" else None)
            for one in self.marks
            if one.said != "added"
        )
        begun = replace(self, game=game, terms=terms, stories=stories, entered=None, reopened=None)
        return begun.with_marks(*marks)

    def with_marks(self, *marks: Mark) -> Self:
        lying = tuple(mark for mark in marks if mark.index is not None or mark.said == "added")
        state = replace(self, marks=marks, sight=self.sight and replace(self.sight, marks=lying))
        return state.practised() if state.phase == "practice" else state

    def practised(self) -> Self:
        """With no game on, whatever lies in play is taken for played."""
        if (sight := self.sight) is None:
            return self
        marks = (mark for mark in sight.lying.values() if mark.said or sight.sheet.is_open(mark.at))
        story = Story(pieces=tuple(Piece(mark.id, mark.colour).seen_as(mark, sight) for mark in marks))
        return replace(self, stories=(story.accepted(sight),))


def continued(state: State, sight: Sight) -> State:
    """Every story, taken on through one more rest."""
    lying, others = linked(state.marks, sight, state.next_id)
    sight = replace(sight, marks=lying, rest=state.rests + 1)
    next_id = max(state.next_id, *(mark.id + 1 for mark in lying), 1)
    state = replace(state, marks=lying + others, next_id=next_id, rests=sight.rest, sight=sight)
    if state.phase == "practice":
        return state.practised()
    stories = beam.advanced(state.stories, sight, state.terms)
    is_live = bool(stories[0].shots) and stories[0].shots[0].is_live
    state = replace(state, stories=stories, terms=replace(state.terms, owed=None) if is_live else state.terms)
    if state.reopened == "between_ends" and stories[0].shots:
        state = replace(state, reopened=None)
    return state


def see(state: State, sight: Sight) -> tuple[State, Ending | None]:
    """With the end that this rest shows to be over, if any."""
    return concluded(continued(state, sight))


def concluded(state: State, *, is_forced: bool = False) -> tuple[State, Ending | None]:
    """The next end, if the stories agree that this one is over."""
    found = state.sight and beam.ending(
        state.stories, state.sight, state.terms, is_forced=is_forced, call_probability=UNLIKELY_CALL
    )
    if not found:
        return state, None
    game, shots = state.game, found.story.shots
    if not (found.story.is_entered or game.in_draw):
        game = replace(game, end=game.end and game.end + 1, replays=0, first=None, shots=(), rulings=())
    after = state.begun(game, beam.after_ending(state.stories))
    # The first end says how many pieces a side the set has, unless it was cut short.
    is_even = 2 * found.story.shots_by(shots[0].team) == len(shots) and all(
        shot.is_witnessed for shot in shots
    )
    if is_even and not (after.terms.learnt_pieces or found.story.is_entered or found.story.was_away):
        after = replace(after, terms=replace(after.terms, learnt_pieces=len(shots) // 2))
    return after, None if game.in_draw else found


def finish(state: State) -> tuple[State, Ending | None]:
    """No more frames will come, so an end that has been played out need not wait for its clearing."""
    sight, left = state.sight, state.best.shots_left(state.terms)
    if sight and state.phase == "complete":
        stories = (
            one
            if one.finished
            else replace(one, finished=replace(one, doubt=one.doubt or doubt_at_clearing(one, sight, left)))
            for one in state.stories
        )
        state = replace(
            state, stories=tuple(Story(one.cost, one.turns, finished=one.finished) for one in stories)
        )
    return concluded(state, is_forced=True)
