"""What the benchmarks of the bird models share: their tables, and what a model sees in photos."""

import csv
import ctypes
import hashlib
import io
import json
import pickle
import subprocess
from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import hunch as api
import yaml
from PIL import Image

from bench.harness import DATA, HUNCH, ROOT, WORK, hunch_json

BIRDS = DATA / "birds"
MODELS = ("birds", "birds-small")
RELEASE = "d20836c"
THREADS = 2

Row = dict[str, str]
Spoil = Callable[[Image.Image], Image.Image]


def add_subjects(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("name", choices=MODELS, help="whose targets apply")
    add("--model", type=Path, help="in place of the shipped one")
    add("--split", choices=("val", "test"), default="test", help="choose settings on val alone")


def shipped(name: str) -> Path:
    return ROOT / f"models/{name}/{name}.hunch"


def released(name: str) -> Path:
    """The model of Hunch 0.1, from the repository's history."""
    path = WORK / f"released/{name}.hunch"
    path.parent.mkdir(parents=True, exist_ok=True)
    command = ["git", "-C", ROOT, "show", f"{RELEASE}:models/{name}/{name}.hunch"]
    path.write_bytes(subprocess.check_output(list(map(str, command))))
    return path


def read_rows(path: Path) -> list[Row]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def load_library() -> None:
    """The one beside the command, which the Python package then finds."""
    ctypes.CDLL(str(HUNCH.with_name("libhunch.so.0")))


def among_cub(policy: Path) -> Path:
    """A copy of a policy file that allows CUB's 200 species alone."""
    settings = yaml.safe_load(policy.read_text("utf-8"))
    settings["labels"] = (ROOT / "models/cub/labels.txt").read_text("utf-8").splitlines()
    if "infogain" in settings:
        settings["infogain"]["answers"] = str(
            policy.resolve().parent / settings["infogain"]["answers"]
        )
    WORK.mkdir(parents=True, exist_ok=True)
    (WORK / policy.name).write_text(yaml.safe_dump(settings), "utf-8")
    return WORK / policy.name


def look(
    model: Path, photos: list[Path], spoil: Spoil | None = None, most: int = 1
) -> list[list[api.Subject]]:
    """Each photo's subjects. They are kept for as long as the networks stay the same."""
    info = hunch_json("info", model)
    key = [info["parts"]["backbone"], info["finder"], list(map(str, photos)), most]
    digest = hashlib.sha256(json.dumps(key).encode()).hexdigest()[:12]
    kept = WORK / f"seen/{spoil.__name__ if spoil else 'clear'}-{digest}.pickle"
    if not kept.exists():
        load_library()

        def some(first: int) -> list[list[api.Subject]]:
            engine = api.Engine(api.Model(model), threads=1)
            return [engine.find(_file(p, spoil), most=most) for p in photos[first::THREADS]]

        with ThreadPoolExecutor(THREADS) as pool:
            shares = list(pool.map(some, range(THREADS)))
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(
            pickle.dumps([shares[i % THREADS][i // THREADS] for i in range(len(photos))])
        )
    found: list[list[api.Subject]] = pickle.loads(kept.read_bytes())
    return found


def _file(photo: Path, spoil: Spoil | None) -> bytes:
    if not spoil:
        return photo.read_bytes()
    file = io.BytesIO()
    with Image.open(photo) as image:
        spoil(image.convert("RGB")).save(file, "PNG", compress_level=0)
    return file.getvalue()


def write_table(
    path: Path,
    rows: Iterable[Mapping[str, str]],
    concepts: list[str],
    found: list[list[api.Subject]],
) -> Path:
    """With `raw:` columns, which are empty where nothing was found."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "label", *concepts, *(f"raw:{name}" for name in concepts)])
        for row, subjects in zip(rows, found, strict=True):
            outputs = (
                [f"{x:.9g}" for x in subjects[0].outputs] if subjects else [""] * len(concepts)
            )
            writer.writerow([row["image"], row["label"], *(row[c] for c in concepts), *outputs])
    return path
