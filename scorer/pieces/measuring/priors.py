"""What we take a piece's shape to be before we have measured it."""

import numpy as np

from scorer.config import TableConfig
from scorer.pieces.measuring.fit import GaussianPrior
from scorer.pieces.silhouette import CAP_HEIGHT, CAP_RADIUS, FOOT, HEIGHT, RADIUS, SHOULDER, is_flat
from scorer.position import Shape

DEFAULT_RADIUS = 0.13  # house radii; most sets lie between 0.10 and 0.15
# Heights over radius, with their spread. Coins run from 0.13 to 0.22; stones from 0.8 (on ice) to 1.4.
COIN_HEIGHT, COIN_HEIGHT_SD = 0.16, 0.04
STONE_HEIGHT, STONE_HEIGHT_SD = 1.15, 0.25
COIN_ROUNDNESS, STONE_ROUNDNESS = 0.3, 0.6
ROUNDNESS_SD = 0.25
# A shoulder rounder than the foot looks much like a shift toward the camera, so this prior matters. A drum
# is the same both ways up; the rounder a one-colour stone is, the lower it carries its widest part.
DRUM_ROUNDNESS, DOME_SAG = 0.57, 0.7
CAPPED_TAPER_SD = 0.07  # a stone with a cap copies a real one, which is ground alike on both faces
TAPER_SD = 0.3  # of the shoulder's fillet less the foot's, in heights, for a fully round stone
RULER_SD_MM = 0.2
EDGE_BIAS = 0.015  # piece radii by which blur and shading make every outline look larger or smaller
CAP_RISE_SD = 0.03  # piece heights; a cap's rim lies near the top of the body


def given_radius(config: TableConfig) -> float | None:
    return config.piece_mm / config.house_mm if config.piece_mm and config.house_mm else None


def given_height_over_radius(config: TableConfig) -> float | None:
    return (
        2 * config.piece_height_mm / config.piece_mm if config.piece_height_mm and config.piece_mm else None
    )


def given_height(config: TableConfig, radius: float) -> float | None:
    if config.piece_height_mm and config.house_mm:
        return 2 * config.piece_height_mm / config.house_mm
    ratio = given_height_over_radius(config)
    return None if ratio is None else ratio * radius


def default_shape(config: TableConfig, radius: float, *, flat: bool) -> Shape:
    """A coin or a stone of this radius. A measured height overrules `flat`."""
    height = given_height(config, radius) or radius * (COIN_HEIGHT if flat else STONE_HEIGHT)
    flat = is_flat(Shape(radius, height))
    return Shape(radius, height, COIN_ROUNDNESS if flat else STONE_ROUNDNESS)


def shape_prior(shape: Shape, config: TableConfig) -> GaussianPrior:
    """Every size has a prior, so that the fit is sound however little the picture shows."""
    flat, radius = is_flat(shape), given_radius(config)
    default = default_shape(config, radius or shape.radius, flat=flat)
    if given_height(config, default.radius) is None:
        height_sd = default.radius * (COIN_HEIGHT_SD if flat else STONE_HEIGHT_SD)
    else:
        height_sd = max(RULER_SD_MM / (config.mm_per_radius or np.inf), 0.015 * default.height)
    sag = 0.0 if flat or shape.cap < 1 else DOME_SAG
    taper_sd = TAPER_SD * float(np.clip(shape.roundness, 0.4, 1.0)) if sag else CAPPED_TAPER_SD
    terms = [
        ({RADIUS: 1.0}, default.radius, default.radius * (EDGE_BIAS if radius else 0.1)),
        ({HEIGHT: 1.0}, default.height, height_sd),
        ({SHOULDER: 1.0, FOOT: 1.0, HEIGHT: -default.roundness}, 0.0, ROUNDNESS_SD * default.height),
        ({SHOULDER: 1 - sag, FOOT: -1 - sag, HEIGHT: sag * DRUM_ROUNDNESS}, 0.0, taper_sd * default.height),
        ({CAP_RADIUS: 1.0}, (shape.top_circle or 1.0) * shape.radius, 0.1 * default.radius),
        ({CAP_HEIGHT: 1.0, HEIGHT: -1.0}, 0.0, CAP_RISE_SD * default.height),
    ]
    rows = np.array([[row.get(size, 0.0) / sd for size in range(6)] for row, _, sd in terms])
    return GaussianPrior(rows, np.array([value / sd for _, value, sd in terms]))
