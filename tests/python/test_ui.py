"""hunch-ui's cases and records over HTTP, against the hunch command."""

import csv
import io
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import ward
from conftest import Hunch
from PIL import Image
from radiographs import radiograph, save
from served import MARKUP

ANSWERS = {"wing_color": ["grey", "black"], "crest": ["no"]}


def play(server, state):
    while state["next"]:
        state = server.answer(state, ANSWERS[state["next"]["question"]])
    return state


def pixels(content):
    return np.asarray(Image.open(io.BytesIO(content)), dtype=int)


def table(server):
    content = server.request("GET", "/api/records.csv").body.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(content, newline=""), strict=True))


def test_a_saved_case_is_the_record_that_ask_writes(hunch, serve, tiny_model, crow, tmp_path):
    server = serve(tiny_model)
    state = server.open(crow.read_bytes())
    state = server.change(state, "view", region=[10, 20, 100, 90], flip=True)
    first = state["next"]
    state = server.change(server.answer(state), "undo")
    assert (state["next"], state["spent"]) == (first, 0)
    state = server.change(play(server, state), "save", case="Zoë 1")

    replies = "".join(json.dumps({"answer": step["answer"]}) + "\n" for step in state["steps"])
    flags = ["--region", "10,20,100,90", "--flip", "--record", server.records, "--case", "Zoë 1"]
    result = hunch.json_lines("ask", tiny_model, crow, *flags, stdin=replies)[-1]
    ours, theirs = server.saved()
    assert ours | {"time": None} == theirs | {"time": None}
    assert [state[key] for key in ("label", "probability", "top", "spent")] == [
        result[key] for key in ("label", "probability", "top", "spent")
    ]
    assert "saved" in server.change(state, "undo", status=400)
    assert "saved" in server.change(state, "save", status=400)


def test_a_correction_overrules_an_answer_as_set_does(hunch, serve, tiny_model, crow):
    server = serve(tiny_model)
    state = play(server, server.open(crow.read_bytes()))
    state = server.change(state, "correct", question="wing_color", answer=[])
    flags = ["--set", "wing_color=none", "--set", "crest=no"]
    expected = hunch.json("predict", tiny_model, crow, *flags)
    assert state["top"] == expected["top"]
    assert state["concepts"] == list(expected["concepts"].values())
    assert state["spent"] == 2


def test_the_policy_beside_the_model_is_used_unless_another_is_named(
    serve, tiny_model, crow, tmp_path
):
    model = tmp_path / "copy.hunch"
    model.write_bytes(tiny_model.read_bytes())
    (tmp_path / "policy.yaml").write_text("budget: 1.5")
    (tmp_path / "other.yaml").write_text("budget: 0")
    assert serve(model).open(crow.read_bytes())["budget"] == 1.5
    assert serve(model, "--policy", "other.yaml").open(crow.read_bytes())["stop"] == "budget"


def test_the_pictures_are_those_of_preview(hunch, serve, tiny_model, crow):
    server = serve(tiny_model)
    for content, tolerance in ((crow.read_bytes(), 1.5), (save(radiograph()), 0)):
        state = server.change(server.open(content), "view", region=[3, 2, 30, 20])
        for path, flags, most in (
            ("picture", [], tolerance),
            ("model-view", ["--model", tiny_model, "--region", "3,2,30,20"], 0),
        ):
            served = server.request("GET", f"/api/cases/{state['id']}/{path}").body
            expected = hunch("preview", "-", "-o", "-", *flags, stdin=content).stdout
            assert np.abs(pixels(served) - pixels(expected)).mean() <= most


def test_the_wrong_kind_of_image_gives_no_result_until_it_is_forced(serve, tiny_model):
    server = serve(tiny_model)
    state = server.open(save(radiograph(Modality="MR")))
    assert "MR" in state["mismatch"]
    assert "label" not in state
    assert "MR" in server.change(state, "save", status=422)
    server.change(server.change(state, "view", force=True), "save")
    assert server.saved()[0]["image"]["force"]


def test_two_tabs_do_not_disturb_each_other(serve, tiny_model, crow):
    server = serve(tiny_model)
    images = [crow.read_bytes(), save(radiograph())]

    def tab(content):
        state = server.open(content)
        for _ in range(10):
            state = server.change(server.change(server.answer(state), "undo"), "view")
        state = server.answer(state, ANSWERS[state["next"]["question"]])
        return state["top"], state["concepts"], state["steps"]

    alone = [tab(content) for content in images]
    assert alone[0] != alone[1]
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(tab, images * 2)) == alone * 2


def test_a_change_from_a_stale_page_is_refused(serve, tiny_model, crow):
    server = serve(tiny_model)
    seen = server.open(crow.read_bytes())
    state = server.answer(seen)
    assert "another tab" in server.change(seen, "undo", status=409)
    assert server.api("GET", f"cases/{state['id']}") == state


