"""Fitting the gate, which tells a true film from any other picture."""

import random
from pathlib import Path

import torch
from torch import Tensor

from . import views
from .network import Gate
from .readers import linear, minimise, surprise
from .training import BATCH, Bank

HELD_OUT = 4  # One in so many true films sets the limits, and takes no other part.
RIDGE = 10.0
SHRINKAGE = 0.1
LENIENCY = 2.0  # Another detector's films lie further out than any of these do.


def features_of(early: Tensor) -> Tensor:
    return torch.cat([Gate.features(batch) for batch in early.split(BATCH)])


def fit_judge(true: Tensor, wrong: Tensor, check: Tensor, refused: float) -> torch.nn.Linear:
    inputs = torch.cat([true, wrong])
    mean, std = inputs.mean(0), inputs.std(0).clamp_min(1e-3)
    scaled, truth = (inputs - mean) / std, (torch.arange(len(inputs)) < len(true)).float()
    weight, bias = torch.zeros(len(mean)), torch.zeros(1)
    minimise(
        [weight, bias],
        lambda: surprise(scaled @ weight + bias, truth) + RIDGE * weight.square().sum(),
    )
    weight, bias = weight / std, bias - (weight / std) @ mean
    return linear(weight[None], bias - (check @ weight + bias).quantile(refused).clamp_max(0))


def fit_whitening(true: Tensor, check: Tensor, refused: float) -> torch.nn.Linear:
    """After it, a true film lies within a distance of 1 from 0."""
    mean, scatter = true.mean(0), true.T.double().cov()
    scatter += SHRINKAGE * scatter.diag().mean() * torch.eye(len(mean))
    weight = torch.linalg.cholesky(scatter).inverse().float()
    distances = ((check - mean) @ weight.T).square().sum(1)
    weight /= (LENIENCY * distances.quantile(1 - refused)).sqrt()
    return linear(weight, -weight @ mean)


@torch.no_grad()
def fit_gate(bank: Bank, films: list[Path], photos: list[Path]) -> None:
    config, gate = bank.config, bank.network.gate
    seen = [bank.plain(films), *(bank.varied(films, v)[0] for v in range(1, config.views))]
    true = torch.stack([features_of(early) for early in seen], 1)
    held = torch.arange(len(films)) % HELD_OUT == 0
    fitted, check = true[~held].flatten(0, 1), true[held].flatten(0, 1)
    rng, count = random.Random(config.seed), config.wrong_pictures
    pictures = (views.wrong(films, photos, rng) for _ in range(count))
    wrong = features_of(bank.of(f"wrong-{count}", films + photos, pictures, count))
    gate.judge = fit_judge(fitted, wrong, check, config.refused)
    summary = slice(gate.whiten.in_features)
    gate.whiten = fit_whitening(fitted[:, summary], check[:, summary], config.refused)
