"""Time a 12-megapixel JPEG from its file to the input tensor: Hunch against Pillow, interleaved.

It also measures how far Hunch's and draft mode's pixels are from those of Pillow's full decode.
Without a photo it makes one. The exit status is 1 if a 12-megapixel photo misses a target.
"""

import argparse
import io
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import PIL
from numpy.typing import NDArray
from PIL import Image, ImageOps

from bench import harness
from bench.birds import released
from bench.harness import hunch, hunch_json

TARGETS = {"full": 3.0, "draft": 1.0}  # How many times as fast as each Hunch is to be,
TARGET_PIXELS = 12e6  # on a photo of this size or more.
RUNS_A_ROUND = 3


@dataclass
class Hunch:
    model: Path

    def milliseconds(self, photo: Path) -> float:
        report = hunch_json("bench", self.model, photo, "--runs", RUNS_A_ROUND, "--threads", 1)
        return float(report["decode"]["median_ms"] + report["resize"]["median_ms"])

    def pixels(self, photo: Path) -> Image.Image:
        return Image.open(io.BytesIO(hunch("preview", photo, "--model", self.model, "-o", "-")))


@dataclass
class Pillow:
    """torchvision's Resize, CenterCrop, ToTensor and Normalize, with no needless copy."""

    spec: dict[str, Any]
    draft: bool

    def pixels(self, photo: Path) -> Image.Image:
        shorter, (height, width) = self.spec["resize"], self.spec["crop"]
        file = Image.open(photo)
        size = [shorter * side // min(file.size) for side in file.size]
        drafted = file.draft("RGB", (size[0], size[1])) if self.draft else None
        box = drafted[1] if drafted else None
        if file.getexif().get(0x0112, 1) != 1:
            ImageOps.exif_transpose(file, in_place=True)
            size, box = [shorter * side // min(file.size) for side in file.size], None
        image = file if file.mode == "RGB" else file.convert("RGB")
        image = image.resize((size[0], size[1]), Image.Resampling[self.spec["filter"].upper()], box)
        left, top = round((size[0] - width) / 2), round((size[1] - height) / 2)
        return image.crop((left, top, left + width, top + height))

    def tensor(self, photo: Path) -> NDArray[np.floating]:
        mean, std = (np.array(self.spec[key], np.float32) for key in ("mean", "std"))
        tensor: NDArray[np.floating] = np.asarray(self.pixels(photo), np.float32)
        return (tensor / 255 - mean) / std

    def milliseconds(self, photo: Path) -> float:
        times = []
        for _ in range(1 + RUNS_A_ROUND):  # As in Hunch, the first run is cold and does not count.
            start = time.perf_counter()
            self.tensor(photo)
            times.append(1000 * (time.perf_counter() - start))
        return statistics.median(times[1:])


def make_photo(path: Path) -> Path:
    """Noise with detail at every scale, as in a natural scene, and about a phone's file size."""
    rng = np.random.default_rng(0)
    image = Image.new("RGB", (1, 1), "grey")
    for shrink in (512, 256, 128, 64, 32, 16, 8, 4, 2, 1):
        width, height = 4000 // shrink, 3000 // shrink
        detail = rng.standard_normal((height, width, 3 if shrink > 16 else 1), np.float32)
        levels = np.asarray(image.resize((width, height), Image.Resampling.BICUBIC))
        image = Image.fromarray((levels + 3 * shrink**0.4 * detail).clip(0, 255).astype(np.uint8))
    image.save(path, quality=92)
    return path


def drift(image: Image.Image, reference: Image.Image) -> str:
    levels = np.abs(np.asarray(image.convert("RGB"), int) - np.asarray(reference, int))
    return f"{levels.mean():.2f}, {levels.max()}"


def compare(own: Hunch, spec: dict[str, Any], photo: Path, rounds: int) -> tuple[list[str], bool]:
    """Gives a row of the table, and whether the photo met the targets."""
    full, draft = Pillow(spec, draft=False), Pillow(spec, draft=True)
    rivals: dict[str, Hunch | Pillow] = {"hunch": own, "full": full, "draft": draft}
    turns = {name: partial(rival.milliseconds, photo) for name, rival in rivals.items()}
    ms = harness.take_turns(turns, rounds)
    reference = full.pixels(photo)
    width, height = Image.open(photo).size
    row = [
        photo.name,
        f"{width}x{height}, {photo.stat().st_size / 1e6:.1f} MB",
        f"{ms['hunch']:.1f}",
        *(f"{ms[name]:.1f} ({ms[name] / ms['hunch']:.2f}x)" for name in TARGETS),
        *(drift(rivals[name].pixels(photo), reference) for name in ("hunch", "draft")),
    ]
    met = all(harness.reaches(ms[name] / ms["hunch"], target) for name, target in TARGETS.items())
    return row, met or width * height < TARGET_PIXELS


def main() -> int:
    parser = argparse.ArgumentParser("bench/run images", description=__doc__)
    parser.add_argument("photos", nargs="*", type=Path, metavar="PHOTO")
    parser.add_argument("--model", type=Path, help="default: Hunch 0.1's birds, which crops")
    harness.add_rounds(parser, default=9)
    args = parser.parse_args()
    args.model = args.model or released("birds")
    info = hunch_json("info", args.model)
    spec = info["image"]
    if not spec or not isinstance(spec["resize"], int) or spec["channels"] != 3:
        parser.error("the model must take RGB images and resize their shorter side")

    with tempfile.TemporaryDirectory() as folder:
        photos = args.photos or [make_photo(Path(folder) / "generated.jpg")]
        results = [compare(Hunch(args.model), spec, photo, args.rounds) for photo in photos]
    print(f"{harness.describe_cpu(info['cpu'])}, one thread, Pillow {PIL.__version__}. Median ms.")
    print("Drift from Pillow's full decode is the mean and the most, in levels out of 255.")
    times = ("Hunch", "Pillow", "Pillow's draft")
    header = ("Photo", "Size", *times, "Hunch's drift", "Draft's drift")
    harness.print_table(header, [row for row, _ in results], words=2)
    target = f"{TARGETS['full']:g}x Pillow and {TARGETS['draft']:g}x its draft mode"
    return harness.conclude([f"{target} on {row[0]}" for row, met in results if not met])


if __name__ == "__main__":
    sys.exit(main())
