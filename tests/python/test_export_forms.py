"""The forms in which exporters and quantisers leave a model."""

import numpy as np
import onnx
import oracle
import pytest
import tiny
from onnx import numpy_helper
from onnxruntime import quantization
from tiny import Net


def pooled(net, x=None, channels=8):
    """Features of the input, or of `x`, as [batch, channels]."""
    x = net.Relu(net.conv(x or net.input, 3, channels))
    return net.Flatten(net.GlobalAveragePool(net.Relu(net.conv(x, channels, channels))))


def trial_of(hunch, folder, net, *outputs):
    return oracle.Trial(hunch, folder, net.model(*outputs), net.shape)


@pytest.fixture
def plain(hunch, tmp_path):
    net = Net([1, 3, 10, 12])
    return trial_of(hunch, tmp_path, net, net.dense(pooled(net), 8, 5))


def operators(graph):
    return [node["op"] for node in graph if node["op"] not in ("input", "constant", "reshape")]


# ONNX Runtime is one opset behind ONNX.
@pytest.mark.parametrize("opset", range(11, onnx.defs.onnx_opset_version()))
def test_the_shape_arithmetic_of_a_view_is_folded_at_every_opset(hunch, tmp_path, opset):
    net = Net(["batch", 3, 9, 11], opset=opset)

    def with_axes(op, since, x, axes):
        add = getattr(net, op)
        return add(x, axes) if opset >= since else add(x, axes=axes)

    x = net.Clip(net.conv(net.input, 3, 8), 0.0, 6.0)
    x = with_axes("ReduceMean", 18, x, [2, 3])
    batch = with_axes("Unsqueeze", 13, net.Gather(net.Shape(x), 0), [0])
    x = net.dense(net.Reshape(x, net.Concat(batch, [-1], axis=0)), 8, 5)
    assert operators(trial_of(hunch, tmp_path, net, x).check()) == ["conv", "mean", "conv"]


def test_a_gather_of_every_element_in_order_costs_nothing(hunch, tmp_path):
    """PyTorch exports the pooling of a channels-last network with one."""
    net = Net([1, 3, 6, 6])
    x = net.Reshape(net.GlobalAveragePool(net.conv(net.input, 3, 40)), [-1])
    x = net.Gather(x, np.arange(40).reshape(1, 40, 1, 1))
    graph = oracle.Trial(hunch, tmp_path, net.model(net.Flatten(x)), net.shape).check()
    assert not {node["op"] for node in graph} & {"slice", "concat"}


def test_a_free_height_and_width_come_from_the_manifest(hunch, tmp_path):
    net = Net(["batch", 3, "height", "width"])
    trial = trial_of(hunch, tmp_path, net, pooled(net))
    trial.describe(image={"mean": 0.5})
    assert "takes any size, so a crop or a resize must be given" in trial.refusal()
    trial.describe()
    assert trial.check()[0]["shape"] == [1, 12, 12, 3]


def test_an_nhwc_input_is_not_turned(hunch, tmp_path):
    net = Net(["batch", 9, 11, 3])
    x = net.conv(net.Transpose(net.input, perm=[0, 3, 1, 2]), 3, 4)
    x = net.Transpose(x, perm=[0, 2, 3, 1])
    assert operators(trial_of(hunch, tmp_path, net, x).check()) == ["conv"]


def test_inceptions_transform_input_moves_into_the_preprocessing(hunch, tmp_path):
    net = Net([1, 3, 9, 11])
    planes = [net.Unsqueeze(net.Gather(net.input, c, axis=1), [1]) for c in range(3)]
    planes = [net.Add(net.Mul(x, 0.4 + c / 9), c / 7 - 0.2) for c, x in enumerate(planes)]
    x = pooled(net, net.Concat(*planes, axis=1))
    assert operators(trial_of(hunch, tmp_path, net, x).check()) == ["conv", "conv", "mean"]


def test_weights_may_be_listed_among_the_inputs(plain):
    model = onnx.load(plain.backbone)
    for weights in model.graph.initializer:
        described = onnx.helper.make_tensor_value_info(weights.name, 1, weights.dims)
        model.graph.input.insert(0, described)
    onnx.save(model, plain.backbone)
    plain.check()


def test_a_model_exported_in_half_precision_converts(plain):
    model = onnx.load(plain.backbone)
    for weights in model.graph.initializer:
        halves = numpy_helper.to_array(weights).astype(np.float16)
        weights.CopyFrom(numpy_helper.from_array(halves, weights.name))
    model.graph.input[0].type.tensor_type.elem_type = onnx.TensorProto.FLOAT16
    onnx.save(model, plain.backbone)
    plain.convert()
    assert plain.error(oracle.logits(plain.predict())) < 2e-3


@pytest.mark.parametrize("joined", [True, False])
def test_112_layers_of_one_output_become_one(hunch, tmp_path, joined):
    net = Net([1, 3, 6, 6])
    features = pooled(net)
    outputs = [net.dense(features, 8, 1) for _ in range(112)]
    outputs = [net.Concat(*outputs, axis=1)] if joined else outputs
    graph = trial_of(hunch, tmp_path, net, *outputs).check()
    assert operators(graph) == ["conv", "conv", "mean", "conv"]


