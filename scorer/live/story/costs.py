"""The one table of what each turn of a story costs. `python -m training` fits it on generated games."""

import json
from importlib.resources import files
from typing import TypeAlias

FILE = "costs.json"
COSTS: dict[str, float] = json.loads(files(__package__).joinpath(FILE).read_bytes())

Turn: TypeAlias = tuple[str, float]  # a name in the table, and how many times over


def cost_of(*turns: Turn) -> float:
    return sum(COSTS[name] * times for name, times in turns)
