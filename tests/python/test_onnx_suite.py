"""ONNX's own tests of its operators. Each gives its expected result, or is refused."""

import json
import re
import subprocess
import warnings
from collections import Counter

import numpy as np
import oracle
import pytest
import tiny
from cpus import ROOT
from onnx import TensorProto, helper, numpy_helper
from onnx.backend.test.case.node import collect_testcases
from operator_cases import TABLE
from PIL import Image

pytestmark = pytest.mark.onnx

MOST_OUTPUTS = 16000

# For a scale that gives no whole size, the suite divides by the fraction. PyTorch, whose exports
# these are, and ONNX Runtime divide by the size. So those are compared with ONNX Runtime.
DISPUTED = r"test_resize_downsample_scales_(linear|cubic)_align_corners"


@pytest.fixture(scope="module")
def suite():
    """Those whose inputs and outputs are tensors, and whose outputs are finite and not too many."""
    with warnings.catch_warnings(action="ignore"):
        cases = collect_testcases()
    usable = []
    for case in cases:
        inputs, outputs = ([array_of(x) for x in part] for part in case.data_sets[0])
        if any(x is None for x in inputs + outputs):
            continue
        if sum(y.size + y.ndim for y in outputs) <= MOST_OUTPUTS and all(
            np.isfinite(y.astype(float)).all() for y in outputs
        ):
            usable.append((case, inputs, outputs))
    return usable


def array_of(value):
    value = numpy_helper.to_array(value) if isinstance(value, TensorProto) else value
    is_tensor = isinstance(value, np.ndarray | np.generic) and value.dtype.kind not in "OUSc"
    return np.asarray(value) if is_tensor else None


def is_float(array):
    return "float" in array.dtype.name


def constant(net, array):
    net.initializers.append(numpy_helper.from_array(array, f"exact{len(net.initializers)}"))
    return net.initializers[-1].name


def with_inputs(case, inputs, computed):
    """The case's nodes. Its first input may depend on the image, by a term that is always 0."""
    opset = max((o.version for o in case.model.opset_import if not o.domain), default=20)
    net = tiny.Net([1, 3, 2, 2], opset)
    net.input = "the image"
    net.zero = net.Mul(
        net.Reshape(net.GlobalMaxPool(net.Reshape(net.input, [1, 1, 3, 4])), np.zeros(0, int)), 0.0
    )
    for i, (stated, array) in enumerate(zip(case.model.graph.input, inputs, strict=True)):
        value = constant(net, array)
        if computed and i == 0:
            kind = helper.np_dtype_to_tensor_dtype(array.dtype)
            value = net.Cast(net.Add(net.Cast(value, to=TensorProto.FLOAT), net.zero), to=kind)
        net.nodes.append(helper.make_node("Identity", [value], [stated.name]))
    net.nodes += case.model.graph.node
    net.initializers += case.model.graph.initializer
    return net


def errors(net, name, expected):
    """Of a result and its shape, in units of what is allowed."""
    if is_float(expected):
        precision = 1e-4 if expected.itemsize > 2 else 2e-2
        wanted = expected.astype(np.float32).ravel()
        got = net.Reshape(net.Cast(name, to=TensorProto.FLOAT), [-1])
        error = net.Div(net.Sub(got, wanted), precision * (np.abs(wanted) + 1))
    else:
        same = net.Cast(net.Equal(name, constant(net, expected)), to=TensorProto.FLOAT)
        error = net.Sub(2.0, net.Mul(net.Reshape(same, [-1]), 2.0))
    shape = net.Sub(net.Shape(name), np.array(expected.shape, int))
    return error, net.Mul(net.Cast(shape, to=TensorProto.FLOAT), 2.0)


def outcome(hunch, folder, net, names, outputs):
    parts = [part for pair in zip(names, outputs, strict=True) for part in errors(net, *pair)]
    net.save(folder / "backbone.onnx", net.Add(net.Concat(*parts, [0.0], axis=0), net.zero))
    count = 1 + sum(y.size + y.ndim for y in outputs)
    tiny.write_head(folder / "head.onnx", [(np.eye(2, count), np.zeros(2))])
    manifest = {"backbone": "backbone.onnx", "head": "head.onnx", "head_input": "probabilities"}
    manifest |= {"labels": ["a", "b"], "questions": oracle.questions(count)}
    (folder / "model.yaml").write_text(json.dumps(manifest))
    command = [hunch.path, "convert", "model.yaml", "-o", "m.hunch", "--precision", "fp32"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode == 1 and "the questions have" not in result.stderr:
        return "refused", result.stderr
    if result.returncode:
        return "wrong", result.stderr
    flags = ("--force", "--threads", 1)
    found = hunch.json("predict", folder / "m.hunch", folder / "image.png", *flags)["concepts"]
    right = all(abs(p - 0.5) < 0.23 for p in found.values())  # A logit within 1.
    return "right" if right else "wrong", ""


@pytest.mark.parametrize("computed", [True, False], ids=["Computed from the image", "A constant"])
def test_no_operator_is_silently_wrong(hunch, suite, tmp_path, computed, request):
    Image.new("RGB", (2, 2), "teal").save(tmp_path / "image.png")
    counts, wrong = Counter(), []
    for case, inputs, outputs in suite:
        if computed and not (inputs and inputs[0].dtype in (np.float16, np.float32, np.float64)):
            continue
        if {node.op_type for node in case.model.graph.node} - TABLE:
            counts["lacking"] += 1
            continue
        net = with_inputs(case, inputs, computed)
        names = [output.name for output in case.model.graph.output]
        if re.fullmatch(DISPUTED, case.name):
            flat = oracle.run_onnx(net.model(*names), [np.zeros(net.shape, np.float32)])
            outputs = [flat.reshape(outputs[0].shape)]
        kind, message = outcome(hunch, tmp_path, net, names, outputs)
        print(kind, case.name, message.strip())
        counts[kind] += 1
        wrong += [case.name] * (kind == "wrong")
    assert not wrong
    figures = [counts.total(), *(counts[kind] for kind in ("right", "lacking", "refused", "wrong"))]
    row = " | ".join([request.node.callspec.id, *(f"{n:,}" for n in figures)])
    assert f"| {row} |" in (ROOT / "docs/results.md").read_text()
