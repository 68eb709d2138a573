"""On emulated processors, the command sees what it sees on this one."""

import csv
import json
import platform
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tiny
from studies import read_lines, read_rows, write_rows

pytestmark = pytest.mark.qemu

CROSS_BUILT = Path(__file__).resolve().parents[2] / "build-aarch64/hunch"

FEATURES = {
    "cortex-a53": ["neon"],  # Raspberry Pi 3 and Zero 2
    "cortex-a72": ["neon"],  # Pi 4
    "cortex-a76": ["neon", "dotprod", "fp16"],  # Pi 5
}
if platform.machine() == "x86_64":
    FEATURES["Nehalem"] = []  # No AVX of any kind.


@pytest.fixture
def emulated(hunch, cpu):
    """Runs the command on `cpu` with --json, and gives the value on each line."""
    arm = cpu.startswith("cortex")
    qemu = type(hunch)("qemu-aarch64" if arm else "qemu-x86_64")
    return lambda *words: qemu.json_lines("-cpu", cpu, CROSS_BUILT if arm else hunch.path, *words)


def differences(found, expected):
    assert found["label"] == expected["label"]
    return np.abs([found["concepts"][name] - p for name, p in expected["concepts"].items()])


@pytest.mark.parametrize("cpu", FEATURES)
def test_a_convolutional_model_gives_the_same_concepts(hunch, emulated, cpu, data):
    with open(data / "birds/test.csv", newline="", encoding="utf-8") as table:
        photos = [data / "birds" / case["image"] for case in csv.DictReader(table)][::1000]
    words = ["predict", "birds-small", *photos[: 1 if cpu == "cortex-a53" else None]]
    assert emulated("info", "birds-small")[0]["cpu"]["features"] == FEATURES[cpu]
    # Without fused multiply-add, a layer in fp32 rounds otherwise, and so do int8 ones after it.
    largest = 0.15 if cpu == "Nehalem" else 0.01
    for found, expected in zip(emulated(*words), hunch.json_lines(*words), strict=True):
        apart = differences(found, expected)
        assert apart.mean() < 0.01
        assert apart.max() < largest


@pytest.mark.parametrize("cpu", ["cortex-a72", "cortex-a76"])
def test_a_transformer_gives_nearly_the_same_concepts(hunch, emulated, crow):
    """It quantises each layer's input afresh, so one rounding moves the next."""
    words = ["predict", "birds", crow]
    apart = differences(emulated(*words)[0], hunch.json(*words))
    assert apart.mean() < 0.005
    assert apart.max() < 0.15


def test_the_command_is_small(tmp_path):
    stripped = tmp_path / "hunch"
    subprocess.run(["aarch64-linux-gnu-strip", "-o", stripped, CROSS_BUILT], check=True)
    assert stripped.stat().st_size <= 3_000_000


@pytest.mark.parametrize("cpu", FEATURES)
def test_fp16_is_computed_in_fp16_only_where_the_processor_can(
    hunch, emulated, cpu, crow, tmp_path
):
    model = tmp_path / "tiny.hunch"
    hunch("convert", tiny.write_model(tmp_path), "-o", model, "--precision=fp16")
    (found,) = emulated("predict", model, crow)
    gap = differences(found, hunch.json("predict", model, crow)).max()
    assert gap < 0.01
    assert (gap > 1e-5) == ("fp16" in FEATURES[cpu])  # Sums in fp32 agree more closely than that.


@pytest.mark.parametrize("cpu", FEATURES)
def test_the_reference_traces_hold(emulated, reference_model, data, tmp_path):
    folder = data / "birds/reference"
    traces = json.loads((folder / "expected.json").read_text())["traces"]
    header, *rows = read_rows(folder / "test.csv")
    by_id = {row[header.index("id")]: row for row in rows}
    table = write_rows(tmp_path / "cases.csv", [header, *(by_id[right["id"]] for right in traces)])
    flags = ("--policy", folder / "policy.yaml", "--trace", tmp_path / "trace", "--bootstrap=0")
    emulated("eval", reference_model, table, *flags)
    for case, right in zip(read_lines(tmp_path / "trace"), traces, strict=True):
        assert case["label"] == right["label"]
        assert case["steps"] == [pytest.approx(step, abs=1e-4) for step in right["steps"]]