@pytest.mark.parametrize(
    ("action", "fields", "message"),
    [
        ("answer", {"question": "wing_colour", "answer": []}, 'did you mean "wing_color"'),
        ("answer", {"question": "wing_color", "answer": ["pink"]}, "pink"),
        ("answer", {"question": "wing_color", "answer": [1]}, "option"),
        ("answer", {"question": "wing_color", "answer": {}}, "option"),
        ("answer", {"question": "crest", "answer": ["no", "yes"]}, "crest"),
        ("answer", {"question": "crest", "answer": ["no"], "certainty": "very"}, "certainty"),
        ("view", {"region": [0, 0, 10**5, 10]}, "region"),
        ("view", {"region": [-1, 0, 10, 10]}, "region"),
        ("view", {"region": [0, 0, 2**32 + 10, 10]}, "region"),
        ("save", {"case": "a\nb"}, "control characters"),
        ("save", {"case": "a" * 257}, "256 bytes"),
        ("undo", {}, "nothing to undo"),
        ("dance", {}, "action"),
    ],
)
def test_a_bad_change_is_explained_and_changes_nothing(
    serve, tiny_model, crow, action, fields, message
):
    server = serve(tiny_model)
    state = server.open(crow.read_bytes())
    body = json.dumps({"revision": 1, "action": action, **fields})
    reply = server.request("POST", f"/api/cases/{state['id']}", body)
    assert reply.status in (400, 422)
    assert message in json.loads(reply.body)["error"]
    assert server.api("GET", f"cases/{state['id']}") == state


def test_a_case_that_cannot_be_saved_is_kept(serve, tiny_model, crow):
    server = serve(tiny_model)
    state = server.answer(server.open(crow.read_bytes()))
    server.records.unlink()
    server.records.mkdir()
    assert "cases.jsonl" in server.change(state, "save", status=500)
    server.records.rmdir()
    assert server.change(state, "save")["finished"]


def test_stopping_saves_answers_for_ask_to_resume(hunch, serve, tiny_model, crow):
    server = serve(tiny_model)
    server.open(save(radiograph()))
    state = server.answer(server.open(crow.read_bytes()))
    assert "Saved 1 unfinished case." in server.stop()
    events = hunch.json_lines("ask", tiny_model, crow, "--record", server.records, "--resume")
    assert (events[0]["question"], events[0]["spent"]) == (state["next"]["question"], 1)


def test_records_are_listed_reported_and_exported(hunch, serve, tiny_model, marked_up_model, crow):
    server = serve(tiny_model)
    state = server.open(crow.read_bytes())
    answer = {"question": "wing_color", "answer": ["grey", "black"], "certainty": "probably"}
    state = server.change(state, "answer", **answer)
    state = server.change(server.answer(state), "correct", question="wing_color", answer=[])
    state = server.change(state, "save", case='Zoë, "B"')
    with server.records.open("a") as file:
        file.write("damaged\n")
    hunch("ask", marked_up_model, crow, "--record", server.records)

    listing = server.api("GET", "records")
    assert [record["line"] for record in listing["records"]] == [3, 1]
    assert (listing["count"], listing["unreadable"]) == (2, 1)
    ours, others = (server.api("GET", f"records/{line}") for line in (1, 3))
    assert all(ours[key] == state[key] for key in ("case", "steps", "top", "concepts", "reasons"))
    assert "concepts" not in others
    server.api("GET", "records/2", status=404)

    row, unfinished = table(server)
    assert (row["case"], row["label"], row["spent"]) == ('Zoë, "B"', state["label"], "2")
    assert float(row["probability"]) == pytest.approx(state["probability"], rel=1e-5)
    assert row["answers"] == "wing_color=grey,black (probably); crest=?; wing_color=none (set)"
    assert (row["finished"], unfinished["finished"]) == ("yes", "no")


def test_a_case_saved_before_its_questions_is_provisional(serve, ward_model, tmp_path):
    for budget in (5, 0):
        (tmp_path / "screen.yaml").write_text(f"{{budget: {budget}, threshold: 0.5}}")
        server = serve(ward_model, "--policy", "screen.yaml")
        assert server.change(server.open(ward.film()), "save")["provisional"] == (budget > 0)
        assert server.api("GET", "records")["records"][0]["provisional"] == (budget > 0)
        assert table(server)[-1]["provisional"] == ("yes" if budget else "no")


def test_names_stay_text_in_the_csv(serve, marked_up_model, crow):
    server = serve(marked_up_model)
    state = server.change(server.answer(server.open(crow.read_bytes())), "save", case=" =A1")
    (row,) = table(server)
    assert (row["case"], row["label"]) == ("' =A1", "'" + state["label"])
    assert row["answers"].startswith("'-<")
    assert row["model"] == row["notice"] == MARKUP


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["--port", "65536"], 2, "--port: 65536 is past the limit of 65535"),
        (["--listen", "pi.local"], 2, "--listen: expected an address"),
        (["--pol", "a"], 2, 'unknown flag "--pol"'),
        (["--watch"], 2, "--watch needs a value"),
        (["--watch=a", "--watch=b"], 2, "given twice"),
        (["extra"], 2, 'unexpected argument "extra"'),
        (["--watch", "absent"], 1, "absent: No such file"),
        (["--record", "absent/cases.jsonl"], 1, "absent/cases.jsonl: No such file"),
        (["--policy", "absent.yaml"], 1, "absent.yaml: No such file"),
    ],
)
def test_a_bad_start_names_its_cause(hunch, tiny_model, tmp_path, flags, status, message):
    ui = Hunch(hunch.path.with_name("hunch-ui"))
    assert message in ui(tiny_model, *flags, status=status, cwd=tmp_path, timeout=60).stderr


def test_a_port_in_use_is_named(hunch, serve, tiny_model, tmp_path):
    host = serve(tiny_model).host
    ui = Hunch(hunch.path.with_name("hunch-ui"))
    result = ui(tiny_model, "--port", host.split(":")[1], status=1, cwd=tmp_path, timeout=60)
    assert f"{host}: Address already in use" in result.stderr


def test_the_version_may_be_asked_for_after_the_model(hunch):
    command = [hunch.path.with_name("hunch-ui"), "birds", "--version"]
    said = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert said == hunch("--version").stdout.replace("hunch", "hunch-ui")
