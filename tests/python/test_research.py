"""`hunch.convert`, `tune`, `evaluate` and `teach`, against the commands and plain NumPy."""

import ctypes
import dataclasses
import io
import os
import re
import sys
from pathlib import Path

import hunch as api
import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from conftest import ROOT
from hunch import _head
from matplotlib import pyplot
from PIL import Image
from scipy.special import expit, softmax
from sklearn.metrics import roc_auc_score

pytestmark = pytest.mark.binding


@pytest.fixture(autouse=True)
def installed(hunch, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(hunch.path.parent), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    return ctypes.CDLL(hunch.path.with_name("libhunch.so.0"))


RNG = np.random.default_rng(0)
TYPICAL = RNG.integers(0, 2, (6, 12))  # Each label's concepts.
WEIGHTS, BIAS = 4.0 * TYPICAL - 2, -2.0 * TYPICAL.sum(1)
HEAD = api.Head([(WEIGHTS, BIAS)], "probabilities")


def draw(count, seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, len(TYPICAL), count)
    return TYPICAL[labels], labels, rng.normal(2 * TYPICAL[labels] - 1, 2)


ANSWERS, LABELS, LOGITS = draw(300, 1)
CASES = api.Cases(ANSWERS, LABELS, outputs=LOGITS)


@pytest.fixture
def model():
    return api.convert(HEAD, "head.hunch").model


def test_the_manuals_five_lines_draw_the_papers_curves():
    page = (ROOT / "docs/research.md").read_text()
    lines = re.search(r"```python\n(import hunch\n\nval.*?)```", page, re.S)[1]
    assert len(list(filter(None, lines.splitlines()))) == 5
    given = dict(zip(("c_val", "y_val", "z_val"), draw(200, 2), strict=True))
    given |= {"c_test": ANSWERS, "y_test": LABELS, "z_test": LOGITS}
    exec(lines, given | {"W": WEIGHTS, "b": BIAS})
    drawn = {line.get_label(): line.get_ydata() for line in pyplot.gca().lines}
    assert list(drawn) == ["coop", "greedy", "random", "skyline"]
    unaided = np.mean((expit(LOGITS) @ WEIGHTS.T + BIAS).argmax(1) == LABELS)
    assert [curve[0] for curve in drawn.values()] == pytest.approx([unaided] * 4)
    assert drawn["random"][3] < drawn["coop"][3] < drawn["skyline"][3]


def test_arrays_a_frame_and_a_table_give_what_the_commands_do(hunch, data):
    reference = data / "birds/reference"
    frame = pd.read_csv(reference / "val.csv")[::3]
    frame.to_csv("val.csv", index=False)
    hunch("convert", reference / "model.yaml", "-o", "theirs.hunch", "--fit", "val.csv")
    Path("costs.yaml").write_text("budget: 2\n")
    hunch("tune", "theirs.hunch", "val.csv", "--policy", "costs.yaml", "-o", "theirs.yaml")
    expected = hunch.json("eval", "theirs.hunch", "val.csv", "--policy", "theirs.yaml")

    concepts = list(api.Model("theirs.hunch").concepts)
    outputs = frame[[f"raw:{name}" for name in concepts]]
    for cases in (api.Cases(frame[concepts], frame["label"], outputs=outputs), frame, "val.csv"):
        model = api.convert(reference / "model.yaml", "ours.hunch", fit=cases).model
        tuned = api.tune(model, cases, "ours.yaml", policy={"budget": 2})
        assert Path("ours.hunch").read_bytes() == Path("theirs.hunch").read_bytes()
        assert api.evaluate(model, cases, tuned)["coop"].report == expected
    assert api.Policy(api.pack(model, tuned, "ours.hunch")).budget == 2


def test_a_heads_file_is_onnx_that_another_runtime_takes():
    hidden = RNG.normal(size=(200, 12)), RNG.normal(size=200)
    last = RNG.normal(size=(3, 200)), RNG.normal(size=3)
    _head.write_head(api.Head([hidden, last], "logits"), "name", Path())
    onnx.checker.check_model("head.onnx", full_check=True)
    (found,) = onnxruntime.InferenceSession("head.onnx").run(None, {"x0": np.float32(LOGITS[:1])})
    expected = np.maximum(LOGITS[:1] @ hidden[0].T + hidden[1], 0) @ last[0].T + last[1]
    assert found == pytest.approx(expected, rel=1e-3)


def test_probabilities_serve_as_well_as_logits():
    questions = [{"id": "shape", "kind": "one", "options": list("abc")}, "wing::x", "wing::y"]
    head = dataclasses.replace(HEAD, questions=[*questions, *"y+@-no1"], labels=list("=+@-no"))
    model = api.convert(head, "head.hunch").model
    assert [q.kind for q in model.questions] == ["one", "any", *["yes_no"] * 7]
    p = np.hstack([softmax(LOGITS[:, :3], 1), expit(LOGITS[:, 3:])])
    answers = np.hstack([np.eye(3)[LABELS % 3], ANSWERS[:, 3:]])
    curves = api.evaluate(model, api.Cases(answers, LABELS, probabilities=p), budgets=[0])
    assert curves["coop"].values == pytest.approx(
        [np.mean((p @ WEIGHTS.T + BIAS).argmax(1) == LABELS)]
    )


def test_other_tasks():
    scores = expit(LOGITS) @ WEIGHTS.T + BIAS
    one, truth = [(WEIGHTS[:1], BIAS[:1])], np.eye(6)[LABELS]
    for head, labels, expected in [
        (api.Head(one, "probabilities"), LABELS == 0, roc_auc_score(LABELS == 0, scores[:, 0])),
        (api.Head(one, "probabilities", labels=()), scores[:, 0] + 2, 2),
        (dataclasses.replace(HEAD, multilabel=True), truth, roc_auc_score(truth, scores)),
    ]:
        model = api.convert(head, "head.hunch").model
        curves = api.evaluate(model, dataclasses.replace(CASES, labels=labels), budgets=[0])
        assert curves["coop"].values == pytest.approx([expected], abs=1e-4)


def test_results_go_into_pandas(model):
    policies = [{"budget": 2}, {"budget": 2, "coop": {"alpha": 0}}]
    curves = api.evaluate(model, CASES, policies, bootstrap=0, wrong=0.1, seed=3)
    table = curves.to_pandas().pivot(index="budget", columns="name", values="value")
    assert table.to_dict("list") == {name: curves[name].values for name in ("coop", "coop-2")}
    assert len(curves.plot(pyplot.subplots()[1]).lines) == 2
    tunings = pd.DataFrame([api.tune(model, CASES, "tuned.yaml")])
    assert tunings["area"][0] >= tunings["area_before"][0] > 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"outputs": expit(LOGITS)}, "call them probabilities"),
        ({"outputs": None, "probabilities": LOGITS}, "say outputs"),
        ({"outputs": LOGITS.T}, "outputs has the shape"),
        ({"answers": ANSWERS[:, 1:]}, "12 concepts, but answers gives 11"),
        ({"outputs": np.where(LABELS[:, None] == 3, np.nan, LOGITS)}, "is not all finite"),
        ({"labels": LABELS + 1}, "6 is not an index"),
    ],
)
def test_wrong_arrays_are_named(model, changes, message):
    with pytest.raises(ValueError, match=message):
        api.evaluate(model, dataclasses.replace(CASES, **changes))


