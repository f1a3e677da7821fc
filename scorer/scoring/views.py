"""From photos and videos to a pool of views."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from calibration.board import Board
from calibration.locate import refit_board
from calibration.numerics import length
from scorer.config import TableConfig
from scorer.images.decode import PictureError
from scorer.images.picture import Picture
from scorer.images.sources import Checked, as_picture, video_file
from scorer.images.video import Video
from scorer.pieces.detect import detect_pieces
from scorer.pieces.locate import locate_board
from scorer.pieces.pooling.pool import Pool, ViewsDiffer
from scorer.pieces.pooling.view import View
from scorer.position import Position

MAX_PASSES = 6  # through a video, each of which finds more nearly where its house was last seen
SAME_MOMENT_S = 0.1
# With a step toward each in the picture.
SIDES = {"the far side": (0, -9), "the left": (-9, 0), "the right": (9, 0), "your own side": (0, 9)}
LEAN = 0.55  # the tangent of a tilt that shows a stone's side and hides little behind it

Frames = Sequence[Picture]  # a photo alone, or some of a video's frames with the last first


def read_frames(source: Checked, config: TableConfig, *, max_s: float = math.inf) -> Frames:
    """Raises `PictureError`."""
    with video_file(source) as path:
        return _video_frames(path, config, max_s) if path else [as_picture(source)]


def _video_frames(path: Path, config: TableConfig, max_s: float) -> Frames:
    """From the last that shows a house; or just the last, if none does."""
    before_s, last = math.inf, None
    for _ in range(MAX_PASSES):
        with closing(Video(path)) as video:
            frames = video.last_frames(min(before_s, max_s + 1))
            if not frames:
                raise PictureError("damaged", "The video has no frame that can be read; copy it again.")
            if frames[0][0] > max_s:
                raise PictureError("too_large", f"The video is over {max_s:.0f} seconds long; trim it.")
            scale = float(round(video.width_px / frames[0][1].shape[1]) or 1)
        pictures = [Picture(bgr, scale=scale) for _, bgr in frames]
        last = last or pictures[0]
        found = next((n for n, one in enumerate(pictures) if locate_board(one, config.either[-1])), None)
        if found is None:
            return [last]
        if not found or frames[found - 1][0] - frames[found][0] < SAME_MOMENT_S:
            break
        before_s = frames[found - 1][0]
    return pictures[found:]


def _view(picture: Picture, config: TableConfig, near: Board | None) -> View | None:
    """A video's board is followed from its next frame, and sought afresh where the camera has jumped."""
    followed = near and refit_board(picture.bgr, near)
    position = detect_pieces(picture, config, board=followed)
    if position is None or "outer_ring_unseen" in position.board.flags or position.board.other_houses_px:
        return None  # its unit may be another ring's, or its house another
    return View.of(picture, position)


def joined(pool: Pool, frames: Frames, config: TableConfig, *, goes_on: bool = False) -> Pool:
    """With these frames, back to when a piece last moved.

    If it `goes_on`, the pool's first view is the frame after these. Otherwise the first of them to show the
    house must agree with the pool, or it raises `ViewsDiffer`.
    """
    near = pool.sightings[0].view.position.board if goes_on else None
    for picture in frames:
        if view := _view(picture, config, near):
            try:
                pool, near = pool.with_view(view, is_earlier=near is not None), view.position.board
            except ViewsDiffer:
                if near:
                    break
                raise
    return pool


class FurtherViews:
    """What there is besides a first picture. Each is read only while it is pooled, to spare memory."""

    def __init__(self, earlier: Frames = (), others: Iterable[Callable[[], Frames]] = ()) -> None:
        self._earlier, self._others = earlier, tuple(others)

    def __bool__(self) -> bool:
        return bool(self._earlier or self._others)

    def pictures(self) -> Iterator[Picture]:
        """One from each of the other files."""
        return (read()[0] for read in self._others)

    def pooled(self, picture: Picture, position: Position, config: TableConfig) -> Pool:
        """With the first picture's position. Raises `ViewsDiffer`."""
        pool = joined(Pool.of(View.of(picture, position)), self._earlier, config, goes_on=True)
        for read in self._others:
            pool = joined(pool, read(), config)
        return pool


def where_to_stand(position: Position) -> str:
    """The side that is least like any view so far, as the player who took the first would put it."""
    camera = position.board.camera
    steps = camera.to_board(np.add(camera.button_px, [*SIDES.values()]))
    sights = np.column_stack([LEAN * steps / np.maximum(length(steps), 1e-6)[:, None], np.ones(len(steps))])
    taken = np.array([camera.position, *(one.direction for one in position.other_viewpoints)])
    cosines = (sights / length(sights)[:, None]) @ (taken / length(taken)[:, None]).T
    return [*SIDES][int(cosines.max(axis=1).argmin())]
