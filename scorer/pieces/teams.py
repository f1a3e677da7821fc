"""Splitting the pieces into two teams by how they differ from each other, and naming the teams."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations_with_replacement

import numpy as np

from calibration.arrays import Floats, Indexes, Mask
from scorer.config import TableConfig
from scorer.pieces import fitted
from scorer.pieces.colour_model import ANY_COLOUR, NAMED, ColourModel, taught_prior
from scorer.pieces.colours import HUELESS, unbalanced_hsv
from scorer.pieces.silhouette import is_flat
from scorer.position import Shape
from scorer.rules.ruleset import Colour

NAMES, NEITHER = list(NAMED), 2  # the label after the two teams'
# Log odds.
STRANGER = -3.5  # of a thing that looks like a piece being neither team's
ONE_TOO_MANY = -3.0  # of each piece that a team has beyond a side's number
MISNAMED = -12.0  # of players' giving names that are not their teams'
ANOTHER_SET = -7.0  # of pieces that are not those that the players taught
WORTH_ASKING = -6.0  # of other names, under which the pieces split in another way
FAR_COLOUR = 0.45  # a quarter of the way from a strong hue to its opposite
MAX_MOVES = 6


@dataclass(frozen=True, eq=False)
class Teams:
    names: tuple[Colour, ...]  # as given, or as many as were seen
    colours: list[Colour | None]  # of each piece; None for neither team's
    # Log odds, by the colour model: of each piece's team over the other and over neither, and of each name.
    leads: Floats
    belongs: Floats
    naming: dict[Colour, float]
    better_names: tuple[Colour, ...] = ()  # where the given ones do not fit
    as_taught: bool = True  # False where these are plainly not the pieces that the players taught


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


def pair_name(game: str, first: Colour, second: Colour) -> str:
    return " ".join([game, *sorted((first, second))])


@cache
def _how_common(game: str) -> Floats:
    """(names, names): the log prior of each pair of colours."""
    known = fitted.weights("pairs")
    table = np.array([[known.get(pair_name(game, a, b), known["other"]) for a in NAMES] for b in NAMES])
    return np.where(np.eye(len(NAMES)), -np.inf, table)


def _pair_prior(config: TableConfig) -> tuple[Floats, Mask]:
    """(names, names): the log prior of each pair of colours, and the pairs that the teams may be called."""
    log_prior = _how_common("table" if config.rules.on_sheet else "coin")
    named = np.isin(NAMES, config.teams or NAMES)
    allowed = named[:, None] & named
    # The rulebook's names may be there only because nobody has changed them.
    if config.teams and (config.teams != config.rules.teams or config.team_samples):
        log_prior = np.where(allowed & np.isfinite(log_prior), 0, log_prior + MISNAMED)
    return log_prior, allowed


class _Search:
    """For the likeliest split of some pieces between two names."""

    def __init__(self, hsv: Floats, telling: Mask, config: TableConfig, *, moulded: bool = False) -> None:
        self._hsv, self._telling, self._side = hsv, telling, config.pieces
        taught = {sample.team: taught_prior(sample) for sample in config.team_samples}
        self._model = ColourModel(hsv, [taught.get(name, NAMED[name]) for name in NAMES], moulded=moulded)
        self._pair_prior, self.allowed = _pair_prior(config)

    def scores(self, labellings: Indexes) -> Floats:
        """The log evidence for each of (labellings, n) under each pair of names."""
        groups = [labellings == team for team in (0, 1)]
        first, second = (self._model.log_evidence(group) for group in groups)
        excess = sum(np.maximum(group @ self._telling.astype(int) - self._side, 0) for group in groups)
        rest = (labellings == NEITHER).sum(axis=1) * (ANY_COLOUR + STRANGER) + excess * ONE_TOO_MANY
        return np.asarray(first[:, :, None] + second[:, None] + rest[:, None, None] + self._pair_prior)

    def climb(self, pairs: Mask | bool) -> tuple[Indexes, tuple[int, int], float]:
        """The best start for the telling pieces, improved by moving one of them at a time."""
        tried, best = _starts(self._hsv[self._telling]), -np.inf
        for _ in range(MAX_MOVES):
            labellings = np.full((len(tried), len(self._hsv)), NEITHER)
            labellings[:, self._telling] = tried
            scores = np.where(pairs, self.scores(labellings), -np.inf)
            index, first, second = np.unravel_index(scores.argmax(), scores.shape)
            gain, best = scores.max() - best, float(scores.max())
            if gain < 1e-6:
                break
            tried = _moves(tried[index])
        return labellings[index], (int(first), int(second)), best


def _naming(scores: Floats, pair: tuple[int, int]) -> dict[Colour, float]:
    """The log odds of each team's name over the others, but for the two names' changing places."""
    others, found = scores.copy(), {}
    others[pair[::-1]] = -np.inf
    for team, name in enumerate(pair):
        by_name = np.logaddexp.reduce(others, axis=1 - team)
        found[NAMES[name]] = float(by_name[name] - np.logaddexp.reduce(np.delete(by_name, name)))
    return found


def _names_in(labels: Indexes, pair: tuple[int, int]) -> tuple[Colour, ...]:
    return tuple(sorted(NAMES[name] for team, name in enumerate(pair) if team in labels))


def _better_names(search: _Search, labels: Indexes, telling: Mask, evidence: float) -> tuple[Colour, ...]:
    """Of those that the teams may not be called, if they fit well enough to ask."""
    rival, pair, rival_evidence = search.climb(~search.allowed)
    # Other names for the same teams change no score, so they must be the likelier to matter.
    is_same_split = np.array_equal(*(one[:, None] == one for one in (labels[telling], rival[telling])))
    is_same_split &= np.array_equal(labels == NEITHER, rival == NEITHER)
    is_better = rival_evidence - evidence > (0 if is_same_split else WORTH_ASKING)
    return _names_in(rival, pair) if is_better else ()


def in_likelier_light(hsv: Floats, telling: Mask, config: TableConfig, white: Floats) -> Floats:
    """Wood under a white lamp looks like paper under a warm one, so the pieces' colours choose."""
    if not telling.any() or white.min() > (1 - HUELESS) * white.max():
        return hsv
    lights = hsv, unbalanced_hsv(hsv, white)
    return max(lights, key=lambda one: _Search(one, telling, config).climb(True)[2])


