"""Counts the images of a table that `hunch predict` flags as fitting no known label.

One in which it finds no subject counts as flagged.
"""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

from .recipe.cli import run_command
from .recipe.tables import read_rows

CONFIDENT = 0.9
IMAGES_AT_ONCE = 1000  # keeps a command line within the system's limit


def predict(hunch: Path, model: Path, images: list[Path]) -> list[dict[str, Any]]:
    lines = []
    for start in range(0, len(images), IMAGES_AT_ONCE):
        some = [image.resolve() for image in images[start : start + IMAGES_AT_ONCE]]
        lines += subprocess.check_output([hunch, "predict", model, "--json", *some]).splitlines()
    return [json.loads(line) for line in lines]


def summarise(results: list[dict[str, Any]], labels: list[str]) -> dict[str, float | None]:
    """Shares of the images, and the accuracy among those flagged and those passed."""
    right: dict[bool, list[bool]] = {True: [], False: []}
    for result, label in zip(results, labels, strict=True):
        result["unfamiliar"] = result["unfamiliar"] or result["label"] is None
        right[result["unfamiliar"]].append(result["label"] == label)

    def share(flags: list[bool]) -> float | None:
        return round(sum(flags) / len(flags), 4) if flags else None

    return {
        "images": len(results),
        "flagged": share([result["unfamiliar"] for result in results]),
        "passed_and_confident": share(
            [not result["unfamiliar"] and result["probability"] >= CONFIDENT for result in results]
        ),
        "accuracy_if_flagged": share(right[True]),
        "accuracy_if_passed": share(right[False]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.flagged", description=__doc__)
    add = parser.add_argument
    add("model", type=Path, help="a model converted with --fit")
    add("tables", type=Path, nargs="+", help="tables with the columns image and label")
    add("--every", type=int, default=1, choices=range(1, 101), metavar="N", help="each Nth row")
    add("--hunch", type=Path, default=Path("build/hunch"), metavar="PATH")
    arguments = parser.parse_args()
    for table in arguments.tables:
        rows = list(read_rows(table, ["image", "label"]).values())[:: arguments.every]
        images = [table.parent / row["image"] for row in rows]
        results = predict(arguments.hunch, arguments.model, images)
        print(json.dumps({"table": str(table)} | summarise(results, [r["label"] for r in rows])))


if __name__ == "__main__":
    run_command(main)
