"""What radiologists say of a few hundred films corrects the findings, and teaches the head."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..recipe.files import InputError
from ..recipe.tables import Cases

FOLDS = 10
DRAWS = 8  # of the questions that each reader was asked


@dataclass(frozen=True)
class Panel:
    """A majority's word on each film, and single readers' own, a row for each."""

    majority: Cases
    readers: Cases

    @property
    def films(self) -> Tensor:
        """The place among the majority's films of each reader's row."""
        places = {image: place for place, image in enumerate(self.majority.images)}
        for image in set(self.readers.images) - set(places):
            raise InputError(f"{image}: a reader answered for it, but the majority did not")
        return torch.tensor([places[image] for image in self.readers.images])

    def agreed(self, majority: Tensor, readers: Tensor) -> Tensor:
        """The share who say yes. The majority counts as two readers."""
        said = (2 * majority.nan_to_num()).index_add(0, self.films, readers.nan_to_num())
        asked = (2.0 * ~majority.isnan()).index_add(0, self.films, 1.0 * ~readers.isnan())
        return said / asked.clamp_min(1)


@torch.enable_grad()
def minimise(parameters: Iterable[Tensor], loss: Callable[[], Tensor]) -> None:
    free = [parameter.requires_grad_() for parameter in parameters]
    optimiser = torch.optim.LBFGS(free, max_iter=300, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimiser.zero_grad()
        value = loss()
        value.backward()
        return value

    optimiser.step(step)
    for parameter in free:
        parameter.requires_grad_(False)


def surprise(logits: Tensor, truth: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, truth, reduction="sum")


def linear(weight: Tensor, bias: Tensor) -> nn.Linear:
    layer = nn.Linear(weight.shape[1], weight.shape[0]).requires_grad_(False)
    layer.weight.copy_(weight)
    layer.bias.copy_(bias)
    return layer


def fit_revision(inputs: Tensor, findings: Tensor, ridge: float) -> nn.Linear:
    """`inputs` are the logits and then the features. Where films say little, a logit stays."""
    count = findings.shape[1]
    mean, std = inputs.mean(0), inputs.std(0).clamp_min(1e-3)
    scaled, logits = (inputs - mean) / std, inputs[:, :count]
    weight, slope, bias = torch.zeros(count, len(mean)), torch.ones(count), torch.zeros(count)

    def loss() -> Tensor:
        revised = slope * logits + scaled @ weight.T + bias
        doubt = ridge * weight.square().sum() + 4 * (slope - 1).square().sum()
        return surprise(revised, findings) + doubt + 0.2 * bias.square().sum()

    minimise([weight, slope, bias], loss)
    own = functional.pad(slope.diag(), (0, len(mean) - count))
    return linear(weight / std + own, bias - (weight / std) @ mean)


def held_out(inputs: Tensor, findings: Tensor, groups: Tensor, ridge: float) -> Tensor:
    """Each film's revised logits, by a revision that has seen no film of its group."""
    logits = torch.zeros_like(findings)
    for fold in range(FOLDS):
        out = groups % FOLDS == fold
        logits[out] = fit_revision(inputs[~out], findings[~out], ridge)(inputs[out])
    return logits


def told(logits: Tensor, answers: Tensor) -> Tensor:
    """The inputs of a head on logits and answers."""
    return torch.stack([logits, answers == 0, answers == 1], 2).flatten(1)


def fit_head(logits: Tensor, labels: Tensor, answers: Tensor, ridge: float) -> nn.Linear:
    """A row for each reader and film. No finding, seen or affirmed, can count towards normal.

    The findings share most of each weight, since some are hardly ever answered yes.
    """
    draws = torch.Generator().manual_seed(0)
    rates = torch.linspace(0, 1, DRAWS).repeat_interleave(len(logits))[:, None]
    asked = torch.rand(len(rates), logits.shape[1], generator=draws) < rates
    inputs = told(logits.repeat(DRAWS, 1), answers.repeat(DRAWS, 1).where(asked, torch.nan))
    shared, own, bias = torch.tensor([-2.0, -2, 1]), torch.zeros(logits.shape[1], 3), torch.zeros(1)

    def weight() -> Tensor:
        return ((shared + own).exp() * torch.tensor([1, -1, 1])).flatten()[None]

    def loss() -> Tensor:
        wrong = surprise((inputs @ weight().T + bias)[:, 0], labels.repeat(DRAWS)) / DRAWS
        return wrong + ridge * own.square().sum()

    minimise([shared, own, bias], loss)
    return linear(weight(), bias)