def sort_into_teams(hsv: Floats, telling: Mask, config: TableConfig, shape: Shape) -> Teams:
    """The team of each piece, from (n, 3) balanced colours. The `telling` ones decide what the teams are."""
    if not len(hsv):
        return Teams(config.teams or (), [], np.zeros(0), np.zeros(0), {})
    moulded, trusted, telling = not is_flat(shape) and shape.cap == 1, telling.any(), telling | ~telling.any()
    search = _Search(hsv, telling, config, moulded=moulded)
    (labels, pair, evidence), as_taught = search.climb(search.allowed), True
    if config.team_samples and trusted:
        untaught, free = (
            _Search(hsv, telling, replace(config, teams=teams, team_samples=()), moulded=moulded)
            for teams in (config.teams, None)
        )
        as_taught = free.climb(True)[2] + ANOTHER_SET < evidence
        if not as_taught and (named := untaught.climb(untaught.allowed))[2] > evidence:
            search, (labels, pair, evidence) = untaught, named
    each = search.scores(_moves(labels))[:, *pair].reshape(-1, 3)
    all_labels, names = (
        np.where(telling, labels, each.argmax(axis=1)),
        config.teams or _names_in(labels, pair),
    )
    # A team that has no telling piece is named by those that it has.
    named_by = np.where(np.isin(all_labels, labels[telling]), labels, all_labels)
    scores, scores_to_name = search.scores(np.array([labels, named_by]))
    naming, teams = _naming(scores_to_name, pair), [*(NAMES[name] for name in pair), None]
    colours = [teams[label] if teams[label] in names else None for label in all_labels]
    leads = np.minimum(np.ptp(each[:, :NEITHER], axis=1), scores[pair] - scores[pair[::-1]])
    # One taught team, in odd light, can look like another set.
    if not as_taught and len(_names_in(labels, pair)) < 2:
        leads = np.minimum(leads, 0)
    better_names = _better_names(search, labels, telling, evidence) if config.teams and trusted else ()
    better_names = () if set(better_names) <= set(names) else better_names
    belongs = each[:, :NEITHER].max(axis=1) - each[:, NEITHER]
    return Teams(names, colours, leads, belongs, naming, better_names, as_taught)
