"""How well a linear probe finds the concepts in models that were never told them: Table 2.

The self-explaining network is that of Alvarez-Melis and Jaakkola (2018), on frozen features.
"""

from collections import defaultdict
from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..recipe.config import Schedule
from ..recipe.loop import Loop
from ..recipe.tables import Cases
from .trials import Trials, print_table, summary

HIDDEN, RELEVANCE_HIDDEN, DROPOUT = 512, 64, 0.3
SPARSITY, STABILITY = 0.01, 1e-4  # in the loss, beside the label and the reconstruction
PROBE = Schedule(rate=0.01)


class SelfExplaining(nn.Module):
    """f(x) = θ(x)ᵀh(x): units h that it invents, and the relevance θ of each to each label."""

    def __init__(self, width: int, units: int, labels: int) -> None:
        super().__init__()
        self.hidden = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(width, HIDDEN), nn.ReLU())
        self.units = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(HIDDEN, units))
        self.decoder = nn.Sequential(nn.Linear(units, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, width))
        self.relevance = nn.Sequential(
            nn.Linear(width, RELEVANCE_HIDDEN),
            nn.ReLU(),
            nn.Linear(RELEVANCE_HIDDEN, units * labels),
            nn.Unflatten(1, (units, labels)),
        )

    def forward(self, x: Tensor) -> Tensor:
        return weigh(self.units(self.hidden(x)), self.relevance(x))

    def loss(self, x: Tensor, labels: Tensor) -> Tensor:
        h, theta = self.units(self.hidden(x)), self.relevance(x.requires_grad_())
        loss: Tensor = (
            functional.cross_entropy(weigh(h, theta), labels)
            + functional.mse_loss(self.decoder(h), x.detach())
            + SPARSITY * h.abs().mean()
            + STABILITY * instability(x, h, theta)
        )
        return loss


def weigh(h: Tensor, theta: Tensor) -> Tensor:
    return torch.einsum("nu,nul->nl", h, theta)


def instability(x: Tensor, h: Tensor, theta: Tensor) -> Tensor:
    """An unbiased estimate of ‖∇f - θᵀ∇h‖², which is ‖hᵀ∇θ‖², from one random mix of labels.

    The whole Jacobian would need a backward pass for each label.
    """
    mix = torch.randn_like(theta[:, 0])
    (slope,) = torch.autograd.grad(theta, x, h[:, :, None] * mix[:, None], create_graph=True)
    return slope.square().sum(1).mean()


def fit_senn(trials: Trials, loop: Loop, x: Tensor, labels: Tensor) -> SelfExplaining:
    torch.manual_seed(loop.seed)
    sizes = x.shape[1], len(trials.manifest.concepts), len(trials.manifest.labels)
    senn = SelfExplaining(*sizes).to(x.device)

    def losses(_: int, batches: list[Tensor]) -> Iterator[Tensor]:
        return (senn.loss(x[batch], labels[batch]) for batch in batches)

    loop.depends_on(x, labels, SPARSITY, STABILITY)
    loop.fit("senn", senn, trials.config.concepts, losses)
    return senn


def probe_error(loop: Loop, layer: list[Tensor], splits: list[Cases]) -> float:
    """Both lists have the training cases and then the test's."""
    train, test = ((x - layer[0].mean(0)) / layer[0].std(0).clamp_min(1e-3) for x in layer)
    answers = splits[0].answers
    torch.manual_seed(loop.seed)
    probe = nn.Linear(train.shape[1], answers.shape[1]).to(train.device)

    def losses(_: int, batches: list[Tensor]) -> Iterator[Tensor]:
        for batch in batches:
            known = ~answers[batch].isnan()
            logits, truth = probe(train[batch])[known], answers[batch][known]
            yield functional.binary_cross_entropy_with_logits(logits, truth)

    loop.depends_on(train, answers)
    loop.fit("probe", probe, PROBE, losses)
    return float(((probe(test) > 0).float() - splits[1].answers).abs().nanmean())


def run(trials: Trials) -> None:
    train, test = splits = [trials.cases("train"), trials.cases("test")]
    errors = defaultdict(list)
    for seed in trials.seeds:
        standard = trials.train("standard", seed, train)
        plain, features = standard.network, [standard.views[0], trials.features(standard, test)]
        x = [(each - plain.centre) / plain.spread for each in features]
        loop = Loop(trials.folders.run / "checkpoints", seed, len(train.images))
        senn = fit_senn(trials, loop, x[0], train.labels)
        wrong = float((senn(x[1]).argmax(1) != test.labels).float().mean())
        models = {
            "standard": (trials.errors(standard, test)[0], plain.neck, plain.concept_layer),
            "SENN": (wrong, senn.hidden, senn.units),
        }
        for name, (task, to_hidden, to_units) in models.items():
            hidden = [to_hidden(each) for each in x]
            layers = [to_units(each) for each in hidden], hidden
            errors[name].append((task, *(probe_error(loop, layer, splits) for layer in layers)))
    rows = [[name, *map(summary, zip(*own, strict=True))] for name, own in errors.items()]
    print_table(["Model", "Task error", "Probe on its units", "Probe on its hidden layer"], rows)
