"""Pretrained backbones under a linear probe for the 200 birds, as models that Hunch converts."""

import json
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from bench.networks import MEAN, STD, export
from models.recipe import backbones
from models.recipe.features import Extractor, Machine
from models.recipe.images import Preprocessing

WEIGHT_DECAY = 1e-3
SOFTENING = 10  # Divides the logits, so that their sigmoids neither saturate nor tie.


@dataclass(frozen=True)
class Backbone:
    weights: str
    image: Preprocessing
    is_transformer: bool = False


HALF = (0.5, 0.5, 0.5)
BILINEAR = Preprocessing(256, 224, "bilinear", MEAN, STD)
BICUBIC = Preprocessing(256, 224, "bicubic", MEAN, STD)
BACKBONES = {
    "ResNet-18": Backbone("timm/resnet18.a1_in1k", BILINEAR),
    "ResNet-50": Backbone("timm/resnet50.a1_in1k", BILINEAR),
    "Inception-v3": Backbone(
        "timm/inception_v3.tv_in1k", Preprocessing(341, 299, "bicubic", HALF, HALF)
    ),
    "MobileNetV2": Backbone("timm/mobilenetv2_100.ra_in1k", BICUBIC),
    "MobileNetV3": Backbone("timm/mobilenetv3_large_100.ra_in1k", BICUBIC),
    "EfficientNet-B0": Backbone("timm/efficientnet_b0.ra_in1k", BICUBIC),
    "DenseNet-121": Backbone("timm/densenet121.ra_in1k", BICUBIC),
    "DINOv2-small": Backbone("facebook/dinov2-small", BICUBIC, is_transformer=True),
    "ViT-B": Backbone(
        "google/vit-base-patch16-224",
        Preprocessing(256, 224, "bilinear", HALF, HALF),
        is_transformer=True,
    ),
}


def fit_probe(features: Tensor, labels: Tensor) -> nn.Linear:
    """Multinomial logistic regression on centred features of unit size."""
    mean, spread = features.mean(0), features.std(0).mean()
    inputs = (features - mean) / spread
    probe = nn.Linear(inputs.shape[1], int(labels.max()) + 1)
    nn.init.zeros_(probe.weight)
    nn.init.zeros_(probe.bias)
    optimiser = torch.optim.LBFGS(probe.parameters(), max_iter=80, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        value = nn.functional.cross_entropy(probe(inputs), labels)
        value = value + WEIGHT_DECAY * probe.weight.square().sum()
        value.backward()
        return value

    optimiser.step(loss)
    with torch.no_grad():
        probe.weight /= spread * SOFTENING
        probe.bias.copy_(probe.bias / SOFTENING - probe.weight @ mean)
    return probe


def write_probe(folder: Path, backbone: Backbone, cases: dict[Path, str], cache: Path) -> None:
    """Each label gets a concept of its own, which the head passes on. model.yaml comes last."""
    image = backbone.image
    network = backbones.create(backbone.weights, True, image.shape)
    network.to(memory_format=torch.channels_last)
    has_bf16 = "avx512_bf16" in Path("/proc/cpuinfo").read_text()
    machine = Machine(torch.device("cpu"), has_bf16, workers=0)
    features = Extractor(network, image, machine, cache).features(list(cases))
    labels = sorted(set(cases.values()))
    probe = fit_probe(features, torch.tensor([labels.index(label) for label in cases.values()]))
    head = nn.Linear(len(labels), len(labels), bias=False)
    nn.init.eye_(head.weight)
    folder.mkdir(parents=True, exist_ok=True)
    export(nn.Sequential(network, probe).eval(), image.shape, folder / "backbone.onnx", "dynamo")
    export(head.eval(), (len(labels),), folder / "head.onnx", "torchscript")
    manifest = {
        "name": "probe",
        "backbone": "backbone.onnx",
        "head": "head.onnx",
        "head_input": "probabilities",
        "image": vars(image),
        "labels": labels,
        "questions": [{"id": f"label{i}", "kind": "yes_no"} for i in range(len(labels))],
    }
    (folder / "model.yaml").write_text(json.dumps(manifest))
