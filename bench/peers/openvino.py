"""OpenVINO's CPU plugin, on models from its quantiser, NNCF."""

from functools import partial
from itertools import product
from pathlib import Path

import openvino
from openvino.preprocess import PrePostProcessor

from bench.peers.network import Floats, Network, channels_last, make
from bench.peers.setting import SAFE, Feed, Run, Setting


def settings(network: Network) -> list[Setting]:
    """What is not in int8 is computed in fp32, or in bf16 if the processor has that."""
    capabilities = openvino.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    precisions = ["f32", "bf16"] if "BF16" in capabilities else ["f32"]
    schemes = ["static", f"static{SAFE}", *(["dynamic"] if network.is_transformer else [])]
    layouts = ["NHWC"] if network.is_transformer else ["NHWC", "NCHW"]
    choices = product(schemes, precisions, layouts)
    return [Setting(", ".join(choice), partial(load, network, *choice)) for choice in choices]


def quantise(network: Network, scheme: str, path: Path) -> None:
    import nncf

    model = openvino.Core().read_model(network.onnx)
    if scheme == "dynamic":  # The plugin quantises the inputs of layers with such weights.
        model = nncf.compress_weights(model)
    else:
        tensors = network.tensors("calibration")
        kind = nncf.ModelType.TRANSFORMER if network.is_transformer else None
        fix = nncf.OverflowFix.ENABLE if SAFE in scheme else None
        model = nncf.quantize(
            model,
            nncf.Dataset(list(tensors)),
            model_type=kind,
            subset_size=len(tensors),
            advanced_parameters=nncf.AdvancedQuantizationParameters(overflow_fix=fix),
        )
    openvino.serialize(model, path, path.with_name(f"{scheme}.bin"))


def load(network: Network, scheme: str, precision: str, layout: str, threads: int) -> Feed:
    path = make(network.folder / "openvino" / f"{scheme}.xml", partial(quantise, network, scheme))
    core = openvino.Core()
    steps = PrePostProcessor(core.read_model(path))
    steps.input().tensor().set_layout(openvino.Layout(layout))
    steps.input().model().set_layout(openvino.Layout("NCHW"))
    options = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": threads,
        "INFERENCE_PRECISION_HINT": precision,
    }
    request = core.compile_model(steps.build(), "CPU", options).create_infer_request()
    outputs: Floats = request.get_output_tensor().data

    def run() -> Floats:
        request.infer(share_outputs=True)
        return outputs

    def feed(tensor: Floats) -> Run:
        request.get_input_tensor().data[:] = channels_last(tensor) if layout == "NHWC" else tensor
        return run

    return feed
