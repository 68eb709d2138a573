"""Decisions between two labels, tuning their threshold, and a model's notice."""

import csv
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import tiny
import yaml
from plain_policy import Plain
from scipy.special import expit
from studies import Study, write_rows

GREEDY = {"budget": 2, "policy": "greedy", "greedy": {"order": ["wing", "size"]}}
NOTICE = "Not a <medical> device & no more."


@pytest.fixture(scope="module")
def study(hunch, tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("threshold"), task="binary", cases=600)
    study.convert(hunch)
    return study


def figures(p, y, threshold, low, high):
    return {
        "sensitivity": np.mean(p[y == 1] >= threshold),
        "specificity": np.mean(p[y == 0] < threshold),
        "referred": np.mean((low <= p) & (p < high)),
        "missed": np.mean((p < low)[y == 1]),
        "false_alarms": np.mean((p >= high)[y == 0]),
    }


@pytest.mark.parametrize(
    ("settings", "cuts"),
    [
        ({}, (0.5, 0.5, 0.5)),
        ({"threshold": 0.2}, (0.2, 0.2, 0.2)),
        ({"threshold": 0.4, "refer": [0.3, 0.7]}, (0.4, 0.3, 0.7)),
    ],
)
def test_eval_counts_as_numpy_does(hunch, study, tmp_path, settings, cuts):
    flags = ["--policy", study.policy(**GREEDY, **settings), "--csv", tmp_path / "curve.csv"]
    curve = hunch.json("eval", study.model, study.table, *flags)["curve"]
    rows = list(csv.DictReader((tmp_path / "curve.csv").read_text().splitlines()))
    for asked, point, row in zip([[], [1], [1, 2]], curve, rows, strict=True):
        # No cuts were fitted for a case that lacks either answer.
        whole = len(asked) == 2 and ~np.isnan(study.truth[:, 1:7]).any(axis=1)
        band = np.where(whole | (not settings), np.c_[list(cuts[1:])], [[0], [np.inf]])
        expected = figures(expit(study.outputs(asked)[:, 0]), study.y, cuts[0], *band)
        assert {key: point[key] for key in expected} == pytest.approx(expected)
        assert {key: float(row[key]) for key in expected} == pytest.approx(expected)
    shown = hunch("eval", study.model, study.table, *flags).stdout
    assert f"{expected['sensitivity']:13.1%}{expected['specificity']:13.1%}" in shown


def tune(hunch, study, *flags, table=None, status=0, **settings):
    policy, tuned = study.policy(**GREEDY | settings), study.folder / "tuned.yaml"
    command = ["tune", study.model, table or study.table, "--policy", policy, "-o", tuned]
    result = hunch(*command, *flags, status=status)
    return result.stderr if status else yaml.safe_load(tuned.read_text())


def test_tune_cuts_at_the_ranks_that_the_targets_allow(hunch, study):
    tuned = tune(hunch, study, "--sensitivity", 0.95, "--specificity", 0.9)
    ids = [question["id"] for question in study.questions]
    p = expit(study.outputs([ids.index(id) for id in tuned["greedy"]["order"][:2]])[:, 0])
    low, high = tuned["refer"]
    assert tuned["threshold"] == low
    assert np.sum(p[study.y == 1] < low) == (np.sum(study.y == 1) + 1) // 20 - 1
    assert np.sum(p[study.y == 0] >= high) == (np.sum(study.y == 0) + 1) // 10 - 1


def test_the_sensitivity_holds_on_new_cases(hunch, study, tmp_path):
    """With 20 or so positives, their own 10th percentile would find only about 86% of others."""
    header, *rows = study.rows()
    p = expit(study.outputs()[:, 0])
    reached = []
    for seed in range(60):
        order = np.random.default_rng(seed).permutation(len(rows))
        table = write_rows(tmp_path / "few.csv", [header, *(rows[i] for i in order[:44])])
        tuned = tune(hunch, study, "--sensitivity", 0.9, table=table, budget=0)
        reached.append(np.mean(p[order[44:]][study.y[order[44:]] == 1] >= tuned["threshold"]))
    assert 0.89 < np.mean(reached) < 0.95


