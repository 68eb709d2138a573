"""`hunch selftest`, the known answer that it checks, and the choice of kernels."""

import numpy as np
import oracle
import pytest
import safetensors.numpy
from test_kernels import make_trial
from test_model_file import pack, unpack


def split_mix(seed, index):
    x = (seed + (index + 1) * 0x9E3779B97F4A7C15) % 2**64
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
    return x ^ x >> 31


def known_picture(height, width):
    """As docs/model-format.md describes it."""

    def level(c, y, x):
        return sum(split_mix(s, (y >> s) << 16 | (x >> s) << 2 | c) >> 58 for s in (0, 2, 4, 6))

    return np.vectorize(lambda *at: level(*map(int, at)))(*np.indices((3, height, width)))


@pytest.fixture
def trial(hunch, tmp_path):
    return make_trial(hunch, tmp_path, "transformer odd")


def test_the_known_answer_is_onnx_runtime_s_for_the_picture_in_the_manual(trial):
    trial.convert()
    tensor = (known_picture(*trial.sides)[None] / 255 - oracle.MEAN) / oracle.STD
    (right,) = oracle.run_onnx(trial.backbone, [tensor.astype(np.float32)])
    stored = safetensors.numpy.load_file(trial.model)
    assert stored["known.outputs"] == pytest.approx(right, abs=1e-4)
    assert stored["known.tolerance"] < 0.002


@pytest.mark.parametrize("precision", ["fp32", "fp16", "int8"])
def test_a_model_passes_only_with_its_own_answer(hunch, trial, precision):
    trial.convert(precision)
    assert hunch.json("selftest", trial.model)["known_answer"]
    hunch("selftest", trial.model, env={"HUNCH_KERNELS": "xnnpack"})
    header, data = unpack(trial.model)
    entry = header["known.outputs"]
    start, end = entry["data_offsets"]
    larger = np.frombuffer(data[start:end], np.float32) * np.float32(1.15)
    shorter = entry | {"shape": [len(larger) - 1], "data_offsets": [start, end - 4]}
    for contents, cause in (
        (pack(header, data[:start] + larger.tobytes() + data[end:]), "from its known answer"),
        (pack(header | {"known.outputs": shorter}, data), "answer does not fit its concepts"),
    ):
        trial.model.write_bytes(contents)
        result = hunch("selftest", trial.model, status=1)
        assert (result.stdout, result.stderr.count("\n")) == ("", 1)
        assert cause in result.stderr


def test_a_model_of_the_first_release_has_its_layers_checked(hunch, v1):
    assert not hunch.json("selftest", v1 / "model.hunch")["known_answer"]
    assert "stores no known answer" in hunch("selftest", v1 / "model.hunch").stdout


def test_a_head_alone_has_nothing_to_test(hunch, reference_model):
    assert "has only a head" in hunch("selftest", reference_model, status=1).stderr


def kernels_of_convolutions(hunch, **env):
    report = hunch.json("bench", "birds-small", "--runs=1", "--profile", env=env)
    rows = [
        row for row in report["profile"] if "conv " in row["operator"] and "int8" in row["type"]
    ]
    return report["cpu"], {row["kernel"] for row in rows}


def test_hunch_s_own_kernels_run_wherever_there_is_avx2(hunch):
    cpu, kernels = kernels_of_convolutions(hunch)
    assert (
        ("avx2" in cpu["features"]) == (cpu["kernels"] != "xnnpack") == ("xnnpack" not in kernels)
    )


def test_bench_times_and_checks_every_set_whatever_the_environment_says(hunch):
    words = ("bench", "birds-small", "--kernels", "--runs=2", "--threads=1")
    usual = hunch.json("info", "birds-small")["cpu"]["kernels"]
    reports = hunch.json_lines(*words, "--profile", env={"HUNCH_KERNELS": "xnnpack"})
    assert usual in [report["kernels"] for report in reports]
    for report in reports:
        general = {row["kernel"] for row in report["profile"]} <= {"xnnpack", "portable"}
        assert report["selftest"]
        assert general == (report["kernels"] == "xnnpack") == (report is reports[-1])
    rows = [line.split("|") for line in hunch(*words).stdout.splitlines() if "passes" in line]
    assert [row[1].strip() for row in rows] == [report["kernels"] for report in reports]
    for row in rows:
        assert float(row[5]) == pytest.approx(float(rows[-1][4]) / float(row[4]), abs=0.03)


def test_the_environment_holds_the_engine_to_a_set(hunch):
    cpu, kernels = kernels_of_convolutions(hunch, HUNCH_KERNELS="xnnpack")
    assert (cpu["kernels"], kernels) == ("xnnpack", {"xnnpack"})
    if "avx2" in cpu["features"]:
        held = hunch.json("info", "birds", env={"HUNCH_ISA": "avx2"})["cpu"]
        assert (held["features"], held["kernels"]) == (["avx2"], "avx2")


@pytest.mark.parametrize("variable", ["HUNCH_KERNELS", "HUNCH_ISA"])
@pytest.mark.parametrize("command", ["info", "selftest"])
def test_a_set_that_cannot_run_is_refused_with_those_that_can(hunch, command, variable):
    message = hunch(command, "birds-small", status=1, env={variable: "sse9"}).stderr
    assert f"{variable}: " in message
    assert '"sse9"' in message
    assert ("xnnpack" if variable == "HUNCH_KERNELS" else "avx2") in message
