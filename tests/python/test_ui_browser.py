"""hunch-ui's page in headless Chromium (./check browser)."""

import base64
import json
import re
import shlex

import pytest
from radiographs import radiograph, save, torso
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait
from served import MARKUP

from bench.browser import chromium, set_screen

pytestmark = pytest.mark.browser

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


@pytest.fixture(scope="module")
def chrome():
    with chromium() as browser:
        yield browser


@pytest.fixture
def browser(chrome):
    set_screen(chrome, 800, 480)
    yield chrome
    chrome.get("about:blank")
    assert [entry for entry in chrome.get_log("browser") if entry["source"] != "network"] == []


@pytest.fixture(params=["bird", "radiograph"])
def subject(request, birds_model, crow):
    """A shipped model, an image, and a correction."""
    if request.param == "bird":
        return birds_model, crow, "wing_color", "none"
    image = request.getfixturevalue("data") / "dicom/RG1_J2KI.dcm"
    return request.getfixturevalue("chest_model"), image, "hernia", "no"


def test_clicking_through_a_case_gives_what_ask_does(hunch, browser, serve, subject):
    model, image, corrected, value = subject
    page = Page(browser, serve(model), image)
    page.find("#show-concepts").click()
    page.click(f".concept[value={corrected}]")
    page.find(".tile.none" if value == "none" else f".tile[value={value}]").click()
    page.click("#submit")

    asked, replies = [], []

    def step(act):
        asked.append(page.find("#title").text)
        replies.append(act())

    step(lambda: page.choose(0))
    step(lambda: page.click("#undo") or {"undo": True})
    step(lambda: page.click("#cannot-tell") or {"answer": None})
    browser.refresh()
    while page.find("#title") and page.all(".tile"):
        step(lambda: page.choose(1))
    page.find("#case-id").send_keys("A-1")
    page.click("#save")

    flags = ["--set", f"{corrected}={value}", "--record", page.server.records, "--case", "A-1"]
    lines = "".join(json.dumps(reply) + "\n" for reply in replies)
    *questions, result = hunch.json_lines("ask", model, image, *flags, stdin=lines)
    assert [question["text"] for question in questions] == asked
    ours, theirs = page.server.saved()
    assert ours | {"time": None} == theirs | {"time": None}
    shown = result.get("decision", result["label"])
    assert page.find("#title").text.lower() == shown.lower()
    assert page.find("#picture").get_property("naturalWidth") > 0

    page.find("#show-report").click()
    assert "A-1" in page.find("#paper").text
    pdf = base64.b64decode(browser.execute_cdp_cmd("Page.printToPDF", {})["data"])
    assert len(re.findall(rb"/Type /Page\b", pdf)) == 1


@pytest.mark.parametrize("screen", [(800, 480), (390, 844), (1920, 1080)], ids=str)
def test_every_question_fits_without_scrolling(browser, serve, subject, tmp_path, screen):
    model, image, *_ = subject
    (tmp_path / "all.yaml").write_text("budget: 100")
    set_screen(browser, *screen)
    page = Page(browser, serve(model, "--policy", "all.yaml", "--capture", "true"), image)
    for _ in page.server.api("GET", "model")["questions"]:
        assert browser.execute_script(OUT_OF_REACH) == [], page.find("#title").text
        page.turn(lambda: page.type("c"))
    assert browser.execute_script(OUT_OF_REACH) == []
    assert page.all("#save")


def test_the_keyboard_alone_does_a_whole_case(browser, serve, tiny_model, crow):
    page = Page(browser, serve(tiny_model, "--capture", f"cat {shlex.quote(str(crow))}"))
    page.type("s")
    page.find("#title")
    page.turn(lambda: page.type("b", Keys.LEFT, Keys.ENTER))
    assert page.state()["image"]["region"]
    page.turn(lambda: page.type("c"))
    page.turn(lambda: page.type("u"))
    for _ in range(2):
        keys = ["y"] if "Crest" in page.find("#title").text else ["1", "3", Keys.ENTER]
        page.turn(lambda keys=keys: page.type(*keys))
    page.turn(lambda: page.type("e", Keys.TAB, Keys.TAB, Keys.ENTER))
    page.turn(lambda: page.type("n", Keys.ENTER))
    page.turn(lambda: page.type(Keys.TAB, "sub 1", Keys.ENTER))
    (record,) = page.server.saved()
    assert record["case"] == "sub 1"
    assert {(step["question"], step["source"], *step["answer"]) for step in record["steps"]} == {
        ("wing_color", "asked", "brown", "black"),
        ("crest", "asked", "yes"),
        ("crest", "set", "no"),
    }


