"""The policy infogain, its fitted file, and what came with it, against plain NumPy."""

import copy
import json
import shutil

import numpy as np
import pytest
import yaml
from safetensors.numpy import load_file
from scipy.special import expit, log_softmax, softmax
from scipy.stats import entropy
from studies import Study, read_lines, read_rows, values_of, write_rows
from tiny import write_head, write_manifest

CERTAINTIES = ["", "guessing", "probably", "definitely"]


class Tuned:
    """A small study whose guesses say nothing, with infogain tuned on it."""

    def __init__(self, hunch, folder, task):
        self.study = study = Study(folder, task=task, cases=400)
        study.convert(hunch, "--fit", study.table)
        rng = np.random.default_rng(1)
        self.stated = rng.integers(0, 4, (study.cases, len(study.questions)))
        for q, columns in enumerate(study.columns):
            guessed = np.ix_(self.stated[:, q] == 1, columns)
            study.truth[guessed] = rng.permutation(study.truth[guessed])
        extra = [[f"certainty:{q['id']}" for q in study.questions]]
        extra += [[CERTAINTIES[c] for c in row] for row in self.stated]
        write_rows(study.table, [a + b for a, b in zip(study.rows(), extra, strict=True)])

        self.costs = np.array([1, 2, 1, 1, 1])
        settings = {"budget": 6, "costs": {"wing": 2}, "shortlist": {"coverage": 0.9}}
        self.path = folder / "tuned.yaml"
        start = study.policy("start", policy="infogain", **settings)
        hunch("tune", study.model, study.table, "--policy", start, "-o", self.path)
        self.settings = yaml.safe_load(self.path.read_text())
        self.answers = folder / self.settings["infogain"]["answers"]

        concepts, labels = len(study.concepts), len(study.labels)
        values = np.frombuffer(self.answers.read_bytes()[32:], "<f2").astype(float)
        self.told, means, covariance = np.split(values, [5, 5 + concepts * labels])
        self.means = means.reshape(concepts, labels).T
        self.covariance = covariance.reshape(concepts, concepts)
        self.fit = {name.split(".")[-1]: array for name, array in load_file(study.model).items()}
        self.said = np.where(study.is_grade, study.truth / 3, study.truth)
        self.prior = log_softmax(study.logits(study.outputs()) / self.fit["temperature"], axis=1)

    def trust(self, case):
        trust = self.settings["infogain"]["trust"]
        doubt = entropy(np.exp(self.prior[case]), base=len(self.study.labels))
        return trust["sure"] + (trust["unsure"] - trust["sure"]) * doubt

    def spread(self, certainties):
        """The columns of {question: certainty}, and their covariance."""
        infogain = self.settings["infogain"]
        pairs = [(c, s) for q, s in sorted(certainties.items()) for c in self.study.columns[q]]
        columns = [c for c, _ in pairs]
        weights = [infogain["certainty"][CERTAINTIES[s] or "unstated"] for _, s in pairs]
        spread = self.covariance[np.ix_(columns, columns)] + 0.1 * np.eye(len(columns))
        np.fill_diagonal(spread, spread.diagonal() / np.maximum(weights, 1e-12))
        return columns, spread

    def misfits(self, case, values, certainties):
        """Trust times each label's squared Mahalanobis distance."""
        columns, spread = self.spread(certainties)
        variance = np.exp(self.prior[case]) @ (self.means * (1 - self.means) + 0.05)
        gaps = ((values - self.means) / np.sqrt(variance))[:, columns]
        return self.trust(case) * np.sum(gaps.T * np.linalg.solve(spread, gaps.T), axis=0)

    def chain(self, case, answered):
        """Each label's log-likelihood, by regressing each value on those before it."""
        study, infogain = self.study, self.settings["infogain"]
        columns, spread = self.spread(answered)
        said, means = self.said[case, columns], self.means[:, columns]
        widths = np.sqrt(means * (1 - means) + 0.05)
        gaps, chances = (said - means) / widths, {}
        for j, c in enumerate(columns):
            slopes = np.linalg.solve(spread[:j, :j], spread[:j, j])
            expected = gaps[:, :j] @ slopes
            yes = (means[:, j] + widths[:, j] * expected).clip(0, 1)
            chances[c] = yes if said[j] else 1 - yes
            if study.is_grade[c]:
                variance = spread[j, j] - spread[j, :j] @ slopes
                chances[c] = np.exp(-((gaps[:, j] - expected) ** 2) / variance / 2)
        total, weights = 0, infogain["certainty"]
        for q, stated in answered.items():
            own, kind = study.columns[q], study.questions[q]["kind"]
            seen = softmax(study.raw[case, own]) if kind == "one" else expit(study.raw[case, own])
            echoed = np.prod(0.02 + np.where(self.said[case, own], seen, 1 - seen))
            echo = infogain.get("echo", 0) * (kind != "grade")
            chance = (1 - echo) * np.prod([0.02 + chances[c] for c in own], axis=0) + echo * echoed
            power = np.sqrt(weights[CERTAINTIES[stated] or "unstated"] / weights["unstated"])
            total += power * np.log(chance)
        return total

    def posterior(self, case, answered):
        if self.settings["infogain"]["likelihood"] == "chain":
            return softmax(self.prior[case] + self.trust(case) * self.chain(case, answered))
        return softmax(self.prior[case] - self.misfits(case, self.said[case], answered) / 2)

    def score(self, case, answered, question):
        p = self.posterior(case, answered)
        distances = [
            self.misfits(case, mean, {**answered, question: 0}) - self.misfits(case, mean, answered)
            for mean in self.means
        ]
        information = -p @ np.log(np.exp(-np.array(distances) / 4) @ p)
        return information * self.told[question] / self.costs[question]

    def variant(self, name, **changes):
        return self.study.policy(name, **{**self.settings, **changes})

    def eval(self, hunch, policy, *flags, **options):
        return hunch.json(
            "eval", self.study.model, self.study.table, "--policy", policy, *flags, **options
        )

    def traces(self, hunch, policy, *flags):
        self.eval(hunch, policy, "--trace", self.study.folder / "trace.jsonl", *flags)
        return read_lines(self.study.folder / "trace.jsonl")


