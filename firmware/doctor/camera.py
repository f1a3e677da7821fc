"""Checks of what the camera sees: the camera itself, light, focus, board and speed."""

import time
from collections.abc import Iterator, Mapping
from typing import Any

from calibration.board import Board
from firmware.cameras.discovery import find_camera, pi_model
from firmware.cameras.source import CameraAbsent, CameraError
from firmware.doctor.finding import Finding
from firmware.doctor.system import ask_server
from scorer.boards.advice import Topic, advise
from scorer.boards.recognition import as_set_up, best_match
from scorer.boards.store import ProfileStore, SavedBoard
from scorer.config import TableConfig
from scorer.config_parsing import parse_table_config
from scorer.images.decode import read_picture
from scorer.images.picture import Picture
from scorer.pieces.locate import locate_board
from scorer.rules.ruleset import COIN, TABLE
from scorer.scoring.pipeline import score_picture

SLOW_S = 5.0  # for a whole picture, from scratch; live play reuses the board and takes a fraction of it


def from_server(port: int, live: Mapping[str, Any]) -> tuple[Finding, Picture | None]:
    """`live` is that part of the running server's state."""
    jpeg = ask_server(port, "/setup/picture.jpg")
    picture = None if jpeg is None else read_picture(jpeg)
    return of_live(live, picture), picture


def of_live(live: Mapping[str, Any] | None, picture: Picture | None) -> Finding:
    if live is None:
        return Finding("camera", "note", "None is in use.")
    if picture:
        return _working(f"{live['camera']}, through the running server", picture)
    if live["sign"] == "no_camera":
        return Finding("camera", "fault", live["message"] or "There is no camera: plug one in.")
    return Finding("camera", "note", f"{live['sign_words']}: see the scoreboard, then try again.")


def from_camera(spec: str) -> tuple[Finding, Picture | None]:
    """Raises `ValueError` for a spec that can never work."""
    source = None
    try:
        source = find_camera(spec)
        if source is None:
            return Finding("camera", "note", "None is in use: name one with --camera to check it."), None
        if source.needs_consent:
            return Finding(
                "camera", "note", f"{source.name} was left off: check it with --camera usb:0."
            ), None
        source.open()
        frame = source.newest()
    except CameraError as fault:
        # Scoring from photos needs none, so on a laptop no camera is no fault.
        is_optional = isinstance(fault, CameraAbsent) and spec.lower() == "auto" and not pi_model()
        return Finding("camera", "note" if is_optional else "fault", str(fault)), None
    finally:
        if source is not None:
            source.close()
    picture = Picture(frame.bgr, frame.focal_px)
    return _working(source.name, picture), picture


def _working(name: str, picture: Picture) -> Finding:
    return Finding("camera", "ok", f"{name}, {picture.bgr.shape[1]} x {picture.bgr.shape[0]}.")


def view(picture: Picture, store: ProfileStore) -> Iterator[Finding]:
    config, board, saved = _on_the_table(picture, store)
    advice = advise(picture.bgr, board, config.rules)
    passes: dict[Topic, str] = {"light": "Bright enough."}
    if board is not None:
        camera = board.camera
        passes["light"] = "Bright enough, with no glare on the house."
        passes["focus"] = f"The rings' edges are blurred by {board.blur_px:.1f} px."
        passes["board"] = (
            f"{saved.name if saved else 'The house'} is {2 * camera.house_radius_px:.0f} px across, "
            f"seen {camera.tilt_deg:.0f}° from overhead."
        )
    topics: tuple[Topic, ...] = ("light", "focus", "board")
    for topic in topics:
        found = [one for one in advice if one.topic == topic]
        if not any(one.serious for one in found):
            yield Finding(topic, "ok", passes[topic]) if topic in passes else _unjudged(topic)
        yield from (Finding(topic, "fault" if one.serious else "note", one.message) for one in found)
    if board is not None and saved is None:
        yield Finding("board", "note", "It is not a saved board: choose Set up the camera on the tablet.")
    yield speed(picture, config, "the camera's picture")


def speed(picture: Picture, config: TableConfig, of: str) -> Finding:
    start_s = time.perf_counter()
    score_picture(picture, config)
    took_s = time.perf_counter() - start_s
    took = f"Measuring {of} took {took_s:.2f} s"
    if took_s > SLOW_S:
        return Finding(
            "speed", "note", f"{took}, which is slow: close other programs, and check the cooling."
        )
    return Finding("speed", "ok", f"{took}.")


def _unjudged(topic: str) -> Finding:
    return Finding(topic, "note", "This is judged on the rings: put the house in view, in good light.")


def _on_the_table(
    picture: Picture, store: ProfileStore
) -> tuple[TableConfig, Board | None, SavedBoard | None]:
    """A saved board if this is one; otherwise a sheet if it has a back or hog line, and else a coin board."""
    board = locate_board(picture, TableConfig.for_game(TABLE))
    if board is None:
        return TableConfig.for_game(COIN), None, None
    candidates = [
        (saved, saved.profile.mounting) for saved in store.all() if saved.profile and saved.profile.mounting
    ]
    if match := best_match(board, candidates):
        saved, pose = match
        config = parse_table_config(profile=saved.profile)
        board = locate_board(picture, config) or board
        return config, as_set_up(picture.bgr, board, saved, pose), saved
    as_coins = locate_board(picture, TableConfig.for_game(COIN)) or board
    if not as_coins.layout.corners and (board.layout.back or board.layout.hog):
        return TableConfig.for_game(TABLE), board, None
    return TableConfig.for_game(COIN), as_coins, None
