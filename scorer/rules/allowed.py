"""Whether an event may happen now. Each refusal is one sentence that a player can act on."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from scorer.rules import events as e
from scorer.rules.game import Game
from scorer.rules.ruleset import Colour
from scorer.rules.terms import MAX_ENDS, MAX_NAME_LENGTH, MAX_PIECES, MAX_PLAYERS, GameConfig, name_key


class Refused(Exception):
    """The game is as it was. `field` names the request's field that is at fault, if one is."""

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class Invalid(Refused):
    """Wrong at any time."""


class Conflict(Refused):
    """Wrong now: the game has moved on, or has not come so far."""


class NotFound(Refused):
    """No such game, end or call."""


def check_terms(terms: GameConfig) -> None:
    _check_terms_values(terms)
    _check_distinct([team.players for team in terms.teams], "teams.{}.players")


def _check_terms_values(terms: GameConfig) -> None:
    if not 1 <= terms.ends <= MAX_ENDS:
        raise Invalid(f"A game has from 1 to {MAX_ENDS} ends.", field="ends")
    if not 1 <= terms.pieces <= MAX_PIECES:
        raise Invalid(f"A side has from 1 to {MAX_PIECES} {terms.rules.piece_word}s.", field="pieces")
    if terms.colours[0] == terms.colours[1]:
        raise Invalid("The two teams need different colours.")
    _check_team(terms, terms.first)
    _check_names([team.name for team in terms.teams], "teams.{}.name")
    _check_players([team.players for team in terms.teams], "teams.{}.players")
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
    if game.voided and not isinstance(event, e.Voided | e.PlayerRenamed):
        raise Conflict("This game was voided; bring it back from History first.")
    _check_values(game.terms, event)
    match event:
        case e.Renamed():
            _check_distinct(event.players or (), "players.{}")
        case e.DrawWon():
            _check_draw(game, event)
        case e.StarterNamed() | e.ShotPlayed() | e.ShotsCorrected() | e.EndReplayed():
            _check_play(game, event)
        case e.CallMade() | e.EndScored():
            _check_in_play(game, event.end)
        case e.CallAnswered():
            _check_answer(game, event)
        case e.EndCorrected() | e.PictureAttached():
            _check_amendment(game, event)
        case e.TermsChanged(_, pieces) if any(end.points > pieces for end in game.ends):
            raise Conflict(f"An end has scored more than {pieces}; correct it first.", field="pieces")
        case e.Conceded() if game.next_end is None:
            raise Conflict("The game is over, so it cannot be conceded.")
        case e.Undone() if game.last_step is None:
            raise Conflict("There is nothing to undo.")


def _check_values(terms: GameConfig, event: e.Event) -> None:
    """Raise `Refused` if the event could not happen at any point of the game."""
    _check_team(terms, getattr(event, "team", None))
    _check_names([getattr(event, "who", "")], "who")
    match event:
        case e.Started():
            raise Conflict("This game has already started.")
        case e.Renamed():
            _check_names(event.names, "names.{}")
            _check_players(event.players or (), "players.{}")
        case e.PlayerRenamed():
            _check_names([event.new], "to")
            _check_distinct([[event.new]], "to")
        case e.TermsChanged():
            _check_terms_values(_changed(terms, event))
        case e.ShotsCorrected(_, shots) if not 0 <= shots <= 2 * terms.pieces:
            raise Invalid(f"An end has from 0 to {2 * terms.pieces} shots.", field="shots")
        case e.CallMade():
            _check_call(terms, event)
        case e.EndScored() | e.EndCorrected():
            _check_score(terms, event.team, event.points)


def _changed(terms: GameConfig, event: e.TermsChanged) -> GameConfig:
    one, other = (
        replace(team, colour=colour) for team, colour in zip(terms.teams, event.colours, strict=True)
    )
    return replace(terms, teams=(one, other), pieces=event.pieces, first=None)


def check_stored(events: Sequence[e.Event]) -> None:
    """Raise `Refused` unless a game from elsewhere holds together.

    Each event was allowed by the release that stored it, so it is not judged again by this one's.
    """
    start = events[0]
    if not isinstance(start, e.Started):
        raise Invalid('A game begins with the event "started".')
    _check_terms_values(start.terms)
    after_step = [(0, start.terms)]  # the number of ends, and the terms
    for event in events[1:]:
        ends, terms = after_step[-1]
        _check_values(terms, event)
        match event:
            case e.Undone() if len(after_step) == 1:
                raise Conflict("There is nothing to undo.")
            case e.Undone():
                after_step.pop()
            case e.EndScored(end) if end != ends + 1:
                raise Conflict(f"End {end} cannot follow end {ends}.")
            case e.EndCorrected(end) | e.PictureAttached(end) if end > ends:
                raise NotFound(f"End {end} has not been played.")
        if not 1 <= (end := getattr(event, "end", 1)) <= ends + 1:
            raise NotFound(f"End {end} has not begun.")
        if e.is_step(event):
            terms = _changed(terms, event) if isinstance(event, e.TermsChanged) else terms
            after_step.append((ends + isinstance(event, e.EndScored), terms))


