"""Everything above the backbone: features → hidden layers → concepts → head."""

import copy
from itertools import pairwise
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from .config import Config, Layers
from .manifest import Manifest

HeadInput = Literal["probabilities", "logits", "hidden"]


class Bottleneck(nn.Module):
    """The concept outputs, and what each kind of question makes of its own."""

    logistic: Tensor  # for each concept, whether its probability is the sigmoid of its output
    question: Tensor  # for each concept, the index of its question

    def __init__(self, manifest: Manifest) -> None:
        super().__init__()
        self.choices: list[slice] = []  # the concepts of each `one` question
        self.grades: list[int] = []
        owners: list[int] = []
        for index, question in enumerate(manifest.questions):
            if question.kind == "one":
                self.choices.append(slice(len(owners), len(owners) + len(question.options)))
            elif question.kind == "grade":
                self.grades.append(len(owners))
            owners += [index] * len(question.concepts)
        logistic = [manifest.questions[owner].kind in ("yes_no", "any") for owner in owners]
        self.register_buffer("logistic", torch.tensor(logistic))
        self.register_buffer("question", torch.tensor(owners))

    def probabilities(self, outputs: Tensor) -> Tensor:
        """Sigmoid, or softmax within a `one` question. A grade keeps its value."""
        result = torch.where(self.logistic, outputs.sigmoid(), outputs)
        for choice in self.choices:
            result[:, choice] = outputs[:, choice].softmax(1)
        return result

    def loss(self, outputs: Tensor, answers: Tensor) -> Tensor:
        """Koh et al.'s Σⱼ L_Cj, averaged over cases. "Cannot tell" adds nothing."""
        truth = answers.nan_to_num()
        losses = functional.binary_cross_entropy_with_logits(outputs, truth, reduction="none")
        for choice in self.choices:
            losses[:, choice] = -truth[:, choice] * outputs[:, choice].log_softmax(1)
        losses[:, self.grades] = (outputs - truth)[:, self.grades].square()
        return (losses * ~answers.isnan()).sum(1).mean()

    def answer_at_random(self, inputs: Tensor, answers: Tensor, rate: float) -> Tensor:
        """Replaces whole questions by their answers, in each case at a rate from 0 to `rate`."""
        rates = rate * torch.rand_like(inputs[:, :1])
        asked = torch.rand_like(inputs)[:, self.question] < rates
        return torch.where(asked & ~answers.isnan(), answers, inputs)


class Network(nn.Module):
    centre: Tensor  # features are standardised as (x - centre) / spread
    spread: Tensor  # one for all, since a scale for each would give int8 outlying weights

    def __init__(
        self, manifest: Manifest, config: Config, head_input: HeadInput, features: Tensor
    ) -> None:
        super().__init__()
        self.head_input = head_input
        self.bottleneck = Bottleneck(manifest)
        self.register_buffer("centre", features.mean(0))
        self.register_buffer("spread", (features - self.centre).std().clamp_min(1e-12))
        concepts = len(manifest.concepts)
        layers = _mlp(features.shape[1], config.concepts, concepts)
        self.neck, self.concept_layer = layers[:-1], layers[-1]
        hidden = (features.shape[1], *config.concepts.hidden)[-1]
        inputs = hidden if head_input == "hidden" else concepts
        self.head = _mlp(inputs, config.head, manifest.head_outputs)

    def forward(
        self, features: Tensor, answers: Tensor | None = None, answer_rate: float = 0
    ) -> tuple[Tensor, Tensor]:
        """The concept outputs and the head's output."""
        hidden = self.hidden(features)
        outputs = self.concept_layer(hidden)
        inputs = hidden if self.head_input == "hidden" else outputs
        if self.head_input == "probabilities":
            inputs = self.bottleneck.probabilities(outputs)
        if answers is not None and answer_rate > 0:
            inputs = self.bottleneck.answer_at_random(inputs, answers, answer_rate)
        return outputs, self.head(inputs)

    def hidden(self, features: Tensor) -> Tensor:
        hidden: Tensor = self.neck((features - self.centre) / self.spread)
        return hidden

    @torch.no_grad()
    def plain_concept_layers(self) -> nn.Sequential:
        """Features to concept outputs, with the standardisation folded into the first layer."""
        layers = copy.deepcopy(nn.Sequential(*self.neck, self.concept_layer))
        first = next(layer for layer in layers if isinstance(layer, nn.Linear))
        first.weight.div_(self.spread)
        first.bias.sub_(first.weight @ self.centre)
        return layers


def label_loss(predicted: Tensor, labels: Tensor) -> Tensor:
    """Koh et al.'s L_Y, for classes, one binary logit or regression."""
    if labels.is_floating_point():
        return functional.mse_loss(predicted[:, 0], labels)
    return functional.cross_entropy(label_logits(predicted), labels)


def label_logits(predicted: Tensor) -> Tensor:
    """A logit for every label: a single logit is the second label's, against 0 for the first."""
    return functional.pad(predicted, (1, 0)) if predicted.shape[1] == 1 else predicted


def _mlp(inputs: int, layers: Layers, outputs: int) -> nn.Sequential:
    modules: list[nn.Module] = []
    for before, after in pairwise([inputs, *layers.hidden, outputs]):
        modules += [nn.Dropout(layers.dropout), nn.Linear(before, after), nn.ReLU()]
    return nn.Sequential(*modules[:-1])
