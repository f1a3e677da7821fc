"""Runs shotrock from this copy of the repository, in an environment of its own that it makes from locks/.

    run                       serve the scoreboard, and open it in the browser
    run ARGS                  shotrock ARGS
    run test [PYTEST ARGS]    the tests; --oldest first runs them on the oldest supported libraries,
                              and --opencv-4 on the OpenCV that Intel Macs and Bookworm Pis get
    run lint                  ruff, mypy, import-linter and shellcheck
    run train FOLDER [ARGS]   fit every learned number again
    run prepare               install all that the tests need, PyTorch too
    run wheels                check that the lock installs on each supported system

`run` and `run.cmd` find a Python and start this. SHOTROCK_VENV names another folder for the environment.
"""

from __future__ import annotations

import hashlib
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent
MIN_PYTHON = (3, 11)
SUPPORTED = "64-bit Python 3.11 to 3.15 on x86 Windows, macOS 13 or later, and x86 or ARM Linux"
CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
TEST_PROGRAMS = {"git": "git", "shellcheck": "shellcheck", "systemd-analyze": "systemd"}  # and their packages


def say(message: str) -> None:
    print(f"run: {message}", file=sys.stderr, flush=True)


def stop(message: str) -> NoReturn:
    say(message)
    sys.exit(1)


def succeeds(*command: str | Path) -> bool:
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except OSError:
        return False


