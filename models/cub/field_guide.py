"""Gives the tables of ideal answers a manifest's concepts, going by the training answers."""

import argparse
from pathlib import Path

from ..recipe.cli import run_command
from ..recipe.files import InputError
from ..recipe.manifest import Manifest, load_manifest
from ..recipe.tables import Row, image_cell, read_rows, write_rows

# Below a majority, because the votes for a rare option are split with its neighbours: olive with
# green, orange with red.
MIN_RATE = 0.3


def species_rows(path: Path, concepts: list[str]) -> dict[str, Row]:
    """For each species, "1" or "0" for each concept."""
    answers: dict[str, list[Row]] = {}
    for row in read_rows(path, ["label", *concepts]).values():
        answers.setdefault(row["label"], []).append(row)

    def is_usual(cells: list[str]) -> bool:
        return cells.count("1") >= MIN_RATE * max(len(cells) - cells.count(""), 1)

    return {
        label: {c: str(int(is_usual([row[c] for row in rows]))) for c in concepts}
        for label, rows in answers.items()
    }


def write_tables(manifest: Manifest, source: Path, folder: Path) -> None:
    """A concept that a table has already keeps its values, so the papers' answers still apply."""
    if source.resolve() == folder.resolve():
        raise InputError(f"{folder}: the new tables would replace the ones they are made from")
    concepts = manifest.concepts
    species = species_rows(source / "train-people-312.csv", concepts)

    def case(row: Row, columns: list[str]) -> Row:
        image = image_cell(source / row["image"], folder)
        return {"image": image, "label": row["label"]} | {name: row[name] for name in columns}

    for name in ("train.csv", "val.csv", "test.csv"):
        rows = []
        for line, row in read_rows(source / name, ["image", "label"]).items():
            if row["label"] not in species:
                raise InputError(f'{source / name}:{line}: no answers for "{row["label"]}"')
            rows.append(case(species[row["label"]] | row, concepts))
        write_rows(folder / name, rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.cub.field_guide", description=__doc__)
    add = parser.add_argument
    add("manifest", type=Path, help="the model's manifest")
    add("tables", type=Path, help="a folder such as models.cub.official writes")
    add("-o", "--output", type=Path, required=True, metavar="TABLES", help="the folder to write")
    arguments = parser.parse_args()
    write_tables(load_manifest(arguments.manifest), arguments.tables, arguments.output)


if __name__ == "__main__":
    run_command(main)
