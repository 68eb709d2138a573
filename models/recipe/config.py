"""The training configuration, train.yaml. docs/training.md describes each key."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from .files import parse, read_yaml

SchemeName = Literal[
    "independent",
    "sequential",
    "sequential-sigmoid",
    "joint",
    "joint-sigmoid",
    "standard",
    "no-bottleneck",
    "multitask",
    "probe",
]


def require(holds: bool, rule: str) -> None:
    if not holds:
        raise ValueError(rule)


@dataclass(frozen=True)
class Schedule:
    """AdamW, with a short warm-up and a cosine decay."""

    epochs: int = 30
    batch: int = 128
    rate: float = 0.003
    weight_decay: float = 0.01

    def __post_init__(self) -> None:
        require(self.epochs > 0 and self.batch > 0, "epochs and batch must be positive")
        require(0 < self.rate < math.inf, "rate must be positive")
        require(0 <= self.weight_decay < math.inf, "weight_decay must not be negative")


@dataclass(frozen=True)
class Layers(Schedule):
    """A linear layer, or an MLP with `hidden` widths, and how it is trained."""

    hidden: tuple[int, ...] = ()
    dropout: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        require(all(width > 0 for width in self.hidden), "hidden widths must be positive")
        require(0 <= self.dropout < 1, "dropout must be at least 0 and below 1")


@dataclass(frozen=True)
class Finetune(Schedule):
    epochs: int = 10
    batch: int = 32
    rate: float = 0.0003
    first_layer: str | None = None
    min_area: float = 0.35
    first_scale: float = 1.0
    teacher_weight: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        require(0 < self.min_area <= 1, "min_area must be above 0 and at most 1")
        require(0 < self.first_scale <= 1, "first_scale must be above 0 and at most 1")
        require(0 <= self.teacher_weight < math.inf, "teacher_weight must not be negative")


@dataclass(frozen=True)
class Config:
    backbone: str
    manifest: Path = Path("model.yaml")
    pretrained: bool = True
    scheme: SchemeName = "independent"
    concept_weight: float = 0.01  # λ
    answer_rate: float = 0.0
    mirror: bool = False
    train_scale: float = 1.0  # of the manifest's image size
    seed: int = 0
    concepts: Layers = Layers()
    head: Layers = Layers()
    finetune: Finetune | None = None

    def __post_init__(self) -> None:
        require(0 < self.concept_weight < math.inf, "concept_weight must be positive")
        require(0 < self.train_scale <= 1, "train_scale must be above 0 and at most 1")
        require(0 <= self.answer_rate <= 1, "answer_rate must be from 0 to 1")
        require(
            self.answer_rate == 0 or self.scheme.endswith("-sigmoid"),
            "answer_rate applies only to the joint-sigmoid and sequential-sigmoid schemes",
        )


def load_config(path: Path) -> Config:
    config = parse(Config, read_yaml(path), str(path))
    return replace(config, manifest=path.parent / config.manifest)
