"""The finder: for each cell of a grid, a box, and a logit that it is a subject's."""

from typing import Any, cast

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..recipe.files import InputError
from . import geometry
from .config import Finding
from .scenes import Scene

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
CORE = 0.25  # cells within this share of a box's sides from its centre answer for it


def _unit(inputs: int, outputs: int, window: int = 1) -> nn.Sequential:
    groups = 1 if window == 1 else inputs
    layer = nn.Conv2d(inputs, outputs, window, padding=window // 2, groups=groups, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU())


class Finder(nn.Module):
    """The backbone's last two stages, joined at the finer one's size. It takes any square."""

    def __init__(self, config: Finding, pretrained: bool) -> None:
        super().__init__()
        name, width = config.backbone.removeprefix("timm/"), config.width
        if not timm.is_model(name):
            raise InputError(
                f'unknown backbone "{config.backbone}"; use a convolutional timm model'
            )
        self.backbone: Any = timm.create_model(
            name, pretrained, features_only=True, out_indices=(3, 4)
        )
        fine, coarse = cast(Any, self.backbone).feature_info.channels()
        self.fine = _unit(fine, width)
        self.coarse = nn.Sequential(
            _unit(coarse, width), _unit(width, width, 5), _unit(width, width)
        )
        self.joined = nn.Sequential(*(_unit(width, width, window) for window in (3, 1, 3, 1)))
        self.last = nn.Conv2d(width, 5, 1)
        self.last.weight.data.mul_(0.1)
        self.last.bias = nn.Parameter(torch.tensor([-4.0, -2, -2, -2, -2]))

    def forward(self, normalised: Tensor) -> Tensor:
        """Pictures x cells x 5: the logit, and then the box."""
        fine, coarse = self.backbone(normalised)
        joined = self.joined(
            self.fine(fine) + functional.interpolate(self.coarse(coarse), scale_factor=2)
        )
        with torch.autocast(normalised.device.type, enabled=False):
            outputs = self.last(joined.float()).flatten(2).transpose(1, 2)
            cells = geometry.cells(fine.shape[2], fine.device).repeat(1, 2)
            # Reaches are learnt in pixels, so that they hold at any size of picture.
            sides = cells.new_tensor([-1, -1, 1, 1]) * (320 / normalised.shape[2])
            return torch.cat([outputs[..., :1], cells + sides * outputs[..., 1:].sigmoid()], 2)

    def look(self, pictures: Tensor) -> Tensor:
        """`pictures` are from 0 to 1."""
        mean, std = (pictures.new_tensor(x)[:, None, None] for x in (MEAN, STD))
        found: Tensor = self(
            ((pictures - mean) / std).contiguous(memory_format=torch.channels_last)
        )
        return found


def loss(found: Tensor, scene: Scene) -> Tensor:
    """A cell near a subject's centre learns its box, and as its score how well it fits."""
    side = round(found.shape[1] ** 0.5)
    extent = geometry.extents(scene.boxes)[:, None]
    apart = (
        geometry.cells(side, found.device)[:, None] - geometry.centres(scene.boxes)[:, None]
    ).abs()
    reach = (apart / (CORE * extent).clamp_min(0.6 / side)).amax(3)  # pictures x cells x things
    nearest, thing = reach.masked_fill(~(scene.present & scene.plain)[:, None], torch.inf).min(2)
    answers = nearest <= 1
    faint = ((apart < extent / 2).all(3) & (scene.present & ~scene.plain)[:, None]).any(2)

    boxes = scene.boxes.gather(1, thing[..., None].expand(-1, -1, 4))
    overlap = geometry.overlaps(found[..., 1:], boxes)
    # A small subject counts as much as a large one, though it has fewer cells.
    owned = functional.one_hot(thing, scene.boxes.shape[1]) * answers[..., None]
    weight = (owned * owned.sum(1, keepdim=True).clamp_min(1).rsqrt()).sum(2)
    target = (overlap.detach() * answers).sqrt()
    errors = functional.binary_cross_entropy_with_logits(found[..., 0], target, reduction="none")
    focus = (found[..., 0].sigmoid() - target).square()
    scored = errors * focus * (weight + 0.5 * (~answers & ~faint))
    misses = 1 - overlap + (found[..., 1:] - boxes).abs().sum(2)
    return (2 * scored.sum() + (misses * weight).sum()) / weight.sum().clamp_min(1)
