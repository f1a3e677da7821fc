"""From proposals to solids that lie on the picture's edges, and how likely each is to be a piece."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibration.arrays import Floats, Mask, Point
from calibration.numerics import length
from scorer.config import TableConfig
from scorer.pieces import colours, silhouette
from scorer.pieces.measuring.alignment import align_centres, align_widths, prefer_common_width, realign_weak
from scorer.pieces.measuring.faces import face_colours, fluting, relief
from scorer.pieces.measuring.priors import DEFAULT_RADIUS, default_shape, given_radius
from scorer.pieces.measuring.shape_estimation import coin_shape, stone_shape
from scorer.pieces.sampling import Sampler
from scorer.pieces.seeing import classify
from scorer.pieces.seeing.network import sigmoid
from scorer.pieces.seeing.proposals import Proposals, place_prior, propose, with_discs
from scorer.pieces.seeing.rectified import search_room, widest_clearance
from scorer.pieces.seeing.segmentation import Segmentation
from scorer.pieces.silhouette import Solids
from scorer.position import Shape

# Probabilities: it may be a piece, it is listed as one, and it is believed without asking.
POSSIBLE, LIKELY, SURE = 0.1, 0.5, 0.8
# The network's probability from which it takes a thing for a piece. It often takes the button for one.
BACKED, BACKED_ON_BUTTON = 0.5, 0.99
WORTH_A_LOOK = 0.04  # the network's probability, for a thing of any colour
MIN_COIN_GAP, MIN_STONE_GAP = 0.45, 1.5  # piece radii between centres; coins can lie on each other
MIN_SURE_GAP = 0.6  # of a coin that lies any further under another, too little shows to tell it from print
MIN_UNLIKELY_GAP = 1.88  # a doubtful stone must truly have room
ROW_TOLERANCE = 0.15  # of a radius
MIN_RADIUS = 0.06  # house radii; stones on ice are 0.08
COIN_SCALES, STONE_SCALES = (0.56, 1.7), (0.78, 1.28)  # pocket change runs from 16 to 28 mm
COIN_DISCS = (0.73, 0.86, 1.0)  # the scales at which a coin that the network missed is sought
SAME_AS_RING = 0.08  # of a radius
WRONG_SIZE = 0.16  # of the radius given; the network's is seldom this far out
FLAT_STONES = 0.78  # how sure the network must be that the pieces on a sheet are coins
MODELS = 5  # the likeliest pieces, from which the set's shape is estimated
FLUTED, ROUND_OUTLINE = 0.6, 0.8  # lettering repeats round a coin's rim too, but its edge is the stronger
HINT_ODDS = 5.0  # by which earlier frames favour a piece where they saw one


@dataclass(frozen=True, eq=False)
class Candidates:
    """The things that may be pieces."""

    solids: Solids
    edge_strength: Floats
    hsv: Floats  # of each one's face
    features: Floats
    probability: Floats
    misfits: Solids  # things like a piece, but of a size that this set cannot have
    config: TableConfig  # without the pieces' sizes, if those are plainly wrong

    @property
    def sure(self) -> Mask:
        """A printed button can be the twin of a piece, so there the network must be sure too."""
        by_network, centres = self.network > classify.MODEL, self.solids.centres
        stacked = length(centres[:, None] - centres) < MIN_SURE_GAP * self.solids.radii
        shows = ~(stacked & (self.probability[:, None] < self.probability)).any(axis=1)
        return np.asarray(
            (self.probability > SURE) & shows & (by_network | ~classify.on_the_button(self.solids))
        )

    @property
    def network(self) -> Floats:
        return sigmoid(self.features[:, classify.LOGIT])

    @property
    def backed(self) -> Mask:
        return _backed(self.network, self.solids)


def _backed(network: Floats, solids: Solids) -> Mask:
    """Those that the network itself takes for pieces."""
    return np.asarray(network > np.where(classify.on_the_button(solids), BACKED_ON_BUTTON, BACKED))


def _with_hints(proposals: Proposals, hints: Sequence[Point]) -> Proposals:
    apart = length(proposals.points[:, None] - np.array(hints).reshape(-1, 2))
    odds = np.where((apart < proposals.radii[:, None] / 2).any(axis=1), HINT_ODDS, 1.0)
    raised = proposals.probability * odds
    return replace(proposals, probability=raised / (raised + 1 - proposals.probability))


def _weighted_median(values: Floats, weights: Floats) -> float:
    order = np.argsort(values)
    return float(values[order][np.searchsorted(np.cumsum(weights[order]), weights.sum() / 2)])


def _first_shape(likely: Proposals, config: TableConfig) -> tuple[Shape, TableConfig]:
    """The set's shape by the network and the ruler. A mistyped size must not pass for an empty board."""
    given, coins = given_radius(config), not config.rules.on_sheet
    if not len(likely.radii):
        return default_shape(config, given or DEFAULT_RADIUS, flat=coins), config
    if given and (as_given := np.abs(likely.radii / given - 1) < WRONG_SIZE).any():
        likely = likely if coins else likely.of(as_given)
    elif given and (likely.probability > SURE).any():
        config = replace(config, piece_mm=None, piece_height_mm=None)
    elif given:
        return default_shape(config, given, flat=coins), config
    weights = likely.probability**4 * likely.radii**2  # stickers and printed discs are mostly the smaller
    if coins:  # checks pass for coins, and not for stones
        weights = weights * place_prior(likely.points)
    flat = coins or np.average(likely.flat, weights=weights) > FLAT_STONES
    return default_shape(config, _weighted_median(likely.radii, weights), flat=bool(flat)), config