class Environment:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.programs = self.folder / ("Scripts" if os.name == "nt" else "bin")
        self.python = self.programs / ("python.exe" if os.name == "nt" else "python")

    def install(self, lock: str) -> None:
        """Install locks/LOCK.txt and shotrock itself, unless nothing has changed since the last time."""
        # An environment breaks when it is moved or its interpreter goes, and is then made again.
        origin = f"{self.folder} {sys.base_prefix} {sys.version_info[:2]}"
        if not (self._stamp("made") == origin and self.python.exists()):
            self._make()
            self._set_stamp("made", origin)
        sources = [ROOT / "pyproject.toml", *sorted(ROOT.glob("locks/*.txt"))]
        state = f"{ROOT} {hashlib.sha256(b''.join(path.read_bytes() for path in sources)).hexdigest()}"
        if self._stamp(lock) == state:
            return
        say("installing the libraries, which takes a minute or two, once")
        # Which GPU libraries PyTorch needs depends on its build, so that lock leaves them to pip.
        self._pip_install("-r", ROOT / "locks" / f"{lock}.txt", with_needs=lock == "train")
        if lock != "run":
            self._pip_install("-r", ROOT / "locks" / "source-only.txt")
        self._pip_install("--editable", ROOT)
        self._set_stamp(lock, state)
        if lock == "dev":  # which holds all of run.txt
            self._set_stamp("run", state)

    def overlay(self, lock: str) -> Path:
        """A folder with the libraries of locks/LOCK.txt, to put in front of the environment's own."""
        folder, pins = self.folder / lock, ROOT / "locks" / f"{lock}.txt"
        if self._stamp(lock) != pins.read_text("utf-8"):
            self._pip_install("--upgrade", "--target", folder, "-r", pins)
            self._set_stamp(lock, pins.read_text("utf-8"))
        return folder

    def call(self, *command: str | Path, folder: Path | None = None) -> int:
        path = os.pathsep.join([str(self.programs), os.environ.get("PATH", "")])
        program = shutil.which(str(command[0]), path=path)
        if program is None:
            say(f"{command[0]} is not installed.")
            return 1
        return subprocess.call([program, *command[1:]], cwd=folder, env={**os.environ, "PATH": path})

    def become(self, *arguments: str) -> NoReturn:
        """Hand over to this environment's Python, so that Ctrl-C and the exit status are its own."""
        os.environ["PATH"] = os.pathsep.join([str(self.programs), os.environ.get("PATH", "")])
        if os.name != "nt":
            os.execv(self.python, [str(self.python), *arguments])
        signal.signal(signal.SIGINT, lambda *_: None)  # Windows has no exec, and tells both processes
        sys.exit(subprocess.call([self.python, *arguments]))

    def _stamp(self, name: str) -> str | None:
        path = self.folder / f"stamp-{name}"
        return path.read_text("utf-8") if path.exists() else None

    def _set_stamp(self, name: str, text: str) -> None:
        (self.folder / f"stamp-{name}").write_text(text, "utf-8")

    def _make(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        if any(self.folder.iterdir()) and not (self.folder / "pyvenv.cfg").exists():
            stop(f"{self.folder} holds other files; name an empty folder.")
        say(f"making an environment in {self.folder}")
        make: list[str | Path] = [sys.executable, "-m", "venv", "--clear", self.folder]
        # Debian ships venv without pip, which the system's pip can supply.
        supply_pip: list[str | Path] = [
            sys.executable,
            "-m",
            "pip",
            "--python",
            self.python,
            "install",
            "pip",
        ]
        if not (succeeds(*make) or (succeeds(*make, "--without-pip") and succeeds(*supply_pip))):
            stop("could not make the environment; on Debian or Ubuntu, install python3-venv.")

    def _pip_install(self, *what: str | Path, with_needs: bool = False) -> None:
        options = ["--quiet", "--disable-pip-version-check", "--only-binary", ":all:", "--no-compile"]
        options += [] if with_needs else ["--no-deps"]
        command = [self.python, "-m", "pip", "install", *options, *what]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            stop(explain_pip(done.stderr))


def explain_pip(output: str) -> str:
    """pip ends with the same words for a missing network as for a missing wheel."""
    if re.search("Retrying|Could not fetch|timed out", output):
        return "the libraries could not be fetched; connect to the internet, then run this again."
    if missing := re.search(r"No matching distribution found for (\S+)", output):
        system = f"{platform.platform(terse=True)} ({platform.machine()}, {sys.maxsize.bit_length() + 1}-bit)"
        return (
            f"there is no ready-made {missing[1]} for Python {platform.python_version()} on {system}, "
            f"and shotrock compiles nothing. It installs with {SUPPORTED}."
        )
    return f"pip could not install the libraries:\n{output.strip()}"


def install_programs(packages: dict[str, str]) -> None:
    """With apt, and never asking for a password: a test whose program is absent says so."""
    missing = [package for program, package in packages.items() if not shutil.which(program)]
    if not missing:
        return
    if sys.platform == "linux" and shutil.which("apt-get"):
        apt = [*(["sudo", "-n"] if os.geteuid() else []), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
        say(f"installing {' '.join(missing)} with apt")
        succeeds(*apt, "update")
        if succeeds(*apt, "install", "-y", "--no-install-recommends", *missing):
            return
    say(f"could not install {' '.join(missing)}; what needs them cannot run.")


def has_chromium() -> bool:
    return bool(os.environ.get("SHOTROCK_CHROMIUM") or any(map(shutil.which, CHROMIUM_NAMES)))


def install_test_programs() -> None:
    install_programs(TEST_PROGRAMS if has_chromium() else {**TEST_PROGRAMS, "chromium": "chromium"})


def prepare(environment: Environment) -> NoReturn:
    with ThreadPoolExecutor() as meanwhile:
        programs = meanwhile.submit(install_test_programs)
        environment.install("dev")
        environment.install("train")
    programs.result()
    sys.exit()


def test(folder: Path, arguments: list[str]) -> NoReturn:
    lock = "dev"
    if arguments[:1] == ["--oldest"]:
        if sys.version_info[:2] != MIN_PYTHON:
            stop("the oldest libraries need Python 3.11; name it with PYTHON=/path/to/python.")
        lock, folder, arguments = "oldest", folder.with_name(f"{folder.name}-oldest"), arguments[1:]
    environment = Environment(folder)
    environment.install(lock)
    if arguments[:1] == ["--opencv-4"]:
        os.environ["PYTHONPATH"], arguments = str(environment.overlay("opencv-4")), arguments[1:]
    install_test_programs()
    if not has_chromium() and environment.call("playwright", "install", "chromium"):
        say("could not install Chromium.")
    os.chdir(ROOT)
    in_parallel = ["--numprocesses", "auto", "--maxprocesses", "4", "--dist", "loadfile"]
    environment.become("-m", "pytest", *(arguments or in_parallel))


def lint(environment: Environment) -> NoReturn:
    install_programs({"shellcheck": "shellcheck"})
    scripts = ["run", ".ci/run", "locks/update", *map(str, sorted(ROOT.glob("firmware/**/*.sh")))]
    commands = [
        ["ruff", "check", "."],
        ["ruff", "format", "--check", "."],
        ["mypy"],
        ["lint-imports", "--no-logo"],
        ["shellcheck", *scripts],
    ]
    statuses = [environment.call(*command, folder=ROOT) for command in commands]
    sys.exit(int(not new_scripts_pass() or any(statuses)))


def new_scripts_pass() -> bool:
    """Lints and type-checks the pages' scripts, but for those that are older than these checks."""
    older = (ROOT / "web/older-scripts.txt").read_text(encoding="utf-8").split()
    new = sorted({*ROOT.glob("web/static/**/*.js")} - {ROOT / name for name in older})
    unmarked = [path.name for path in new if not path.read_bytes().startswith(b"// @ts-check")]
    install_programs({"npm": "npm"})
    if unmarked or not (npm := shutil.which("npm")):
        say(f"{', '.join(unmarked)} must begin with // @ts-check." if unmarked else "lint needs npm.")
        return False
    types = ["--allowJs", "--noEmit", "--noImplicitAny", "--skipLibCheck", "--target", "es2022"]
    commands: list[list[object]] = [
        ["ci", "--silent", "--no-audit", "--ignore-scripts"],
        ["exec", "--", "eslint", *new],
        ["exec", "--", "tsc", *types, *new],
    ]
    return not any(subprocess.call([npm, *map(str, command)], cwd=ROOT) for command in commands)


def main(arguments: list[str]) -> NoReturn:
    if sys.version_info < MIN_PYTHON:
        stop(f"this needs Python 3.11 or later, and not {platform.python_version()}; python.org has it.")
    folder = Path(os.environ.get("SHOTROCK_VENV") or ROOT / ".venv")
    command = arguments[0] if arguments else None
    if command == "test":
        test(folder, arguments[1:])
    environment = Environment(folder)
    if command == "prepare":
        prepare(environment)
    environment.install("dev" if command in ("lint", "wheels") else "run")
    if command == "lint":
        lint(environment)
    if command == "train":
        environment.install("train")
        sys.exit(environment.call("python", "-m", "training", *arguments[1:], folder=ROOT))
    if command == "wheels":
        environment.become(str(ROOT / "locks" / "check_wheels.py"))
    # -P keeps the user's own web.py or scorer/ from shadowing ours.
    environment.become("-P", "-m", "shotrock", *(arguments or ["serve", "--open"]))


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        stop(f"{error}; copy shotrock to a folder of your own, and run it there.")
