"""Fine-tuning on many films whose findings were mined from reports, of which some have boxes."""

import copy
import hashlib
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from ..recipe.files import save
from ..recipe.loop import Loop
from ..recipe.manifest import Manifest
from ..recipe.tables import Cases, number, read_rows
from . import views
from .config import Config
from .network import Network, Reading

BATCH = 8
SIDES = ("left", "top", "right", "bottom")


@dataclass(frozen=True)
class Bank:
    """What the frozen blocks make of pictures. That is most of the work, so it is kept on disk."""

    network: Network
    manifest: Manifest
    config: Config
    folder: Path
    bf16: bool

    @torch.no_grad()
    def of(
        self, name: str, paths: list[Path], pictures: Iterable[Image.Image], count: int = 0
    ) -> Tensor:
        """`pictures` are made from `paths`, the same each time: `count`, or one of each."""
        settings = self.manifest.image, self.config.backbone, self.network.cut, self.config.seed
        digest = hashlib.sha256(repr((settings, paths)).encode()).hexdigest()[:12]
        path = self.folder / f"{name}-{digest}.pt"
        if not path.exists():
            kind = torch.bfloat16 if self.bf16 else torch.float32
            network, prepare = copy.deepcopy(self.network).to(kind), self.manifest.image.plain()
            inputs, parts = map(prepare, tqdm(pictures, name, count or len(paths), unit="film")), []
            while batch := list(islice(inputs, BATCH)):
                parts.append(network.early(torch.stack(batch).to(kind)).bfloat16())
            save(torch.cat(parts), path)
        early: Tensor = torch.load(path, mmap=True)
        return early

    def plain(self, paths: list[Path]) -> Tensor:
        return self.of("plain", paths, map(views.read, paths))

    def varied(self, paths: list[Path], view: int) -> tuple[Tensor, list[views.Window]]:
        """A view below 0 is mirrored."""

        def drawn() -> Iterator[tuple[Image.Image, views.Window]]:
            rng = random.Random(self.config.seed * 1000 + view)
            pairs = (views.varied(views.read(path), rng) for path in paths)
            return (views.mirrored(*pair) if view < 0 else pair for pair in pairs)

        early = self.of(f"varied-{view}", paths, (picture for picture, _ in drawn()))
        return early, [window for _, window in drawn()]

    def run(self, early: Tensor, cells: Tensor | None = None) -> Reading:
        with torch.autocast("cpu", torch.bfloat16, enabled=self.bf16):
            return self.network.read(early.float(), cells)

    @torch.no_grad()
    def read(self, paths: list[Path]) -> Reading:
        readings = [self.run(batch) for batch in self.plain(paths).split(BATCH)]
        return Reading(*map(torch.cat, zip(*readings, strict=True)))


def load_boxes(path: Path, manifest: Manifest, images: list[Path]) -> Tensor:
    """Films x findings x 4, with NaN for no box. Those of other films are passed over."""
    boxes = torch.full((len(images), len(manifest.concepts), 4), torch.nan)
    places = {image: place for place, image in enumerate(images)}
    for row in read_rows(path, ["image", "finding", *SIDES]).values():
        if path.parent / row["image"] in places and row["finding"] in manifest.concepts:
            place = places[path.parent / row["image"]], manifest.concepts.index(row["finding"])
            boxes[place] = torch.tensor([number(row[side], side) for side in SIDES])
    return boxes


def box_shapes(boxes: Tensor, grid: tuple[int, int]) -> Tensor:
    """... x cells: a hill in each box, so that a map's peak is drawn to its middle."""
    hills = []
    for axis, count in ((1, grid[0]), (0, grid[1])):
        low, high = boxes[..., axis, None], boxes[..., axis + 2, None]
        away = (torch.arange(count) + 0.5) / count - (low + high) / 2
        hills.append((-((away / ((high - low) / 3).clamp_min(0.4 / count)) ** 2) / 2).exp())
    return (hills[0][..., None] * hills[1][..., None, :]).flatten(-2).nan_to_num()


def loss_of(reading: Reading, answers: Tensor, shapes: Tensor, box_weight: float) -> Tensor:
    wrong = functional.binary_cross_entropy_with_logits(
        reading.logits, answers.nan_to_num(), reduction="none"
    )
    wanted = shapes / shapes.sum(2, keepdim=True).clamp_min(1e-3)
    astray = -(wanted * reading.heat.log_softmax(2)).sum(2)
    return (wrong * ~answers.isnan() + box_weight * astray).sum(1).mean()


def within(boxes: Tensor, windows: list[views.Window]) -> Tensor:
    """The boxes as shares of each film's window."""
    corners = torch.tensor(windows).view(-1, 1, 2, 2)
    moved: Tensor = (boxes.unflatten(2, (2, 2)) - corners[:, :, :1]) / corners.diff(dim=2)
    return moved.sort(2).values.flatten(2)


class Lesson(NamedTuple):
    """One view of one film."""

    early: Tensor
    answers: Tensor
    boxes: Tensor


def lessons_of(bank: Bank, cases: Cases, boxes: Tensor) -> list[list[Lesson]]:
    """The epochs take turns at each entry's views.

    Boxes are few, so their films come twice more, once mirrored, and then teach only the maps.
    """

    def entries(films: list[int], numbers: Iterable[int], answers: Tensor) -> list[list[Lesson]]:
        paths = [cases.images[film] for film in films]
        plain = [views.WHOLE] * len(paths)
        seen = [bank.varied(paths, n) if n else (bank.plain(paths), plain) for n in numbers]
        each = [map(Lesson, early, answers, within(boxes[films], at)) for early, at in seen]
        return list(map(list, zip(*each, strict=True)))

    config, boxed = bank.config, (~boxes.isnan()).flatten(1).any(1).nonzero()[:, 0].tolist()
    lessons = entries(list(range(len(boxes))), range(config.views), cases.answers)
    for sign in (1, -1) if boxed else ():
        numbers = [sign * (config.views + n) for n in range(config.box_views)]
        lessons += entries(boxed, numbers, cases.answers[boxed] * torch.nan)
    return lessons


def finetune(bank: Bank, cases: Cases, boxes: Tensor, run: Path) -> None:
    network, config, lessons = bank.network, bank.config, lessons_of(bank, cases, boxes)
    count = network.grid[0] * network.grid[1]

    def losses(epoch: int, batches: list[Tensor]) -> Iterator[Tensor]:
        for batch in batches:
            chosen = [lessons[i][(i + epoch) % len(lessons[i])] for i in batch.tolist()]
            early, answers, edges = map(torch.stack, zip(*chosen, strict=True))
            cells = torch.rand(len(batch), count).argsort(1)[:, : round(count * config.kept_tokens)]
            kept = functional.pad(cells + 1, (1, 0))
            reading = bank.run(early.take_along_dim(kept[..., None], 1), cells)
            shapes = box_shapes(edges, network.grid).take_along_dim(cells[:, None], 2)
            yield loss_of(reading, answers, shapes, config.box_weight)

    layers = [network.locate, network.local, network.whole, network.dropout]
    trained = nn.ModuleList([network.tuned(), *layers, nn.ParameterList([network.usual_place])])
    speeds = dict.fromkeys(network.tuned().parameters(), config.speed) | {network.usual_place: 10}
    loop = Loop(run / "checkpoints", config.seed, len(lessons))
    loop.depends_on(config, cases.images, cases.answers, boxes)
    loop.fit("finetune", trained, config, losses, speeds)
