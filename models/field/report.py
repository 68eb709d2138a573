"""Measures a reader on views through the true boxes."""

import torch
from torch import Tensor
from torch.nn import functional

from ..recipe.features import Machine
from ..recipe.metrics import auc
from . import geometry
from .learn import halved
from .lessons import Lessons
from .reader import Reader, Sight, joined
from .reading import Trained

FEW_PIXELS = 28  # the side of a distant subject


@torch.no_grad()
def look(reader: Reader, lessons: Lessons, machine: Machine, pixels: int | None = None) -> Sight:
    """At every photo, perhaps reduced to a side of `pixels`."""
    sights = []
    for photos in torch.arange(len(lessons.photos), device=machine.device).split(64):
        pictures = lessons.plain(photos).render(lessons.photos.pixels[photos] / 255, reader.size)
        for side in (pixels, reader.size) if pixels else ():
            pictures = functional.interpolate(pictures, side, mode="bicubic", antialias=True)
        with halved(machine):
            sights.append(reader(pictures))
    return joined(sights)


def measure(trained: Trained, lessons: Lessons, machine: Machine) -> dict[str, float]:
    student, reader = trained.student, trained.student.reader
    sight, subjects = look(reader, lessons, machine), lessons.subjects

    def accuracy(logits: Tensor) -> Tensor:
        return (logits.argmax(1) == lessons.labels)[subjects].float().mean()

    def mean_auc(scores: Tensor, truths: Tensor) -> Tensor:
        pairs = zip(scores.T, truths.T, strict=True)
        return torch.stack([auc(x[~y.isnan()], y[~y.isnan()] == 1) for x, y in pairs]).nanmean()

    everyone = torch.arange(len(subjects), device=subjects.device)
    views, marked = lessons.plain(everyone), lessons.marked
    points = lessons.part_points(views.place(lessons.points))
    pixels = views.extent * lessons.photos.sizes
    reach = (geometry.extents(lessons.boxes) * lessons.photos.sizes).amax(1, keepdim=True) / 10
    near = ((sight.where() - points) * pixels[:, None]).norm(dim=2) <= reach
    visible = ~points[:, :, 0].isnan()
    named = len(trained.manifest.labels)
    distant = look(reader, lessons, machine, FEW_PIXELS)
    verdicts = sight.subject + trained.config.leniency
    metrics = {
        "accuracy": accuracy(student.head(reader.seen(sight))[:, :named]),
        "accuracy_among_all": accuracy(student.head(reader.seen(sight))),
        "accuracy_if_distant": accuracy(student.head(reader.seen(distant))[:, :named]),
        "concept_auc": mean_auc(reader.seen(sight), lessons.answers),
        "parts_near": near[:, 1:][visible[:, 1:]].float().mean(),
        "visibility_auc": mean_auc(sight.visible[marked], visible[marked].float()),
        "subjects_refused": (verdicts[subjects] < 0).float().mean(),
        "others_passed": (verdicts[~subjects] >= 0).float().mean(),
    }
    return {name: round(value.item(), 4) for name, value in metrics.items() if value.isfinite()}