# External data


def move_weights(trial, location, stated=None):
    """Moves the weights to a file beside the backbone, which may then give another path for it."""
    model = onnx.load(trial.backbone)
    (trial.folder / location).parent.mkdir(exist_ok=True)
    onnx.save(
        model, trial.backbone, save_as_external_data=True, location=location, size_threshold=0
    )
    for entry in (entry for t in model.graph.initializer for entry in t.external_data):
        entry.value = str(stated or location) if entry.key == "location" else entry.value
    trial.backbone.write_bytes(model.SerializeToString())
    return trial.folder / location


@pytest.mark.parametrize("location", ["backbone.onnx.data", "weights/all.bin"])
def test_external_data_gives_the_same_model(plain, location):
    plain.convert()
    whole = plain.model.read_bytes()
    move_weights(plain, location)
    plain.convert()
    assert plain.model.read_bytes() == whole


def test_a_model_and_its_data_may_both_be_links_into_a_cache(plain, tmp_path_factory):
    cache = tmp_path_factory.mktemp("blobs")
    for number, path in enumerate([plain.backbone, move_weights(plain, "weights")]):
        path.symlink_to(path.rename(cache / str(number)))
    plain.check()


@pytest.mark.parametrize("way", ["parent", "absolute", "link", "longer name"])
def test_external_data_from_elsewhere_is_refused(plain, tmp_path_factory, way):
    other = tmp_path_factory.mktemp(plain.folder.name if way == "longer name" else "other")
    stated = {"absolute": other / "weights", "link": None}.get(way, f"../{other.name}/weights")
    weights = move_weights(plain, "weights", stated)
    weights.symlink_to(weights.rename(other / "weights"))
    assert "which is not beside the model" in plain.refusal()


def test_external_data_that_is_short_or_missing_is_named(plain):
    weights = move_weights(plain, "weights")
    weights.write_bytes(weights.read_bytes()[:-1])
    assert f"{weights} is cut short" in plain.refusal()
    weights.unlink()
    assert f"{weights}: No such file" in plain.refusal()


# A whole model in one file


def cut_model(hunch, folder, concept_layers, head_input="probabilities"):
    """`concept_layers` gives the logits, the tensor to cut at, and what the head takes.

    Gives the trial, and ONNX Runtime's probabilities of the labels.
    """
    net = Net(["batch", 3, 8, 8])
    logits, cut, taken = concept_layers(net, pooled(net))
    trial = trial_of(hunch, folder, net, logits)
    hidden = net.Relu(net.dense(net.Mul(taken, 3.0), 6, 9))
    net.save(trial.backbone, net.Softmax(net.dense(hidden, 9, 2)))
    trial.describe(head=None, concept_tensor=cut, head_input=head_input)
    return trial, oracle.run_onnx(trial.backbone, trial.tensors)


def before_sigmoid(net, features):
    logits = net.dense(features, 8, 6)
    return logits, logits, net.Sigmoid(logits)


def after_sigmoid(net, features):
    logits, _, probabilities = before_sigmoid(net, features)
    return logits, probabilities, probabilities


def after_a_sigmoid_each(net, features):
    """Koh et al.'s joint model has no tensor of all the logits."""
    parts = [net.dense(features, 8, 1) for _ in range(6)]
    probabilities = net.Concat(*map(net.Sigmoid, parts), axis=1)
    return net.Concat(*parts, axis=1), probabilities, probabilities


def sliced_after_sigmoid(net, features):
    wider = net.Sigmoid(net.dense(features, 8, 7))
    return (net.Slice(wider, np.array([1]), np.array([7]), np.array([1])),) * 3


def without_sigmoid(net, features):
    return (net.dense(features, 8, 6),) * 3


@pytest.mark.parametrize(
    ("layers", "head_input"),
    [
        (before_sigmoid, "probabilities"),
        (after_sigmoid, "probabilities"),
        (after_a_sigmoid_each, "probabilities"),
        (without_sigmoid, "logits"),
    ],
)
def test_a_whole_model_is_cut_at_its_concepts(hunch, tmp_path, layers, head_input):
    trial, labels = cut_model(hunch, tmp_path, layers, head_input)
    assert operators(trial.check()) == ["conv", "conv", "mean", "conv"]
    predictions = trial.predict()
    assert [line["label"] for line in predictions] == [
        ("crow", "gull")[i] for i in labels.argmax(1)
    ]
    assert [line["probability"] for line in predictions] == pytest.approx(labels.max(1), abs=1e-5)


def bypassed(net, features):
    logits, _, probabilities = before_sigmoid(net, features)
    return logits, logits, net.Add(probabilities, net.dense(features, 8, 6))


def misspelt(net, features):
    logits, _, probabilities = before_sigmoid(net, features)
    return logits, logits.replace("mm", "m"), probabilities


