"""The headless browser of the tests and benchmarks."""

import io
import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

import zxingcpp
from PIL import Image, ImageOps

from run import CHROMIUM_NAMES

if TYPE_CHECKING:
    from playwright.sync_api import Browser, BrowserType, Locator

FLAGS = [
    # localhost counts as a secure origin, which would hide what a tablet lacks over plain http.
    "--host-resolver-rules=MAP shotrock.test 127.0.0.1,"
    " MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--no-proxy-server",
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def chromium_path(chromium: "BrowserType") -> str:
    installed = next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)
    return os.environ.get("SHOTROCK_CHROMIUM") or installed or chromium.executable_path


def launch_chromium(chromium: "BrowserType", camera: Path | None = None) -> "Browser":
    """In it, shotrock.test is this machine. `camera` is a .y4m or .mjpeg file for its camera to play."""
    fakes = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={camera}"]
    return chromium.launch(executable_path=chromium_path(chromium), args=FLAGS + (fakes if camera else []))


def scan(code: "Locator") -> str:
    """The text of a QR code on a page. OpenCV's reader misses some sound codes, and ours hold random keys."""
    picture = ImageOps.expand(Image.open(io.BytesIO(code.screenshot())).convert("L"), 40, fill=255)
    [found] = zxingcpp.read_barcodes(picture)
    return str(found.text)
