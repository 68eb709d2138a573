"""The files in tests/fixtures, which every version must read, and in any locale."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT
from studies import read_lines

FIXTURES = ROOT / "tests/fixtures"

HOST = """
import ctypes, locale, sys
ctypes.CDLL(sys.argv[1])
import hunch
locale.setlocale(locale.LC_ALL, sys.argv[2])
model = hunch.Model("model.hunch")
session = hunch.Session(model, hunch.Policy(model, "policy.yaml"))
session.resume(next(hunch.read_records("records.jsonl")))
session.record(sys.argv[2] + ".jsonl")
"""


def test_the_records_replay_from_their_image(hunch, v1):
    lines = hunch.json_lines("replay", "model.hunch", "records.jsonl", "photo.png", cwd=v1)
    assert [line["differences"] for line in lines] == [[], []]


@pytest.mark.parametrize("converted", [False, True])
def test_the_policy_asks_the_same_questions(hunch, v1, converted):
    if converted:
        flags = ("--calibrate", ".", "--fit", "cases.csv")
        hunch("convert", "model.yaml", "-o", "model.hunch", *flags, cwd=v1)
    hunch("eval", "model.hunch", "cases.csv", "--trace", "now.jsonl", cwd=v1)
    now, then = read_lines(v1 / "now.jsonl"), read_lines(v1 / "expected.jsonl")
    assert len(then) == 8  # The fixture keeps the first cases of the trace.
    for new, old in zip(now[:8], then, strict=True):
        for a, b in zip([new, *new["steps"]], [old, *old["steps"]], strict=True):
            kept = {key: value for key, value in b.items() if key != "steps"}
            assert {key: a[key] for key in kept} == pytest.approx(kept, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "version"),
    [
        ("model.hunch", b'"hunch_format":"1"'),
        ("policy.answers", b"HUNCHANS\1"),
        ("records.jsonl", b'"hunch_record": 1'),
    ],
)
def test_a_newer_version_is_refused_by_name(hunch, v1, name, version):
    newer = version.replace(b"1", b"3").replace(b"\1", b"\3")
    (v1 / name).write_bytes((v1 / name).read_bytes().replace(version, newer))
    result = hunch("replay", "model.hunch", "records.jsonl", status=1, cwd=v1)
    assert name in result.stderr
    assert "version 3 is newer than Hunch" in result.stderr


# Turkish has a decimal comma and a dotless i, and Pashto a decimal mark of two bytes.
@pytest.mark.binding
@pytest.mark.parametrize("name", ["tr_TR.ISO-8859-9", "ps_AF.UTF-8"])
def test_a_hosts_locale_changes_nothing(hunch, v1, name):
    language, charmap = name.split(".")
    subprocess.run(["localedef", "-i", language, "-f", charmap, v1 / name], check=True)
    policy = v1 / "policy.yaml"
    policy.write_text(policy.read_text().replace("policy: infogain", "POLICY: INFOGAIN"))
    library = hunch.path.with_name("libhunch.so.0")
    package = Path(__file__).parents[2] / "tools/python"
    env = {**os.environ, "LOCPATH": v1, "PYTHONPATH": package}
    for locale in ("C", name):
        subprocess.run([sys.executable, "-c", HOST, library, locale], cwd=v1, env=env, check=True)
    plain, local = (json.loads((v1 / f"{each}.jsonl").read_text()) for each in ("C", name))
    assert local | {"time": None} == plain | {"time": None}


@pytest.fixture
def shipped(tmp_path, crow, monkeypatch):
    """The working folder, with the records that 0.1 made with its own models, and their images."""
    shutil.copytree(FIXTURES / "shipped-0.1", tmp_path, dirs_exist_ok=True)
    for name in ("birds", "birds-small"):
        shutil.copy(crow, tmp_path / f"{name}.image")
    shutil.copy(FIXTURES / "v1/photo.png", tmp_path / "chest.image")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ["birds", "birds-small"])
def test_a_retrained_model_takes_up_the_first_releases_cases_and_policy(hunch, shipped, name):
    records, policy = Path(f"{name}.jsonl"), f"{name}/policy.yaml"
    before = read_lines(records)
    flags = ["--record", records, "--case", "waiting", "--policy", policy, "--resume"]
    hunch("ask", name, f"{name}.image", *flags)
    *kept, resumed = read_lines(records)
    (left,) = (record for record in before if record["case"] == "waiting")
    assert kept == before and left["steps"] and len(resumed["outputs"]) == 312
    for key in ("question", "certainty"):
        assert [step[key] for step in resumed["steps"]] == [step[key] for step in left["steps"]]
    assert [set(s["answer"] or ()) for s in resumed["steps"]] == [
        set(s["answer"] or ()) for s in left["steps"]
    ]
    first = hunch.json_lines("replay", name, records, "--policy", policy, status=1)[0]
    assert [difference["field"] for difference in first["differences"]] == ["model"]


def test_the_first_releases_answer_model_still_knows_its_birds(hunch, shipped, birds_model):
    session = ("ask", birds_model, "--policy", "birds/policy.yaml", "--budget=9")
    asked = hunch.json_lines(*session)[0]
    assert "red" in asked["options"]
    result = hunch.json_lines(*session, stdin='{"answer": ["red"]}\n')[-1]
    assert result["label"] in (
        "Northern Cardinal",
        "Summer Tanager",
        "Scarlet Tanager",
        "Vermilion Flycatcher",
    )


@pytest.mark.parametrize("case", ["waiting", "midway"])
def test_the_first_releases_chest_cases_resume_with_their_answers(hunch, shipped, case):
    records = Path("chest.jsonl")
    before = read_lines(records)
    flags = ["--record", records, "--case", case, "--policy", "chest/policy.yaml"]
    hunch("ask", "chest", "chest.image", *flags, "--resume", "--force")
    *kept, resumed = read_lines(records)
    (left,) = (record for record in before if record["case"] == case)
    assert kept == before and left["steps"]
    # Under another policy than the technician's, "cannot tell" is open again.
    stand = [step for step in left["steps"] if case == "midway" or step["answer"] is not None]
    for key in ("question", "answer"):
        assert [step[key] for step in resumed["steps"]] == [step[key] for step in stand]
    assert resumed["spent"] == (left["spent"] if case == "midway" else 0)


def test_the_page_lists_and_opens_the_first_releases_cases(serve, shipped):
    Path("chest.jsonl").rename("cases.jsonl")
    server = serve("chest")
    assert [record["case"] for record in server.api("GET", "records")["records"]] == [
        "midway",
        "unasked",
        "read",
        "waiting",
    ]
    stored = read_lines(Path("cases.jsonl"))[1]
    assert server.api("GET", "records/2") == stored | {"line": 2}


def test_a_policys_checksum_is_the_same_in_every_release(hunch, v1):
    """Records name their policy by it, so a change would reset what they have spent."""
    hunch("ask", "model.hunch", "photo.png", "--record", "new.jsonl", cwd=v1)
    assert read_lines(v1 / "new.jsonl")[0]["policy"]["checksum"] == "be7cf49418e6b04c"
