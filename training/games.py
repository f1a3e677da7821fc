"""Generated untidy ends as the camera observes them, and the story costs that explain them best."""

import json
from collections import Counter
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from calibration.arrays import Floats, Mask
from scenes.untidy_play import PIECES, UntidyEnd, untidy_end
from scorer.config import TableConfig
from scorer.config_parsing import parse_table_config
from scorer.live.houses import Houses
from scorer.live.observation import Observation
from scorer.live.story import costs
from scorer.live.story.costs import COSTS
from scorer.live.story.state import GameInfo, State, continued
from scorer.live.story.story import Terms
from scorer.pieces.locate import locate_board
from scorer.rules.end import EndScore

SEEDS = range(230_000, 230_100)
FITTED = Path(costs.__file__).with_name(costs.FILE)
# What is expected of people. Turns that no generated game takes keep about these costs.
PRIORS: dict[str, float] = json.loads(Path(__file__).with_name("cost_priors.json").read_bytes())
PRIOR_SD = 1.0
FIXED = "an unlikely reading"  # the detector's probabilities are calibrated already


@dataclass(frozen=True)
class Observed:
    config: TableConfig
    observations: list[Observation]
    shots: tuple[str, ...]
    score: EndScore


def generated(seed: int) -> tuple[UntidyEnd, TableConfig]:
    """Even seeds are coins and odd ones stones. Every other pair has no ruler measurements."""
    end = untidy_end(seed, "table" if seed % 2 else "coin")
    design, shape = end.final.print, end.final.pieces[0].shape
    config = parse_table_config(game=design.game, teams=end.final.teams, pieces=PIECES)
    sized = replace(
        config, house_mm=design.house_mm, piece_mm=shape.diameter_mm, piece_height_mm=shape.height_mm
    )
    return end, sized if seed % 4 < 2 else config


def observed(seed: int) -> list[Observed]:
    end, config = generated(seed)
    observations: list[Observation] = []
    houses = Houses(lambda: config, locate_board, lambda: not any(one.motion.tracks for one in observations))
    observations.extend(rest.observation for rest in houses.rests(end.frames()))
    return [Observed(config, observations, end.shots, EndScore(end.outcome.team, end.outcome.points))]


def _rivals(end: Observed) -> tuple[Floats, Mask]:
    """How often each story that is left at the last rest takes each turn, and which of them are true."""
    sights = [observation.sight(end.config) for observation in end.observations]
    state = reduce(continued, sights, State(GameInfo(end=1), Terms(PIECES)))
    counts, is_true, reach = [], [], sights[-1].sheet.reach if sights else 1.0
    for story in state.stories:
        times: Counter[str] = Counter()
        for _, name, count in story.turns:
            times[name] += count  # type: ignore[assignment]
        counts.append([times[name] for name in PRIORS])
        over = story.finished
        told = over and not over.doubt and (tuple(one.team for one in over.shots), over.lie.scores(reach)[0])
        is_true.append(told == (end.shots, end.score))
    return np.array(counts, float), np.array(is_true)


def _loss(values: Floats, ends: list[tuple[Floats, Mask]]) -> tuple[float, Floats]:
    """The surprise at the true stories and at the costs themselves, with its gradient."""
    apart = (values - [*PRIORS.values()]) / PRIOR_SD
    loss, gradient = float(apart @ apart) / 2, apart / PRIOR_SD
    for counts, is_true in ends:
        for sign, some in ((1, counts), (-1, counts[is_true])):
            loss += sign * float(logsumexp(-some @ values))
            gradient -= sign * softmax(-some @ values) @ some
    return loss, gradient


def fit(ends: list[Observed], path: Path) -> None:
    before, values = dict(COSTS), np.array([*PRIORS.values()], float)
    bounds = [(cost, cost) if name == FIXED else (0, None) for name, cost in PRIORS.items()]
    COSTS.update(PRIORS)  # which decide the rivals that are met
    usable = [(counts, is_true) for counts, is_true in map(_rivals, ends) if is_true.any()]
    best = sum(is_true[0] for _, is_true in usable)
    print(f"  of {len(ends)} ends, the true story is the best in {best} and kept in {len(usable)}")
    values = minimize(_loss, values, (usable,), jac=True, bounds=bounds).x
    COSTS.update(before)
    fitted = dict(zip(PRIORS, values.round(2).tolist(), strict=True))
    path.write_text(json.dumps(fitted, indent=2) + "\n", encoding="utf-8")
