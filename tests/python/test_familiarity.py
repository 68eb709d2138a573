"""The flag for concepts that fit no known label, against a plain NumPy calculation."""

import csv

import numpy as np
import pytest
from PIL import Image
from studies import read_lines
from tiny import Net, write_head, write_manifest

QUESTIONS = [
    {"id": "color", "kind": "any", "options": ["red", "blue"]},
    {"id": "crest", "kind": "yes_no"},
    {"id": "size", "kind": "one", "options": ["small", "large"]},
    {"id": "wear", "kind": "grade", "levels": [0, 1]},
]
CONCEPTS = ["color::red", "color::blue", "crest", "size::small", "size::large", "wear"]
LABELS = ["cardinal", "bluebird", "crow"]
TYPICAL = np.array([[1, 0, 1, 1, 0, 0], [0, 1, 0, 1, 0, 0], [0, 0, 0, 0, 1, 0]])


def convert(hunch, folder, labels=None, answers=None, outputs=None):
    """A model whose outputs are the pixels of a grey image, less 128, over 16."""
    net = Net([1, 1, 1, 6])
    pixels = net.Gemm(net.Flatten(net.input), np.eye(6) * 255 / 16, np.full(6, -8.0))
    net.save(folder / "backbone.onnx", pixels)
    write_head(folder / "head.onnx", [(8 * TYPICAL - 4, np.zeros(3))])
    image = {"resize": [1, 6], "mean": [0], "std": [1]}
    manifest = write_manifest(
        folder, backbone="backbone.onnx", image=image, labels=LABELS, questions=QUESTIONS
    )
    flags = ["--precision", "fp32"]
    if labels is not None:
        with (folder / "val.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["id", "label", *CONCEPTS, *(f"raw:{name}" for name in CONCEPTS)])
            for index, label in enumerate(labels):
                writer.writerow([index, LABELS[label], *answers[index], *outputs[index]])
        flags += ["--fit", folder / "val.csv"]
    hunch("convert", manifest, "-o", folder / "model.hunch", *flags)
    return folder / "model.hunch"


def image_of(path, outputs):
    Image.fromarray(np.uint8([np.multiply(outputs, 16) + 128])).save(path)
    return path


def seen(rng, answers):
    return np.round(16 * (6 * answers - 3 + rng.normal(size=answers.shape)).clip(-7, 7)) / 16


def misfits(outputs):
    p = 1 / (1 + np.exp(-outputs[:, None, :3]))
    sizes = np.exp(outputs[:, 3:5]) / np.exp(outputs[:, 3:5]).sum(1, keepdims=True)
    chances = np.where(TYPICAL[:, :3], p, 1 - p).prod(2) * (sizes @ TYPICAL[:, 3:5].T)
    return -np.log(chances.max(1))


@pytest.fixture(scope="module")
def fitted(hunch, tmp_path_factory):
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=500)
    outputs = seen(rng, TYPICAL[labels])
    folder = tmp_path_factory.mktemp("familiarity")
    return convert(hunch, folder, labels, TYPICAL[labels], outputs), misfits(outputs)


def test_familiarity_is_the_share_of_held_out_cases_that_fit_no_better(hunch, fitted, tmp_path):
    model, held_out = fitted
    rng = np.random.default_rng(1)
    outputs = seen(rng, TYPICAL[rng.integers(3, size=200)])
    images = [image_of(tmp_path / f"{index}.png", row) for index, row in enumerate(outputs)]
    results = hunch.json_lines("predict", model, *images)
    expected = (held_out >= misfits(outputs)[:, None]).mean(1)
    assert [result["familiarity"] for result in results] == pytest.approx(expected, abs=0.011)
    assert all(result["unfamiliar"] == (result["familiarity"] < 0.1) for result in results)
    assert np.mean([result["unfamiliar"] for result in results]) == pytest.approx(0.1, abs=0.05)


def test_a_confident_label_is_flagged_if_no_label_has_those_concepts(hunch, fitted, tmp_path):
    model, _ = fitted
    cardinal = image_of(tmp_path / "cardinal.png", [5, -5, 5, 5, -5, 0])
    red_and_blue = image_of(tmp_path / "unknown.png", [5, 5, 5, 5, -5, 0])
    result = hunch.json("predict", model, red_and_blue, "--set", "color=red")
    assert result["probability"] > 0.9
    assert (result["familiarity"], result["unfamiliar"]) == (0, True)

    (tmp_path / "policy.yaml").write_text("budget: 1\n")
    ask = ["--policy", tmp_path / "policy.yaml"]
    events = hunch.json_lines("ask", model, red_and_blue, *ask, stdin='{"answer": null}\n')
    assert [event["unfamiliar"] for event in events] == [True, True]
    for command, flags in (("predict", []), ("ask", ask)):
        assert "fit no known label" in hunch(command, model, red_and_blue, *flags).stdout
        assert "fit no known label" not in hunch(command, model, cardinal, *flags).stdout


@pytest.mark.parametrize("fit", [False, True], ids=["unfitted", "labels-without-typical-concepts"])
def test_nothing_is_flagged_without_grounds(hunch, tmp_path, fit):
    rng = np.random.default_rng(0)
    answers = TYPICAL[rng.integers(3, size=200)]
    cases = (rng.integers(3, size=200), answers, seen(rng, answers)) if fit else ()
    model = convert(hunch, tmp_path, *cases)
    result = hunch.json("predict", model, image_of(tmp_path / "a.png", [5, 5, 5, 5, -5, 0]))
    assert (result["familiarity"], result["unfamiliar"]) == (None, None)


def test_an_unfamiliar_image_gets_no_shortlist_and_is_recorded_so(hunch, fitted, tmp_path):
    (tmp_path / "policy.yaml").write_text("{budget: 0, shortlist: {coverage: 0.95, floors: [0.1]}}")
    flags = ["--policy", tmp_path / "policy.yaml", "--record", tmp_path / "cases.jsonl"]
    for blue, unfamiliar in ((-5, False), (5, True)):
        image = image_of(tmp_path / "bird.png", [5, blue, 5, 5, -5, 0])
        assert ("shortlist" in hunch.json("ask", fitted[0], image, *flags)) != unfamiliar
        assert ("95%" in hunch("ask", fitted[0], image, *flags).stdout) != unfamiliar
        assert read_lines(tmp_path / "cases.jsonl")[-1]["unfamiliar"] == unfamiliar


def test_a_bird_that_the_list_leaves_out_is_not_passed_off_as_another(hunch, fitted, tmp_path):
    (tmp_path / "policy.yaml").write_text("labels: [bluebird, crow]")
    case = [fitted[0], tmp_path / "bird.png", "--policy", tmp_path / "policy.yaml"]
    image_of(case[1], [5, -5, 5, 5, -5, 0])
    result = hunch.json("predict", *case)
    assert result["excluded"] == "cardinal" and result["probability"] < 0.01
    assert "looks more like cardinal" in hunch("predict", *case).stdout
    image_of(case[1], [-5, 5, -5, 5, -5, 0])
    result = hunch.json("predict", *case)
    assert result["excluded"] is None and result["probability"] > 0.99
