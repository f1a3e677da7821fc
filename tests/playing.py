"""Short ways to set up a game in a test."""

from scorer.rules.allowed import check, check_terms
from scorer.rules.events import EndScored, Started
from scorer.rules.replay import replay
from scorer.rules.ruleset import RULE_SETS
from scorer.rules.terms import USUAL_ENDS, Options, Team, Terms

RED, BLUE, BLANK = "red", "blue", (None, 0)


def terms(game="coin", *, ends=None, pieces=None, first=RED, names=("", ""), **options):
    teams = Team(RED, names[0]), Team(BLUE, names[1])
    return Terms(
        game, ends or USUAL_ENDS[game], pieces or RULE_SETS[game].pieces, teams, first, Options(**options)
    )


def played(agreed, *steps):
    """The game after these events, each of which must be allowed. (team, points) scores the end in play."""
    check_terms(agreed)
    events = [Started(agreed)]
    for step in steps:
        game = replay("game", events)
        events.append(EndScored(len(game.ends) + 1, *step) if isinstance(step, tuple) else step)
        check(game, events[-1])
    return replay("game", events)


def on_table(table, agreed, *scores):
    """Starts a game on a table, and scores these (team, points) ends."""
    game = table.start(agreed)
    return table.apply(game.id, *(EndScored(end, *score) for end, score in enumerate(scores, start=1)))


def new_game(**changes):
    """The body of POST /games."""
    teams = [{"colour": RED, "name": "Ants"}, {"colour": BLUE, "name": "Bees"}]
    return {"game": "coin", "ends": 5, "teams": teams, "first": RED} | changes