def solids_of(sampler: Sampler, proposals: Proposals, shape: Shape) -> Solids:
    centres = silhouette.lift_from_plane(sampler.camera, proposals.points, shape.height / 2)
    return Solids(shape, centres, proposals.radii / shape.radius)


def _fit_shape(
    sampler: Sampler, proposals: Proposals, shape: Shape, config: TableConfig
) -> tuple[Solids, Floats]:
    """The proposals as solids of the shape that the likeliest of them show, and their edge strength."""
    solids = solids_of(sampler, proposals, shape)
    models = np.flatnonzero(proposals.probability >= min(SURE, proposals.probability[0]))[:MODELS]
    if silhouette.is_flat(shape):
        solids, strength = prefer_common_width(sampler, *align_widths(sampler, solids))
        solids = replace(solids, shape=coin_shape(sampler, solids.of(models)))
        if solids.shape.groove:
            solids, strength = align_centres(sampler, solids)
        return realign_weak(sampler, solids, strength, proposals.probability > POSSIBLE)
    alike = replace(solids, scales=np.ones(len(solids)))
    shape = stone_shape(sampler, alike.of(models), config)
    stones, strength = align_centres(
        sampler, replace(solids_of(sampler, proposals, shape), scales=alike.scales)
    )
    return realign_weak(sampler, stones, strength, proposals.probability > POSSIBLE)


def _on_or_near_the_board(
    sampler: Sampler, proposals: Proposals, config: TableConfig
) -> tuple[Proposals, Mask]:
    """Those worth a closer look, and which of them are likely pieces in play."""
    layout, probability = sampler.board.layout, proposals.probability
    room = widest_clearance(layout, proposals.points) / proposals.radii
    in_reach = search_room(layout, proposals.points) > -2.5 * proposals.radii
    large = proposals.radii > min(MIN_RADIUS, 0.8 * (given_radius(config) or 1))
    # Beside the board, a pattern in the cloth is likelier than a piece that is hard to see.
    kept = large & in_reach & (probability > np.where(room > -1, classify.SUSPECTED, SURE))
    return proposals.of(kept), ((room > 0) & (probability > LIKELY))[kept]


def _apart(
    centres: Floats, probability: Floats, shape: Shape, stone_gap: Floats | float = MIN_STONE_GAP
) -> Mask:
    """Non-maximum suppression: what lies in a likelier piece is that piece again, or its shadow."""
    gap = np.reshape(MIN_COIN_GAP if silhouette.is_flat(shape) else stone_gap, (-1, 1)) * shape.radius
    overlaps, kept = length(centres[:, None] - centres) < gap, np.zeros(len(centres), bool)
    for index in np.argsort(-probability):
        kept[index] = not (overlaps[index] & kept).any()
    return kept


def _printed_rows(proposals: Proposals) -> Mask:
    """Discs outside the house that are spaced along a line as evenly as only a printer does it."""
    points, radii = proposals.points, proposals.radii
    middles = (points[:, None] + points) / 2
    between = length(middles[:, :, None] - points) < ROW_TOLERANCE * radii
    alike = np.abs(np.log(radii[:, None] / radii)) < ROW_TOLERANCE
    unsure = (proposals.probability < classify.MODEL) & (length(points) > 1 + radii)
    # Pieces that touch are evenly spaced too.
    ends = alike & (length(points[:, None] - points) > 4.4 * radii) & unsure[:, None] & unsure
    rows = between & ends[..., None] & unsure
    return np.asarray(rows.any(axis=(1, 2)) | rows.any(axis=(0, 1)))


