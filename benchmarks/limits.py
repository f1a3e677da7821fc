"""What the largest pictures cost a server with a camera running, and how costs grow at ten times the size.

    python -m benchmarks.limits [pictures | growth]

One server measures the largest accepted picture of each kind, one after another, and records its end.
Times are the server's CPU time. Linux only. The exit status is 1 on a miss.
"""

import argparse
import io
import itertools
import math
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PIL import Image
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from benchmarks.history import TERMS, camera_play
from benchmarks.served import NEW_GAME, Served
from scorer.images.decode import max_pixels
from scorer.rules.events import Event, Started
from scorer.storage.codec import Entry
from scorer.storage.export import export_json
from scorer.storage.log import Record
from shotrock.demo_game import VIDEO

MAX_MB = 600
MAX_RATIO = 15  # of CPU time, for ten times the size
WARM_UP_S = 60  # of live play
PHOTO = Path(__file__).parents[1] / "sample_images" / "coin.jpg"
MAX_JPEG_PIXELS = 268_000_000  # the dearest: a larger one is decoded at an eighth of its size, not a quarter
QUICK_HEIC = {"format": "HEIF", "enc_params": {"preset": "ultrafast"}, "tile_size": 512}
# The mode, and how it is saved.
KINDS: dict[str, tuple[str, dict[str, Any]]] = {
    "JPEG": ("RGB", {"format": "JPEG"}),
    "progressive JPEG, 4:2:0": ("RGB", {"format": "JPEG", "progressive": True}),
    "progressive JPEG, 4:4:4": ("RGB", {"format": "JPEG", "progressive": True, "subsampling": 0}),
    "PNG": ("RGB", {"format": "PNG", "compress_level": 1}),
    "BMP": ("RGB", {"format": "BMP"}),
    "HEIC, as phones save it": ("RGB", QUICK_HEIC),
    "HEIC, 4:4:4 with alpha": ("RGBA", QUICK_HEIC | {"chroma": 444}),
    "AVIF, 4:4:4": ("RGB", {"format": "AVIF", "speed": 10, "subsampling": "4:4:4"}),
    "WebP": ("RGB", {"format": "WEBP", "method": 0}),
}


@dataclass
class Cost:
    before_mb: float
    peak_mb: float = 0.0
    cpu_s: float = 0.0


@contextmanager
def cost_of(server: Served) -> Iterator[Cost]:
    process = Path(f"/proc/{server.process.pid}")

    def peak_mb() -> float:
        return int(re.findall(r"VmHWM:\s+(\d+)", (process / "status").read_text())[0]) * 1024 / 1e6

    def cpu_s() -> float:
        return sum(map(int, (process / "stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")

    (process / "clear_refs").write_text("5")  # the peak starts again
    cost, start_s = Cost(peak_mb()), cpu_s()
    yield cost
    cost.peak_mb, cost.cpu_s = peak_mb(), cpu_s() - start_s


def photo(kind: str, pixels: float) -> bytes:
    mode, options = KINDS[kind]
    file, unit = io.BytesIO(), 2 * int(math.sqrt(pixels / 12) / 2)
    Image.open(PHOTO).convert(mode).resize((4 * unit, 3 * unit), Image.Resampling.BILINEAR).save(
        file, **options
    )
    return file.getvalue()


def largest(kind: str) -> tuple[bytes, float]:
    """The file's own length counts too, and is known only once it is made."""
    small = photo(kind, 1e6)
    pixels = min(max_pixels(small), MAX_JPEG_PIXELS, 99e6 / 3 if kind == "BMP" else math.inf)
    while (limit := max_pixels(content := photo(kind, pixels))) < pixels:
        pixels = 0.995 * limit
    return content, pixels


def asked(server: Served, method: str, path: str, body: object = None, mimetype: str | None = None) -> Any:
    status, answer = server.ask(method, path, body, mimetype)
    if status >= 400:
        raise RuntimeError(answer)
    return answer


def measure(server: Served, content: bytes) -> Any:
    boundary, form = encode_multipart({"photo": FileStorage(io.BytesIO(content), "photo")})
    return asked(server, "POST", "/measurements", form, f"multipart/form-data; boundary={boundary}")


def pictures(folder: Path) -> bool:
    files = {kind: largest(kind) for kind in KINDS}
    peaks_mb = []
    with Served(folder, flags=("--camera", str(VIDEO), "--board", str(VIDEO.with_suffix(".toml")))) as server:
        time.sleep(WARM_UP_S)
        game = asked(server, "POST", "/games", NEW_GAME | {"game": "coin"})
        print(f"{'':26}{'MP':>5}{'file':>8}{'before':>9}{'peak':>9}   (target: {MAX_MB} MB)")
        for kind, (content, pixels) in files.items():
            with cost_of(server) as cost:
                view = measure(server, content)
                end = {"end": view["end"], "measurement": view["id"], **view["score"]}
                # The camera may have scored that end meanwhile.
                server.ask("POST", f"/games/{game['id']}/ends", end)
            sizes_mb = len(content) / 1e6, cost.before_mb, cost.peak_mb
            print(f"{kind:26}{pixels / 1e6:5.0f}", *(f"{size:4.0f} MB " for size in sizes_mb), flush=True)
            peaks_mb.append(cost.peak_mb)
        print("the camera at the end:", asked(server, "GET", "/state")["live"]["sign"])
    return max(peaks_mb) < MAX_MB


def export_of(games: int, eight_ends: int) -> bytes:
    play = list(camera_play())
    events: list[Event] = [Started(replace(TERMS, ends=999))]
    for earlier, event in itertools.product(range(0, 8 * eight_ends, 8), play):
        events.append(replace(event, end=event.end + earlier))
    entries = [Entry("2026-01-01T20:00:00Z", event) for event in events]
    return b"".join(export_json((Record.of(str(number), entries) for number in range(games)), 1))


def send_export(server: Served, content: bytes) -> Any:
    return asked(server, "POST", "/import", content, "application/zip")


# What is sent at a size of 1 or 10, and how.
GROWTH: dict[str, tuple[Callable[[int], bytes], Callable[[Served, bytes], object]]] = {
    "import 10 games of 137 events": (lambda size: export_of(10, size), send_export),
    "import 20 camera games": (lambda size: export_of(20 * size, 1), send_export),
    "measure a JPEG of 12 MP": (lambda size: photo("JPEG", 12e6 * size), measure),
    "measure a PNG of 4 MP": (lambda size: photo("PNG", 4e6 * size), measure),
}


def growth(folder: Path) -> bool:
    print(f"{'':30}{'as it is':>18}{'ten times that':>18}   (target: {MAX_RATIO} times the time)")
    is_linear = True
    for name, (make, send) in GROWTH.items():
        costs = []
        for size in (1, 10):
            content = make(size)
            with Served(folder / f"{name} {size}") as server, cost_of(server) as cost:
                send(server, content)
            costs.append(cost)
        print(f"{name:30}", *(f"{c.cpu_s:6.2f} s {c.peak_mb - c.before_mb:+5.0f} MB" for c in costs))
        is_linear &= costs[1].cpu_s < MAX_RATIO * costs[0].cpu_s
    return is_linear


def main() -> None:
    parts = {"pictures": pictures, "growth": growth}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", nargs="?", choices=parts)
    chosen = parser.parse_args().part
    with tempfile.TemporaryDirectory() as root:
        met = [part(Path(root, name)) for name, part in parts.items() if chosen in (None, name)]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
