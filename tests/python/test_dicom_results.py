"""A study as one case, and its results as DICOM."""

from pathlib import Path

import numpy as np
import pydicom
import pytest
import ward
from pydicom.data import get_charset_files
from pydicom.sr.codedict import codes
from reports import assert_valid, conclusion, read_groups
from studies import read_lines

ORANGE = (230, 159, 0)


@pytest.fixture
def ask(hunch, ward_model, tmp_path, monkeypatch):
    """Takes the films of a folder, and gives the command's result."""
    monkeypatch.chdir(tmp_path)

    def run(films, *flags, stdin="no\nno\n", **options):
        Path("study").mkdir(exist_ok=True)
        for place, film in enumerate(films):
            Path(f"study/{place}.dcm").write_bytes(film)
        return hunch("ask", ward_model, "study", "--dicom=out", *flags, stdin=stdin, **options)

    return run


def test_the_report_tells_the_model_from_a_person(hunch, ward_model, ask):
    film = ward.film(pixels=ward.values(mass=(2, 3)))
    ask([film], "--record=r.jsonl", "--by", "RAD\\7=ü^", stdin="?\nno\n")
    (report,), (picture,) = ward.results_in(Path("out"))
    for path in Path("out").iterdir():
        assert_valid(path)
        assert path.stat().st_mode & 0o77 == 0
    model, people = read_groups(report)
    expected = hunch.json("predict", ward_model, "study/0.dcm")
    assert model == {
        name: [pytest.approx(100 * p, rel=1e-3), expected["findings"][name]]
        for name, p in expected["concepts"].items()
    }
    assert model["mass"][1] == "likely"
    assert people == {"fluid": ["cannot tell", "RAD/7 ü"], "mass": ["no", "RAD/7 ü"]}
    assert conclusion(report) == (read_lines(Path("r.jsonl"))[0]["decision"], ward.NOTICE)
    assert picture.ImageComments == ward.NOTICE
    original = pydicom.dcmread("study/0.dcm")
    for keyword in ("PatientName", "PatientID", "StudyInstanceUID", "AccessionNumber", "StudyDate"):
        assert report[keyword].value == picture[keyword].value == original[keyword].value
    assert picture.SourceImageSequence[0].ReferencedSOPInstanceUID == original.SOPInstanceUID
    assert len({each.SeriesInstanceUID for each in (report, picture, original)}) == 3
    assert not any(
        word in Path("r.jsonl").read_text() for word in ("MRN", "ACC", "Patient", "2.25.")
    )


def test_every_standard_code_means_what_the_standard_says(ask):
    ask([ward.film()])
    (report,), _ = ward.results_in(Path("out"))
    meanings = {code.value: code.meaning for code in codes.DCM.concepts.values()}
    items = [item for each in report.iterall() if each.VR == "SQ" for item in each.value]
    used = {i.CodeValue: i.CodeMeaning for i in items if i.get("CodingSchemeDesignator") == "DCM"}
    assert len(used) > 15 and all(meanings[value].lower() == used[value].lower() for value in used)


def test_the_picture_outlines_a_finding_where_it_lies(ask):
    ask([ward.film(pixels=ward.values(mass=(2, 3)))], stdin="no\nyes\n")
    pixels = ward.results_in(Path("out"))[1][0].pixel_array
    left = (pixels.shape[1] - ward.WIDTH) // 2
    y, x = np.nonzero((pixels[: ward.HEIGHT] == ORANGE).all(2))
    assert [x.min() - left, y.min(), x.max() - left, y.max()] == pytest.approx(
        [60, 60, 90, 80], abs=7
    )
    assert pixels[5, left : left + ward.WIDTH, 0] == pytest.approx(
        np.linspace(107, 148, ward.WIDTH), abs=6
    )
    assert (pixels[ward.HEIGHT :] == ORANGE).all(2).sum() > 500  # Its key.


def test_a_study_is_one_case_and_a_lateral_is_left_out(ask):
    films = [
        ward.film(1, 1, ViewPosition="LL"),
        ward.film(1, 2),
        ward.film(1, 3, ward.values(air=(1, 1))),
    ]
    result = ask(films, "--record=r.jsonl", stdin="yes\n")
    assert "leaving out study/0.dcm: its view is LL" in result.stderr
    (record,) = read_lines(Path("r.jsonl"))
    assert len(record["views"]) == 2 and record["critical"] == "air"
    (report,), pictures = ward.results_in(Path("out"))
    assert (
        len(pictures)
        == len(report.CurrentRequestedProcedureEvidenceSequence[0].ReferencedSeriesSequence)
        == 2
    )


@pytest.mark.parametrize(
    ("films", "cause"),
    [
        ([ward.film(1), ward.film(2)], "not of one study"),
        ([ward.film(1), ward.film(1, 2, PatientID="other")], "not of one study"),
        ([ward.film(ViewPosition="LL")], "its view is LL"),
        ([ward.film(StudyInstanceUID=None)], "has no StudyInstanceUID"),
    ],
    ids=["studies", "patients", "lateral", "no study"],
)
def test_what_can_have_no_results_is_refused_before_any_question(ask, films, cause):
    result = ask(films, status=1)
    assert cause in result.stderr and not result.stdout and not Path("out").exists()


def test_an_unfinished_case_has_none_and_a_handover_keeps_whose_answer_it_was(ask):
    assert "unfinished" in ask([ward.film()], "--record=r.jsonl", "--by=TECH", stdin="no\n").stderr
    assert not list(Path("out").iterdir())
    ask([ward.film()], "--record=r.jsonl", "--by=RAD", stdin="yes\n")
    people = read_groups(ward.results_in(Path("out"))[0][0])[1]
    assert people == {"fluid": ["no", "An earlier reader"], "mass": ["yes", "RAD"]}


@pytest.mark.parametrize(
    "name",
    [
        "Arab",
        "Fren",
        "Greek",
        "Hbrw",
        "Russ",
        "H31",
        "H32",
        "I2",
        "X1",
        "X2",
        "JapMulti",
        "KoreanMulti",
    ],
)
def test_a_name_in_any_script_is_kept(ask, name):
    sample = pydicom.dcmread(get_charset_files(f"chr{name}.dcm")[0])
    spelt = sample.get_item("PatientName").value
    stand_in = "#" * len(spelt)
    film = ward.film(SpecificCharacterSet=sample.SpecificCharacterSet, PatientName=stand_in)
    ask([film.replace(stand_in.encode(), spelt)])
    assert ward.results_in(Path("out"))[0][0].PatientName == sample.PatientName


def test_a_report_needs_every_film_that_was_read(hunch, ward_model, ask):
    ask([ward.film(), ward.film(1, 2)], "--record=r.jsonl", "--unfinished")
    flags = "study/0.dcm", "--dicom=out"
    assert "need them all" in hunch("ask", ward_model, *flags, "--record=r.jsonl", status=1).stderr
    Path("prior.dcm").write_bytes(ward.film(2, PatientID="MRN-1"))
    assert "not of one study" in hunch("ask", ward_model, "prior.dcm", *flags, status=1).stderr
