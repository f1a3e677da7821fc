"""Names for the arrays that pass between modules."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

# OpenCV's and numpy's stubs disagree about dtypes from release to release, so these name the intent only.
Floats: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[Any]
Image: TypeAlias = NDArray[Any]  # (height, width, 3) uint8, sRGB, in OpenCV's B, G, R order
Point: TypeAlias = tuple[float, float]
