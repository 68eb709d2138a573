"""Distillation: a finished run teaches the fine-tuning of another."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from .files import InputError, save
from .manifest import Manifest
from .network import label_logits
from .tables import Cases

LESSON = "lesson.pt"
TEMPERATURE = 4.0  # softens both label distributions, to show which labels look alike
FEATURE_WEIGHT = 8.0  # brings a cosine distance to about the size of the other losses


def save_lesson(
    run: Path, manifest: Manifest, cases: Cases, features: Tensor, predicted: Tensor
) -> None:
    """Keeps a run's view of its training images, so that a student never has to run it."""
    save((_subject(manifest, cases), features.cpu(), predicted.cpu()), run / LESSON)


class Teacher(nn.Module):
    """Its one trained part maps the student's features to the teacher's, and is then dropped."""

    def __init__(self, run: Path, manifest: Manifest, cases: Cases, width: int) -> None:
        super().__init__()
        device = cases.labels.device
        subject, features, self.predicted = torch.load(run / LESSON, map_location=device)
        if subject != _subject(manifest, cases):
            raise InputError(f"{run}: the teacher was trained on other images or labels")
        self.features = features - features.mean(0)
        self.regression = not manifest.labels
        self.projection = nn.Linear(width, features.shape[1], device=device)

    def loss(self, cases: Tensor, features: Tensor, predicted: Tensor | None) -> Tensor:
        """The distance from the teacher's features, and from its label if the student has one."""
        cosine = functional.cosine_similarity(self.projection(features), self.features[cases])
        loss = FEATURE_WEIGHT * (1 - cosine.mean())
        if predicted is None:
            return loss
        if self.regression:
            return loss + functional.mse_loss(predicted, self.predicted[cases])
        student, teacher = (
            (label_logits(logits) / TEMPERATURE).log_softmax(1)
            for logits in (predicted, self.predicted[cases])
        )
        divergence = functional.kl_div(student, teacher, reduction="batchmean", log_target=True)
        return loss + TEMPERATURE**2 * divergence


def _subject(manifest: Manifest, cases: Cases) -> tuple[list[str], list[str]]:
    return list(manifest.labels), [str(image.resolve()) for image in cases.images]
