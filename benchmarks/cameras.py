"""Plays the first end of a video through a phone's page, or as an MJPEG stream, in real time.

    python -m benchmarks.cameras VIDEO [phone] [cut] [slow] [mjpeg]

The truth lies beside the video, as JSON. `cut` takes the Wi-Fi away for 10 s in mid-end, and `slow` holds it
to 5 Mbit/s. Each way must give the true end, as final, and `phone` a median of under 1 s from a piece's rest
to its shot on the tablet. It needs Chromium and ffmpeg, and an otherwise idle machine.
"""

import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Page, ViewportSize, sync_playwright

from benchmarks.chromium import launch_chromium, scan
from benchmarks.network import Link, MjpegServer
from benchmarks.served import Served

WAYS = ("phone", "cut", "slow", "mjpeg")
FPS = 15
CUT_S = 10.0
SLOW_BITS_PER_S = 5e6
MAX_MEDIAN_DELAY_S = 1.0
CLEARING_S = 15.0  # of video after the end's last rest
PATIENCE_MS = 120_000
LOGIN = "user:secret"
TABLET: ViewportSize = {"width": 1180, "height": 820}
PHONE: ViewportSize = {"width": 390, "height": 844}

NOTE_SHOTS = """async () => {
  const { onState } = await import("/static/shared/api.js");
  window.shotsS = [];
  onState(({ game }) => {
    while (shotsS.length < (game.ends[0] ?? game).shots) shotsS.push(Date.now() / 1000);
  });
}"""
# The browser's camera slips when the machine is busy, so its frames are counted.
NOTE_FRAMES = """() => {
  window.framesS = [];
  setInterval(() => {
    const count = document.querySelector("video").srcObject?.getVideoTracks()[0].stats.totalFrames;
    while (framesS.length < count) framesS.push(Date.now() / 1000);
  }, 20);
}"""


@dataclass(frozen=True)
class Case:
    video: Path
    truth: dict[str, Any]

    @property
    def rests_s(self) -> list[float]:
        return [rest["at_s"] for rest in self.truth["rests"] if rest["end"] == 1]

    @property
    def seconds(self) -> float:
        return self.rests_s[-1] + CLEARING_S

    def convert(self, target: Path, *options: str) -> None:
        clip = ["-t", str(self.seconds), "-r", str(FPS), *options]
        subprocess.run(["ffmpeg", "-v", "error", "-i", self.video, *clip, target], check=True)

    def start_game(self, server: Served) -> None:
        game = {name: self.truth[name] for name in ("game", "pieces")}
        teams = [{"colour": colour} for colour in self.truth["colours"]]
        first = self.truth["ends"][0]["first"]
        status, answer = server.ask("POST", "/games", game | {"ends": 8, "teams": teams, "first": first})
        assert status == 201, answer


@dataclass(frozen=True)
class Outcome:
    end: dict[str, Any]
    delays_s: list[float]
    remark: str = ""


def first_end(case: Case, server: Served, tablet: Page, each_moment: Callable[[], None]) -> dict[str, Any]:
    """Empty if it is never recorded."""
    deadline_s = time.monotonic() + 2 * case.seconds
    while time.monotonic() < deadline_s:
        each_moment()
        tablet.wait_for_timeout(250)
        if ends := server.ask("GET", "/state")[1]["game"]["ends"]:
            return dict(ends[0])
    return {}


def delays_s(case: Case, tablet: Page, frames_s: list[float]) -> list[float]:
    rests_s = [frames_s[frame] for at_s in case.rests_s if (frame := round(at_s * FPS)) < len(frames_s)]
    return [shot_s - rest_s for shot_s, rest_s in zip(tablet.evaluate("shotsS"), rests_s, strict=False)]


