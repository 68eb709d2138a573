"""The page in headless Chromium, as a test drives it."""

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from bench.browser import chromium, set_screen

# What a person would have to scroll to, or could not hit with a finger.
OUT_OF_REACH = """
return [...document.querySelectorAll("#panel button, nav button")].filter((button) => {
  const { x, y, width, height } = button.getBoundingClientRect();
  const hits = (dy) => button.contains(document.elementFromPoint(x + width / 2, y + dy));
  return button.offsetParent && (Math.min(width, height) < 43.9 || !hits(2) || !hits(height - 2));
}).map((button) => button.textContent);
"""


class Page:
    def __init__(self, browser, server, image=None):
        self.browser, self.server = browser, server
        browser.get(server.link)
        self.until(lambda: self.find("#welcome").is_displayed())
        if image:
            self.find("#file").send_keys(str(image))
            self.until(lambda: self.all("#title"))

    def until(self, condition):
        return WebDriverWait(self.browser, 60, 0.02).until(lambda _: condition())

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def find(self, selector):
        return self.until(lambda: self.all(selector))[0]

    def state(self):
        return self.server.api("GET", f"cases/{self.browser.current_url.split('#')[1]}")

    def turn(self, act):
        """Does something that replaces the question on screen, and waits until it has."""
        title = self.find("#title")
        act()
        self.until(lambda: self.all("#title") != [title])

    def click(self, selector):
        self.turn(self.find(selector).click)

    def type(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def choose(self, place):
        """Answers with one option, and gives the reply that would tell `ask --json` the same."""
        tile = self.all(".tile")[place]
        reply = {"answer": [tile.get_attribute("value")]}
        submits = self.all("#submit, #probably")
        if self.all("#probably"):
            reply["certainty"] = "probably"
        self.turn(lambda: [button.click() for button in (tile, *submits)])
        return reply


@pytest.fixture(scope="session")
def chrome():
    with chromium() as browser:
        yield browser


@pytest.fixture
def browser(chrome):
    set_screen(chrome, 800, 480)
    yield chrome
    chrome.get("about:blank")
    assert [entry for entry in chrome.get_log("browser") if entry["source"] != "network"] == []
