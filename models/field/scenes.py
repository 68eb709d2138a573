"""Made-up frames for the finder: subjects of every size, among clutter, or none."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from . import geometry, spoil
from .geometry import Views, chance, log_uniform, uniform
from .photos import Photos

# Layers from back to front: the least and greatest share of the frame's side that a thing spans,
# and the factor by which its photo is first reduced, against aliasing.
LAYERS = (
    (0.3, 0.7, 1),
    (0.15, 0.4, 2),
    (0.07, 0.2, 4),
    (0.15, 0.4, 2),
    (0.1, 0.3, 3),
    (0.15, 0.4, 2),
)
PATCH = 1.3  # the side of the patch in which a thing is drawn, over its layer's greatest span
PORTRAIT_SHARE = 0.35  # of the frames are a photo of a subject, nearly as it was taken
LEAST_SEEN = 0.3  # a subject with less of it in sight is neither a find nor a mistake


class Scene(NamedTuple):
    pictures: Tensor  # from 0 to 1
    boxes: Tensor  # pictures x things x 4
    present: Tensor  # pictures x things: whether that is a subject,
    plain: Tensor  # and whether enough of it shows


class Scenes:
    def __init__(self, photos: Photos, outlined: Tensor, masks: Tensor, mirror: bool) -> None:
        self.photos, self.outlined, self.masks, self.mirror = photos, outlined, masks, mirror
        subjects, boxes = photos.subjects(), photos.boxes()
        self.boxes = boxes.where(~boxes.isnan(), boxes.new_tensor(geometry.WHOLE))
        drawn = ~boxes.isnan().any(1)
        self.others = (~subjects).nonzero()[:, 0]
        # A photo with no box counts for a quarter of one that has.
        self.subjects = torch.cat([drawn.nonzero()] * 3 + [subjects.nonzero()])[:, 0]
        roomy = drawn & (geometry.areas(geometry.beside(self.boxes)) > 0.3)
        self.roomy = roomy.nonzero()[:, 0] if roomy.any() else self.others

    def draw(self, count: int, size: int) -> Scene:
        like = torch.zeros(count, device=self.boxes.device)
        portrait = chance(like, PORTRAIT_SHARE)
        pictures, box = self._ground(portrait, size)
        inside = box.clamp(0, 1)
        owners = geometry.within(inside, size).byte()  # of each pixel, its layer, counted from 1
        boxes, present, areas = [inside], [portrait], [geometry.areas(box) * size**2]
        crowd = uniform(like, -0.15, 0.8) * ~portrait + 0.25 * portrait * chance(like, 0.2)
        clutter = uniform(like, 0, 0.6) * (~portrait + 0.15)
        for layer in LAYERS:
            kind = uniform(like, 0, 1)
            present.append(kind < crowd)
            boxes.append(torch.zeros_like(box))
            areas.append(torch.zeros_like(like))
            rows = (present[-1] | (1 - kind < clutter)).nonzero()[:, 0]
            if len(rows):
                patches, box_in_patch = self._things(present[-1][rows], layer, size)
                side = patches.shape[-1]
                corners = (torch.rand_like(box[rows, :2]) * size - side / 2).long()
                boxes[-1][rows] = ((box_in_patch * side + corners.repeat(1, 2)) / size).clamp(0, 1)
                areas[-1][rows] = patches[:, 3].sum((1, 2))
                for row, patch, corner in zip(rows, patches, corners.tolist(), strict=True):
                    _paste(pictures[row], owners[row], patch, corner, len(boxes))
        left = torch.stack([each.flatten().bincount(minlength=len(boxes) + 1) for each in owners])
        pictures = spoil.relit(pictures, (3 - 2.0 * chance(like, 0.4)).view(-1, 1, 1, 1))
        poor = ~torch.stack(present[1:]).any(0)  # small subjects would not survive it
        if poor.any():
            pictures[poor] = spoil.poor(pictures[poor], 0.35)
        plain = left[:, 1:] > LEAST_SEEN * torch.stack(areas, 1)
        return Scene(pictures, torch.stack(boxes, 1), torch.stack(present, 1), plain)

    def _any(self, choices: Tensor, like: Tensor) -> Tensor:
        return choices[torch.randint(len(choices), like.shape, device=like.device)]

    def _backgrounds(self, like: Tensor) -> tuple[Tensor, Tensor]:
        """Photos, and windows onto them with no subject."""
        other = chance(like, 0.6)
        photos = self._any(self.others, like).where(other, self._any(self.roomy, like))
        strips = geometry.beside(self.boxes[photos])
        return photos, geometry.anywhere(like, 0.35).where(other[:, None], strips)

    def _ground(self, portrait: Tensor, size: int) -> tuple[Tensor, Tensor]:
        """The first layer, and its subject's box."""
        photos, windows = self._backgrounds(portrait)
        photos = self._any(self.subjects, portrait).where(portrait, photos)
        inward = uniform(portrait, 0, 0.25)[:, None] * torch.rand_like(windows)
        about = torch.cat([inward[:, :2], 1 - inward[:, 2:]], 1)
        about = about.lerp(self.boxes[photos], uniform(portrait, -3, 1).clamp_min(0)[:, None])
        views = Views(about.where(portrait[:, None], windows), None, self._mirrored(portrait))
        pictures = views.render(self.photos.pixels[photos] / 255, size)
        return pictures, views.place_boxes(self.boxes[photos])

    def _mirrored(self, like: Tensor) -> Tensor:
        return chance(like, 0.5 * self.mirror)

    def _things(
        self, subject: Tensor, layer: tuple[float, float, int], size: int
    ) -> tuple[Tensor, Tensor]:
        """Patches of colour and alpha with a subject or a scrap of something else, and its box."""
        low, high, factor = layer
        photos, scraps = self._backgrounds(subject)
        outlined = torch.randint_like(photos, len(self.outlined))
        photos = self.outlined[outlined].where(subject, photos)
        boxes = self.boxes[photos].where(subject[:, None], scraps)
        side = self.masks.shape[-1] // factor
        colour = (
            functional.interpolate(
                self.photos.pixels[photos].cpu(), side, mode="bilinear", antialias=True
            ).to(boxes.device)
            / 255
        )
        cut = functional.interpolate(self.masks[outlined, None], side, mode="nearest-exact") / 255
        # Scraps have ragged edges, and some subjects keep such a patch of their surroundings,
        # so that an edge is no sign of a subject.
        steps = (torch.arange(side, device=boxes.device) + 0.5) / side
        reach = (steps - geometry.centres(boxes)[..., None]) / geometry.extents(boxes)[..., None]
        reach = reach[:, :1, None].hypot(reach[:, 1:, :, None])
        ragged = functional.interpolate(torch.randn_like(cut[..., :7, :7]), side, mode="bilinear")
        patch = ((0.45 - reach + 0.07 * ragged) * 12 + 0.5).clamp(0, 1) * (reach < 0.55)
        kept = chance(subject, 0.3) | ~subject
        alpha = (cut * subject.view(-1, 1, 1, 1)).maximum(patch * kept.view(-1, 1, 1, 1))

        # Frames of any shape are stretched to the finder's square, and so are their subjects.
        pixels = geometry.extents(boxes) * self.photos.sizes[photos]
        stretch = log_uniform(subject, 0.65, 1.2)
        shape = pixels / pixels.amax(1, keepdim=True) * torch.stack([stretch, 1 / stretch], 1)
        span = log_uniform(subject, low, high) / (PATCH * high)
        extent = geometry.extents(boxes) / (shape * span[:, None])
        angle = torch.randn_like(span) * (0.1 + 0.6 * chance(subject, 0.3))
        windows = geometry.around(geometry.centres(boxes), extent)
        views = Views(windows, angle, self._mirrored(subject))
        patches = views.render(torch.cat([colour, alpha], 1), round(PATCH * high * size), "zeros")
        shade = log_uniform(subject, 0.25, 1).where(chance(subject, 0.3), 1).view(-1, 1, 1, 1)
        patches[:, :3] = spoil.relit(patches[:, :3], 2) * shade
        return patches, views.place_boxes(boxes)


def _paste(picture: Tensor, owners: Tensor, patch: Tensor, corner: list[int], layer: int) -> None:
    (x, y), size, side = corner, picture.shape[-1], patch.shape[-1]
    patch = patch[:, max(-y, 0) : size - y, max(-x, 0) : size - x]
    down, across = slice(max(y, 0), y + side), slice(max(x, 0), x + side)
    picture[:, down, across].lerp_(patch[:3], patch[3:])
    owners[down, across].masked_fill_(patch[3] > 0.5, layer)