def test_tune_keeps_what_it_is_not_asked_to_set(hunch, study):
    given = {"threshold": 0.8, "refer": [0.7, 0.9]}
    assert tune(hunch, study, **given).items() >= given.items()
    tuned = tune(hunch, study, "--sensitivity", 0.95, **given)
    assert tuned["refer"] == [tuned["threshold"], 0.9] and tuned["threshold"] < 0.7
    assert "refer" not in tune(hunch, study, "--sensitivity", 0.5, "--specificity", 0.5, **given)


def test_a_target_that_cannot_be_vouched_for_is_refused(hunch, study, tmp_path):
    message = tune(hunch, study, "--sensitivity", 0.999, status=1)
    assert f'at least 999 cases of "abnormal", and the table has {study.y.sum()}' in message
    assert "below 1" in tune(hunch, study, "--sensitivity", 95, status=2)
    assert "needs --sensitivity" in tune(hunch, study, "--specificity", 0.9, status=2)
    classes = Study(tmp_path)
    classes.convert(hunch)
    assert "two labels, and this has 4" in tune(hunch, classes, "--sensitivity", 0.9, status=1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("threshold: 30", "from 0 to 1, not 30"),
        ("refer: [0.1, 0.2]", "refer needs a threshold"),
        ("threshold: 0.5\nrefer: [0.1, 0.2]", "around the threshold"),
    ],
)
def test_a_bad_threshold_is_named(hunch, study, tmp_path, text, message):
    (tmp_path / "bad.yaml").write_text(f"budget: 1\n{text}\n")
    result = hunch("eval", study.model, study.table, "--policy", tmp_path / "bad.yaml", status=1)
    assert "bad.yaml:" in result.stderr and message in result.stderr


def test_the_decision_follows_the_threshold_and_not_the_likelier_label(hunch, tmp_path):
    model = Plain(hunch, tmp_path, task="binary")
    top = model.prediction({})
    p = top["probability"] if top["label"] == "abnormal" else 1 - top["probability"]
    below, above = float(p) - 1e-3, float(p) + 1e-3
    for settings, decision in [
        ({"threshold": below}, "positive"),
        ({"threshold": above}, "negative"),
        ({"threshold": below, "refer": [below, above]}, "refer"),
    ]:
        (tmp_path / "policy.yaml").write_text(yaml.safe_dump({"budget": 0, **settings}))
        args = [model.path, model.image, "--policy", tmp_path / "policy.yaml"]
        for command in ("predict", "ask"):
            result = hunch.json(command, *args)
            assert (result["decision"], result["label"]) == (decision, top["label"])
            assert f": {decision} ({100 * p:.3g}% abnormal; " in hunch(command, *args).stdout


def test_predict_and_ask_agree_on_a_radiograph_by_default(hunch, crow):
    model = Path(__file__).parents[2] / "models/chest/chest.hunch"
    predicted, asked = (
        hunch.json("predict", model, crow, "--force"),
        hunch.json("ask", model, crow, "--force", "--budget=0"),
    )
    assert predicted["decision"] == asked["decision"]
    assert predicted["probability"] == asked["probability"]


def test_the_notice_is_in_every_output(hunch, tmp_path, crow):
    model, table = tmp_path / "tiny.hunch", tmp_path / "cases.csv"
    hunch("convert", tiny.write_model(tmp_path, notice=NOTICE), "-o", model, "--precision=fp32")
    concepts = ["wing_color::brown", "wing_color::grey", "wing_color::black", "crest"]
    write_rows(table, [["image", "label", *concepts], [crow, "crow", 0, 0, 1, 0]])
    plot, records = tmp_path / "plot.svg", tmp_path / "cases.jsonl"
    for command in [
        ["info", model],
        ["predict", model, crow],
        ["ask", model, crow, "--record", records],
        ["eval", model, table, "--plot", plot],
        ["tune", model, table, "-o", tmp_path / "tuned.yaml"],
    ]:
        assert NOTICE in hunch(*command).stdout
        assert {line["notice"] for line in hunch.json_lines(*command)} == {NOTICE}
    assert NOTICE in hunch("replay", model, records).stdout and NOTICE in records.read_text()
    assert NOTICE in ElementTree.fromstring(plot.read_text()).itertext()