def _like_a_piece(sampler: Sampler, proposals: Proposals, shape: Shape) -> Mask:
    """What the network all but passed over is worth a look only in the colour of a sure piece."""
    passed_over = proposals.probability < WORTH_A_LOOK
    if not passed_over.any():
        return ~passed_over
    hsv = face_colours(sampler, solids_of(sampler, proposals, shape))
    models = hsv[proposals.probability > classify.MODEL]
    return np.asarray(~passed_over | colours.alike(hsv[:, None], models).any(axis=1))


def _with_the_button(sampler: Sampler, proposals: Proposals, shape: Shape) -> Proposals:
    """A piece dead on the button is fitted as a ring, and so predicted as part of the empty board."""
    is_ring = (np.abs(np.array(sampler.board.ring_radii) / shape.radius - 1) < SAME_AS_RING).any()
    models = proposals.of(proposals.probability > classify.MODEL)
    if not (is_ring and len(models.radii)) or (length(proposals.points) < shape.radius).any():
        return proposals
    button = Proposals(
        np.zeros((1, 2)), np.array([shape.radius]), np.array([2 * classify.SUSPECTED]), np.ones(1)
    )
    solids = solids_of(sampler, button.joined(models), shape)
    hsv, spread = face_colours(sampler, solids), relief(sampler, solids)
    is_like = colours.same(hsv[0], hsv[1:]) & (spread[0] > spread[1:] / 2)
    return proposals.joined(button) if is_like.any() else proposals


def examine(
    sampler: Sampler,
    seen: Segmentation,
    config: TableConfig,
    hints: Sequence[Point],
    min_probability: float = POSSIBLE,
) -> Candidates:
    proposals = propose(seen.view, seen.maps)
    proposals = _with_hints(proposals.of(~_printed_rows(proposals)), hints)
    proposals, likely = _on_or_near_the_board(sampler, proposals, config)
    shape, config = _first_shape(proposals.of(likely), config)
    if likely.any():
        sought = COIN_DISCS if silhouette.is_flat(shape) else (1.0,)
        proposals = with_discs(proposals, seen, shape.radius * np.array(sought))
    proposals = _with_the_button(sampler, proposals.of(~_printed_rows(proposals)), shape)
    least, most = COIN_SCALES if silhouette.is_flat(shape) else STONE_SCALES
    fitting = (proposals.radii > least * shape.radius) & (proposals.radii < most * shape.radius)
    misfits = solids_of(sampler, proposals.of(~fitting & (proposals.probability > SURE)), shape)
    # With no likely piece to compare it with, a faint proposal has nothing to speak for it.
    proposals = proposals.of(fitting & (likely.any() | (proposals.probability > POSSIBLE)))
    proposals = proposals.of(_apart(proposals.points, proposals.probability, shape))
    proposals = proposals.of(_like_a_piece(sampler, proposals, shape))
    if not len(proposals.radii):
        nothing = np.zeros((0, len(classify.WEIGHTS)))
        return Candidates(
            solids_of(sampler, proposals, shape),
            np.zeros(0),
            np.zeros((0, 3)),
            nothing,
            np.zeros(0),
            misfits,
            config,
        )
    solids, strength = _fit_shape(sampler, proposals, shape, config)
    scales = solids.scales if silhouette.is_flat(shape) else proposals.radii / shape.radius
    hsv, spread = face_colours(sampler, solids), relief(sampler, solids)
    features = classify.features(proposals.probability, solids, strength, scales, hsv, spread)
    probability = classify.piece_probability(features)
    is_cap = (strength < ROUND_OUTLINE) & (fluting(sampler, solids) > FLUTED)
    probability = np.where(is_cap, np.minimum(probability, SURE), probability)
    backed = _backed(proposals.probability, solids)
    # A faint outline can slide onto its neighbour's edge, so the room that it had at the start counts too.
    had_room = backed & _apart(proposals.points, probability, shape, MIN_UNLIKELY_GAP)
    trusted = had_room | (np.minimum(proposals.probability, probability) > LIKELY)
    kept = _apart(solids.centres, probability, shape, np.where(trusted, MIN_STONE_GAP, MIN_UNLIKELY_GAP))
    # The network's word alone is enough for a doubt: a piece under glare or a crumb has no edges or twin.
    kept &= (probability >= min_probability) | backed
    return Candidates(
        solids.of(kept), strength[kept], hsv[kept], features[kept], probability[kept], misfits, config
    )
