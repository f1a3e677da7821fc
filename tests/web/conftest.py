"""A table, its app, a real server and real pages."""

from contextlib import ExitStack

import pytest

from scorer.table import Table
from web import Access, create_app
from web.server import Server, listen

SIZES = {"phone": (390, 844), "tablet": (1180, 820), "upright": (820, 1180), "television": (1920, 1080)}
PATIENCE_MS = 30_000  # a busy machine is slow, and a passing test does not wait


@pytest.fixture
def table():
    with Table() as table:
        yield table


@pytest.fixture
def access():
    return Access()


@pytest.fixture
def app(table, access):
    return create_app(table, access=access)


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
def open_page(browser):
    """Opens an address on a screen of its own. A script error or a breach of the policy fails the test."""
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE_MS)
    contexts, faults = [], []

    def open_page(url, size="tablet", **options):
        width, height = SIZES.get(size, size)
        context = browser.new_context(
            viewport={"width": width, "height": height}, reduced_motion="reduce", **options
        )
        context.set_default_timeout(PATIENCE_MS)
        contexts.append(context)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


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