def test_the_commands_errors_and_warnings_are_pythons(model):
    with pytest.raises(api.Error, match=r"^-absent\.csv") as raised:
        api.evaluate(model, "-absent.csv")
    assert raised.value.status == api.Status.IO
    with pytest.raises(api.Error, match="--metrik") as raised:
        api.evaluate(model, CASES, metrik="auc")
    assert raised.value.status == api.Status.ARGUMENT
    perfect = dataclasses.replace(CASES, outputs=20.0 * ANSWERS - 10)
    with pytest.warns(UserWarning, match="stay uncalibrated"):
        api.convert(HEAD, "head.hunch", fit=perfect)


def test_a_bar_shows_only_at_a_terminal(model, monkeypatch, capfd):
    api.tune(model, CASES, "tuned.yaml")
    assert capfd.readouterr() == ("", "")
    monkeypatch.setattr(sys, "stderr", terminal := io.StringIO())
    terminal.isatty = lambda: True
    api.tune(model, CASES, "tuned.yaml")
    assert re.search(r"\w: +\d+%", terminal.getvalue())


def test_every_form_of_examples_teaches_as_the_command_does(hunch, birds_model, crow):
    Path("photos/Rook-like").mkdir(parents=True)
    frames = [np.asarray(Image.open(crow))[:, i:] for i in (0, 9, 20)]
    paths = [f"photos/Rook-like/{i}.png" for i in range(3)]
    for frame, path in zip(frames, paths, strict=True):
        Image.fromarray(frame).save(path)
    hunch("teach", birds_model, "photos", "-o", "theirs.hunch")
    engine = api.Engine(api.Model(birds_model))
    rows = np.array([engine.run(path) for path in paths])
    table = pd.DataFrame({"image": paths, "label": "Rook-like"})
    for examples in ("photos", table, *({"Rook-like": own} for own in (paths, frames, rows))):
        taught = pd.DataFrame(api.teach(birds_model, examples, "ours.hunch"))
        assert taught[["label", "examples"]].values.tolist() == [["Rook-like", 3]]
        assert Path("ours.hunch").read_bytes() == Path("theirs.hunch").read_bytes()


