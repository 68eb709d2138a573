"""hunch-ui's worklist: studies, handovers and DICOM results."""

import time

import pytest
import ward
from reports import read_groups


def wait_for(server, count):
    deadline = time.monotonic() + 60
    while server.api("GET", "folder")["waiting"] != count:
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def start(serve, ward_model, tmp_path):
    (tmp_path / "films").mkdir()
    return lambda *flags: serve(ward_model, "--watch=films", "--dicom=out", *flags)


@pytest.fixture
def arrive(tmp_path):
    def write(server, *films):
        count = server.api("GET", "folder")["waiting"] + len(films)
        for film in films:
            (tmp_path / f"films/{len(list(tmp_path.glob('films/*')))}.dcm").write_bytes(film)
        wait_for(server, count)

    return write


def test_a_studys_films_are_one_entry_and_one_case(start, arrive, tmp_path):
    server = start()
    lateral, again = ward.film(1, 1, ViewPosition="LL"), ward.film(1, 2, StudyID="sent again")
    arrive(server, lateral, ward.film(2), ward.film(1, 2), again, ward.film(1, 3))
    arrivals = server.api("GET", "worklist")["arrivals"]
    assert [(a["study"]["AccessionNumber"], a["images"]) for a in arrivals] == [
        ("ACC-1", 4),
        ("ACC-2", 1),
    ]
    state = server.api("POST", "folder")
    assert state["study"]["PatientName"] == "Tëst^Patient 1"
    assert (len(state["views"]), len(state["unread"])) == (2, 1)
    assert (
        server.request(
            "GET", f"/api/cases/{state['id']}/picture?name={state['unread'][0]['place']}"
        ).status
        == 200
    )

    state = server.answer(state, ["no"])
    arrive(server, ward.film(1, 4, ward.values(air=(3, 3))))
    late = server.api("POST", "folder?name=5.dcm")
    assert (late["id"], late["steps"], late["suspected"]) == (state["id"], state["steps"], ["air"])
    maps = server.api("GET", f"cases/{late['id']}/maps?name=2")
    assert maps["values"][1].index(100) == 3 * 8 + 3 and maps["area"] == [
        0,
        0,
        ward.WIDTH,
        ward.HEIGHT,
    ]

    server.kill()
    server = start()
    state = server.api("GET", f"cases/{state['id']}")
    assert (len(state["views"]), len(state["unread"])) == (3, 1)
    assert server.change(server.answer(state, ["yes"]), "save")["archived"]
    assert list(map(len, ward.results_in(tmp_path / "out"))) == [1, 3]
    assert server.api("GET", "folder")["waiting"] == 1
    assert not any(word in server.records.read_text() for word in ("MRN", "ACC", "Patient"))


def test_a_case_is_handed_to_another_reader_once(start, serve, ward_model, arrive, tmp_path):
    technician = start("--by=TECH")
    arrive(technician, ward.film())
    state = technician.answer(technician.api("POST", "folder"), ["no"])
    technician.api("POST", f"cases/{state['id']}/hand-over?name=A-1")
    assert technician.api("GET", "cases") == []

    radiologist = serve(ward_model, "--by=RAD", "--dicom=out")
    assert radiologist.api("GET", "cases") == []
    (entry,) = radiologist.api("GET", "worklist")["handovers"]
    assert (entry["by"], entry["steps"], entry["study"]["PatientID"]) == ("TECH", 1, "MRN-1")
    state = radiologist.api("POST", f"worklist/{entry['key']}")
    assert "someone else" in technician.api("POST", f"worklist/{entry['key']}", status=400)
    assert (state["given"], state["case"]) == (1, "A-1")
    radiologist.change(radiologist.answer(state, ["yes"]), "save")
    assert [(r["by"], r["finished"]) for r in radiologist.saved()] == [
        ("TECH", False),
        ("RAD", True),
    ]
    people = read_groups(ward.results_in(tmp_path / "out")[0][0])[1]
    assert people == {"fluid": ["no", "An earlier reader"], "mass": ["yes", "RAD"]}
    assert b"MRN-1" not in (tmp_path / "cases.jsonl.state").read_bytes()


def test_a_late_film_joins_the_case_that_was_handed_over(start, arrive):
    server = start()
    arrive(server, ward.film())
    state = server.answer(server.api("POST", "folder"), ["no"])
    server.api("POST", f"cases/{state['id']}/hand-over")
    arrive(server, ward.film(1, 2))
    work = server.api("GET", "worklist")
    assert (work["arrivals"], work["handovers"][0]["images"]) == ([], 2)
    state = server.api("POST", "folder")
    assert (len(state["views"]), state["given"]) == (2, 1)


