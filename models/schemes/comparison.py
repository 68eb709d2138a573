"""Every scheme's errors, and what interventions do to them: Tables 1 and 2, and Figure 4."""

import json
import statistics
import subprocess
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from ..recipe import export
from ..recipe.run import train
from ..recipe.schemes import SCHEMES
from ..recipe.training import Training
from .plot import plot
from .trials import Trials, print_table, summary


def intervention_curve(hunch: Path, training: Training) -> list[float]:
    """Task error after 0, 1, 2... questions in random order, as `hunch eval` plays them."""
    folder = training.folders.run
    export.export_head(folder, training.manifest, training.network)
    model, policy = folder / "head-only.hunch", folder / "random.yaml"
    policy.write_text(f"policy: random\nbudget: {len(training.manifest.questions)}\n", "utf-8")
    fit = f"--fit={folder / 'val-raw.csv'}", f"--fit-train={folder / 'train-raw.csv'}"
    subprocess.run([hunch, "convert", folder / "head-only.yaml", "-o", model, *fit], check=True)
    report = subprocess.check_output(
        [hunch, "eval", model, folder / "test-raw.csv", "--policy", policy, "--json"]
    )
    return [1 - point["value"] for point in json.loads(report)["curve"]]


def run(trials: Trials, hunch: Path) -> None:
    task, concept, curves = defaultdict(list), defaultdict(list), defaultdict(list)
    for name, scheme in SCHEMES.items():
        if name == "sequential-sigmoid":  # not one of Koh et al.'s
            continue
        for seed in trials.seeds:
            config = replace(trials.config, scheme=name, seed=seed)
            folders = replace(trials.folders, run=trials.folders.run / f"{name}-{seed}")
            training, report = train(config, trials.tables, trials.machine, folders, test=True)
            task[name].append(1 - report["test"]["accuracy"])
            if "concept_error" in report["test"]:
                concept[name].append(report["test"]["concept_error"])
            if scheme.bottleneck:
                curves[name].append(intervention_curve(hunch, training))

    rows = [[name, summary(task[name]), summary(concept[name])] for name in task]
    print_table(["Scheme", "Task error", "Concept error"], rows)
    means: dict[str, list[float]] = {
        name: [statistics.mean(errors) for errors in zip(*runs, strict=True)]
        for name, runs in curves.items()
    }
    budgets = range(0, len(means["independent"]), 4)
    rows = [[name, *(f"{curve[b]:.3f}" for b in budgets)] for name, curve in means.items()]
    print_table(["Questions", *map(str, budgets)], rows)
    plot(means).savefig(trials.folders.run / "interventions.svg")
