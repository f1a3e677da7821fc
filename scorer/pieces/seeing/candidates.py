"""From proposals to solids that lie on the picture's edges, and the evidence that each is a piece."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from calibration.arrays import Floats, Mask
from calibration.numerics import directions, length
from scorer.config import TableConfig
from scorer.pieces import silhouette
from scorer.pieces.fitted import Features
from scorer.pieces.measuring.alignment import align_centres, align_widths, realign_weak
from scorer.pieces.measuring.faces import DISC, faces, relief
from scorer.pieces.measuring.priors import DEFAULT_RADIUS, default_shape, given_radius
from scorer.pieces.measuring.shape_estimation import coin_shape, stone_shape
from scorer.pieces.sampling import Sampler
from scorer.pieces.seeing.appearance import LOG_LEVELS
from scorer.pieces.seeing.network import STRIDE_PX, Label
from scorer.pieces.seeing.proposals import PLAIN, Proposals, propose
from scorer.pieces.seeing.rectified import search_room, widest_clearance
from scorer.pieces.seeing.segmentation import Segmentation
from scorer.pieces.silhouette import Solids
from scorer.position import Shape

TELLING = 2.0  # the network's log odds from which a thing has a say in what the set is like
MIN_COIN_GAP, MIN_STONE_GAP = 0.45, 1.5  # piece radii between centres; coins can lie on each other
WRONG_SIZE = 0.16  # of the radius given; the network's is seldom this far out
MODELS = 5  # the likeliest pieces, from which the set's shape is estimated
TWIN_SD = 0.06  # in saturation, and as a share of the radius
LIGHTNESS_WEIGHT = 0.1  # of log value against saturation: coins of one kind differ most in shine
FLOOR = 0.03  # of a share or a contrast, under its logarithm
MAX_LOG_ODDS = 10.0  # past this, a greater certainty is only more of the same kind of picture


@dataclass(frozen=True, eq=False)
class Candidates:
    """The things that may be pieces, the likeliest first."""

    solids: Solids
    hsv: Floats  # of each one's face
    uniformity: Floats  # the share of its face that has that colour
    covered: Floats  # the share of it under an object, a hand or glare
    on_board: Mask
    log_odds: Floats  # the network's
    features: Features
    config: TableConfig  # without the pieces' sizes, if those are plainly wrong

    @property
    def telling(self) -> Mask:
        return self.on_board & (self.log_odds > TELLING)

    @property
    def is_plain(self) -> Mask:
        """As against faint. One model cannot fit both tails, so each kind has its own."""
        return self.log_odds > PLAIN


def _first_shape(likely: Proposals, config: TableConfig) -> tuple[Shape, TableConfig]:
    """The set's shape by the network and the ruler. A mistyped size must not pass for an empty board."""
    given, coins = given_radius(config), not config.rules.on_sheet
    if given and (as_given := np.abs(likely.radii / given - 1) < WRONG_SIZE).any():
        likely = likely if coins else likely.of(as_given)
    elif given and (likely.log_odds > TELLING).any():
        config = replace(config, piece_mm=None, piece_height_mm=None)
    elif given or not len(likely.radii):
        return default_shape(config, given or DEFAULT_RADIUS, flat=coins), config
    weights = likely.votes * likely.radii**2  # stickers and printed discs are mostly the smaller
    radius = likely.radii[(np.abs(likely.radii[:, None] - likely.radii) @ weights).argmin()]  # their median
    flat = coins or np.average(likely.flat, weights=weights) > TELLING
    return default_shape(config, float(radius), flat=bool(flat)), config


def solids_of(sampler: Sampler, proposals: Proposals, shape: Shape) -> Solids:
    centres = silhouette.lift_from_plane(sampler.camera, proposals.points, shape.height / 2)
    return Solids(shape, centres, proposals.radii / shape.radius, ~proposals.is_plain)


def _fit_shape(
    sampler: Sampler, proposals: Proposals, shape: Shape, config: TableConfig, known: Shape | None
) -> tuple[Solids, Floats]:
    """The proposals as solids of the shape that the likeliest of them show, and their edge strength."""
    solids = solids_of(sampler, proposals, shape)
    if not len(solids):
        return solids, np.zeros(0)
    models = np.flatnonzero(proposals.log_odds >= min(TELLING, proposals.log_odds[0]))[:MODELS]
    if silhouette.is_flat(shape):
        solids, strength = align_widths(sampler, solids)
        solids = solids.reshaped(groove=(known or coin_shape(sampler, solids.of(models))).groove)
        if solids.shape.groove:
            solids, strength = align_centres(sampler, solids)
    else:
        alike = np.ones(len(solids))
        shape = known or stone_shape(sampler, replace(solids, scales=alike).of(models), config)
        solids, strength = align_centres(sampler, replace(solids_of(sampler, proposals, shape), scales=alike))
    return realign_weak(sampler, solids, strength, proposals.is_plain)


def _apart(centres: Floats, shape: Shape) -> Mask:
    """Non-maximum suppression: what lies in a likelier piece is that piece again, or its shadow."""
    gap = (MIN_COIN_GAP if silhouette.is_flat(shape) else MIN_STONE_GAP) * shape.radius
    overlaps, kept = length(centres[:, None] - centres) < gap, np.zeros(len(centres), bool)
    for index in range(len(centres)):
        kept[index] = not (overlaps[index] & kept).any()
    return kept


