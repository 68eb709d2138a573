"""A film as another detector or radiographer might have made it, and pictures that are wrong."""

import random
from collections.abc import Callable
from pathlib import Path

from PIL import Image, ImageOps

Window = tuple[float, float, float, float]  # left, top, right and bottom, as shares of the film
WHOLE: Window = (0, 0, 1, 1)


def read(path: Path) -> Image.Image:
    with Image.open(path) as image:
        return ImageOps.exif_transpose(image).convert("RGB")


def cut(film: Image.Image, window: Window) -> Image.Image:
    """What lies outside the film is black."""
    left, top, right, bottom = (round(x * n) for x, n in zip(window, film.size * 2, strict=True))
    return film.crop((left, top, right, bottom))


def varied(film: Image.Image, rng: random.Random) -> tuple[Image.Image, Window]:
    left, top, right, bottom = (rng.uniform(-0.05, 0.08) for _ in range(4))
    window = left, top, 1 - right, 1 - bottom
    gamma, low, high = 2 ** rng.uniform(-0.7, 0.7), rng.uniform(-20, 30), rng.uniform(225, 275)
    tones = [round(255 * min(max((v - low) / (high - low), 0), 1) ** gamma) for v in range(256)]
    tilted = film.point(tones * 3).rotate(rng.uniform(-5, 5), Image.Resampling.BICUBIC)
    return cut(tilted, window), window


def mirrored(film: Image.Image, window: Window) -> tuple[Image.Image, Window]:
    left, top, right, bottom = window
    return ImageOps.mirror(film), (right, top, left, bottom)


def inverted(film: Image.Image, _: random.Random) -> Image.Image:
    return ImageOps.invert(film)


def turned(film: Image.Image, rng: random.Random) -> Image.Image:
    film = ImageOps.mirror(film) if rng.random() < 0.5 else film
    return film.rotate(
        rng.choice([180, 90, 180, 270, rng.uniform(40, 320)]), Image.Resampling.BICUBIC
    )


def cropped(film: Image.Image, rng: random.Random) -> Image.Image:
    """At least two fifths of its width or its height are gone."""
    sizes = [rng.uniform(0.3, 0.6), rng.choice([1, rng.uniform(0.3, 1)])]
    rng.shuffle(sizes)
    left, top = (rng.choice([0, rng.random(), 1]) * (1 - size) for size in sizes)
    return cut(film, (left, top, left + sizes[0], top + sizes[1]))


def tiled(film: Image.Image, rng: random.Random) -> Image.Image:
    """As a viewer's screen shows several."""
    across, down = rng.choice([(2, 1), (2, 1), (1, 2), (2, 2), (3, 1)])
    sheet = Image.new("RGB", (across * film.width, down * film.height))
    for place in range(across * down):
        sheet.paste(
            varied(film, rng)[0].resize(film.size),
            (place % across * film.width, place // across * film.height),
        )
    return sheet


Spoiler = Callable[[Image.Image, random.Random], Image.Image]
SPOILERS: dict[Spoiler, int] = {inverted: 1, turned: 3, cropped: 5, tiled: 1}  # and their weights


def wrong(films: list[Path], photos: list[Path], rng: random.Random) -> Image.Image:
    if rng.random() < 0.15:
        return read(rng.choice(photos)).convert(rng.choice(["L", "RGB"])).convert("RGB")
    spoil = rng.choices(list(SPOILERS), list(SPOILERS.values()))[0]
    return spoil(varied(read(rng.choice(films)), rng)[0], rng)
