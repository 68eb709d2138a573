"""Which pixels of each photo are its subject's, so that it can be cut out and put elsewhere.

Nobody has drawn these. A linear layer on a frozen transformer's patches learns them from the boxes:
what lies outside a box is background, and its middle is mostly subject.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from ..recipe import backbones
from ..recipe.features import Machine
from . import geometry
from .config import Finding
from .learn import halved
from .photos import Photos

SIZE = 280  # pixels that the transformer sees
SAMPLE = 256  # photos from which the layer learns
MEAN, STD = 0.45, 0.225


@torch.no_grad()
def outlines(photos: Photos, config: Finding, machine: Machine) -> tuple[Tensor, Tensor]:
    """The photos that were outlined, which are those with the largest boxes, and their masks."""
    size = min(SIZE, config.side) // 14 * 14
    backbone: Any = backbones.create(config.outliner, config.pretrained, (3, size, size))
    backbone.to(machine.device)
    for block in backbone.blocks:
        block.attn.fused_attn = False

    def patches(some: Tensor) -> Tensor:
        pictures = functional.interpolate(photos.pixels[some] / 255, size, mode="bicubic")
        with halved(machine):
            tokens = backbone.forward_features((pictures - MEAN) / STD)
        return functional.pad(tokens[:, backbone.num_prefix_tokens :].float(), (0, 1), value=1)

    boxes = photos.boxes()
    areas = geometry.areas(boxes).nan_to_num()
    boxed = areas.nonzero()[:, 0]
    sample = boxed[:: max(len(boxed) // SAMPLE, 1)]
    weights = _separate(torch.cat([patches(some) for some in sample.split(16)]), boxes[sample])
    chosen, masks = areas.topk(min(config.outlined, len(boxed))).indices, []
    for some in chosen.split(16):
        scores = patches(some) @ weights
        grid = scores.unflatten(1, (-1, round(scores.shape[1] ** 0.5)))[:, None]
        fine = functional.interpolate(grid, config.side, mode="bicubic")[:, 0]
        masks.append(((fine - 0.3) * 8).sigmoid().mul(255).byte())
    return chosen, torch.cat(masks) * geometry.within(boxes[chosen], config.side)


def _separate(patches: Tensor, boxes: Tensor) -> Tensor:
    """Least squares for +1 and -1. Later rounds take the subject from the round before."""
    cells = geometry.cells(round(patches.shape[1] ** 0.5), patches.device)
    reach = ((cells - geometry.centres(boxes)[:, None]) / geometry.extents(boxes)[:, None]).abs()
    outside, subject = reach.amax(2) > 0.55, reach.amax(2) < 0.15
    ridge = torch.eye(patches.shape[2], device=patches.device).double() / 100
    for _ in range(3):
        yes, no = patches[subject].double(), patches[outside].double()
        products = yes.T @ yes / max(len(yes), 1) + no.T @ no / max(len(no), 1) + ridge
        weights: Tensor = torch.linalg.solve(
            products, (yes.mean(0) - no.mean(0)).nan_to_num()
        ).float()
        subject = (patches @ weights > 0) & (reach.amax(2) < 0.5)
    return weights
