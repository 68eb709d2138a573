"""Koh et al.'s ways to train a bottleneck, and their baselines, as sequences of stages."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from torch import Tensor

from .config import Config, SchemeName
from .network import HeadInput, Network, label_loss


class Batch(NamedTuple):
    features: Tensor
    answers: Tensor
    labels: Tensor


def _concepts(network: Network, batch: Batch, config: Config) -> Tensor:
    """Σⱼ L_Cj(gⱼ(x), cⱼ)"""
    outputs = network.concept_layer(network.hidden(batch.features))
    return network.bottleneck.loss(outputs, batch.answers)


def _label_from_answers(network: Network, batch: Batch, config: Config) -> Tensor:
    """L_Y(f(c), y). Where a person could not tell, the head gets the prediction, as in use."""
    inputs = batch.answers
    if inputs.isnan().any():
        predicted = network.bottleneck.probabilities(network(batch.features)[0])
        inputs = predicted.where(inputs.isnan(), inputs)
    return label_loss(network.head(inputs), batch.labels)


def _label(network: Network, batch: Batch, config: Config) -> Tensor:
    """L_Y(f(g(x)), y)"""
    predicted = network(batch.features, batch.answers, config.answer_rate)[1]
    return label_loss(predicted, batch.labels)


def _label_and_concepts(network: Network, batch: Batch, config: Config) -> Tensor:
    """L_Y(f(g(x)), y) + λ Σⱼ L_Cj(gⱼ(x), cⱼ)"""
    outputs, predicted = network(batch.features, batch.answers, config.answer_rate)
    concepts = network.bottleneck.loss(outputs, batch.answers)
    return label_loss(predicted, batch.labels) + config.concept_weight * concepts


@dataclass(frozen=True)
class Stage:
    name: str
    loss: Callable[[Network, Batch, Config], Tensor]
    parts: tuple[Literal["neck", "concept_layer", "head"], ...]  # the rest stay as they are


@dataclass(frozen=True)
class Scheme:
    head_input: HeadInput
    stages: tuple[Stage, ...]  # fine-tuning continues the first, with the backbone added
    bottleneck: bool  # whether the label depends on concepts alone, so that Hunch can run it


CONCEPTS = Stage("concepts", _concepts, ("neck", "concept_layer"))
JOINT = Stage("joint", _label_and_concepts, ("neck", "concept_layer", "head"))
LABEL = Stage("label", _label, ("neck", "concept_layer", "head"))

SCHEMES: dict[SchemeName, Scheme] = {
    "independent": Scheme(
        "probabilities", (CONCEPTS, Stage("head", _label_from_answers, ("head",))), True
    ),
    "sequential": Scheme("logits", (CONCEPTS, Stage("head", _label, ("head",))), True),
    "sequential-sigmoid": Scheme(
        "probabilities", (CONCEPTS, Stage("head", _label, ("head",))), True
    ),
    "joint": Scheme("logits", (JOINT,), True),
    "joint-sigmoid": Scheme("probabilities", (JOINT,), True),
    "standard": Scheme("logits", (LABEL,), False),
    "no-bottleneck": Scheme("hidden", (LABEL,), False),
    "multitask": Scheme("hidden", (JOINT,), False),
    "probe": Scheme("hidden", (LABEL, Stage("probe", _concepts, ("concept_layer",))), False),
}
