"""Fixtures and settings that all tests share."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from shotrock.threads import calm_thread_pools

calm_thread_pools()

# The same examples on every run. HYPOTHESIS_PROFILE=explore searches afresh, and for longer.
settings.register_profile(
    "quick", derandomize=True, max_examples=50, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.register_profile("explore", settings.get_profile("quick"), derandomize=False, max_examples=2000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

SHARED = Path(__file__).resolve().parents[2] / "shared"
CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
CHROMIUM_FLAGS = [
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


def lacking(what):
    """Skip the test, except in CI, where nothing may be skipped."""
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(f"CI needs {what}", pytrace=False)
    pytest.skip(f"needs {what}")


@pytest.fixture(scope="session")
def shared():
    """The labelled sets that lie beside the checkout."""
    if not (SHARED / "pictures").is_dir():
        lacking("the labelled sets in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def program():
    """A function that gives the path of a program which the test cannot do without."""
    return lambda name: shutil.which(name) or lacking(f"{name} on the PATH")


@pytest.fixture(scope="session")
def browser():
    """Headless Chromium, in which http://shotrock.test:PORT is this machine."""
    from playwright.sync_api import sync_playwright

    found = os.environ.get("SHOTROCK_CHROMIUM") or next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)
    with sync_playwright() as playwright:
        path = found or playwright.chromium.executable_path
        if not Path(path).is_file():
            lacking("Chromium, on the PATH or named by SHOTROCK_CHROMIUM")
        chromium = playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
        yield chromium
        chromium.close()
