"""How good a trained network is, by PyTorch alone. `hunch eval` measures the converted model."""

import torch
from torch import Tensor

from .manifest import Manifest
from .network import Network, label_logits
from .tables import Cases


def measure(
    network: Network, manifest: Manifest, cases: Cases, features: Tensor, has_concepts: bool
) -> dict[str, float]:
    outputs, predicted = network(features)
    if manifest.labels:
        right = label_logits(predicted).argmax(1) == cases.labels
        metrics = {"accuracy": right.float().mean()}
        if len(manifest.labels) == 2:
            metrics["auc"] = auc(predicted[:, 0], cases.labels == 1)
    else:
        metrics = {"rmse": (predicted[:, 0] - cases.labels).square().mean().sqrt()}
    if has_concepts:
        metrics |= _concept_errors(network, manifest, outputs, cases.answers)
    return {name: value.item() for name, value in metrics.items() if value.isfinite()}


def auc(scores: Tensor, positive: Tensor) -> Tensor:
    """The chance that a positive case scores above a negative one, with ties counting half."""
    negatives = scores[~positive].sort().values
    below = torch.searchsorted(negatives, scores[positive])
    not_above = torch.searchsorted(negatives, scores[positive], right=True)
    return (below + not_above).float().mean() / (2 * len(negatives))


def _concept_errors(
    network: Network, manifest: Manifest, outputs: Tensor, answers: Tensor
) -> dict[str, Tensor]:
    """The share of binary concepts that are wrong, and the RMSE of grades in levels."""
    bottleneck = network.bottleneck
    guesses = (outputs > 0).float()
    for choice in bottleneck.choices:
        guesses[:, choice] = outputs[:, choice] == outputs[:, choice].amax(1, keepdim=True)
    wrong = (guesses - answers).abs()
    wrong[:, bottleneck.grades] = torch.nan
    spreads = outputs.new_tensor([q.std for q in manifest.questions if q.kind == "grade"])
    misses = (outputs - answers)[:, bottleneck.grades] * spreads
    return {"concept_error": wrong.nanmean(), "concept_rmse": misses.square().nanmean().sqrt()}
