"""Whether an event may happen now. Each refusal is one sentence that a player can act on."""

import unicodedata

from scorer.rules import events as e
from scorer.rules.game import Game
from scorer.rules.ruleset import Colour
from scorer.rules.terms import LONGEST_NAME, MOST_ENDS, MOST_PIECES, Terms


class Refused(Exception):
    """The game is as it was."""


class Invalid(Refused):
    """Wrong at any time."""


class Conflict(Refused):
    """Wrong now: the game has moved on, or has not come so far."""


class NotFound(Refused):
    """No such game, end or call."""


def check_terms(terms: Terms) -> None:
    if not 1 <= terms.ends <= MOST_ENDS:
        raise Invalid(f"A game has from 1 to {MOST_ENDS} ends.")
    if not 1 <= terms.pieces <= MOST_PIECES:
        raise Invalid(f"A side has from 1 to {MOST_PIECES} {terms.rules.piece_word}s.")
    if terms.colours[0] == terms.colours[1]:
        raise Invalid("The two teams need different colours.")
    _check_team(terms, terms.first)
    for team in terms.teams:
        _check_name(team.name)
    options = terms.options
    on_sheet_only = (
        options.opening_draw,
        options.free_guard_zone,
        options.world_curling_guard_zone,
        options.world_curling_back_line,
    )
    if any(on_sheet_only) and not terms.rules.on_sheet:
        raise Invalid("Coin Curling has no opening draw, guard zone or back line.")
    if options.world_curling_guard_zone and not options.free_guard_zone:
        raise Invalid("The World Curling guard zone needs the free guard zone to be on.")
    if options.opening_draw and terms.first:
        raise Invalid("With an opening draw, no team is named to start until the draw is played.")


def check(game: Game, event: e.Event) -> None:
    """Raise `Refused` unless the event may follow those of the game."""
    _check_team(game.terms, getattr(event, "team", None))
    match event:
        case e.Started():
            raise Conflict("This game has already started.")
        case e.Renamed(names):
            for name in names:
                _check_name(name)
        case e.DrawWon():
            if not game.in_opening_draw:
                raise Conflict("There is no opening draw to decide.")
            if event.by == "camera" and game.draw_winner:
                raise Conflict("The opening draw is already decided.")
        case e.StarterNamed(end):
            _check_in_play(game, end)
            if event.by == "camera" and game.play.first_by == "player":
                raise Conflict(f"The players have said who started end {end}.")
        case e.ShotPlayed(end) | e.EndReplayed(end):
            _check_in_play(game, end)
        case e.ShotsCorrected(end, shots):
            _check_in_play(game, end)
            if not 0 <= shots <= 2 * game.terms.pieces:
                raise Invalid(f"An end has from 0 to {2 * game.terms.pieces} shots.")
        case e.CallMade():
            _check_call(game, event)
        case e.CallAnswered():
            _check_answer(game, event)
        case e.EndScored(end, team, points):
            _check_score(game.terms, team, points)
            _check_in_play(game, end)
        case e.EndCorrected(end, team, points):
            if not 1 <= end <= len(game.ends):
                raise NotFound(f"End {end} has not been played.")
            _check_score(game.terms, team, points)
            if event.by == "camera" and game.ends[end - 1].by == "player":
                raise Conflict(f"The players have scored end {end}.")
        case e.Conceded():
            if game.next_end is None:
                raise Conflict("The game is over, so it cannot be conceded.")
        case e.Undone():
            if game.last_step is None:
                raise Conflict("There is nothing to undo.")


def _check_name(name: str) -> None:
    if len(name) > LONGEST_NAME:
        raise Invalid(f"A team's name has at most {LONGEST_NAME} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise Invalid("A team's name cannot hold control characters.")


def _check_team(terms: Terms, team: Colour | None) -> None:
    if team is not None and team not in terms.colours:
        raise Invalid(f"The teams in this game are {' and '.join(terms.colours)}, not {team}.")


def _check_in_play(game: Game, end: int) -> None:
    if game.next_end is None:
        raise Conflict("The game is over; undo or correct an end to go on.")
    if 1 <= end < game.next_end:
        raise Conflict(f"End {end} is already recorded.")
    if end != game.next_end:
        raise Conflict(f"The end in play is end {game.next_end}, not end {end}.")


def _check_score(terms: Terms, team: Colour | None, points: int) -> None:
    if team is None and points != 0:
        raise Invalid("Points need a team; a blank end has no team and 0 points.")
    if team is not None and not 1 <= points <= terms.pieces:
        raise Invalid(f"A team scores from 1 to {terms.pieces} points; a blank end has no team.")


def _check_call(game: Game, call: e.CallMade) -> None:
    if call.kind in e.FOULS and game.terms.rules.on_sheet:
        raise Invalid("Table Curling has no fouls; remove the stone instead.")
    if call.kind == e.REMOVED and not game.terms.rules.on_sheet:
        raise Invalid("Coin Curling removes no coins on the players' word; call a foul instead.")
    if call.kind in (*e.FOULS, e.REMOVED) and call.team is None:
        raise Invalid("Say which team the call is against.")
    _check_choice(call.kind, call.answer)
    _check_in_play(game, call.end)


def _check_answer(game: Game, event: e.CallAnswered) -> None:
    call = next((call for call in game.calls if call.id == event.call), None)
    if call is None:
        raise NotFound(f"This game has no call {event.call}.")
    _check_choice(call.kind, event.answer)
    # A camera may see that a put-back is done, but takes no decision away from the players.
    if (
        event.by == "camera"
        and call.answer is not None
        and (call.answer, event.answer) != ("put_back", "done")
    ):
        raise Conflict("That call has been answered.")


def _check_choice(kind: str, answer: e.Answer | None) -> None:
    if answer == "leave" and kind not in e.FOULS:
        raise Invalid("Only after a foul may the other team choose to leave the coins.")
