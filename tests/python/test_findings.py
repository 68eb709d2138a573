"""Findings: their cuts, those that are critical or always asked, and where they were seen."""

import json
import math

import numpy as np
import pytest
import ward
import yaml
from PIL import Image
from studies import Study, read_lines, write_rows


@pytest.fixture
def picture(tmp_path):
    def write(**options):
        Image.fromarray(ward.values(**options) << 4).save(tmp_path / "film.png")
        return tmp_path / "film.png"

    return write


@pytest.fixture
def policy(tmp_path):
    def write(**changes):
        settings = yaml.safe_load(ward.POLICY) | changes
        (tmp_path / "p.yaml").write_text(
            json.dumps({k: v for k, v in settings.items() if v is not None})
        )
        return "--policy", tmp_path / "p.yaml"

    return write


@pytest.fixture
def talk(hunch, ward_model):
    """Gives the questions that were asked, and the result."""

    def run(image, answers, *flags):
        replies = "".join(json.dumps({"answer": answer}) + "\n" for answer in answers)
        *asked, result = hunch.json_lines("ask", ward_model, image, *flags, stdin=replies)
        return [event["question"] for event in asked], result

    return run


def test_each_finding_is_judged_by_its_own_cuts(hunch, ward_model, picture):
    result = hunch.json("predict", ward_model, picture(mass=(2, 3)))
    assert result["findings"] == {"mass": "likely", "air": "unlikely", "fluid": "open"}
    assert result["concepts"]["fluid"] < 0.1 and result["suspected"] == []
    assert "Likely, by the model: mass" in hunch("predict", ward_model, picture(mass=(2, 3))).stdout


def test_a_critical_finding_comes_first_only_if_it_is_suspected(talk, picture):
    assert talk(picture(), ["no"] * 2)[0] == ["fluid", "mass"]
    asked, result = talk(picture(air=(1, 1)), ["no"] * 2)
    assert asked == ["air", "fluid"]
    assert (result["decision"], result["findings"]["air"]) == ("negative", "absent")


def test_a_confirmed_one_decides_the_case_and_ends_it(hunch, ward_model, talk, picture, policy):
    for flags in ((), policy(threshold=None, stages=None)):
        asked, result = talk(picture(air=(1, 1)), ["yes"], *flags)
        assert asked == ["air"] and result["label"] == "normal"  # The head makes little of it.
        assert [result[key] for key in ("decision", "critical", "stop")] == [
            "positive",
            "air",
            "critical",
        ]
    assert "air is confirmed" in hunch("predict", ward_model, picture(), "--set=air=yes").stdout


def test_one_that_is_not_ruled_out_is_never_negative(talk, picture, policy):
    for answers, flags in (
        ([None, "no"], ()),
        ([], ["--budget=0"]),
        (["no"] * 2, policy(never_ask="air")),
    ):
        result = talk(picture(air=(1, 1)), answers, *flags)[1]
        assert (result["decision"], result["suspected"]) == ("refer", ["air"])
    assert talk(picture(), [], "--budget=0")[1]["decision"] == "negative"


@pytest.mark.parametrize("stop", [{"confidence": 0.5}, {"worth": 100}])
def test_a_question_is_always_asked_whatever_would_stop_the_case(talk, picture, policy, stop):
    assert talk(picture(), ["no"], *policy(stop=stop))[0] == []
    assert talk(picture(), ["no"], *policy(stop=stop, always_ask="mass"))[0] == ["mass"]
    assert talk(picture(air=(0, 0)), ["no"] * 2, *policy(stop=stop, always_ask="mass"))[0] == [
        "air",
        "mass",
    ]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"always_ask": ["mass", "fluid"]}, "must be asked cost 3, and the budget is 2"),
        ({"always_ask": "mass", "never_ask": "mass"}, "in never_ask too"),
        ({"critical": "ari"}, 'did you mean "air"'),
        ({"findings": {"air": [0.6, 0.1]}}, "[low, high]"),
        ({"findings": {"air": None}}, "air"),
        ({"decisions": {"normal": {"threshold": 0.5}}}, "independent labels"),
    ],
)
def test_a_policy_that_cannot_be_kept_is_refused(
    hunch, ward_model, picture, policy, changes, cause
):
    assert cause in hunch("predict", ward_model, picture(), *policy(**changes), status=1).stderr


def test_findings_are_recorded_exported_and_replayed(hunch, ward_model, talk, picture, tmp_path):
    records = tmp_path / "r.jsonl"
    talk(picture(air=(1, 1)), ["yes"], "--record", records)
    assert read_lines(records)[0]["findings"]["air"] == "present"
    assert hunch.json("replay", ward_model, records, picture(air=(1, 1)))["same"]
    assert hunch("export", records).stdout.strip().endswith(",air,")


@pytest.mark.parametrize("flags", [(), ["--flip"], ["--region=120,80,120,80"]])
def test_where_is_the_peak_of_the_map(hunch, ward_model, picture, flags):
    where = hunch.json("predict", ward_model, picture(mass=(6, 5), air=(4, 7)), *flags)["where"]
    assert where["mass"] == pytest.approx([195, 110], abs=3)
    assert where["air"] == pytest.approx([135, 150], abs=3)


def test_a_picture_of_another_kind_gets_no_decision(hunch, ward_model, picture):
    for command in ("predict", "ask"):
        result = hunch(command, ward_model, picture(dim=0.5), status=1)
        assert "not of the kind" in result.stderr and not result.stdout
    assert hunch.json("predict", ward_model, picture(dim=0.5), "--force")["decision"]


def test_tuning_gives_each_finding_the_cuts_that_meet_the_targets(hunch, tmp_path):
    study = Study(tmp_path, task="binary", cases=400)
    study.truth[:, -1] = np.arange(400) < 5  # Too rare to vouch for.
    write_rows(study.table, study.rows())
    study.convert(hunch)
    start, tuned = study.policy(budget=3, critical="crest"), tmp_path / "tuned.yaml"
    targets = "--sensitivity=0.9", "--specificity=0.95", "--findings"
    hunch("tune", study.model, study.table, "--policy", start, "-o", tuned, *targets)
    findings = yaml.safe_load(tuned.read_text())["findings"]
    assert list(findings) == ["crest", "ring"] and findings["ring"][0] == 0
    p, truth = study.probabilities()[:, 0], study.truth[:, 0]
    low, high = findings["crest"]
    assert (p[truth == 1] < low).sum() == math.floor(0.1 * ((truth == 1).sum() + 1)) - 1
    assert (p[truth == 0] >= high).sum() == math.floor(0.05 * ((truth == 0).sum() + 1)) - 1

    hunch("eval", study.model, study.table, "--policy", tuned, "--trace", tmp_path / "t.jsonl")
    for trace, suspected, present in zip(
        read_lines(tmp_path / "t.jsonl"), p >= low, truth == 1, strict=True
    ):
        asked = [step["question"] for step in trace["steps"]]
        assert not suspected or (asked[0] == "crest" and len(asked) == (1 if present else 3))
