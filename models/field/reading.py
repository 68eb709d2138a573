"""Trains a reader."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch
from torch import Tensor

from ..recipe.config import Schedule
from ..recipe.features import Machine
from ..recipe.files import InputError, parse, read_yaml, save
from ..recipe.manifest import Manifest, load_manifest
from . import bank, probes
from .config import Reading
from .folding import folded
from .learn import halved, kept, learn
from .lessons import Lessons, point_names
from .photos import load_photos, point_columns
from .reader import Reader, Sight, joined
from .student import Opinions, Student

WEIGHTS = "reader.pt"
OPINIONS = "opinions.pt"


@dataclass(frozen=True)
class Trained:
    config: Reading
    manifest: Manifest
    labels: list[str]  # every one in the table, which may be more than the manifest's
    student: Student

    def lessons(self, table: Path, machine: Machine) -> Lessons:
        columns = self.manifest.concepts + point_columns(point_names(self.config))
        photos = load_photos(table, columns, self.config.side, machine.device)
        return Lessons(photos, self.manifest, self.config, self.labels)


def load_config(path: Path) -> tuple[Reading, Manifest]:
    config = parse(Reading, read_yaml(path), str(path))
    manifest = load_manifest(path.parent / config.manifest)
    channels, height, width = manifest.image.shape
    if channels != 3 or manifest.image.resize != (height, height) or height != width:
        raise InputError(f"{config.manifest}: the image needs three channels, and resize: [N, N]")
    if not manifest.labels or any(q.kind not in ("any", "yes_no") for q in manifest.questions):
        raise InputError(f"{config.manifest}: it needs labels, and questions of kind any or yes_no")
    return config, manifest


def load(run: Path, device: torch.device) -> Trained:
    path, labels, weights = torch.load(run / WEIGHTS, map_location="cpu")
    config, manifest = load_config(Path(path))
    taught = len(weights["recall.bias"])
    student = Student(Reader(manifest, config, False), manifest, len(labels), taught)
    student.load_state_dict(weights)
    return Trained(config, manifest, labels, student.requires_grad_(False).eval().to(device))


def train(path: Path, tables: Path, run: Path, teacher: Path | None, machine: Machine) -> Trained:
    """`teacher` is the run of a reader with a bank."""
    config, manifest = load_config(path)
    if bool(teacher) == bool(config.bank):
        raise InputError(f"{path}: a reader needs either a bank or --teacher")
    columns = manifest.concepts + point_columns(point_names(config))
    photos = load_photos(tables / "train.csv", columns, config.side, machine.device)
    further = {row["label"] for row in photos.rows.values()} - {"", *manifest.labels}
    labels = [*manifest.labels, *sorted(further)]
    lessons = Lessons(photos, manifest, config, labels)
    torch.manual_seed(config.seed)
    reader = Reader(manifest, config, config.pretrained).to(machine.device)
    reader.usual.copy_(lessons.usual.logit())
    subjects = [row["image"] for row in photos.rows.values()], labels, manifest.concepts
    if teacher:
        taught, kept_opinions = torch.load(teacher / OPINIONS, map_location=machine.device)
        if taught != subjects:
            raise InputError("the teacher was trained on other photos, labels or concepts")
        opinions = Opinions(*kept_opinions)
        student = Student(reader, manifest, len(labels), opinions.features.shape[1])
        _learn_from(opinions, student.to(machine.device), lessons, run, machine)
    else:
        student = Student(reader, manifest, len(labels), reader.width).to(machine.device)
        save((subjects, tuple(_learn_alone(student, lessons, run, machine))), run / OPINIONS)
    probes.fit_verdict(reader, lessons, machine)
    probes.fit_poorness(reader, lessons, machine)
    save((str(path), labels, student.state_dict()), run / WEIGHTS)
    return Trained(config, manifest, labels, student)


def _learn_from(
    teacher: Opinions, student: Student, lessons: Lessons, run: Path, machine: Machine
) -> None:
    config, reader = lessons.config, student.reader
    student.to(memory_format=torch.channels_last)

    def loss(count: int) -> Tensor:
        pictures, truths = lessons.draw(count, reader.size)
        with halved(machine):
            sight = reader(pictures)
        return student.loss(truths, sight, teacher, config)

    with folded(reader.backbone, config.first_layer):
        learn(run, "reader", config, lessons.photos, (student, reader.backbone), loss, teacher[0])


def _learn_alone(student: Student, lessons: Lessons, run: Path, machine: Machine) -> Opinions:
    """First from people's answers, and then as its own teacher."""
    config, reader = lessons.config, student.reader
    assert config.bank
    drawing = config.backbone, reader.size, config.poor_share, config.mirror, config.parts
    path = kept(run, "bank", lessons.photos, *drawing, config.bank.views, config.bank.tuned_blocks)
    views = bank.fill(reader, lessons, machine, path)
    tuned = reader.backbone.blocks[len(reader.backbone.blocks) - config.bank.tuned_blocks :]
    stated = {key: getattr(config.bank, key) for key in asdict(Schedule())}
    frozen = replace(config, draws=len(views.late), **stated)

    def tokens(every: Tensor, some: Tensor) -> Tensor:
        return every[some] if machine.bf16 else every[some].float()

    def see_frozen(some: Tensor) -> Sight:
        return reader.conclude(tokens(views.late, some))

    def see_tuned(some: Tensor) -> Sight:
        with halved(machine):
            return reader.conclude(reader.backbone.norm(tuned(tokens(views.early, some))))

    def stage(name: str, settings: Reading, see: Callable[[Tensor], Sight]) -> None:
        def loss(count: int) -> Tensor:
            some = torch.randint(len(views.late), (count,), device=machine.device)
            return student.loss(views.truths.of(some), see(some), teacher, config)

        learn(
            run,
            name,
            settings,
            lessons.photos,
            (student, tuned),
            loss,
            path.name,
            student.head.bias.detach(),
        )

    def opinions(see: Callable[[Tensor], Sight]) -> Opinions:
        plain = torch.arange(len(lessons.photos), device=machine.device)
        return student.opinions(joined([see(some) for some in plain.split(64)]))

    teacher = None
    stage("answers", frozen, see_frozen)
    teacher = opinions(see_frozen)
    stage("concepts", frozen, see_frozen)
    if len(tuned):
        stage("blocks", config, see_tuned)
    return teacher