def _check_distinct(sides: Sequence[Sequence[str]], field_pattern: str) -> None:
    seen: set[str] = set()
    for side, players in enumerate(sides):
        field = field_pattern.format(side)
        for name in players:
            if not name_key(name):
                raise Invalid("A player's name cannot be empty.", field=field)
            if name_key(name) in seen:
                raise Invalid(f"Two players are called {name}; add an initial to one.", field=field)
            seen.add(name_key(name))


def check_recorded(game: Game, end: int) -> None:
    if not 1 <= end <= len(game.ends):
        raise NotFound(f"End {end} has not been played.")


def _check_draw(game: Game, event: e.DrawWon) -> None:
    if not game.in_opening_draw:
        raise Conflict("There is no opening draw to decide.")
    if event.by == "camera" and game.draw_winner:
        raise Conflict("The opening draw is already decided.")


def _check_play(game: Game, event: e.StarterNamed | e.ShotPlayed | e.ShotsCorrected | e.EndReplayed) -> None:
    # Players may enter an end's score before its last pieces are played.
    is_late_shot = isinstance(event, e.ShotPlayed) and 1 <= event.end == len(game.ends)
    if not (is_late_shot and game.ends[-1].by_hand):
        _check_in_play(game, event.end)
    if isinstance(event, e.StarterNamed) and event.by == "camera" and game.play.first_by == "player":
        raise Conflict(f"The players have said who started end {event.end}.")


def _check_amendment(game: Game, event: e.EndCorrected | e.PictureAttached) -> None:
    check_recorded(game, event.end)
    end = game.ends[event.end - 1]
    if isinstance(event, e.EndCorrected):
        if event.by == "camera" and end.by == "player":
            raise Conflict(f"The players have scored end {event.end}.")
    elif not end.by_hand:
        raise Conflict(f"End {event.end} was measured, and keeps the picture that it was measured on.")
    elif event.by == "camera" and end.picture:
        raise Conflict(f"End {event.end} keeps the players' photo.")


def _check_players(sides: Sequence[Sequence[str]], field_pattern: str) -> None:
    for side, players in enumerate(sides):
        field = field_pattern.format(side)
        if len(players) > MAX_PLAYERS:
            raise Invalid(f"A team has at most {MAX_PLAYERS} players.", field=field)
        _check_names(players, field)


def _check_names(names: Sequence[str], field_pattern: str) -> None:
    for place, name in enumerate(names):
        field = field_pattern.format(place)
        if len(name) > MAX_NAME_LENGTH:
            raise Invalid(f"A name has at most {MAX_NAME_LENGTH} characters.", field=field)
        if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
            raise Invalid("That name has an invisible character in it; type it again.", field=field)


def _check_team(terms: GameConfig, team: Colour | None) -> None:
    if team is not None and team not in terms.colours:
        raise Invalid(f"The teams in this game are {' and '.join(terms.colours)}, not {team}.")


def _check_in_play(game: Game, end: int) -> None:
    if game.next_end is None:
        raise Conflict("The game is over; undo or correct an end to go on.")
    if 1 <= end < game.next_end:
        raise Conflict(f"End {end} is already recorded.")
    if end != game.next_end:
        raise Conflict(f"The end in play is end {game.next_end}, not end {end}.")


def _check_score(terms: GameConfig, team: Colour | None, points: int) -> None:
    if team is None and points != 0:
        raise Invalid("Points need a team; a blank end has no team and 0 points.")
    if team is not None and not 1 <= points <= terms.pieces:
        raise Invalid(f"A team scores from 1 to {terms.pieces} points; a blank end has no team.")


def _check_call(terms: GameConfig, call: e.CallMade) -> None:
    if call.kind in e.FOULS and terms.rules.on_sheet:
        raise Invalid("Table Curling has no fouls; remove the stone instead.")
    if call.kind == e.REMOVED and not terms.rules.on_sheet:
        raise Invalid("In Coin Curling, call a foul instead of removing a coin.")
    if call.kind in (*e.FOULS, e.REMOVED) and call.team is None:
        raise Invalid("Say which team the call is against.")
    _check_choice(call.kind, call.answer)


def _check_answer(game: Game, event: e.CallAnswered) -> None:
    call = next((call for call in game.calls if call.id == event.call), None)
    if call is None:
        raise NotFound(f"This game has no call {event.call}.")
    _check_choice(call.kind, event.answer)
    # A camera may see that a put-back is done, and withdraw a call of its own. It overrules no player.
    is_done = (call.answer, event.answer) == ("put_back", "done")
    is_withdrawn = (call.by, call.answer, event.answer) == ("camera", "done", "dismissed")
    if event.by == "camera" and call.answer is not None and not (is_done or is_withdrawn):
        raise Conflict("That call has been answered.")


def _check_choice(kind: str, answer: e.Answer | None) -> None:
    if answer == "leave" and kind not in e.FOULS:
        raise Invalid("Only after a foul may the other team choose to leave the coins.")
