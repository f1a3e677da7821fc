"""A board as one picture shows it."""

from dataclasses import dataclass, field

from calibration.arrays import Point
from calibration.camera import Camera
from calibration.fit.priors import IntrinsicsPrior
from calibration.layout import Layout


@dataclass(frozen=True, eq=False)
class Board:
    """The camera, the print and how well they are known. All lengths are in house radii."""

    camera: Camera
    ring_radii: tuple[float, ...]  # edges between bands, ascending; the last is 1. A stroke is a band
    band_bgr: tuple[tuple[int, int, int], ...]  # inside each edge, then outside the house
    # The camera moved by one standard deviation along each independent direction of its error.
    camera_errors: tuple[Camera, ...] = ()
    # What a flat, round house leaves unexplained, as an error of one piece's distance.
    warp_sd: float = 0.0
    blur_px: float = 0.7  # standard deviation of the blur across a ring's edge
    seen_share: float = 1.0  # of the ring edges in the picture, the share that was not covered
    # "not_flat", "hand_drawn", "out_of_round", "outer_ring_unseen" (the unit may be an inner ring's radius),
    # "centre_hidden" (something covers the middle) and "from_taps" (no edge was fitted)
    flags: tuple[str, ...] = ()
    layout: Layout = field(default_factory=Layout)
    # The centres of other houses that could as well be the one meant: mostly in view, and about as large.
    other_houses_px: tuple[Point, ...] = ()
    # Where else the house may end, as when its outer ring is too pale to see: radii, with probabilities.
    other_outer_rings: tuple[tuple[float, float], ...] = ()
    intrinsics: IntrinsicsPrior | None = None  # what the first fit learned of the lens, for later fits
