"""A decision holds for what is known at that moment."""

import json
import re

import numpy as np
import pytest
import yaml
from conftest import ROOT
from PIL import Image
from studies import Study, write_rows


@pytest.fixture(scope="module")
def study(hunch, tmp_path_factory):
    """Tuned on half of its cases."""
    study = Study(tmp_path_factory.mktemp("stages"), task="binary", cases=3000)
    study.convert(hunch)
    header, *rows = study.rows()
    known = write_rows(study.folder / "known.csv", [header, *rows[:1500]])
    study.new = write_rows(study.folder / "new.csv", [header, *rows[1500:]])
    study.tuned = study.folder / "tuned.yaml"
    targets = ["--sensitivity", 0.95, "--specificity", 0.9]
    hunch(
        "tune", study.model, known, "--policy", study.policy(budget=3), "-o", study.tuned, *targets
    )
    return study


@pytest.mark.parametrize("unsure", [0, 0.5, 1])
def test_the_targets_hold_on_new_cases_at_every_budget(hunch, study, unsure):
    flags = ["--policy", study.tuned, "--budgets", "0,1,2,3,4", "--unsure", unsure]
    for point in hunch.json("eval", study.model, study.new, *flags)["curve"]:
        assert point["missed"] < 0.075 and point["false_alarms"] < 0.13, point
        assert point["referred"] < 0.8


@pytest.fixture
def film(tmp_path, lungs):
    Image.fromarray(lungs << 4).save(tmp_path / "film.png")
    return tmp_path / "film.png"


def result_of(hunch, model, film, answer, *flags):
    replies = (json.dumps({"answer": answer}) + "\n") * 14
    return hunch.json_lines("ask", model, film, *flags, stdin=replies)[-1]


def test_a_case_is_judged_by_the_cuts_for_its_answers(hunch, chest_model, film):
    policy = yaml.safe_load(chest_model.with_name("policy.yaml").read_text())
    cuts = policy["stages"]["cuts"]
    for answer, budget, expected in [
        ("no", 0, cuts[0]),
        (None, 20, cuts[0]),
        ("no", 2, cuts[2]),
        ("no", 20, policy["refer"]),
    ]:
        result = result_of(hunch, chest_model, film, answer, "--budget", budget)
        p = abs((result["label"] == "normal") - result["probability"])
        assert result["cuts"] == pytest.approx(expected)
        side = max(np.digitize(p, expected), len(result["suspected"]))
        assert result["decision"] == ["negative", "refer", "positive"][side]


def test_a_policy_without_stages_refers_until_it_has_its_answers(hunch, chest_model, film):
    older = ["--policy", ROOT / "tests/fixtures/shipped-0.1/chest/policy.yaml"]
    assert hunch.json("predict", chest_model, film, *older)["decision"] == "refer"
    for answer, budget in ((None, 20), ("yes", 0), ("yes", 5)):
        result = result_of(hunch, chest_model, film, answer, "--budget", budget, *older)
        assert (result["decision"], result["cuts"]) == ("refer", None)
    assert result_of(hunch, chest_model, film, "yes", *older)["decision"] == "positive"
    assert "refer (" in hunch("predict", chest_model, film, *older).stdout


def test_a_probability_is_never_shown_equal_to_a_cut_that_it_misses(hunch, chest_model, film):
    result = hunch.json("predict", chest_model, film)
    cut = abs((result["label"] == "normal") - result["probability"]) + 2e-5
    (policy := film.with_name("close.yaml")).write_text(f"{{budget: 0, threshold: {cut}}}")
    headline = hunch("predict", chest_model, film, "--policy", policy).stdout
    shown, threshold = re.search(r"negative \((.*)% abnormal; .* (.*)%\)", headline).groups()
    assert float(shown) < float(threshold)