@pytest.fixture(scope="module", params=["classes", "binary"])
def any_tuned(hunch, tmp_path_factory, request):
    return Tuned(hunch, tmp_path_factory.mktemp("infogain"), request.param)


@pytest.fixture(scope="module")
def tuned(hunch, tmp_path_factory):
    return Tuned(hunch, tmp_path_factory.mktemp("infogain"), "classes")


@pytest.mark.parametrize(("likelihood", "echo"), [("normal", 0), ("chain", 0), ("chain", 0.2)])
def test_each_question_and_update_follows_the_formulas(hunch, any_tuned, likelihood, echo):
    tuned, study = copy.copy(any_tuned), any_tuned.study
    form = {"likelihood": likelihood, "echo": echo, "trust": {"sure": 0.2, "unsure": 0.7}}
    tuned.settings = tuned.settings | {"infogain": tuned.settings["infogain"] | form}
    ids = [question["id"] for question in study.questions]
    for case, trace in enumerate(tuned.traces(hunch, tuned.variant("form"))[:40]):
        answered, left = {}, set(range(5))
        for step in trace["steps"]:
            scores = {q: tuned.score(case, answered, q) for q in left}
            asked = ids.index(step["question"])
            assert step["score"] == pytest.approx(scores[asked], rel=2e-3, abs=1e-6)
            assert step["score"] == pytest.approx(max(scores.values()), rel=2e-3, abs=1e-6)
            left.remove(asked)
            if not np.isnan(study.truth[case, study.columns[asked][0]]):
                answered[asked] = tuned.stated[case, asked]
            p = tuned.posterior(case, answered)
            assert step["probability_after"] == pytest.approx(p.max(), abs=1e-4)
            assert step["label_after"] == study.labels[p.argmax()]
        assert not left


def test_the_answer_model_is_the_ridge_regression(any_tuned):
    tuned, y = any_tuned, any_tuned.study.y
    rates = tuned.fit["concept_rates"].reshape(tuned.means.shape)
    rates = np.where(tuned.study.is_grade, rates / 3, rates)
    known = ~np.isnan(tuned.said)
    theirs = np.where(known, rates[y], np.nan)
    centred = theirs - np.nanmean(theirs, axis=0)
    slope = min(np.nansum(centred * tuned.said) / np.nansum(centred**2), 1)
    line = np.nanmean(tuned.said - slope * theirs, axis=0) + slope * rates
    alike = (rates - rates.mean(axis=0)) @ (rates - rates.mean(axis=0)).T
    kernel = 0.15 * alike / alike.diagonal().mean() + 0.2 * np.eye(len(rates))
    for c, rows in enumerate(known.T):
        gram = kernel[np.ix_(y[rows], y[rows])] + np.eye(rows.sum())
        effects = kernel[:, y[rows]] @ np.linalg.solve(gram, tuned.said[rows, c] - line[y[rows], c])
        np.testing.assert_allclose(tuned.means[:, c], (line[:, c] + effects).clip(0, 1), atol=1e-3)

    means = tuned.means[y]
    gaps = np.nan_to_num((tuned.said - means) / np.sqrt(means * (1 - means) + 0.05))
    counts = np.sqrt(known.sum(axis=0) + 1)
    covariance = (gaps.T @ gaps + np.eye(len(counts))) / np.outer(counts, counts)
    np.testing.assert_allclose(tuned.covariance, covariance, atol=3e-3)
    told = [known[:, columns[0]].mean() for columns in tuned.study.columns]
    np.testing.assert_allclose(tuned.told, told, atol=2e-3)


