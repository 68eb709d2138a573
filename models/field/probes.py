"""Two probes on a finished reader's features: whether there is a subject, and how poor it is."""

import torch
from torch import Tensor

from ..recipe.features import Machine
from . import geometry, spoil
from .geometry import Views
from .learn import halved
from .lessons import Lessons
from .reader import Reader

VIEWS_A_FEATURE = 6
VIEWS_OF_EACH_OTHER = 4
PAIRS = 768  # of a plain view and a distant one
SHRINKAGE = 0.1
BATCH = 32


def _features(reader: Reader, pictures: Tensor, machine: Machine) -> Tensor:
    with halved(machine):
        found: Tensor = reader(pictures).features
    return found


def _direction(samples: Tensor, difference: Tensor) -> Tensor:
    """Fisher's discriminant, by the samples' spread."""
    spread = samples.T.cov()
    spread.diagonal().add_(SHRINKAGE * spread.diagonal().mean())
    direction: Tensor = torch.linalg.solve(spread, difference)
    return direction


@torch.no_grad()
def fit_verdict(reader: Reader, lessons: Lessons, machine: Machine) -> None:
    """Makes it count standard deviations from the mean subject, down toward the other things.

    Those are too few and too various for a boundary to be learnt about them.
    """

    def of_subjects() -> Tensor:
        pictures, truths = lessons.draw(BATCH, reader.size)
        return _features(reader, pictures, machine)[truths.subject & (truths.blend == 0)]

    def of_others(photos: Tensor) -> Tensor:
        views = Views(geometry.anywhere(photos, 0.5))
        pictures = views.render(lessons.photos.pixels[photos] / 255, reader.size)
        return _features(reader, pictures, machine)

    torch.manual_seed(lessons.config.seed)
    subjects = torch.cat(
        [of_subjects() for _ in range(VIEWS_A_FEATURE * reader.width // BATCH + 1)]
    )
    others = torch.cat(
        list(map(of_others, lessons.others.repeat(VIEWS_OF_EACH_OTHER).split(BATCH)))
    )
    direction = _direction(subjects, subjects.mean(0) - others.mean(0))
    scores = subjects @ direction
    reader.whole.weight[-1] = direction / scores.std()
    reader.whole.bias[-1] = -scores.mean() / scores.std()


@torch.no_grad()
def fit_poorness(reader: Reader, lessons: Lessons, machine: Machine) -> None:
    """Makes it the logit that a picture is of a distant subject."""
    torch.manual_seed(lessons.config.seed)
    pairs = []
    for photos in torch.multinomial(lessons.weights, PAIRS, replacement=True).split(8):
        pictures, _ = lessons.as_taken(photos, reader.size)
        both = torch.cat([pictures, spoil.distant(pictures)])
        pairs.append(_features(reader, both, machine).unflatten(0, (2, -1)))
    features = torch.cat(pairs, 1)
    plain, distant = means = features.mean(1)
    direction = _direction((features - means[:, None]).flatten(0, 1), distant - plain)
    reader.poorness.copy_(direction)
    reader.poorness_bias.fill_(-direction @ means.mean(0))
