"""The two configurations, finder.yaml and train.yaml. README.md describes each key."""

from dataclasses import dataclass, field
from pathlib import Path

from ..recipe.config import Schedule, require


@dataclass(frozen=True, kw_only=True)
class Common(Schedule):
    backbone: str
    pretrained: bool = True
    draws: int = 32768  # random views in an epoch
    first_speed: float = 0.1  # the shares of `rate` at which the backbone's first layer learns,
    last_speed: float = 0.1  # and its last
    first_layer: str | None = None  # of a convolutional backbone, the first that learns
    mirror: bool = False
    side: int = 320  # pixels, at which the photos are held in memory
    seed: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.draws > 0 and self.side > 0, "draws and side must be positive")
        require(self.first_speed > 0 and self.last_speed > 0, "the speeds must be positive")


@dataclass(frozen=True, kw_only=True)
class Finding(Common):
    size: int = 320
    width: int = 96
    outliner: str = "facebook/dinov2-small"
    outlined: int = 1536  # subjects that are cut out, to be put into other scenes

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.size > 0 and self.size % 32 == 0, "size must be a multiple of 32")
        require(self.width > 0 and self.outlined > 0, "width and outlined must be positive")


@dataclass(frozen=True)
class Part:
    """What some questions are about. It lies at the first of its points that can be seen."""

    points: tuple[str, ...]
    questions: tuple[str, ...]


@dataclass(frozen=True)
class Answers:
    trust: float = 0.3  # the power to which an answer's likelihood is raised
    slip: float = 0.1  # added to every likelihood, since anyone may make a mistake

    def __post_init__(self) -> None:
        require(self.trust > 0 and self.slip > 0, "trust and slip must be positive")


@dataclass(frozen=True)
class Banked(Schedule):
    """The schedule is that of each of the two stages in which the transformer is frozen."""

    views: int = 32768
    tuned_blocks: int = 0  # the last ones, which then learn too

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.views >= 0 and self.tuned_blocks >= 0, "views and tuned_blocks count from 0")


@dataclass(frozen=True, kw_only=True)
class Reading(Common):
    manifest: Path = Path("model.yaml")
    parts: tuple[Part, ...] = ()
    bank: Banked | None = None
    concept_weight: float = 0.1
    dropout: float = 0.1
    poor_share: float = 0.3
    blend_share: float = 0.0
    # The export alone reads these two, so a change to them keeps the checkpoints.
    leniency: float = field(default=3.5, repr=False)  # standard deviations: see probes.py
    answers: Answers = field(default=Answers(), repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.concept_weight > 0, "concept_weight must be positive")
        shares = self.dropout, self.poor_share, self.blend_share
        require(all(0 <= x < 1 for x in shares), "dropout and the shares must be from 0 to below 1")
