"""Whether a bird model finds birds, says what people see in each photo, and shows where.

    bench/run sight birds IDEAL_TABLES

The exit status is 1 if a target is missed.
"""

import argparse
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import yaml
from hunch import Subject
from numpy.typing import NDArray
from PIL import Image
from scipy.special import expit
from scipy.stats import rankdata

from bench import birds
from bench.birds import BIRDS, Row, look, read_rows
from bench.harness import ROOT, WORK, add_rounds, hunch_json, judge, take_turns

Floats = NDArray[np.float64]
Found = list[list[Subject]]
OVERLAP = 0.3

# For birds, and then for birds-small.
TARGETS: dict[str, Sequence[tuple[float, float]]] = {
    "Feeder: birds found, %": [(80, 100), (70, 100)],
    "Feeder: finds that are birds, %": [(90, 100)] * 2,
    "Other things given a species, %": [(0, 3)] * 2,
    "Photos given none, %": [(0, 1)] * 2,
    "Concepts: mean AUC": [(0.82, 1), (0.8, 1)],
    "Claims at 90% that people agree with, %": [(88, 100)] * 2,
    "Pairs of one species in people's order, %": [(62, 100)] * 2,
    "Parts within a tenth of the box, %": [(90, 100), (75, 100)],
    "Visibility: AUC": [(0.88, 1)] * 2,
    "Right with no question, %": [(87, 100), (78, 100)],
    "Right after five ideal answers, %": [(95, 100)] * 2,
    "Gain from five of the crowd's, points": [(-1, 100)] * 2,
    "Time over that of 0.1": [(0, 1), (0, 2)],
}


def overlap(a: Floats, b: Floats) -> float:
    shared = (np.minimum(a[:2] + a[2:], b[:2] + b[2:]) - np.maximum(a[:2], b[:2])).clip(0).prod()
    return float(shared / (a[2:].prod() + b[2:].prod() - shared))


def at_the_feeder(model: Path) -> dict[str, float]:
    """Each bird may be found once."""
    frames, rows = (
        sorted((BIRDS / "feeder/frames").iterdir()),
        read_rows(BIRDS / "feeder/birds.csv"),
    )
    found, hits = look(model, frames, most=16), 0
    for frame, subjects in zip(frames, found, strict=True):
        here = (row for row in rows if Path(row["image"]).name == frame.name)
        boxes = [np.array([row[k] for k in ("x", "y", "width", "height")], float) for row in here]
        for subject in subjects:
            overlaps = [overlap(np.array(subject.region), box) for box in boxes]
            if max(overlaps, default=0) >= OVERLAP:
                del boxes[np.argmax(overlaps)]
                hits += 1
    others = look(model, sorted((BIRDS / "not-birds").iterdir())[1::2])  # never trained on
    return {
        "Feeder: birds found, %": 100 * hits / len(rows),
        "Feeder: finds that are birds, %": 100 * hits / max(sum(map(len, found)), 1),
        "Other things given a species, %": 100 * sum(map(len, others)) / len(others),
    }


def ordered(scores: Floats, truths: Floats) -> Floats:
    """Of the pairs of a true and a false case: how many are in order, and how many there are."""
    yes = truths[~np.isnan(truths)] == 1
    wins = rankdata(scores[~np.isnan(truths)])[yes].sum() - yes.sum() * (yes.sum() + 1) / 2
    return np.array([wins, yes.sum() * (~yes).sum()])


def mean_auc(scores: Floats, truths: Floats) -> float:
    wins, pairs = np.array(list(map(ordered, scores.T, truths.T))).T
    return float(np.mean(wins[pairs > 0] / pairs[pairs > 0]))


def numbers(rows: list[Row], columns: list[str]) -> Floats:
    return np.array([[float(row[name] or "nan") for name in columns] for row in rows])


def beside_people(
    rows: list[Row], found: Found, own: list[str], judged: list[str]
) -> dict[str, float]:
    """A photo in which nothing is found gets each concept's mean."""
    p = expit([subjects[0].outputs if subjects else [np.nan] * len(own) for subjects in found])
    p, said = np.where(np.isnan(p), np.nanmean(p, axis=0), p), numbers(rows, own)
    claims = said[(p >= 0.9) & ~np.isnan(said)]
    p, said = (each[:, [own.index(name) for name in judged]] for each in (p, said))
    labels = np.array([row["label"] for row in rows])
    species = [labels == label for label in set(labels)]
    wins, pairs = np.sum([list(map(ordered, p[s].T, said[s].T)) for s in species], axis=(0, 1))
    return {
        "Concepts: mean AUC": mean_auc(p, said),
        "Claims at 90% for each photo": len(claims) / len(rows),
        "Claims at 90% that people agree with, %": 100 * claims.mean(),
        "Pairs of one species in people's order, %": 100 * wins / pairs,
    }


