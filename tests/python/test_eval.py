"""`hunch eval`, against NumPy, SciPy and scikit-learn."""

import json
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from scipy import stats
from scipy.special import softmax
from sklearn.metrics import accuracy_score, roc_auc_score, root_mean_squared_error
from studies import GRADE, Study, read_lines, read_rows, values_of, write_rows

FORMS = [
    ("classes", "probabilities", 0),
    ("classes", "logits", 8),
    ("binary", "probabilities", 8),
    ("binary", "logits", 0),
    ("regression", "values", 8),
    ("regression", "probabilities", 0),
    ("classes", "values", 0),
]
METRICS = {"classes": "accuracy", "binary": "auc", "regression": "rmse"}
COSTS = {"crest": 0.7, "wing": 2.5, "size": 1.2, "wear": 3, "ring": 0.4}
SVG = "{http://www.w3.org/2000/svg}"


def metric_of(study, asked=()):
    outputs = study.outputs(asked)
    if study.task == "classes":
        return accuracy_score(study.y, outputs.argmax(axis=1))
    score = roc_auc_score if study.task == "binary" else root_mean_squared_error
    return score(study.y, outputs[:, 0])


@pytest.fixture
def study(hunch, tmp_path):
    study = Study(tmp_path)
    study.convert(hunch)
    return study


@pytest.mark.parametrize(("task", "head_input", "hidden"), FORMS)
def test_curve_of_a_fixed_order_matches_numpy(hunch, tmp_path, task, head_input, hidden):
    study = Study(tmp_path, task, head_input, hidden)
    study.convert(hunch, "--fit", study.table)
    order = [2, 0, 3, 1]
    ids = [study.questions[q]["id"] for q in order]
    policy = study.policy(budget=4, policy="greedy", greedy={"order": ids})
    result = hunch.json("eval", study.model, study.table, "--policy", policy)

    expected = [metric_of(study, order[:n]) for n in range(5)]
    assert (result["policy"], result["metric"], result["cases"]) == ("greedy", METRICS[task], 300)
    assert [point["budget"] for point in result["curve"]] == [0, 1, 2, 3, 4]
    assert [point["spent"] for point in result["curve"]] == [0, 1, 2, 3, 4]
    np.testing.assert_allclose(values_of(result), expected, atol=1e-5)
    assert result["area"]["value"] == pytest.approx(np.trapezoid(expected) / 4, abs=1e-5)


@pytest.mark.parametrize(("task", "head_input", "hidden"), FORMS)
def test_greedy_adds_the_question_that_helps_most(hunch, tmp_path, task, head_input, hidden):
    study = Study(tmp_path, task, head_input, hidden)
    study.convert(hunch, "--fit", study.table)
    policy = study.policy(budget=4, policy="greedy")
    hunch("tune", study.model, study.table, "--policy", policy, "-o", policy)
    hunch("eval", study.model, study.table, "--trace", tmp_path / "trace")

    order, best = [], min if task == "regression" else max
    while len(order) < 4:
        left = [q for q in range(len(study.questions)) if q not in order]
        order.append(best(left, key=lambda q: metric_of(study, [*order, q])))
    asked = [step["question"] for step in read_lines(tmp_path / "trace")[0]["steps"]]
    assert asked == [study.questions[q]["id"] for q in order]


def test_auc_counts_a_tie_as_half(hunch, tmp_path):
    study = Study(tmp_path, "binary")
    study.convert(hunch)
    study.raw = study.raw[np.arange(study.cases) % 7]
    write_rows(study.table, study.rows())
    result = hunch.json("eval", study.model, study.table, "--budget", 0)
    expected = roc_auc_score(study.y, study.outputs()[:, 0].round(9))
    assert values_of(result) == pytest.approx([expected], abs=1e-8)


