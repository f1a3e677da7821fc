"""What a program may give as a picture: a path, a file or its contents, an array or a Pillow image."""

import io
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TypeAlias

import numpy as np
from PIL import Image as Pillow

from calibration.arrays import Image
from scorer.images.decode import MAX_BYTES, picture_of, read_picture
from scorer.images.picture import Picture
from scorer.images.video import HEAD_BYTES, is_video

Source: TypeAlias = str | os.PathLike[str] | bytes | IO[bytes] | Image | Pillow.Image
Checked: TypeAlias = Path | bytes | Image | Pillow.Image


def checked(source: object) -> Checked:
    """An open file is read. Raises `ValueError` for anything that could never be a picture."""
    if isinstance(source, np.ndarray):
        if source.dtype != np.uint8:
            raise ValueError(f"An image array must have the type uint8, not {source.dtype}.")
        if source.ndim != 3 or source.shape[2] != 3 or not source.size:
            raise ValueError(f"An image array must have the shape (height, width, 3), not {source.shape}.")
        return source
    if isinstance(source, str | os.PathLike):
        return Path(os.fsdecode(source))
    if isinstance(source, io.TextIOBase):
        raise ValueError('An image file must be opened with "rb", not as text.')
    if hasattr(source, "read"):
        if getattr(source, "seekable", bool)():
            source.seek(0)  # type: ignore[attr-defined]
        source = source.read(MAX_BYTES + 1)
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if isinstance(source, Pillow.Image):
        return source
    kinds = "a path, bytes, an open file, a numpy array or a Pillow image"
    raise ValueError(f"An image must be {kinds}, not {type(source).__name__}.")


def as_picture(source: Checked) -> Picture:
    """Raises `PictureError`."""
    if isinstance(source, np.ndarray):
        source = Pillow.fromarray(source[..., ::-1])
    return picture_of(source) if isinstance(source, Pillow.Image) else read_picture(source)


@contextmanager
def video_file(source: Checked) -> Iterator[Path | None]:
    """Where it lies on the disk, if it is a video."""
    if isinstance(source, bytes) and is_video(source) and len(source) <= MAX_BYTES:
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "video")).write_bytes(source)
            yield path
    else:
        yield source if isinstance(source, Path) and is_video(_head(source)) else None


def _head(path: Path) -> bytes:
    """Nothing of a pipe, which can be read only once; and reading it as a picture names any fault."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(HEAD_BYTES)
    return b""
