"""The command on emulated processors. The tests of operators and shipped models have more."""

import json
import subprocess

import cpus
import numpy as np
import oracle
import pytest
import tiny
from PIL import Image
from studies import read_lines, read_rows, write_rows
from test_kernels import STATIC, make_trial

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


@cpus.on("Cortex-A53", "Cortex-A55", "Cortex-A77", "Cortex-X3")
def test_a_core_with_no_modelled_gain_keeps_to_xnnpack(cpu):
    assert cpu.hunch("info", "birds-small", kernels="")[0]["cpu"]["kernels"] == "xnnpack"


@pytest.mark.parametrize("name", STATIC)
def test_static_int8_has_this_machine_s_bits_on_every_raspberry_pi(hunch, tmp_path, name):
    trial = make_trial(hunch, tmp_path, name)
    trial.quantise(per_channel=True)
    trial.convert("int8")
    here = oracle.logits(trial.predict())
    for core in ("Cortex-A53", "Cortex-A72", "Cortex-A76"):
        assert np.allclose(oracle.logits(trial.predict(cpus.CPUS[core])), here, 0, 1e-5), core


@on_raspberry_pis
@pytest.mark.parametrize("name", ["birds", "birds-small"])
def test_a_shipped_model_passes_its_selftest_with_every_kernel_in_place(cpu, name):
    assert cpu.hunch("selftest", name, "--threads=1")[0]["cpu"]["kernels"] == cpu.kernels


@pytest.mark.parametrize("film", ["CR1_6154", "RG3_J2KI", "RG3_JLSL", "RG3_JPLL", "SC_rgb_rle"])
def test_the_arm_build_reads_dicom_as_this_one_does(hunch, data, tmp_path, film):
    """qemu cannot start a decoder as the library does, so here this machine's library starts it."""
    decoder = tmp_path / "decoder"
    decoder.write_text(f'#!/bin/sh\nexec qemu-aarch64 "{cpus.CROSS_BUILT}/hunch-dicom" "$@"\n')
    decoder.chmod(0o700)
    words = ("preview", data / f"dicom/{film}.dcm", "-o")
    hunch(*words, tmp_path / "here.png")
    hunch(*words, tmp_path / "there.png", env={"HUNCH_DICOM_PROGRAM": str(decoder)})
    here, there = (np.array(Image.open(tmp_path / f"{n}.png"), int) for n in ("here", "there"))
    assert np.abs(here - there).max() <= 1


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
