"""Fixtures and settings that all tests share."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from benchmarks.chromium import chromium_path, launch_chromium
from shotrock.threads import calm_thread_pools

calm_thread_pools()

# The same examples on every run. HYPOTHESIS_PROFILE=explore searches afresh, and for longer.
settings.register_profile(
    "quick", derandomize=True, max_examples=50, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.register_profile("explore", settings.get_profile("quick"), derandomize=False, max_examples=2000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_collection_modifyitems(config, items):
    """The labelled sets cannot be installed, so a clone without them has fewer tests, in CI too."""
    if not (SHARED / "pictures").is_dir():
        config.hook.pytest_deselected(items=[item for item in items if "shared" in item.fixturenames])
        items[:] = [item for item in items if "shared" not in item.fixturenames]


def pytest_terminal_summary(terminalreporter):
    if not (SHARED / "pictures").is_dir():
        terminalreporter.write_line("There is no ../shared, so the tests of its labelled sets were left out.")


def lacking(what):
    """Skip the test, except in CI, which can install every program."""
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(f"CI needs {what}", pytrace=False)
    pytest.skip(f"needs {what}")


@pytest.fixture(scope="session")
def shared():
    """The labelled sets that lie beside the checkout."""
    return SHARED


@pytest.fixture(scope="session")
def program():
    """A function that gives the path of a program which the test cannot do without."""
    return lambda name: shutil.which(name) or lacking(f"{name} on the PATH")


@pytest.fixture(scope="session")
def playwright():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="session")
def chromium(playwright):
    if not Path(chromium_path(playwright.chromium)).is_file():
        lacking("Chromium, on the PATH or named by SHOTROCK_CHROMIUM")
    return playwright.chromium


@pytest.fixture(scope="session")
def browser(chromium):
    """Headless Chromium, in which http://shotrock.test:PORT is this machine."""
    with launch_chromium(chromium) as browser:
        yield browser
