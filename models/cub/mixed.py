"""Adds poor copies of a table's photos to it, so that a model is fitted and tuned for those too."""

import argparse
from collections.abc import Callable
from pathlib import Path

from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from ..recipe.cli import run_command
from ..recipe.files import InputError
from ..recipe.tables import image_cell, read_rows, write_rows

FEW_PIXELS = 36  # on the shorter side


def distant(photo: Image.Image) -> Image.Image:
    return ImageOps.cover(photo, (FEW_PIXELS, FEW_PIXELS))


def blurred(photo: Image.Image) -> Image.Image:
    return photo.filter(ImageFilter.GaussianBlur(min(photo.size) / 64))


def dark(photo: Image.Image) -> Image.Image:
    return ImageEnhance.Brightness(photo).enhance(0.15)


def write_table(table: Path, folder: Path) -> None:
    """Each photo is there as it is, from afar, and by turns blurred or dark, all under one id."""
    if table.parent.resolve() == folder.resolve():
        raise InputError(f"{folder}: the new table would replace the one it is made from")
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for line, row in read_rows(table, ["image", "label"]).items():
        path = table.parent / row["image"]
        case = {"id": row["image"]} | row
        rows.append(case | {"image": image_cell(path, folder)})
        ways: list[Callable[[Image.Image], Image.Image]] = [distant, (blurred, dark)[line % 2]]
        with Image.open(path) as photo:
            for way in ways:
                rows.append(case | {"image": f"{line}-{way.__name__}.png"})
                way(photo.convert("RGB")).save(folder / rows[-1]["image"], compress_level=1)
    write_rows(folder / table.name, rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.cub.mixed", description=__doc__)
    add = parser.add_argument
    add("table", type=Path, help="cases that the model was not trained on")
    add("-o", "--output", type=Path, required=True, metavar="FOLDER", help="the folder to write")
    arguments = parser.parse_args()
    write_table(arguments.table, arguments.output)


if __name__ == "__main__":
    run_command(main)
