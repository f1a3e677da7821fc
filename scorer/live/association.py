"""Which is which, from one moment to the next."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from scipy.optimize import linear_sum_assignment

Old = TypeVar("Old")
New = TypeVar("New")

_FORBIDDEN = 1e6  # the solver needs a finite cost


def assign(olds: Sequence[Old], news: Sequence[New], cost: Callable[[Old, New], float]) -> dict[int, int]:
    """Pair as many as can be paired, by their indexes, at the least total cost. An infinite cost forbids."""
    costs = np.reshape([cost(old, new) for old in olds for new in news], (len(olds), len(news)))
    rows, columns = linear_sum_assignment(np.minimum(costs, _FORBIDDEN))
    pairs = zip(rows.tolist(), columns.tolist(), strict=True)
    return {row: column for row, column in pairs if math.isfinite(costs[row, column])}