def test_concept_and_calibration_errors_match_numpy(hunch, study):
    result = hunch.json("eval", study.model, study.table)

    predicted = study.raw > 0
    predicted[:, study.columns[2]] = np.eye(3)[study.raw[:, study.columns[2]].argmax(axis=1)]
    wrong = np.abs(predicted - study.truth)[:, ~study.is_grade]
    misses = (study.raw * GRADE["std"] + GRADE["mean"] - study.truth)[:, study.is_grade]
    assert result["concept_error"] == pytest.approx(np.nanmean(wrong))
    assert result["concept_rmse"] == pytest.approx(np.sqrt(np.nanmean(misses**2)))

    for point, asked in ((result, []), (result["curve"][5], range(5))):
        p = softmax(study.outputs(asked), axis=1)
        excess = p.max(axis=1) - (p.argmax(axis=1) == study.y)
        bins = np.histogram(p.max(axis=1), 15, (0, 1), weights=excess)[0]
        assert point["calibration_error"] == pytest.approx(np.abs(bins).sum() / 300, abs=1e-5)


@pytest.mark.parametrize("task", METRICS)
def test_intervals_match_scipy(hunch, tmp_path, task):
    study = Study(tmp_path, task)
    study.convert(hunch)
    point = hunch.json("eval", study.model, study.table, "--budget", 0, "--bootstrap", 20000)
    low, high = point["curve"][0]["low"], point["curve"][0]["high"]

    def statistic(y, x, axis):
        if task == "binary":
            ranks = (stats.rankdata(x, axis=axis) * y).sum(axis)
            return (ranks - y.sum(axis) * (y.sum(axis) + 1) / 2) / y.sum(axis) / (1 - y).sum(axis)
        return (x == y).mean(axis) if task == "classes" else np.sqrt(((x - y) ** 2).mean(axis))

    x = study.outputs().argmax(axis=1) if task == "classes" else study.outputs()[:, 0]
    expected = stats.bootstrap((study.y, x), statistic, paired=True, method="percentile", rng=0)
    assert (low, high) == pytest.approx(expected.confidence_interval, abs=0.04 * (high - low))


@pytest.mark.parametrize("rule", ["coop", "greedy", "random", "skyline"])
@pytest.mark.parametrize("when", ["skip", "stop"])
def test_each_point_is_what_a_run_with_that_budget_gives(hunch, study, rule, when):
    policy = study.policy(budget=6.5, policy=rule, costs=COSTS, when_unaffordable=when)
    command = ("eval", study.model, study.table, "--policy", policy, "--bootstrap", 50)
    curve = hunch.json(*command)["curve"]
    assert [point["budget"] for point in curve] == [0, 1, 2, 3, 4, 5, 6, 6.5]
    for point in curve:
        assert hunch.json(*command, "--budgets", point["budget"])["curve"] == [point]
        assert point["spent"] <= point["budget"]


def test_results_do_not_depend_on_the_number_of_threads(hunch, study, tmp_path):
    def run(threads):
        shared = (study.model, study.table, "--costs", "random", "--draws", 2, "--threads", threads)
        tuned, trace = tmp_path / "tuned.yaml", tmp_path / "trace"
        hunch("tune", *shared, "--policy", study.policy(budget=60), "-o", tuned)
        flags = ("--policy", tuned, "--baselines", "random,skyline", "--trace", trace, "--json")
        return hunch("eval", *shared, *flags).stdout, tuned.read_text(), trace.read_text()

    assert run(1) == run(2) == run(5)


def test_draws_are_the_mean_of_their_seeds(hunch, study):
    policy = study.policy(budget=50, policy="random")
    command = ("eval", study.model, study.table, "--policy", policy, "--costs", "random")
    singles = [values_of(hunch.json(*command, "--draws", 1, "--seed", s)) for s in (7, 8, 9)]
    together = hunch.json(*command, "--draws", 3, "--seed", 7)
    assert not np.array_equal(singles[0], singles[1])
    np.testing.assert_allclose(values_of(together), np.mean(singles, axis=0), atol=1e-8)


