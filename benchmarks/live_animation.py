"""Makes the README's animation: python -m benchmarks.live_animation docs/images/live.gif

The demo's first end at twice its speed, beside the real page as it follows it. It needs Chromium.
"""

import argparse
import shutil
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from PIL import Image as Pillow
from playwright.sync_api import Page, sync_playwright

from calibration.arrays import Image
from firmware.cameras.video import VideoFile
from scorer.live.controller import Follower
from scorer.rules.terms import GameConfig, Team
from scorer.session import Session
from shotrock.demo_game import VIDEO, demo_setup
from web import Access, create_app
from web.routes import live
from web.server import Server, listen

HEIGHT_PX, PAGE_PX = 380, (1140, 760)
EVERY, FRAME_MS, LAST_MS = 3, 100, 2500  # every third frame of fifteen a second, shown at ten a second
AFTER_S = 3.0  # of film after the end is recorded
GRAIN = 7  # grey levels; a smaller change is left out, which is what keeps the file small


def _screenshot(page: Page, serial: int) -> Image:
    page.evaluate("async () => { window.state = (await import('/static/shared/api.js')).currentState; }")
    page.wait_for_function("(serial) => state()?.serial >= serial", arg=serial)
    shot = np.array(cv2.imdecode(np.frombuffer(page.screenshot(), np.uint8), cv2.IMREAD_COLOR))
    size = (HEIGHT_PX * PAGE_PX[0] // PAGE_PX[1], HEIGHT_PX)
    return np.asarray(cv2.resize(shot, size, interpolation=cv2.INTER_AREA), np.uint8)


def _pictures(table: Session, follower: Follower, page: Page) -> Iterator[Image]:
    shown, until_s = -1, np.inf
    with closing(VideoFile(VIDEO)) as film:
        film.open()
        for count, frame in enumerate(film.frames()):
            follower.see(frame.bgr, frame.at_s)
            snapshot = table.snapshot
            if snapshot.game and snapshot.game.ends:
                until_s = min(until_s, frame.at_s + AFTER_S)
            if frame.at_s > until_s:
                return
            if count % EVERY or frame.at_s < 1.5:
                continue
            if snapshot.serial != shown:
                shown, screen = snapshot.serial, _screenshot(page, snapshot.serial)
            margin = (frame.bgr.shape[1] - frame.bgr.shape[0]) // 4
            seen = frame.bgr[:, 3 * margin // 2 : -margin // 2]
            width = HEIGHT_PX * seen.shape[1] // seen.shape[0]
            yield np.hstack([cv2.resize(seen, (width, HEIGHT_PX), interpolation=cv2.INTER_AREA), screen])


def _save(pictures: list[Image], path: Path) -> None:
    for before, picture in pairwise(pictures):
        np.copyto(picture, before, where=cv2.absdiff(picture, before).max(axis=-1, keepdims=True) <= GRAIN)
    sample = Pillow.fromarray(np.vstack(pictures[::12])[..., ::-1].copy())
    palette = sample.quantize(255, Pillow.Quantize.MAXCOVERAGE, kmeans=1)
    first, *rest = (
        Pillow.fromarray(picture[..., ::-1].copy()).quantize(palette=palette, dither=Pillow.Dither.NONE)
        for picture in pictures
    )
    first.save(path, save_all=True, append_images=rest, duration=[FRAME_MS] * len(rest) + [LAST_MS], loop=0)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.live_animation", description=__doc__)
    parser.add_argument("gif", type=Path)
    path, setup = parser.parse_args().gif, demo_setup()
    with Session(None, setup) as table, sync_playwright() as playwright:
        table.start(GameConfig("coin", 5, setup.pieces, (Team("red"), Team("blue")), "red"))
        follower = Follower(table)
        app = create_app(table, access=Access(), plugins=[live.plugin(follower)])
        with Server(app, listen("127.0.0.1", 0)) as server:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(
                viewport={"width": PAGE_PX[0], "height": PAGE_PX[1]}, reduced_motion="reduce"
            )
            page.goto(f"http://127.0.0.1:{server.port}/display")
            pictures = list(_pictures(table, follower, page))
            browser.close()
    _save(pictures, path)


if __name__ == "__main__":
    main()
