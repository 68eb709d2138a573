"""Cases with several images or none, on a model made by hand."""

import json

import blocks
import numpy as np
import pytest
from blocks import BLUE, GREEN, WHITE, box
from radiographs import radiograph, save
from scipy.special import softmax
from studies import read_lines

BLOCKS = {
    "frog": ((5, 2, GREEN),),
    "pale": ((2, 2, (60, 255, 60)),),
    "swan": ((1, 6, WHITE),),
    "empty": ((3, 0, BLUE),),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder. Only the frog shows its eye."""
    for name, drawn in BLOCKS.items():
        blocks.picture(*drawn, eyes=[(320, 90)] * (name == "frog")).save(tmp_path / f"{name}.png")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def ask(hunch, blocks_model, folder):
    """Gives the record of a case."""

    def run(*words, stdin="", budget=0):
        flags = ("--record", "cases.jsonl", "--budget", budget, "--json")
        hunch("ask", blocks_model, *words, *flags, stdin=stdin)
        return read_lines(folder / "cases.jsonl")[-1]

    return run


def test_ten_copies_are_no_surer_than_one(ask):
    one, ten = ask("pale.png"), ask(*["pale.png"] * 10)
    assert len(ten["views"]) == 10
    assert (ten["label"], ten["probability"]) == (one["label"], one["probability"])


def test_options_are_averaged_and_a_finding_counts_if_any_view_shows_it(ask):
    frog, swan = (np.array(ask(f"{name}.png")["outputs"]) for name in ("frog", "swan"))
    joined = [*(frog[:2] + swan[:2]) / 2, frog[2]]
    for order in (("frog.png", "swan.png"), ("swan.png", "frog.png")):
        record = ask(*order)
        assert record["probability"] == pytest.approx(softmax(joined @ blocks.HEAD[:, 0]).max())


def test_only_a_record_that_needs_it_has_the_later_format(ask):
    cases = ([], ["frog.png"], ["frog.png", "pale.png"])
    assert [ask(*images)["hunch_record"] for images in cases] == [2, 1, 2]


def test_each_view_replays_from_its_own_image(hunch, blocks_model, ask):
    ask("frog.png", "pale.png")
    replay = ("replay", blocks_model, "cases.jsonl")
    assert hunch.json(*replay, "pale.png", "frog.png")["same"]
    with open("cases.jsonl", "r+") as file:
        record = json.load(file)
        record["views"][1]["region"] = box(0, 0)
        file.seek(0), file.truncate(), json.dump(record, file)
    assert not hunch.json(*replay, "pale.png", "frog.png", status=1)["same"]


def test_a_resumed_case_takes_a_new_image_and_keeps_its_answers(ask):
    first = ask("pale.png", "--case", "A", stdin='{"answer": ["green"]}\n', budget=5)
    assert first["finished"] is False
    second = ask("pale.png", "frog.png", "--case", "A", "--resume", budget=5)
    assert len(second["views"]) == 2 and second["steps"] == first["steps"]


def test_odd_images_are_named(hunch, blocks_model):
    images = ("frog.png", "empty.png", "frog.png", "frog.png", "frog.png", "swan.png")
    said = hunch("ask", blocks_model, *images, "--budget=0").stderr
    assert "empty.png: no creature found, so it is left out" in said
    assert "swan.png: on its own this is swan" in said
    assert "limit of 16" in hunch("ask", blocks_model, *["frog.png"] * 17, status=2).stderr


def test_two_patients_are_never_one_case(hunch, tiny_model, serve, folder):
    films = [save(radiograph(PatientID=name)) for name in ("P1", "P2")]
    for name, film in zip("ab", films, strict=True):
        (folder / name).write_bytes(film)
    hunch("ask", tiny_model, "a", "a", "--budget=0")
    assert "b: its Patient ID" in hunch("ask", tiny_model, "a", "b", status=1).stderr
    server = serve(tiny_model)
    into = f"/api/upload?into={server.open(films[0])['id']}"
    assert b"Patient ID" in server.request("POST", into, films[1]).body
    assert server.request("POST", into, films[0]).status == 200


def test_a_description_starts_level_and_follows_the_answers(hunch, blocks_model, ask):
    blank = ask(stdin='{"answer": null}\n', budget=1)
    assert (blank["label"], blank["probability"]) == (None, None)
    record = ask("--set", "body=grey")
    said = blocks.HEAD[0, 1] + blocks.HEAD[1, 2]
    assert record["label"] == "swan" and record["probability"] == pytest.approx(softmax(said).max())
    assert all(line["same"] for line in hunch.json_lines("replay", blocks_model, "cases.jsonl"))


def test_a_list_of_labels_does_not_warn_of_others_in_a_description(ask, folder):
    (folder / "local.yaml").write_text("labels: [frog, rock]")
    record = ask("--policy", "local.yaml", "--set", "body=grey")
    assert record["excluded"] is None and record["probability"] > 0.5


def test_an_id_is_a_descriptions_or_an_images_and_never_both(hunch, blocks_model, ask):
    ask("--case", "told"), ask("frog.png", "--case", "seen")
    words = ("ask", blocks_model, "--record", "cases.jsonl", "--case")
    for flags in ([], ["--resume"]):
        assert "with no image" in hunch(*words, "told", "frog.png", *flags, status=1).stderr
        assert "with an image" in hunch(*words, "seen", *flags, status=1).stderr


def test_an_image_with_no_subject_goes_on_as_a_description_only_if_asked(ask):
    described = ask("empty.png", "--describe", "--set", "body=grey")
    assert described["views"] == [] and described["image"]["checksum"]
    assert described["probability"] == ask("--set", "body=grey")["probability"]
    assert ask("frog.png", "--describe")["region"] == box(5, 2)


def test_the_page_keeps_further_images_through_a_kill(serve, blocks_model, ask, folder):
    server = serve(blocks_model)
    state = server.open((folder / "pale.png").read_bytes())
    into = f"upload?into={state['id']}"
    for name in ("swan", "frog"):
        state = server.api("POST", into, (folder / f"{name}.png").read_bytes())
    refusal = server.request("POST", f"/api/{into}", (folder / "empty.png").read_bytes())
    assert b"no creature found" in refusal.body
    state = server.change(state, "remove", view=1)
    picture = f"/api/cases/{state['id']}/picture?name={state['further'][0]['place']}"
    before = server.request("GET", picture).body
    server.kill()

    server = serve(blocks_model)
    assert server.api("GET", f"cases/{state['id']}")["views"] == state["views"]
    assert server.request("GET", picture).body == before
    server.change(state, "save")
    (saved,) = server.saved()
    assert saved["outputs"] == ask("pale.png", "frog.png")["outputs"]


def test_the_page_keeps_a_description_through_a_kill(serve, blocks_model, folder):
    server = serve(blocks_model)
    empty = server.open((folder / "empty.png").read_bytes())
    states = [server.api("POST", "describe"), server.change(empty, "describe")]
    server.change(server.api("POST", "describe"), "save")
    assert server.api("GET", "records")["records"][0]["label"] is None
    assert b"frog" not in server.request("GET", "/api/records.csv").body
    states = [server.change(s, "answer", question="body", answer=["grey"]) for s in states]
    server.kill()
    server = serve(blocks_model)
    for state in states:
        assert state["top"][0]["label"] == "swan"
        assert server.api("GET", f"cases/{state['id']}")["top"] == state["top"]