def test_an_unread_study_is_never_closed_to_make_room(start, arrive):
    server = start()
    arrive(server, *(ward.film(study) for study in range(9)))
    for _ in range(8):
        server.api("POST", "folder")
    assert "in progress" in server.api("POST", "folder", status=429)
    assert len(server.api("GET", "cases")) == 8
    assert "unfinished" not in server.stop()


def test_a_case_whose_results_cannot_be_written_is_not_saved(start, arrive, tmp_path):
    server = start()
    arrive(server, ward.film())
    state = server.api("POST", "folder")
    (tmp_path / "out").rmdir()
    (tmp_path / "out").write_text("in the way")
    assert "not a folder" in server.change(state, "save", status=500)
    assert server.saved() == []
    (tmp_path / "out").unlink()
    assert server.change(state, "save")["archived"]


def test_a_late_film_opens_a_critical_finding_that_was_ruled_out(start, arrive):
    server = start()
    arrive(server, ward.film(pixels=ward.values(air=(1, 1))))
    state = server.answer(server.answer(server.api("POST", "folder"), ["no"]), ["no"])
    server.api("POST", f"cases/{state['id']}/hand-over")
    arrive(server, ward.film(1, 2))
    state = server.api("POST", "folder")
    assert (state["findings"]["air"], state["given"]) == ("absent", 2)
    arrive(server, ward.film(1, 3, ward.values(1, air=(5, 5), dim=0.99) + 1))
    state = server.api("POST", "folder")
    assert [step["question"] for step in state["steps"]] == ["fluid"]
    assert (state["suspected"], state["given"]) == (["air"], 1)


def test_a_suspicion_is_flagged_in_the_worklist(start, arrive):
    server = start()
    arrive(server, ward.film(), ward.film(2, pixels=ward.values(air=(1, 1))))
    for _ in range(2):
        server.api("POST", f"cases/{server.api('POST', 'folder')['id']}/hand-over")
    assert [e["critical"] for e in server.api("GET", "worklist")["handovers"]] == [False, True]


def test_the_same_pixels_for_another_patient_close_no_study(start, arrive):
    server = start()
    arrive(server, ward.film())
    state = server.answer(server.api("POST", "folder"), ["no"])
    server.api("POST", f"cases/{state['id']}/hand-over")
    arrive(server, ward.film(2, pixels=ward.values(101)))
    server.change(server.api("POST", "folder"), "save")
    (entry,) = server.api("GET", "worklist")["handovers"]
    assert server.api("POST", f"worklist/{entry['key']}")["study"]["PatientID"] == "MRN-1"


def test_no_one_signs_the_answers_of_whoever_was_there_before(start, arrive, tmp_path):
    server = start("--by=TECH")
    arrive(server, ward.film())
    state = server.answer(server.api("POST", "folder"), ["no"])
    server.kill()
    server = start("--by=RAD")
    server.change(server.api("GET", f"cases/{state['id']}"), "save")
    people = read_groups(ward.results_in(tmp_path / "out")[0][0])[1]
    assert people == {"fluid": ["no", "An earlier reader"]}


def test_a_lateral_that_was_opened_first_joins_its_study(start, arrive):
    server = start()
    arrive(server, ward.film(ViewPosition="LL"))
    assert "mismatch" in server.api("POST", "folder")
    arrive(server, ward.film(1, 2))
    state = server.api("POST", "folder")
    assert len(state["unread"]) == 1
    assert [each["id"] for each in server.api("GET", "cases")] == [state["id"]]


def test_films_that_the_command_handed_over_count_once(hunch, ward_model, start, arrive, tmp_path):
    server = start()
    arrive(server, ward.film(), ward.film(1, 2))
    flags = "--record", server.records, "--unfinished"
    hunch("ask", ward_model, tmp_path / "films", *flags, stdin="no\nno\n")
    state = server.api("POST", "folder")
    assert (len(state["views"]), state["given"]) == (2, 2)
    assert server.change(state, "save")["archived"]
    hunch("replay", ward_model, server.records, tmp_path / "films")


def test_a_case_of_two_studies_is_saved_without_results(start, tmp_path):
    server = start()
    state = server.open(ward.film())
    state = server.api("POST", f"upload?name=b&into={state['id']}", ward.film(2, PatientID="MRN-1"))
    saved = server.change(state, "save")
    assert "not of one study" in saved["unarchived"] and not list(tmp_path.glob("out/*.dcm"))