def test_guesses_count_for_less(tuned):
    weights = tuned.settings["infogain"]["certainty"]
    assert weights["guessing"] < 0.2 * min(weights["probably"], weights["definitely"])


def test_tuning_does_not_depend_on_the_threads(hunch, tuned, tmp_path):
    study = tuned.study
    flags = ("--policy", tuned.path, "-o", tmp_path / "tuned.yaml", "--threads", 3)
    hunch("tune", study.model, study.table, *flags)
    for name in ("tuned.yaml", tuned.answers.name):
        assert (tmp_path / name).read_bytes() == (study.folder / name).read_bytes()


def test_tuning_again_leaves_a_copy_of_the_old_policy_as_it_was(hunch, tuned, tmp_path):
    study, path = tuned.study, tmp_path / "tuned.yaml"
    hunch("tune", study.model, study.table, "--policy", tuned.path, "-o", path)
    kept = shutil.copy(path, tmp_path / "kept.yaml")
    before = tuned.eval(hunch, kept)["curve"]
    hunch("tune", study.model, study.table, "--policy", path, "-o", path, "--wrong", 0.4)
    assert tuned.eval(hunch, kept)["curve"] == before != tuned.eval(hunch, path)["curve"]


@pytest.mark.long
def test_tune_does_not_flatter_answers_that_say_nothing(hunch, data, fitted_reference, tmp_path):
    policy = tmp_path / "policy.yaml"
    policy.write_text("{budget: 3, policy: infogain}")
    table = data / "birds/reference/val.csv"
    flags = ("--policy", policy, "--wrong", 0.5)
    area = hunch.json("tune", fitted_reference, table, *flags, "-o", policy)["area"]
    unaided = values_of(hunch.json("eval", fitted_reference, table, *flags, "--budget=0"))[0]
    assert area == pytest.approx(unaided, abs=0.005)


@pytest.mark.parametrize("cases", [1, 4])
def test_a_tiny_table_tunes_without_a_shortlist(hunch, tuned, tmp_path, cases):
    table = write_rows(tmp_path / "few.csv", read_rows(tuned.study.table)[: 1 + cases])
    flags = ("--policy", tuned.path, "-o", tmp_path / "few.yaml")
    assert "too few cases" in hunch("tune", tuned.study.model, table, *flags).stderr
    assert tuned.eval(hunch, tmp_path / "few.yaml")["curve"][-1]["coverage"] is None


def test_the_shortlist_has_its_coverage(hunch, tuned):
    p = np.exp(tuned.prior)
    tails = (p[:, None] * (p[:, None] <= p[..., None])).sum(axis=2) * np.exp(
        entropy(p, axis=1) / 2
    )[:, None]
    floors = tuned.variant("floors", shortlist={"coverage": 0.9, "floors": [0.2]})
    for policy, listed in (
        (floors, p >= 0.2),
        (tuned.path, tails > tuned.settings["shortlist"]["tails"][0]),
    ):
        listed = listed | (p == p.max(axis=1, keepdims=True))
        first = tuned.eval(hunch, policy)["curve"][0]
        assert first["coverage"] == pytest.approx(listed[np.arange(len(p)), tuned.study.y].mean())
        assert first["shortlist_length"] == pytest.approx(listed.sum(axis=1).mean())
    assert 0.9 <= first["coverage"] <= 0.91


