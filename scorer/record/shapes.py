"""A game as JSON. Programs rely on these fields: add freely, and never rename."""

from dataclasses import asdict
from typing import Any, TypeAlias

from scorer.rules import words
from scorer.rules.game import End, Game

Json: TypeAlias = dict[str, Any]


def summary_json(game: Game) -> Json:
    terms = game.terms
    return {
        "id": game.id,
        "started_at": game.started_at,
        "game": terms.game,
        "scheduled_ends": terms.ends,
        "ends_played": len(game.ends),
        "teams": [{"colour": team.colour, "name": team.name, "label": team.label} for team in terms.teams],
        "totals": game.totals,
        "finished": game.finished,
        "result": game.result,
        "winner": game.winner,
    }


def game_json(game: Game) -> Json:
    return summary_json(game) | {
        "revision": game.revision,
        "pieces": game.terms.pieces,
        "options": asdict(game.terms.options),
        "ends": [_end_json(end) for end in game.ends],
        "set_aside": [_end_json(end) for end in game.set_aside],
        "next_end": game.next_end,
        "first": game.first,
        "hammer": game.hammer,
        "turn": game.turn,
        "shots": len(game.play.shots),
        "pieces_left": game.pieces_left,
        "calls": [asdict(call) | {"message": words.call_sentence(game, call)} for call in game.play.calls],
        "in_opening_draw": game.in_opening_draw,
        "draw_winner": game.draw_winner,
        "out_of_reach": game.out_of_reach,
        "message": words.standing(game),
        "spoken": words.end_sentence(game),
        "undo": game.last_step and words.step_phrase(game.last_step),
    }


def _end_json(end: End) -> Json:
    return {
        "first": end.first,
        "team": end.team,
        "points": end.points,
        "state": end.state,
        "by": end.by,
        "shots": len(end.play.shots),
        "reason": end.reason,
        "message": end.message,
        "picture": end.picture,
    }
