"""Random views of labelled photos, with all that is known of each, for the reader to learn from."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from ..recipe.manifest import Manifest
from . import geometry, spoil
from .config import Reading
from .geometry import Views, chance, log_uniform, uniform
from .photos import Photos

OTHERS_SHARE = 0.05  # of the views are of photos of other things,
BESIDE_SHARE = 0.03  # and these of the background beside a subject
COVERED_SHARE = 0.25
RATE_SHARE = 0.3  # of a concept's target is its label's rate, since one answer is noisy


class Truths(NamedTuple):
    """What is known of some pictures."""

    photos: Tensor  # pictures x 2: the photo that each shows, and another that is blended in
    blend: Tensor  # the other's share. The labels, targets and points hold only where it is 0
    subject: Tensor  # whether it shows one
    labels: Tensor
    targets: Tensor  # pictures x concepts, NaN where nobody could tell
    marked: Tensor  # whether its parts are known
    points: Tensor  # pictures x parts x 2, NaN where hidden

    def of(self, some: Tensor) -> "Truths":
        return Truths(*(each[some] for each in self))


def point_names(config: Reading) -> list[str]:
    return sorted({point for part in config.parts for point in part.points})


class Lessons:
    def __init__(
        self, photos: Photos, manifest: Manifest, config: Reading, labels: list[str]
    ) -> None:
        self.photos, self.config = photos, config
        device = photos.pixels.device
        index = {label: number for number, label in enumerate(labels)}
        numbers = [index.get(row["label"], 0) for row in photos.rows.values()]
        self.labels, self.subjects = torch.tensor(numbers, device=device), photos.subjects()
        self.others = (~self.subjects).nonzero()[:, 0]
        self.answers = photos.numbers(manifest.concepts)
        boxes = photos.boxes()
        self.marked = ~boxes.isnan().any(1)
        self.boxes = boxes.where(self.marked[:, None], boxes.new_tensor(geometry.WHOLE))
        names = point_names(config)
        self.points = torch.cat([geometry.centres(boxes)[:, None], photos.points(names)], 1)
        self.parts = [[0]] + [[1 + names.index(p) for p in part.points] for part in config.parts]

        members = functional.one_hot(self.labels, len(labels)).float() * self.subjects[:, None]
        yes, told = self.answers.nan_to_num(), (~self.answers.isnan()).float()
        self.usual = (yes.sum(0) + 1) / (told.sum(0) + 2)
        self.rates = (members.T @ yes + self.usual) / (members.T @ told + 1)
        # A label with four times the photos is drawn twice as often.
        self.weights = members @ members.sum(0).clamp_min(1).rsqrt()

    def part_points(self, points: Tensor) -> Tensor:
        """From every point, NaN where hidden, to the first visible one of each part."""
        places = []
        for first, *later in self.parts:
            places.append(points[:, first])
            for point in later:
                places[-1] = points[:, point].where(places[-1].isnan(), places[-1])
        return torch.stack(places, 1)

    def plain(self, photos: Tensor) -> Views:
        """The views that the engine would cut out, if the finder gave the true boxes."""
        return Views(geometry.frames(self.boxes[photos], self.photos.sizes[photos]))

    def as_taken(self, photos: Tensor, size: int) -> tuple[Tensor, Truths]:
        """The plain views, from 0 to 1."""
        views = self.plain(photos)
        points, blend = views.place(self.points[photos]), torch.zeros_like(self.weights[photos])
        truths = self._truths(photos, blend, self.subjects[photos], points)
        return views.render(self.photos.pixels[photos] / 255, size), truths

    def draw(self, count: int, size: int) -> tuple[Tensor, Truths]:
        """Random views, from 0 to 1."""
        photos = torch.multinomial(self.weights, count, replacement=True)
        others = self.others[torch.randint_like(photos, len(self.others))]
        photos = others.where(chance(photos, OTHERS_SHARE), photos)
        views, subject = self._views(photos)
        pictures = views.render(self.photos.pixels[photos] / 255, size)
        things = Views(geometry.anywhere(others, 0.1)).render(
            self.photos.pixels[others] / 255, size
        )
        covers = spoil.covers(photos, COVERED_SHARE)
        pictures = spoil.relit(spoil.covered(pictures, covers, things), 1)

        points = views.place(self.points[photos])
        hidden = ((covers[:, None, :2] < points) & (points < covers[:, None, 2:])).all(2)
        hidden |= ((points < 0) | (points > 1)).any(2)
        hidden[:, 0] = False
        points = points.masked_fill(hidden[:, :, None], torch.nan)

        blended = chance(photos, self.config.blend_share) & subject & subject.roll(1)
        blend = uniform(photos, 0, 0.5) * blended
        pictures = pictures.lerp(pictures.roll(1, 0), blend.view(-1, 1, 1, 1))
        pictures = spoil.poor(pictures, self.config.poor_share)
        return pictures, self._truths(photos, blend, subject, points)

    def _truths(self, photos: Tensor, blend: Tensor, subject: Tensor, points: Tensor) -> Truths:
        labels, both = self.labels[photos], torch.stack([photos, photos.roll(1)], 1)
        targets = self.answers[photos].lerp(self.rates[labels], RATE_SHARE)
        marked = self.marked[photos]
        return Truths(both, blend, subject, labels, targets, marked, self.part_points(points))

    def _views(self, photos: Tensor) -> tuple[Views, Tensor]:
        """Frames about boxes as loose as a finder's, and whether each shows a subject."""
        boxes, subject = self.boxes[photos], self.subjects[photos]
        zoom = log_uniform(photos, 0.55, 0.85).where(
            chance(photos, 0.2), log_uniform(photos, 0.8, 1.3)
        )
        extent = geometry.extents(boxes)
        centre = geometry.centres(boxes) + 0.07 * torch.randn_like(extent) * extent
        windows = geometry.frames(
            geometry.around(centre, extent * zoom[:, None]), self.photos.sizes[photos]
        )
        stretch = log_uniform(photos, 0.9, 1.1)
        extent = geometry.extents(windows) * torch.stack([stretch, 1 / stretch], 1)
        windows = geometry.around(geometry.centres(windows), extent)
        windows = windows.where(subject[:, None], geometry.anywhere(photos, 0.3))

        strips = geometry.beside(boxes)
        empty = chance(photos, 2 * BESIDE_SHARE) & (geometry.areas(strips) > 0.3)
        within = geometry.anywhere(photos, 0.5) * geometry.extents(strips).repeat(1, 2)
        windows = (within + strips[:, :2].repeat(1, 2)).where(empty[:, None], windows)
        angle = 0.2 * torch.randn_like(zoom) * chance(photos, 0.5)
        return Views(windows, angle, chance(photos, 0.5 * self.config.mirror)), subject & ~empty
