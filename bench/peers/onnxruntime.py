"""ONNX Runtime's CPU provider, on models from its own quantiser."""

from functools import partial
from pathlib import Path
from typing import Any

import onnx
import onnxruntime
from onnxruntime import quantization
from onnxruntime.quantization import QuantFormat, QuantType

from bench.peers.network import Floats, Network, channels_last, make
from bench.peers.setting import SAFE, Feed, Run, Setting

STATIC: dict[str, dict[str, Any]] = {
    "static u8s8": {"activation_type": QuantType.QUInt8},
    "static s8s8": {"activation_type": QuantType.QInt8},
    "static u8s8 QOperator": {
        "activation_type": QuantType.QUInt8,
        "quant_format": QuantFormat.QOperator,
    },
}


def settings(network: Network) -> list[Setting]:
    names = [*STATIC, *(["dynamic"] if network.is_transformer else [])]
    names += [name + SAFE for name in names]
    return [Setting(name, partial(load, network, name)) for name in names]


def prepare(network: Network, path: Path) -> None:
    """Takes channels last, as the int8 kernels do, which saves transposing the input."""
    model = onnx.load(network.onnx)
    _, channels, height, width = network.tensors("check")[0].shape
    shape = (1, height, width, channels)
    transpose = onnx.helper.make_node("Transpose", ["image"], ["input"], perm=[0, 3, 1, 2])
    model.graph.node.insert(0, transpose)
    model.graph.input[0].CopyFrom(
        onnx.helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, shape)
    )
    quantization.quant_pre_process(model, path, skip_symbolic_shape=True)


class Calibration:
    def __init__(self, network: Network) -> None:
        self.inputs = ({"image": channels_last(t)} for t in network.tensors("calibration"))

    def get_next(self) -> dict[str, Floats] | None:
        return next(self.inputs, None)


def quantise(network: Network, name: str, path: Path) -> None:
    source = make(path.with_name("fp32.onnx"), partial(prepare, network))
    scheme = name.removesuffix(SAFE)
    options = {"per_channel": True, "weight_type": QuantType.QInt8, "reduce_range": scheme != name}
    if scheme == "dynamic":
        quantization.quantize_dynamic(source, path, op_types_to_quantize=["MatMul"], **options)
    else:
        options |= STATIC[scheme]
        quantization.quantize_static(source, path, Calibration(network), **options)


def model_file(network: Network, name: str) -> Path:
    return make(network.folder / "onnxruntime" / f"{name}.onnx", partial(quantise, network, name))


def load(network: Network, name: str, threads: int) -> Feed:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(
        model_file(network, name), options, providers=["CPUExecutionProvider"]
    )

    def feed(tensor: Floats) -> Run:
        inputs = {"image": channels_last(tensor)}
        return lambda: session.run(None, inputs)[0]

    return feed