def test_cost_models(hunch, study, tmp_path):
    def costs(model, seed=0):
        flags = ("--costs", model, "--seed", seed, "--budgets", 100, "--trace", tmp_path / "trace")
        hunch("eval", study.model, study.table, "--policy", study.policy(costs=COSTS), *flags)
        return {s["question"]: s["cost"] for s in read_lines(tmp_path / "trace")[0]["steps"]}

    assert costs("file") == COSTS
    assert costs("unit") == dict.fromkeys(COSTS, 1)
    assert costs("scaled") == pytest.approx({q: 100 * c / 7.8 for q, c in COSTS.items()})
    draws = np.array([list(costs("random", seed).values()) for seed in range(12)])
    np.testing.assert_allclose(draws.sum(axis=1), 100)
    assert 4 < (draws.max(axis=1) / draws.min(axis=1)).max() <= 7


def test_baselines_equal_their_policy_files(hunch, study):
    files = {
        "random": {"policy": "random"},
        "skyline": {"policy": "skyline"},
        "cpu_only": {"coop": {"alpha": 1, "beta": 0, "gamma": 0}},
        "cis_only": {"coop": {"alpha": 0, "beta": 1, "gamma": 0}},
    }
    command = ("eval", study.model, study.table, "--policy")
    results = hunch.json_lines(*command, study.policy(costs=COSTS), "--baselines", ",".join(files))
    for result, (name, settings) in zip(results[1:], files.items(), strict=True):
        alone = hunch.json(*command, study.policy(name, costs=COSTS, **settings))
        assert (result["name"], result["curve"]) == (name, alone["curve"])


@pytest.mark.parametrize("task", METRICS)
@pytest.mark.parametrize("when", ["skip", "stop"])
def test_no_weights_on_the_grid_beat_the_tuned_ones(hunch, tmp_path, task, when):
    study = Study(tmp_path, task, hidden=8)
    study.convert(hunch)
    fixed = {"budget": 5, "costs": {"wing": 3, "size": 2}, "when_unaffordable": when}
    tuned = tmp_path / "tuned.yaml"
    report = hunch.json(
        "tune", study.model, study.table, "--policy", study.policy(**fixed), "-o", tuned
    )
    ranges = {
        key.strip(): json.loads(value)
        for key, _, value in (line.partition(":") for line in tuned.read_text().splitlines())
        if key.endswith("_range")
    }
    flags = ["--policy", tuned]
    for alpha, beta in ((0, 1), (0.05, 1), (0.2, 1), (1, 1), (1, 0.2), (1, 0)):
        for gamma in (0, 0.05, 0.5):
            coop = {"alpha": alpha, "beta": beta, "gamma": gamma, **ranges}
            flags += ["--policy", study.policy(f"{alpha}-{beta}-{gamma}", coop=coop, **fixed)]
    results = hunch.json_lines("eval", study.model, study.table, *flags, "--bootstrap", 0)
    areas = [result["area"]["value"] for result in results]
    assert len(set(areas)) > 5
    assert report["area"] == areas[0] == (min if task == "regression" else max)(areas)


@pytest.mark.parametrize(("costs", "budget"), [("unit", 3), ("scaled", 50)])
def test_tune_writes_the_costs_that_it_tuned_for(hunch, study, tmp_path, costs, budget):
    cases, tuned = (study.model, study.table), tmp_path / "tuned.yaml"
    start = study.policy("start", budget=budget, costs=COSTS)
    hunch("tune", *cases, "--policy", start, "--costs", costs, "-o", tuned)
    as_tuned = hunch.json("eval", *cases, "--policy", tuned, "--costs", costs)
    assert hunch.json("eval", *cases, "--policy", tuned)["curve"] == as_tuned["curve"]


def test_tune_keeps_costs_budget_and_never_ask(hunch, study, tmp_path):
    policy = study.policy(budget=7.5, costs=COSTS, never_ask=["wing"])
    hunch("tune", study.model, study.table, "-o", policy)
    result = hunch.json("eval", study.model, study.table, "--trace", tmp_path / "trace")
    steps = [step for case in read_lines(tmp_path / "trace") for step in case["steps"]]
    assert result["curve"][-1]["budget"] == 7.5
    assert {s["question"]: s["cost"] for s in steps} | {"wing": 2.5} == COSTS
    assert all(step["question"] != "wing" for step in steps)


