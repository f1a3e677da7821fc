from dataclasses import replace
from functools import cache

import pytest

from scenes import COIN, DOME, Camera, Piece, Scene, coin_board, render, table_sheet
from scorer.images.picture import Picture

CAMERA = Camera(size=(800, 600), focal_px=760, distance_mm=480, tilt_deg=6)


@pytest.fixture(scope="session")
def coin():
    pieces = (Piece("red", 40, 35, COIN), Piece("blue", -45, -25, COIN))
    return Scene(coin_board(200, outer=(190, 40, 45), inner=(30, 120, 70)), pieces, CAMERA)


@pytest.fixture(scope="session")
def sheet():
    pieces = (Piece("yellow", 40, 35, DOME), Piece("red", -45, -25, DOME))
    camera = replace(CAMERA, roll_deg=90, aim_mm=(0, -55))
    return Scene(table_sheet(200), pieces, camera, teams=("red", "yellow"))


@pytest.fixture(scope="session")
def film():
    """A scene as the camera gives it, with any of the camera's fields changed."""

    @cache
    def film(scene, **camera):
        return Picture(render(replace(scene, camera=replace(scene.camera, **camera))))

    return film
