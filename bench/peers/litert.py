"""LiteRT with its XNNPACK delegate, on models from litert-torch and the AI Edge Quantizer."""

from functools import partial
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from bench.peers.network import Floats, Network, channels_last, make
from bench.peers.setting import Feed, Run, Setting


def settings(network: Network) -> list[Setting]:
    return [
        Setting(scheme + ", latest operators" * latest, partial(load, network, scheme, latest))
        for scheme in (["static", "dynamic"] if network.is_transformer else ["static"])
        for latest in (False, True)
    ]


def convert(network: Network, path: Path) -> None:
    import litert_torch
    import torch

    module = litert_torch.to_channel_last_io(network.module(), args=[0]).eval()
    example = torch.from_numpy(channels_last(network.tensors("check")[0]))
    litert_torch.convert(module, (example,)).export(str(path))


def quantise(network: Network, scheme: str, path: Path) -> None:
    from ai_edge_quantizer import quantizer, recipe

    source = make(path.with_name("fp32.tflite"), partial(convert, network))
    if scheme == "dynamic":
        result = quantizer.Quantizer(str(source), recipe.dynamic_wi8_afp32()).quantize()
    else:
        tool = quantizer.Quantizer(str(source), recipe.static_wi8_ai8())
        inputs = [{"args_0": channels_last(tensor)} for tensor in network.tensors("calibration")]
        result = tool.quantize(tool.calibrate({"serving_default": inputs}, num_threads=1))
    result.export_model(str(path), overwrite=True)


def load(network: Network, scheme: str, latest: bool, threads: int) -> Feed:
    path = make(network.folder / "litert" / f"{scheme}.tflite", partial(quantise, network, scheme))
    interpreter = Interpreter(
        str(path), num_threads=threads, experimental_default_delegate_latest_features=latest
    )
    interpreter.allocate_tensors()
    (source,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()

    def run() -> Floats:
        interpreter.invoke()
        outputs: Floats = interpreter.get_tensor(result["index"]).astype(np.float32)
        scale, zero = result["quantization"]
        return (outputs - zero) * scale if scale else outputs

    def feed(tensor: Floats) -> Run:
        scale, zero = source["quantization"]
        values = np.rint(tensor / scale + zero).clip(-128, 127) if scale else tensor
        interpreter.set_tensor(source["index"], channels_last(values).astype(source["dtype"]))
        return run

    return feed