def test_a_drawn_box_is_the_region_under_it(browser, serve, tiny_model, crow):
    page = Page(browser, serve(tiny_model), crow)
    page.find("#edit-box").click()
    shown = page.find("#picture").rect
    drag = ActionChains(browser).move_to_element_with_offset(
        page.find("#picture"), int(-0.45 * shown["width"]), 0
    )
    drag.click_and_hold().move_by_offset(shown["width"] // 2, shown["height"] // 4)
    drag.release().perform()
    page.click("#use-box")
    image = page.state()["image"]
    width, height = image["width"], image["height"]
    expected = [0.05 * width, height / 2, width / 2, height / 4]
    assert image["region"] == pytest.approx(expected, abs=2 * width / shown["width"])


def test_markup_in_any_name_stays_text(browser, serve, marked_up_model, crow, tmp_path):
    image = tmp_path / MARKUP
    image.write_bytes(crow.read_bytes())
    page = Page(browser, serve(marked_up_model), image)
    for selector in ("#model-name", "#notice", "#title", "#leaders"):
        assert MARKUP in page.find(selector).get_property("textContent")
    page.choose(0)
    page.choose(0)
    page.find("#case-id").send_keys(MARKUP)
    page.click("#save")
    page.find("#show-cases").click()
    page.find(".entry").click()
    assert page.until(lambda: page.find("#paper").text).count(MARKUP) >= 5
    assert page.all("img[src=x], [onerror], u") == []


def test_tabs_keep_their_own_cases(browser, serve, tiny_model, crow, tmp_path):
    server, first = serve(tiny_model), browser.current_window_handle
    page = Page(browser, server, crow)
    page.click("#cannot-tell")
    before = page.state()
    browser.switch_to.new_window("tab")
    (tmp_path / "mr.dcm").write_bytes(save(radiograph(Modality="MR")))
    other = Page(browser, server, tmp_path / "mr.dcm")
    other.click("#force")
    other.choose(0)
    browser.close()
    browser.switch_to.window(first)
    assert page.state() == before

    server.change(before, "undo")  # As a copy of this tab would.
    page.click("#cannot-tell")
    assert "another tab" in page.until(lambda: page.find("#toast").text)
    assert page.state()["steps"] == []


def test_cases_that_were_open_before_a_crash_are_offered(browser, serve, tiny_model, crow):
    server = serve(tiny_model)
    state = server.answer(server.open(crow.read_bytes()))
    server.kill()
    page = Page(browser, serve(tiny_model))
    page.until(lambda: page.find("#cases a.entry").is_displayed())
    page.find("#cases a.entry").click()
    page.find("#title")
    assert page.state()["steps"] == state["steps"]


def test_the_link_signs_in_and_an_idle_page_follows_the_folder(
    browser, serve, tiny_model, crow, tmp_path
):
    page = Page(browser, serve(tiny_model, "--listen", "127.0.0.1", "--watch", tmp_path))
    assert "token" not in browser.current_url
    for name in ("a.jpg", "b.jpg"):
        (tmp_path / name).write_bytes(crow.read_bytes())
    page.until(
        lambda: (page.find("#image-name").text, page.find("#arrivals").text) == ("a.jpg", "1 new")
    )
    page.click("#arrivals")
    assert page.find("#image-name").text == "b.jpg"


@pytest.fixture
def film(tmp_path):
    (tmp_path / "film.dcm").write_bytes(save(radiograph(12, values=torso())))
    return tmp_path / "film.dcm"


def test_a_report_gives_no_guess_as_a_finding(hunch, browser, serve, chest_model, film):
    predicted = hunch.json("predict", chest_model, film)
    p = abs((predicted["label"] == "normal") - predicted["probability"])
    film.with_name("close.yaml").write_text(f"{{budget: 0, threshold: {p + 2e-5}}}")
    page = Page(browser, serve(chest_model, "--policy", "close.yaml"), film)
    page.click("#save")
    page.find("#show-report").click()
    report = page.find("#paper").text
    assert re.search(r"Pneumothorax <?\d+% likely", report)
    assert not re.search(r"\b(no|yes)\b", report)
    shown, threshold = re.search(r"Negative\n(.*)% abnormal · .* is (.*)%", report).groups()
    assert float(shown) < float(threshold)


def test_a_handover_shows_and_can_be_dropped(hunch, browser, serve, chest_model, film):
    flags = ["--record", film.with_name("cases.jsonl"), "--case", "A-1041"]
    hunch("ask", chest_model, film, *flags, stdin="no\n")
    page = Page(browser, serve(chest_model), film)
    assert "Handed over as A-1041 with 1 answer" in page.find(".handover").text
    assert browser.execute_script(OUT_OF_REACH) == []
    page.turn(lambda: (page.find("#afresh").click(), browser.switch_to.alert.accept()))
    assert (page.all(".handover"), page.state()["steps"]) == ([], [])
