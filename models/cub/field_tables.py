"""Joins the birds' photos, answers, boxes and parts into the tables that models.field trains on."""

import argparse
from collections import Counter
from pathlib import Path

from ..recipe.cli import run_command
from ..recipe.tables import Row, image_cell, read_rows, write_rows

HELD_OUT = 40  # species that the reader never sees, so that teaching it new ones can be measured
WELL_COVERED = 25  # photos
FEEDER_BIRDS = (
    "American Robin",
    "Black-capped Chickadee",
    "European Starling",
    "House Finch",
    "Mourning Dove",
)


def held_out(more: list[Row]) -> list[str]:
    """Spread evenly through the alphabet, sparing the commonest birds at a feeder."""
    counts = Counter(row["label"] for row in more if not row["cub_label"])
    names = sorted(
        n for n, count in counts.items() if count == WELL_COVERED and n not in FEEDER_BIRDS
    )
    return sorted({names[index * len(names) // HELD_OUT] for index in range(HELD_OUT) if names})


def others(source: Path, split: str) -> list[Row]:
    """Pictures with no bird. By name, every second is for the test, and a tenth are for val."""
    files = sorted(path.name for path in (source / "not-birds").iterdir())
    splits = ["test" if i % 2 else "train" if i % 10 else "val" for i in range(len(files))]
    return [{"image": f"not-birds/{f}"} for f, s in zip(files, splits, strict=True) if s == split]


def write_tables(source: Path, folder: Path) -> None:
    places = {row["image"]: row for row in read_rows(source / "parts.csv", ["image"]).values()}
    more = list(read_rows(source / "more/photos.csv", ["image", "label", "cub_label"]).values())
    unseen = held_out(more)
    for split in ("train", "val", "test"):
        people = read_rows(source / f"{split}-people-312.csv", ["image", "label"]).values()
        rows = [places[row["image"]] | row for row in people] + others(source, split)
        rows += [
            {"image": f"more/{row['image']}", "label": row["label"]}
            for row in more
            if split == row["split"] == "train" and row["label"] not in unseen
        ]
        blank = {
            name: "" for name in rows[0] if name not in ("split", "cub_file", "width", "height")
        }
        write_rows(
            folder / f"{split}.csv",
            [
                {name: row.get(name, "") for name in blank}
                | {"image": image_cell(source / row["image"], folder)}
                for row in rows
            ],
        )
    unknown = [
        {"image": image_cell(source / "more" / row["image"], folder), "label": row["label"]}
        for row in more
        if row["label"] in unseen
    ]
    write_rows(folder / "unknown.csv", unknown)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.cub.field_tables", description=__doc__)
    add = parser.add_argument
    add("source", type=Path, help="a folder as README.md describes")
    add("-o", "--output", type=Path, required=True, metavar="TABLES", help="the folder to write")
    arguments = parser.parse_args()
    write_tables(arguments.source, arguments.output)


if __name__ == "__main__":
    run_command(main)
