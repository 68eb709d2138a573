"""The model of blocks.py with a catalogue and a fit, to be taught, placed and watched."""

import io
import json
import os
import subprocess
from datetime import datetime

import blocks
import numpy as np
import pytest
from PIL import ExifTags, Image
from studies import write_rows

CATALOGUE = [
    ["name", "scientific_name", "code", "former_name", "south", "north", "west", "east"],
    ["Yellow Toad", "Bufo flavus", "yeltoa", "", "", "", "", ""],
    ["Mute Swan", "Cygnus olor", "mutswa", "swan", 40, 60, -10, 40],
    ["Tree Frog", "Hyla arborea", "trefro", "frog", -20, 20, 170, -170],
    ["Common Newt", "Lissotriton vulgaris", "comnew", "", 40, 70, -10, 60],
]
LONDON, FIJI = (51.5, -0.12), (-17.8, 178.0)
CONCEPTS = ["body::green", "body::grey", "eye"]

# What the backbone gives for a green block and a white one, and somewhere that neither is.
CENTRES = np.array([[3.5, -5, -10], [-7.5, 6, -10], [-9, -9, -10]])


def build(hunch, folder, **fields):
    rng = np.random.default_rng(0)
    rows = [
        [i, blocks.LABELS[i % 3], i % 3 == 0, i % 3 == 1, 0, *rng.normal(CENTRES[i % 3], 1.5)]
        for i in range(150)
    ]
    header = ["id", "label", *CONCEPTS, *(f"raw:{name}" for name in CONCEPTS)]
    rows = [[*row[:2], *map(int, row[2:5]), *row[5:]] for row in rows]
    fit = write_rows(folder / "val.csv", [header, *rows])
    write_rows(folder / "catalogue.csv", CATALOGUE)
    manifest = blocks.write_model(
        folder, **{"catalogue": "catalogue.csv", "keep_origin": True} | fields
    )
    hunch("convert", manifest, "-o", folder / "pond.hunch", "--precision=fp32", "--fit", fit)
    return folder / "pond.hunch"


@pytest.fixture(scope="session")
def pond_model(hunch, tmp_path_factory):
    return build(hunch, tmp_path_factory.mktemp("pond"))


def exif_of(taken=None, place=None):
    """`taken` is as a camera writes it: "2026:03:14 09:26:53"."""
    exif = Image.Exif()
    if taken:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
    if place:
        sides = ("NS"[place[0] < 0], "EW"[place[1] < 0])
        angles = [(int(abs(d)), round(abs(d) % 1 * 60, 6), 0) for d in place]
        exif[ExifTags.IFD.GPSInfo] = {1: sides[0], 2: angles[0], 3: sides[1], 4: angles[1]}
    return exif


def photo(path, *drawn, taken=None, place=None, written=None):
    """Saves blocks in the format that the path ends with. A yellow one has an eye.

    `written` is the file's own time.
    """
    file = io.BytesIO()
    form = Image.registered_extensions()[path.suffix]
    eyes = [(60 * x + 30, 40 * y + 20) for x, y, (r, g, b) in drawn if min(r, g) > 200 and b == 0]
    blocks.picture(*drawn, eyes=eyes).save(
        file, form, exif=exif_of(taken, place).tobytes(), quality=98
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(file.getvalue())
    if written:
        os.utime(path, (written, written))
    return path


def toads(folder, count=4):
    """Yellow blocks, which the model does not know."""
    return [photo(folder / f"{i}.png", (i, 2, (255 - 6 * i, 255 - 4 * i, 0))) for i in range(count)]


NOON = int(datetime(2026, 5, 2, 12).timestamp())
TOAD = (250, 250, 0)


class Feeder:
    def __init__(self, hunch, model, folder):
        self.hunch, self.records, self.frames = hunch, folder / "cases.jsonl", folder / "frames"
        self.words = ["watch", model, self.frames, "--record", self.records, "--threads=1"]
        self.frames.mkdir()

    def frame(self, second, *drawn, **origin):
        path = self.frames / f"{second}.png"
        return photo(
            path, *drawn, (7, 7, (second % 9, second % 7, 0)), written=NOON + second, **origin
        )

    def once(self, *flags):
        lines = self.hunch(*self.words, "--once", *flags).stdout.splitlines()
        return [json.loads(line) for line in lines]

    def start(self, *flags, stdout=subprocess.PIPE):
        return subprocess.Popen(
            list(map(str, [self.hunch.path, *self.words, *flags])), stdout=stdout
        )


@pytest.fixture
def feeder(hunch, pond_model, tmp_path):
    return Feeder(hunch, pond_model, tmp_path)
