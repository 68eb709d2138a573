"""Heads with several independent labels, against NumPy and scikit-learn."""

import csv
import io

import numpy as np
import oracle
import pytest
import safetensors.numpy
import tiny
import yaml
from PIL import Image
from scipy.special import entr, expit
from sklearn.metrics import roc_auc_score
from studies import Study, read_lines, read_rows, write_rows

LABELS = ["crow", "rook", "jay", "raven"]


class Several(Study):
    """`y` has a column for each label, with NaN where the truth is not known."""

    def draw_cases(self, rng):
        super().draw_cases(rng)
        self.y = np.float64(rng.random((self.cases, 4)) < expit(2 * self.outputs(range(5))))
        self.y[rng.random(self.y.shape) < 0.05] = np.nan

    def rows(self):
        several, self.y = self.y, np.zeros(self.cases, int)
        rows, self.y = super().rows(), several
        cells = [["" if np.isnan(x) else f"{x:g}" for x in row] for row in several]
        header = [f"label:{name}" for name in LABELS]
        return [[a[0], *b, *a[2:]] for a, b in zip(rows, [header, *cells], strict=True)]

    def each(self, measure, outputs):
        known = ~np.isnan(self.y)
        return [measure(self.y[known[:, k], k], outputs[known[:, k], k]) for k in range(4)]


@pytest.fixture(scope="module")
def study(hunch, tmp_path_factory):
    study = Several(tmp_path_factory.mktemp("several"), cases=500, manifest={"multilabel": True})
    study.convert(hunch)
    return study


def right(truth, logits):
    return np.mean(truth == (logits >= 0))


# With every answer, some logits are exactly 0, and rounding would decide their accuracy.
@pytest.mark.parametrize(
    ("metric", "measure", "budgets"), [("auc", roc_auc_score, "0,5"), ("accuracy", right, "0")]
)
def test_the_metric_is_the_mean_over_the_labels(hunch, study, metric, measure, budgets):
    result = hunch.json("eval", study.model, study.table, "--budgets", budgets, "--metric", metric)
    for point, budget in zip(result["curve"], budgets.split(","), strict=True):
        asked = range(int(budget))
        expected = study.each(measure, study.outputs(asked))
        assert point["value"] == pytest.approx(np.mean(expected), abs=1e-4)
        assert [point["labels"][name]["value"] for name in LABELS] == pytest.approx(
            expected, abs=1e-4
        )


def first_steps(hunch, study, **settings):
    trace = study.folder / "trace.jsonl"
    policy = study.policy(budget=1, never_ask=["wing", "size", "wear", "ring"], **settings)
    hunch("eval", study.model, study.table, "--policy", policy, "--trace", trace)
    return [line["steps"][0] for line in read_lines(trace)]


def test_a_questions_worth_adds_up_over_the_labels(hunch, study):
    now, p = study.outputs(), study.probabilities()[:, :1]
    yes, no = (expit(now + (said - p) * study.layers[0][0][0]) for said in (1, 0))
    cis = np.abs(p * yes + (1 - p) * no - expit(now)).sum(1)
    assert [step["cis"] for step in first_steps(hunch, study)] == pytest.approx(cis, abs=1e-5)

    def bits(q):
        return entr(q) + entr(1 - q)

    gain = (bits(p * yes + (1 - p) * no) - p * bits(yes) - (1 - p) * bits(no)).sum(1)
    scores = [step["score"] for step in first_steps(hunch, study, policy="infogain")]
    assert scores == pytest.approx(gain, abs=1e-5)


@pytest.mark.parametrize("rule", ["coop", "greedy", "infogain"])
def test_every_policy_is_tuned_and_lies_between_chance_and_the_skyline(hunch, study, rule):
    tuned = study.folder / f"tuned-{rule}.yaml"
    hunch(
        "tune",
        study.model,
        study.table,
        "--policy",
        study.policy(budget=2, policy=rule),
        "-o",
        tuned,
    )
    flags = "--policy", tuned, "--baselines=random,skyline", "--bootstrap=0"
    ours, chance, best = (
        r["area"]["value"] for r in hunch.json_lines("eval", study.model, study.table, *flags)
    )
    assert chance < ours < best


def test_each_label_gets_its_own_threshold_and_band(hunch, study):
    tuned = study.folder / "cuts.yaml"
    flags = (
        "--policy",
        study.policy(budget=5),
        "-o",
        tuned,
        "--sensitivity=0.9",
        "--specificity=0.95",
    )
    labels = hunch.json("tune", study.model, study.table, *flags)["labels"]
    decisions = yaml.safe_load(tuned.read_text())["decisions"]
    for k, name in enumerate(LABELS):
        p, y = expit(study.outputs(range(5)))[:, k], study.y[:, k]
        low, high = decisions[name]["refer"]
        assert 0.9 <= np.mean(p[y == 1] >= low) < 0.92 and 0.95 <= np.mean(p[y == 0] < high) < 0.97
        assert labels[name]["sensitivity"] == pytest.approx(np.mean(p[y == 1] >= low))
        assert labels[name]["missed"] <= 0.1 and labels[name]["false_alarms"] <= 0.05
    assert (
        "each label at a budget of 5"
        in hunch("eval", study.model, study.table, "--policy", tuned).stdout
    )


