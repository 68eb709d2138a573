"""Every ONNX operator that `convert` takes, against ONNX Runtime on seeded random shapes."""

import re

import cpus
import numpy as np
import oracle
import pytest
from cpus import ROOT
from operator_cases import CASES, FOLDED, OLD_CASES, REFUSALS, TABLE, build, requantised

SHARES = 10  # Under emulation the cases are joined into this many models, which start sooner.


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", CASES | FOLDED)
def test_an_operator_agrees_with_onnx_runtime(hunch, tmp_path, name, seed):
    oracle.Trial(hunch, tmp_path, *build((CASES | FOLDED)[name], seed)).check()


@pytest.mark.qemu
@pytest.mark.parametrize("share", range(SHARES))
def test_the_operators_agree_with_onnx_runtime_on_every_emulated_cpu(hunch, tmp_path, share):
    def several(n, x):
        cases = list(CASES.values())[share::SHARES]
        return n.Concat(*(n.Reshape(case(n, x), [-1]) for case in cases), axis=0)

    trial = oracle.Trial(hunch, tmp_path, *build(several, 0))
    trial.convert()
    for name, cpu in cpus.CPUS.items():
        assert trial.error(oracle.logits(trial.predict(cpu))) < 1e-4, name


@pytest.mark.parametrize("name", CASES)
def test_an_operator_comes_close_in_fp16_and_int8(hunch, tmp_path, name):
    trial = oracle.Trial(hunch, tmp_path, *build(CASES[name], 2))
    for precision, tolerance in (("fp16", 0.005), ("int8", 0.08)):
        trial.convert(precision)
        assert trial.error(oracle.logits(trial.predict())) < tolerance, precision


@pytest.mark.parametrize("name", OLD_CASES)
def test_an_operator_of_an_older_opset_agrees_with_onnx_runtime(hunch, tmp_path, name):
    opset, case = OLD_CASES[name]
    oracle.Trial(hunch, tmp_path, *build(case, 0, opset)).check()


@pytest.mark.parametrize("zero", [np.int8(-20), np.uint8(100), None])
def test_in_fp32_a_quantised_tensor_keeps_its_range_but_is_not_rounded(hunch, tmp_path, zero):
    trial = oracle.Trial(hunch, tmp_path, *build(lambda n, x: requantised(n, x, zero), 0))
    trial.convert()
    assert np.abs(oracle.logits(trial.predict()) - trial.expected).max() < 0.00501


@pytest.mark.parametrize(("case", "cause"), REFUSALS)
def test_a_use_that_is_not_supported_is_refused_with_its_node(hunch, tmp_path, case, cause):
    line = oracle.Trial(hunch, tmp_path, *build(case, 0)).refusal()
    assert re.search(rf'backbone\.onnx: node "\w+" \(\w+\): .*{cause}', line)


def test_the_cases_and_the_manual_cover_the_table_of_operators():
    builds = [build(case, 0) for case in (CASES | FOLDED).values()]
    builds += [build(case, 0, opset) for opset, case in OLD_CASES.values()]
    assert {node.op_type for model, _ in builds for node in model.graph.node} == TABLE
    manual = (ROOT / "docs/converting.md").read_text().split("## Operators")[1].split("\n## ")[0]
    assert set(re.findall(r"`([A-Z]\w+)`", manual)) == TABLE
