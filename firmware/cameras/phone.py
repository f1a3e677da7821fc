"""A phone, or any program that posts JPEGs, as a frame source."""

import io
import math
import threading
import time
from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image as Pillow

from calibration.arrays import Image
from firmware.cameras.source import CameraStalled, Frame
from scorer.images.decode import PictureError, read_picture
from scorer.images.picture import Picture
from scorer.session import Busy, Conflict, Refused

MIN_SIDE_PX = 16
MAX_FRAME_PIXELS = 13_000_000
WORKING_PIXELS = 3_200_000  # larger frames are halved as they are decoded
MAX_FPS = 60  # a faster sender is made to wait
MAX_UPLOADS = 4  # at one time; each holds a thread of the server
BACKPRESSURE_S = 3.0  # a frame waits this long for the one before to be taken, and then replaces it
TIMEOUT_S = 3.0
LEASE_S = 5.0  # after so long a silence, another sender may take over
STILL_TIMEOUT_S = 10.0
MAX_REORDER_S = 2.0  # frames that are posted side by side may overtake each other by so much
MAX_CLOCK_LEAD_S = 60.0  # a step this much longer than the real wait is a jump of the clock
MIN_RESCALED_SHARE = 0.7  # frames that shrank further for the Wi-Fi are too soft to pass for full ones

STALLED = "The phone sends no pictures: unlock it, and keep its camera page open."
STOPPED = "The phone's camera was stopped. To go on, tap Start the camera on the phone."


class _Timeline:
    """Joins the senders' clocks into one that never goes back."""

    def __init__(self) -> None:
        self._at_s = self._received_s = time.monotonic()
        self._sender_s = self._straggler_s = math.inf

    def restart(self) -> None:
        self._sender_s = math.inf

    def place(self, sender_s: float) -> float | None:
        """None for a frame that was sent twice, or overtaken."""
        now_s = time.monotonic()
        step_s, waited_s = sender_s - self._sender_s, now_s - self._received_s
        if step_s <= 0:
            # One frame from the past is a straggler from a cut connection. A second means a new clock.
            is_new_clock = step_s < -MAX_REORDER_S and sender_s > self._straggler_s
            if not (is_new_clock or math.isinf(self._sender_s)):
                self._straggler_s = sender_s
                return None
            step_s = waited_s
        self._straggler_s = math.inf
        self._at_s += min(step_s, waited_s + MAX_CLOCK_LEAD_S)
        self._sender_s, self._received_s = sender_s, now_s
        return self._at_s


