"""Pictures as a camera would save them."""

import io
from argparse import ArgumentTypeError
from pathlib import Path
from typing import Any

import cv2
from PIL import ExifTags, Image

from scenes.picture import render
from scenes.random_scenes import random_scene
from scenes.scene import Scene
from scenes.scoring import truth


def jpeg(scene: Scene) -> bytes:
    """With 4:2:0 colour, and the rounded 35 mm focal length if the camera states it."""
    exif, file = Image.Exif(), io.BytesIO()
    if scene.camera.exif:
        exif[ExifTags.IFD.Exif] = {ExifTags.Base.FocalLengthIn35mmFilm: scene.camera.focal_35mm}
    picture = Image.fromarray(cv2.cvtColor(render(scene), cv2.COLOR_BGR2RGB))
    picture.save(file, "JPEG", quality=scene.sensor.jpeg_quality, subsampling="4:2:0", exif=exif)
    return file.getvalue()


def save(scene: Scene, path: Path) -> Path:
    path.write_bytes(jpeg(scene))
    return path


def write_end(folder: Path, seed: int, *, bulged: bool = False, hard: bool = False) -> dict[str, Any]:
    """Saves a seed's picture, and returns its line of truth."""
    scene = random_scene(seed, bulged=bulged, hard=hard)
    return {"seed": seed} | truth(scene, save(scene, folder / f"{seed:06}.jpg").name)


def seed_range(text: str) -> range:
    """Reads A:B from a command line."""
    first, _, last = text.partition(":")
    if not (first.isdecimal() and last.isdecimal() and int(first) < int(last)):
        raise ArgumentTypeError("give two whole numbers, the smaller first, such as 0:100")
    return range(int(first), int(last))