def test_a_model_whose_file_was_replaced_is_not_taken_for_the_new_one(model, monkeypatch):
    relative, expected = api.Model("head.hunch"), api.evaluate(model, CASES)
    monkeypatch.chdir("..")
    assert api.evaluate(relative, CASES) == expected
    other = api.convert(api.Head([(-WEIGHTS, BIAS)], "probabilities"), model.path)
    assert pd.DataFrame([other])["model"][0] is other.model
    with pytest.raises(api.Error, match="has been replaced"):
        api.evaluate(model, CASES)


def test_columns_go_by_their_names(model):
    answers = pd.DataFrame(ANSWERS, columns=model.concepts).iloc[:, ::-1]
    outputs = pd.DataFrame(LOGITS, columns=model.concepts).add_prefix("raw:").iloc[:, ::-1]
    for cases in (
        api.Cases(answers, LABELS, outputs=outputs),
        answers.join(outputs).assign(label=LABELS),
    ):
        assert (
            api.evaluate(model, cases)["coop"].values == api.evaluate(model, CASES)["coop"].values
        )


def test_labels_that_are_named_by_other_numbers_must_be_text(model):
    named = api.convert(dataclasses.replace(HEAD, labels=range(1, 7)), "named.hunch").model
    with pytest.raises(ValueError, match="as text"):
        api.evaluate(named, CASES)
    cases = dataclasses.replace(CASES, labels=(LABELS + 1).astype(str))
    assert api.evaluate(named, cases) == api.evaluate(model, CASES)


def test_curves_of_one_rule_have_plain_names(model):
    tuned = api.tune(model, CASES, "coop.yaml")
    curves = api.evaluate(
        model, CASES, [tuned, {"budget": 1}, {"policy": "random"}], baselines=["random"]
    )
    assert list(curves) == ["coop", "coop-2", "random-2", "random"]


def test_no_table_is_tuned_over_and_no_packed_policy_is_hidden_unsaid(model):
    with pytest.raises(api.Error, match="no name for a policy"):
        api.tune(model, CASES, "val.csv")
    api.pack(model, api.tune(model, CASES, "policy.yaml"), "packed.hunch")
    with pytest.warns(UserWarning, match="in place of the one inside"):
        api.pack(model, {"budget": 2}, "packed.hunch")
