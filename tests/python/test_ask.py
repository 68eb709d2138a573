"""hunch ask, with a person and with a program."""

import json
import os
import pty
import shlex
import subprocess

import pytest
from plain_policy import Plain

ORDER = ["color", "effusion", "size", "narrowing"]


@pytest.fixture(scope="module")
def model(hunch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ask")
    policy = {"budget": 9, "costs": {"size": 2}, "policy": "greedy", "greedy": {"order": ORDER}}
    (folder / "policy.yaml").write_text(json.dumps(policy))
    return Plain(hunch, folder)


def converse(hunch, model, replies, *flags):
    lines = "".join((r if isinstance(r, str) else json.dumps(r)) + "\n" for r in replies)
    return hunch.json_lines("ask", model.path, model.image, *flags, stdin=lines)


def summary(events):
    return [event.get("question", event["event"]) for event in events]


def test_a_program_can_answer_one_line_at_a_time(hunch, model):
    given = {"color": [], "effusion": ["yes"], "size": None, "narrowing": ["2"]}
    command = ["timeout", "60", hunch.path, "ask", model.path, model.image, "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as ask:
        while (event := json.loads(ask.stdout.readline()))["event"] == "question":
            assert set(given[event["question"]] or []) <= set(event["options"])
            print(json.dumps({"answer": given[event["question"]]}), file=ask.stdin, flush=True)
    assert ask.returncode == 0
    assert {step["question"]: step["answer"] for step in event["answers"]} == given
    assert event["probability"] == pytest.approx(model.prediction(given)["probability"], abs=1e-6)
    assert (event["spent"], event["budget_left"]) == (5, 4)


def test_the_end_of_input_or_stop_gives_the_result_so_far(hunch, model):
    ended = converse(hunch, model, [{"answer": "black"}])
    assert summary(ended) == ["color", "effusion", "result"] and ended[-1]["spent"] == 1
    assert converse(hunch, model, [{"answer": "black"}, {"stop": True}, {"answer": True}]) == ended


def test_undo_brings_back_the_same_question(hunch, model):
    events = converse(hunch, model, [{"answer": ["white"]}, {"undo": True}])
    assert events[2] == events[0] and events[-1]["spent"] == 0


def test_the_budget_flag_replaces_the_policys(hunch, model):
    replies = [{"answer": None}] * 4
    assert summary(converse(hunch, model, replies, "--budget=3")) == [
        "color",
        "effusion",
        "narrowing",
        "result",
    ]
    assert summary(converse(hunch, model, replies, "--budget=0")) == ["result"]


def test_what_is_set_is_free_and_neither_asked_nor_undone(hunch, model):
    events = converse(hunch, model, [{"undo": True}], "--set=color=black")
    assert summary(events) == ["effusion", "error", "effusion", "result"]
    (step,) = events[-1]["answers"]
    assert step == {"question": "color", "answer": ["black"], "cost": 0, "source": "set"}


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ("black", "not JSON"),
        ('["black"]', "expected an object"),
        ({"answer": ["blak"]}, 'did you mean "black"?'),
        ({"answer": [1]}, 'unknown option "1"'),
        ({"answer": [["black"]]}, "expected a list of option ids"),
        ({"anwser": []}, 'did you mean "answer"?'),
        ({"answer": [], "stop": True}, "one of"),
        ({"stop": False}, "expected true"),
        ({"question": "size", "answer": None}, 'being asked is "color"'),
        ('{"answer": []}\0 more', "not JSON"),
    ],
)
def test_a_bad_reply_costs_nothing_and_the_question_comes_again(hunch, model, reply, message):
    first, error, again, result = converse(hunch, model, ["", reply])
    assert (error["event"], error["line"]) == ("error", 2) and message in error["message"]
    assert again == first and result["spent"] == 0


def test_an_endless_line_is_refused(hunch, model):
    result = hunch("ask", model.path, model.image, stdin="x" * 200_000, status=1)
    assert "standard input:1: the line is longer than" in result.stderr


def test_skyline_is_refused_by_name(hunch, model, tmp_path):
    (tmp_path / "p.yaml").write_text("policy: skyline")
    result = hunch("ask", model.path, model.image, "--policy", tmp_path / "p.yaml", status=1)
    assert 'p.yaml:1: the policy "skyline"' in result.stderr


@pytest.mark.parametrize(
    ("typed", "taken"),
    [
        ("1 3\n1\n3\n4\n", ["black, pale grey", "yes", "l", "4"]),
        ("Pale grey,black\r\n n \r\ns\r\n1.0", ["black, pale grey", "no", "s", "1"]),
        ("0\n2\n?\n0\n", ["none of these", "no", "cannot tell", "0"]),
        ("none of these\ncannot tell\nq\n", ["none of these", "cannot tell"]),
        ("1\nu\n\n2\nstop\n", ["white"]),
    ],
)
def test_a_person_answers_by_number_or_name(hunch, model, typed, taken):
    result = hunch("ask", model.path, model.image, stdin=typed)
    recap = "".join(f"  {q.title()}? {answer}\n" for q, answer in zip(ORDER, taken, strict=False))
    assert f"\n\n{recap}\nResult: " in result.stdout
    assert not result.stderr


