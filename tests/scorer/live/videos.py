"""Short rendered videos, drawn once and shared by the tests that need frames."""

from dataclasses import replace
from functools import cache

import scenes
from scorer.config import TableConfig
from scorer.rules.ruleset import TABLE
from scorer.rules.terms import GameConfig, Team

FPS, SIZE = 8, (640, 400)
TEAMS = ("red", "yellow")
CONFIG = TableConfig(TABLE, 1, TEAMS, 200, 26, 14)
TERMS = GameConfig("table", 5, 1, tuple(map(Team, TEAMS)), None)
CAMERA = scenes.Camera(SIZE, 700, 560, tilt_deg=4, roll_deg=90, aim_mm=(0, -60))
STAGE = scenes.Scene(scenes.table_sheet(200), (), CAMERA, teams=TEAMS)
START_MM = (0, -380)


def stone(colour, x_mm, y_mm):
    return scenes.Piece(colour, x_mm, y_mm, scenes.DOME)


@cache
def one_end(yellow_mm=(20, -50)):
    """Yellow draws to 54 mm from the button, red goes through the house, and a hand clears the sheet."""
    script = scenes.Script(STAGE, FPS)
    script.wait(0.8)
    for piece in (stone("yellow", *yellow_mm), stone("red", -40, 140)):
        script.shoot(piece, START_MM, seconds=1.25)
        script.wait(0.8)
    script.sweep(script.now.pieces, scenes.Prop("hand", 0, 0, heading_deg=0))
    script.wait(1.0)
    film = scenes.Film()
    return [film.frame(scene) for scene in script.frames]


@cache
def at_rest(*pieces, **changes):
    """Three frames of one position, each with noise of its own."""
    film = scenes.Film()
    return [film.frame(replace(STAGE, pieces=pieces, **changes)) for _ in range(3)]
