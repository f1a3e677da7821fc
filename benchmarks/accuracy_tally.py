"""Holds answers against the truth, and sums up what they got right."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal

import numpy as np

Json = dict[str, Any]
DEAD_HEAT_MM = 0.05  # to call a smaller gap is wrong, whichever way the call goes
IN_VIEW = 0.9  # the share of a piece that shows
BANDS = (0.5, 0.9, 0.99, 0.998, 1)  # of confidence
Outcome = Literal["right", "wrong", "uncalled", "refused"]


@dataclass(frozen=True)
class Error:
    mm: float  # measured less true
    stated_mm: float  # half-width of the 95% interval

    @property
    def covered(self) -> bool:
        return abs(self.mm) <= self.stated_mm


@dataclass
class Comparison:
    """`wrong` is a confident call that is false; `refused` is no call where none should be made."""

    case: Json
    answer: Json
    outcome: Outcome
    missed: int = 0
    invented: int = 0
    errors: list[Error] = field(default_factory=list)
    gap_error: Error | None = None  # of the two pieces that come nearest to changing the score

    @property
    def clean(self) -> bool:
        return self.outcome in ("right", "refused") and not self.missed and not self.invented


def _outcome(case: Json, answer: Json) -> Outcome:
    called = answer["status"] == "scored"
    if "status" in case:
        return "refused" if answer["status"] in case["status"] else "wrong" if called else "uncalled"
    if case.get("deciding_gap_mm", math.inf) < DEAD_HEAT_MM:
        return "wrong" if called else "refused"
    if not called:
        return "uncalled"
    return "right" if case.get("score", {}).items() <= answer["score"].items() else "wrong"


def compare(case: Json, answer: Json) -> Comparison:
    comparison = Comparison(case, answer, _outcome(case, answer))
    if "status" in case or "pieces" not in case:
        return comparison
    unpaired = {index: piece for index, piece in enumerate(answer.get("pieces") or ()) if piece["in_play"]}
    errors: dict[int, Error] = {}
    for true in (piece for piece in case["pieces"] if piece.get("in_play", True)):
        apart = {
            i: math.dist(p["px"], true["px"]) for i, p in unpaired.items() if p["colour"] == true["colour"]
        }
        index = min(apart, key=apart.__getitem__, default=None)
        if index is None or apart[index] > case["piece_radius_px"]:
            comparison.missed += 1
            continue
        found = unpaired.pop(index)
        if "distance_mm" in true:
            radius_mm = case["house_mm"] / 2
            stated_mm = found.get("uncertainty_mm") or found.get("uncertainty", 0) * radius_mm
            read_mm = found.get("distance_mm") or found["distance"] * radius_mm
            errors[index] = Error(read_mm - true["distance_mm"], stated_mm)
    comparison.invented, comparison.errors = len(unpaired), list(errors.values())
    margin = answer.get("margin")
    if margin and margin["against"] == "piece" and set(margin["pieces"]) <= errors.keys():
        closer, further = (errors[index].mm for index in margin["pieces"])
        comparison.gap_error = Error(further - closer, margin["uncertainty"] * case["house_mm"] / 2)
    return comparison


def _tilt(case: Json) -> str | None:
    if "camera" not in case:
        return None
    degrees = math.degrees(math.acos(min(-case["camera"]["rotation"][2][2], 1)))
    return "tilt under 10" if degrees < 10 else "tilt 10 to 30" if degrees < 30 else "tilt over 30"


def _view(case: Json) -> str:
    shares = [piece["visible"] for piece in case.get("pieces", ()) if "visible" in piece]
    view = "tidy" if not shares else "in view" if min(shares) >= IN_VIEW else "covered"
    return f"{view}, no flags" if case.get("no_flags") else view


GROUPINGS: list[Callable[[Json], Iterable[str | None]]] = [
    lambda case: [case.get("piece_kind", case["game"])],
    lambda case: [_tilt(case)],
    lambda case: [case.get("light")],
    lambda case: [case["group"]],
    lambda case: case["variant"].split("+") if case["group"] in ("hard", "clutter", "coins") else [],
    lambda case: ["up to 3 pieces" if len(case.get("pieces", ())) <= 3 else "more pieces"],
    lambda case: ["two stones" if (case["game"], len(case.get("pieces", ()))) == ("table", 2) else "others"],
    lambda case: [_view(case)],
    lambda case: list(case.get("bulges", ()))[:1],
]
HEADING = (
    "                 ends wrong called | missed invented | pieces median    p95    max"
    " | stated covered | gaps covered"
)


def _covered(errors: Sequence[Error]) -> str:
    return f"{np.mean([error.covered for error in errors]):7.1%}" if errors else f"{'-':>7}"


def _row(name: str, comparisons: Sequence[Comparison]) -> str:
    outcomes = Counter(comparison.outcome for comparison in comparisons)
    callable_ends = len(comparisons) - outcomes["refused"]
    called = (
        f"{(outcomes['right'] + outcomes['wrong']) / callable_ends:6.1%}" if callable_ends else f"{'-':>6}"
    )
    row = f"{name:17}{len(comparisons):4} {outcomes['wrong']:5} {called}"
    row += f" | {sum(v.missed for v in comparisons):6} {sum(v.invented for v in comparisons):8}"
    if errors := [error for comparison in comparisons for error in comparison.errors]:
        median, p95, most = np.percentile([abs(error.mm) for error in errors], [50, 95, 100])
        gaps = [comparison.gap_error for comparison in comparisons if comparison.gap_error]
        row += f" | {len(errors):6} {median:6.3f} {p95:6.3f} {most:6.2f}"
        row += f" | {np.median([error.stated_mm for error in errors]):6.3f} {_covered(errors)}"
        row += f" | {len(gaps):4} {_covered(gaps)}"
    return row


def table(comparisons: Sequence[Comparison]) -> Iterator[str]:
    """Errors are in millimetres, and `stated` is the median half-width of the 95% intervals."""
    yield HEADING
    yield _row("all", comparisons)
    for grouping in GROUPINGS:
        groups = defaultdict(list)
        for comparison in comparisons:
            for name in filter(None, grouping(comparison.case)):
                groups[name].append(comparison)
        if len(groups) > 1:
            yield ""
            yield from (_row(name, groups[name]) for name in sorted(groups))


def calibration(
    comparisons: Iterable[Comparison], bands: Sequence[float] = BANDS
) -> list[tuple[int, float, float]]:
    """For each band of confidence: the answers in it, their mean confidence, and the share that is right."""
    answers = np.reshape(
        [
            (one.answer["confidence"], one.case["score"] == one.answer["score"])
            for one in comparisons
            if one.answer.get("confidence") and "score" in one.case
        ],
        (-1, 2),
    )
    parts = (answers[(low <= answers[:, 0]) & (answers[:, 0] < high)] for low, high in pairwise(bands))
    sums = ((len(part), *part.sum(axis=0).tolist()) for part in parts)
    return [(count, stated / max(count, 1), right / max(count, 1)) for count, stated, right in sums]


def calibration_table(comparisons: Sequence[Comparison]) -> Iterator[str]:
    for low, (count, stated, right) in zip(BANDS, calibration(comparisons), strict=False):
        yield f"confidence from {low:5.1%}: {count:5} answers, stated {stated:7.2%}, right {right:7.2%}"


def failures(comparisons: Sequence[Comparison]) -> Iterator[str]:
    """The confident wrong calls come first."""
    for comparison in sorted((v for v in comparisons if not v.clean), key=lambda v: v.outcome != "wrong"):
        case, answer = comparison.case, comparison.answer
        gap = f" by {case['deciding_gap_mm']:.2f} mm" if "deciding_gap_mm" in case else ""
        yield (
            f"{comparison.outcome:8} {case['image']} {case.get('piece_kind', case['game'])}"
            f" {case.get('variant') or case['group']}: {answer['status']} ({answer.get('reason')})"
            f" {_score(answer)}, truth {_score(case)}{gap},"
            f" {comparison.missed} missed, {comparison.invented} invented"
        )


def _score(line: Json) -> str:
    return " ".join(str(value) for value in (line.get("score") or {"": "-"}).values())
