"""A trained reader and finder as the ONNX files and the manifest that `hunch convert` takes."""

from pathlib import Path
from typing import Any

import torch
from hunch._export import write_onnx
from torch import Tensor, nn

from ..recipe.files import write_yaml
from . import answers
from .finder import MEAN, STD, Finder
from .reader import Reader
from .reading import Trained


class Backbone(nn.Module):
    """From a normalised picture to the concepts, and the outputs that a manifest may name."""

    parts: Tensor  # of each question
    pooled_weights: Tensor

    def __init__(self, reader: Reader, leniency: float) -> None:
        super().__init__()
        self.reader, self.leniency = reader, leniency
        self.register_buffer("parts", torch.eye(reader.parts)[reader.question_parts])
        self.register_buffer("pooled_weights", reader.pooled_weights())

    def forward(self, normalised: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        found = self.reader.backbone.forward_features(normalised)
        sight = self.reader.read(*self.reader.split(found), self.pooled_weights)
        return (
            self.reader.seen(sight) + self.reader.usual,
            (sight.visible[:, None] * self.parts).sum(2),
            (sight.where()[:, None] * self.parts[:, :, None]).sum(2),
            sight.subject + self.leniency,
        )


@torch.no_grad()
def head(trained: Trained, tables: list[Path]) -> nn.Linear:
    """Three inputs a concept. An answer adds its evidence to that of the logit."""
    named, usual = len(trained.manifest.labels), trained.student.reader.usual
    weights, bias = trained.student.head.weight[:named], trained.student.head.bias[:named]
    said = answers.evidence(trained.manifest, tables, trained.config.answers)
    layer = nn.Linear(3 * len(usual), named)
    layer.weight.copy_(torch.cat([weights[..., None], said], 2).flatten(1))
    layer.bias.copy_(bias - weights @ usual)
    return layer


def export(trained: Trained, finder: Finder | None, tables: list[Path], folder: Path) -> None:
    manifest, reader = trained.manifest, trained.student.reader
    folder.mkdir(parents=True, exist_ok=True)
    outputs = "concepts", "visible", "where", "subject"
    backbone = Backbone(reader, trained.config.leniency)
    write_onnx(backbone, manifest.image.shape, folder / "backbone.onnx", "image", *outputs)
    layer = head(trained, tables)
    write_onnx(layer, (layer.in_features,), folder / "head.onnx", "concepts", "label")
    (folder / "labels.txt").write_text("".join(f"{name}\n" for name in manifest.labels), "utf-8")
    document: dict[str, Any] = manifest.document | {
        "name": manifest.name,
        "backbone": "backbone.onnx",
        "head": "head.onnx",
        "head_input": "logits_and_answers",
        "labels": "labels.txt",
    }
    document |= {f"{name}_tensor": name for name in outputs[1:]}
    stated = document.pop("finder", {})
    if finder:
        image = {"resize": ["320", "320"]} | stated.get("image", {})
        image |= {"mean": list(map(str, MEAN)), "std": list(map(str, STD))}
        side = int(image["resize"][0])
        write_onnx(finder, (3, side, side), folder / "finder.onnx", "image", "boxes")
        document["finder"] = stated | {"network": "finder.onnx", "image": image}
    write_yaml(folder / "model.yaml", document)
