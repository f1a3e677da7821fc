"""The probability of each score: positions are drawn from the doubts, and the rules score each one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

from calibration.arrays import Floats
from scorer.rules.end import EndScore
from scorer.scoring.decision import Doubt
from scorer.scoring.doubts import Variable
from scorer.scoring.ranking import Ranking

DRAWS = 5000

Outcomes = dict[EndScore | None, float]  # None stands for a score that cannot be told


@lru_cache(maxsize=128)
def _strata(number: int) -> Floats:
    """One uniform draw from each of `DRAWS` equal intervals, so that a lone doubt gets just its share."""
    rng = np.random.default_rng(number)
    return np.asarray((rng.permutation(DRAWS) + rng.random()) / DRAWS, np.float32)


def _drawn(variables: Sequence[Variable]) -> Counter[bytes]:
    """How often each combination of changes comes up. A variable's number past its last is for none."""
    limits = [np.cumsum([probability for probability, _ in one.changes]) for one in variables]
    states = np.column_stack([one.searchsorted(_strata(n)) for n, one in enumerate(limits)]).astype(np.uint8)
    return Counter(states.view(f"V{len(variables)}").ravel().tolist())


def weigh(ranking: Ranking, variables: Sequence[Variable]) -> tuple[Outcomes, list[Doubt]]:
    """With the doubts that change the score, each with the probability that it does."""
    best = ranking.score()
    if not variables:
        return {best: 1.0}, []

    @cache
    def score_with(*changes: tuple[int, int]) -> EndScore | None:
        changed: Ranking | None = ranking
        for number, state in changes:
            changed = changed and variables[number].changes[state][1](changed)
        return changed.score() if changed else None

    outcomes: Outcomes = defaultdict(float, {best: 0.0})
    blame: dict[int, float] = defaultdict(float)
    for states, count in _drawn(variables).items():
        changes = [
            (number, state) for number, state in enumerate(states) if state < len(variables[number].changes)
        ]
        outcomes[score := score_with(*changes)] += count / DRAWS
        if score != best:
            # Those that change it alone or, if none does, those without which it would stand.
            causes = [one for one in changes if score_with(one) != best] or [
                one for one in changes if score_with(*(other for other in changes if other != one)) == best
            ]
            for number, _ in causes or changes:
                blame[number] += count / DRAWS
    return outcomes, [replace(variables[number].doubt, probability=blame[number]) for number in sorted(blame)]
