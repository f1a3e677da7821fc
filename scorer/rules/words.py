"""A game in plain sentences, for the page and the voice."""

from scorer.rules import events as e
from scorer.rules.game import Game, Ruling
from scorer.rules.ruleset import Colour
from scorer.rules.statistics import Swing


def end_sentence(game: Game, aside: str = "") -> str:
    """The last end, the score, and what follows from it."""
    if not game.ends:
        return standing(game)
    end = game.ends[-1]
    if end.state == "provisional":
        return f"End {end.number} needs a look."
    scored = "Blank end."
    if end.team:
        scored = _about(game, end.team, f"{{}} scores {end.points}.", f"{end.points} for {{}}.")
    scored = f"{scored} {aside}".strip()
    if game.next_end is None:
        return f"{scored} {standing(game)}"
    high, low = sorted(game.totals.values(), reverse=True)
    score = f"Level at {high}."
    if game.leader:
        score = _about(game, game.leader, "{} leads", "{} ahead,") + f" {high} to {low}."
    return f"{scored} {score} {_starter(game)}"


def standing(game: Game) -> str:
    """The result, or what the game is waiting for."""
    label = game.terms.label
    high, low = sorted(game.totals.values(), reverse=True)
    if game.result == "drawn":
        return f"A draw, {high} all."
    if game.winner:
        wins = _about(game, game.winner, "{} wins", "Game to {}")
        if game.result == "conceded":
            return f"{wins}: {label(game.terms.other(game.winner))} conceded."
        return f"{wins}, {high} to {low}."
    if game.next_end is None:
        return f"Settle end {game.unsettled[0].number} to finish the game."
    if game.in_opening_draw:
        if game.draw_winner:
            return f"{label(game.draw_winner)} won the draw, and may choose who starts."
        return "Opening draw: each team plays one stone."
    if game.out_of_reach:
        return f"{label(game.out_of_reach)} can no longer catch up."
    return _starter(game)


def _starter(game: Game) -> str:
    return _about(game, game.first, "{} starts.", "{} to start.") if game.first else "Who starts?"


def _about(game: Game, colour: Colour, plain: str, named: str) -> str:
    """A name may be singular or plural, so only colours take a verb."""
    return (named if game.terms.team(colour).is_named else plain).format(game.terms.label(colour))


def call_sentence(game: Game, call: Ruling) -> str:
    if call.message:
        return call.message
    kind = call.kind.removeprefix("other_").replace("_", " ").capitalize()
    if call.team is None:
        return f"{kind}."
    team = game.terms.label(call.team)
    return f"Take off one {call.team} stone." if call.kind == e.REMOVED else f"{kind} by {team}."


def swing_sentence(game: Game, swing: Swing, player: str | None) -> str:
    """Such as "Ann, with shot 7 of end 3: from 1 for Blue to 2 for Red."."""

    def lying(points: int) -> str:
        team = swing.team if points > 0 else game.terms.other(swing.team)
        return f"{abs(points)} for {game.terms.label(team)}" if points else "nothing counting"

    shot = f"{player or game.terms.label(swing.team)}, with shot {swing.shot} of end {swing.end}"
    return f"{shot}: from {lying(swing.before)} to {lying(swing.after)}."


def overruling_sentence(team: Colour | None, points: int) -> str:
    """By colour, since a photo may have been read in colours that are not the game's."""
    read = f"{points} for {team}" if team else "a blank end"
    return f"This picture was read as {read}, which was overruled."


def step_phrase(step: e.Event) -> str:
    """Completes "Undo ..."."""
    match step:
        case e.EndScored(end):
            return f"end {end}"
        case e.EndCorrected(end):
            return f"change to end {end}"
        case e.PictureAttached(end):
            return f"photo of end {end}"
        case e.CallMade(_, kind):
            return "removal" if kind == e.REMOVED else "foul" if kind in e.FOULS else "call"
    phrases = {
        "renamed": "new names",
        "terms_changed": "change of set",
        "draw_won": "draw",
        "starter_named": "starter",
        "call_answered": "answer",
        "end_replayed": "restart",
        "conceded": "concession",
    }
    return phrases.get(step.event, "shot count")
