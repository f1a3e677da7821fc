"""Seeded pictures of curling ends with exact truth, for tests and benchmarks. See docs/scenes.md.

It imports nothing from the rest of the project, so that it and the fitter cannot share a mistake.
"""

from scenes.camera import Camera
from scenes.files import jpeg, save
from scenes.film import Film
from scenes.picture import render
from scenes.prints import Print, coin_board, table_sheet
from scenes.random_scenes import HARDSHIPS, framed, random_scene
from scenes.scene import COIN, DOME, GRANITE, Light, Piece, Prop, Scene, Sensor, Shape, Table
from scenes.scoring import outcome, truth
from scenes.script import Script
from scenes.sheet import Bulge

__all__ = [
    "COIN",
    "DOME",
    "GRANITE",
    "HARDSHIPS",
    "Bulge",
    "Camera",
    "Film",
    "Light",
    "Piece",
    "Print",
    "Prop",
    "Scene",
    "Script",
    "Sensor",
    "Shape",
    "Table",
    "coin_board",
    "framed",
    "jpeg",
    "outcome",
    "random_scene",
    "render",
    "save",
    "table_sheet",
    "truth",
]
