"""Export well-known architectures, with seeded random weights, as models that Hunch converts.

    bench/run networks FOLDER [NAME...] [--exporter dynamo|torchscript]

Each goes to FOLDER/NAME/ as backbone.onnx, head.onnx and model.yaml. They have the 112 concepts
and 200 labels of CUB, and serve to measure speed, size and fidelity, but not accuracy.
"""

import argparse
import json
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import timm
import torch
from torch import Tensor, nn
from torchvision import models

CONCEPTS = 112
OPTIONS_A_QUESTION = 4
LABELS = 200
MEAN = (0.485, 0.456, 0.406)
STD = (0.229, 0.224, 0.225)
EXPORTERS = ("dynamo", "torchscript")


@dataclass(frozen=True)
class Architecture:
    build: Callable[..., nn.Module]  # Takes num_classes.
    size: int = 224
    channels: int = 3


def _grey_resnet18(num_classes: int) -> nn.Module:
    network: nn.Module = models.resnet18(num_classes=num_classes)
    network.conv1 = nn.Conv2d(1, 64, kernel_size=7, stride=2, padding=3, bias=False)
    return network


class Pooled(nn.Module):
    """A vision model of Hugging Face's, with a layer on its pooled output."""

    def __init__(self, name: str, num_classes: int) -> None:
        import transformers

        super().__init__()
        kind = getattr(transformers, name)
        sizes = {"hidden_size": 192, "num_hidden_layers": 4, "num_attention_heads": 3}
        self.body = kind(kind.config_class(image_size=518 if "Dino" in name else 224, **sizes))
        self.last = nn.Linear(sizes["hidden_size"], num_classes)

    def forward(self, x: Tensor) -> Tensor:
        outputs: Tensor = self.last(self.body(pixel_values=x).pooler_output)
        return outputs


def _beit(num_classes: int) -> nn.Module:
    network: nn.Module = timm.create_model(
        "beit_base_patch16_224", depth=3, num_classes=num_classes
    )
    for layer in network.modules():
        if hasattr(layer, "fused_attn"):
            layer.__dict__["fused_attn"] = False  # PyTorch's newer exporter fails on it otherwise.
    return network


def _timm(name: str, size: int = 224, **options: Any) -> Architecture:
    return Architecture(partial(timm.create_model, name, **options), size)


ARCHITECTURES = {
    "resnet18": Architecture(models.resnet18),
    "resnet18-512": Architecture(models.resnet18, size=512),
    "resnet18-grey": Architecture(_grey_resnet18, channels=1),
    "resnet50": Architecture(models.resnet50),
    "inception-v3": Architecture(
        partial(models.inception_v3, transform_input=True, aux_logits=False, init_weights=False),
        size=299,
    ),
    "mobilenet-v2": Architecture(models.mobilenet_v2),
    "mobilenet-v3": Architecture(models.mobilenet_v3_large),
    "efficientnet-b0": Architecture(models.efficientnet_b0),
    "densenet121": Architecture(models.densenet121),
    "vit-b16": Architecture(models.vit_b_16),
    # DINOv2-small. Its layer scales start at 1e-5, which would hide every block.
    "vit-s14": _timm("vit_small_patch14_dinov2", img_size=224, init_values=0.5),
    "swin-t": Architecture(models.swin_t),
    "beit-b16": Architecture(_beit),
    "mobilevit-xxs": _timm("mobilevit_xxs"),  # At this size it has to resize its patches.
    "edgenext-xxs": _timm("edgenext_xx_small", ls_init_value=0.5),
    "efficientvit-b0": _timm("efficientvit_b0"),
    "ghostnet-v2": _timm("ghostnetv2_100"),
    "hf-clip": Architecture(partial(Pooled, "CLIPVisionModel")),
    "hf-dinov2": Architecture(partial(Pooled, "Dinov2Model")),
}


def pictures(count: int, channels: int, size: int) -> Tensor:
    """Normalised noise with detail at every scale, as photos have."""
    sides = [2**octave for octave in range(size.bit_length())]
    layers = [torch.randn(count, channels, side, side) for side in sides]
    resized = [nn.functional.interpolate(x, size, mode="bilinear") for x in layers]
    return torch.stack(resized).sum(0).mul((2 / len(sides)) ** 0.5)


@torch.no_grad()
def random_backbone(architecture: Architecture, seed: int = 0) -> nn.Module:
    """Gives a network whose activations, like a trained one's, neither die nor explode."""
    torch.manual_seed(seed)
    network = architecture.build(num_classes=CONCEPTS).eval()
    layers = list(network.modules())
    for layer in layers:
        if isinstance(layer, nn.BatchNorm2d | nn.LayerNorm):
            layer.weight.uniform_(0.5, 1)
            layer.bias.normal_(0.2, 0.2)
        if isinstance(layer, nn.BatchNorm2d):
            layer.bias.add_(0.6)  # With more units off, each layer would amplify rounding errors.
            layer.momentum = 1  # It takes the statistics of the one batch below.
            layer.train()
    last = [layer for layer in layers if isinstance(layer, nn.Linear)][-1]
    last.weight.normal_(0, 2 * last.in_features**-0.5)
    if any(layer.training for layer in layers):
        network(pictures(4, architecture.channels, architecture.size))
    return network.eval()


def export(module: nn.Module, shape: tuple[int, ...], path: Path, exporter: str) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The exporters remark on their own internals.
        torch.onnx.export(
            module,
            (torch.zeros(1, *shape),),
            path,
            input_names=["input"],
            output_names=["output"],
            dynamo=exporter == "dynamo",
            external_data=False,
            verbose=False,
        )


def write_network(
    folder: Path, architecture: Architecture, exporter: str = "torchscript", seed: int = 0
) -> Path:
    """Writes backbone.onnx, head.onnx and model.yaml, and gives the last one's path."""
    size, channels = architecture.size, architecture.channels
    folder.mkdir(parents=True, exist_ok=True)
    backbone = random_backbone(architecture, seed)
    head = nn.Linear(CONCEPTS, LABELS).eval()
    nn.init.normal_(head.weight)
    export(backbone, (channels, size, size), folder / "backbone.onnx", exporter)
    export(head, (CONCEPTS,), folder / "head.onnx", exporter)
    options = [f"option{i}" for i in range(OPTIONS_A_QUESTION)]
    manifest = {
        "name": folder.name,
        "backbone": "backbone.onnx",
        "head": "head.onnx",
        "head_input": "probabilities",
        "image": {
            "resize": size * 8 // 7,
            "crop": size,
            "mean": MEAN[:channels],
            "std": STD[:channels],
        },
        "labels": [f"label{i}" for i in range(LABELS)],
        "questions": [
            {"id": f"question{i}", "kind": "any", "options": options}
            for i in range(CONCEPTS // OPTIONS_A_QUESTION)
        ],
    }
    path = folder / "model.yaml"
    path.write_text("".join(f"{key}: {json.dumps(value)}\n" for key, value in manifest.items()))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", metavar="name", help=", ".join(ARCHITECTURES))
    parser.add_argument("--exporter", choices=EXPORTERS, default="torchscript")
    args = parser.parse_args()
    if unknown := [name for name in args.names if name not in ARCHITECTURES]:
        parser.error(f"unknown network {unknown[0]}; choose from {', '.join(ARCHITECTURES)}")
    for name in args.names or ARCHITECTURES:
        print(write_network(args.folder / name, ARCHITECTURES[name], args.exporter), flush=True)


if __name__ == "__main__":
    main()
