"""Small ONNX models and manifests, built on the spot."""

import numpy as np
import onnx
import yaml
from onnx import TensorProto, helper, numpy_helper


class Net:
    """An ONNX graph under construction. `net.Relu(x)` adds a node and gives its output's name.

    An input may be a tensor's name, an array (which becomes an initializer) or None.
    """

    def __init__(self, shape, opset=17, seed=0):
        self.shape, self.opset = shape, opset
        self.rng = np.random.default_rng(seed)
        self.nodes, self.initializers = [], []
        self.input = "input"

    def weights(self, *shape, scale=1.0):
        return (self.rng.standard_normal(shape) * scale).astype(np.float32)

    def name(self, value):
        if value is None or isinstance(value, str):
            return value or ""
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        name = f"constant{len(self.initializers)}"
        self.initializers.append(numpy_helper.from_array(array, name))
        return name

    def __getattr__(self, op):
        def add(*inputs, outputs=1, **attributes):
            name = f"{op}{len(self.nodes)}"
            results = [f"{name}.{i}" for i in range(outputs)]
            names = [self.name(value) for value in inputs]
            self.nodes.append(helper.make_node(op, names, results, name, **attributes))
            return results[0] if outputs == 1 else results

        return add

    def conv(self, x, inputs, outputs, kernel=3, group=1, **attributes):
        taps = inputs // group * kernel * kernel
        weights = self.weights(outputs, inputs // group, kernel, kernel, scale=(2 / taps) ** 0.5)
        attributes.setdefault("pads", [kernel // 2] * 4)
        return self.Conv(x, weights, self.weights(outputs, scale=0.1), group=group, **attributes)

    def dense(self, x, inputs, outputs):
        weights = self.weights(outputs, inputs, scale=inputs**-0.5)
        return self.Gemm(x, weights, self.weights(outputs, scale=0.1), transB=1)

    def rounded(self, x, scale):
        return self.DequantizeLinear(self.QuantizeLinear(x, scale, np.int8(0)), scale, np.int8(0))

    def model(self, *outputs):
        def described(name, shape=None):
            return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)

        inputs = [described(self.input, self.shape)]
        graph = helper.make_graph(
            self.nodes, "tiny", inputs, list(map(described, outputs)), self.initializers
        )
        opsets = [helper.make_opsetid("", self.opset)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)

    def save(self, path, *outputs):
        onnx.save(self.model(*outputs), path)
        return path


def write_head(path, layers, activation="Relu"):
    """Writes dense layers, each (weights [outputs, inputs], bias), with the activation between."""
    net = Net(["batch", layers[0][0].shape[1]], opset=20)
    x = net.input
    for i, (weights, bias) in enumerate(layers):
        x = getattr(net, activation)(x) if i else x
        x = net.Gemm(x, np.float32(weights), np.float32(bias), transB=1)
    return net.save(path, x)


def write_backbone(path, concepts, size=32, channels=3, seed=0):
    """Writes a small residual network."""
    net = Net(["batch", channels, size, size], seed=seed)
    x = net.Relu(net.conv(net.input, channels, 16, strides=[2, 2]))
    x = net.MaxPool(x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    x = net.Relu(net.Add(x, net.conv(net.Relu(net.conv(x, 16, 16)), 16, 16)))
    return net.save(path, net.dense(net.Flatten(net.GlobalAveragePool(x)), 16, concepts))


def write_manifest(folder, **fields):
    """Writes folder/model.yaml. A field that is None is left out."""
    fields = {"name": "tiny", "head": "head.onnx", "head_input": "probabilities", **fields}
    path = folder / "model.yaml"
    stated = {key: value for key, value in fields.items() if value is not None}
    path.write_text(yaml.safe_dump(stated, sort_keys=False), encoding="utf-8")
    return path


def write_model(folder, channels=3, **fields):
    """Writes a whole small model, with 4 concepts and 3 labels, and gives its manifest."""
    rng = np.random.default_rng(0)
    write_backbone(folder / "backbone.onnx", 4, channels=channels)
    write_head(folder / "head.onnx", [(rng.normal(size=(3, 4)) * 3, rng.normal(size=3))])
    defaults = {
        "backbone": "backbone.onnx",
        "image": {"resize": 36, "crop": 32, "mean": 0.5, "std": 0.25},
        "labels": ["crow", "gull", "wren"],
        "questions": [
            {"id": "wing_color", "kind": "any", "options": ["brown", "grey", "black"]},
            {"id": "crest", "kind": "yes_no"},
        ],
    }
    return write_manifest(folder, **{**defaults, **fields})
