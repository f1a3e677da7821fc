"""Splitting the pieces into two teams by how they differ from each other, and naming the teams."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import numpy as np

from calibration.arrays import Floats, Indexes, Mask
from scorer.config import TableConfig
from scorer.pieces.colour_model import ANY_COLOUR, NAMED, ColourModel, taught_prior
from scorer.pieces.colours import HUELESS, unbalanced_hsv
from scorer.pieces.silhouette import is_flat
from scorer.position import Shape
from scorer.rules.ruleset import Colour

NEITHER = 2  # the label after the two teams'
# Log odds.
STRANGER = -3.5  # of a thing that looks like a piece being neither team's
ONE_TOO_MANY = -3.0  # of each piece that a team has beyond a side's number
METAL_STONES = -4.0  # for gold over yellow and copper over orange, where nobody has named the stones
CLEAR_LEAD = 4.0  # of a piece's team over the other, below which we ask
MOULDED_BELONGS, BELONGS = 3.5, 1.5  # of a piece's team over neither, below which we ask
MISNAMED = 7.0  # of some other pair of names over the given or taught one, from which that is wrong
LOOSE_CHANGE = 1.0  # the same of a metal over the rulebook's names, which players may just not have changed
METALS = ("gold", "copper")
FAR_COLOUR = 0.45  # a quarter of the way from a strong hue to its opposite
MAX_MOVES = 6


@dataclass(frozen=True, eq=False)
class Teams:
    names: tuple[Colour, ...]  # as given, or as many as were seen
    colours: list[Colour | None]  # of each piece; None for neither team's
    unclear: Mask
    odd: Mask  # so unlike its team that it may be no piece
    better_names: tuple[Colour, ...] = ()  # where the given ones do not fit
    as_taught: bool = True  # False where these are plainly not the pieces that the players taught


@dataclass(frozen=True, eq=False)
class _Split:
    colours: list[Colour | None]
    weak: Mask  # the pieces that could as well be the other team's
    odd: Mask
    log_evidence: float
    lead: float  # over the same split with the names swapped


def _starts(hsv: Floats) -> Indexes:
    """Labellings worth trying: about each piece alone, and about each two."""
    hue = np.radians(hsv[:, 0])
    chroma = np.minimum(2 * hsv[:, 1], 1)  # two pieces of one hue are alike however strong it is
    points = np.column_stack([chroma * np.cos(hue), chroma * np.sin(hue), 0.2 * np.log(hsv[:, 2] + 0.05)])
    apart = np.linalg.norm(points[:, None] - points, axis=-1)
    from_pairs = apart[np.array([*combinations_with_replacement(range(len(hsv)), 2)])]
    labels = from_pairs.argmin(axis=1)
    with_strangers = np.where(from_pairs.min(axis=1) > FAR_COLOUR, NEITHER, labels)
    return np.unique(np.vstack([labels, with_strangers, np.full(len(hsv), NEITHER)]), axis=0)


def _moves(labels: Indexes) -> Indexes:
    """(3 n, n): the labelling with each piece given each label."""
    moved = np.tile(labels, (len(labels), 3, 1))
    moved[range(len(labels)), :, range(len(labels))] = range(3)
    return moved.reshape(-1, len(labels))


class _Search:
    """For the likeliest split of some pieces between any two of some names."""

    def __init__(
        self, hsv: Floats, telling: Mask, config: TableConfig, log_priors: dict[Colour, float], moulded: bool
    ) -> None:
        self._hsv, self._telling, self._side, self._names = hsv, telling, config.pieces, list(log_priors)
        self._belongs = MOULDED_BELONGS if moulded else BELONGS
        taught = {sample.team: taught_prior(sample) for sample in config.team_samples}
        self._model = ColourModel(
            hsv, [taught.get(name, NAMED[name]) for name in log_priors], moulded=moulded
        )
        each = np.array(list(log_priors.values()))
        self._pair_prior = np.where(np.eye(len(each), dtype=bool), -np.inf, each[:, None] + each)

    def _scores(self, labellings: Indexes) -> Floats:
        """The log evidence for each of (labellings, n) under each pair of names."""
        groups = [labellings == team for team in (0, 1)]
        first, second = (self._model.log_evidence(group) for group in groups)
        excess = sum(np.maximum(group @ self._telling.astype(int) - self._side, 0) for group in groups)
        rest = (labellings == NEITHER).sum(axis=1) * (ANY_COLOUR + STRANGER) + excess * ONE_TOO_MANY
        return np.asarray(first[:, :, None] + second[:, None] + rest[:, None, None] + self._pair_prior)

    def _climb(self) -> tuple[Indexes, tuple[int, int], float]:
        """The best start for the telling pieces, improved by moving one of them at a time."""
        tried, best = _starts(self._hsv[self._telling]), -np.inf
        for _ in range(MAX_MOVES):
            labellings = np.full((len(tried), len(self._hsv)), NEITHER)
            labellings[:, self._telling] = tried
            scores = self._scores(labellings)
            index, first, second = np.unravel_index(scores.argmax(), scores.shape)
            gain, best = scores.max() - best, float(scores.max())
            if gain < 1e-6:
                break
            tried = _moves(tried[index])
        return labellings[index], (int(first), int(second)), best

    def best(self) -> _Split:
        labels, pair, log_evidence = self._climb()
        lead = log_evidence - float(self._scores(labels[None])[0][pair[::-1]])
        each = self._scores(_moves(labels))[:, pair[0], pair[1]].reshape(-1, 3)
        labels = np.where(self._telling, labels, each.argmax(axis=1))
        colours = [None if label == NEITHER else self._names[pair[label]] for label in labels]
        odd = each[:, :NEITHER].max(axis=1) - each[:, NEITHER] < self._belongs
        return _Split(colours, np.ptp(each[:, :NEITHER], axis=1) < CLEAR_LEAD, odd, log_evidence, lead)


def _names_of(colours: Sequence[Colour | None], telling: Mask) -> tuple[Colour, ...]:
    return tuple(sorted({colour for colour, tells in zip(colours, telling, strict=True) if colour and tells}))


def _overturned(taught: _Split, named: _Split) -> _Split:
    """Another set goes by its colours' names. A lone team in odd light can look like one, so we ask."""
    if named.log_evidence < taught.log_evidence:
        return taught
    pairs = zip(taught.colours, named.colours, strict=True)
    disputed = np.array([before not in (None, now) for before, now in pairs])
    return replace(named, weak=named.weak | (disputed & (len(set(named.colours) - {None}) < 2)))


