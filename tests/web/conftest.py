"""A session, its app, a real server and real pages."""

import os
import re
import shutil
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest

from scorer.config import TableConfig
from scorer.images.decode import read_picture
from scorer.rules.ruleset import TABLE
from scorer.scoring.decide import score_position
from scorer.scoring.pipeline import score_picture
from scorer.session import Session
from scorer.session.evidence import Reading
from tests.web.network import Network
from web import Access, create_app
from web.server import Server, listen

SIZES = {"phone": (390, 844), "tablet": (1180, 820), "upright": (820, 1180), "television": (1920, 1080)}
FIREFOX_PREFS = {
    "network.dns.localDomains": "shotrock.test",
    "network.proxy.type": 0,
    "ui.prefersReducedMotion": 1,
}
# Firefox reports these as script errors: a lost event stream, and the empty style that a screenshot injects.
FIREFOX_NOISE = re.compile("establish a connection|sha256-YjaKGiklmzC6wjXA513HAMmzus8VE61XCOT")
PATIENCE_MS = 30_000  # a busy machine is slow, and a passing test does not wait


@pytest.fixture
def session():
    with Session() as session:
        yield session


@pytest.fixture(scope="session")
def close_reading():
    """A photo of a close measure, and what was made of it, with its orange stones playing for red."""
    setup = replace(TableConfig.for_game(TABLE), teams=("orange", "blue"), pieces=4, house_mm=200)
    picture = read_picture((Path(__file__).parents[2] / "sample_images" / "measure.jpg").read_bytes())
    seen, setup = score_picture(picture, setup).position, replace(setup, teams=("red", "blue"))
    pieces = tuple(replace(piece, colour=piece.colour.replace("orange", "red")) for piece in seen.pieces)
    return Reading(score_position(replace(seen, teams=setup.teams, pieces=pieces), setup), setup, picture)


@pytest.fixture
def access():
    return Access()


@pytest.fixture
def app(session, access):
    return create_app(session, access=access)


@pytest.fixture
def client(app):
    """Requests from the machine itself."""
    return app.test_client()


@pytest.fixture
def serve():
    """Serves an app until the test ends, and gives its address under a name that is not localhost."""
    with ExitStack() as servers:
        yield (
            lambda app: (
                f"http://shotrock.test:{servers.enter_context(Server(app, listen('127.0.0.1', 0))).port}"
            )
        )


@pytest.fixture
def network(app):
    """What lies between the app and its screens: perfect, until the test says otherwise."""
    app.wsgi_app = network = Network(app.wsgi_app)
    yield network
    network.is_open.set()


@pytest.fixture
def url(serve, app):
    return serve(app)


@pytest.fixture(scope="session")
def browser(request, playwright, program):
    """Chromium, or with SHOTROCK_BROWSER=firefox an ordinary Firefox, driven over WebDriver BiDi.

    Firefox needs Playwright 1.60: 1.66 sends a command that Firefox 157 does not know.
    """
    if os.environ.get("SHOTROCK_BROWSER") != "firefox":
        yield request.getfixturevalue("browser")
        return
    path, launch = shutil.which("firefox-esr") or program("firefox"), playwright.firefox.launch
    with launch(channel="moz-firefox", executable_path=path, firefox_user_prefs=FIREFOX_PREFS) as firefox:
        yield firefox


@pytest.fixture
def open_page(browser):
    """Opens an address on a screen of its own. A script error or a breach of the policy fails the test.

    New controls take taps at once, unless `guards_taps` asks for the wait that players get.
    """
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE_MS)
    contexts, faults = [], []

    def open_page(url, size="tablet", *, guards_taps=False, **options):
        width, height = SIZES.get(size, size)
        context = browser.new_context(
            viewport={"width": width, "height": height}, reduced_motion="reduce", **options
        )
        context.set_default_timeout(PATIENCE_MS)
        contexts.append(context)
        if not guards_taps:
            context.add_init_script("try { localStorage.setItem('shotrock.fresh-ms', '0') } catch {}")
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not [fault for fault in faults if not FIREFOX_NOISE.search(fault)]


@pytest.fixture(scope="session")
def serious_faults():
    """What axe-core finds serious or critical on a page as it stands."""
    from axe_playwright_python.sync_playwright import Axe

    def serious_faults(page):
        found = Axe().run(page).response["violations"]
        return [
            (fault["id"], node["html"][:200])
            for fault in found
            if fault["impact"] in ("serious", "critical")
            for node in fault["nodes"]
        ]

    return serious_faults
