"""The recipe's steps in order: train, report, export, convert."""

import json
import subprocess
from dataclasses import replace
from pathlib import Path

from . import export
from .config import Config
from .features import Machine
from .files import InputError
from .manifest import load_manifest
from .metrics import measure
from .tables import load_cases
from .teacher import save_lesson
from .training import Folders, Training

Report = dict[str, dict[str, float]]  # split → metric → value


def train(
    config: Config, tables: Path, machine: Machine, folders: Folders, test: bool
) -> tuple[Training, Report]:
    """Trains on train.csv alone, and reports on it, on val.csv and, if asked, on test.csv."""
    manifest = load_manifest(config.manifest)
    if folders.run.resolve() == config.manifest.resolve().parent:
        raise InputError(f"{folders.run}: the results would replace the manifest in this folder")
    names = ("train", "val", "test") if test else ("train", "val")
    splits = {name: load_cases(tables / f"{name}.csv", manifest, machine.device) for name in names}
    training = Training(config, manifest, splits["train"], machine, folders)
    training.run()
    network, run = training.network, folders.run
    extractor = replace(training.extractor, image=manifest.image)
    exact = replace(extractor, machine=replace(machine, bf16=False))
    has_concepts = config.scheme not in ("standard", "no-bottleneck")
    report = {}
    for name, cases in splits.items():
        features = (exact if name == "test" else extractor).features(cases.images)
        outputs, predicted = network(features)
        report[name] = measure(network, manifest, cases, features, has_concepts)
        export.write_predictions(run, name, manifest, cases, predicted)
        if training.scheme.bottleneck:
            export.write_outputs(run, name, manifest, cases, outputs)
        if name == "train":
            save_lesson(run, manifest, cases, features, predicted)
    (run / "report.json").write_text(json.dumps(report, indent=2) + "\n", "utf-8")
    return training, report


def convert(hunch: Path, run: Path, name: str, tables: Path) -> None:
    """Converts an exported run to int8, with ranges from train.csv and statistics from val.csv."""
    command: list[str | Path] = [hunch, "convert", run / "model.yaml", "-o", run / f"{name}.hunch"]
    command += ["--calibrate", tables / "train.csv"]
    command += ["--fit", tables / "val.csv", "--fit-train", run / "train-raw.csv"]
    subprocess.run(command, check=True)
