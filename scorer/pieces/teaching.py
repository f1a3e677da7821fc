"""What players point out about their set, and finding it again in another picture."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from calibration.arrays import Floats, Point
from calibration.numerics import circle_points, length
from calibration.taught import IgnoredSpot, TeamSample
from scorer.images.picture import Picture
from scorer.pieces import colours, silhouette
from scorer.pieces.measuring.faces import DISC, faces
from scorer.pieces.measuring.priors import DEFAULT_RADIUS
from scorer.pieces.sampling import Sampler
from scorer.pieces.silhouette import Solids
from scorer.position import Piece, Position
from scorer.rules.allowed import Invalid
from scorer.rules.ruleset import Colour

MAX_SPOT_RADIUS = 0.45  # house radii; under anything larger, too much of the board would go unchecked
SEARCH_STEP = 0.2  # spot radii between the places tried
MIN_FILLED = 0.85  # of the share of the best place that is in the spot's colour, for another to be as good
MIN_MATCH = 0.25  # of a spot, that is in its main colour; a logo has several


def team_sample(picture: Picture, position: Position, piece: Piece, team: Colour) -> TeamSample:
    """How this piece looks, to know its team by."""
    pieces = [piece, *(other for other in position.pieces if other.at != piece.at)]
    solids = Solids.of_pieces(position.shape, pieces)
    return TeamSample(team, colours.stored_bgr(faces(Sampler(picture, position.board), solids)[0][0]))


def _disc_colours(sampler: Sampler, centres: Floats, radius: float) -> Floats:
    pixels = sampler.camera.to_image(centres[:, None] + 0.9 * radius * DISC)
    return sampler.read(pixels, sampler.level_for(radius / 10)).astype(np.float32)


def _thing_at(position: Position, point: Point) -> tuple[Point, float]:
    """The circle about the piece or obstruction that shows at a point of the board's plane."""
    for piece in position.pieces:
        x, y = silhouette.project_to_plane(
            position.board.camera, np.array(piece.at), position.shape.height / 2
        )
        if math.dist((x, y), point) < 1.2 * position.radius_of(piece):
            return (x, y), position.radius_of(piece)
    for obstruction in (one for one in position.obstructions if one.outline):
        (x, y), radius = cv2.minEnclosingCircle(np.array(obstruction.outline, np.float32))
        if math.dist((x, y), point) < 1.2 * radius:
            return (x, y), radius
    raise Invalid("Nothing is marked there, so there is nothing to ignore.")


def spot_at(picture: Picture, position: Position, px: Point) -> IgnoredSpot:
    """The mark under a tap, which was taken for a piece or an object."""
    x, y = position.board.camera.to_board(px).tolist()
    centre, radius = _thing_at(position, (x, y))
    if radius > MAX_SPOT_RADIUS:
        raise Invalid("That is too large to ignore, because a piece on it would be missed.")
    sampler = Sampler(picture, position.board)
    hsv = colours.typical(_disc_colours(sampler, np.array([centre]), radius)[0], sampler.white)
    return IgnoredSpot(math.hypot(*centre), radius, colours.stored_bgr(hsv))


def _places_of(sampler: Sampler, spot: IgnoredSpot) -> Floats:
    """The separate places at the spot's distance that have its colour."""
    count = max(1, round(2 * np.pi * spot.distance / (SEARCH_STEP * spot.radius)))
    centres = circle_points(count, spot.distance)
    hsv = colours.balanced_hsv(_disc_colours(sampler, centres, spot.radius), sampler.white)
    hsv[..., 2] = np.minimum(hsv[..., 2], 1)  # as it was stored
    filled = colours.same(hsv, colours.stored_hsv(spot.bgr)).mean(axis=1) * sampler.camera.sees(centres)
    places: list[Floats] = []
    for index in np.argsort(-filled)[: np.count_nonzero(filled >= max(MIN_FILLED * filled.max(), MIN_MATCH))]:
        if all(length(centres[index] - place) > spot.radius for place in places):
            places.append(centres[index])
    return np.array(places).reshape(-1, 2)


def _pieces_on(sampler: Sampler, plain: Position, centre: Floats, spot: IgnoredSpot) -> Floats:
    """Where a team's piece plainly lies on the spot, or a piece's worth of it has one other colour."""
    board, shape = plain.board, plain.shape
    sure = np.reshape([piece.at for piece in plain.pieces if not piece.is_doubtful], (-1, 2))
    middles = silhouette.project_to_plane(board.camera, sure, shape.height / 2)
    # A large mark can keep the network from seeing the piece on it, and pass for the set's size.
    tried, radius = centre + spot.radius * DISC, min(shape.radius, DEFAULT_RADIUS)
    hsv = colours.balanced_hsv(_disc_colours(sampler, tried, radius), sampler.white)
    usual, bands = np.median(hsv, axis=1), colours.balanced_hsv(np.array(board.band_bgr), sampler.white)
    other = ~colours.alike(usual, colours.stored_hsv(spot.bgr))
    other &= ~colours.same(usual, bands[np.searchsorted(board.ring_radii, length(tried))])
    other &= colours.alike(hsv, usual[:, None]).mean(axis=1) > MIN_FILLED
    return np.vstack([sure[length(middles - centre) < max(spot.radius, shape.radius)], tried[other]])


def locate_spots(
    sampler: Sampler, spots: Sequence[IgnoredSpot], plain: Position | None = None
) -> tuple[list[tuple[Floats, float]], Floats]:
    """The centre and radius of each spot that can be passed over, and the places that may be spot or piece.

    A spot is in doubt where it shows in several places, or a piece lies there. `plain` is the picture as read
    with no spot ignored.
    """
    found = []
    ambiguous: list[Floats] = [np.zeros((0, 2))]
    for spot in spots:
        places = _places_of(sampler, spot)
        if len(places) != 1:
            ambiguous.append(places)
        elif plain and len(pieces := _pieces_on(sampler, plain, places[0], spot)):
            ambiguous.append(pieces)
        else:
            found.append((places[0], spot.radius))
    return found, np.vstack(ambiguous)
