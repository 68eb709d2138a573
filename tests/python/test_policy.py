"""Every form of head and kind of question, against plain NumPy."""

import json

import pytest
from plain_policy import Plain, answers

COSTS = [1, 2.5, 1.5, 3]

FORMS = [
    pytest.param(
        {"task": task, "head_input": head_input, "hidden": hidden, "fit": fit},
        id=f"{task}-{head_input}-{'mlp' if hidden else 'linear'}{'-fit' * fit}",
    )
    for task in ("classes", "binary", "regression")
    for head_input, fit in (
        ("probabilities", False),
        ("probabilities", True),
        ("logits", True),
        ("values", False),
    )
    for hidden in (0, 7)
]


def near(expected):
    return pytest.approx(expected, abs=2e-5)


def shown(event):
    return {key: event[key] for key in ("label", "probability")}


def expected_rollout(model, costs, form, replies):
    """The question events of a whole rollout, and the answers in their order."""
    events, given = [], {}
    while len(given) < len(replies):
        rows = []
        for question in (q for q in replies if q not in given):
            cpu, cis, cost = model.cpu(question), model.cis(question, given, form), costs[question]
            cost_share = (cost - 1) / (max(costs.values()) - 1)
            score = 0.5 * (cpu - 0.2) / 1.8 + 2 * cis / 0.8 - 0.25 * cost_share
            rows.append(
                {"question": question, "cpu": cpu, "cis": cis, "cost": cost, "score": score}
            )
        best = max(rows, key=lambda row: row["score"])
        events.append(best | model.prediction(given))
        given[best["question"]] = replies[best["question"]]
    return events, given


@pytest.mark.parametrize("shape", FORMS)
def test_a_rollout_matches_numpy(hunch, tmp_path, shape):
    model = Plain(hunch, tmp_path, **shape)
    assert bool(model.fit) == shape["fit"]
    costs = dict(zip(model.questions, COSTS, strict=False))
    for form in ("paper", "magnitude"):
        coop = {
            "alpha": 0.5,
            "beta": 2,
            "gamma": 0.25,
            "cis": form,
            "cpu_range": [0.2, 2],
            "cis_range": [0, 0.8],
        }
        (tmp_path / "policy.yaml").write_text(
            json.dumps({"budget": 8, "costs": costs, "coop": coop})
        )
        replies = {question: model.random_answer(question) for question in model.questions}
        expected, given = expected_rollout(model, costs, form, replies)
        lines = "".join(json.dumps({"answer": answer}) + "\n" for answer in given.values())
        *events, result = hunch.json_lines("ask", model.path, model.image, stdin=lines)
        for event, wanted in zip(events, expected, strict=True):
            assert {key: event[key] for key in wanted} == near(wanted)
        assert shown(result) == near(model.prediction(given))
        assert result["spent"] == sum(costs.values())


@pytest.mark.parametrize("shape", FORMS[::3] + FORMS[1::6])
def test_an_explanation_matches_numpy(hunch, tmp_path, shape):
    model = Plain(hunch, tmp_path, **shape, seed=1)
    why = hunch.json("predict", model.path, model.image, "--explain")["explanation"]
    inputs = model.inputs({})
    order = (-model.run(inputs)).argsort()

    def lead(x):
        outputs = model.run(x)
        return outputs[order[0]] - outputs[order[1]] if model.labels else outputs[0]

    weights = {}
    for name, question in model.questions.items():
        even = {"grade": 0, "one": 1 / 3}.get(question["kind"], 0.5)
        for column in model.columns(name):
            undecided = inputs.copy()
            undecided[column] = even if model.head_input == "probabilities" else 0
            weights[model.concepts[column]] = lead(inputs) - lead(undecided)
    counted = [c for c in weights if weights[c] > 0 or not model.labels]
    best = sorted(counted, key=lambda c: -abs(weights[c]))[:5]
    assert [reason["concept"] for reason in why["reasons"]] == best
    assert [reason["weight"] for reason in why["reasons"]] == near([weights[c] for c in best])
    assert why["runner_up"] == (model.labels[order[1]] if model.labels else None)

    flips = [
        {"question": name, "answer": answer, "chance": chance, **model.prediction({name: answer})}
        for name, question in model.questions.items()
        for answer, chance in zip(answers(question), model.chances(name), strict=True)
        if model.confidences({name: answer}).argmax() != order[0]
    ]
    flip = max(flips, key=lambda flip: flip["chance"], default=None)
    if flip:
        assert why["flip"].pop("answer") == flip.pop("answer")
    assert why["flip"] == near(flip)


def test_a_head_on_logits_takes_answers_only_with_a_fit(hunch, tmp_path):
    model = Plain(hunch, tmp_path, head_input="logits")
    assert shown(hunch.json("predict", model.path, model.image)) == near(model.prediction({}))
    for command in (["ask"], ["predict", "--set", "effusion=yes"]):
        assert "--fit" in hunch(*command, model.path, model.image, status=1).stderr


def test_regression_defaults_to_the_magnitude_form(hunch, tmp_path):
    model = Plain(hunch, tmp_path, task="regression", head_input="values")
    first = hunch.json_lines("ask", model.path, model.image)[0]
    assert first["cis"] == near(model.cis(first["question"], {}, "magnitude"))
