"""Cross-validates a policy on what real people answered, through `hunch tune` and `hunch eval`.

    bench/run people [--model MODEL --table TABLE] [--policy FILE]

No case is scored by a policy that was tuned on it. Without a model it takes the reference bird
model, and fits that again for each fold too. The exit status is 1 if a target is missed.
"""

import argparse
import csv
import json
import sys
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bench.harness import DATA, conclude, hunch, hunch_json, positive, print_table

REFERENCE = DATA / "birds/reference"
FOLDS = 10
BUDGET = 5  # Where the gain and the coverage are judged.
INFOGAIN = {"budget": 10, "policy": "infogain", "shortlist": {"coverage": 0.95}}
LEAST_GAIN, WORST_LOSS, COVERAGE = 1.0, 0.5, (93, 97)  # In points.
FIGURES = ("value", "spent", "coverage", "shortlist_length")


@dataclass
class Table:
    header: list[str]
    rows: list[list[str]]

    @classmethod
    def read(cls, path: Path) -> "Table":
        with path.open(newline="", encoding="utf-8") as file:
            header, *rows = csv.reader(file)
        return cls(header, rows)

    def write(self, path: Path, cases: Iterable[int]) -> Path:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([self.header, *(self.rows[i] for i in cases)])
        return path

    def column(self, name: str) -> list[str]:
        return [row[self.header.index(name)] for row in self.rows]


def gains_in(trace: Path, labels: list[str]) -> list[int]:
    """For each case, 1 if the answers put it right and -1 if they put it wrong."""
    gains = []
    for line, label in zip(trace.read_text(encoding="utf-8").splitlines(), labels, strict=True):
        case = json.loads(line)
        after = case["steps"][-1]["label_after"] if case["steps"] else case["label"]
        gains.append((after == label) - (case["label"] == label))
    return gains


def cross_validate(
    work: Path, model: Path | None, table: Table, policy: Path, seed: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Gives FIGURES at each budget, and each case's gain at BUDGET."""
    work /= str(seed)
    work.mkdir()
    count, labels = len(table.rows), table.column("label")
    folds = np.random.default_rng(seed).permutation(count) % FOLDS
    fitted, tuned, trace = model or work / "fold.hunch", work / "tuned.yaml", work / "trace.jsonl"
    curves, gains = [], np.zeros(count)
    for fold in range(FOLDS):
        held, rest = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        if not model:
            ideal = Table.read(REFERENCE / "val.csv")
            assert ideal.column("id") == table.column("id")
            fit = ("--fit", ideal.write(work / "fit.csv", rest))
            fit_train = ("--fit-train", REFERENCE.parent / "train.csv")
            hunch("convert", REFERENCE / "model.yaml", "-o", fitted, *fit, *fit_train)
        tuning = table.write(work / "rest.csv", rest)
        hunch("tune", fitted, tuning, "--policy", policy, "-o", tuned, "--threads", 1)
        scoring = ("eval", fitted, table.write(work / "held.csv", held), "--policy", tuned)
        flags = ("--bootstrap", 0, "--threads", 1)
        points = hunch_json(*scoring, *flags)["curve"]
        curves.append(len(held) * np.array([[p[name] for name in FIGURES] for p in points], float))
        hunch(*scoring, *flags, "--budgets", BUDGET, "--trace", trace)
        gains[held] = gains_in(trace, [labels[i] for i in held])
    return np.sum(curves, axis=0) / count, gains


def describe_gain(gains: NDArray[np.float64]) -> str:
    resamples = np.random.default_rng(0).choice(gains, (4000, len(gains))).mean(axis=1)
    low, high = 100 * np.quantile(resamples, [0.025, 0.975])
    return f"{100 * gains.mean():+.2f} points (95% interval {low:+.1f} to {high:+.1f})"


def report(curve: NDArray[np.float64], gains: NDArray[np.float64]) -> int:
    accuracy, spent, coverage, length = curve.T * [[100], [1], [100], [1]]
    figures = zip(accuracy, spent, coverage, length, strict=True)
    rows = [(budget, *(f"{value:.2f}" for value in row)) for budget, row in enumerate(figures)]
    print_table(("Budget", "Accuracy, %", "Spent", "Coverage, %", "Shortlist"), rows, words=0)
    print(f"\nGain at a budget of {BUDGET}: {describe_gain(gains)}")
    # The method was designed on the scores of the other half.
    print(f"On the second, fourth, sixth... cases alone: {describe_gain(gains[1::2])}")
    low, high = COVERAGE
    targets = {
        "gain": 100 * gains.mean() >= LEAST_GAIN,
        "worst loss": accuracy.min() >= accuracy[0] - WORST_LOSS,
        "coverage": all(low <= coverage[budget] <= high for budget in (0, BUDGET)),
    }
    return conclude([f"the target for the {name}" for name, met in targets.items() if not met])


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run people", description="Cross-validates.")
    parser.add_argument("--model", type=Path, help="a model that was converted with --fit")
    parser.add_argument("--table", type=Path, default=REFERENCE / "val-people.csv")
    parser.add_argument("--policy", type=Path, help="default: infogain, ten questions at unit cost")
    parser.add_argument("--seeds", type=positive, default=5, help="how many splits to average")
    args = parser.parse_args()
    if not args.model and args.table != parser.get_default("table"):
        parser.error("--table needs --model")
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        policy, raw = args.policy or work / "policy.yaml", work / "raw.csv"
        (work / "policy.yaml").write_text(json.dumps(INFOGAIN))
        if args.model:
            hunch(
                "eval", args.model, args.table, "--policy", policy, "--budget=0", "--save-raw", raw
            )
        table = Table.read(raw if args.model else args.table)
        with ThreadPoolExecutor() as pool:
            split = partial(cross_validate, work, args.model, table, policy)
            runs = list(pool.map(split, range(args.seeds)))
    curves, gains = zip(*runs, strict=True)
    return report(np.mean(curves, axis=0), np.mean(gains, axis=0))


if __name__ == "__main__":
    sys.exit(main())