def test_a_descriptions_shortlist_has_its_coverage_too(hunch, data, fitted_reference, tmp_path):
    header, *rows = read_rows(data / "birds/reference/val-people.csv")
    halves = [write_rows(tmp_path / f"{i}.csv", [header, *rows[i::2]]) for i in (0, 1)]
    policy = tmp_path / "policy.yaml"
    policy.write_text("{budget: 3, policy: infogain, shortlist: {coverage: 0.9}}")
    hunch("tune", fitted_reference, halves[0], "--policy", policy, "-o", policy)
    curve = hunch.json("eval", fitted_reference, halves[1], "--policy", policy, "--no-image")[
        "curve"
    ]
    assert [point["coverage"] for point in curve] == pytest.approx([0.9] * 4, abs=0.04)
    assert curve[0]["shortlist_length"] > 170 > 100 > curve[3]["shortlist_length"]
    assert curve[0]["top_five"] < 0.05 < 0.25 < curve[3]["top_five"]


def answer_model(hunch, tuned, folder, rows, *flags):
    table = write_rows(folder / "some.csv", rows)
    words = ("--policy", tuned.path, "-o", folder / "some.yaml", *flags)
    area = hunch.json("tune", tuned.study.model, table, *words)["area"]
    name = yaml.safe_load((folder / "some.yaml").read_text())["infogain"]["answers"]
    return (folder / name).read_bytes(), area


def test_further_answers_count_as_the_tables_own(hunch, tuned, tmp_path):
    header, *rows = read_rows(tuned.study.table)
    kept = [i for i, name in enumerate(header) if not name.startswith("raw:")]
    more = write_rows(
        tmp_path / "more.csv", [[row[i] for i in kept] for row in [header, *rows[50:]]]
    )
    fitted, _ = answer_model(hunch, tuned, tmp_path, [header, *rows[:99]], "--answers", more)
    assert fitted == tuned.answers.read_bytes()
    words = ("tune", tuned.study.model, tuned.study.table, "--answers", more, "-o", tmp_path / "x")
    assert (
        "infogain"
        in hunch(*words, "--policy", tuned.study.policy("plain", budget=1), status=1).stderr
    )


def test_copies_of_a_case_are_not_tested_on_each_other(hunch, tuned, tmp_path):
    header, *rows = read_rows(tuned.study.table)
    once, thrice = (answer_model(hunch, tuned, tmp_path, [header, *rows[:60] * n]) for n in (1, 3))
    assert thrice == (once[0], pytest.approx(once[1]))


def test_stopping_early_cuts_the_same_questions_short(hunch, tuned):
    whole = tuned.traces(hunch, tuned.path)
    confident = tuned.traces(hunch, tuned.variant("confident", stop={"confidence": 0.8}))
    worthy = tuned.traces(hunch, tuned.variant("worthy", stop={"worth": 0.02}))
    for case, *stopped in zip(whole, confident, worthy, strict=True):
        shown = [case["probability"], *(step["probability_after"] for step in case["steps"])]
        ends = [[p >= 0.8 for p in shown], [step["score"] < 0.02 for step in case["steps"]]]
        for trace, end in zip(stopped, ends, strict=True):
            assert trace["steps"] == case["steps"][: [*end, True].index(True)]
    for traces in (confident, worthy):
        assert 0.5 < np.mean([len(trace["steps"]) for trace in traces]) < 4.5


@pytest.mark.parametrize("rule", ["coop", "infogain"])
@pytest.mark.parametrize(
    ("labels", "weights"),
    [(["jay", "Crow"], [1, 0, 1, 0]), ({"default": 2, "rook": 9, "jay": 0}, [2, 9, 0, 2])],
)
def test_priors_multiply_the_probabilities(hunch, tuned, rule, labels, weights):
    expected = np.exp(tuned.prior) * weights
    expected /= expected.sum(axis=1, keepdims=True)
    allowed = np.exp(tuned.prior) @ np.sign(weights) / np.exp(tuned.prior).sum(axis=1)
    expected *= np.minimum(1, 2 * allowed)[:, None]
    traces = tuned.traces(hunch, tuned.variant("local", policy=rule, labels=labels))
    np.testing.assert_allclose([t["probability"] for t in traces], expected.max(axis=1), atol=1e-5)
    seen = {step["label_after"] for trace in traces for step in trace["steps"]}
    assert seen == {
        name for name, weight in zip(tuned.study.labels, weights, strict=True) if weight
    }


