"""Reading the full picture along rays across the outline that we expect a piece to have."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from calibration.arrays import Floats, Mask
from calibration.sampling import LINEAR
from scorer.position import Shape
from scorer.seeing import solid
from scorer.seeing.sampling import Sampler

RAYS = 64
NORMALS = solid.directions(RAYS)
STEP = 1 / 56  # piece radii between samples along a ray
REACH = 20  # samples on each side of the expected outline
# Noise in the logarithm of a dark pixel is held down by adding this share of the paper's light.
DARK_FLOOR = 0.02
FAINTEST_STEP = 0.012  # in log light a sample: what JPEG leaves of an edge that the eye can just see
DISTINCT_COLOURS = 0.3  # the sine of the angle between two colours from which they can be unmixed
COLOUR_SHARE = 0.6  # of an edge's place; the biases of colour and of light about cancel at this mix
CLEAR_TINT = 0.025  # a change in the channels' shares, over a pixel, that no shadow makes
LUMA = np.array([0.114, 0.587, 0.299], np.float32)


@dataclass(frozen=True, eq=False)
class Rims:
    """Profiles across the outlines of n pieces. The layers are (n, RAYS, 2 * REACH + 1), inside first."""

    points: Floats  # (n, RAYS, 2): the expected outline, on the board
    step: float  # house radii between samples
    visible: Mask  # (n, RAYS): in the picture
    log_luma: Floats
    sharpness: Floats  # the gradient in linear light, whose peak is where a step really is
    edge: Floats  # 0 to 1: how surely there is an edge
    tint: Floats  # 0 to 1: how surely the material changes, as it does not at a shadow or a bevel


def _along(layer: Floats, sigma: float, *, slope: bool) -> Floats:
    """Smooth or differentiate (rows, samples, channels) along the samples."""
    offsets = np.arange(-int(3 * sigma) - 1, int(3 * sigma) + 2)
    kernel = np.exp(-0.5 * (offsets / sigma) ** 2)
    kernel = kernel * offsets / (kernel * offsets**2).sum() if slope else kernel / kernel.sum()
    return cv2.filter2D(layer, -1, kernel[None].astype(np.float32), borderType=cv2.BORDER_REPLICATE)


def _mix(layer: Floats, weights: Floats) -> Floats:
    return cv2.transform(layer, np.atleast_2d(weights).astype(np.float32))


def _unit(colours: Floats) -> Floats:
    scaled: Floats = colours / (np.linalg.norm(colours, axis=1, keepdims=True) + np.float32(1e-6))
    return scaled


def _to_unit_peak(layer: Floats) -> Floats:
    scaled: Floats = layer / (layer.max(axis=1, keepdims=True) + np.float32(1e-6))
    return scaled


def _sharpness(linear: Floats, slope: Floats, sigma: float) -> Floats:
    """A profile that peaks at the piece's edge.

    The gradient of the light is sharp, but a shadow beside the edge drags it outward. The share of the
    piece's own colour ignores shadows, but JPEG blurs it, and does so on a gamma curve. We use both.
    """
    gamma = np.sqrt(linear)
    inside, outside = gamma[:, REACH - 9 : REACH - 4].sum(axis=1), gamma[:, REACH + 4 : REACH + 9].sum(axis=1)
    inside, outside = _unit(inside), _unit(outside)
    only_inside = inside - (inside * outside).sum(axis=1, keepdims=True) * outside
    fading = np.maximum(-(_along(gamma, sigma, slope=True) @ only_inside[..., None])[..., 0], 0)
    distinct = np.linalg.norm(only_inside, axis=1, keepdims=True) / DISTINCT_COLOURS
    share = COLOUR_SHARE * np.clip(2 * distinct - 1, 0, 1)
    mixed: Floats = share * _to_unit_peak(fading) + (1 - share) * _to_unit_peak(np.sqrt(_mix(slope**2, LUMA)))
    return mixed


def _near_own_ring(sampler: Sampler, points: Floats, linear: Floats, shape: Shape) -> Mask:
    """The samples that the edge of a ring in the piece's own colour drowns."""
    board, step = sampler.board, STEP * shape.radius
    distance = np.maximum(np.hypot(points[..., 0], points[..., 1]), 1e-9)
    outward = solid.dot(points, NORMALS) / distance
    ring = np.abs(distance[..., None] - board.ring_radii).argmin(axis=-1)
    radius = np.array(board.ring_radii)[ring]
    bands = np.array(board.band_bgr) / sampler.white
    face = np.sqrt(linear[:, REACH - 12].reshape(-1, RAYS, 3).mean(axis=1))
    alike = _unit(face) @ _unit(bands).T > 1 - DISTINCT_COLOURS**2 / 8
    own = np.take_along_axis(alike[:, :-1] | alike[:, 1:], ring, axis=1)
    # A smaller ring may be the piece itself, lying on the button.
    own &= (np.abs(outward) > 0.6) & (radius > 1.2 * shape.radius)
    across = (distance - radius)[..., None] + outward[..., None] * (np.arange(-REACH, REACH + 1) * step)
    near: Mask = own[..., None] & (np.abs(across) < 2.5 * sampler.grain)
    return near


