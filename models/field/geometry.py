"""Boxes, and views through them. A box is left, top, right and bottom, as shares of a picture."""

import math

import torch
from torch import Tensor
from torch.nn import functional

MARGIN = 1.1  # a frame's side over its box's longer side, as in runtime/image/plan.c
WHOLE = (0.06, 0.06, 0.94, 0.94)  # the box of a subject in a photo that was cropped to it


def uniform(like: Tensor, low: float, high: float) -> Tensor:
    """A random number for each row of `like`."""
    return torch.rand(len(like), device=like.device) * (high - low) + low


def log_uniform(like: Tensor, low: float, high: float) -> Tensor:
    return uniform(like, math.log(low), math.log(high)).exp()


def chance(like: Tensor, share: float) -> Tensor:
    return uniform(like, 0, 1) < share


def centres(boxes: Tensor) -> Tensor:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def extents(boxes: Tensor) -> Tensor:
    return boxes[..., 2:] - boxes[..., :2]


def around(centre: Tensor, extent: Tensor) -> Tensor:
    return torch.cat([centre - extent / 2, centre + extent / 2], -1)


def areas(boxes: Tensor) -> Tensor:
    return extents(boxes).clamp_min(0).prod(-1)


def overlaps(a: Tensor, b: Tensor) -> Tensor:
    """Intersection over union."""
    shared = areas(torch.cat([a[..., :2].maximum(b[..., :2]), a[..., 2:].minimum(b[..., 2:])], -1))
    return shared / (areas(a) + areas(b) - shared).clamp_min(1e-9)


def frames(boxes: Tensor, sizes: Tensor) -> Tensor:
    """What the engine cuts out for each box: a square about it, as far as the picture allows."""
    side = (extents(boxes) * sizes).amax(1, keepdim=True) * MARGIN
    extent = (side / sizes).clamp_max(1)
    return around(centres(boxes).clamp(extent / 2, 1 - extent / 2), extent)


def anywhere(like: Tensor, least: float) -> Tensor:
    """Random boxes within a picture, with sides of `least` or more."""
    extent = log_uniform(like, least, 1)[:, None] * torch.stack(
        [uniform(like, 0.7, 1), uniform(like, 0.7, 1)], 1
    )
    return around(extent / 2 + torch.rand_like(extent) * (1 - extent), extent)


def beside(boxes: Tensor) -> Tensor:
    """The broadest strip of each picture that lies outside its box."""
    left, top, right, bottom = boxes.unbind(1)
    zero, one = torch.zeros_like(left), torch.ones_like(left)
    strips = [(zero, zero, left, one), (zero, zero, one, top)]
    strips += [(right, zero, one, one), (zero, bottom, one, one)]
    each = torch.stack([torch.stack(strip, 1) for strip in strips], 1)
    return each[torch.arange(len(boxes), device=boxes.device), areas(each).argmax(1)]


def within(boxes: Tensor, side: int) -> Tensor:
    """For each box, which pixels of a square picture it holds."""
    steps = (torch.arange(side, device=boxes.device) + 0.5) / side
    across, down = ((boxes[:, :2, None] < steps) & (steps < boxes[:, 2:, None])).unbind(1)
    return down[:, :, None] & across[:, None]


def cells(side: int, device: torch.device) -> Tensor:
    """The centre, x and y, of each cell of a square grid, row by row."""
    steps = (torch.arange(side, device=device) + 0.5) / side
    return torch.cartesian_prod(steps, steps).flip(1)


class Views:
    """For each picture, a window onto it, turned by `angle` and perhaps mirrored."""

    def __init__(
        self, windows: Tensor, angle: Tensor | None = None, mirrored: Tensor | None = None
    ) -> None:
        self.centre, self.extent = centres(windows), extents(windows)
        angle = torch.zeros_like(windows[:, 0]) if angle is None else angle
        sign = 1 if mirrored is None else 1 - 2 * mirrored.float()
        cos, sin = angle.cos(), angle.sin()
        self.turn = torch.stack([sign * cos, -sin, sign * sin, cos], 1).view(-1, 2, 2)

    def render(self, pictures: Tensor, size: int, padding: str = "border") -> Tensor:
        shift = 2 * self.centre[:, :, None] - 1
        affine = torch.cat([self.extent[:, :, None] * self.turn, shift], 2)
        steps = (2 * torch.arange(size, device=affine.device) + 1) / size - 1
        by_x, by_y, origin = affine[:, None, None].unbind(4)
        grid = by_x * steps[:, None] + (by_y * steps[:, None, None] + origin)
        return functional.grid_sample(pictures, grid, padding_mode=padding, align_corners=False)

    def place(self, points: Tensor) -> Tensor:
        """Where points of the pictures (pictures x points x 2) lie in the views."""
        return ((points - self.centre[:, None]) / self.extent[:, None]) @ self.turn + 0.5

    def place_boxes(self, boxes: Tensor) -> Tensor:
        """Likewise a box for each, whose subject is taken to be an ellipse."""
        extent = (extents(boxes) / self.extent)[:, None].square() @ self.turn.square()
        return around(self.place(centres(boxes)[:, None]), extent.sqrt())[:, 0]
