"""Makes a convolutional backbone about five times as quick to train on a processor.

Each batch norm keeps its statistics and is folded into its convolution, and depthwise
convolutions keep their weights, whose gradients are slow to compute.
"""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from ..recipe.files import InputError


class Folded(nn.Module):
    def __init__(self, convolution: nn.Conv2d, norm: nn.BatchNorm2d, learns: bool) -> None:
        super().__init__()
        self.convolution: Any = convolution
        self.norm: Any = norm
        self.learns = learns and convolution.groups == 1

    def forward(self, maps: Tensor) -> Tensor:
        layer, norm = self.convolution, self.norm
        with torch.set_grad_enabled(self.learns):
            scale = norm.weight * (norm.running_var + norm.eps).rsqrt()
            weight, bias = (
                layer.weight * scale.view(-1, 1, 1, 1),
                norm.bias - norm.running_mean * scale,
            )
        # oneDNN has no quick gradient in bfloat16 for a convolution with a stride.
        exact = maps.requires_grad and layer.stride != (1, 1)
        with torch.autocast("cpu", enabled=False) if exact else nullcontext():
            sums = layer._conv_forward(maps.float() if exact else maps, weight, bias)
        activated: Tensor = getattr(norm, "act", nn.Identity())(
            sums.to(maps.dtype) if exact else sums
        )
        return activated


@contextmanager
def folded(backbone: nn.Module, first_layer: str | None) -> Iterator[None]:
    """Layers before `first_layer` do not learn. With none, the backbone is left as it is."""
    if first_layer is None:
        yield
        return
    order = {name: place for place, (name, _) in enumerate(backbone.named_modules())}
    if first_layer not in order:
        raise InputError(f'first_layer: the backbone has no layer "{first_layer}"')
    pairs = [
        (parent, first, second, order[f"{path}.{first[0]}".lstrip(".")] >= order[first_layer])
        for path, parent in backbone.named_modules()
        for first, second in pairwise(parent.named_children())
    ]
    originals = []
    for parent, (name, layer), (norm_name, norm), learns in pairs:
        if type(layer) is nn.Conv2d and layer.bias is None and isinstance(norm, nn.BatchNorm2d):
            originals += [(parent, name, layer), (parent, norm_name, norm)]
            parent.add_module(name, Folded(layer, norm, learns))
            parent.add_module(norm_name, nn.Identity())
    try:
        yield
    finally:
        for parent, name, original in originals:
            parent.add_module(name, original)
