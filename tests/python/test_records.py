"""ask --record, resuming under another policy, and replay."""

import hashlib
import json
import os
import resource
import subprocess
from datetime import UTC, datetime

import numpy as np
import pytest
import tiny
from PIL import Image
from plain_policy import Plain
from studies import read_lines

ORDER = ["color", "effusion", "size", "narrowing"]
GIVEN = {"color": ["black"], "effusion": None, "size": ["m"], "narrowing": ["2"]}


class Desk:
    """A model, its two users' policies, and a file of records."""

    def __init__(self, hunch, model, folder):
        self.hunch, self.model, self.file = hunch, model, folder / "cases.jsonl"
        common = {"policy": "greedy", "greedy": {"order": ORDER}, "threshold": 0.3}
        self.technician, self.radiologist = folder / "technician.yaml", folder / "radiologist.yaml"
        self.technician.write_text(json.dumps({"budget": 2, **common}))
        self.radiologist.write_text(json.dumps({"budget": 6, "costs": {"default": 3}, **common}))

    def ask(self, answers, *flags, policy=None, image=None, **options):
        stdin = "".join(json.dumps({"answer": answer}) + "\n" for answer in answers)
        command = ["ask", self.model.path, image or self.model.image, "--record", self.file]
        command += ["--policy", policy or self.technician, "--json"]
        return self.hunch(*command, *flags, stdin=stdin, **options)

    def events(self, *args, **options):
        return [json.loads(line) for line in self.ask(*args, **options).stdout.splitlines()]

    def replay(self, *flags, **options):
        policies = ["--policy", self.technician, "--policy", self.radiologist]
        return self.hunch("replay", self.model.path, self.file, *policies, *flags, **options)

    def differences(self, *flags):
        lines = self.replay(*flags, "--json", status=1).stdout.splitlines()
        return [[item["field"] for item in json.loads(line)["differences"]] for line in lines]

    def rewrite(self, change):
        records = read_lines(self.file)
        change(records[0])
        self.file.write_text("".join(json.dumps(record) + "\n" for record in records))


@pytest.fixture(scope="module")
def model(hunch, tmp_path_factory):
    return Plain(hunch, tmp_path_factory.mktemp("records"), task="binary")


@pytest.fixture
def desk(hunch, model, tmp_path):
    return Desk(hunch, model, tmp_path)


@pytest.fixture
def other_image(tmp_path):
    Image.new("RGB", (8, 8), "red").save(tmp_path / "other.png")
    return tmp_path / "other.png"


def steps(record):
    return [(s["question"], s["answer"], s["source"], s["cost"]) for s in record["steps"]]


def test_a_record_holds_the_case_and_nothing_of_the_file(hunch, desk, model):
    flags = ["--case", "Zoë/7", "--set", "size=m", "--region", "1,2,5,6", "--flip"]
    result = desk.events([["black"], None], *flags, env={"TZ": "JST-9"})[-1]
    (record,) = read_lines(desk.file)
    assert result["saved"] and result["finished"] and record["finished"]
    assert (record["hunch_record"], record["case"], record["spent"]) == (1, "Zoë/7", 2)
    assert abs((datetime.now(UTC) - datetime.fromisoformat(record["time"])).total_seconds()) < 600
    assert steps(record) == [
        ("size", ["m"], "set", 0),
        ("color", ["black"], "asked", 1),
        ("effusion", None, "asked", 1),
    ]
    expected = model.prediction({"size": ["m"], "color": ["black"]})
    assert record["label"] == expected["label"] and record["decision"] == result["decision"]
    assert record["probability"] == pytest.approx(expected["probability"], abs=1e-6)
    assert record["outputs"] == pytest.approx(model.outputs, abs=1e-7)
    assert record["model"]["checksum"] == hunch.json("info", model.path)["checksum"]
    assert (record["image"]["region"], record["image"]["flip"]) == ([1, 2, 5, 6], True)
    assert model.image.name not in desk.file.read_text()


def test_a_radiologist_resumes_what_a_technician_left(desk, model):
    assert not desk.events([["black"], None], "--case", "A", "--unfinished")[-1]["finished"]
    events = desk.events([["yes"], ["m"]], "--resume", policy=desk.radiologist)
    assert [event.get("question") for event in events] == ["effusion", "size", None]
    first, second = read_lines(desk.file)
    assert (second["case"], second["image"], second["finished"]) == ("A", first["image"], True)
    assert second["policy"]["checksum"] != first["policy"]["checksum"]
    assert steps(second) == [
        ("color", ["black"], "resumed", 0),
        ("effusion", ["yes"], "asked", 3),
        ("size", ["m"], "asked", 3),
    ]
    expected = model.prediction({"color": ["black"], "effusion": ["yes"], "size": ["m"]})
    assert second["probability"] == pytest.approx(expected["probability"], abs=1e-6)
    assert "2 records: 2 the same" in desk.replay(model.image).stdout