def in_likelier_light(hsv: Floats, telling: Mask, config: TableConfig, white: Floats) -> Floats:
    """Wood under a white lamp looks like paper under a warm one, so the pieces' colours choose."""
    if not telling.any() or white.min() > (1 - HUELESS) * white.max():
        return hsv
    names = {name: MISNAMED / 2 * (name in (config.teams or ())) for name in NAMED}
    lights = hsv, unbalanced_hsv(hsv, white)
    return max(lights, key=lambda one: _Search(one, telling, config, names, False).best().log_evidence)


def sort_into_teams(hsv: Floats, telling: Mask, config: TableConfig, shape: Shape) -> Teams:
    """The team of each piece, from (n, 3) balanced colours. The `telling` ones decide what the teams are."""
    if not len(hsv):
        return Teams(config.teams or (), [], np.zeros(0, bool), np.zeros(0, bool))
    coins = is_flat(shape)
    moulded = not coins and shape.cap == 1
    trusted, telling = telling.any(), telling | ~telling.any()
    any_names = {name: METAL_STONES if name in METALS and not coins else 0.0 for name in NAMED}
    names = any_names if config.teams is None else dict.fromkeys(config.teams, 0.0)
    untaught = replace(config, team_samples=())
    free = _Search(hsv, telling, untaught, any_names, moulded).best()
    split = (
        _Search(hsv, telling, config, names, moulded).best() if config.teams or config.team_samples else free
    )

    is_default = config.teams == config.rules.teams and not config.team_samples
    enough = LOOSE_CHANGE if is_default and {*METALS, "silver"} & set(free.colours) else MISNAMED

    def misfits(one: _Split) -> bool:
        return bool(trusted and free.log_evidence - one.log_evidence > enough)

    as_taught = not (config.team_samples and misfits(split))
    if not as_taught:
        split = _overturned(split, _Search(hsv, telling, untaught, names, moulded).best())
    if config.teams is None:
        seen = _names_of(split.colours, telling)
        colours = [colour if colour in seen else None for colour in split.colours]
        return Teams(seen, colours, split.weak & (len(seen) == 2), split.odd, as_taught=as_taught)
    better_names = _names_of(free.colours, telling) if misfits(split) else ()
    unclear = split.weak | (split.lead < CLEAR_LEAD)
    return Teams(config.teams, split.colours, unclear, split.odd, better_names, as_taught)
