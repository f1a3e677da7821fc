"""Pictures as a camera would save them."""

import io
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any, get_args

import cv2
from PIL import ExifTags, Image

from scenes.picture import render
from scenes.random_scenes import View, random_scene
from scenes.scene import Scene
from scenes.scoring import truth
from scenes.untidy import COIN_SETS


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


def write_scene(folder: Path, seed: int, scene: Scene) -> dict[str, Any]:
    """Saves the picture, and returns its line of truth."""
    return {"seed": seed} | truth(scene, save(scene, folder / f"{seed:06}.jpg").name)


def write_end(folder: Path, seed: int, **options: Any) -> dict[str, Any]:
    """The same for a seed's own scene. The options are `random_scene`'s."""
    return write_scene(folder, seed, random_scene(seed, **options))


def add_scene_options(parser: ArgumentParser) -> None:
    parser.add_argument("--bulged", action="store_true", help="sheets with bumps, waves and folds")
    parser.add_argument("--styled", dest="style", action="store_true", help="plain and home-made boards")
    parser.add_argument("--view", choices=get_args(View), help="without it, overhead or phone")
    parser.add_argument("--hard", action="store_true", help="glare, a dim room, a low lamp and the like")
    parser.add_argument("--cluttered", dest="clutter", action="store_true", help="one or two untidy things")
    parser.add_argument(
        "--coins",
        nargs="?",
        const=True,
        default=False,
        choices=COIN_SETS,
        help="used coins: any set, or this one",
    )
    parser.add_argument("--few", action="store_true", help="only one to three pieces")
    parser.add_argument("--second-house", action="store_true", help="another house in view")


def scene_options(arguments: Namespace) -> dict[str, Any]:
    """What those flags ask of `random_scene`."""
    return {
        name: getattr(arguments, name)
        for name in ("bulged", "style", "view", "hard", "clutter", "coins", "few", "second_house")
    }


def seed_range(text: str) -> range:
    """Reads A:B from a command line."""
    first, _, last = text.partition(":")
    if not (first.isdecimal() and last.isdecimal() and int(first) < int(last)):
        raise ArgumentTypeError("give two whole numbers, the smaller first, such as 0:100")
    return range(int(first), int(last))