def test_a_case_cut_off_and_resumed_ends_as_if_it_had_not_been(desk):
    answers = list(GIVEN.values())
    desk.ask(answers, "--case", "whole", "--budget", 4)
    desk.ask(answers[:2], "--case", "parts", "--budget", 4)
    desk.ask(answers[2:], "--case", "parts", "--resume")
    whole, part, rest = read_lines(desk.file)
    assert not part["finished"] and len(whole["steps"]) == 4
    assert rest | {"case": "", "time": ""} == whole | {"case": "", "time": ""}


def test_a_case_is_resumed_only_with_its_own_image(desk, other_image):
    desk.ask([], "--case", "A")
    desk.ask([], "--case", "B")
    before = desk.file.read_bytes()
    for flags, image, message in [
        (["--case", "A"], other_image, 'case "A" was recorded with another image'),
        (["--case", "C"], None, 'case "C" has no record'),
        (["--case", "A", "--flip"], None, "another --region or --flip"),
        ([], other_image, "no record has this image"),
        ([], None, 'cases "A" and "B" both have this image'),
    ]:
        assert message in desk.ask([], "--resume", *flags, image=image, status=1).stderr
    assert desk.file.read_bytes() == before


@pytest.mark.parametrize(
    ("change", "field"),
    [
        (lambda r: r.update(label="other"), "label"),
        (lambda r: r.update(probability=r["probability"] - 1e-4), "probability"),
        (lambda r: r.update(decision="negative"), "decision"),
        (lambda r: r.update(spent=1), "spent"),
        (lambda r: r["steps"][0].update(answer=["white"]), "probability"),
        (lambda r: r["steps"][1].update(cost=2), "steps[1].cost"),
        (lambda r: r["model"].update(checksum="0" * 16), "model"),
        (lambda r: r["image"].update(checksum="0" * 16, pixels="0" * 16), "image"),
        (lambda r: r["outputs"].__setitem__(2, 9), "outputs[2]"),  # Answered, so seen only here.
    ],
)
def test_replay_names_what_differs(desk, model, change, field):
    for case in "AB":
        desk.ask([["black"], None], "--case", case)
    desk.rewrite(change)
    first, second = desk.differences(model.image)
    assert field in first and second == []
    assert f"cases.jsonl:1: A: {field} was " in desk.replay(model.image, status=1).stdout


def test_replay_notices_an_edited_policy(desk):
    desk.ask([])
    desk.technician.write_text(desk.technician.read_text().replace("0.3", "0.4"))
    assert desk.differences() == [["policy"]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r: r.update(hunch_record=3), "record version 3 is newer"),
        (lambda r: r["steps"][0].update(question="colour"), 'did you mean "color"'),
        (lambda r: r["steps"].append(r["steps"][0]), '"color" is answered twice'),
        (lambda r: r["outputs"].pop(), "7 outputs, but the model has 8"),
        (lambda r: r.pop("time"), "time"),
        (lambda r: r.update(budget=-1), "the budget is below 0"),
    ],
)
def test_a_bad_record_is_named_and_the_rest_are_replayed(desk, change, message):
    desk.ask([["black"]])
    desk.ask([])
    desk.rewrite(change)
    result = desk.replay(status=1)
    assert "cases.jsonl:1: " in result.stderr and message in result.stderr
    assert "1 the same, 0 different, 1 not replayed" in result.stdout


def test_a_line_past_the_limit_hides_no_later_record(desk):
    desk.ask([["black"], None])
    desk.file.write_bytes((b"x" * 5_000_000 + b"\n").join([desk.file.read_bytes()] * 2))
    result = desk.replay("--json", status=1)
    assert "cases.jsonl:2: the line is past the limit" in result.stderr
    assert [json.loads(line)["line"] for line in result.stdout.splitlines()] == [1, 3]


def test_a_record_that_names_no_image_matches_none(desk, model):
    desk.ask([["black"], None])
    desk.rewrite(lambda record: record.update(image=None))
    assert desk.differences(model.image) == [["image"]]