def dark_lines(rims: Rims, width_steps: float) -> Floats:
    """How much darker each sample is than those on both sides of it, in log light."""
    side = max(2, round(width_steps))
    light = np.pad(rims.log_luma, ((0, 0), (0, 0), (side, side)), mode="edge")
    lines: Floats = np.minimum(light[..., : -2 * side], light[..., 2 * side :]) - rims.log_luma
    return lines


def groove_width_steps(sampler: Sampler, shape: Shape) -> float:
    return max(2.0, 2.5 / (STEP * shape.radius * sampler.px_per_radius))


def read_top_circle(sampler: Sampler, centres: Floats, shape: Shape) -> Rims:
    """The profiles across a cap's rim or a coin's groove, with that as their only kind of edge."""
    rims = read_rims(sampler, centres, shape, cap=True)
    if shape.cap < 1 or not len(centres):
        return replace(rims, edge=rims.edge * rims.tint)
    lines = dark_lines(rims, groove_width_steps(sampler, shape))
    noise = np.maximum(np.median(np.abs(lines[:, ::4]), axis=(1, 2), keepdims=True), FAINTEST_STEP / 2)
    lines = np.maximum(lines, 0)
    sure = lines**2 / (lines**2 + (2 * noise) ** 2)
    return replace(rims, sharpness=lines, edge=sure, tint=sure)


def read_rims(sampler: Sampler, centres: Floats, shape: Shape, *, cap: bool = False) -> Rims:
    """Sample across each piece's expected outline, or across its cap's rim."""
    step, count = STEP * shape.radius, 2 * REACH + 1
    points = solid.outline(sampler.camera, centres, shape, NORMALS, cap=cap)
    if not len(centres):
        nothing = np.zeros((0, RAYS, count), np.float32)
        return Rims(points, step, np.zeros((0, RAYS), bool), nothing, nothing, nothing, nothing)
    middle = sampler.camera.to_image(points)
    outward = (sampler.camera.to_image(points + NORMALS * (step * REACH)) - middle) / REACH
    sideways = sampler.camera.to_image(points + NORMALS[:, ::-1] * (-1.5 * step, 1.5 * step)) - middle
    as_complex = [part.astype(np.float32).view(np.complex64) for part in (middle, outward, sideways)]
    line = as_complex[0] + as_complex[1] * np.arange(-REACH, REACH + 1, dtype=np.float32)
    level = sampler.level_for(1.2 * step)
    linear = np.zeros((len(centres) * RAYS, count, 3), np.float32)
    for side in (-1, 0, 1):  # three lines side by side average the noise down
        pixels = (line + np.float32(side) * as_complex[2]).view(np.float32).reshape(-1, count, 2)
        linear += cv2.LUT(sampler.read(pixels, level), LINEAR)
    linear = _mix(linear, np.diag(1 / (3 * LINEAR[sampler.white.astype(int)])))

    px_steps = 2**level / (step * sampler.px_per_radius)
    sigma = max(0.8, 0.6 * px_steps)
    smooth = _along(linear, sigma, slope=False) + np.float32(DARK_FLOOR)
    slope = _along(linear, sigma, slope=True)
    luma = _mix(smooth, LUMA)
    log_slope = _along(cv2.log(linear + np.float32(DARK_FLOOR)), sigma, slope=True)
    strength = np.sqrt(_mix(log_slope * log_slope, LUMA))
    # Light changes all three channels by one factor, so it leaves their shares alone.
    shares = smooth / _mix(smooth, np.ones(3))[..., None]
    turning = _along(shares, 1.5 * sigma, slope=True)
    tint = np.sqrt(_mix(turning * turning, np.ones(3)))

    shaped = (len(centres), RAYS, count)
    strength, tint = strength.reshape(shaped), tint.reshape(shaped)
    noise = np.maximum(np.partition(strength.reshape(len(centres), -1)[:, ::5], 130, axis=1)[:, 130], 1e-4)
    faint = np.maximum(3 * noise, FAINTEST_STEP / max(1.0, px_steps))[:, None, None]
    tint = tint * max(1.0, px_steps)
    clear = np.float32(1) if cap else ~_near_own_ring(sampler, points, linear, shape)
    return Rims(
        points,
        step,
        sampler.in_picture(middle, border_px=3.0 * 2**level),
        np.log(luma).reshape(shaped),
        _sharpness(linear, slope, sigma).reshape(shaped),
        clear * strength**2 / (strength**2 + faint**2),
        clear * tint**2 / (tint**2 + CLEAR_TINT**2),
    )