def test_regression_traces_give_values(hunch, tmp_path):
    study = Study(tmp_path, "regression", "values")
    study.convert(hunch)
    hunch("eval", study.model, study.table, "--trace", tmp_path / "trace")
    traces = read_lines(tmp_path / "trace")
    assert traces[0]["label"] is traces[0]["probability"] is None
    np.testing.assert_allclose([t["value"] for t in traces], study.outputs()[:, 0], atol=1e-5)
    last = [t["steps"][-1]["value_after"] for t in traces]
    np.testing.assert_allclose(last, study.outputs(range(4))[:, 0], atol=1e-5)


def test_table_csv_and_plot_show_the_same_curves_with_names_as_text(hunch, study, tmp_path):
    name = '=1+1,"<b>&\x1b'
    policies = ("--policy", study.policy(name, costs=COSTS), "--policy", study.policy("plain"))
    command = ("eval", study.model, study.table, *policies)
    results = hunch.json_lines(*command)
    shown = hunch(*command, "--csv", tmp_path / "out.csv", "--plot", tmp_path / "out.svg").stdout
    name = name.replace("\x1b", "?")
    values = np.concatenate([values_of(result) for result in results])

    assert name in shown
    assert all(f"{100 * value:.1f} ±" in shown for value in values)
    header, *rows = read_rows(tmp_path / "out.csv")
    assert [row[0] for row in rows] == [f"'{name}"] * 6 + ["plain"] * 6
    assert [float(row[header.index("value")]) for row in rows] == list(values)

    svg = ET.parse(tmp_path / "out.svg").getroot()
    assert {span.text for span in svg.iter(f"{SVG}tspan")} == {name, "plain"}
    lines = [line.get("points").split() for line in svg.iter(f"{SVG}polyline")][::-1]
    heights = [float(point.split(",")[1]) for line in lines for point in line]
    ticks = [t for t in svg.iter(f"{SVG}text") if t.text.endswith("%")]
    scale = np.polyfit([float(t.get("y")) for t in ticks], [float(t.text[:-1]) for t in ticks], 1)
    np.testing.assert_allclose(np.polyval(scale, np.add(heights, 4.5)), 100 * values, atol=0.05)


def test_a_plot_of_one_point_has_finite_coordinates(hunch, study, tmp_path):
    flags = ("--budget", 0, "--bootstrap", 0, "--plot", tmp_path / "out.svg")
    hunch("eval", study.model, study.table, *flags)
    (dot,) = ET.parse(tmp_path / "out.svg").getroot().iter(f"{SVG}circle")
    assert 0 < float(dot.get("cx")) < 640
    assert 0 < float(dot.get("cy")) < 480


@pytest.mark.parametrize(
    "words", [("eval", "--csv"), ("eval", "--save-raw"), ("eval", "--trace"), ("tune", "-o")]
)
def test_an_output_never_replaces_the_table(hunch, study, words):
    before = study.table.read_bytes()
    result = hunch(words[0], study.model, study.table, words[1], study.table, status=1)
    assert "is also an input" in result.stderr
    assert study.table.read_bytes() == before


def test_a_metric_without_meaning_is_refused(hunch, tmp_path):
    study = Study(tmp_path, "binary")
    study.convert(hunch)
    result = hunch("eval", study.model, study.table, "--metric", "rmse", status=1)
    assert "rmse does not suit a model with 2 labels; use auc" in result.stderr
    write_rows(study.table, [row for row in study.rows() if row[1] != "normal"])
    assert "AUC needs both labels" in hunch("eval", study.model, study.table, status=1).stderr
    result = hunch.json("eval", study.model, study.table, "--metric", "accuracy", "--budget", 0)
    assert values_of(result) == pytest.approx([np.mean(study.outputs()[study.y == 1] > 0)])
