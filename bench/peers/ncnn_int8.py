"""Makes the int8 model that ncnn's tools ncnn2table and ncnn2int8 would, with ranges from peaks.

A model is a .param file, with a line for each layer, and a .bin file, with their arrays in order.
"""

from dataclasses import dataclass
from math import prod
from pathlib import Path
from typing import BinaryIO

import numpy as np

MAGIC = "7767517"
FP32_TAG, INT8_TAG = bytes(4), (0x000D4B38).to_bytes(4, "little")  # These precede weights.
CONVOLUTIONS = {"Convolution", "ConvolutionDepthWise"}
STATIC = CONVOLUTIONS | {"InnerProduct"}  # The layers that need their input's range.

# The numbers of parameters.
OUTPUTS, GROUPS, STATIC_INT8, DYNAMIC_INT8 = 0, 7, 8, 18


@dataclass
class Layer:
    kind: str
    name: str
    inputs: list[str]
    outputs: list[str]
    parameters: dict[int, str]
    weights: bytes = b""  # With their tag.
    rest: bytes = b""  # The arrays that follow them.

    def number(self, parameter: int) -> int:
        return int(self.parameters.get(parameter, 0))


def read_arrays(layer: Layer, stream: BinaryIO) -> None:
    n = layer.number
    weights, rest = 0, 0  # In floats. A tag is as long as one.
    if layer.kind in CONVOLUTIONS:
        weights, rest = 1 + n(6), n(5) * n(OUTPUTS)
    elif layer.kind == "InnerProduct":
        weights, rest = 1 + n(2), n(1) * n(OUTPUTS)
    elif layer.kind == "Gemm":  # A dense layer on tokens: constant weights and a tagged bias.
        weights, rest = 1 + n(8) * n(9), 1 + n(8)
    elif layer.kind == "LayerNorm":
        rest = 2 * n(0) * n(2)
    elif layer.kind == "MemoryData":
        rest = prod(n(side) or 1 for side in (0, 1, 11, 2))
    layer.weights, layer.rest = stream.read(4 * weights), stream.read(4 * rest)


def read(param: Path, arrays: Path) -> list[Layer]:
    layers = []
    with arrays.open("rb") as stream:
        for line in param.read_text().splitlines()[2:]:
            kind, name, inputs, outputs, *words = line.split()
            middle, end = int(inputs), int(inputs) + int(outputs)
            parameters = {int(key): value for key, value in (w.split("=") for w in words[end:])}
            layers.append(Layer(kind, name, words[:middle], words[middle:end], parameters))
            read_arrays(layers[-1], stream)
        if stream.read(1):
            raise ValueError(f"{param} has a layer whose arrays are not known")
    return layers


def write(layers: list[Layer], param: Path, arrays: Path) -> None:
    lines = [MAGIC, f"{len(layers)} {sum(len(layer.outputs) for layer in layers)}"]
    for layer in layers:
        start = [layer.kind, layer.name, str(len(layer.inputs)), str(len(layer.outputs))]
        parameters = [f"{key}={value}" for key, value in layer.parameters.items()]
        lines.append(" ".join([*start, *layer.inputs, *layer.outputs, *parameters]))
    arrays.write_bytes(b"".join(layer.weights + layer.rest for layer in layers))
    param.write_text("\n".join(lines) + "\n")


def round_weights(layer: Layer, scale_count: int) -> None:
    assert layer.weights.startswith(FP32_TAG)
    weights = np.frombuffer(layer.weights, np.float32)[1:].reshape(scale_count, -1)
    scales = 127 / np.abs(weights).max(axis=1)
    rounded = np.rint(weights * scales[:, None]).astype(np.int8).tobytes()
    layer.weights = INT8_TAG + rounded + bytes(-len(rounded) % 4)
    layer.rest += scales.tobytes()


def readers(layers: list[Layer], layer: Layer) -> list[Layer]:
    """The layers that take this one's result, directly or through a split."""
    direct = [other for other in layers if set(other.inputs) & set(layer.outputs)]
    return [r for d in direct for r in (readers(layers, d) if d.kind == "Split" else [d])]


def quantise(layers: list[Layer], peaks: dict[str, float]) -> None:
    """`peaks` has the largest magnitude in the input of each static layer that is to be in int8."""
    scales = {blob: np.float32(127 / peak).tobytes() for blob, peak in peaks.items()}
    for layer in layers:
        if layer.kind == "Gemm":
            round_weights(layer, 1)
            layer.parameters[DYNAMIC_INT8] = "2"
        elif layer.kind in STATIC and layer.inputs[0] in scales:
            depthwise = layer.kind == "ConvolutionDepthWise"
            round_weights(layer, layer.number(GROUPS if depthwise else OUTPUTS))
            layer.rest += scales[layer.inputs[0]]
            mode = 1 if depthwise else 2
            after = readers(layers, layer)
            if layer.kind in CONVOLUTIONS and all(
                other.kind in CONVOLUTIONS and other.inputs[0] in scales for other in after
            ):
                mode += 100  # Its result stays in int8.
                layer.rest += scales[after[0].inputs[0]]
            layer.parameters[STATIC_INT8] = str(mode)
