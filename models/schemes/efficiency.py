"""Task error against the share of the training photos that is used: Figure 2, right."""

from dataclasses import replace

import torch

from ..recipe.config import Config, Layers, SchemeName
from ..recipe.tables import Cases
from .trials import Trials, print_table, summary

SHARES = 0.2, 0.4, 0.6, 0.8, 1.0
COMPARED: tuple[SchemeName, ...] = (
    "independent",
    "sequential",
    "joint",
    "joint-sigmoid",
    "standard",
    "no-bottleneck",
    "multitask",
)


def sample(cases: Cases, share: float, seed: int) -> Cases:
    """That share of each label's cases. A smaller share lies within a larger one."""
    order = torch.randperm(len(cases.labels), generator=torch.Generator().manual_seed(seed))
    labels = cases.labels.cpu()
    groups = (order[labels[order] == label].tolist() for label in labels.unique())
    kept = sorted(i for own in groups for i in own[: max(1, round(share * len(own)))])
    return Cases(
        [cases.rows[i] for i in kept],
        [cases.images[i] for i in kept],
        cases.answers[kept],
        cases.labels[kept],
    )


def with_as_many_steps(config: Config, share: float) -> Config:
    """So that a small sample does badly for being small, and not for being trained less."""

    def longer(layers: Layers) -> Layers:
        return replace(layers, epochs=round(layers.epochs / share))

    return replace(config, concepts=longer(config.concepts), head=longer(config.head))


def run(trials: Trials) -> None:
    train, test = trials.cases("train"), trials.cases("test")

    def error(scheme: SchemeName, share: float, seed: int) -> float:
        own = replace(trials, config=with_as_many_steps(trials.config, share))
        return own.errors(own.train(scheme, seed, sample(train, share, seed)), test)[0]

    rows = [
        [scheme, *(summary([error(scheme, x, seed) for seed in trials.seeds]) for x in SHARES)]
        for scheme in COMPARED
    ]
    print_table(["Scheme", *(f"{share:.0%}" for share in SHARES)], rows)
