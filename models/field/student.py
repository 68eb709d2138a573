"""A reader with the layers that it needs only to learn, and its loss."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..recipe.manifest import Manifest
from .config import Reading
from .geometry import cells, uniform
from .lessons import Truths
from .reader import Reader, Sight

LOGIT_NOISE = 0.1  # keeps the head from leaning on differences that int8 would lose
DROPPED_SHARE = 0.35  # the most questions that the head must do without, as when they are answered
TEMPERATURE = 2.0  # softens the teacher's labels, to show which look alike
ANSWER_SHARE = 0.2  # of the concept loss is from people's answers, where there is a teacher
FEATURE_WEIGHT = 5.0
OTHERS_WEIGHT = 8.0  # of a view with no subject, since those are few
SPREAD = 0.5  # cells: of the heat about a part


def _mean(losses: Tensor, counted: Tensor) -> Tensor:
    return (losses * counted).sum() / counted.sum().clamp_min(1)


def _binary(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")


class Opinions(NamedTuple):
    """What a reader makes of the plain view of each photo, for another to learn from."""

    features: Tensor  # less their mean
    concepts: Tensor  # probabilities
    labels: Tensor  # probabilities, softened

    def of(self, truths: Truths) -> "Opinions":
        own, other = truths.photos.unbind(1)
        return Opinions(*(each[own].lerp(each[other], truths.blend[:, None]) for each in self))


class Student(nn.Module):
    """`head` names a label from concepts alone.

    `shortcut` names it from the features, which speeds learning.
    `recall` recovers the teacher's features from the concepts, so that these also tell apart
    labels that are not in the table. `imitate` recovers them from the features.
    """

    question: Tensor  # for each concept, the index of its question

    def __init__(self, reader: Reader, manifest: Manifest, labels: int, taught: int) -> None:
        super().__init__()
        self.reader = reader
        owners = [index for index, q in enumerate(manifest.questions) for _ in q.concepts]
        self.register_buffer("question", torch.tensor(owners))
        self.head = nn.Linear(len(owners), labels)
        self.shortcut = nn.Linear(reader.width, labels)
        self.recall = nn.Linear(len(owners), taught)
        self.imitate = nn.Linear(reader.width, taught)

    def opinions(self, sight: Sight) -> Opinions:
        named = (self.head(self.reader.seen(sight)) + self.shortcut(sight.features)) / 2
        return Opinions(
            sight.features - sight.features.mean(0),
            (sight.departures + self.reader.usual).sigmoid(),
            (named / TEMPERATURE).softmax(1),
        )

    def loss(
        self, truths: Truths, sight: Sight, teacher: Opinions | None, config: Reading
    ) -> Tensor:
        known = truths.subject & (truths.blend == 0)
        # With no teacher, nothing holds the concepts of unanswered photos true against the head.
        seen = self.reader.seen(sight) if teacher else self.reader.seen(sight).detach()
        noisy = seen + LOGIT_NOISE * torch.randn_like(seen)
        share = uniform(seen, -DROPPED_SHARE, DROPPED_SHARE)[:, None]
        routes = (
            self.head(noisy * (torch.rand_like(seen)[:, self.question] > share)),
            self.shortcut(self.reader.dropout(sight.features)),
        )

        def naming(targets: Tensor, temperature: float, counted: Tensor) -> Tensor:
            first, second = (
                functional.cross_entropy(route / temperature, targets, reduction="none")
                for route in routes
            )
            return temperature**2 * _mean(first + second, counted) / 2

        label = naming(truths.labels, 1, known)
        logits = sight.departures + self.reader.usual
        in_view = (~truths.points[:, :, 0].isnan()).float() @ self.reader.owner
        told = ~truths.targets.isnan() * (0.3 + 0.7 * in_view)
        concept = _mean((_binary(logits, truths.targets.nan_to_num()) * told).sum(1), known)
        verdicts = _binary(sight.subject, truths.subject.float())
        loss = (verdicts * torch.where(truths.subject, 1, OTHERS_WEIGHT)).mean() + _parts(
            truths, sight
        )
        if not teacher:
            return loss + label + config.concept_weight * concept

        taught = teacher.of(truths)
        label = 0.2 * label + naming(taught.labels, TEMPERATURE, truths.subject)
        guessed = _mean(_binary(logits, taught.concepts).sum(1), truths.subject)
        concept = guessed.lerp(concept, ANSWER_SHARE)
        copies = torch.stack([self.recall(noisy), self.imitate(sight.features)])
        unlike = 1 - functional.cosine_similarity(copies, taught.features, 2)
        recall = _mean(unlike.sum(0), truths.subject)
        return loss + label + config.concept_weight * concept + FEATURE_WEIGHT * recall


def _parts(truths: Truths, sight: Sight) -> Tensor:
    """Whether each part is visible, in which cell, and where from there."""
    marked = (truths.marked & truths.subject & (truths.blend == 0))[:, None].expand_as(
        sight.visible
    )
    visible = ~truths.points[:, :, 0].isnan()
    side = round(sight.heat.shape[2] ** 0.5)
    points = truths.points.nan_to_num()[..., None]
    distances = (points - cells(side, points.device).T).square().sum(2) * side**2
    heat = (-distances / (2 * SPREAD**2)).softmax(2)
    cell = -(heat * sight.heat.log_softmax(2)).sum(2)
    miss = (heat * (sight.places - points).abs().sum(2)).sum(2) * side
    shown = _mean(_binary(sight.visible, visible.float()), marked)
    return 3 * shown + _mean(cell + miss, marked & visible)
