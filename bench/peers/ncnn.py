"""ncnn, on models from pnnx. Its packages lack its quantiser, so ncnn_int8.py does that work."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import ncnn
import numpy as np

from bench.peers import ncnn_int8
from bench.peers.network import Floats, Network, make
from bench.peers.setting import Feed, Run, Setting

INPUT, OUTPUT = "in0", "out0"


def settings(network: Network) -> list[Setting]:
    schemes = ["int8"]
    if network.folder.name.startswith("mobilenet"):
        schemes.append("int8 but depthwise")
    has_3x3 = network.folder.name.startswith(("resnet", "inception"))
    choices = product(schemes, ["fp32", "bf16"], [True, False] if has_3x3 else [True])
    return [
        Setting(
            f"{scheme}, {floats}" + ", no Winograd" * (not winograd),
            partial(
                load,
                network,
                scheme,
                use_bf16_storage=floats == "bf16",
                use_winograd_convolution=winograd,
            ),
        )
        for scheme, floats, winograd in choices
    ]


def weights_of(path: Path) -> Path:
    return path.with_name(f"{path.name.partition('.')[0]}.bin")


def convert(network: Network, path: Path) -> None:
    import pnnx

    shape = ",".join(map(str, network.tensors("check")[0].shape))
    with tempfile.TemporaryDirectory() as folder:  # pnnx leaves many files beside its input.
        source = shutil.copy(network.onnx, folder)
        outputs = [f"ncnnparam={path}", f"ncnnbin={weights_of(path)}"]
        command = [pnnx.EXEC_PATH, source, f"inputshape=[{shape}]", "fp16=0", *outputs]
        subprocess.run(command, check=True)


def open_net(path: Path, **options: object) -> Any:
    net = ncnn.Net()
    for key, value in options.items():
        setattr(net.opt, key, value)
    if net.load_param(str(path)) or net.load_model(str(weights_of(path))):
        raise ValueError(f"ncnn cannot load {path}")
    return net


def extract(net: Any, image: Any, blobs: Iterable[str]) -> list[Floats]:
    with net.create_extractor() as extractor:
        extractor.input(INPUT, image)
        results = [extractor.extract(blob) for blob in blobs]
        if any(status for status, _ in results):
            raise ValueError("ncnn failed to run the network")
        return [np.array(mat) for _, mat in results]


def quantise(network: Network, scheme: str, path: Path) -> None:
    source = make(path.with_name("fp32.param"), partial(convert, network))
    layers = ncnn_int8.read(source, weights_of(source))
    kinds = ncnn_int8.STATIC - ({"ConvolutionDepthWise"} if "depthwise" in scheme else set())
    blobs = [layer.inputs[0] for layer in layers if layer.kind in kinds]
    net = open_net(source, lightmode=False, num_threads=1)
    peaks = [
        [np.abs(values).max() for values in extract(net, ncnn.Mat(tensor[0]), blobs)]
        for tensor in network.tensors("calibration")
    ]
    ncnn_int8.quantise(layers, dict(zip(blobs, np.max(peaks, axis=0), strict=True)))
    ncnn_int8.write(layers, path, weights_of(path))


def load(network: Network, scheme: str, threads: int, **options: bool) -> Feed:
    path = make(network.folder / "ncnn" / f"{scheme}.param", partial(quantise, network, scheme))
    net = open_net(path, num_threads=threads, **options)

    def feed(tensor: Floats) -> Run:
        image = ncnn.Mat(tensor[0]).clone()
        return lambda: extract(net, image, [OUTPUT])[0]

    return feed
