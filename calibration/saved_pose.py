"""A board as set-up left it, in a form that a profile can store.

It holds the print, by which the board is recognised, and the camera and lines, from which it is refitted.
"""

from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from calibration.board import Board
from calibration.camera import Camera, Lens
from calibration.layout import Layout

Positive = Annotated[float, Field(gt=0)]
Byte = Annotated[int, Field(ge=0, le=255)]
Pair = tuple[float, float]
Triple = tuple[float, float, float]


class SavedPose(BaseModel):
    """Lengths are in house radii, as in `Board`. The field names here and in `Layout` are a stored format."""

    model_config = ConfigDict(frozen=True, extra="ignore", allow_inf_nan=False)

    ring_radii: tuple[Positive, ...] = Field(min_length=1)
    band_bgr: tuple[tuple[Byte, Byte, Byte], ...] = Field(min_length=2)
    size_px: tuple[Annotated[int, Field(gt=0)], Annotated[int, Field(gt=0)]]
    focal_px: Positive
    principal_px: Pair
    k1: float = 0.0
    k2: float = 0.0
    camera_from_board: tuple[Triple, Triple, Triple]
    position: Triple
    layout: Layout = Layout()
    house_tapped: bool = False  # a player had to point the house out
    marks_tapped: bool = False  # a player corrected the layout, so it outranks what a search finds

    @model_validator(mode="after")
    def _is_a_camera_over_a_board(self) -> Self:
        # A rotation, but for the print's slight stretch.
        stretches = np.linalg.svd(np.array(self.camera_from_board), compute_uv=False)
        if not np.allclose(stretches, 1, atol=0.5) or self.position[2] <= 0:
            raise ValueError("does not describe a camera above a board; run set-up again")
        if list(self.ring_radii) != sorted(self.ring_radii) or self.ring_radii[-1] != 1:
            raise ValueError("must list its rings from the button out to 1; run set-up again")
        if any(len(corner.outline) < 3 for corner in self.layout.corners):
            raise ValueError("must give each corner area three points or more; run set-up again")
        return self

    @classmethod
    def of(cls, board: Board, *, house_tapped: bool = False, marks_tapped: bool = False) -> Self:
        lens = board.camera.lens
        return cls(
            ring_radii=board.ring_radii,
            band_bgr=board.band_bgr,
            size_px=lens.size_px,
            focal_px=lens.focal_px,
            principal_px=lens.principal_px,
            k1=lens.k1,
            k2=lens.k2,
            camera_from_board=board.camera.camera_from_board.tolist(),
            position=board.camera.position.tolist(),
            layout=board.layout,
            house_tapped=house_tapped,
            marks_tapped=marks_tapped,
        )

    def board(self) -> Board:
        """A start for `refit_board`. It carries no error estimates, so nothing is measured on it as it is."""
        lens = Lens(self.size_px, self.focal_px, self.principal_px, self.k1, self.k2)
        camera = Camera(lens, np.array(self.camera_from_board), np.array(self.position))
        return Board(camera, self.ring_radii, self.band_bgr, layout=self.layout)