def test_simulated_people_err_at_the_rates_given(hunch, tmp_path):
    """The label is the answer to the only question, and the backbone is always wrong."""
    write_head(tmp_path / "head.onnx", [(np.array([[-9], [9]]), np.array([4, -4]))])
    manifest = write_manifest(
        tmp_path, labels=["a", "b"], questions=[{"id": "b", "kind": "yes_no"}]
    )
    hunch("convert", manifest, "-o", tmp_path / "m.hunch")
    rows = [["id", "label", "b", "raw:b"], *([i, "b", 1, -9] for i in range(4000))]
    command = ("eval", tmp_path / "m.hunch", write_rows(tmp_path / "t.csv", rows), "--budgets=1")
    for wrong, unsure in [(0.1, 0), (0, 0.3), (0.2, 0.5)]:
        result = hunch.json(*command, "--wrong", wrong, "--unsure", unsure)
        assert values_of(result)[0] == pytest.approx((1 - wrong) * (1 - unsure), abs=0.025)
        assert result["concept_error"] == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"labels": ["crow"]}, "at least two"),
        ({"labels": ["crow", "rok"]}, 'did you mean "rook"'),
        ({"labels": {"crow": -1}}, "0 or more"),
        ({"infogain": {"trust": 2}}, "trust must be from 0 to 1"),
        ({"infogain": {"trust": {"unsur": 1}}}, 'did you mean "unsure"'),
        ({"infogain": {"echo": 0.1}}, "echo needs likelihood: chain"),
        ({"shortlist": {"coverage": 0.9, "tails": [0.1], "floors": [0.1]}}, "not both"),
        ({"infogain": {"certainty": {"guesing": 1}}}, 'did you mean "guessing"'),
        ({"infogain": {"answers": "lost.answers"}}, "lost.answers: No such file"),
        ({"infogain": {"answers": "cases.csv"}}, "not an answer model"),
    ],
)
def test_mistakes_are_named(hunch, tuned, changes, message):
    policy = tuned.variant("wrong", **changes)
    result = hunch("eval", tuned.study.model, tuned.study.table, "--policy", policy, status=1)
    assert "wrong.yaml:1: " in result.stderr and message in result.stderr


def test_the_fitted_file_is_tied_to_the_head_and_checked(hunch, tuned, tmp_path):
    def refusal(study, policy=tuned.path):
        return hunch("eval", study.model, study.table, "--policy", policy, status=1).stderr

    other = Study(tmp_path, seed=1)
    other.convert(hunch)
    assert "with --fit" in refusal(other)
    other.convert(hunch, "--fit", other.table)
    assert "fitted for another head" in refusal(other)

    # The same head with other statistics, as another precision has.
    hunch("convert", tuned.study.folder / "model.yaml", "-o", other.model, "--fit", other.table)
    hunch("eval", other.model, other.table, "--policy", tuned.path)

    sound = tuned.answers.read_bytes()
    for damaged in (sound[:-2], sound[:50] + b"x" + sound[51:]):
        (tmp_path / tuned.answers.name).write_bytes(damaged)
        assert "damaged" in refusal(tuned.study, shutil.copy(tuned.path, tmp_path))


def test_a_regression_is_refused(hunch, tmp_path):
    study = Study(tmp_path, task="regression", cases=20)
    study.convert(hunch, "--fit", study.table)
    flags = ("--policy", study.policy(policy="infogain"))
    assert "needs labels" in hunch("eval", study.model, study.table, *flags, status=1).stderr


def test_no_break_spaces_are_spaces(hunch, tuned):
    pasted = tuned.study.folder / "pasted.yaml"
    pasted.write_text(tuned.path.read_text().replace(" ", "\u00a0"), encoding="utf-8")
    assert tuned.eval(hunch, pasted) == tuned.eval(hunch, tuned.path)


@pytest.fixture(scope="module")
def fitted_reference(hunch, data, tmp_path_factory):
    folder, path = data / "birds/reference", tmp_path_factory.mktemp("fitted") / "fitted.hunch"
    hunch("convert", folder / "model.yaml", "-o", path, "--fit", folder / "val.csv")
    return path


@pytest.mark.long
def test_ideal_answers_about_birds_are_nearly_a_look_up(hunch, data, fitted_reference, tmp_path):
    folder, policy = data / "birds/reference", tmp_path / "policy.yaml"
    policy.write_text(json.dumps({"budget": 5, "policy": "infogain"}))
    hunch("tune", fitted_reference, folder / "val.csv", "--policy", policy, "-o", policy)
    score = ("eval", fitted_reference, folder / "test.csv", "--policy", policy, "--bootstrap=0")
    curve = values_of(hunch.json(*score))
    assert curve[2] >= 0.97 and curve[5] >= 0.995

    policy.write_text(policy.read_text() + "stop: {confidence: 0.99}\n")
    last = hunch.json(*score)["curve"][-1]
    assert last["value"] >= 0.99 and last["spent"] <= 1.3