def test_a_table_is_saved_as_it_was_read_and_fits_a_temperature(hunch, study, tmp_path):
    hunch("eval", study.model, study.table, "--save-raw", tmp_path / "saved.csv")
    assert [row[:5] for row in read_rows(tmp_path / "saved.csv")] == [
        row[:5] for row in read_rows(study.table)
    ]
    hunch(
        "convert",
        study.folder / "model.yaml",
        "-o",
        tmp_path / "fitted.hunch",
        "--fit",
        study.table,
    )
    temperatures = np.geomspace(0.2, 5, 3000)
    margins = ((1 - 2 * study.y) * study.outputs())[~np.isnan(study.y)]
    losses = [np.logaddexp(0, margins / t).sum() for t in temperatures]
    fitted = safetensors.numpy.load_file(tmp_path / "fitted.hunch")["fit.temperature"]
    assert fitted[0] == pytest.approx(temperatures[np.argmin(losses)], rel=3e-3)

    table = write_rows(tmp_path / "short.csv", [row[:1] + row[2:] for row in study.rows()])
    assert 'no column "label:crow"' in hunch("eval", study.model, table, status=1).stderr


@pytest.mark.parametrize(
    "settings",
    [
        {"shortlist": {"coverage": 0.9}},
        {"labels": LABELS[:2]},
        {"infogain": {"trust": 1}},
        {"decisions": {"crow": 0.3}},
        {"decisions": {"cow": {"threshold": 0.3}}},
    ],
)
def test_settings_that_do_not_suit_are_refused(hunch, study, settings):
    result = hunch("eval", study.model, study.table, "--policy", study.policy(**settings), status=1)
    assert "policy.yaml:1" in result.stderr


@pytest.fixture
def sigmoids(hunch, tmp_path, monkeypatch):
    """The working folder has a model whose head ends in three, and a photo. Gives their values."""
    monkeypatch.chdir(tmp_path)
    manifest, net = tiny.write_model(tmp_path), tiny.Net(["batch", 4])
    net.save(
        tmp_path / "head.onnx",
        net.Sigmoid(net.Gemm(net.input, net.weights(4, 3, scale=0.2), np.array([2.0, -2, 1]))),
    )
    hunch("convert", manifest, "-o", "m.hunch", "--precision=fp32")
    Image.effect_mandelbrot((40, 40), (-2, -1, 1, 1), 9).save("photo.png")
    concepts = list(hunch.json("predict", "m.hunch", "photo.png")["concepts"].values())
    return oracle.run_onnx(tmp_path / "head.onnx", [np.float32([concepts])])[0]


def test_a_head_of_sigmoids_gives_each_label_its_own_probability(hunch, sigmoids):
    result = hunch.json("predict", "m.hunch", "photo.png", "--explain")
    assert [each["probability"] for each in result["labels"].values()] == pytest.approx(
        sigmoids, abs=1e-6
    )
    assert result["present"] == ["crow", "wren"] and result["explanation"]["runner_up"] is None
    assert hunch.json("info", "m.hunch")["task"] == "multilabel"
    assert "needs an image" in hunch("ask", "m.hunch", status=1).stderr
    rows = csv.DictReader(io.StringIO(hunch("predict", "m.hunch", "photo.png", "--csv=-").stdout))
    assert [row["label"] for row in rows] == ["crow", "wren"]


@pytest.mark.parametrize(
    ("decisions", "each", "whole"),
    [
        ({}, ["negative"] * 3, "negative"),
        ({"gull": {"threshold": 0.01}}, ["negative", "positive", "negative"], "positive"),
        (
            {"Wren": {"threshold": 0.5, "refer": [0.1, 0.99]}},
            ["negative", "negative", "refer"],
            "refer",
        ),
    ],
)
def test_the_labels_decisions_make_the_cases(hunch, sigmoids, tmp_path, decisions, each, whole):
    (tmp_path / "p.yaml").write_text(
        yaml.dump({"budget": 0, "threshold": 0.99, "decisions": decisions})
    )
    hunch("ask", "m.hunch", "photo.png", "--policy=p.yaml", "--record=r.jsonl")
    (record,) = read_lines(tmp_path / "r.jsonl")
    assert [label["decision"] for label in record["labels"].values()] == each
    assert record["decision"] == whole
    assert hunch.json("replay", "m.hunch", "r.jsonl", "photo.png", "--policy=p.yaml")["same"]
    (row,) = csv.DictReader(io.StringIO(hunch("export", "r.jsonl").stdout))
    assert row["label"] == "; ".join(record["present"]) == ("gull" if whole == "positive" else "")
