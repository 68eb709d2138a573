"""Gives the bird tables a manifest's concepts, taking those they lack from the species' rates."""

import argparse
import os
from pathlib import Path

from ..recipe.cli import run_command
from ..recipe.files import InputError
from ..recipe.manifest import Manifest, load_manifest
from ..recipe.tables import Row, read_rows, write_rows

# Below a majority, because the votes for a rare option are split with its neighbours: olive with
# green, orange with red.
MIN_RATE = 0.3


def species_rows(path: Path, concepts: list[str]) -> dict[str, Row]:
    """For each species, "1" or "0" for each concept."""
    species = {}
    for line, row in read_rows(path, ["label", *concepts]).items():
        try:
            species[row["label"]] = {c: str(int(float(row[c]) >= MIN_RATE)) for c in concepts}
        except ValueError as error:
            raise InputError(f"{path}:{line}: {error}") from error
    return species


def write_tables(manifest: Manifest, source: Path, folder: Path) -> None:
    """A concept that a table has already keeps its values, so the papers' answers still apply."""
    if source.resolve() == folder.resolve():
        raise InputError(f"{folder}: the new tables would replace the ones they are made from")
    concepts = manifest.concepts
    species = species_rows(source / "species-rates-312.csv", concepts)

    def case(row: Row, columns: list[str]) -> Row:
        image = os.path.relpath((source / row["image"]).resolve(), folder.resolve())
        return {"image": image, "label": row["label"]} | {name: row[name] for name in columns}

    for name in ("train.csv", "val.csv", "test.csv"):
        rows = []
        for line, row in read_rows(source / name, ["image", "label"]).items():
            if row["label"] not in species:
                raise InputError(f'{source / name}:{line}: no rates for "{row["label"]}"')
            rows.append(case(species[row["label"]] | row, concepts))
        write_rows(folder / name, rows)
    columns = concepts + [f"certainty:{question.id}" for question in manifest.questions]
    people = read_rows(source / "val-people-312.csv", ["image", "label", *columns])
    write_rows(folder / "val-people.csv", [case(row, columns) for row in people.values()])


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
