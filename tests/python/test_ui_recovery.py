"""hunch-ui's open cases outlive it."""

import resource
import sqlite3
from contextlib import closing

import pytest
from radiographs import radiograph, save

SHOWN = ("steps", "top", "next", "spent", "image", "revision")


def shown(state):
    return {key: state[key] for key in SHOWN}


def test_a_kill_loses_neither_answers_nor_pictures(serve, tiny_model, crow):
    server = serve(tiny_model)
    boxed = server.change(server.open(crow.read_bytes()), "view", region=[9, 9, 99, 80], flip=True)
    undone = server.change(server.answer(server.open(save(radiograph()))), "undo")
    corrected = server.change(undone, "correct", question="crest", answer=["yes"])
    states = [server.answer(boxed, []), corrected]
    pictures = [server.request("GET", f"/api/cases/{s['id']}/picture").body for s in states]
    server.kill()

    server = serve(tiny_model)
    assert [case["id"] for case in server.api("GET", "cases")] == [s["id"] for s in states]
    for state, picture in zip(states, pictures, strict=True):
        assert shown(server.api("GET", f"cases/{state['id']}")) == shown(state)
        assert server.request("GET", f"/api/cases/{state['id']}/picture").body == picture
    assert server.change(states[0], "undo")["spent"] == 0


def test_a_saved_or_discarded_case_stays_away_and_leaves_no_pixels(serve, tiny_model, crow):
    server = serve(tiny_model)
    images = [crow.read_bytes(), save(radiograph())]
    saved, discarded = (server.answer(server.open(image)) for image in images)
    kept = server.records.with_suffix(".jsonl.state")
    samples = [image[-200:-150] for image in images]
    assert all(sample in kept.read_bytes() for sample in samples)
    server.change(saved, "save")
    server.api("DELETE", f"cases/{discarded['id']}")
    server.kill()
    assert not any(sample in kept.read_bytes() for sample in samples)
    assert serve(tiny_model).api("GET", "cases") == []


@pytest.mark.parametrize("reached_the_records", [True, False])
def test_a_kill_while_saving_leaves_a_record_or_an_open_case(
    serve, tiny_model, crow, reached_the_records
):
    server = serve(tiny_model)
    state = server.answer(server.open(crow.read_bytes()))
    with closing(sqlite3.connect(server.records.with_suffix(".jsonl.state"))) as database:
        stall = "CREATE TRIGGER stall BEFORE DELETE ON images BEGIN SELECT RAISE(FAIL, 'no'); END"
        database.execute(stall)
        server.change(state, "save")
        server.kill()
        database.execute("DROP TRIGGER stall")
    if not reached_the_records:
        server.records.write_text("")
    server = serve(tiny_model)
    assert len(server.saved()) == reached_the_records
    assert len(server.api("GET", "cases")) == (not reached_the_records)


def test_an_answer_that_the_disk_refuses_is_not_shown_as_taken(serve, tiny_model, crow):
    server = serve(tiny_model)
    state = server.answer(server.open(crow.read_bytes()), [])
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (64, -1))
    assert "cases.jsonl.state" in server.answer(state, [], status=500)
    assert server.api("GET", f"cases/{state['id']}") == state
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (-1, -1))
    state = server.answer(state, [])
    server.kill()
    assert shown(serve(tiny_model).api("GET", f"cases/{state['id']}")) == shown(state)


def test_a_case_belongs_to_one_server_and_one_model(serve, tiny_model, marked_up_model, crow):
    first = serve(tiny_model)
    state = first.answer(first.open(crow.read_bytes()))
    assert serve(tiny_model).api("GET", "cases") == []
    first.kill()
    assert serve(marked_up_model).api("GET", "cases") == []
    assert [case["id"] for case in serve(tiny_model).api("GET", "cases")] == [state["id"]]


def test_restarts_record_an_open_case_once(serve, tiny_model, crow):
    server = serve(tiny_model)
    state = server.answer(server.open(crow.read_bytes()))
    for _ in range(2):
        server.stop()
        server = serve(tiny_model)
    server.change(state, "save")
    assert [record["finished"] for record in server.saved()] == [False, True]
