"""Short ways to use a page in a test."""

from playwright.sync_api import expect


def button(page, name):
    """The button of that name, in the dialog if one is open."""
    within = page.locator("body:not(:has(dialog[open])), dialog[open]:last-of-type")
    return within.get_by_role("button", name=name, exact=True)


def tap(page, *names):
    for name in names:
        button(page, name).click()


def totals(page):
    return expect(page.locator(".total text"))


def fits_its_width(page):
    return page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")


def downloaded(download):
    """The saved file, which Firefox keeps under its own name."""
    path = download.value.path()
    return path if path.exists() else path.with_name(download.value.suggested_filename)
