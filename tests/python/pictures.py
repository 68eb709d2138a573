"""Test images, and torchvision's preprocessing done with Pillow."""

import io
import struct
import zlib

import numpy as np
from PIL import Image

ORIENTATION = 0x0112


def noise(width, height, seed=0):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 256, (height, width, 3), "u1"))


def encode(image, kind, orientation=None, **options):
    if orientation is not None:
        options["exif"] = Image.Exif()
        options["exif"][ORIENTATION] = orientation
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def decode(file):
    return Image.open(io.BytesIO(file))


def png_chunk(kind, body=b""):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def preprocess(image, resize, crop, filter="bilinear", is_region=False):
    """Resize and CenterCrop. `resize` is None, the shorter side or (height, width).

    A region is resized to fit the crop, and so loses nothing.
    """
    if isinstance(resize, int):
        resize = [int(resize * side / min(image.size)) for side in (image.height, image.width)]
    if is_region:
        resize = list(map(min, resize or (image.height, image.width), crop))
    if resize:
        # Some versions of Pillow pick the order of the two passes by the shape, so fix it.
        resample = Image.Resampling[filter.upper()]
        image = image.resize((resize[1], image.height), resample)
        image = image.resize((resize[1], resize[0]), resample)
    top, left = (
        round((side - kept) / 2) if side >= kept else -((kept - side) // 2)
        for side, kept in zip((image.height, image.width), crop, strict=True)
    )
    return image.crop((left, top, left + crop[1], top + crop[0]))


def difference(a, b):
    assert a.size == b.size
    return np.abs(np.asarray(a.convert("RGB"), int) - np.asarray(b.convert("RGB"), int))
