"""A model file's backbone in NumPy, from docs/model-format.md alone.

It has the operators that the shipped models use. int8 tensors keep their range, unrounded.
"""

import json
import math

import numpy as np
import safetensors
import safetensors.numpy
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import expit, softmax


def per_axis(node, key, rank):
    return (node.get(key, []) + [0] * rank)[:rank]


def margins(node, rank):
    return list(zip(per_axis(node, "before", rank), per_axis(node, "after", rank), strict=True))


def conv(node, x, weights, bias, scales=1):
    outputs, height, width, depth = weights.shape
    if height == width == depth == 1 < x.shape[-1]:
        return x * weights.ravel() * scales + bias
    if x.ndim == 4:
        down, across = node.get("stride", [1, 1])
        windows = sliding_window_view(np.pad(x, margins(node, 4)), (height, width), (1, 2))
        x = windows[:, ::down, ::across].transpose(0, 1, 2, 4, 5, 3)
        if depth < x.shape[-1]:
            return np.einsum("nyxhwc,chw->nyxc", x, weights[..., 0]) * scales + bias
        x = x.reshape(*x.shape[:3], -1)
    return x @ weights.reshape(outputs, -1).T * scales + bias


def layer_norm(node, x, gain, bias):
    spread = np.sqrt(x.var(-1, keepdims=True) + node["parameter"])
    return (x - x.mean(-1, keepdims=True)) / spread * gain + bias


def attention(node, x):
    queries, keys, values = x.transpose(1, 2, 0, 3)
    scores = node["parameter"] * queries @ keys.transpose(0, 2, 1)
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return (weights / weights.sum(-1, keepdims=True) @ values).transpose(1, 0, 2)


def hardswish(x):
    return x * np.clip(x + 3, 0, 6) / 6


def cut(node, x):
    ends = zip(margins(node, x.ndim), x.shape, strict=True)
    return x[tuple(slice(before, length - after) for (before, after), length in ends)]


erf = np.frompyfunc(math.erf, 1, 1)
OPERATORS = {
    "conv": conv,
    "layer_norm": layer_norm,
    "attention": attention,
    "slice": cut,
    "convert": lambda node, x: x,
    "clamp": lambda node, x: x,
    "add": lambda node, a, b: a + b,
    "subtract": lambda node, a, b: a - b,
    "minimum": lambda node, a, b: np.minimum(a, b),
    "matmul": lambda node, a, b: a @ b,
    "sigmoid": lambda node, x: expit(x),
    "softmax": lambda node, x: softmax(x, -1),
    "multiply": lambda node, a, b: a * b,
    "mean": lambda node, x: x.mean(*per_axis(node, "axis", 1), keepdims=True),
    "gelu": lambda node, x: x * (1 + erf(x / math.sqrt(2)).astype(x.dtype)) / 2,
    "hardswish": lambda node, x: hardswish(x),
    "scaled_hardswish": lambda node, x, gain, bias, factor: factor * hardswish(gain * x + bias),
    "reshape": lambda node, x: x.reshape(node["shape"]),
    "transpose": lambda node, x: x.transpose(per_axis(node, "order", x.ndim)),
    "concat": lambda node, *parts: np.concatenate(parts, *per_axis(node, "axis", 1)),
}


def run(path, pixels):
    """The outputs for 8-bit pixels of the input's size."""
    tensors = safetensors.numpy.load_file(path)
    with safetensors.safe_open(path, "numpy") as file:
        graph, model = (json.loads(file.metadata()[key]) for key in ("graph", "model"))
    values = []
    for index, node in enumerate(graph):
        if node["op"] == "constant":
            x = tensors[f"backbone.{index}"]
        elif node["op"] == "input":
            x = np.broadcast_to(np.atleast_3d(pixels), node["shape"]) / 255
            x = (x - model["image"]["mean"]) / model["image"]["std"]
        else:
            x = OPERATORS[node["op"]](node, *(values[i] for i in node["inputs"]))
            x = np.clip(x, node.get("low", -np.inf), node.get("high", np.inf))
            if node.get("type") == "int8":
                x = np.clip(x, *(np.array([-128, 127]) - node.get("zero_point", 0)) * node["scale"])
        values.append(x.astype(np.float32))
    return values[-1].ravel()
