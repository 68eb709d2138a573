"""What the experiments share: training a scheme, scoring it, and the table of results."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from torch import Tensor

from ..recipe.config import Config, SchemeName
from ..recipe.features import Machine
from ..recipe.files import InputError
from ..recipe.manifest import Manifest, load_manifest
from ..recipe.metrics import measure
from ..recipe.tables import Cases, load_cases
from ..recipe.training import Folders, Training


@dataclass(frozen=True)
class Trials:
    config: Config
    tables: Path
    machine: Machine
    folders: Folders
    seeds: range

    @cached_property
    def manifest(self) -> Manifest:
        manifest = load_manifest(self.config.manifest)
        if not manifest.labels:
            raise InputError(f"{self.config.manifest}: the experiments need a model with labels")
        return manifest

    def cases(self, split: str) -> Cases:
        return load_cases(self.tables / f"{split}.csv", self.manifest, self.machine.device)

    def train(self, scheme: SchemeName, seed: int, cases: Cases) -> Training:
        config = replace(self.config, scheme=scheme, seed=seed)
        training = Training(config, self.manifest, cases, self.machine, self.folders)
        training.run()
        return training

    def features(self, training: Training, cases: Cases) -> Tensor:
        """For scoring, and so at full size and precision."""
        exact = replace(self.machine, bf16=False)
        extractor = replace(training.extractor, image=self.manifest.image, machine=exact)
        return extractor.features(cases.images)

    def errors(self, training: Training, cases: Cases) -> tuple[float, float]:
        """Of the task, and of the concepts."""
        found = measure(
            training.network, self.manifest, cases, self.features(training, cases), True
        )
        return 1 - found["accuracy"], found["concept_error"]


def summary(values: Sequence[float]) -> str:
    """The mean and two standard deviations, as in the paper."""
    if not values:
        return ""
    return f"{statistics.mean(values):.3f} ± {2 * statistics.stdev(values):.3f}"


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(cells)} |")
    print()