def test_a_decision_is_provisional_while_a_question_remains(hunch, desk, model):
    case = (model.path, model.image, "--policy", desk.technician)
    assert "Provisional" in hunch("predict", *case).stdout
    assert "Provisional" in hunch("ask", *case, stdin="?\ns\n").stdout
    assert "Provisional" not in hunch("ask", *case, stdin="?\n?\n").stdout
    assert hunch.json("predict", *case)["provisional"] is True
    for replies, provisional in (("?\ns\n", True), ("?\n?\n", False)):
        hunch("ask", *case, "--record", desk.file, stdin=replies)
        record = json.loads(desk.file.read_text().splitlines()[-1])
        assert (record["finished"], record["provisional"]) == (True, provisional)


def test_a_file_saved_by_an_editor_still_serves(desk):
    desk.ask([])
    desk.rewrite(lambda record: record.update(note="a field from a later version"))
    line = desk.file.read_bytes().strip()
    desk.file.write_bytes(b"\xef\xbb\xbf" + line + b"\r\n\r\n" + line)
    desk.ask([], "--resume")
    assert "3 records: 3 the same" in desk.replay().stdout


def test_a_torn_last_line_is_passed_over_and_then_mended(desk):
    desk.ask([], "--case", "A")
    desk.file.write_bytes(desk.file.read_bytes() + desk.file.read_bytes()[:99])
    assert "torn last line" in desk.replay().stderr
    desk.ask([], "--case", "B")
    assert [record["case"] for record in read_lines(desk.file)] == ["A", "B"]


def test_a_mistyped_last_line_is_kept_for_someone_to_mend(desk):
    desk.ask([], "--case", "A")
    mistyped = desk.file.read_bytes().replace(b'"A"', b'"A"x"').rstrip()
    desk.file.write_bytes(mistyped)
    desk.ask([], "--case", "B")
    first, second = desk.file.read_bytes().splitlines()
    assert first == mistyped
    assert json.loads(second)["case"] == "B"


def test_a_kill_once_saved_loses_nothing_whoever_else_writes(hunch, desk, model):
    command = [hunch.path, "ask", model.path, model.image, "--json", "--record", desk.file]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([*command, "--case", str(i)], **pipes) for i in range(8)]
    for writer in writers:
        with writer:
            assert any(json.loads(line).get("saved") for line in writer.stdout)
            writer.kill()
    assert sorted(record["case"] for record in read_lines(desk.file)) == list("01234567")


def test_a_full_disk_fails_but_shows_the_result(desk):
    desk.ask([])
    before = desk.file.read_bytes()

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 50,) * 2)

    result = desk.ask([["black"]], status=1, preexec_fn=limit)
    last = json.loads(result.stdout.splitlines()[-1])
    assert not last["saved"] and last["answers"][0]["answer"] == ["black"]
    assert "the case was not saved" in result.stderr and desk.file.read_bytes() == before


def test_a_wrong_file_is_refused_before_any_question(desk, model, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    inputs = [model.path, model.image, desk.technician]
    before = [hashlib.sha256(path.read_bytes()).digest() for path in inputs]
    for desk.file in [*inputs, tmp_path, tmp_path / "pipe", tmp_path / "absent/cases.jsonl"]:
        result = desk.ask([], status=1)
        assert result.stdout == "" and str(desk.file) in result.stderr
    assert [hashlib.sha256(path.read_bytes()).digest() for path in inputs] == before


def test_bad_usage(hunch, desk, model):
    assert "needs --record" in hunch("ask", model.path, model.image, "--resume", status=2).stderr
    for case in ["", "a\nb", "x" * 257]:
        assert "--case: " in desk.ask([], "--case", case, status=2).stderr
    assert not desk.file.exists()


def test_a_real_backbone_and_a_regressed_value_replay(hunch, tmp_path, crow):
    manifest = tiny.write_model(tmp_path, labels=None)
    tiny.write_head(tmp_path / "head.onnx", [(np.ones((1, 4)), [0.5])])
    path, file = tmp_path / "tiny.hunch", tmp_path / "cases.jsonl"
    hunch("convert", manifest, "-o", path, "--precision", "fp32")
    shown = hunch("ask", path, crow, "--record", file, "--region", "9,9,99,99", stdin="1\ns\n")
    assert f"Saved to {file}" in shown.stdout
    (record,) = read_lines(file)
    assert 0.5 < record["label"] < 4.5 and record["probability"] is None
    hunch("replay", path, file, crow)
    file.write_text(json.dumps(record | {"image": record["image"] | {"region": None}}))
    assert "outputs[" in hunch("replay", path, file, crow, status=1).stdout
