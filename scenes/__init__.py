"""Seeded pictures of curling ends with exact truth, for tests and benchmarks. See docs/scenes.md.

It imports nothing from the rest of the project, so that it and the fitter cannot share a mistake.
"""

from scenes.camera import Camera
from scenes.files import jpeg, save
from scenes.film import Film
from scenes.labelling import Label, Labelled, labelled, labels
from scenes.picture import render
from scenes.prints import Decal, Print, Texture, coin_board, table_sheet
from scenes.random_scenes import HARDSHIPS, framed, random_scene
from scenes.scene import (
    COIN,
    DOME,
    GRANITE,
    Form,
    Glare,
    Light,
    Look,
    Piece,
    Prop,
    Scene,
    Sensor,
    Shadow,
    Shape,
    Table,
)
from scenes.scoring import outcome, truth
from scenes.script import Script
from scenes.sheet import Bulge
from scenes.training import training_scene
from scenes.untidy import CLUTTER, COIN_SETS

__all__ = [
    "CLUTTER",
    "COIN",
    "COIN_SETS",
    "DOME",
    "GRANITE",
    "HARDSHIPS",
    "Bulge",
    "Camera",
    "Decal",
    "Film",
    "Form",
    "Glare",
    "Label",
    "Labelled",
    "Light",
    "Look",
    "Piece",
    "Print",
    "Prop",
    "Scene",
    "Script",
    "Sensor",
    "Shadow",
    "Shape",
    "Table",
    "Texture",
    "coin_board",
    "framed",
    "jpeg",
    "labelled",
    "labels",
    "outcome",
    "random_scene",
    "render",
    "save",
    "table_sheet",
    "training_scene",
    "truth",
]
