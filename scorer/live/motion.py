"""Where two steady frames differ by more than noise, flicker, focus or a shadow can explain."""

import math
from dataclasses import dataclass
from typing import Self, TypeAlias

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Indexes
from calibration.numerics import length, median
from scorer.live.stabiliser import HOUSE_RADIUS_PX, SteadyFrame

Window: TypeAlias = tuple[slice, slice]

# From B, G and R to brightness and two opponent colours.
OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [2 / 3, -1 / 3, -1 / 3], [0, 0.58, -0.58]])
MIN_TINT, MIN_LIGHT = 0.03, 0.05  # shares of the mean level; a video codec's key frames change less
OVER_NOISE = 5.0, 7.0  # times the usual change of tint and of brightness: five standard deviations
MIN_MOVED_PX = 4  # fewer changed pixels are noise
MOSTLY_STILL = 0.06  # with a smaller share of changed samples, the light is the same and the noise is low
MIN_SHIMMER = 0.05  # of an edge's contrast: compression, or a tremor of a tenth of a pixel
SHADOW_TINT = 0.2  # of a change of brightness; the room's light seldom has the lamp's colour
FAINT_SHADOW, DEEP_SHADOW = 0.02, 0.5  # shares of the brightness
MIN_SHADOW_PX = HOUSE_RADIUS_PX  # a change of brightness alone that is longer than this is no piece
SQUARE = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class _NoiseModel:
    """How two frames differ where nothing has moved."""

    min_tint: float
    min_light: float
    gain: Floats | float = 1.0  # of each channel: exposure and white balance

    @classmethod
    def floor(cls, bgr: Image) -> Self:
        level = max(sum(cv2.mean(bgr[::8])) / 3, 30.0)
        return cls(MIN_TINT * level, MIN_LIGHT * level)

    def raised(self, difference: Image) -> Self:
        """A quick estimate, for frames that are mostly still and in one light."""
        usual = sum(cv2.mean(np.minimum(difference[::4], int(self.min_light)))) / 3
        return type(self)(
            max(self.min_tint, OVER_NOISE[0] * usual), max(self.min_light, OVER_NOISE[1] * usual)
        )

    def fitted(self, new: Image, old: Image) -> Self:
        """Judged on pairs of pixels that are near enough to share their light, but not their noise."""
        news, olds = (
            np.stack([bgr[4::9, :-3:9], bgr[4::9, 3::9]]).reshape(2, -1, 3) + 1.0 for bgr in (new, old)
        )
        gain = median(news[0] / olds[0])
        changes = (news - olds * gain) @ OPPONENTS.T
        grain = (changes[0] - changes[1]) / math.sqrt(2)
        tint, light = median(np.column_stack([length(grain[:, 1:]), np.abs(grain[:, 0])])) * OVER_NOISE
        return type(self)(max(self.min_tint, tint), max(self.min_light, light), gain)


def change_between(new: SteadyFrame, old: SteadyFrame, within: Window | None = None) -> Floats | None:
    """For each pixel, its change as a multiple of the least that counts; None where all is plainly still."""
    noise = _NoiseModel.floor(new.bgr)
    difference = np.asarray(cv2.absdiff(new.bgr, old.bgr), np.uint8)
    differs = (difference > int(noise.min_light)).view(np.uint8)
    rows, columns = differs.shape[:2]
    count = cv2.countNonZero(differs.reshape(rows, -1))
    if count < 2 * MIN_MOVED_PX:
        return None
    noise = (
        noise.fitted(new.bgr, old.bgr) if count > MOSTLY_STILL * differs.size else noise.raised(difference)
    )
    window = within or window_around(np.asarray(cv2.transform(differs, np.ones((1, 3))), np.uint8), 3)
    change = np.zeros((rows, columns), np.float32)
    change[window] = _change(new.bgr[window], old.bgr[window], noise, _shimmer(new, old))
    return change


def _change(new: Image, old: Image, noise: _NoiseModel, shimmer_share: float) -> Floats:
    light, *colours = cv2.split(cv2.transform(new.astype(np.float32), OPPONENTS))
    old_light, *old_colours = cv2.split(cv2.transform(old.astype(np.float32), OPPONENTS * noise.gain))
    # Less light scales every channel alike, so tint is the change that no scaling explains.
    ratio = np.asarray((light + 2) / (old_light + 2), np.float32)
    tint = cv2.magnitude(colours[0] - ratio * old_colours[0], colours[1] - ratio * old_colours[1])
    lightening = cv2.absdiff(light, old_light)
    shimmer = _contrast(old) * np.float32(shimmer_share)
    by_tint = (tint - SHADOW_TINT * lightening - shimmer) * np.float32(1 / noise.min_tint)
    by_light = (lightening - shimmer) * np.float32(1 / noise.min_light)
    if max(by_light.shape) > MIN_SHADOW_PX and by_light.max() > 1:
        by_light *= 1 - _shadows(ratio, np.asarray(lightening > noise.min_light / 3).view(np.uint8))
    return np.asarray(cv2.max(by_tint, by_light), np.float32)


def _shimmer(new: SteadyFrame, old: SteadyFrame) -> float:
    """By what share of its contrast any edge may have changed, to judge by the print's own edges."""
    if new.alignment is old.alignment:
        return MIN_SHIMMER
    return MIN_SHIMMER + min(2 * float(median(length(new.alignment.profiles - old.alignment.profiles))), 0.5)


def _contrast(bgr: Image) -> Floats:
    blue, green, red = cv2.split(cv2.morphologyEx(bgr, cv2.MORPH_GRADIENT, SQUARE))
    return np.asarray(cv2.max(cv2.max(blue, green), red), np.float32)


def _shadows(ratio: Floats, above_noise: Image) -> Image:
    """Wide patches that are brighter or darker than before, but not by more than a shadow makes them."""
    changed = above_noise & (np.abs(ratio - 1) > FAINT_SHADOW)
    shadows = np.zeros_like(changed)
    wide = [outline for outline in outlines_of(changed) if max(cv2.boundingRect(outline)[2:]) > MIN_SHADOW_PX]
    if not wide:
        return shadows
    cv2.drawContours(shadows, wide, -1, (1,), -1)
    return np.asarray(shadows & changed & (ratio > DEEP_SHADOW) & (ratio < 1 / DEEP_SHADOW), np.uint8)


def outlines_of(mask: Image) -> list[Indexes]:
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return [np.asarray(outline, np.int32) for outline in outlines]


def window_around(mask: Image, margin_px: float) -> Window:
    left, top, width, height = cv2.boundingRect(mask)
    margin = math.ceil(margin_px)
    return np.s_[max(0, top - margin) : top + height + margin, max(0, left - margin) : left + width + margin]
