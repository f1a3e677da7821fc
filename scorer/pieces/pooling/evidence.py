"""What the views together say of each piece and each obstruction."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from calibration.arrays import Floats
from calibration.numerics import length
from scorer.pieces.pooling.places import Sighting
from scorer.pieces.pooling.view import View, places_in
from scorer.position import NEGLIGIBLE, Obstruction, Piece
from scorer.rules.ruleset import Colour

MISS = 0.01  # the probability that a view shows as bare a piece of which another has evidence
NO_ROOM = 1.6  # piece radii from a piece, within which no other can lie, with some to spare
MAX_MISSES = 2  # as what fools one view may fool them all


def sharpest(probabilities: Iterable[float]) -> float:
    """The mean of the log odds, each weighted by its size, so that a view which cannot tell has no say.

    It is never surer than the surest view, since a sticker that passes for a coin does so from every side.
    """
    log_odds = logit(np.clip([*probabilities], NEGLIGIBLE**2, 1 - NEGLIGIBLE**2))
    return float(expit(log_odds @ np.abs(log_odds) / (np.abs(log_odds).sum() + 1e-12)))


def _scaled(probability: float, factor: float) -> float:
    """With its odds multiplied."""
    return probability * factor / (probability * factor + 1 - probability + 1e-12)


def pooled_piece(readings: Sequence[Piece], at: Floats, others: Sequence[View]) -> Piece:
    """From the views that list it, and the others. Its place is the first reading's."""
    votes, colour = [one.probability for one in readings], max(readings, key=_how_sure).colour
    misses = 0
    for view in others:
        # A faint mark has a say, unless it is faint for lying under something.
        doubt, radius = view.doubt_at(at[None])[0], view.position.shape.radius
        marks = (one for one in view.position.obstructions if one.outline and one.farthest is None)
        near = (one for one in marks if length(view.footprint(one).mean(axis=0) - at) < radius / 2)
        votes += [one.probability for one in near if one.probability > doubt / 2]
        misses += int(view.is_clear_at(at[None])[0])
    right = sharpest(
        one.colour_probability if one.colour == colour else 1 - one.colour_probability for one in readings
    )
    radii = [one.radius for one in readings if one.radius]
    return replace(
        readings[0],
        colour=colour,
        flags=tuple(flag for flag in readings[0].flags if all(flag in one.flags for one in readings)),
        radius=float(np.median(radii)) if 2 * len(radii) > len(readings) else None,
        probability=_scaled(sharpest(votes), MISS ** min(misses / len(readings), MAX_MISSES)),
        colour_probability=right,
    )


def _how_sure(piece: Piece) -> float:
    return piece.colour_probability


def pooled_obstructions(sightings: Sequence[Sighting], centres: Floats) -> Iterator[Obstruction]:
    """Each place keeps the least doubt that a view has about it. `centres` are the pooled pieces'."""
    views = [one.view for one in sightings]
    if all(view.position.is_poor for view in views):
        yield from views[0].position.obstructions
        return
    camouflages = [[one for one in view.position.obstructions if not one.outline] for view in views]
    if all(
        own or view.position.covers or view.position.is_poor
        for view, own in zip(views, camouflages, strict=True)
    ):
        yield from next(filter(None, camouflages), ())
    for number, sighting in enumerate(sightings):
        view, unlisted = sighting.view, np.delete(centres, sighting.numbers, axis=0)
        outlined = [one for one in view.position.obstructions if one.outline]
        if not outlined:
            continue
        places = [places_in(view.footprint(one)) for one in outlined]
        doubts = np.array([other.doubt_at(np.vstack(places)) for other in views])
        doubts[number + 1 :] *= 1.001  # of two that are equal, the earlier stands for both
        doubts[: number + 1] *= 0.999
        each = np.split(np.delete(doubts, number, axis=0), np.cumsum([*map(len, places)])[:-1], axis=1)
        for one, its_places, its_doubts in zip(outlined, places, each, strict=True):
            apart = (
                length(its_places[:, None] - unlisted).min(axis=1, initial=np.inf)
                / view.position.shape.radius
            )
            is_explained = (apart < 0.5).any()
            clearer = (its_doubts < max(one.probability, one.kind == "hand")).sum(axis=0) + (apart < NO_ROOM)
            # A cover is no evidence of a piece, but a strong suspicion is, and one view does not end it.
            left = (MISS * one.probability * (not is_explained)) ** clearer
            probability, distances = (
                _scaled(one.probability, float(left.mean())),
                length(its_places[clearer == 0]),
            )
            if clearer.all():
                one = replace(one, kind="object" if one.kind == "hand" else one.kind)
            elif clearer.any() and one.farthest is not None:
                nearest, farthest = np.clip(
                    [distances.min(), distances.max()], one.nearest, one.farthest
                ).tolist()
                one = replace(one, nearest=nearest, farthest=farthest)
            if probability > NEGLIGIBLE or one.kind == "hand":
                yield replace(one, probability=probability)


def team_names(sightings: Sequence[Sighting]) -> tuple[list[dict[Colour, Colour]], tuple[Colour, ...]]:
    """The pool's name for each view's teams, and its teams: those of the view that names them best."""

    def colours(sighting: Sighting) -> dict[int, Colour]:
        pieces = sighting.view.position.pieces
        return {number: piece.colour for number, piece in zip(sighting.numbers.tolist(), pieces, strict=True)}

    def quality(sighting: Sighting) -> tuple[int, float]:
        position = sighting.view.position
        return len(position.teams), -sum(doubt for _, doubt in position.misnamed)

    best = max(sightings, key=quality)
    teams, known, names = list(best.view.position.teams), colours(best), []
    for sighting in sightings:
        names.append({team: team for team in sighting.view.position.teams})
        for team in sorted(names[-1].keys() - teams):
            same = Counter(
                known[n] for n, colour in colours(sighting).items() if colour == team and n in known
            )
            if same or len(teams) == 2:
                names[-1][team] = max(teams, key=lambda one: (same[one], one not in names[-1]))
            else:
                teams.append(team)
    return names, tuple(teams)
