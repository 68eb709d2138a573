"""What the field does to pictures. Each function takes a batch of them, from 0 to 1."""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from .geometry import around, chance, log_uniform, uniform, within

GROUP = 4  # pictures that are spoiled in one way together, for speed


def _each(numbers: Tensor) -> Tensor:
    return numbers[:, None, None, None]


def relit(pictures: Tensor, strength: Tensor | float) -> Tensor:
    """Another exposure, contrast, saturation and white balance. At 1, colours keep their names."""
    grey = pictures.mean(1, keepdim=True)
    vivid = _each(log_uniform(pictures, 0.85, 1.1)) ** strength
    gain = _each(log_uniform(pictures, 0.8, 1.15)) ** strength
    gain = gain * (0.03 * strength * torch.randn_like(pictures[:, :, :1, :1])).exp()
    gamma = _each(log_uniform(pictures, 0.87, 1.2)) ** strength
    logs = grey.lerp(pictures, vivid).clamp_min_(1e-4).log_()  # far quicker than pow
    return logs.mul_(gamma).exp_().mul_(gain).clamp_max_(1)


def _share(low: float, high: float) -> float:
    return math.exp(torch.empty(()).uniform_(math.log(low), math.log(high)).item())


def distant(pictures: Tensor) -> Tensor:
    """Reduced to between a tenth and a third of the side, with a little noise, and enlarged."""
    side = pictures.shape[-1]
    few = max(round(side * _share(0.09, 0.3)), 2)
    small = functional.interpolate(pictures, few, mode="bicubic", antialias=True)
    small = small + torch.randn_like(small) * _each(uniform(small, 0, 0.16).square())
    return functional.interpolate(small, side, mode="bicubic", antialias=True).clamp(0, 1)


def blurred(pictures: Tensor) -> Tensor:
    """Out of focus."""
    spread = pictures.shape[-1] * _share(0.005, 0.03)
    steps = torch.arange(pictures.shape[-1], device=pictures.device)
    weights = (-(((steps[:, None] - steps) / spread).square()) / 2).softmax(1)
    return weights @ pictures @ weights.T


def dark(pictures: Tensor) -> Tensor:
    """At dusk, with a sensor's noise."""
    dimmed = pictures.pow(_each(uniform(pictures, 1, 1.8))) * _each(
        log_uniform(pictures, 0.12, 0.7)
    )
    noise = torch.randn_like(pictures) * _each(uniform(pictures, 0, 0.17).square())
    return ((dimmed + noise).clamp(0, 1) * 255).round() / 255


WAYS: tuple[Callable[[Tensor], Tensor], ...] = (distant, distant, distant, blurred, dark)


def poor(pictures: Tensor, share: float) -> Tensor:
    """Makes about `share` of the pictures poor."""
    groups = list(pictures.split(GROUP))
    for index, group in enumerate(groups):
        if torch.rand(()) < share:
            groups[index] = WAYS[int(torch.randint(len(WAYS), ()))](group)
    return torch.cat(groups)


def covers(like: Tensor, share: float) -> Tensor:
    """A box that hides some of each picture, like a leaf or a post. The rest have empty ones."""
    extent = torch.stack([uniform(like, 0.1, 0.7), uniform(like, 0.1, 0.7)], 1)
    return around(torch.rand_like(extent), extent * chance(like, share)[:, None])


def covered(pictures: Tensor, boxes: Tensor, things: Tensor) -> Tensor:
    """Shows `things` within the boxes."""
    return things.where(within(boxes, pictures.shape[-1])[:, None], pictures)
