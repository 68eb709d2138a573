"""A model carries its policy wherever it goes, and a policy is known by its settings."""

import shutil

import pytest
import tiny
import yaml
from conftest import ROOT
from studies import read_lines


@pytest.mark.parametrize("name", ["birds", "birds-small", "chest"])
def test_a_shipped_model_carries_the_policy_beside_it(hunch, crow, tmp_path, name):
    original = ROOT / f"models/{name}/{name}.hunch"
    copy, records = shutil.copy(original, tmp_path), tmp_path / "cases.jsonl"
    for model in (original, copy):
        flags = ["--force", "--record", records, "--afresh"]
        hunch("ask", model, crow, *flags, stdin="?\n")
    beside, inside = read_lines(records)
    assert inside | {"time": None} == beside | {"time": None}


def budget(hunch, model):
    photo = ROOT / "tests/fixtures/v1/photo.png"
    return hunch.json_lines("ask", model, photo)[0]["budget_left"]


def test_a_file_beside_the_model_overrides_the_one_inside(hunch, tmp_path):
    (tmp_path / "mine.yaml").write_text("budget: 7")
    (tmp_path / "elsewhere").mkdir()
    model, link = tmp_path / "tiny.hunch", tmp_path / "elsewhere/link.hunch"
    hunch(
        "convert", tiny.write_model(tmp_path, policy="mine.yaml"), "-o", model, "--precision=fp32"
    )
    link.symlink_to(model)
    (tmp_path / "mine.yaml").unlink()
    assert budget(hunch, model) == budget(hunch, link) == 7
    (tmp_path / "policy.yaml").write_text("budget: 8")
    assert budget(hunch, model) == budget(hunch, link) == 8
    link.with_name("policy.yaml").write_text("budget: 9")
    assert budget(hunch, link) == 9


def test_a_packed_model_keeps_its_answers_and_its_records(hunch, v1):
    (v1 / "alone").mkdir()
    packed = v1 / "alone/packed.hunch"
    hunch("pack", "model.hunch", "-o", packed, cwd=v1)
    expected = hunch.json_lines("ask", "model.hunch", "photo.png", cwd=v1)
    for name in ("policy.yaml", "policy.answers", "model.hunch"):
        (v1 / name).unlink()
    assert hunch.json_lines("ask", packed, "photo.png", cwd=v1) == expected
    assert "2 the same" in hunch("replay", packed, "records.jsonl", cwd=v1).stdout


def test_a_bad_policy_is_not_packed(hunch, v1):
    (v1 / "bad.yaml").write_text("never_ask: [nothing]")
    before = (v1 / "model.hunch").read_bytes()
    result = hunch(
        "pack", "model.hunch", "--policy=bad.yaml", "-o", "model.hunch", cwd=v1, status=1
    )
    assert "bad.yaml:1" in result.stderr and (v1 / "model.hunch").read_bytes() == before


@pytest.mark.parametrize(
    ("resave", "same"),
    [
        (lambda text: text.replace("\n", "\r\n"), True),
        (lambda text: f"\ufeff# Checked in March.\n{text}", True),
        (lambda text: yaml.safe_dump(yaml.safe_load(text), default_flow_style=True), True),
        (lambda text: yaml.safe_dump(yaml.safe_load(text) | {"costs": {"default": 0.5}}), False),
    ],
    ids=["crlf", "comment", "reordered", "edited"],
)
def test_what_was_spent_stands_unless_a_setting_changed(hunch, v1, resave, same):
    command = ["ask", "model.hunch", "photo.png", "--record", "new.jsonl"]
    spent = hunch.json_lines(*command, stdin='{"answer": null}\n', cwd=v1)[-1]["spent"]
    policy = v1 / "policy.yaml"
    policy.write_bytes(resave(policy.read_text()).encode())
    assert spent > 0
    assert hunch.json_lines(*command, "--resume", cwd=v1)[0]["spent"] == (spent if same else 0)


COMMENTED = """\
# Ward 7's policy.
budget: 2   # Agreed with the night shift.

# The dear ones.
costs:
  default: 1  # a minute
policy: coop
coop:
  # Leave gamma to tune.
  alpha: 1  # first guess
  cis: paper
# The end.
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_tune_keeps_a_policys_comments(hunch, v1, newline):
    (v1 / "plain.yaml").write_text(yaml.safe_dump(yaml.safe_load(COMMENTED)))
    (v1 / "ward.yaml").write_text(COMMENTED, newline=newline)
    for name in ("plain.yaml", "ward.yaml", "ward.yaml"):
        hunch("tune", "model.hunch", "cases.csv", "--policy", name, "-o", name, cwd=v1)
    tuned = (v1 / "ward.yaml").read_text()
    assert yaml.safe_load(tuned) == yaml.safe_load((v1 / "plain.yaml").read_text())
    for line in COMMENTED.splitlines():
        assert "#" not in line or tuned.count(line[line.index("#") :]) == 1, tuned
    assert tuned.count("# Tuned on") == 1
