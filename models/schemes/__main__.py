"""Repeats one of Koh et al.'s experiments on a frozen backbone, and prints its table."""

import argparse
from pathlib import Path

from ..recipe import cli
from ..recipe.config import load_config
from ..recipe.training import Folders
from . import backgrounds, comparison, efficiency, self_explaining
from .trials import Trials


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.schemes", description=__doc__)
    cli.add_training_options(parser)
    names = "comparison", "efficiency", "backgrounds", "senn"
    parser.add_argument("--experiment", choices=names, default=names[0])
    parser.add_argument("--hunch", type=Path, default=Path("build/hunch"), metavar="PATH")
    parser.add_argument("--seeds", type=int, default=3, choices=range(2, 11), metavar="N")
    arguments = parser.parse_args()
    trials = Trials(
        load_config(arguments.config),
        arguments.tables,
        cli.machine_for(arguments),
        Folders(arguments.output, arguments.cache),
        range(arguments.seeds),
    )
    match arguments.experiment:
        case "comparison":
            comparison.run(trials, arguments.hunch)
        case "efficiency":
            efficiency.run(trials)
        case "backgrounds":
            backgrounds.run(trials)
        case "senn":
            self_explaining.run(trials)


if __name__ == "__main__":
    cli.run_command(main)