class PhoneCamera:
    """The web server's threads hand it frames, and the camera loop takes them.

    A sender's request lasts until the frame before has been taken. So none is dropped, and whoever sends one
    at a time goes at the pace of this machine.
    """

    name = "Phone camera"
    needs_consent = False

    def __init__(
        self, wake: Callable[[], None] = lambda: None, other_in_use: Callable[[], bool] = lambda: False
    ) -> None:
        """`wake` is called for a frame that comes while the source is closed."""
        self._wake, self._other_in_use = wake, other_in_use
        self._changed = threading.Condition()
        self._uploads = threading.Semaphore(MAX_UPLOADS)
        self._timeline = _Timeline()
        self._sender: str | None = None
        self._heard_s = self._next_turn_s = -math.inf
        self._size_px = (0, 0)
        self._pending: Frame | None = None
        self._last: Picture | None = None
        self._still: Picture | None = None
        self._is_open = self._takes_stills = self._wants_still = False

    @property
    def is_sending(self) -> bool:
        return time.monotonic() - self._heard_s < LEASE_S

    def receive_frame(self, sender: str, sender_s: float, jpeg: bytes, *, takes_stills: bool = False) -> bool:
        """Says whether a still is wanted. Raises `Refused`."""
        self._refuse_others(sender)
        if not self._uploads.acquire(blocking=False):
            raise Busy("Frames are coming too fast; send each when the one before has been answered.")
        try:
            picture = _decode_frame(jpeg)
            time.sleep(self._claim(sender, takes_stills))
            return self._hand_over(picture, sender_s)
        finally:
            self._uploads.release()

    def receive_still(self, sender: str, content: bytes) -> None:
        """Raises `Refused`."""
        if sender != self._sender or not self._wants_still:
            raise Conflict("No still is wanted from this camera.")
        try:
            picture = read_picture(content)
        except PictureError as error:
            raise Refused(str(error)) from error
        with self._changed:
            self._still = picture
            self._changed.notify_all()

    def last_picture(self) -> Picture | None:
        return self._last

    def leave(self, sender: str) -> None:
        """Let another sender take over at once."""
        with self._changed:
            if sender == self._sender:
                self._heard_s = -math.inf

    def open(self) -> None:
        with self._changed:
            if self._pending is None:
                raise self._silence()
            self._is_open = True

    def newest(self, after_s: float = 0.0) -> Frame:
        with self._changed:
            frame = self._changed.wait_for(lambda: self._pending, TIMEOUT_S)
            if frame is None:
                raise self._silence()
            self._pending = None
            self._changed.notify_all()
            return frame

    def still(self) -> Picture:
        """From the phone if it answers in time, and else its last frame."""
        with self._changed:
            if self._takes_stills:
                self._wants_still = True
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._still, STILL_TIMEOUT_S)
            picture, self._still, self._wants_still = self._still or self._last, None, False
        if picture is None:
            raise self._silence()
        return picture

    def settle(self) -> None:
        """The phone keeps its own exposure and focus."""

    def close(self) -> None:
        self._is_open = False

    def _silence(self) -> CameraStalled:
        return CameraStalled(STOPPED if self._sender and self._heard_s == -math.inf else STALLED)

    def _refuse_others(self, sender: str) -> None:
        if not self._is_open and self._other_in_use():
            raise Conflict("This table is using its own camera.")
        if sender != self._sender and self.is_sending:
            raise Conflict("Another phone is this table's camera; stop that one first.")

    def _claim(self, sender: str, takes_stills: bool) -> float:
        """Gives the time until this frame's turn."""
        with self._changed:
            self._refuse_others(sender)
            if sender != self._sender:
                self._sender, self._size_px = sender, (0, 0)
                self._timeline.restart()
            self._heard_s, self._takes_stills = time.monotonic(), takes_stills
            self._next_turn_s = max(self._heard_s, self._next_turn_s + 1 / MAX_FPS)
            return self._next_turn_s - self._heard_s

    def _hand_over(self, picture: Picture, sender_s: float) -> bool:
        bgr = self._at_steady_size(picture.bgr)
        with self._changed:
            if self._is_open:
                self._changed.wait_for(lambda: self._pending is None or self._wants_still, BACKPRESSURE_S)
            if (at_s := self._timeline.place(sender_s)) is not None:
                self._pending, self._last = Frame(bgr, at_s), picture
            self._heard_s = time.monotonic()
            self._changed.notify_all()
            is_open, wants_still = self._is_open, self._wants_still and self._still is None
        if not is_open:
            self._wake()
            with self._changed:
                self._changed.wait_for(lambda: self._pending is None, BACKPRESSURE_S)
        return wants_still

    def _at_steady_size(self, bgr: Image) -> Image:
        """Enlarges frames that shrank a little for the Wi-Fi, so that the board stays where it was found."""
        height, width = bgr.shape[:2]
        steady_width, steady_height = self._size_px
        share = width / max(steady_width, 1)
        if MIN_RESCALED_SHARE <= share < 1 and abs(height - share * steady_height) <= 1:
            return np.asarray(cv2.resize(bgr, self._size_px, interpolation=cv2.INTER_CUBIC), np.uint8)
        self._size_px = width, height
        return bgr


def _decode_frame(jpeg: bytes) -> Picture:
    try:
        size_px = Pillow.open(io.BytesIO(jpeg), formats=["JPEG"]).size
    except (OSError, Pillow.DecompressionBombError) as error:
        raise Refused("A frame must be one JPEG picture, of an ordinary size.") from error
    if math.prod(size_px) > MAX_FRAME_PIXELS or min(size_px) < MIN_SIDE_PX:
        raise Refused(
            f"A frame must be at least {MIN_SIDE_PX} pixels a side, "
            f"and at most {MAX_FRAME_PIXELS // 10**6} megapixels."
        )
    try:
        return read_picture(jpeg, working_pixels=WORKING_PIXELS)
    except PictureError as error:
        raise Refused(str(error)) from error