def test_a_person_sees_the_leaders_the_options_and_the_budget(hunch, model):
    result = hunch("ask", model.path, model.image, stdin="7\n1\ny\n")
    best = model.prediction({})
    assert f"{best['probability']:4.0%}  {best['label']}\n" in result.stdout
    assert (
        "Question 1: Color?\nChoose all that apply. Cost 1, budget left 9.\n   1  black\n"
        in result.stdout
    )
    assert "Question 3: Size?\nChoose one. Cost 2, budget left 7." in result.stdout
    assert "q  stop" in result.stdout  # Because "s" is a size.
    assert "standard input:1: there is no option 7: choose from 1 to 3" in result.stderr


def test_answers_come_from_the_terminal_when_the_image_is_piped(hunch, model):
    ours, theirs = pty.openpty()
    os.write(ours, b"white\nstop\n")
    ask = shlex.join(map(str, [hunch.path, "ask", model.path, "-"]))
    script = f"exec {ask} < {shlex.quote(str(model.image))}"
    command = ["setsid", "--ctty", "--wait", "sh", "-c", script]
    result = subprocess.run(command, stdin=theirs, capture_output=True, timeout=60, check=True)
    os.close(ours)
    os.close(theirs)
    assert b"Color? white" in result.stdout


def test_a_piped_image_without_a_terminal_gets_a_message(hunch, model):
    image = model.image.read_bytes()
    result = hunch("ask", model.path, "-", stdin=image, start_new_session=True, status=1)
    assert b"no terminal" in result.stderr


def test_a_whole_ask_makes_no_socket_call(hunch, model, tmp_path):
    log = tmp_path / "calls"
    trace = ["strace", "-f", "-qq", "-e", "trace=%network,openat", "-e", "signal=none", "-o", log]
    result = subprocess.run(
        [*trace, hunch.path, "ask", model.path, model.image, "--threads=2"],
        input="1\nu\n2\ny\n?\n2\n",
        capture_output=True,
        text=True,
        check=True,
        env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"},  # The leak checker needs ptrace too.
    )
    assert "after 4 questions" in result.stdout
    calls = log.read_text().splitlines()
    assert any("image.png" in call for call in calls)  # So the trace saw the run.
    assert [call for call in calls if "openat" not in call] == []


def test_the_answer_that_ends_a_case_can_be_undone_at_a_terminal(hunch, model):
    ours, theirs = pty.openpty()
    os.write(ours, b"white\nblack\nu\nblack\n\n")
    command = [hunch.path, "ask", model.path, model.image, "--budget=1"]
    result = subprocess.run(command, stdin=theirs, capture_output=True, timeout=60, check=True)
    os.close(ours)
    os.close(theirs)
    assert result.stdout.count(b"The budget buys no more questions") == 2
    assert result.stderr.count(b"press Enter to finish") == 1
    assert b"Color? black" in result.stdout and b"after 1 question." in result.stdout


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("black, white, guessing", "black, white (guessing)"),
        ("Probably black", "black (probably)"),
        ("0 definitely", "none of these (definitely)"),
        ("? guessing", "cannot tell\n"),
    ],
)
def test_a_person_can_say_how_sure_they_are(hunch, model, typed, shown):
    assert f"Color? {shown}" in hunch("ask", model.path, model.image, stdin=f"{typed}\n").stdout


def test_a_program_can_say_how_sure_it_is(hunch, model):
    replies = [{"answer": "black", "certainty": word} for word in ("maybe", "probably")]
    events = converse(hunch, model, replies)
    assert "expected guessing, probably or definitely" in events[1]["message"]
    assert events[-1]["answers"][0]["certainty"] == "probably"


@pytest.mark.parametrize(
    ("settings", "stop"),
    [
        ({"budget": 9}, "no_questions"),
        ({"budget": 2}, "budget"),
        ({"stop": {"confidence": 0.01}}, "confident"),
        ({"stop": {"worth": 2}}, "not_worth_it"),
    ],
)
def test_the_result_says_why_the_questions_ended(hunch, model, tmp_path, settings, stop):
    (tmp_path / "p.yaml").write_text(json.dumps(settings))
    events = converse(hunch, model, [{"answer": None}] * 4, "--policy", tmp_path / "p.yaml")
    assert events[-1]["stop"] == stop
    assert converse(hunch, model, [])[-1]["stop"] == "stopped"


def test_a_question_has_a_reason_and_a_shortlist(hunch, model, tmp_path):
    top = converse(hunch, model, [])[0]["top"]
    names, floor = [entry["label"] for entry in top], top[1]["probability"] * 0.999
    policy = tmp_path / "p.yaml"
    policy.write_text(json.dumps({"shortlist": {"coverage": 0.9, "floors": [floor]}}))
    event = converse(hunch, model, [], "--policy", policy)[0]
    assert event["shortlist"] == names[:2]
    first, second = event["separates"]
    assert names.index(first) < names.index(second)
    text = hunch("ask", model.path, model.image, "--policy", policy).stdout
    assert f"To separate {first} from {second}:" in text
    assert f"Shortlist, right for 90% of cases: {names[0]}, {names[1]}." in text
