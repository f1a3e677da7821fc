"""Writes the sample pictures and their profiles: python -m scenes.samples sample_images."""

import argparse
import json
import math
from dataclasses import replace
from pathlib import Path

from scenes.camera import Camera
from scenes.files import save
from scenes.marks import Lettering, Mark
from scenes.prints import INK, coin_board, table_sheet
from scenes.scene import COIN, DOME, GRANITE, Light, Piece, Scene, Sensor, Shape, Table

DAYLIGHT = Light(exposure=0.98, softness_deg=12, elevation_deg=55, gradient=0.03, falloff=0.015)
WALNUT = Table("wood", ((150, 104, 68), (112, 72, 44)), turn_deg=4)
CLEAN = Sensor(blur_px=0.6, noise=0.8, jpeg_quality=88)
_MOTTO = Mark(Lettering((0, 136), "CLOSEST COINS SCORE", 9, 180), INK)
BOARD = replace(
    coin_board(outer=(62, 132, 208), inner=(216, 62, 58)), artwork=(*coin_board().artwork, _MOTTO)
)


def _pieces(shape: Shape, **places: list[tuple[float, float]]) -> tuple[Piece, ...]:
    return tuple(
        Piece(team, x, y, shape, (37 * x + 11 * y) % 360) for team in places for x, y in places[team]
    )


SAMPLES = {
    "coin": Scene(
        BOARD,
        _pieces(
            COIN,
            red=[(-13, 15), (33, -22), (-58, -62), (96, 66)],
            blue=[(30, 42), (-48, -26), (12, -83), (-84, 52)],
        ),
        Camera((1280, 960), 1250, 470, tilt_deg=4, roll_deg=2),
        DAYLIGHT,
        WALNUT,
        CLEAN,
    ),
    "table": Scene(
        table_sheet(),
        _pieces(
            GRANITE,
            yellow=[(10, -14), (-30, 26), (52, -4), (-38, -138)],
            red=[(-56, -36), (38, 70), (66, -72), (-80, 146)],
        ),
        Camera((1280, 960), 1000, 390, tilt_deg=33, azimuth_deg=-68, aim_mm=(0, -34), exif=True),
        DAYLIGHT,
        Table(),
        CLEAN,
        teams=("red", "yellow"),
    ),
    "measure": Scene(
        replace(table_sheet(outer=(40, 58, 120)), artwork=()),
        _pieces(
            DOME, orange=[(-30, 22.5), (64, 52)], blue=[(39 * math.cos(0.5), -39 * math.sin(0.5)), (-52, -66)]
        ),
        Camera((1280, 960), 1000, 300, tilt_deg=6, azimuth_deg=60, exif=True),
        replace(DAYLIGHT, cast=(1.03, 1, 0.93)),
        WALNUT,
        CLEAN,
        teams=("orange", "blue"),
    ),
}


def profile(scene: Scene, shape: Shape) -> str:
    """The board profile, as TOML, that goes with a scene."""
    settings = {"version": 1, "game": scene.print.game, "teams": scene.teams, "pieces": 4}
    sizes = {
        "house_mm": scene.print.house_mm,
        "piece_mm": shape.diameter_mm,
        "piece_height_mm": shape.height_mm,
    }
    return "".join(f"{name} = {json.dumps(value)}\n" for name, value in (settings | sizes).items())


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scenes.samples", description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for name, scene in SAMPLES.items():
        save(scene, folder / f"{name}.jpg")
        (folder / f"{name}.toml").write_text(profile(scene, scene.pieces[0].shape), encoding="utf-8")


if __name__ == "__main__":
    main()
