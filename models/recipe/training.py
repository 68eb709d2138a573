"""One training run: a scheme's stages on cached features, with fine-tuning after the first."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader

from . import backbones
from .config import Config, Finetune
from .features import Extractor, Machine
from .files import InputError
from .images import Images
from .loop import Loop
from .manifest import Manifest
from .network import Network
from .schemes import SCHEMES, Batch, Stage
from .tables import Cases
from .teacher import Teacher

FULL_SIZE_FROM = 0.8  # the share of fine-tuning after which images have reached their full size


@dataclass(frozen=True)
class Folders:
    run: Path
    cache: Path
    teacher: Path | None = None


class Training:
    """After `run`, `backbone` and `network` are the trained model."""

    def __init__(
        self, config: Config, manifest: Manifest, cases: Cases, machine: Machine, folders: Folders
    ) -> None:
        self.config, self.manifest, self.cases = config, manifest, cases
        self.machine, self.folders = machine, folders
        self.scheme = SCHEMES[config.scheme]
        if bool(config.finetune and config.finetune.teacher_weight) != bool(folders.teacher):
            raise InputError("--teacher and finetune's teacher_weight need each other")
        torch.manual_seed(config.seed)
        self.backbone = backbones.create(config.backbone, config.pretrained, manifest.image.shape)
        self.backbone.requires_grad_(False).to(machine.device).to(memory_format=torch.channels_last)
        self.tunable = _layers_from(self.backbone, (config.finetune or Finetune()).first_layer)
        scale = config.train_scale * (config.finetune.first_scale if config.finetune else 1)
        if scale < 1 and backbones.takes_one_size(config.backbone):
            raise InputError("a transformer takes one size: leave train_scale and first_scale at 1")
        image = manifest.image.scaled(config.train_scale)
        self.extractor = Extractor(self.backbone, image, machine, folders.cache)
        self.views = self._views()
        torch.manual_seed(config.seed)
        self.network = Network(manifest, config, self.scheme.head_input, self.views[0])
        self.network.requires_grad_(False).eval().to(machine.device)
        self.loop = Loop(folders.run / "checkpoints", config.seed, len(cases.images))

    def run(self) -> None:
        config = self.config
        self.loop.depends_on(config.scheme, config.concept_weight, config.answer_rate)
        self.loop.depends_on(self.network.bottleneck.question, self.network.bottleneck.logistic)
        self.loop.depends_on(self.views, self.cases.answers, self.cases.labels)
        first, *later = self.scheme.stages
        self._fit(first)
        if config.finetune:
            self._finetune(first, config.finetune)
        for stage in later:
            self.views = self._views()  # fine-tuning has changed them
            self._fit(stage)

    def _views(self) -> Tensor:
        """Views x cases x features: each image, and its mirror image if that is allowed."""
        sides = (False, True) if self.config.mirror else (False,)
        return torch.stack([self.extractor.features(self.cases.images, side) for side in sides])

    def _parts(self, stage: Stage) -> nn.ModuleList:
        return nn.ModuleList(getattr(self.network, part) for part in stage.parts)

    def _loss(self, stage: Stage, batch: Tensor, features: Tensor) -> Tensor:
        truth = self.cases.answers[batch], self.cases.labels[batch]
        return stage.loss(self.network, Batch(features, *truth), self.config)

    def _fit(self, stage: Stage) -> None:
        def losses(epoch: int, batches: list[Tensor]) -> Iterator[Tensor]:
            for batch in batches:
                view = torch.randint_like(batch, len(self.views))
                yield self._loss(stage, batch, self.views[view, batch])

        schedule = self.config.head if stage.parts == ("head",) else self.config.concepts
        self.loop.fit(stage.name, self._parts(stage), schedule, losses)

    def _finetune(self, stage: Stage, settings: Finetune) -> None:
        trained = nn.ModuleList([self.tunable, self._parts(stage)])
        teacher = None
        if self.folders.teacher:
            torch.manual_seed(self.config.seed)
            teacher = Teacher(self.folders.teacher, self.manifest, self.cases, self.views.shape[2])
            self.loop.depends_on(teacher.features, teacher.predicted)
            trained.append(teacher)

        def losses(epoch: int, batches: list[Tensor]) -> Iterator[Tensor]:
            loader = self._augmented(settings, epoch, batches)
            for batch, images in zip(batches, loader, strict=True):
                features = self.machine.run(self.backbone, images)
                loss = self._loss(stage, batch, features)
                if teacher:
                    predicted = self.network(features)[1] if "head" in stage.parts else None
                    loss = loss + settings.teacher_weight * teacher.loss(batch, features, predicted)
                yield loss

        self.loop.fit("finetune", trained, settings, losses)

    def _augmented(
        self, settings: Finetune, epoch: int, batches: list[Tensor]
    ) -> DataLoader[Tensor]:
        """Early epochs see smaller images, which cost less."""
        grown = min((epoch + 1) / (FULL_SIZE_FROM * settings.epochs), 1)
        scale = settings.first_scale + (1 - settings.first_scale) * grown
        transform = self.extractor.image.augmented(scale, settings.min_area, self.config.mirror)
        return DataLoader(
            Images(self.cases.images, transform),
            batch_sampler=[batch.tolist() for batch in batches],
            num_workers=self.machine.workers,
        )


def _layers_from(module: nn.Module, first: str | None) -> nn.Module:
    """The module from `first` on, or all of it. `first` names a child, or a path like blocks.2."""
    later: list[nn.Module] = []
    for name in first.split(".") if first else ():
        names = [child for child, _ in module.named_children()]
        if name not in names:
            choices = ", ".join(names) or "nothing"
            raise InputError(f'first_layer: there is no "{first}"; for "{name}" it has {choices}')
        module, *after = list(module.children())[names.index(name) :]
        later = after + later
    return nn.ModuleList([module, *later])
