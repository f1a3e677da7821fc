"""One position from several sides, as photos and as a film."""

from dataclasses import replace
from functools import cache

import cv2

from scenes import DOME, Camera, Piece, Scene, framed, jpeg, render, table_sheet

STONES = {"game": "table", "teams": "red,blue"}
photo_of, frame_of = cache(jpeg), cache(render)


def end_of(gap_mm, *more):
    """Red is nearer by the gap. The two lie on opposite sides, where a wrong height matters most."""
    places = ("red", 0, 30), ("blue", 0, -30 - gap_mm), ("blue", 55, 40), ("red", -60, -35), *more
    return Scene(table_sheet(200), tuple(Piece(*place, DOME, turn_deg=50 * place[1]) for place in places))


def seen_from(scene, azimuth_deg, tilt_deg=28, **more):
    camera = Camera((1024, 768), 1000, tilt_deg=tilt_deg, azimuth_deg=azimuth_deg, roll_deg=7)
    return replace(scene, camera=framed(scene, camera, 1.1), **more)


def sides(scene):
    return [seen_from(scene, azimuth_deg) for azimuth_deg in (-90, 40, 150)]


def film(path, *shots):
    """Each shot is a scene or a frame, and how many frames it lasts."""
    frames = [one if hasattr(one, "shape") else frame_of(one) for one, count in shots for _ in range(count)]
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"MJPG"), 10, frames[0].shape[1::-1])
    writer.set(cv2.VIDEOWRITER_PROP_QUALITY, 95)
    for frame in frames:
        writer.write(frame)
    writer.release()
    return path
