"""The configuration, train.yaml. README.md describes each key."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from ..recipe.config import Schedule, require
from ..recipe.files import parse, read_yaml


@dataclass(frozen=True, kw_only=True)
class Config(Schedule):
    backbone: str
    manifest: Path = Path("model.yaml")
    pretrained: bool = True
    views: int = 2  # of each film, of which the first is plain
    tuned_blocks: int = 3
    speed: float = 0.1  # the share of `rate` at which those learn
    kept_tokens: float = 0.5  # the share of a film that a step of training sees
    box_views: int = 2  # further ones of a film that has a box, and as many mirrored
    box_weight: float = 0.7
    wrong_pictures: int = field(default=1200, repr=False)
    seed: int = 0
    # Checkpoints are named for the rest, so changing these does not start the fine-tuning again.
    ridge: float = field(default=60.0, repr=False)
    head_ridge: float = field(default=2.0, repr=False)
    refused: float = field(default=0.003, repr=False)  # of true films, by each half of the gate

    def __post_init__(self) -> None:
        super().__post_init__()
        counts = self.views, self.box_views, self.tuned_blocks, self.wrong_pictures, self.speed
        require(min(counts) > 0, "the counts and the speed must be positive")
        require(0 < self.kept_tokens <= 1, "kept_tokens must be above 0 and at most 1")


def load_config(path: Path) -> Config:
    config = parse(Config, read_yaml(path), str(path))
    return replace(config, manifest=path.parent / config.manifest)
