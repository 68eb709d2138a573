"""Trains every scheme on one backbone, and compares errors and interventions on test.csv."""

import argparse
import json
import statistics
import subprocess
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from ..recipe import cli, export, run
from ..recipe.config import load_config
from ..recipe.schemes import SCHEMES
from ..recipe.training import Folders, Training
from .plot import plot


def intervention_curve(hunch: Path, training: Training) -> list[float]:
    """Task error after 0, 1, 2... questions in random order, as `hunch eval` plays them."""
    folder = training.folders.run
    export.export_head(folder, training.manifest, training.network)
    model, policy = folder / "head-only.hunch", folder / "random.yaml"
    policy.write_text(f"policy: random\nbudget: {len(training.manifest.questions)}\n", "utf-8")
    fit: list[str | Path] = [
        "--fit",
        folder / "val-raw.csv",
        "--fit-train",
        folder / "train-raw.csv",
    ]
    subprocess.run([hunch, "convert", folder / "head-only.yaml", "-o", model, *fit], check=True)
    report = subprocess.check_output(
        [hunch, "eval", model, folder / "test-raw.csv", "--policy", policy, "--json"]
    )
    return [1 - point["value"] for point in json.loads(report)["curve"]]


def summary(values: list[float]) -> str:
    """The mean and two standard deviations, as in the paper."""
    if not values:
        return ""
    return f"{statistics.mean(values):.3f} ± {2 * statistics.stdev(values):.3f}"


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(cells)} |")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.schemes", description=__doc__)
    cli.add_training_options(parser)
    parser.add_argument("--hunch", type=Path, default=Path("build/hunch"), metavar="PATH")
    parser.add_argument("--seeds", type=int, default=3, choices=range(2, 11), metavar="N")
    arguments = parser.parse_args()
    base, machine = load_config(arguments.config), cli.machine_for(arguments)

    task, concept, curves = defaultdict(list), defaultdict(list), defaultdict(list)
    for name, scheme in SCHEMES.items():
        if name == "sequential-sigmoid":  # not one of Koh et al.'s
            continue
        for seed in range(arguments.seeds):
            config = replace(base, scheme=name, seed=seed)
            folders = Folders(arguments.output / f"{name}-{seed}", arguments.cache)
            training, report = run.train(config, arguments.tables, machine, folders, test=True)
            task[name].append(1 - report["test"]["accuracy"])
            if "concept_error" in report["test"]:
                concept[name].append(report["test"]["concept_error"])
            if scheme.bottleneck:
                curves[name].append(intervention_curve(arguments.hunch, training))

    rows = [[name, summary(task[name]), summary(concept[name])] for name in task]
    print_table(["Scheme", "Task error", "Concept error"], rows)
    means: dict[str, list[float]] = {
        name: [statistics.mean(errors) for errors in zip(*runs, strict=True)]
        for name, runs in curves.items()
    }
    budgets = range(0, len(means["independent"]), 4)
    rows = [[name, *(f"{curve[b]:.3f}" for b in budgets)] for name, curve in means.items()]
    print_table(["Questions", *map(str, budgets)], rows)
    plot(means).savefig(arguments.output / "interventions.svg")


if __name__ == "__main__":
    cli.run_command(main)
