"""The project as it is installed and started."""

import os
import platform
import shlex
import subprocess
import sys
import tomllib
from importlib.metadata import version
from pathlib import Path

import pytest
import typer
from packaging.requirements import Requirement
from typer.testing import CliRunner

import shotrock
from run import explain_pip
from shotrock.cli import app

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ["calibration", "firmware", "scorer", "shotrock", "web"]


def python(*arguments, **options):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **options)


def test_version():
    assert CliRunner().invoke(app, ["--version"]).stdout == f"shotrock {version('shotrock')}\n"
    assert shotrock.__version__ == version("shotrock")


def commands(group, path=()):
    for name, command in group.commands.items():
        yield from (
            commands(command, (*path, name)) if hasattr(command, "commands") else [((*path, name), command)]
        )


COMMANDS = dict(commands(typer.main.get_command(app)))


@pytest.mark.parametrize(("path", "command"), COMMANDS.items(), ids=map(" ".join, COMMANDS))
def test_every_commands_help_has_examples_with_flags_that_exist(path, command):
    text = CliRunner().invoke(app, [*path, "--help"]).stdout.partition("Examples:")[2]
    examples = [
        shlex.split(line) for line in text.splitlines() if line.strip().startswith(f"shotrock {path[0]}")
    ]
    flags = {flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts)}
    assert examples
    assert {word for words in examples for word in words if word.startswith("--")} <= flags


def test_starting_loads_nothing_heavy():
    heavy = "{'cv2', 'numpy', 'scipy', 'flask', 'pydantic', 'PIL', 'reportlab'}"
    done = python("-c", f"import sys, shotrock.cli; print(sorted({heavy} & set(sys.modules)))")
    assert done.stdout == "[]\n", done.stderr


@pytest.mark.parametrize("own", ["calibration.py", "web.py", "scorer/__init__.py"])
def test_a_users_own_module_that_shadows_ours_is_named(own, tmp_path):
    (tmp_path / own).parent.mkdir(exist_ok=True)
    (tmp_path / own).touch()
    last = python("-c", "import shotrock", cwd=tmp_path).stderr.splitlines()[-1]
    assert last.startswith("ImportError")
    assert f"{own} shadows it" in last


def test_a_plain_folder_of_the_same_name_shadows_nothing(tmp_path):
    (tmp_path / "calibration").mkdir()
    assert python("-c", "import shotrock", cwd=tmp_path).returncode == 0


@pytest.mark.parametrize("lock", ["run", "dev", "oldest", "train"])
def test_the_locks_satisfy_pyproject(lock):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    groups = {"run": [], "dev": ["test", "lint"], "oldest": ["test"], "train": ["train"]}[lock]
    needs = project["project"]["dependencies"] + [
        n for group in groups for n in project["dependency-groups"][group]
    ]
    pins = [Requirement(line) for line in (ROOT / "locks" / f"{lock}.txt").read_text().splitlines()]
    for need in map(Requirement, needs):
        if need.marker:
            continue  # the check of the wheels holds each platform's pins against these
        locked = [next(iter(pin.specifier)).version for pin in pins if pin.name == need.name.lower()]
        assert locked, f"{need.name} is not locked; run locks/update"
        assert all(each in need.specifier for each in locked), (
            f"{need} is locked at {locked}; run locks/update"
        )


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_elsewhere_it_is_whole_and_scores(source, program, tmp_path):
    git, site, offline = (
        program("git"),
        tmp_path / "site",
        ["--no-deps", "--no-build-isolation", "--no-index"],
    )
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    requirement = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        built = python("-m", "pip", "wheel", *offline, "--wheel-dir", tmp_path, ROOT)
        assert built.returncode == 0, built.stderr
        (requirement,) = tmp_path.glob("*.whl")
    installed = python("-m", "pip", "install", *offline, "--no-compile", "--target", site, requirement)
    assert installed.returncode == 0, installed.stderr

    listing = subprocess.check_output(
        [git, "ls-tree", "-r", "--name-only", "HEAD", *PACKAGES], cwd=ROOT, text=True
    )
    assert [
        name for name in listing.splitlines() if (ROOT / name).exists() and not (site / name).exists()
    ] == []

    elsewhere = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    assert python("-c", "import shotrock; print(shotrock.__file__)", **elsewhere).stdout.startswith(str(site))
    done = python(site / "bin/shotrock", "score", ROOT / "sample_images/coin.jpg", **elsewhere)
    assert done.stdout.startswith("Red scores 2"), done.stderr


def test_run_names_an_interpreter_that_will_not_do(tmp_path):
    environment = os.environ | {"PYTHON": "false", "SHOTROCK_VENV": str(tmp_path / "venv")}
    done = subprocess.run([ROOT / "run", "--version"], capture_output=True, text=True, env=environment)
    assert (done.returncode, done.stdout) == (1, "")
    assert "needs Python 3.11 or later" in done.stderr


@pytest.mark.parametrize(
    ("pip_said", "we_say"),
    [
        ("ERROR: No matching distribution found for scipy==9", "no ready-made scipy==9 for Python"),
        (
            "WARNING: Retrying (Retry(total=0))\nERROR: No matching distribution found for scipy==9",
            "internet",
        ),
        ("ERROR: No space left on device", "No space left on device"),
    ],
)
def test_run_tells_a_missing_wheel_from_a_missing_network(pip_said, we_say):
    assert we_say in explain_pip(pip_said)


def test_run_never_clears_a_folder_that_is_not_an_environment(tmp_path):
    (tmp_path / "thesis.txt").touch()
    environment = os.environ | {"PYTHON": sys.executable, "SHOTROCK_VENV": str(tmp_path)}
    done = subprocess.run([ROOT / "run", "--version"], capture_output=True, text=True, env=environment)
    assert "holds other files" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc gives threads heaps of their own")
@pytest.mark.parametrize(("chosen", "heaps"), [({}, 2), ({"MALLOC_ARENA_MAX": "4"}, 4)])
def test_many_threads_share_two_heaps_unless_the_user_chose_otherwise(chosen, heaps):
    script = """
import ctypes, threading
from shotrock.threads import calm_thread_pools
calm_thread_pools()
together = threading.Barrier(9)
for _ in range(8):
    threading.Thread(target=lambda: (bytearray(10_000), together.wait())).start()
together.wait()
ctypes.CDLL(None).malloc_stats()
"""
    plain = {name: value for name, value in os.environ.items() if name != "MALLOC_ARENA_MAX"}
    assert python("-c", script, env=plain | chosen).stderr.count("Arena ") == heaps
