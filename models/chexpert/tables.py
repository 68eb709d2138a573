"""Turns CheXpert's train.csv into train, val and test tables, as Chauhan et al. use it."""

import argparse
import random
from pathlib import Path

from ..recipe.cli import run_command
from ..recipe.files import InputError
from ..recipe.manifest import load_manifest
from ..recipe.tables import Row, image_cell, read_rows, write_rows

SPLITS = ("val", "test", *["train"] * 8)  # patients are dealt to these in turn
MENTIONS = {"1.0": "1", "0.0": "0", "-1.0": "0", "": "0"}  # -1 is uncertain; empty is unmentioned
MENTIONS |= {text.removesuffix(".0"): truth for text, truth in MENTIONS.items()}


def _case(row: Row, columns: dict[str, str], download: Path, output: Path) -> Row:
    for column in ("No Finding", *columns.values()):
        if row[column] not in MENTIONS:
            raise ValueError(f'{column} is "{row[column]}"; expected 1, 0, -1 or nothing')
    # A path is RELEASE/train/PATIENT/STUDY/VIEW.jpg, and the release's folder may be renamed.
    parts = row["Path"].split("/")
    if len(parts) < 4:
        raise ValueError(f'"{row["Path"]}" does not end in train/PATIENT/STUDY/VIEW')
    return {
        "image": image_cell(download.joinpath(*parts[-4:]), output),
        "patient": parts[-3],
        "label": "normal" if MENTIONS[row["No Finding"]] == "1" else "abnormal",
    } | {concept: MENTIONS[row[column]] for concept, column in columns.items()}


def write_tables(download: Path, output: Path) -> None:
    """No patient is in two tables."""
    source = download / "train.csv"
    if output.resolve() == download.resolve():
        raise InputError(f"{output}: the tables would replace the download's own train.csv")
    concepts = load_manifest(Path(__file__).with_name("model.yaml")).concepts
    columns = {concept: concept.replace("_", " ").title() for concept in concepts}
    cases = []
    for line, row in read_rows(source, ["Path", "No Finding", *columns.values()]).items():
        try:
            cases.append(_case(row, columns, download, output))
        except ValueError as error:
            raise InputError(f"{source}:{line}: {error}") from error
    patients = sorted({case["patient"] for case in cases})
    if len(patients) < len(SPLITS):
        raise InputError(f"{source}: {len(patients)} patients are too few to split")
    random.Random(0).shuffle(patients)
    split_of = {patient: SPLITS[i % len(SPLITS)] for i, patient in enumerate(patients)}
    for split in set(SPLITS):
        write_rows(output / f"{split}.csv", [c for c in cases if split_of[c["patient"]] == split])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.chexpert.tables", description=__doc__)
    parser.add_argument("download", type=Path, help="the folder that has train.csv and train/")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the folder for tables")
    arguments = parser.parse_args()
    write_tables(arguments.download, arguments.output)


if __name__ == "__main__":
    run_command(main)
