"""Reading the full picture along rays across the outline that we expect a piece to have."""

from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from calibration.arrays import Floats, Mask
from calibration.imaging import LINEAR
from calibration.numerics import directions, length, median, quarter_turn
from scorer.pieces import silhouette
from scorer.pieces.sampling import Sampler
from scorer.pieces.silhouette import Solids
from scorer.position import Shape

RAYS = 64
NORMALS = directions((np.arange(RAYS) + 0.5) * (2 * np.pi / RAYS))
SEARCH_NORMALS = directions((np.arange(RAYS // 2) + 0.5) * (4 * np.pi / RAYS))  # enough to place an outline
STEP = 1 / 56  # piece radii between samples along a ray
REACH = 20  # samples on each side of the expected outline
SAMPLES = np.arange(-REACH, REACH + 1, dtype=np.float32)
# Noise in the logarithm of a dark pixel is held down by adding this share of the paper's light.
DARK_FLOOR = 0.02
NOISE_QUANTILE = 0.25  # of the gradients about a piece, most of which cross no edge
FAINTEST_STEP = 0.012  # in log light a sample: what JPEG leaves of an edge that the eye can just see
DISTINCT_COLOURS = 0.3  # the sine of the angle between two colours from which they can be unmixed
COLOUR_SHARE = 0.6  # of an edge's place; the biases of colour and of light about cancel at this mix
CLEAR_TINT = 0.025  # a change in the channels' shares, over a pixel, that no shadow makes
GROOVE_PX = 2.5  # from its middle to the face on either side
LUMA = np.array([0.114, 0.587, 0.299], np.float32)


@dataclass(frozen=True, eq=False)
class RadialProfiles:
    """Profiles across the outlines of n pieces. The layers are (n, rays, 2 * REACH + 1), inside first."""

    points: Floats  # (n, rays, 2): the expected outline, on the board
    normals: Floats  # (rays, 2)
    step: float  # house radii between samples
    visible: Mask  # (n, rays): in the picture
    log_luma: Floats
    sharpness: Floats  # the gradient in linear light, whose peak is where a step really is
    edge: Floats  # 0 to 1: how surely there is an edge
    tint: Floats  # 0 to 1: how surely the material changes, as it does not at a shadow or a bevel


@dataclass(frozen=True, eq=False)
class _Rays:
    points: Floats
    visible: Mask
    linear: Floats  # (3, n, rays, samples): B, G and R in linear light, with the paper at 1
    px_steps: float  # samples to a pixel

    @property
    def sigma(self) -> float:
        return round(max(0.8, 0.6 * self.px_steps), 2)


@lru_cache(maxsize=32)
def _filter_matrix(sigma: float, slope: bool) -> Floats:
    """A Gaussian or its derivative, as a matrix: on such short rows that is quicker than a convolution."""
    offsets = np.arange(-int(3 * sigma) - 1, int(3 * sigma) + 2)
    kernel = np.exp(-0.5 * (offsets / sigma) ** 2)
    kernel = kernel * offsets / (kernel * offsets**2).sum() if slope else kernel / kernel.sum()
    impulses = np.eye(len(SAMPLES), dtype=np.float32)
    return np.asarray(cv2.filter2D(impulses, -1, kernel[None], borderType=cv2.BORDER_REPLICATE), np.float32)


def _along(layer: Floats, sigma: float, *, slope: bool) -> Floats:
    """Smooth or differentiate along the rays."""
    return (layer.reshape(-1, len(SAMPLES)) @ _filter_matrix(sigma, slope)).reshape(layer.shape)


def _luma(channels: Floats) -> Floats:
    return np.asarray(LUMA @ channels.reshape(3, -1)).reshape(channels.shape[1:])


def _norm(channels: Floats) -> Floats:
    return np.asarray(np.sqrt((channels * channels).sum(axis=0)))


def _unit(channels: Floats) -> Floats:
    return channels / (_norm(channels) + np.float32(1e-6))


def _scaled_to_peak(layer: Floats, peak: Floats) -> Floats:
    return np.asarray(layer * (peak / (layer.max(axis=-1) + np.float32(1e-6)))[..., None])


def _sharpness(rays: _Rays) -> Floats:
    """A profile that peaks at the piece's edge.

    The gradient of the light is sharp, but a shadow beside the edge drags it outward. The share of the
    piece's own colour ignores shadows, but JPEG blurs it, and does so on a gamma curve. We use both.
    """
    gamma = np.sqrt(rays.linear)
    inside, outside = (
        _unit(gamma @ (np.abs(SAMPLES - middle) <= 2).astype(np.float32)) for middle in (-7, 6)
    )
    only_inside = inside - (inside * outside).sum(axis=0) * outside
    fading = np.maximum(_along((gamma * -only_inside[..., None]).sum(axis=0), rays.sigma, slope=True), 0)
    share = COLOUR_SHARE * np.clip(2 * _norm(only_inside) / DISTINCT_COLOURS - 1, 0, 1)
    gradient = np.sqrt(_luma(_along(rays.linear, rays.sigma, slope=True) ** 2))
    return _scaled_to_peak(fading, share) + _scaled_to_peak(gradient, 1 - share)


def _clear_of_own_ring(sampler: Sampler, rays: _Rays, normals: Floats, shape: Shape) -> Mask:
    """All samples but those that the edge of a ring in the piece's own colour drowns."""
    board, step = sampler.board, STEP * shape.radius
    distance = np.maximum(length(rays.points), 1e-9)
    outward = silhouette.dot(rays.points, normals) / distance
    ring = np.abs(distance[..., None] - board.ring_radii).argmin(axis=-1)
    radius = np.array(board.ring_radii)[ring]
    bands = np.array(board.band_bgr) / sampler.white
    face = np.sqrt(rays.linear[..., REACH - 12].mean(axis=-1))
    alike = _unit(face).T @ _unit(bands.T) > 1 - DISTINCT_COLOURS**2 / 8
    own = np.take_along_axis(alike[:, :-1] | alike[:, 1:], ring, axis=1)
    # A smaller ring may be the piece itself, lying on the button.
    own &= (np.abs(outward) > 0.6) & (radius > 1.2 * shape.radius)
    clear = np.ones(rays.linear.shape[1:], bool)
    across = (distance - radius)[own, None] + outward[own, None] * step * SAMPLES
    clear[own] = np.abs(across) >= 2.5 * sampler.effective_blur
    return clear


def _read_rays(sampler: Sampler, solids: Solids, normals: Floats, *, cap: bool) -> _Rays:
    step, points = STEP * solids.shape.radius, solids.outline(sampler.camera, normals, cap=cap)
    moves = step * np.array([0 * normals, REACH * normals, 1.5 * quarter_turn(normals)])
    middle, ahead, beside = np.moveaxis(sampler.camera.to_image(points + moves[:, None]), -1, 1).astype(
        np.float32
    )
    lines = middle[..., None] + ((ahead - middle) / REACH)[..., None] * SAMPLES
    # Three lines side by side average the noise down.
    sides = np.array([-1, 0, 1], np.float32)[:, None, None, None]
    pixels = lines[:, None] + sides * (beside - middle)[:, None, ..., None]
    level = sampler.level_for(1.2 * step)
    bgr = sampler.read(np.moveaxis(pixels.reshape(2, 3 * len(solids), -1), 0, -1), level)
    linear = np.empty((3, *lines.shape[1:]), np.float32)
    for channel, white, summed in zip(cv2.split(bgr), LINEAR[sampler.white.astype(int)], linear, strict=True):
        cv2.LUT(channel, LINEAR / (3 * white)).reshape(pixels.shape[1:]).sum(axis=0, out=summed)
    visible = sampler.in_picture(np.moveaxis(middle, 0, -1), margin_px=3.0 * 2**level)
    return _Rays(points, visible, linear, 2**level / (step * sampler.px_per_radius))


def _edge(rays: _Rays) -> Floats:
    log_slope = _along(np.log(rays.linear + np.float32(DARK_FLOOR)), rays.sigma, slope=True)
    squared = _luma(log_slope * log_slope)
    some = squared.reshape(len(squared), -1)[:, ::5]
    rank = int(NOISE_QUANTILE * some.shape[1])
    noise = np.sqrt(np.partition(some, rank, axis=1)[:, rank])
    faint = np.maximum(3 * noise, FAINTEST_STEP / max(1.0, rays.px_steps))[:, None, None]
    return np.asarray(squared / (squared + faint**2))


def _tint(rays: _Rays, smooth: Floats) -> Floats:
    # Light changes all three channels by one factor, so it leaves their shares alone.
    turning = _along(smooth / smooth.sum(axis=0), 1.5 * rays.sigma, slope=True)
    squared = (turning * turning).sum(axis=0)
    return np.asarray(squared / (squared + (CLEAR_TINT / max(1.0, rays.px_steps)) ** 2))


def read_profiles(sampler: Sampler, solids: Solids, normals: Floats, *, cap: bool = False) -> RadialProfiles:
    """Sample across the expected outlines of one or more pieces, or across their caps' rims."""
    rays, step = _read_rays(sampler, solids, normals, cap=cap), STEP * solids.shape.radius
    smooth = _along(rays.linear, rays.sigma, slope=False) + np.float32(DARK_FLOOR)
    edge, tint = _edge(rays), _tint(rays, smooth)
    if cap:  # only a change of material is a cap's rim
        edge *= tint
    else:
        clear = _clear_of_own_ring(sampler, rays, normals, solids.shape)
        edge, tint = edge * clear, tint * clear
    return RadialProfiles(
        rays.points, normals, step, rays.visible, np.log(_luma(smooth)), _sharpness(rays), edge, tint
    )


def read_groove(sampler: Sampler, coins: Solids, normals: Floats) -> RadialProfiles:
    """Across each coin's groove. Its `sharpness` is how much darker in log light than both sides."""
    rays, step = _read_rays(sampler, coins, normals, cap=True), STEP * coins.shape.radius
    log_luma = np.log(_along(_luma(rays.linear), rays.sigma, slope=False) + np.float32(DARK_FLOOR))
    side = max(2, round(GROOVE_PX / (step * sampler.px_per_radius)))
    light = np.pad(log_luma, ((0, 0), (0, 0), (side, side)), mode="edge")
    depth = np.minimum(light[..., : -2 * side], light[..., 2 * side :]) - log_luma
    noise = np.maximum(median(np.abs(depth[:, ::4]).reshape(len(coins), -1).T), FAINTEST_STEP / 2)
    squared = np.maximum(depth, 0) ** 2
    sure = squared / (squared + (2 * noise[:, None, None]) ** 2)
    return RadialProfiles(rays.points, normals, step, rays.visible, log_luma, depth, sure, sure)


def read_top_circle(sampler: Sampler, solids: Solids, normals: Floats) -> RadialProfiles:
    """The profiles across a cap's rim or a coin's groove, with that as their only kind of edge."""
    if solids.shape.cap < 1:
        return read_profiles(sampler, solids, normals, cap=True)
    groove = read_groove(sampler, solids, normals)
    return replace(groove, sharpness=np.maximum(groove.sharpness, 0))
