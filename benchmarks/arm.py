"""Runs shotrock on emulated ARM: sudo python -m benchmarks.arm FOLDER [--release bookworm]

For each release it builds a Debian aarch64 root in FOLDER, runs the installer there on the last commit,
scores the samples, replays the demo and serves a page. The calls must equal this machine's. Roots are kept.

It needs Debian's mmdebstrap and qemu-user-static. Emulation says nothing about speed.
"""

import argparse
import json
import shutil
import ssl
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.served import NEW_GAME, SHOTROCK, Served

PROJECT = Path(__file__).parents[1]
RELEASES = ("bookworm", "trixie")
SOURCE, CERTIFICATES = "srv/shotrock", "srv/certificates.crt"  # within a root
SAMPLES = sorted(str(path.relative_to(PROJECT)) for path in PROJECT.glob("sample_images/*.jpg"))
JOBS = {"samples": ["score", *SAMPLES, "--json"], "demo": ["replay", "shotrock/demo/game.mp4", "--json"]}
VERSIONS = (
    "import cv2, numpy, platform as p;"
    "print(p.machine(), 'Python', p.python_version(), 'numpy', numpy.__version__, 'OpenCV', cv2.__version__)"
)


def build(root: Path, release: str) -> None:
    if not root.exists():
        draft = root.with_suffix(".unfinished")
        shutil.rmtree(draft, ignore_errors=True)
        options = ["--architectures=arm64", "--variant=apt", "--include=systemd,python3,passwd"]
        subprocess.run(["mmdebstrap", *options, release, draft], check=True)
        draft.rename(root)
    shutil.rmtree(root / SOURCE, ignore_errors=True)
    archive = subprocess.check_output(["git", "archive", f"--prefix={SOURCE}/", "HEAD"], cwd=PROJECT)
    subprocess.run(["tar", "-x", "-C", root], input=archive, check=True)
    shutil.copy(ssl.get_default_verify_paths().cafile, root / CERTIFICATES)


def inside(root: Path) -> list[str]:
    """Runs the command that follows it in the root. No mount or process outlasts that command."""
    mount = (
        f'mount --bind "$0" "$0" && mount -t proc proc "$0/proc" && exec chroot "$0" env -C /{SOURCE} "$@"'
    )
    variables = ["PATH=/usr/local/bin:/usr/sbin:/usr/bin", "LANG=C.UTF-8", f"PIP_CERT=/{CERTIFICATES}"]
    return [
        "env",
        "-i",
        *variables,
        "unshare",
        "--mount",
        "--pid",
        "--kill-child",
        "sh",
        "-c",
        mount,
        str(root),
    ]


def answers(program: Sequence[str], job: str) -> list[Any]:
    done = subprocess.run([*program, *JOBS[job]], cwd=PROJECT, stdout=subprocess.PIPE, text=True, check=True)
    return [*map(json.loads, done.stdout.splitlines())]


def call_of(answer: dict[str, Any]) -> object:
    """Without what the last digits of a measurement decide: its figure, and which way a dead heat leans."""
    if "ends" in answer:
        ends = [end | {"team": None} if end.get("reason") == "too_close" else end for end in answer["ends"]]
        return ends, answer["calls"], [shot["team"] for shot in answer["shots"]]
    pieces = [(piece["colour"], piece["in_play"], piece["counts"]) for piece in answer["pieces"]]
    return answer["status"], answer["game"], answer["score"], pieces


def serves(program: Sequence[str]) -> bool:
    with Served(Path("/var/lib/shotrock"), program=program) as served:
        status, _ = served.ask("POST", "/games", NEW_GAME)
        connection = served.connect()
        connection.request("GET", "/basic")
        return status == 201 and b"Blank end" in connection.getresponse().read()


def passes(root: Path, release: str) -> bool:
    build(root, release)
    subprocess.run([*inside(root), "bash", "firmware/install.sh"], check=True)
    subprocess.run([*inside(root), "/opt/shotrock/current/bin/python", "-c", VERSIONS], check=True)
    program, checks = [*inside(root), "runuser", "-u", "shotrock", "--", "shotrock"], {}
    for job in JOBS:
        ours, theirs = answers(SHOTROCK, job), answers(program, job)
        checks[job] = bool(ours) and [*map(call_of, ours)] == [*map(call_of, theirs)]
        if not checks[job]:
            print(f"here: {[*map(call_of, ours)]}\nARM:  {[*map(call_of, theirs)]}")
    checks["page"] = serves(program)
    print(f"{release}:", ", ".join(f"{name} {'pass' if ok else 'FAIL'}" for name, ok in checks.items()))
    return all(checks.values())


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.arm", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--release", choices=RELEASES, action="append")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    results = [passes(options.folder.resolve() / name, name) for name in options.release or RELEASES]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
