"""The state of live play as version 1 saved it, over a restart and in reports."""

from typing import Any

from scorer.live.story.sight import Mark
from scorer.live.story.state import State
from scorer.live.story.story import Piece
from scorer.scoring.corrections import Correction


def migrated(old: dict[str, Any]) -> dict[str, Any]:
    """The fields of a saved state of version 2. Raises `LookupError` or `TypeError` for a damaged one."""
    game, scored, marks, pieces = old["game"], old["scored"], [], []
    for one in old["pieces"]:
        seen = {"id": one["id"], "colour": one["piece"]["colour"], "at": one["piece"]["at"]}
        said = "ignored" if one["role"] == "ignored" else "added" if one["is_added"] else None
        is_vouched = one["colour_votes"] > 500
        marks.append(
            seen | {"history": "stayed", "misses": one["misses"], "said": said, "is_vouched": is_vouched}
        )
        if one["role"] == "played":
            kept = {name: one[name] for name in ("presence", "out_by", "is_ruled", "misses")}
            pieces.append(seen | kept | {"mark": one["id"], "is_vouched": is_vouched, "index": 0})
    shots = [shot | {"piece": shot["piece"] or -number} for number, shot in enumerate(old["shots"], start=1)]
    pieces += [{"id": shot["piece"], "colour": shot["team"]} for shot in shots if shot["piece"] < 0]

    def call(one: dict[str, Any]) -> dict[str, Any]:
        return one | {"ruling": -one["id"] if one["id"] < 0 else None}

    lie, guide = {"rest": scored["rest"] if scored else 0, "pieces": pieces}, old["guide"]
    story = {"pieces": pieces, "shots": shots, "calls": [*map(call, old["calls"])], "lie": lie}
    if guide:
        targets = [one["piece"] | {"id": one["id"]} for one in guide["targets"]]
        story["guide"] = {"call": call(guide["call"]), "targets": targets, "pieces": guide["pieces"]}
    terms = {"pieces": game["pieces"], "options": game["options"], "first": old["expected_first"]}
    state = {
        "game": old["next_game"] or game,
        "terms": terms | {"is_entered": bool(old["next_game"])},
        "stories": [story],
    }
    state |= {
        "entered": old["next_game"] and game["end"],
        "marks": marks,
        "next_id": old["next_id"],
        "rests": old["rests"],
    }
    reason = scored and scored["doubt"] and scored["doubt"]["reason"]
    judged = (
        [{"lie": lie, "score": scored["score"], "confidence": float(not reason), "reason": reason}]
        if scored
        else []
    )
    return {"version": 2, "state": state, "said": old["corrections"], "judged": judged}


class OldIds:
    """Version 1 gave pieces and calls their ids from one counter, as they came; its corrections use those."""

    def __init__(self, state: State) -> None:
        self._now = {mark.id: mark.id for mark in state.marks}
        self._next, self._calls = state.next_id, len(state.best.calls)

    def note(self, shown: dict[int, tuple[Mark, Piece | None]], calls: int) -> None:
        for number in (number for number in shown if number not in self._now.values()):
            self._now[self._next], self._next = number, self._next + 1
        self._next, self._calls = self._next + max(calls - self._calls, 0), calls

    def renumbered(self, correction: Correction) -> Correction:
        return correction.renumbered(self._now)
