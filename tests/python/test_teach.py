"""`hunch teach`, and the corrections that it learns from."""

import json
import shutil

import numpy as np
import pytest
from blocks import GREEN, WHITE, box
from pond import photo, toads
from safetensors.numpy import load_file
from studies import read_lines, write_rows


@pytest.fixture
def toad(tmp_path, monkeypatch):
    """One that is no example. The test runs in its folder."""
    monkeypatch.chdir(tmp_path)
    return photo(tmp_path / "toad.png", (6, 6, (246, 250, 0)))


def test_a_new_label_is_learnt_and_no_other_changes(hunch, pond_model, toad, tmp_path):
    assert hunch.json("predict", pond_model, toad)["unfamiliar"]
    toads(tmp_path / "photos/yellow_toad")
    report = hunch.json("teach", pond_model, "photos", "-o", "new.hunch")
    (taught,) = report["taught"]
    assert report["label_count"] == 4 and taught.pop("nearest") == "Mute Swan"
    assert taught == {
        "label": "Yellow Toad",
        "new": True,
        "examples": 4,
        "checked": 4,
        "right": 4,
        "confused_with": [],
    }
    result = hunch.json("predict", "new.hunch", toad)
    assert (result["label"], result["scientific_name"]) == ("Yellow Toad", "Bufo flavus")
    assert not result["unfamiliar"]
    before, after = load_file(pond_model), load_file("new.hunch")
    for name in ("head.0.weights", "head.0.bias"):
        assert np.array_equal(after[name][..., :3], before[name])
    for colour, label in ((GREEN, "Tree Frog"), (WHITE, "Mute Swan")):
        old = photo(tmp_path / "old.png", (1, 1, colour))
        assert hunch.json("predict", "new.hunch", old)["label"] == label


def test_the_clouds_are_the_labels_means_and_their_shrunk_covariance(pond_model):
    table = np.loadtxt(
        pond_model.with_name("val.csv"), delimiter=",", skiprows=1, usecols=(5, 6, 7)
    )
    means = table.reshape(-1, 3, 3).mean(0)
    spread = (table.reshape(-1, 3, 3) - means).reshape(-1, 3)
    covariance = spread.T @ spread / (len(table) - 3)
    shrunk = 0.7 * covariance + 0.3 * np.trace(covariance) / 3 * np.eye(3)
    tensors = load_file(pond_model)
    factor = tensors["fit.scatter"].reshape(3, 3)
    assert tensors["fit.centres"].reshape(3, 3) == pytest.approx(means, abs=1e-4)
    assert factor @ factor.T == pytest.approx(shrunk, abs=1e-4)


def test_every_kind_of_source_teaches_the_same(hunch, pond_model, toad, tmp_path):
    images = toads(tmp_path / "photos/Yellow Toad")
    rows = [[f"photos\\Yellow Toad\\{i}.png", "yeltoa", *box(i, 2)] for i in range(4)]
    write_rows(tmp_path / "boxes.csv", [["Image", "Label", "x", "y", "width", "height"], *rows])
    for image in images:
        hunch("ask", pond_model, image, "--record", "r.jsonl", "--actually", "Common Newt")
        hunch("ask", pond_model, image, "--record", "r.jsonl", "--resume", "--actually=bufo flavus")
    hunch("ask", pond_model, toad, "--record", "r.jsonl", "--budget=0")  # Only the model's word.
    sources = (["photos"], ["boxes.csv"], ["r.jsonl"], [*images, "--label", "yellow toad"])
    for number, source in enumerate(sources):
        hunch("teach", pond_model, *source, "-o", f"{number}.hunch")
    assert len({(tmp_path / f"{number}.hunch").read_bytes() for number in range(4)}) == 1


def test_the_report_says_what_a_label_is_confused_with(hunch, pond_model, toad, tmp_path):
    images = [*toads(tmp_path / "photos"), photo(tmp_path / "stray.png", (1, 1, GREEN))]
    shown = hunch("teach", pond_model, *images, "--label=Blob", "-o", "new.hunch").stdout
    assert "4 of 5 were named rightly. Confused with Tree Frog (1)." in shown
    assert "catalogue lacks this name" in shown
    alone = hunch.json("teach", pond_model, toad, "--label=Blob", "-o", "new.hunch")["taught"][0]
    assert (alone["examples"], alone["checked"]) == (1, 0)


def test_an_old_label_is_improved_by_any_of_its_names(hunch, pond_model, toad, tmp_path):
    assert hunch.json("predict", pond_model, toad)["label"] == "Mute Swan"
    images = toads(tmp_path / "photos") * 5
    report = hunch.json("teach", pond_model, *images, "--label=frog", "-o", "new.hunch")
    assert (report["label_count"], report["taught"][0]["new"]) == (3, False)
    assert hunch.json("predict", "new.hunch", toad)["label"] == "Tree Frog"


def test_a_box_with_nothing_in_it_can_be_taught(hunch, pond_model, toad, tmp_path):
    toads(tmp_path / "photos/No creature")
    hunch("teach", pond_model, "photos", "-o", "new.hunch")
    assert hunch.json("predict", "new.hunch", toad)["absent"]


