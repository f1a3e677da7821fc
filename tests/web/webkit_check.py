"""The pages in WebKitGTK, which has the engine of Safari. Selenium drives it, since Playwright cannot.

xvfb-run pytest tests/web/webkit_check.py      # needs WebKitWebDriver: Debian's webkit2gtk-driver
"""

import pytest
from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from scorer.rules import events as e
from tests.playing import RED, seen_shots, terms
from tests.web.random_play import RandomPlay


class Screen:
    def __init__(self, driver):
        self.driver = driver
        # Until a new control takes taps, WebDriver finds that something else would get the click.
        self._wait = WebDriverWait(driver, 120, 0.2, [WebDriverException])

    def until(self, expression):
        return self._wait.until(lambda driver: driver.execute_script(f"return {expression}"), expression)

    def shows(self, *words):
        for each in words:
            self.until(f"document.body.textContent.includes({each!r})")

    def find(self, name):
        within = "//dialog[last()]" if self.driver.find_elements(By.TAG_NAME, "dialog") else ""
        named = (
            f'[@aria-label="{name}" or normalize-space()="{name}"][not(@data-fresh or @aria-disabled="true")]'
        )
        return self.driver.find_element(
            By.XPATH, f"{within}//*[self::a or self::button or self::summary or self::input]{named}"
        )

    def tap(self, *names):
        for name in names:
            self._wait.until(lambda _, name=name: self.find(name).click() is None, name)


@pytest.fixture
def open_screen(url, program):
    drivers = []

    def open_screen(path, width=1000):
        service = webdriver.WebKitGTKService(program("WebKitWebDriver"))
        drivers.append(webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service))
        drivers[-1].set_window_size(width, 900)
        drivers[-1].get(url.replace("shotrock.test", "127.0.0.1") + path)
        return Screen(drivers[-1])

    yield open_screen
    for driver in drivers:
        driver.quit()


def test_a_game_and_every_page_about_it(open_screen, session, close_reading):
    session.start(terms("table", ends=2, players=(("Ann",), ("Bo",))))
    screen = open_screen("/")
    screen.tap("More", "New game", "Start a new game", "Ann to start")
    screen.until("!document.querySelector('dialog')")
    game = session.snapshot.game
    session.apply(game.id, *seen_shots(1, (0.3, 0), (0.1, 0, 1)))
    session.score_end(game.id, e.EndScored(1, RED, 1, by="camera"), close_reading)
    screen.shows("End 2 of 2")
    screen.tap("2 for Bo")
    screen.shows("Game to Bo, 2 to 1.", "Shot of the game")
    screen.tap("Save as a picture")
    screen.until("document.querySelector('dialog img')?.naturalWidth === 1080")

    screen.tap("Close", "See end 1")
    screen.until("document.querySelector('.annotated .number')")
    screen.tap("Previous shot")
    screen.shows("Shot 1, Ann.")
    screen.tap("Play")
    screen.shows("1 lying for Bo.")
    screen.tap("That was wrong")
    screen.until("document.querySelector('.frames img')?.naturalWidth")
    screen.tap("Close", "The game", "Ann")
    screen.shows("The camera followed 1 shot.", "Head to head")
    screen.tap("Menu", "History")
    screen.until("document.querySelectorAll('.past').length === 2")


def test_random_taps_on_two_screens_over_a_bad_network(network, open_screen, session):
    play = RandomPlay(session, network, seed=0)
    screens = [open_screen("/", width) for width in (500, 1000)]
    for number, screen in enumerate(screens):
        screen.driver.execute_script(play.script(number))
    play.check([screen.until("window.played") for screen in screens])
    for screen in screens:
        screen.until(play.screen_agrees())
