"""The files in tests/fixtures/v1, which every version must read, and in any locale."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from studies import read_lines

# int8 kernels round a little differently from one processor to another.
OUTPUT_TOLERANCE = 0.05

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
    words = ("replay", "model.hunch", "records.jsonl", "photo.png", "--tolerance", OUTPUT_TOLERANCE)
    lines = hunch.json_lines(*words, cwd=v1)
    assert [line["differences"] for line in lines] == [[], []]


@pytest.mark.parametrize("converted", [False, True])
def test_the_policy_asks_the_same_questions(hunch, v1, converted):
    if converted:
        flags = ("--calibrate", ".", "--fit", "cases.csv")
        hunch("convert", "model.yaml", "-o", "model.hunch", *flags, cwd=v1)
    hunch("eval", "model.hunch", "cases.csv", "--trace", "now.jsonl", cwd=v1)
    now, then = read_lines(v1 / "now.jsonl"), read_lines(v1 / "expected.jsonl")
    assert then
    for new, old in zip(now, then, strict=False):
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
    newer = version.replace(b"1", b"2").replace(b"\1", b"\2")
    (v1 / name).write_bytes((v1 / name).read_bytes().replace(version, newer))
    result = hunch("replay", "model.hunch", "records.jsonl", status=1, cwd=v1)
    assert name in result.stderr
    assert "version 2 is newer than Hunch" in result.stderr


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
