"""Turns the official CUB-200-2011 download into tables, with Koh et al.'s concepts."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..recipe.cli import run_command
from ..recipe.files import InputError
from ..recipe.tables import Row, image_cell, write_rows

VALIDATION_SHARE = 0.2
NOT_VISIBLE = 1
CERTAINTIES = {NOT_VISIBLE: "", 2: "guessing", 3: "probably", 4: "definitely"}

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Download:
    """The data set's ids count from 1; every index here counts from 0."""

    species: list[str]
    concepts: list[str]
    photos: list[Path]
    labels: Integers
    for_training: Integers
    present: Integers  # photos x concepts
    certainty: Integers  # photos x concepts
    boxes: NDArray[np.float64]  # photos x [x, y, width, height], in pixels
    parts: list[str]
    points: NDArray[np.float64]  # photos x parts x [x, y], NaN where hidden


def read_download(root: Path) -> Download:
    # The archive unpacks attributes.txt beside its main folder, though its README says otherwise.
    names = _second_column(root.parent / "attributes.txt")
    photos = [root / "images" / name for name in _second_column(root / "images.txt")]
    # Some lines have a stray sixth field, so only the first four are read.
    answers = root / "attributes/image_attribute_labels.txt"
    photo, concept, present, certainty = _numbers(answers, range(4)).astype(np.int64).T
    if len(photo) != len(photos) * len(names):
        raise InputError(f"{answers}: {len(photo)} answers, not one for each photo and attribute")
    order = np.lexsort((concept, photo))
    marks = _numbers(root / "parts/part_locs.txt", range(5))
    marks = marks[np.lexsort((marks[:, 1], marks[:, 0])), 2:].reshape(len(photos), -1, 3)
    lines = (root / "parts/parts.txt").read_text("utf-8").splitlines()
    return Download(
        # "001.Black_footed_Albatross", and "has_size::small_(5_-_9_in)"
        species=[
            s.partition(".")[2].replace("_", " ") for s in _second_column(root / "classes.txt")
        ],
        concepts=[name.removeprefix("has_").partition("_(")[0] for name in names],
        photos=photos,
        labels=_numbers(root / "image_class_labels.txt", range(2))[:, 1].astype(np.int64) - 1,
        for_training=_numbers(root / "train_test_split.txt", range(2))[:, 1].astype(np.int64),
        present=present[order].reshape(len(photos), -1),
        certainty=certainty[order].reshape(len(photos), -1),
        boxes=_numbers(root / "bounding_boxes.txt", range(1, 5)),
        parts=["_".join(line.split()[1:]) for line in lines if line.strip()],
        points=np.where(marks[..., 2:] > 0, marks[..., :2], np.nan),
    )


def split(download: Download, seed: int) -> dict[str, Integers]:
    """The official test photos, and a random fifth of the others for validation."""
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(download.for_training))
    cut = int(VALIDATION_SHARE * len(shuffled))
    test = np.flatnonzero(download.for_training == 0)
    return {"train": np.sort(shuffled[cut:]), "val": np.sort(shuffled[:cut]), "test": test}


def majority_vote(download: Download, photos: Integers) -> Integers:
    """Species x concepts. A "no" for a part out of sight does not vote, and a tie is a yes."""
    present = download.present[photos]
    absent = (present == 0) & (download.certainty[photos] != NOT_VISIBLE)
    margins = np.zeros((len(download.species), len(download.concepts)), np.int64)
    np.add.at(margins, download.labels[photos], present - absent)
    return (margins >= 0).astype(np.int64)


def write_tables(download: Download, folder: Path, seed: int, min_species: int) -> None:
    splits = split(download, seed)
    votes = majority_vote(download, splits["train"])
    kept = np.flatnonzero(votes.sum(0) >= min_species)
    for name, photos in splits.items():
        rows = [
            _case(download, photo, folder)
            | {download.concepts[c]: str(votes[download.labels[photo], c]) for c in kept}
            for photo in photos
        ]
        write_rows(folder / f"{name}.csv", rows)
        people = [_case(download, p, folder) | _crowd_answers(download, p) for p in photos]
        write_rows(folder / f"{name}-people-312.csv", people)
    everyone = range(len(download.photos))
    write_rows(
        folder / "parts.csv", [_case(download, p, folder) | _places(download, p) for p in everyone]
    )


def _places(download: Download, photo: int) -> Row:
    with Image.open(download.photos[photo]) as image:
        size = image.size
    corner, extent = download.boxes[photo].reshape(2, 2)
    shares = (np.vstack([corner, corner + extent, download.points[photo]]) / size).clip(0, 1)
    names = [f"box_{side}" for side in ("left", "top", "right", "bottom")]
    names += [f"{part}_{axis}" for part in download.parts for axis in "xy"]
    pairs = zip(names, shares.flat, strict=True)
    return {name: "" if np.isnan(share) else f"{share:.4f}" for name, share in pairs}


def _case(download: Download, photo: int, folder: Path) -> Row:
    image = image_cell(download.photos[photo], folder)
    return {"image": image, "label": download.species[download.labels[photo]]}


def _crowd_answers(download: Download, photo: int) -> Row:
    answers, certainties = {}, {}
    for index, concept in enumerate(download.concepts):
        certainty = CERTAINTIES[download.certainty[photo, index]]
        answers[concept] = str(download.present[photo, index]) if certainty else ""
        certainties[f"certainty:{concept.partition('::')[0]}"] = certainty
    return answers | certainties


def _second_column(path: Path) -> list[str]:
    return [line.split()[-1] for line in path.read_text("utf-8").splitlines() if line.strip()]


def _numbers(path: Path, columns: range) -> NDArray[np.float64]:
    try:
        return np.loadtxt(path, usecols=columns, ndmin=2)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.cub.official", description=__doc__)
    add = parser.add_argument
    add("download", type=Path, help="the unpacked folder CUB_200_2011")
    add("-o", "--output", type=Path, required=True, metavar="TABLES", help="the folder to write")
    add("--seed", type=int, default=0, help="chooses the validation photos (%(default)s)")
    add("--min-species", type=int, default=10, help="drop rarer concepts (%(default)s)")
    arguments = parser.parse_args()
    download = read_download(arguments.download.resolve())
    write_tables(download, arguments.output, arguments.seed, arguments.min_species)


if __name__ == "__main__":
    run_command(main)
