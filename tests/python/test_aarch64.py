"""The cross-built command under qemu sees what the native one sees."""

import csv
import json
import subprocess
from pathlib import Path

import pytest

pytestmark = [
    pytest.mark.qemu,
    # A Raspberry Pi 4, without dot products or fp16, and a Pi 5, with both.
    pytest.mark.parametrize("cpu", ["cortex-a72", "cortex-a76"]),
]

CROSS_BUILT = Path(__file__).resolve().parents[2] / "build-aarch64/hunch"

# XNNPACK's int8 kernels and the JPEG decoder round differently on each architecture.
CONCEPT_TOLERANCE = 0.05


def emulate(cpu, *args):
    command = ["qemu-aarch64", "-cpu", cpu, CROSS_BUILT, *args, "--json"]
    return json.loads(subprocess.check_output(command, timeout=300))


def assert_same_prediction(emulated, native):
    assert emulated["label"] == native["label"]
    assert emulated["concepts"] == pytest.approx(native["concepts"], abs=CONCEPT_TOLERANCE)


def test_the_sample_gets_the_native_prediction(hunch, birds_model, crow, cpu):
    native = hunch.json("predict", birds_model, crow)
    assert_same_prediction(emulate(cpu, "predict", birds_model, crow), native)


def test_a_real_photo_is_identified(hunch, birds_model, data, cpu):
    with open(data / "birds/test.csv", newline="", encoding="utf-8") as table:
        case = next(row for row in csv.DictReader(table) if row["label"] == "Cardinal")
    photo = data / "birds" / case["image"]
    emulated = emulate(cpu, "predict", birds_model, photo)
    assert emulated["label"] == "Cardinal"
    assert_same_prediction(emulated, hunch.json("predict", birds_model, photo))
