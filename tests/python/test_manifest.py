"""Manifests and label files as people type them give the clean model, or one clear line."""

import json

import numpy as np
import pytest
from safetensors import safe_open
from tiny import write_head

MANIFEST = """\
head: head.onnx
head_input: probabilities
labels: labels.txt
questions:
  - {id: has_crest, kind: yes_no, text: Is there a crest?}
  - id: wing_color
    kind: any
    options: [blue_grey, {id: buff, text: pale yellowish brown}]
  - {id: perched, kind: one, options: ["no", "yes"]}
  - {id: wear, kind: grade, levels: [0, 0.5, {level: 2, text: worn}], mean: 1, std: 2}
"""
LABELS = "Fish Crow\nPygmy Nuthatch\nChuck-will’s-widow\n"


@pytest.fixture
def convert(hunch, tmp_path):
    folder = tmp_path / "garden"
    (folder / "onnx").mkdir(parents=True)
    for path in ("head.onnx", "onnx/head.onnx"):
        write_head(folder / path, [(np.ones((3, 6), "f4"), np.zeros(3, "f4"))])

    def convert(manifest=MANIFEST, labels=LABELS, encoding="utf-8", status=0):
        (folder / "model.yaml").write_bytes(manifest.encode())
        (folder / "labels.txt").write_bytes(labels.encode(encoding))
        result = hunch("convert", "model.yaml", "-o", "out.hunch", cwd=folder, status=status)
        return result.stderr if status else (folder / "out.hunch").read_bytes()

    return convert


def test_names_and_texts(convert, tmp_path):
    convert()
    with safe_open(tmp_path / "garden/out.hunch", "numpy") as file:
        info = json.loads(file.metadata()["model"])
    assert (info["name"], info["labels"]) == ("garden", LABELS.splitlines())
    assert [
        (q["text"], [(o["id"], o["text"]) for o in q.get("options", [])]) for q in info["questions"]
    ] == [
        ("Is there a crest?", []),
        ("Wing color?", [("blue_grey", "blue grey"), ("buff", "pale yellowish brown")]),
        ("Perched?", [("no", "no"), ("yes", "yes")]),
        ("Wear?", [("0", "0"), ("0.5", "0.5"), ("2", "worn")]),
    ]


@pytest.mark.parametrize(
    "manifest",
    [
        "\ufeff" + MANIFEST.replace("\n", "\r\n"),
        MANIFEST.replace('"', ""),
        MANIFEST.replace("std: 2", 'std: "2.0"').replace("level: 2", "level: 2.0"),
        MANIFEST.replace("kind: any", "Kind: ANY"),
        MANIFEST.replace("head.onnx", "onnx\\head.onnx"),
        MANIFEST.replace("labels.txt", f"[{', '.join(LABELS.splitlines())}]"),
        "x-base: &base {kind: grade, std: 9}\n" + MANIFEST.replace("kind: grade", "<<: *base"),
        "backbone: null\n" + MANIFEST,
    ],
    ids=["notepad", "no and yes", "numbers", "case", "backslash", "list", "merge", "null"],
)
def test_a_habit_changes_nothing(convert, manifest):
    assert convert(manifest) == convert()


def test_an_untidy_labels_file_changes_nothing(convert):
    assert convert(labels="\ufeff" + LABELS.replace("\n", " \r\n\r\n")) == convert()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("labels:", "lables:", ':3: unknown key "lables"; did you mean "labels"?'),
        ("labels:", "head:", ':3: "head" is already set on line 1'),
        ("labels:", "Head:", ':3: "Head" is already set on line 1'),
        ("head_input: probabilities", "", ":1: head_input is missing"),
        ("head: head.onnx", "name: x", ":1: head is missing"),
        ("labels: labels.txt", "concept_tensor: c", ":3: concept_tensor needs a backbone"),
        (
            "labels: labels.txt",
            "logit_answers: medians",
            ":3: logit_answers needs head_input: logits",
        ),
        ("labels: labels.txt", "image: {crop: 2.5}", ":3: crop must be a whole number from 1 to"),
        ("labels: labels.txt", "image: {crop: [1, 2, 3]}", ":3: crop must be a number or [height,"),
        ("labels: labels.txt", "image: {std: [1, 0, 1]}", ":3: std must be above 0"),
        ("labels: labels.txt", "image: {mean: [0], std: [1, 1, 1]}", ":3: mean and std must list"),
        ("kind: any", "kind: all", ':7: unknown kind "all"'),
        ("kind: any", "kind: yes_no", ":8: a question of kind yes_no takes no options"),
        ("id: buff", "id: blue_grey", ':6: wing_color: option "blue_grey" is listed twice'),
        ("id: perched", "id: wear", ': question "wear" is listed twice'),
        ("0.5", "3", ":10: wear: a grade's levels must be finite and increase"),
        ("std: 2", "std: two", ':10: std must be a number, not "two"'),
    ],
)
def test_a_fault_is_named(convert, old, new, message):
    (line,) = convert(MANIFEST.replace(old, new), status=1).splitlines()
    assert f"model.yaml{message}" in line


@pytest.mark.parametrize(
    ("labels", "encoding", "message"),
    [
        (LABELS, "cp1252", ":3: not UTF-8 text"),
        (LABELS, "utf-16", ": not UTF-8 text"),
        (LABELS + "Fish Crow", "utf-8", ': label "Fish Crow" is listed twice'),
        ("\n", "utf-8", ": holds no labels"),
    ],
)
def test_a_bad_labels_file_is_named(convert, labels, encoding, message):
    assert f"labels.txt{message}" in convert(labels=labels, encoding=encoding, status=1)
