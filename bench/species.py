"""How well a bird model knows its 625 species, and how well it learns more.

    bench/run species birds UNTAUGHT FIELD_TABLES

UNTAUGHT is the model as `hunch convert` wrote it, before it was taught the species that CUB lacks.
The exit status is 1 if a target is missed.
"""

import argparse
import csv
import sys
import time
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import hunch as api
import numpy as np
from numpy.typing import NDArray

from bench import birds
from bench.birds import BIRDS, Row, look, read_rows
from bench.harness import WORK, add_rounds, hunch, judge, take_turns
from bench.sight import OVERLAP, overlap

SHOTS = 10
SURE = 0.9
BOX = ("x", "y", "width", "height")

# For birds, and then for birds-small.
TARGETS = {
    "CUB's test photos, %": [(85, 100), (74, 100)],
    "The other species' test photos, %": [(85, 100), (65, 100)],
    "CUB's species from the other source, %": [(80, 100), (68, 100)],
    "Unknown species: sure and unflagged, %": [(0, 5)] * 2,
    "Taught from ten photos, %": [(85, 100)] * 2,
    "What that costs the rest, points": [(-100, 2)] * 2,
    "Teaching's time beyond reading the photos, s": [(-100, 1)] * 2,
    "Feeder birds taught from ten boxes, %": [(75, 100)] * 2,
}

Case = tuple[str, list[api.Subject]]


def results(model: Path, cases: Iterable[Case]) -> NDArray[np.bool_]:
    """For each case: whether it is right, and whether it is sure and unflagged."""
    session = api.Session(api.Model(model))
    rows = []
    for label, subjects in cases:
        if not subjects:
            rows.append((False, False))
            continue
        session.start(subjects[0])
        said, familiar = session.prediction, (session.familiarity or 0) >= api.UNFAMILIAR
        rows.append((said.label == label, familiar and (said.probability or 0) >= SURE))
    return np.array(rows)


def right(model: Path, cases: Iterable[Case]) -> float:
    return 100 * float(results(model, cases)[:, 0].mean())


def first_of_each(rows: list[Row]) -> list[bool]:
    labels = [row["label"] for row in rows]
    return [labels[:place].count(label) < SHOTS for place, label in enumerate(labels)]


def write_examples(name: str, folder: Path, rows: Iterable[Row]) -> Path:
    with (WORK / name).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, ("image", "label", *BOX), extrasaction="ignore")
        writer.writeheader()
        writer.writerows(row | {"image": str(folder / row["image"])} for row in rows)
    return WORK / name


def teach(model: Path, table: Path) -> Path:
    hunch("teach", model, table, "-o", table.with_suffix(".hunch"), "--json", "--threads=1")
    return table.with_suffix(".hunch")


def seconds(*words: object) -> float:
    begun = time.perf_counter()
    hunch(*words, "--threads=1")
    return time.perf_counter() - begun


def of_unseen_species(
    args: argparse.Namespace, more: list[Row], seen: list[Case], rest: list[Case]
) -> dict[str, float]:
    """The 40 species are ones that the networks were not trained on either."""
    unseen = {row["label"] for row in read_rows(args.tables / "unknown.csv")}
    others = (row for row in more if row["split"] == "train" and row["label"] not in unseen)
    before = teach(args.untaught, write_examples("others.csv", BIRDS / "more", others))
    rows = [row for row in more if row["label"] in unseen]
    cases = [case for case in seen if case[0] in unseen]
    shown = first_of_each(rows)
    lesson = [row for row, is_shown in zip(rows, shown, strict=True) if is_shown]
    table = write_examples("unseen.csv", BIRDS / "more", lesson)
    after = teach(before, table)
    rest = [case for case in rest if case[0] not in unseen]
    photos = [BIRDS / "more" / row["image"] for row in lesson]
    times = take_turns(
        {
            "teach": partial(seconds, "teach", before, table, "-o", after),
            "read": partial(seconds, "predict", before, *photos, "--csv=-"),
        },
        args.rounds,
    )
    return {
        "Unknown species: sure and unflagged, %": 100 * results(before, cases)[:, 1].mean(),
        "Taught from ten photos, %": right(
            after, (case for case, is_shown in zip(cases, shown, strict=True) if not is_shown)
        ),
        "What that costs the rest, points": right(before, rest) - right(after, rest),
        "Teaching from those 400 photos, s": times["teach"],
        "Teaching's time beyond reading the photos, s": times["teach"] - times["read"],
    }


def at_the_feeder(model: Path) -> dict[str, float]:
    frames = sorted((BIRDS / "feeder/frames").iterdir())
    early = {f"frames/{frame.name}" for frame in frames[: len(frames) // 3]}
    rows = sorted(read_rows(BIRDS / "feeder/birds.csv"), key=lambda row: row["image"])
    shown = [row for row in rows if row["image"] in early]
    shown = [row for row, first in zip(shown, first_of_each(shown), strict=True) if first]
    cases: list[Case] = []
    for frame, subjects in zip(frames, look(model, frames, most=16), strict=True):
        here = [r for r in rows if r["image"] == f"frames/{frame.name}" and r["image"] not in early]
        for subject in subjects if here else ():
            box = np.array(subject.region)
            overlaps = [overlap(box, np.array([row[k] for k in BOX], float)) for row in here]
            if max(overlaps) >= OVERLAP:
                cases.append((here[np.argmax(overlaps)]["label"], [subject]))
    taught = teach(model, write_examples("feeder.csv", BIRDS / "feeder", shown))
    return {
        "Feeder boxes taught": len(shown),
        "Feeder birds found in the later frames": len(cases),
        "Feeder birds taught from ten boxes, %": right(taught, cases),
    }


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run species", description="Names and learns.")
    parser.add_argument("name", choices=birds.MODELS, help="whose targets apply")
    parser.add_argument("untaught", type=Path, help="the model with CUB's species alone")
    parser.add_argument("tables", type=Path, help="the folder that models.cub.field_tables wrote")
    parser.add_argument("--model", type=Path, help="in place of the shipped one")
    add_rounds(parser, 3)
    args = parser.parse_args()
    model = args.model or birds.shipped(args.name)
    birds.load_library()
    names = api.Model(model).names

    def cases(rows: list[Row], folder: Path) -> list[Case]:
        found = look(model, [folder / row["image"] for row in rows])
        return [(names(row["label"]).label, each) for row, each in zip(rows, found, strict=True)]

    more = read_rows(BIRDS / "more/photos.csv")
    cub, seen = cases(read_rows(BIRDS / "test.csv"), BIRDS), cases(more, BIRDS / "more")
    tested = [(row, case) for row, case in zip(more, seen, strict=True) if row["split"] == "test"]
    new = [case for row, case in tested if not row["cub_label"]]
    figures = {
        "CUB's test photos, %": right(model, cub),
        "The other species' test photos, %": right(model, new),
        "CUB's species from the other source, %": right(
            model, (case for row, case in tested if row["cub_label"])
        ),
    }
    figures |= of_unseen_species(args, more, seen, cub + new)
    figures |= at_the_feeder(model)
    return judge(figures, {k: v[birds.MODELS.index(args.name)] for k, v in TARGETS.items()})


if __name__ == "__main__":
    sys.exit(main())