@pytest.mark.parametrize("rounds", [1, 2])
def test_earlier_records_and_fitted_policies_still_serve(hunch, pond_model, toad, tmp_path, rounds):
    shutil.copy(pond_model, "m.hunch")
    (tmp_path / "mine.yaml").write_text("policy: infogain\nbudget: 2\n")
    hunch(
        "tune", "m.hunch", pond_model.with_name("val.csv"), "--policy=mine.yaml", "-o", "mine.yaml"
    )
    flags = (toad, "--policy=mine.yaml", "--record=r.jsonl")
    hunch("ask", "m.hunch", *flags, "--set=eye=no", "--unfinished", "--budget=0")
    for label in ("Yellow Toad", "Blob")[:rounds]:
        images = (
            toads(tmp_path)
            if label != "Blob"
            else [photo(tmp_path / "b.png", (1, 1, (0, 200, 200)))]
        )
        hunch("teach", "m.hunch", *images, "--label", label, "-o", "m.hunch")
    replayed = hunch("replay", "m.hunch", "r.jsonl", toad)
    assert "1 the same" in replayed.stdout and "taught otherwise" in replayed.stderr
    result = hunch.json_lines("ask", "m.hunch", *flags, stdin='{"answer": ["grey"]}\n')[-1]
    assert result["label"] == "Yellow Toad" and result["answers"][0]["question"] == "eye"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["toad.png"], "say what it shows with --label"),
        (["."], "put it in a folder that is named after its label"),
        (["toad.png", "--label=Yelow Toad"], 'did you mean "Yellow Toad"?'),
        (["toad.png", "--label=a\nb"], "control character"),
        (["empty.png", "--label=Blob"], "there is no example"),
        (["t.csv"], "t.csv:2: width must be a number of pixels"),
    ],
)
def test_bad_examples_are_refused_and_the_old_model_stays(
    hunch, pond_model, toad, tmp_path, words, message
):
    photo(tmp_path / "empty.png")
    (tmp_path / "t.csv").write_text("image,label,x,y,width,height\ntoad.png,Blob,0.1,0.1,0.5,0.5\n")
    shutil.copy(pond_model, "m.hunch")
    assert message in hunch("teach", "m.hunch", *words, "-o", "m.hunch", status=1).stderr
    assert (tmp_path / "m.hunch").read_bytes() == pond_model.read_bytes()


def test_a_model_that_cannot_be_taught_says_why(hunch, blocks_model, chest_model, toad):
    for model, why in ((blocks_model, "with --fit"), (chest_model, "one linear layer")):
        assert why in hunch("teach", model, toad, "--label=a", "-o", "m.hunch", status=1).stderr
    assert "toad.png" in hunch("teach", "birds", toad, "--label=a", "-o", toad, status=1).stderr


@pytest.mark.parametrize(
    ("flags", "reply"),
    [([], "actually Yelow Toad\nActually  yeltoa\n"), (["--json"], '{"actually": "yeltoa"}\n')],
)
def test_a_correction_ends_the_questions_and_is_the_records_label(
    hunch, pond_model, toad, tmp_path, flags, reply
):
    hunch("ask", pond_model, toad, "--record=r.jsonl", *flags, stdin=reply)
    (record,) = read_lines(tmp_path / "r.jsonl")
    assert (record["label"], record["code"], record["probability"]) == (
        "Yellow Toad",
        "yeltoa",
        None,
    )
    assert record["finished"] and record["predicted"]["label"] == "Mute Swan"
    hunch("ask", pond_model, toad, "--record=r.jsonl", "--resume", "--actually=NO CREATURE")
    first, second = read_lines(tmp_path / "r.jsonl")
    assert first == record and (second["label"], second["absent"]) == ("no creature", True)
    assert "2 the same" in hunch("replay", pond_model, "r.jsonl", toad).stdout
    second["predicted"]["label"] = "rock"
    (tmp_path / "r.jsonl").write_text(json.dumps(second) + "\n")
    assert 'label was "rock"' in hunch("replay", pond_model, "r.jsonl", status=1).stdout


def test_a_decision_cannot_be_overwritten(hunch, chest_model, toad):
    flags = ("--force", "--record=r.jsonl", "--actually=normal")
    assert "correct its concepts" in hunch("ask", chest_model, toad, *flags, status=1).stderr


def test_familiarity_is_the_distance_from_the_top_labels_cloud(hunch, pond_model, tmp_path):
    tensors = load_file(pond_model)
    factor = tensors["fit.scatter"].reshape(3, 3)
    seen = []
    for shade in (255, 200, 150):
        result = hunch.json("predict", pond_model, photo(tmp_path / "a.png", (1, 1, (0, shade, 0))))
        p = np.array(list(result["concepts"].values()))
        away = np.log(p / (1 - p)) - tensors["fit.centres"][:3]
        distance = np.sum(np.linalg.solve(factor, away) ** 2)
        assert result["familiarity"] == pytest.approx((tensors["fit.misfits"] >= distance).mean())
        seen.append(result["familiarity"])
    assert len(set(seen)) == 3


def test_models_taught_from_one_take_each_others_corrections(hunch, pond_model, toad, tmp_path):
    hunch("teach", pond_model, *toads(tmp_path), "--label=yeltoa", "-o", "first.hunch")
    hunch("ask", "first.hunch", toad, "--record=r.jsonl", '--actually="Common Newt" (young)')
    taught = hunch.json("teach", pond_model, "r.jsonl", "-o", "second.hunch")["taught"]
    assert [each["label"] for each in taught] == ["Common Newt"]
    hunch("ask", "second.hunch", toad, "--record=r.jsonl", "--resume", "--actually=not a creature")
    assert read_lines(tmp_path / "r.jsonl")[1]["absent"]
    refused = hunch("ask", pond_model, toad, "--record=r.jsonl", "--actually=newt", status=1)
    assert 'did you mean "Common Newt"?' in refused.stderr
