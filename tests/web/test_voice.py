"""The voice, in a browser that is made to behave as iOS does."""

from playwright.sync_api import expect

from scorer.rules.events import EndScored
from tests.playing import RED, terms

SILENT_UNTIL_TAPPED = """
localStorage["shotrock.voice"] = "true";
window.heard = [];
let isUnlocked = false;
speechSynthesis.speak = (words) => {
  isUnlocked ||= window.event?.type === "click";
  if (isUnlocked) heard.push(words.text);
};
"""


def test_the_television_asks_for_the_tap_that_its_voice_needs(serve, app, open_page, session):
    game = session.start(terms())
    page = open_page(f"{serve(app)}/display", "television")
    page.add_init_script(SILENT_UNTIL_TAPPED)
    page.reload()
    page.get_by_role("button", name="Tap to switch the voice on").click()
    expect(page.locator("#voice-tap")).to_have_count(0)
    session.apply(game.id, EndScored(1, RED, 2))
    page.wait_for_function("() => heard.some((text) => text.includes('2'))")