def through_phone(case: Case, way: str, browser: Browser, folder: Path, stack: ExitStack) -> Outcome:
    server = stack.enter_context(Served(folder, flags=()))
    case.start_game(server)
    tablet = stack.enter_context(browser.new_page(viewport=TABLET, reduced_motion="reduce"))
    phone = stack.enter_context(browser.new_page(viewport=PHONE, permissions=["camera"]))
    for page in (tablet, phone):
        page.set_default_timeout(PATIENCE_MS)
    tablet.goto(f"http://shotrock.test:{server.port}")
    tablet.get_by_role("button", name="Menu").click()
    tablet.get_by_role("dialog").get_by_role("link", name="Use a phone as the camera").click(delay=500)
    phone.goto(scan(tablet.get_by_role("img", name="The code")))
    tablet.goto(f"http://shotrock.test:{server.port}")
    tablet.evaluate(NOTE_SHOTS)

    onward = phone.get_by_role("link", name="Continue")
    https_port = urlsplit(onward.get_attribute("href") or "").port or 443
    link = stack.enter_context(Link(https_port, SLOW_BITS_PER_S if way == "slow" else math.inf))
    onward.evaluate("(link, port) => (link.port = port)", link.port)
    onward.click()
    phone.locator("#details-button").click()  # the browser's own warning
    phone.locator("#proceed-link").click()
    phone.wait_for_url("https://**/camera")
    phone.evaluate(NOTE_FRAMES)
    phone.get_by_role("button", name="Start the camera").click(delay=500)
    cut_s = time.monotonic() + (case.rests_s[0] + case.rests_s[-1] - CUT_S) / 2

    def cut_in_mid_end() -> None:
        link.cut() if way == "cut" and 0 <= time.monotonic() - cut_s < CUT_S else link.restore()

    end = first_end(case, server, tablet, cut_in_mid_end)
    frames_s = phone.evaluate("framesS")
    remark = f"{link.passed_bytes * 8e-6 / (frames_s[-1] - frames_s[0]):.1f} Mbit/s"
    return Outcome(end, delays_s(case, tablet, frames_s), remark)


def through_stream(case: Case, jpegs: Path, browser: Browser, folder: Path, stack: ExitStack) -> Outcome:
    paths = sorted(jpegs.iterdir())
    frames_s: list[float] = []
    is_playing = False

    def frames() -> Iterator[bytes]:
        """The first frame, until the players are ready."""
        due_s = time.monotonic()
        while True:
            due_s += 1 / FPS
            time.sleep(max(0.0, due_s - time.monotonic()))
            if is_playing:
                frames_s.append(time.time())
            yield paths[min(len(frames_s), len(paths) - 1)].read_bytes()

    stream = stack.enter_context(MjpegServer(frames, LOGIN))
    address = f"http://{LOGIN}@127.0.0.1:{stream.port}/video"
    server = stack.enter_context(Served(folder, flags=("--camera", address)))
    case.start_game(server)
    tablet = stack.enter_context(browser.new_page(viewport=TABLET, reduced_motion="reduce"))
    tablet.goto(f"http://shotrock.test:{server.port}")
    tablet.evaluate(NOTE_SHOTS)
    tablet.wait_for_selector("#live[data-sign=ready]", timeout=PATIENCE_MS)
    is_playing = True
    return Outcome(first_end(case, server, tablet, lambda: None), delays_s(case, tablet, frames_s))


def report(case: Case, way: str, outcome: Outcome) -> bool:
    wanted = {name: case.truth["ends"][0][name] for name in ("team", "points")} | {"state": "final"}
    got = {name: outcome.end.get(name) for name in (*wanted, "shots")}
    median_s = statistics.median(outcome.delays_s or [math.inf])
    holds = wanted.items() <= got.items() and (way != "phone" or median_s < MAX_MEDIAN_DELAY_S)
    delays = " ".join(f"{delay_s:.2f}" for delay_s in outcome.delays_s)
    print(f"{way:6}{'ok' if holds else 'MISSED':7}{got} {outcome.remark}")
    print(f"{'':13}rest to tablet: median {median_s:.2f} s, of {delays}", flush=True)
    return holds


def main(arguments: list[str]) -> int:
    if not arguments or set(arguments[1:]) - set(WAYS):
        sys.exit(__doc__)
    video, ways, held = Path(arguments[0]), arguments[1:] or WAYS, []
    case = Case(video, json.loads(video.with_suffix(".json").read_text()))
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        scratch = Path(name)
        camera, jpegs = scratch / "camera.y4m", scratch / "jpegs"
        if set(ways) - {"mjpeg"}:
            case.convert(camera, "-pix_fmt", "yuv420p")
        if "mjpeg" in ways:
            jpegs.mkdir()
            case.convert(jpegs / "%05d.jpg", "-q:v", "4")
        for way in ways:
            with launch_chromium(playwright.chromium, camera) as browser, ExitStack() as stack:
                if way == "mjpeg":
                    outcome = through_stream(case, jpegs, browser, scratch / way, stack)
                else:
                    outcome = through_phone(case, way, browser, scratch / way, stack)
            held.append(report(case, way, outcome))
    return int(not all(held))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
