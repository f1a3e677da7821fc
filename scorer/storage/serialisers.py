"""Games, ends and players as JSON. Programs rely on these fields: add freely, and never rename."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import count
from typing import Any, TypeAlias

from scorer import phrases
from scorer.rules import statistics, words
from scorer.rules.diagram import Evidence, PlacedPiece, ShotTrace
from scorer.rules.game import End, Game, Play, Shot
from scorer.rules.history import end_history
from scorer.storage.codec import Entry

Json: TypeAlias = dict[str, Any]

COPY_MARK = "x"  # ends the id of an imported game that differs from the stored one; ids are hexadecimal
_COPY_ID = re.compile(f"([0-9a-f]+){COPY_MARK}+")
OUTCOMES = ("games", "wins", "losses", "draws")
_COUNTS = ("ends_with_hammer", "points_with_hammer", "ends_without_hammer", "points_without_hammer", "steals")


def summary_json(game: Game) -> Json:
    terms, copy = game.terms, _COPY_ID.fullmatch(game.id)
    return {
        "id": game.id,
        "started_at": game.started_at,
        "game": terms.game,
        "scheduled_ends": terms.ends,
        "ends_played": len(game.ends),
        "teams": [
            {
                "colour": team.colour,
                "name": team.name,
                "label": terms.label(team.colour),
                "players": team.players,
            }
            for team in terms.teams
        ],
        "totals": game.totals,
        "finished": game.finished,
        "result": game.result,
        "winner": game.winner,
        "voided": game.voided,
        "copy_of": copy and copy[1],
    }


def game_json(game: Game) -> Json:
    return summary_json(game) | {
        "revision": game.revision,
        "pieces": game.terms.pieces,
        "options": asdict(game.terms.options),
        "ends": [_end_summary(end) for end in game.ends],
        "set_aside": [_end_summary(end) for end in game.set_aside],
        "next_end": game.next_end,
        "first": game.first,
        "hammer": game.hammer,
        "turn": game.turn,
        "player": game.player,
        "shots": len(game.play.shots),
        "last_shot": last_traced_shot(game),
        "pieces_left": game.pieces_left,
        "calls": _calls(game, game.play),
        "in_opening_draw": game.in_opening_draw,
        "draw_winner": game.draw_winner,
        "out_of_reach": game.out_of_reach,
        "message": words.standing(game),
        "spoken": words.end_sentence(game, phrases.aside(game)),
        "undo": game.last_step and words.step_phrase(game.last_step),
        "undo_revision": game.last_step_revision,
        "recap": _recap(game) if game.finished else None,
    }


def _end_summary(end: End) -> Json:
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
        "alternatives": [{"team": team, "points": points} for team, points in end.alternatives],
    }


def _calls(game: Game, play: Play) -> list[Json]:
    return [asdict(call) | {"message": words.call_sentence(game, call)} for call in play.calls]


def last_traced_shot(game: Game) -> Json | None:
    """Of the end in play or, before its first shot, of the last one."""
    for number, play in list(enumerate(game.plays, start=1))[:-3:-1]:
        if play.shots:
            return {"end": number, "shot": len(play.shots)} if play.shots[-1].trace else None
    return None


def end_json(game: Game, entries: Sequence[Entry], number: int) -> Json:
    end = game.ends[number - 1]
    evidence, changes = _standing_evidence(end), end_history([entry.event for entry in entries], number)
    return (
        _end_summary(end)
        | shots_json(game, number)
        | {
            "by_hand": end.by_hand,
            "stands_as_played": statistics.stands_as_played(end),
            "pieces": _pieces(evidence.pieces) if evidence and not end.by_hand else [],
            "evidence": evidence and asdict(evidence) | {"pieces": list(map(_piece, evidence.pieces))},
            "calls": [
                call | {"who": getattr(entries[call["id"] - 1].event, "who", "")}
                for call in _calls(game, end.play)
            ],
            "changes": [asdict(change) | {"at": entries[change.revision - 1].at} for change in changes],
        }
    )


def _standing_evidence(end: End) -> Evidence | None:
    """Where it was overruled, the places stay and nothing that was concluded from them."""
    read = end.evidence
    if read is None or not end.is_overruled:
        return read
    pieces = tuple(replace(piece, counts=False) for piece in read.pieces)
    return replace(read, pieces=pieces, gap=None, message=words.overruling_sentence(read.team, read.points))


def shots_json(game: Game, end: int) -> Json:
    """What a replay needs, also of the end in play."""
    play = game.plays[end - 1]
    evidence = game.ends[end - 1].evidence if end <= len(game.ends) else None
    board = play.board or (evidence.board if evidence else None)
    shots = list(map(_shot, count(1), play.shots, game.throwers(end)))
    return {"end": end, "board": board and asdict(board), "shots": shots}


def _shot(number: int, shot: Shot, player: str | None) -> Json:
    trace = shot.trace or ShotTrace(())
    return {
        "shot": number,
        "team": shot.team,
        "player": player,
        "seen": shot.trace is not None,
        "pieces": _pieces(trace.pieces),
        "path": trace.path,
        "stop": trace.stop,
        "knocked": [asdict(piece) for piece in trace.knocked],
    }


def _pieces(pieces: Sequence[PlacedPiece]) -> list[Json]:
    return [_piece(piece) for piece in pieces if piece.in_play]


def _piece(piece: PlacedPiece) -> Json:
    return asdict(piece) | {"distance": round(math.hypot(*piece.at), 4)}


def _recap(game: Game) -> Json:
    recap: Json = {"swing": None, "closest": None}
    if swing := statistics.biggest_swing(game):
        played = shots_json(game, swing.end)
        shot = played["shots"][swing.shot - 1]
        message = words.swing_sentence(game, swing, shot["player"])
        played["shots"] = played["shots"][max(0, swing.shot - 2) : swing.shot]  # with what lay before it
        recap["swing"] = shot | played | {"message": message}
    if (end := statistics.closest_measure(game)) and end.evidence and end.evidence.gap:
        recap["closest"] = {
            "end": end.number,
            "board": asdict(end.evidence.board),
            "pieces": _pieces(end.evidence.pieces),
            "message": f"End {end.number}: {end.evidence.gap.message}",
        }
    return recap


def counts_json(counts: Counter[str]) -> Json:
    """A player's figures. `shots` and `stops` count only what a camera followed."""
    stops = counts["stops"]
    return {name: counts[name] for name in (*OUTCOMES, *_COUNTS, "shots", "stops")} | {
        "mean_distance": round(counts["distance"] / statistics.DISTANCE_STEPS / stops, 3) if stops else None
    }