def _under(seen: Segmentation, sampler: Sampler, solids: Solids) -> tuple[Floats, Floats]:
    """(n, samples, labels) from each one's middle outward, and how far it departs from the empty board."""
    discs = solids.centres[:, None] + solids.radii[:, None, None] * DISC
    pixels = seen.view.to_px(silhouette.project_to_plane(sampler.camera, discs, solids.shape.height / 2))
    x, y = np.moveaxis(pixels.astype(np.intp).clip(0, np.subtract(seen.view.seen.shape[::-1], 1)), -1, 0)
    departure = np.abs(LOG_LEVELS[seen.view.bgr[y, x]] - LOG_LEVELS[seen.empty_bgr[y, x]]).mean(axis=2)
    return seen.maps.labels[y // STRIDE_PX, x // STRIDE_PX], np.median(departure, axis=1)


def _likeness(proposals: Proposals, hsv: Floats, strength: Floats, texture: Floats) -> Features:
    """How each compares with the others that the network believes, since the pieces of a set are alike."""
    others = proposals.votes * (1 - np.eye(len(hsv)))
    company = np.minimum(others.sum(axis=1), 1)

    def departure(values: Floats) -> Floats:
        return np.asarray(company * (values - others @ values / (others.sum(axis=1) + 1e-9)))

    chroma = hsv[:, 1:2] * directions(np.radians(hsv[:, 0]))
    colours = np.column_stack([chroma, LIGHTNESS_WEIGHT * np.log(hsv[:, 2] + FLOOR)])
    size = np.log(proposals.radii)
    same_colour, same_size = (
        np.exp(-0.5 * (gap / TWIN_SD) ** 2)
        for gap in (length(colours[:, None] - colours), size[:, None] - size)
    )
    has_size_twin = (same_size * others).max(axis=1, initial=0)
    of_one_size = np.einsum("ij,jk,ik->i", others, same_size, others) / (others.sum(axis=1) ** 2 + 1)
    return {
        "outline": np.exp(2 * np.minimum(strength, 0)),
        "company": company,
        "less_sure": np.minimum(departure(proposals.log_odds.clip(max=MAX_LOG_ODDS)), 0),
        "weaker_edge": np.minimum(departure(strength), 0),
        "plainer": np.minimum(departure(texture), 0),
        "busier": np.maximum(departure(texture), 0),
        "same_colour": (same_colour * others).max(axis=1, initial=0),
        "same_size": has_size_twin,
        "odd_one_out": of_one_size**2 * (1 - has_size_twin),  # in a handful of change, no size is odd
    }


def examine(
    sampler: Sampler, seen: Segmentation, config: TableConfig, known: Shape | None = None
) -> Candidates:
    proposals, layout = propose(seen.view, seen.maps), sampler.board.layout
    # Beside the board a piece cannot count, so it is listed only where it is plain.
    room = widest_clearance(layout, proposals.points) / proposals.radii
    in_reach = search_room(layout, proposals.points) > -2 * proposals.radii
    shape, config = _first_shape(proposals.of((room > 0) & proposals.is_plain), config)
    known = known if known and silhouette.is_flat(known) == silhouette.is_flat(shape) else None
    proposals = proposals.of(in_reach & ((room > -1) | proposals.is_plain))
    proposals = proposals.of(_apart(proposals.points, shape))
    solids, strength = _fit_shape(sampler, proposals, shape, config, known)
    kept, flat = _apart(solids.centres, shape), silhouette.is_flat(shape)
    proposals, solids, strength = proposals.of(kept), solids.of(kept), np.log(strength[kept] + FLOOR)
    (hsv, uniformity), (labels, departure) = faces(sampler, solids), _under(seen, sampler, solids)
    covered, core = (
        labels[..., Label.OBJECT :].sum(axis=-1).mean(axis=1),
        labels[:, : len(DISC) // 3].mean(axis=1),
    )
    size, apart = np.log(proposals.radii / shape.radius), length(solids.centres[:, None] - solids.centres)
    on_board = widest_clearance(layout, solids.centres) > 0
    network, like_the_print = proposals.log_odds.clip(max=MAX_LOG_ODDS), np.exp(-departure / (3 * FLOOR))
    features = {
        "network": network,
        "piece": np.log(core[:, Label.PIECE] + FLOOR**2),
        "covered": np.log(covered + FLOOR**2),
        "edge": strength,
        "like_the_print": like_the_print,
        "network_on_print": network * like_the_print,  # where nothing else can tell a piece from its ring
        "smaller": np.minimum(size, 0),
        "larger": np.maximum(size, 0),
        "stones": not flat,
        "ice": config.rules.name == "ice",  # on which nobody leaves things lying
        "slant": silhouette.slant(sampler.camera, shape),
        "other_kind": expit(proposals.flat * (1 if config.rules.on_sheet else -1)),
        "on_the_button": np.exp(-8 * length(solids.centres) / solids.radii),
        "outside": np.maximum(length(solids.centres) - 1, 0),
        "under_a_likelier": np.tril(np.exp(-np.square(apart / shape.radius)), -1).sum(axis=1),
        **_likeness(proposals, hsv, strength, np.log(relief(sampler, solids) + FLOOR)),
    }
    return Candidates(solids, hsv, uniformity, covered, on_board, proposals.log_odds, features, config)
