"""`hunch convert --fit`, against scikit-learn, SciPy and NumPy."""

import json

import numpy as np
import pytest
from safetensors.numpy import load_file
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.isotonic import IsotonicRegression
from studies import GRADE, Study, write_rows


def fitted(study):
    tensors = load_file(study.model)
    return {name[4:]: array for name, array in tensors.items() if name.startswith("fit.")}


def test_isotonic_calibration_matches_scikit_learn(hunch, tmp_path):
    study = Study(tmp_path)
    study.convert(hunch, "--fit", study.table)
    known = ~np.isnan(study.truth) & ~study.is_grade
    reference = IsotonicRegression(out_of_bounds="clip")
    reference.fit(study.probabilities()[known].astype("f4").astype("f8"), study.truth[known])
    fit, p = fitted(study), np.linspace(0, 1, 10001)
    ours = np.interp(p, fit["isotonic_in"], fit["isotonic_out"])
    np.testing.assert_allclose(ours, reference.predict(p), atol=1e-6)


@pytest.mark.parametrize(("task", "hidden"), [("classes", 0), ("classes", 8), ("binary", 8)])
def test_temperature_gives_the_highest_likelihood(hunch, tmp_path, task, hidden):
    study = Study(tmp_path, task, hidden=hidden)
    study.convert(hunch, "--fit", study.table)
    logits = study.logits(study.outputs())

    def loss(log_temperature):
        return -log_softmax(logits / np.exp(log_temperature), axis=1)[range(300), study.y].sum()

    best = np.exp(minimize_scalar(loss).x)
    assert fitted(study)["temperature"] == pytest.approx([best], rel=1e-4)


@pytest.mark.parametrize("task", ["classes", "regression"])
def test_the_report_scores_the_model_on_the_cases(hunch, tmp_path, task):
    study = Study(tmp_path, task)
    report = json.loads(study.convert(hunch, "--fit", study.table, "--json").stdout)["fit"]
    logits = study.logits(study.outputs())
    if task == "classes":
        expected = {"accuracy": np.mean(logits.argmax(axis=1) == study.y), "rmse": None}
    else:
        expected = {"accuracy": None, "rmse": np.sqrt(np.mean((logits[:, 0] - study.y) ** 2))}
    assert {key: report[key] for key in expected} == pytest.approx(expected, abs=1e-4)
    assert "On the 300 cases" in study.convert(hunch, "--fit", study.table).stdout


def test_cases_without_a_mistake_leave_the_temperature_out(hunch, tmp_path):
    study = Study(tmp_path)
    study.y = study.outputs().argmax(axis=1)
    result = study.convert(hunch, "--fit", write_rows(study.table, study.rows()))
    assert "gets every held-out case right" in result.stderr
    assert "temperature" not in fitted(study)


def test_grade_spread_is_the_deviation_of_the_error(hunch, tmp_path):
    study = Study(tmp_path, "regression", "values")
    study.convert(hunch, "--fit", study.table)
    errors = study.raw - (study.truth - GRADE["mean"]) / GRADE["std"]
    assert fitted(study).keys() == {"grade_spread"}
    np.testing.assert_allclose(fitted(study)["grade_spread"], np.nanstd(errors, axis=0), rtol=1e-5)


def test_answers_and_rates_come_from_the_training_table(hunch, tmp_path):
    (tmp_path / "train").mkdir()
    study, train = Study(tmp_path, head_input="logits"), Study(tmp_path / "train", seed=1)
    study.convert(hunch, "--fit", study.table, "--fit-train", train.table)
    fit, logit = fitted(study), ~study.is_grade
    np.testing.assert_allclose(fit["true_input"][logit], train.median_logits(1)[logit], rtol=1e-6)
    np.testing.assert_allclose(fit["false_input"][logit], train.median_logits(0)[logit], rtol=1e-6)
    rates = [np.nanmean(train.truth[train.y == k], axis=0) for k in range(4)]
    np.testing.assert_allclose(fit["concept_rates"].reshape(4, -1), rates, rtol=1e-6)


def test_percentile_answers_warn_of_a_rare_concept(hunch, tmp_path):
    study = Study(tmp_path, head_input="logits", manifest={"logit_answers": "percentiles"})
    study.raw[:, 0] -= 10
    result = study.convert(hunch, "--fit", write_rows(study.table, study.rows()))
    assert '"crest": so rare that the 95th percentile' in result.stderr
    for name, percent in (("false_input", 5), ("true_input", 95)):
        expected = np.percentile(study.raw, percent, axis=0)[~study.is_grade]
        np.testing.assert_allclose(fitted(study)[name][~study.is_grade], expected, rtol=1e-6)


def test_what_the_table_never_shows_borrows_from_the_rest(hunch, tmp_path):
    study = Study(tmp_path, head_input="logits")
    others = study.median_logits(1)[~study.is_grade][1:]
    study.truth[:, 0] = 0
    study.y[study.y == 2] = 0
    result = study.convert(hunch, "--fit", write_rows(study.table, study.rows()))
    assert '"crest": never true' in result.stderr
    assert '"jay": no case has this label' in result.stderr
    assert fitted(study)["true_input"][0] == pytest.approx(np.median(others))
    rates = fitted(study)["concept_rates"].reshape(4, -1)
    np.testing.assert_allclose(rates[2], np.nanmean(study.truth, axis=0), rtol=1e-6)
