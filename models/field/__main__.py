"""Trains a finder or a reader, or exports them."""

import argparse
import json
from pathlib import Path

import torch

from ..recipe import cli
from . import export, finding, reading, report


def write_report(run: Path, figures: object) -> None:
    (run / "report.json").write_text(json.dumps(figures, indent=2) + "\n", "utf-8")
    print(json.dumps(figures))


def find(arguments: argparse.Namespace) -> None:
    machine, config = cli.machine_for(arguments), finding.load_config(arguments.config)
    network = finding.train(arguments.config, arguments.tables, arguments.output, machine)
    scenes = finding.load_scenes(arguments.tables / "val.csv", config, arguments.output, machine)
    write_report(arguments.output, finding.measure(network, scenes, config.size))


def read(arguments: argparse.Namespace) -> None:
    machine = cli.machine_for(arguments)
    trained = reading.train(
        arguments.config, arguments.tables, arguments.output, arguments.teacher, machine
    )
    lessons = trained.lessons(arguments.tables / "val.csv", machine)
    write_report(arguments.output, report.measure(trained, lessons, machine))


def write(arguments: argparse.Namespace) -> None:
    trained = reading.load(arguments.run, torch.device("cpu"))
    finder = arguments.finder and finding.load(arguments.finder)
    export.export(trained, finder, arguments.answers, arguments.output)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.field", description=__doc__)
    commands = parser.add_subparsers(required=True)
    for name, step in (("finder", find), ("reader", read)):
        command = commands.add_parser(name, help=f"train a {name}")
        command.set_defaults(step=step, workers=0)
        add = command.add_argument
        add("config", type=Path, help="its configuration")
        add("tables", type=Path, help="a folder with train.csv and val.csv")
        add("-o", "--output", type=Path, required=True, metavar="RUN", help="the folder to write")
        add("--bf16", action="store_true", help="run the backbone in bfloat16")
        if step is read:
            add("--teacher", type=Path, metavar="RUN", help="a finished reader to learn from")
    command = commands.add_parser("export", help="write what `hunch convert` takes")
    command.set_defaults(step=write)
    add = command.add_argument
    add("run", type=Path, help="a finished reader")
    add("answers", type=Path, nargs="+", help="tables of training answers, which count equally")
    add("--finder", type=Path, metavar="RUN", help="a finished finder")
    add("-o", "--output", type=Path, required=True, metavar="FOLDER", help="the folder to write")
    arguments = parser.parse_args()
    arguments.step(arguments)


if __name__ == "__main__":
    cli.run_command(main)