def partly_squashed(net, features):
    parts = [net.dense(features, 8, 3) for _ in range(2)]
    mixed = net.Concat(parts[0], net.Sigmoid(parts[1]), axis=1)
    return mixed, mixed, mixed


def averaged(net, features):
    parts = [net.Sigmoid(net.dense(features, 8, 6)) for _ in range(2)]
    return (net.Mul(net.Add(*parts), np.float32(0.5)),) * 3


def complemented(net, features):
    return (net.Sub(1.0, net.Sigmoid(net.dense(features, 8, 6))),) * 3


def hard_squashed(net, features):
    return (net.HardSigmoid(net.dense(features, 8, 6)),) * 3


def normalised(net, features):
    return (net.Softmax(net.dense(features, 8, 6)),) * 3


@pytest.mark.parametrize(
    ("layers", "head_input", "message"),
    [
        (before_sigmoid, "logits", "must be probabilities, not logits"),
        (after_sigmoid, "logits", "must be probabilities, not logits"),
        (without_sigmoid, "probabilities", "cannot be probabilities"),
        (bypassed, "probabilities", 'the head reads "input" other than through the concepts'),
        (misspelt, "probabilities", 'unknown tensor "Gem6.0"; did you mean "Gemm6.0"?'),
        (partly_squashed, "logits", 'must give logits, but node "Sigmoid8"'),
        (averaged, "probabilities", 'must give logits, but node "Sigmoid'),
        (complemented, "probabilities", 'must give logits, but node "Sigmoid'),
        (hard_squashed, "probabilities", 'must give logits, but node "HardSigmoid'),
        (sliced_after_sigmoid, "logits", "must be probabilities, not logits"),
        (normalised, "probabilities", 'must give logits, but node "Softmax7"'),
    ],
)
def test_a_cut_that_would_be_wrong_is_refused(hunch, tmp_path, layers, head_input, message):
    trial, _ = cut_model(hunch, tmp_path, layers, head_input)
    assert message in trial.refusal()


@pytest.mark.parametrize("activation", ["Relu", "Gelu", "Sigmoid", "Tanh"])
def test_a_head_of_several_layers_agrees_with_onnx_runtime(plain, activation):
    rng = np.random.default_rng(0)
    layers = [(rng.normal(size=shape), rng.normal(size=shape[0])) for shape in ((7, 5), (1, 7))]
    head = tiny.write_head(plain.folder / "head.onnx", layers, activation)
    plain.convert()
    logits = oracle.run_onnx(head, 1 / (1 + np.exp(-plain.expected[:, None])))[:, 0]
    predictions = plain.predict()
    assert [line["label"] == "gull" for line in predictions] == list(logits > 0)
    expected = 1 / (1 + np.exp(-np.abs(logits)))
    assert [line["probability"] for line in predictions] == pytest.approx(expected, abs=1e-5)


# QDQ


@pytest.mark.parametrize("per_channel", [True, False])
@pytest.mark.parametrize("kind", [quantization.QuantType.QInt8, quantization.QuantType.QUInt8])
def test_a_qdq_graph_keeps_its_scales_and_needs_no_images(plain, kind, per_channel):
    plain.quantise(activation_type=kind, per_channel=per_channel)
    graph = onnx.load(plain.backbone).graph
    constants = {t.name: numpy_helper.to_array(t) for t in graph.initializer}
    offset = 128 if kind == quantization.QuantType.QUInt8 else 0
    stated = {
        (float(constants[node.input[1]]), int(constants[node.input[2]]) - offset)
        for node in graph.node
        if node.op_type == "QuantizeLinear"
    }
    assert plain.hunch.json("convert", plain.manifest, "-o", plain.model)["float_layers"] == []
    nodes = oracle.read_graph(plain.model)
    assert {(node["scale"], node["zero_point"]) for node in nodes if "scale" in node} == stated
    assert plain.error(oracle.logits(plain.predict())) < 1.5 / 255


def test_qdq_weights_that_reach_minus_128_keep_their_grid(hunch, tmp_path):
    net = Net([1, 3, 4, 4])
    steps = net.rng.integers(-127, 128, (6, 3, 3, 3)).astype(np.int8)
    steps[:, 0, 0, 0] = -128
    scales = np.linspace(0.001, 0.002, 6, dtype=np.float32)
    weights = net.DequantizeLinear(steps, scales, axis=0)
    x = net.rounded(net.Conv(net.rounded(net.input, 0.05), weights), 0.05)
    trial = trial_of(hunch, tmp_path, net, x)
    trial.convert("int8")
    conv = next(node for node in oracle.read_graph(trial.model) if node["op"] == "conv")
    stored, _, kept = (oracle.read_constant(trial.model, i) for i in conv["inputs"][1:])
    assert kept == pytest.approx(scales, rel=1e-6)
    assert stored.min() == -127
    assert np.abs(stored - steps.transpose(0, 2, 3, 1).astype(int)).max() == 1
