"""Visits and corrections on the page, in headless Chromium (./check browser)."""

import pytest
from blocks import GREEN, WHITE
from page import OUT_OF_REACH, Page
from pond import TOAD, photo
from served import MARKUP

from bench.browser import set_screen

pytestmark = pytest.mark.browser


def name_it(page, typed):
    page.find("#name").send_keys(typed)
    page.until(lambda: "as typed" in page.find("#names").text)


@pytest.mark.parametrize("screen", [(800, 480), (360, 740)])
def test_a_species_is_corrected_then_taught_then_exported(
    hunch,
    browser,
    serve,
    feeder,
    pond_model,
    tmp_path,
    screen,
):
    for minute, colour in enumerate([GREEN, WHITE, GREEN, TOAD]):
        for second, shade in enumerate((0, 9)):
            feeder.frame(3600 * minute + second, (1, 1, tuple(max(c - shade, 0) for c in colour)))
    feeder.once("--sure=0.5")
    set_screen(browser, *screen)
    page = Page(browser, serve(pond_model))
    page.until(lambda: page.find("#waiting").text == "1")
    page.find("#show-visits").click()
    rows = [row.text.split() for row in page.until(lambda: page.all("#chart tr"))[1:]]
    assert rows == [["Tree", "Frog", "2", "1", "1"], ["Mute", "Swan", "1", "1"]]
    assert (
        browser.execute_script("return document.getElementById('visit-list').scrollWidth")
        <= screen[0]
    )

    page.find("#doubtful button").click()
    page.find("#actually").click()
    name_it(page, "yel to")
    assert "new to the model" in page.find("#names").text
    page.click("#names button")
    assert page.find("#title").text == "Yellow Toad"
    page.until(lambda: browser.execute_script(OUT_OF_REACH) == [])
    page.find("#next-case").click()
    page.until(lambda: len(page.all("#chart tr")) == 4 and not page.all("#doubtful"))

    hunch("teach", pond_model, feeder.records, "-o", tmp_path / "mine.hunch")
    another = photo(tmp_path / "another.png", (4, 4, (244, 248, 0)))
    assert hunch.json("predict", tmp_path / "mine.hunch", another)["label"] == "Yellow Toad"

    page.find("#visits [data-closes]").click()
    page.find("#show-cases").click()
    link = page.until(
        lambda: page.find("#export-ebird").is_displayed() and page.find("#export-ebird")
    )
    table = page.server.request("GET", link.get_dom_attribute("href")).body.decode()
    assert table.splitlines()[-1].startswith("Yellow Toad,Bufo,flavus,X,")
    assert ",05/02/2026,15:00," in table


def test_a_saved_case_takes_any_name_as_text_or_none(browser, serve, pond_model, tmp_path):
    page = Page(browser, serve(pond_model), photo(tmp_path / "a.png", (1, 1, WHITE)))
    page.click("#finish")
    page.click("#save")
    page.find("#actually").click()
    page.click("#no-subject")
    assert page.find("#title").text == "No creature"
    page.find("#show-cases").click()
    page.find("#case-list button").click()
    page.until(lambda: page.find("#correct-record").is_displayed())
    page.find("#correct-record").click()
    name_it(page, MARKUP)
    page.find("#names button").click()
    page.until(lambda: MARKUP in page.find("#case-list").text)
    assert [r["label"] for r in page.server.saved()] == ["Mute Swan", "no creature", MARKUP]
