"""Trains a concept bottleneck model, exports it to ONNX and converts it for Hunch."""

import argparse
import json
from pathlib import Path

from . import cli, export, run
from .config import load_config
from .files import InputError
from .schemes import SCHEMES
from .training import Folders


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.recipe", description=__doc__)
    cli.add_training_options(parser)
    parser.add_argument("--teacher", type=Path, metavar="RUN", help="a finished run to learn from")
    parser.add_argument("--test", action="store_true", help="also report on test.csv")
    parser.add_argument("--hunch", type=Path, metavar="PATH", help="convert with this command")
    arguments = parser.parse_args()

    config = load_config(arguments.config)
    bottleneck = SCHEMES[config.scheme].bottleneck
    if arguments.hunch and not bottleneck:
        raise InputError(f"{arguments.config}: {config.scheme} is a baseline; it cannot convert")
    folders = Folders(arguments.output, arguments.cache, arguments.teacher)
    machine = cli.machine_for(arguments)
    training, report = run.train(config, arguments.tables, machine, folders, arguments.test)
    print(json.dumps(report), flush=True)
    if bottleneck:
        export.export_head(folders.run, training.manifest, training.network)
        export.export_backbone(folders.run, training.manifest, training.network, training.backbone)
    if arguments.hunch:
        run.convert(arguments.hunch, folders.run, training.manifest.name, arguments.tables)


if __name__ == "__main__":
    cli.run_command(main)
