"""hunch-ui's page in headless Chromium (./check browser)."""

import base64
import json
import re
import shlex

import blocks
import pytest
from page import OUT_OF_REACH, Page
from radiographs import radiograph, save
from selenium.webdriver import ActionChains, Keys
from served import MARKUP

from bench.browser import set_screen

pytestmark = pytest.mark.browser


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

    step(lambda: page.choose(1))  # A yes to a critical finding would end the case.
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


def test_subjects_are_boxed_and_a_questions_part_is_ringed(browser, serve, blocks_model, tmp_path):
    drawn = blocks.picture((5, 2, blocks.GREEN), (1, 6, blocks.WHITE), eyes=[(320, 90)])
    drawn.save(tmp_path / "pond.png")
    (tmp_path / "eye.yaml").write_text("never_ask: [body]")
    page = Page(browser, serve(blocks_model, "--policy", "eye.yaml"), tmp_path / "pond.png")
    assert len(page.all(".subject")) == 2 and not page.all(".ring")  # The swan shows no eye.
    page.click(".subject[aria-pressed=false]")
    assert page.state()["region"] == blocks.box(5, 2)
    ring, picture = page.find(".ring").rect, page.find("#picture").rect
    sides = (("x", "width", 480), ("y", "height", 320))
    at = [(ring[a] + ring[b] / 2 - picture[a]) / picture[b] * pixels for a, b, pixels in sides]
    assert at == pytest.approx([320, 90], abs=4)


def test_a_case_takes_more_images_or_none(browser, serve, blocks_model, tmp_path):
    for name, colour in (("frog", blocks.GREEN), ("empty", blocks.BLUE)):
        blocks.picture((5, 2, colour)).save(tmp_path / f"{name}.png")
    server = serve(blocks_model)
    page = Page(browser, server, tmp_path / "frog.png")
    page.find("#more-files").send_keys(str(tmp_path / "frog.png"))
    page.until(lambda: len(page.all(".view")) == 2)
    page.all(".view")[1].click()
    page.find("#remove-image").click()
    page.until(lambda: not page.all(".view"))

    for image, button in ((tmp_path / "empty.png", "#describe-instead"), (None, "#describe")):
        browser.get("about:blank")
        page = Page(browser, server, image)
        page.find(button).click()
        page.until(lambda page=page: page.all(".tile"))
        page.choose(0)
        assert page.state()["views"] == [] and len(page.state()["steps"]) == 1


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
def film(tmp_path, lungs):
    (tmp_path / "film.dcm").write_bytes(save(radiograph(12, values=lungs)))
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
