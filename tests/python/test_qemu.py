"""The command on emulated processors. The tests of operators and shipped models have more."""

import json
import subprocess

import cpus
import numpy as np
import oracle
import pytest
import tiny
from studies import read_lines, read_rows, write_rows
from test_kernels import make_trial

pytestmark = pytest.mark.qemu

on_raspberry_pis = cpus.on("Cortex-A53", "Cortex-A72", "Cortex-A76")


@cpus.on()
def test_a_processor_gets_its_own_kernels_and_they_agree_with_plain_c(cpu, tmp_path):
    (info,) = cpu.hunch("info", "birds-small")
    assert (tuple(info["cpu"]["features"]), info["cpu"]["kernels"]) == (cpu.features, cpu.kernels)
    log = tmp_path / "translated"
    cpu.run("tests/c/test_operators", flags=("-d", "in_asm", "-D", log))
    functions = {line for line in log.read_text().splitlines() if line.startswith("IN:")}
    assert any(cpu.marker in function for function in functions)


@cpus.on()
def test_a_transformer_is_right_in_fp32_and_passes_its_selftest(hunch, cpu, tmp_path):
    trial = make_trial(hunch, tmp_path, "transformer odd")
    trial.convert()
    assert trial.error(oracle.logits(trial.predict(cpu))) < 1e-4
    for precision in ("fp32", "fp16", "int8"):
        trial.convert(precision)
        assert cpu.hunch("selftest", trial.model)[0]["known_answer"]


def test_the_command_is_small(tmp_path):
    stripped = tmp_path / "hunch"
    subprocess.run(
        ["aarch64-linux-gnu-strip", "-o", stripped, cpus.CROSS_BUILT / "hunch"], check=True
    )
    assert stripped.stat().st_size <= 3_000_000


@on_raspberry_pis
def test_fp16_is_computed_in_fp16_only_where_the_processor_can(hunch, cpu, crow, tmp_path):
    model = tmp_path / "tiny.hunch"
    hunch("convert", tiny.write_model(tmp_path), "-o", model, "--precision=fp16")
    (found,), here = cpu.hunch("predict", model, crow), hunch.json("predict", model, crow)
    assert found["label"] == here["label"]
    gap = np.abs([found["concepts"][name] - p for name, p in here["concepts"].items()]).max()
    assert gap < 0.01
    assert (gap > 1e-5) == ("fp16" in cpu.features)  # Sums in fp32 agree more closely than that.


@on_raspberry_pis
def test_the_reference_traces_hold(cpu, reference_model, data, tmp_path):
    folder = data / "birds/reference"
    traces = json.loads((folder / "expected.json").read_text())["traces"]
    header, *rows = read_rows(folder / "test.csv")
    by_id = {row[header.index("id")]: row for row in rows}
    table = write_rows(tmp_path / "cases.csv", [header, *(by_id[right["id"]] for right in traces)])
    flags = ("--policy", folder / "policy.yaml", "--trace", tmp_path / "trace", "--bootstrap=0")
    cpu.hunch("eval", reference_model, table, *flags)
    for case, right in zip(read_lines(tmp_path / "trace"), traces, strict=True):
        assert case["label"] == right["label"]
        assert case["steps"] == [pytest.approx(step, abs=1e-4) for step in right["steps"]]
