"""The reader: from a subject's picture to its concepts, and to where each part of it lies."""

from typing import Any, NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..recipe import backbones
from ..recipe.files import InputError
from ..recipe.manifest import Manifest
from .config import Reading
from .geometry import cells

OWN_SHARE = 0.3  # slows what a concept learns alone, beside what it shares with its namesakes
CAUTION = 0.15  # the share that a poor picture's departures lose
SHARPNESS = 3.0  # so that `where` is at one of two wings, and not between them


class Sight(NamedTuple):
    """What the reader makes of a batch. Part 0 is the whole subject."""

    features: Tensor
    departures: Tensor  # pictures x concepts: each logit, less that of the usual answer
    subject: Tensor  # pictures: the logit that there is a subject at all
    visible: Tensor  # pictures x parts, as logits
    heat: Tensor  # pictures x parts x cells: the logit that a part lies in a cell
    places: Tensor  # pictures x parts x 2 x cells: where it lies if it does

    def where(self) -> Tensor:
        """Pictures x parts x 2."""
        return ((self.heat * SHARPNESS).softmax(2)[:, :, None] * self.places).sum(3)


def joined(sights: list[Sight]) -> Sight:
    return Sight(*map(torch.cat, zip(*sights, strict=True)))


def parts_of(manifest: Manifest, config: Reading) -> list[int]:
    """The index of each question's part."""
    parts = {q: index for index, part in enumerate(config.parts, 1) for q in part.questions}
    for unknown in parts.keys() - {question.id for question in manifest.questions}:
        raise InputError(f'parts: the manifest has no question "{unknown}"')
    return [parts.get(question.id, 0) for question in manifest.questions]


class Reader(nn.Module):
    """A concept is read from the whole picture's features, and from those pooled at its part.

    Options of one name, such as "red" on the crown and on the breast, share most of their weights.
    """

    usual: Tensor  # for each concept, the logit of its mean answer
    owner: Tensor  # parts x concepts, 1 where the concept is of that part
    namesake: Tensor  # for each concept, the index of its option's name
    poorness: Tensor  # see probes.py
    poorness_bias: Tensor
    mean: Tensor
    std: Tensor

    def __init__(self, manifest: Manifest, config: Reading, pretrained: bool) -> None:
        super().__init__()
        self.size = manifest.image.shape[1]
        self.backbone: Any = backbones.create(
            config.backbone, pretrained, (3, self.size, self.size)
        )
        self.question_parts = parts_of(manifest, config)
        self.parts = len(config.parts) + 1
        pairs = zip(manifest.questions, self.question_parts, strict=True)
        owners = [part for question, part in pairs for _ in question.concepts]
        options = [concept.split("::")[-1] for concept in manifest.concepts]
        names = sorted(set(options))
        self.register_buffer("usual", torch.zeros(len(options)))
        self.register_buffer(
            "owner", functional.one_hot(torch.tensor(owners), self.parts).T.float()
        )
        self.register_buffer("namesake", torch.tensor([names.index(name) for name in options]))
        self.register_buffer("mean", torch.tensor(manifest.image.mean or [0.0])[:, None, None])
        self.register_buffer("std", torch.tensor(manifest.image.std or [1.0])[:, None, None])

        local = cast(int, self.backbone.num_features)
        self.width = cast(int, self.backbone.head_hidden_size)
        self.register_buffer("poorness", torch.zeros(1, self.width))
        self.register_buffer("poorness_bias", torch.tensor([-30.0]))
        self.dropout = nn.Dropout(config.dropout)
        self.locate = nn.Linear(local, 3 * self.parts)
        self.shared = nn.Linear(local, len(names), bias=False)
        self.own = nn.Linear(local, len(options) + self.parts, bias=False)
        self.whole = nn.Linear(self.width, len(options) + self.parts + 1)
        for layer in (self.locate, self.shared, self.own, self.whole):
            layer.weight.data.mul_(0.1)

    def forward(self, pictures: Tensor) -> Sight:
        """`pictures` are from 0 to 1."""
        return self.conclude(self.backbone.forward_features(self.normalise(pictures)))

    def normalise(self, pictures: Tensor) -> Tensor:
        return ((pictures - self.mean) / self.std).contiguous(memory_format=torch.channels_last)

    def conclude(self, found: Tensor) -> Sight:
        """From the backbone's last maps or tokens."""
        tokens, features = self.split(found)
        with torch.autocast(found.device.type, enabled=False):
            return self.read(tokens, features, self.pooled_weights())

    def split(self, found: Tensor) -> tuple[Tensor, Tensor]:
        """Pictures x cells x channels, and the features of the whole pictures."""
        features = self.backbone.forward_head(found, pre_logits=True)
        if found.ndim == 4:
            return found.flatten(2).transpose(1, 2), features
        return found[:, self.backbone.num_prefix_tokens :], features

    def pooled_weights(self) -> Tensor:
        """From the features at a part to each concept, and then to each part's visibility."""
        shared = functional.pad(self.shared.weight[self.namesake], (0, 0, 0, self.parts))
        return shared + OWN_SHARE * self.own.weight

    def read(self, tokens: Tensor, features: Tensor, pooled_weights: Tensor) -> Sight:
        side = round(tokens.shape[1] ** 0.5)
        # Only the two products with every token are in the tokens' precision.
        kind, features = tokens.dtype, features.float()
        located = functional.linear(tokens, self.locate.weight.to(kind)).float() + self.locate.bias
        located = located.transpose(1, 2)
        heat, offsets = located[:, : self.parts], located[:, self.parts :]
        places = offsets.unflatten(1, (self.parts, 2)) / side + cells(side, tokens.device).T
        pooled = (heat.softmax(2).to(kind) @ tokens).float()
        pooled = functional.linear(self.dropout(pooled), pooled_weights)
        owner = torch.cat([self.owner, torch.eye(self.parts, device=tokens.device)], 1)
        whole = self.whole(self.dropout(features))
        sums = (pooled * owner).sum(1) + whole[:, :-1]
        departures, visible = sums[:, : -self.parts], sums[:, -self.parts :]
        return Sight(features, departures, whole[:, -1], visible, heat, places)

    def seen(self, sight: Sight) -> Tensor:
        """The departures, which fade to nothing as a part's chance of being seen falls below 1/2.

        So a hidden part gets no colour, and says nothing to the head.
        """
        shown = (2 * sight.visible.detach().sigmoid()).clamp_max(1)
        poor = functional.linear(sight.features, self.poorness, self.poorness_bias).sigmoid()
        return sight.departures * (shown @ self.owner) * (1 - CAUTION * poor)
