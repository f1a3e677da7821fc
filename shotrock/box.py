"""The parts of a table that has a camera, a button and a watchdog, wired together."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from firmware.button import button_and_lamp
from firmware.frames import FrameSource
from firmware.loop import CameraLoop
from firmware.watchdog import camera_fault, watched
from scorer.mounting.boards import Boards
from scorer.pictures.picture import Picture
from scorer.table import Table
from shotrock.commands.serve import Parts
from web import live
from web.setup import setup_plugin


@dataclass(frozen=True)
class _Mount:
    loop: CameraLoop

    def picture(self) -> Picture | None:
        frame = self.loop.latest()
        return Picture(frame.bgr, frame.focal_px) if frame else None

    def resettle(self) -> None:
        self.loop.resettle()

    def relocate(self) -> None:
        self.loop.relocate()


def camera_parts(table: Table, find: Callable[[], FrameSource | None]) -> Parts:
    boards = Boards(table)
    loop = CameraLoop(find, table, locate=boards.locate)

    def fault() -> str | None:
        table.wait(after=-1, timeout_s=0)  # blocks, and so starves the watchdog, if the table is deadlocked
        return camera_fault(loop.heartbeat_s, loop.frame_s, time.monotonic())

    running: list[AbstractContextManager[object]] = [
        loop,
        button_and_lamp(table, loop.measure),
        watched(fault),
    ]
    return Parts(loop, [live.plugin(loop.follower), setup_plugin(boards, _Mount(loop))], running)