def size_of(photo: Path) -> tuple[int, int]:
    with Image.open(photo) as image:
        return image.size


def of_the_parts(rows: list[Row], found: Found) -> dict[str, float]:
    """Over the twelve parts that people marked, with left and right as one."""
    places = {row["image"]: row for row in read_rows(BIRDS / "parts.csv")}
    marked = [places[row["image"]] for row, subjects in zip(rows, found, strict=True) if subjects]
    seen = [subjects[0] for subjects in found if subjects]
    sizes = np.array([size_of(BIRDS / row["image"]) for row in marked])
    boxes = numbers(marked, ["box_left", "box_top", "box_right", "box_bottom"])
    reach = ((boxes[:, 2:] - boxes[:, :2]) * sizes).max(axis=1) / 10
    near, chances, visible = [], [], []
    for part in yaml.safe_load((ROOT / "models/birds/train.yaml").read_text())["parts"]:
        if len({point.split("_")[-1] for point in part["points"]}) == 1:
            question = part["questions"][0]
            where = np.array([subject.where[question] for subject in seen])
            points = [numbers(marked, [f"{p}_x", f"{p}_y"]) * sizes for p in part["points"]]
            miss = np.fmin.reduce(np.linalg.norm(points - where, axis=2))
            near += list((miss <= reach)[~np.isnan(miss)])
            visible.append(~np.isnan(miss))
            chances.append([subject.visible[question] for subject in seen])
    return {
        "Parts within a tenth of the box, %": 100 * float(np.mean(near)),
        "Visibility: AUC": mean_auc(
            np.reshape(chances, (-1, 1)), np.reshape(visible, (-1, 1)) * 1.0
        ),
        "Visibility: mean of each part's AUC": mean_auc(
            np.array(chances).T, np.array(visible, float).T
        ),
    }


def under_coop(model: Path, policy: Path, ideal: Path, real: Path) -> dict[str, float]:
    def curve(table: Path) -> list[float]:
        result = hunch_json(
            "eval", model, table, "--policy", policy, "--budgets=0,5", "--bootstrap=0"
        )
        return [100 * point["value"] for point in result["curve"]]

    (before, after), (_, best) = curve(real), curve(ideal)
    return {
        "Right with no question, %": before,
        "Right after five ideal answers, %": best,
        "Gain from five of the crowd's, points": after - before,
    }


def speed(model: Path, earlier: Path, photo: Path, rounds: int) -> dict[str, float]:
    def time(path: Path) -> float:
        report = hunch_json("bench", path, photo, "--runs=20", "--threads=1")
        return float(report["first_question"]["median_ms"])

    times = take_turns({"now": partial(time, model), "then": partial(time, earlier)}, rounds)
    return {
        "Time to the first question, ms": times["now"],
        "Time over that of 0.1": times["now"] / times["then"],
    }


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run sight", description="Measures a bird model.")
    birds.add_subjects(parser)
    parser.add_argument("ideal", type=Path, help="the folder that models.cub.field_guide wrote")
    add_rounds(parser, 7)
    args = parser.parse_args()
    model, earlier = args.model or birds.shipped(args.name), birds.released(args.name)
    concepts, judged = (hunch_json("info", each)["concepts"] for each in (model, earlier))
    rows = read_rows(BIRDS / f"{args.split}-people-312.csv")
    photos = [BIRDS / row["image"] for row in rows]
    found = look(model, photos)
    usual = {row["label"]: row for row in read_rows(args.ideal / "train.csv")}
    ideal = birds.write_table(
        WORK / "ideal.csv", (usual[row["label"]] for row in rows), concepts, found
    )
    real = birds.write_table(WORK / "real.csv", rows, concepts, found)
    figures = at_the_feeder(model) if args.split == "test" else {}
    figures |= {"Photos given none, %": 100 * found.count([]) / len(found)}
    figures |= beside_people(rows, found, concepts, judged) | of_the_parts(rows, found)
    figures |= under_coop(model, birds.among_cub(model.with_name("coop.yaml")), ideal, real)
    figures |= speed(model, earlier, photos[0], args.rounds)
    return judge(figures, {k: v[birds.MODELS.index(args.name)] for k, v in TARGETS.items()})


if __name__ == "__main__":
    sys.exit(main())
