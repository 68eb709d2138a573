"""ONNX files as exporters and converters really leave them."""

import csv

import numpy as np
import onnx
import oracle
import pytest
from operator_cases import CASES, build, gated
from tiny import Net


def test_every_reported_model_gives_onnx_runtimes_outputs(hunch, reported, tmp_path):
    folders = [path for path in reported.glob("onnx/*") if path.name != "head-sigmoid"]
    assert len(folders) > 15
    for folder in folders:
        hunch("convert", folder / "model.yaml", "-o", tmp_path / "m.hunch", "--precision", "fp32")
        if (folder / "check.csv").exists():
            _, row, *_ = csv.reader((folder / "check.csv").read_text().splitlines())
            image, expected = row[0], np.array(row[1:], float)
        else:
            image, expected = "photos/0.png", np.load(folder / "expected.npy")
        found = oracle.logits(hunch.json_lines("predict", tmp_path / "m.hunch", folder / image))
        expected = expected.ravel()[: found.size]
        step = 0.051 if folder.name.startswith("quantize") else 0  # fp32 does not round.
        assert np.abs(found - expected).max() <= 1e-3 * np.ptp(expected) + step, folder.name


@pytest.fixture
def trial(hunch, tmp_path):
    return oracle.Trial(hunch, tmp_path, *build(CASES["Attention"], 0))


def test_nodes_may_be_in_any_order(trial):
    model = onnx.load(trial.backbone)
    model.graph.node.reverse()
    onnx.save(model, trial.backbone)
    trial.check()
    model.graph.node[-1].input[0] = model.graph.node[0].output[0]
    onnx.save(model, trial.backbone)
    trial.model.unlink()
    assert "depends on itself" in trial.refusal()


@pytest.mark.parametrize("declared", [list("abcd"), [None] * 4, None])
@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("channels_last", [False, True])
def test_any_axis_may_be_dynamic(hunch, tmp_path, declared, channels, channels_last):
    net = Net(declared)
    x = net.Transpose(net.input, perm=[0, 3, 1, 2]) if channels_last else net.input
    model = net.model(net.GlobalAveragePool(net.conv(x, channels, 4)))
    shape = [1, 8, 9, channels] if channels_last else [1, channels, 8, 9]
    oracle.Trial(hunch, tmp_path, model, shape).check()


def test_one_message_has_every_use_that_is_not_supported(trial):
    def faulty(n, x):
        x = n.MaxPool(n.LRN(n.Relu(x, leak=0.1), size=3), kernel_shape=[2, 2], dilations=[2, 2])
        x = n.Gelu(n.Gelu(n.Reshape(x, [7, 7, -1]), approximate="erfc"), approximate="erfc")
        return n.Tanh(n.Add(x, n.Det(np.eye(2))), x)

    onnx.save(build(faulty, 0)[0], trial.backbone)
    assert trial.refusal().split(".onnx: ")[1].split("; ") == [
        'unsupported operators: LRN (node "LRN2"), Det (node "Det7")',
        'node "Relu1" (Relu): its attribute "leak" is not supported',
        'node "MaxPool3" (MaxPool): it must pool several pixels and skip none',
        'node "Gelu5" and 1 more (Gelu): its approximate "erfc" is not supported',
        'node "Tanh9" (Tanh): it is not supported with 2 inputs',
    ]


def hardswish(n, x, top=6.0):
    return n.Div(n.Mul(x, n.Clip(n.Add(x, 3.0), 0.0, top)), 6.0)


@pytest.mark.parametrize(
    ("case", "recognised"),
    [
        (hardswish, "hardswish"),
        (CASES["HardSwish spelled out"], "hardswish"),
        (CASES["Gelu spelled out"], "gelu"),
        (CASES["Mish spelled out"], "mish"),
        (lambda n, x: gated(n, x, n.Sigmoid(x)), "silu"),
        (lambda n, x: hardswish(n, x, 5.999), None),
        (lambda n, x: n.Mul(n.Clip(hardswish(n, x), -0.37), 1.0), "hardswish"),
        (lambda n, x: gated(n, x, n.Sigmoid(n.Mul(x, 1.0001))), None),
    ],
)
def test_only_the_same_function_is_recognised(hunch, tmp_path, case, recognised):
    trial = oracle.Trial(hunch, tmp_path, *build(case, 0))
    trial.check()
    found = {node["op"] for node in oracle.read_graph(trial.model)}
    assert found & {"hardswish", "gelu", "mish", "silu"} == {recognised} - {None}


def test_a_clamp_after_the_final_sigmoid_is_not_dropped(hunch, tmp_path):
    model, shape = build(lambda n, x: n.Clip(n.Sigmoid(x), 0.2, 0.8), 0)
    assert "must give logits" in oracle.Trial(hunch, tmp_path, model, shape).refusal()


def test_a_heads_axes_may_all_be_dynamic(trial):
    net = Net(["batch", "tokens", "concepts"])
    net.save(
        trial.folder / "head.onnx", net.MatMul(net.input, net.weights(trial.expected.shape[1], 2))
    )
    trial.check()
