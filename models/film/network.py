"""From a film to its findings, a map of each, and whether it is the right kind of picture."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..recipe import backbones
from ..recipe.files import InputError
from ..recipe.manifest import Manifest
from .config import Config


class Reading(NamedTuple):
    logits: Tensor  # films x findings
    heat: Tensor  # films x findings x cells: the logit that a finding lies in a cell
    features: Tensor  # of each whole film


def summary(tokens: Tensor) -> Tensor:
    """The class token beside the mean of the others."""
    return torch.cat([tokens[:, 0], tokens[:, 1:].mean(1)], 1)


class Gate(nn.Module):
    """Below 0 for a picture that is of a known wrong kind, or is just far from every film.

    It reads the blocks that are never tuned, which still know what other pictures are like.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.judge, self.whiten = nn.Linear(3 * width, 1), nn.Linear(2 * width, 2 * width)

    @staticmethod
    def features(early: Tensor) -> Tensor:
        """The summary, and how the upper half differs from the lower, which shows what is up."""
        tokens = functional.layer_norm(early.float(), early.shape[-1:])
        middle = (tokens.shape[1] + 1) // 2
        return torch.cat(
            [summary(tokens), tokens[:, 1:middle].mean(1) - tokens[:, middle:].mean(1)], 1
        )

    def forward(self, features: Tensor) -> Tensor:
        far = self.whiten(features[:, : self.whiten.in_features]).square().sum(1, keepdim=True)
        return torch.minimum(self.judge(features), 1 - far)


class Network(nn.Module):
    """A finding is read from the whole film, and from the cells where its map is hot."""

    def __init__(self, manifest: Manifest, config: Config, pretrained: bool) -> None:
        super().__init__()
        if any(question.kind != "yes_no" for question in manifest.questions):
            raise InputError(f"{config.manifest}: every question must be of the kind yes_no")
        backbone: Any = backbones.create(config.backbone, pretrained, manifest.image.shape)
        self.backbone = backbone
        if not hasattr(self.backbone, "cls_token"):
            raise InputError("the backbone must be a vision transformer")
        self.cut = len(self.backbone.blocks) - config.tuned_blocks
        self.grid: tuple[int, int] = self.backbone.patch_embed.grid_size
        width, findings = self.backbone.num_features, len(manifest.questions)
        self.locate, self.local = nn.Linear(width, findings), nn.Linear(width, findings)
        self.whole = nn.Linear(2 * width, findings)
        self.usual_place = nn.Parameter(torch.zeros(self.grid[0] * self.grid[1], findings))
        self.dropout = nn.Dropout(0.2)
        for layer in (self.locate, self.local, self.whole):
            layer.weight.data.mul_(0.1)
        self.whole.bias.data.fill_(-2.5)
        self.revise = nn.Linear(findings + 2 * width, findings)  # see readers.py
        self.gate = Gate(width)

    def tuned(self) -> nn.Module:
        return nn.ModuleList([self.backbone.blocks[self.cut :], self.backbone.norm])

    def early(self, images: Tensor) -> Tensor:
        tokens = self.backbone._pos_embed(self.backbone.patch_embed(images))
        early: Tensor = self.backbone.blocks[: self.cut](tokens)
        return early

    def read(self, early: Tensor, cells: Tensor | None = None) -> Reading:
        """With `cells`, `early` has just those after its class token."""
        tokens = self.backbone.norm(self.backbone.blocks[self.cut :](early))
        with torch.autocast(early.device.type, enabled=False):
            tokens = self.dropout(tokens.float())
            usual = self.usual_place if cells is None else self.usual_place[cells]
            heat = (self.locate(tokens[:, 1:]) + usual).transpose(1, 2)
            local = (heat.softmax(2) * self.local(tokens[:, 1:]).transpose(1, 2)).sum(2)
            return Reading(local + self.whole(summary(tokens)), heat, summary(tokens))

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The outputs that a manifest names: the concepts, the maps and the subject."""
        early = self.early(images)
        logits, heat, features = self.read(early)
        maps = heat.softmax(2).unflatten(2, self.grid)
        return (
            self.revise(torch.cat([logits, features], 1)),
            0.7 * functional.avg_pool2d(maps, 3, 1, 1) + 0.3 * maps,
            self.gate(Gate.features(early)),
        )
