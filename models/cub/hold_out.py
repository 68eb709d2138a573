"""Leaves every tenth species out of training, to see what a model makes of unknown birds."""

import argparse
import os
from pathlib import Path

from ..recipe.cli import run_command
from ..recipe.config import load_config
from ..recipe.files import InputError, read_yaml, write_yaml
from ..recipe.manifest import load_manifest
from ..recipe.tables import Row, read_rows, write_rows


def write_inputs(config: Path, tables: Path, folder: Path) -> None:
    """Writes train.yaml, model.yaml and the three tables. unknown.csv gets the test photos left."""
    manifest_path = load_config(config).manifest
    if folder.resolve() in (
        path.resolve() for path in (tables, config.parent, manifest_path.parent)
    ):
        raise InputError(f"{folder}: the new files would replace the ones they are made from")
    manifest = load_manifest(manifest_path)
    unknown = manifest.labels[5::10]

    def rows(name: str, held_out: bool) -> list[Row]:
        return [
            row | {"image": os.path.relpath((tables / row["image"]).resolve(), folder.resolve())}
            for row in read_rows(tables / name, ["image", "label"]).values()
            if (row["label"] in unknown) == held_out
        ]

    for name in ("train.csv", "val.csv", "test.csv"):
        write_rows(folder / name, rows(name, held_out=False))
    write_rows(folder / "unknown.csv", rows("test.csv", held_out=True))
    labels = [label for label in manifest.labels if label not in unknown]
    write_yaml(folder / "model.yaml", manifest.document | {"labels": labels})
    write_yaml(folder / "train.yaml", read_yaml(config) | {"manifest": "model.yaml"})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.cub.hold_out", description=__doc__)
    add = parser.add_argument
    add("config", type=Path, help="the training configuration, train.yaml")
    add("tables", type=Path, help="a folder with train.csv, val.csv and test.csv")
    add("-o", "--output", type=Path, required=True, metavar="FOLDER", help="the folder to write")
    arguments = parser.parse_args()
    write_inputs(arguments.config, arguments.tables, arguments.output)


if __name__ == "__main__":
    run_command(main)
