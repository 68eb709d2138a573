"""The reference bird model's traces and curves, against a separate float64 implementation."""

import json

import numpy as np
import pytest
from studies import read_lines, read_rows, values_of, write_rows


@pytest.fixture(scope="module")
def folder(data):
    return data / "birds/reference"


@pytest.fixture(scope="module")
def expected(folder):
    return json.loads((folder / "expected.json").read_text())


@pytest.fixture(scope="module")
def tune(hunch, reference_model, folder, tmp_path_factory):
    def tune(*flags, table=folder / "val.csv", **settings):
        path = tmp_path_factory.mktemp("tuned") / "policy.yaml"
        path.write_text(json.dumps({"budget": 10, **settings}))
        hunch("tune", reference_model, table, "--policy", path, "-o", path, *flags)
        return path

    return tune


@pytest.fixture(scope="module")
def score(hunch, reference_model, folder):
    def score(policy, *flags):
        command = ("eval", reference_model, folder / "test.csv", "--bootstrap", 0)
        return hunch.json(*command, "--policy", policy, *flags)

    return score


def test_traces_match(hunch, reference_model, folder, expected, tmp_path):
    trace = tmp_path / "trace.jsonl"
    flags = ("--policy", folder / "policy.yaml", "--trace", trace)
    hunch("eval", reference_model, folder / "test.csv", *flags)
    cases = {case["id"]: case for case in read_lines(trace)}
    assert (len(cases), len(expected["traces"])) == (2902, 12)
    for right in expected["traces"]:
        case = cases[right["id"]]
        assert case["label"] == right["label"]
        assert case["probability"] == pytest.approx(right["probability"], abs=1e-4)
        assert case["steps"] == [pytest.approx(step, abs=1e-4) for step in right["steps"]]


@pytest.mark.long
@pytest.mark.parametrize(
    ("rule", "tolerance"), [("skyline", 0.002), ("greedy", 0.01), ("random", 0.01)]
)
def test_baselines_match(tune, score, expected, rule, tolerance):
    curve = values_of(score(tune(policy=rule), "--draws", 10))
    np.testing.assert_allclose(curve, expected["accuracy_by_budget"][rule], rtol=0, atol=tolerance)


@pytest.mark.long
@pytest.mark.parametrize("form", ["paper", "magnitude"])
def test_tuned_coop_is_as_good(tune, score, expected, form):
    curve = values_of(score(tune(coop={"cis": form})))
    assert min(curve - expected["accuracy_by_budget"][f"coop_{form}"]) >= -0.005


@pytest.mark.long
def test_a_fifth_of_the_validation_cases_is_enough(tune, score, folder, tmp_path):
    header, *rows = read_rows(folder / "val.csv")
    fifth = write_rows(tmp_path / "fifth.csv", [header, *rows[::5]])
    whole, part = (values_of(score(p, "--budgets", 5)) for p in (tune(), tune(table=fifth)))
    assert part == pytest.approx(whole, abs=0.005)


@pytest.mark.long
def test_knowing_random_costs_beats_ignoring_them(tune, score):
    flags = ("--costs", "random", "--draws", 2)
    aware = tune(*flags, budget=20)
    others = [tune(), tune(policy="greedy"), tune(policy="random")]
    areas = [score(p, *flags, "--budgets", "0,5,10,15,20")["area"] for p in (aware, *others)]
    assert areas[0]["value"] > max(area["value"] for area in areas[1:])


def test_fit_makes_the_probability_shown_trustworthy(hunch, reference_model, folder, tmp_path):
    fitted = tmp_path / "fitted.hunch"
    hunch("convert", folder / "model.yaml", "-o", fitted, "--fit", folder / "val.csv")
    before, after = (
        hunch.json("eval", model, folder / "test.csv", "--budget", 0)
        for model in (reference_model, fitted)
    )
    assert before["calibration_error"] > 0.4
    assert after["calibration_error"] <= 0.05
    assert values_of(after) == values_of(before)
