"""A table's photos, held whole on the device, with their boxes and points."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import torch
from PIL import Image, ImageOps
from torch import Tensor
from torchvision.transforms.functional import pil_to_tensor

from ..recipe.files import InputError
from ..recipe.tables import Row, number, read_rows

BOX = ("box_left", "box_top", "box_right", "box_bottom")


@dataclass
class Photos:
    """Places are shares of a photo's width and height. NaN stands for an empty cell."""

    table: Path
    rows: dict[int, Row]  # by line
    pixels: Tensor  # photos x 3 x side x side bytes, each photo stretched to the square
    sizes: Tensor  # photos x 2: the width and height before that

    def __len__(self) -> int:
        return len(self.rows)

    def numbers(self, columns: Sequence[str]) -> Tensor:
        """Photos x columns."""
        values = []
        for line, row in self.rows.items():
            try:
                values.append([number(row[c], c) if row[c] else math.nan for c in columns])
            except ValueError as error:
                raise InputError(f"{self.table}:{line}: {error}") from error
        return torch.tensor(values, device=self.pixels.device)

    def boxes(self) -> Tensor:
        return self.numbers(BOX)

    def points(self, names: Sequence[str]) -> Tensor:
        """Photos x names x 2."""
        return self.numbers(point_columns(names)).view(len(self), len(names), 2)

    def subjects(self) -> Tensor:
        """Whether each photo has one. Those without a label show other things."""
        labelled = [bool(row["label"]) for row in self.rows.values()]
        return torch.tensor(labelled, device=self.pixels.device)


def point_columns(names: Sequence[str]) -> list[str]:
    return [f"{name}_{axis}" for name in names for axis in "xy"]


def load_photos(table: Path, columns: Sequence[str], side: int, device: torch.device) -> Photos:
    rows = read_rows(table, ["image", "label", *BOX, *columns])

    def load(line: int) -> tuple[Tensor, tuple[int, int]]:
        try:
            with Image.open(table.parent / rows[line]["image"]) as stored:
                image = ImageOps.exif_transpose(stored)
                if image.mode == "I;16":  # Pillow's conversion to 8 bits would clip it
                    image = image.point(lambda value: value / 257)
                square = image.convert("RGB").resize((side, side), Image.Resampling.BICUBIC)
                return pil_to_tensor(square), image.size
        except OSError as error:
            raise InputError(f"{table}:{line}: {error}") from error

    with ThreadPoolExecutor() as pool:
        pixels, sizes = zip(*pool.map(load, rows), strict=True)
    photos = Photos(
        table, rows, torch.stack(pixels).to(device), torch.tensor(sizes, device=device).float()
    )
    if photos.subjects().all() or photos.boxes().isnan().any(1).all():
        raise InputError(f"{table}: it needs photos with a box, and others with no label")
    return photos
