"""Each species has a background of its own in training, and another's in the test: Table 3."""

import random
from dataclasses import replace
from pathlib import Path

from PIL import Image
from tqdm import tqdm

from ..recipe.config import SchemeName
from ..recipe.files import InputError
from ..recipe.tables import Cases, Row, number, read_rows
from .trials import Trials, print_table, summary

COMPARED: tuple[SchemeName, ...] = "standard", "joint", "sequential", "independent"
SIDES = "box_left", "box_top", "box_right", "box_bottom"
LEAST_CROP = 0.6  # of a background's sides


def assign(pictures: list[Path], labels: int) -> tuple[list[Path], list[Path]]:
    """Each label's background in training, and in the test, where none keeps its own."""
    own = random.Random(0).sample(pictures, labels)
    return own, own[1:] + own[:1]


def transplant(photo: Path, box: Row, background: Path, rng: random.Random) -> Image.Image:
    """The subject's box, where it was, on a random part of the background."""
    with Image.open(photo) as subject, Image.open(background) as ground:
        side = rng.uniform(LEAST_CROP, 1)
        x, y = (rng.uniform(0, 1 - side) * length for length in ground.size)
        part = x, y, x + side * ground.width, y + side * ground.height
        picture = ground.convert("RGB").resize(subject.size, box=part)
        left, top, right, bottom = (
            round(number(box[name], name) * length)
            for name, length in zip(SIDES, subject.size * 2, strict=True)
        )
        picture.paste(subject.convert("RGB").crop((left, top, right, bottom)), (left, top))
    return picture


def moved(cases: Cases, boxes: dict[str, Row], backgrounds: list[Path], folder: Path) -> Cases:
    folder.mkdir(parents=True, exist_ok=True)
    rng, images = random.Random(folder.name), []
    for i, row in enumerate(tqdm(cases.rows, folder.name, unit="image")):
        if row["image"] not in boxes:
            raise InputError(f"parts.csv has no box for {row['image']}")
        background = backgrounds[int(cases.labels[i])]
        images.append(folder / f"{i}.jpg")
        transplant(cases.images[i], boxes[row["image"]], background, rng).save(
            images[i], quality=95
        )
    return replace(cases, images=images)


def run(trials: Trials) -> None:
    pictures, labels = sorted(trials.tables.glob("not-birds/*.jpg")), len(trials.manifest.labels)
    if len(pictures) < labels:
        raise InputError(f"{trials.tables / 'not-birds'}: expected {labels} .jpg files or more")
    rows = read_rows(trials.tables / "parts.csv", ("image", *SIDES))
    boxes = {row["image"]: row for row in rows.values()}
    train, test = (
        moved(trials.cases(split), boxes, backgrounds, trials.folders.run / f"{split}-backgrounds")
        for split, backgrounds in zip(("train", "test"), assign(pictures, labels), strict=True)
    )
    table = []
    for scheme in COMPARED:
        errors = [trials.errors(trials.train(scheme, seed, train), test) for seed in trials.seeds]
        task, concept = zip(*errors, strict=True)
        table.append([scheme, summary(task), "" if scheme == "standard" else summary(concept)])
    print_table(["Scheme", "Task error", "Concept error"], table)
