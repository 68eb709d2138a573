"""From a modality, through the page in a browser, to Orthanc."""

import io
import json
import urllib.request

import pydicom
import pytest
import ward
from hospital import Pacs, free_port, running, until
from page import OUT_OF_REACH, Page
from reports import assert_valid, conclusion, read_groups
from served import MARKUP

pytestmark = pytest.mark.browser

PAINTED = """
const canvas = document.querySelector("#heat canvas"), picture = document.querySelector("#picture");
const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
const alphas = [...data].filter((_, i) => i % 4 === 3);
const boxes = [canvas, picture].map((element) => element.getBoundingClientRect().toJSON());
return [alphas.indexOf(Math.max(...alphas)), ...boxes];
"""


@pytest.fixture
def orthanc(tmp_path):
    """Gives its DICOM port, and a function that gets from its REST interface."""
    dicom, web = free_port(), free_port()
    settings = {
        "DicomPort": dicom,
        "HttpPort": web,
        "DicomAet": "ORTHANC",
        "RemoteAccessAllowed": False,
    }
    (tmp_path / "orthanc.json").write_text(json.dumps(settings))
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with running(["Orthanc", "--logfile=orthanc.log", "orthanc.json"], web, cwd=tmp_path):
        yield dicom, lambda path: opener.open(f"http://127.0.0.1:{web}/{path}").read()


def test_a_film_is_read_and_its_results_join_its_study(
    hunch, browser, serve, orthanc, reported, tmp_path
):
    port, get = orthanc
    film = pydicom.dcmread(reported / "films/pneumothorax.dcm")
    with Pacs(hunch, tmp_path, "--results=out", f"--archive=ORTHANC@127.0.0.1:{port}") as pacs:
        page = Page(browser, serve("chest", "--watch=films", "--dicom=out", "--by=RAD-7"))
        assert pacs.call("storescu", film.filename)
        pacs.port = port
        assert pacs.call("storescu", film.filename, called="ORTHANC")
        assert "pneumothorax" in page.find("#title").text
        assert all(
            text in page.find("#patient").text for text in (film.PatientID, film.AccessionNumber)
        )
        page.find("#heat canvas")
        assert browser.execute_script(OUT_OF_REACH) == []
        page.click(".tile[value=yes]")
        assert "pneumothorax, a critical finding, is confirmed" in page.find(".detail").text
        assert browser.execute_script(OUT_OF_REACH) == []
        page.click("#save")
        page.find("#show-report").click()
        page.until(lambda: page.find("img.marked").get_property("naturalWidth"))
        until(lambda: len(json.loads(get("instances"))) == 3)

    (study,) = json.loads(get("studies"))
    files = [
        get(f"instances/{each['ID']}/file")
        for each in json.loads(get(f"studies/{study}/instances"))
    ]
    found = {
        (dataset := pydicom.dcmread(io.BytesIO(file))).Modality: (dataset, file) for file in files
    }
    assert set(found) == {"DX", "SR", "OT"}
    for modality in ("SR", "OT"):
        (tmp_path / "result.dcm").write_bytes(found[modality][1])
        assert_valid(tmp_path / "result.dcm")
    model, people = read_groups(found["SR"][0])
    assert len(model) == 14 and model["pneumothorax"][1] != "unlikely"
    assert people == {"pneumothorax": ["yes", "RAD-7"]}
    assert conclusion(found["SR"][0]) == ("positive", found["OT"][0].ImageComments)
    assert "Not a medical device" in found["OT"][0].ImageComments


def test_the_worklist_keeps_what_is_left_and_the_map_lies_on_the_film(
    browser, serve, ward_model, tmp_path
):
    (films := tmp_path / "films").mkdir()
    page = Page(browser, serve(ward_model, "--watch=films"))
    (films / "1.dcm").write_bytes(
        ward.film(1, pixels=ward.values(air=(5, 2)), PatientName=MARKUP.replace("=", " "))
    )
    page.find("#heat canvas")
    peak, canvas, picture = browser.execute_script(PAINTED)
    assert peak == 2 * 8 + 5 and canvas == pytest.approx(picture, abs=1)
    assert "<img" in page.find("#patient").text and not page.all("#patient img")

    (films / "2.dcm").write_bytes(ward.film(1, 2, ViewPosition="LL"))
    (films / "3.dcm").write_bytes(ward.film(2))
    page.find("#views .unread").click()
    assert page.find("#map-key").text == "Not read by the model"

    def open_entry(text):
        page.find("#show-cases").click()
        entry = page.until(lambda: [e for e in page.all("#cases[open] .work") if text in e.text])[0]
        page.turn(entry.click)

    open_entry("ACC-2")
    page.click(".tile[value=no]")
    page.click("#finish")
    page.find("#hand-over").click()
    page.until(lambda: page.find("#handed").text == "2")
    open_entry("handed over with 1 answer")
    assert "Tëst, Patient 2" in page.find("#patient").text
    open_entry("2 images")
    assert page.all("#views .unread")
