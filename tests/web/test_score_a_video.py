"""Score a video, in a real browser."""

from playwright.sync_api import expect

from shotrock.demo_game import VIDEO

SCORING_MS = 120_000


def test_a_filmed_game_goes_into_history(open_page, url, session, serious_faults):
    page = open_page(f"{url}/history")
    page.locator("#video-file").set_input_files(VIDEO)
    expect(page.locator("#video-words")).to_have_text("The game is in History.", timeout=SCORING_MS)
    assert serious_faults(page) == []
    (game,) = (record.game for record in session.records())
    assert ([end.state for end in game.ends], session.snapshot.game) == (["final", "provisional"], None)
    expect(page.locator(f'#games a[href="/games/{game.id}"]')).to_be_visible()


def test_a_video_that_is_cancelled_leaves_nothing(open_page, url, session):
    page = open_page(f"{url}/history")
    page.locator("#video-file").set_input_files(VIDEO)
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#video-words")).to_have_text("Cancelled. Nothing was saved.", timeout=SCORING_MS)
    assert session.history(5) == []


def test_a_file_that_is_no_video_is_refused_by_name(open_page, url):
    page = open_page(f"{url}/history")
    page.locator("#video-file").set_input_files(
        {"name": "a.mp4", "mimeType": "video/mp4", "buffer": b"#EXTM3U"}
    )
    expect(page.locator("#video-words")).to_contain_text("That is not a video")
