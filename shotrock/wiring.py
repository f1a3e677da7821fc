"""The parts of a table, wired together: its camera, pages, button, lamp and watchdog."""

import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from typing import Self

from firmware.cameras.discovery import find_camera
from firmware.cameras.phone import PhoneCamera
from firmware.cameras.source import CameraAbsent, FrameSource
from firmware.cameras.webcam import Webcam, request_permission
from firmware.doctor.box import RunningBox
from firmware.gpio import button_and_lamp
from firmware.loop import CameraLoop
from firmware.watchdog import camera_fault, watched
from scorer.boards.boards import Boards
from scorer.images.picture import Picture
from scorer.session import Session
from shotrock.demo_server import DemoServer
from shotrock.join_addresses import join_networks
from shotrock.serving import Network, Parts
from web import Plugin
from web.routes import live
from web.routes.box import box_plugin
from web.routes.demo import demo_plugin
from web.routes.phone import no_phone_plugin, phone_plugin
from web.routes.setup import setup_plugin
from web.routes.setup_card import card_routes

FindCamera = Callable[[], FrameSource | None]


def table_parts(session: Session, camera_spec: str | None, network: Network) -> Parts:
    """`camera_spec` is as `--camera` takes it. Raises `ValueError` for one that can never work."""
    if camera_spec is None:
        parts = camera_parts(session, None, allows_phone=True)
    elif camera_spec.strip().lower() == "none":
        refusal = no_phone_plugin(403, "This table was started with --camera none, so it takes no camera.")
        parts = Parts(plugins=[refusal], running=[watched(lambda: None)])
    else:
        with suppress(CameraAbsent):  # it may yet be plugged in, and the page says so meanwhile
            if isinstance(find_camera(camera_spec), Webcam):
                request_permission()
        is_auto = camera_spec.strip().lower() == "auto"
        parts = camera_parts(session, lambda: find_camera(camera_spec), allows_phone=is_auto)
    demo, loop = DemoServer(network), parts.camera
    parts.running.append(demo)
    parts.plugins += [
        Plugin(card_routes(join_networks), links=(("Join card", "/setup/card"),)),
        demo_plugin(demo.join_url),
        box_plugin(
            RunningBox(session, _Mount(loop).picture if isinstance(loop, CameraLoop) else lambda: None)
        ),
    ]
    return parts


def camera_parts(session: Session, find_own: FindCamera | None, *, allows_phone: bool = False) -> Parts:
    boards = Boards(session)
    cameras = _Cameras(session, boards, find_own)
    loop = cameras.loop

    def fault() -> str | None:
        session.wait(after=-1, timeout_s=0)  # blocks, and so starves the watchdog, if it is deadlocked
        now_s = time.monotonic()
        # A new process does nothing for a phone that has been put away.
        return camera_fault(loop.heartbeat_s, now_s if cameras.is_on_phone else loop.frame_s, now_s)

    plugins = [
        live.plugin(loop.follower),
        phone_plugin(cameras.phone)
        if allows_phone
        else no_phone_plugin(409, "This table has its own camera."),
        setup_plugin(boards, _Mount(loop)),
    ]
    running: list[AbstractContextManager[object]] = [
        cameras,
        button_and_lamp(session, loop.measure),
        watched(fault),
    ]
    return Parts(loop, plugins, running, needs_https=allows_phone)


class _Cameras:
    """Feeds the camera loop from the table's own camera or, while that gives no pictures, from a phone.

    A table with no camera of its own is a plain scoreboard until a phone's first frame.
    """

    def __init__(self, session: Session, boards: Boards, find_own: FindCamera | None) -> None:
        self._find_own = find_own
        self._is_started, self._lock = False, threading.Lock()
        self.loop = CameraLoop(self._find, session, locate=boards.locate)
        self.phone = PhoneCamera(self._wake, lambda: self.loop.latest() is not None)

    def __enter__(self) -> Self:
        if self._find_own:
            self._wake()
        return self

    def __exit__(self, *_: object) -> None:
        self.loop.stop()

    @property
    def is_on_phone(self) -> bool:
        """Whether the loop runs, and a phone has fed it."""
        return self._is_started and self.phone.last_picture() is not None

    def _find(self) -> FrameSource | None:
        return self._find_own() if self._find_own and not self.phone.is_sending else self.phone

    def _wake(self) -> None:
        with self._lock:
            if not self._is_started:
                self._is_started = True
                self.loop.start()
        self.loop.wake()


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
