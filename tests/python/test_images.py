"""Decoding and preprocessing, seen through `hunch preview`, against Pillow."""

import random
import struct
import zlib

import numpy as np
import pytest
import tiny
from pictures import ORIENTATION, decode, difference, encode, noise, png_chunk, preprocess
from PIL import Image, ImageOps


@pytest.fixture
def model(hunch, tmp_path):
    def make(resize, crop, filter="bilinear", channels=3):
        resize = list(resize) if isinstance(resize, tuple) else resize
        image = {"resize": resize, "crop": list(crop), "filter": filter, "mean": 0, "std": 1}
        image = {key: value for key, value in image.items() if value is not None}
        manifest = tiny.write_model(tmp_path, channels, image=image)
        net = tiny.Net(["batch", channels, *crop])
        pooled = net.GlobalAveragePool(net.conv(net.input, channels, 4))
        net.save(tmp_path / "backbone.onnx", net.Flatten(pooled))
        hunch("convert", manifest, "-o", tmp_path / "tiny.hunch", "--precision", "fp32")
        return tmp_path / "tiny.hunch"

    return make


def on_white(image):
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))


def test_every_sample_jpeg_decodes_as_in_pillow(preview, data):
    paths = sorted(data.glob("images/*/*.jpg"))
    assert len(paths) > 25
    for path in paths:
        expected = ImageOps.exif_transpose(Image.open(path))
        assert difference(preview(path.read_bytes()), expected).max() == 0, path.name


def test_every_sample_jpeg_is_close_to_its_reference(preview, data):
    references = sorted(data.glob("images/jpeg/*.png"))
    assert len(references) > 25
    for path in references:
        seen = preview(path.with_suffix(".jpg").read_bytes())
        expected = Image.open(path)
        if expected.mode == "I;16":
            expected = Image.fromarray((np.asarray(expected) >> 8).astype("u1"))
        assert difference(seen, expected).max() <= 3, path.name


def test_pngsuite_decodes_as_in_pillow(preview, data):
    paths = sorted(data.glob("images/png/*.png"))
    assert len(paths) > 40
    for path in paths:
        image = Image.open(path)
        key = image.info.get("transparency")
        if image.mode == "I;16":  # Which Pillow would clip to 8 bits, not scale.
            levels = np.asarray(image)
            image = Image.fromarray(np.where(levels == key, 255, levels / 257 + 0.5).astype("u1"))
        elif path.stem.endswith("2c16") and key:  # Pillow scales the samples and not the key.
            image.info["transparency"] = tuple(sample >> 8 for sample in key)
        elif path.stem.endswith("0g04") and key is not None and key < 16:
            image.info["transparency"] = key * 17
        # Of 16-bit colour Pillow keeps the high byte, where Hunch rounds.
        tolerance = 2 if path.stem.endswith(("c16", "a16")) else 0
        assert difference(preview(path.read_bytes()), on_white(image)).max() <= tolerance, path.name


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
@pytest.mark.parametrize("orientation", range(10))
def test_every_orientation_comes_upright(preview, kind, orientation):
    file = encode(noise(37, 22), kind, orientation)
    assert difference(preview(file), ImageOps.exif_transpose(decode(file))).max() == 0


@pytest.mark.parametrize("order", ["<", ">"])
@pytest.mark.parametrize("mark", [b"", b"Exif\0\0"])
def test_png_orientation_may_follow_the_pixels(preview, order, mark):
    image = noise(9, 5)
    header = {"<": b"II", ">": b"MM"}[order] + struct.pack(order + "HI", 42, 8)
    directory = struct.pack(order + "HHHIHHI", 1, ORIENTATION, 3, 1, 6, 0, 0)
    plain = encode(image, "PNG")
    file = plain[:-12] + png_chunk(b"eXIf", mark + header + directory) + plain[-12:]
    assert difference(preview(file), image.rotate(-90, expand=True)).max() == 0


def test_harmless_quirks_change_nothing(preview):
    file = encode(noise(40, 30), "JPEG")
    tables = file.index(b"\xff\xdb")
    for quirky in (
        file + b"a motion photo's video" * 100,
        file[:tables] + b"\0\0\0" + file[tables:],
        file[:tables] + b"\xff\xe1\0\x10Exif\0\0nonsense" + file[tables:],
    ):
        assert difference(preview(quirky), decode(file)).max() == 0


def random_file(rng):
    image = noise(rng.randint(1, 88), rng.randint(1, 88), rng.getrandbits(32))
    if rng.random() < 0.3:
        return encode(image.convert(rng.choice(["RGB", "L", "P"])), "PNG", rng.randint(1, 8))
    options = {"subsampling": rng.randint(0, 2), "progressive": rng.randint(0, 1)}
    image = image.convert(rng.choice(["RGB", "RGB", "L", "CMYK"]))
    return encode(image, "JPEG", rng.randint(1, 8), **options)


def random_view(rng, image):
    """Flags for a region and a flip, and what they leave of the upright image."""
    flags = []
    if rng.random() < 0.5:
        width, height = rng.randint(1, image.width), rng.randint(1, image.height)
        x, y = rng.randint(0, image.width - width), rng.randint(0, image.height - height)
        flags += ["--region", f"{x},{y},{width},{height}"]
        image = image.crop((x, y, x + width, y + height))
    if rng.random() < 0.5:
        flags += ["--flip"]
        image = ImageOps.mirror(image)
    return flags, image


@pytest.mark.parametrize("filter", ["bilinear", "bicubic", "lanczos", "box", "nearest"])
@pytest.mark.parametrize(
    ("resize", "crop", "channels"),
    [(35, (32, 32), 3), ((21, 50), (24, 33), 1), (None, (31, 20), 3)],
)
def test_a_model_sees_pillows_pixels_to_the_bit(preview, model, filter, resize, crop, channels):
    path = model(resize, crop, filter, channels)
    rng = random.Random(f"{filter} {resize}")
    for _ in range(30):
        file = random_file(rng)
        upright = ImageOps.exif_transpose(decode(file)).convert("RGB")
        flags, image = random_view(rng, upright.convert("L") if channels == 1 else upright)
        seen = preview(file, "--model", path, *flags)
        assert (
            difference(seen, preprocess(image, resize, crop, filter, "--region" in flags)).max()
            == 0
        ), flags


@pytest.mark.parametrize("orientation", range(1, 9))
def test_an_image_that_is_resized_in_bands_has_the_same_bits(preview, model, orientation):
    """Its rows take 27 MB, and a band holds 16 MiB."""
    image = noise(60, 47, orientation).resize((3301, 2700), Image.Resampling.NEAREST)
    filter = ["bilinear", "lanczos", "box", "nearest"][orientation % 4]
    kind = "JPEG" if filter == "box" else "PNG"  # With that filter it is decoded at full scale.
    file = encode(image, kind, orientation, compress_level=1)
    upright = ImageOps.exif_transpose(decode(file))
    path = model(35, (32, 32), filter)
    assert (
        difference(preview(file, "--model", path), preprocess(upright, 35, (32, 32), filter)).max()
        == 0
    )
    part = ImageOps.mirror(upright.crop((7, 11, 2607, 2611)))
    seen = preview(file, "--model", path, "--region", "7,11,2600,2600", "--flip")
    assert difference(seen, preprocess(part, 35, (32, 32), filter, is_region=True)).max() == 0


def test_a_model_sees_a_region_to_its_corners(preview, model):
    image = Image.new("RGB", (400, 300), "white")
    image.paste("red", (20, 30, 70, 50))  # The head of a bird in a box of 300 by 100.
    seen = preview(
        encode(image, "PNG"), "--model", model(36, (32, 32)), "--region", "20,30,300,100"
    )
    assert seen.getpixel((0, 0)) == (255, 0, 0)


def test_a_region_of_an_interlaced_png_is_that_of_the_whole(preview, data):
    path = data / "images/png/basi6a08.png"
    expected = on_white(Image.open(path)).crop((3, 5, 20, 14))
    assert difference(preview(path.read_bytes(), "--region", "3,5,17,9"), expected).max() == 0


@pytest.mark.parametrize("filter", ["bilinear", "bicubic", "lanczos", "box", "nearest"])
def test_a_jpeg_decoded_at_reduced_scale_stays_close_to_pillows_full_decode(
    preview, model, data, filter
):
    photo = Image.open(data / "images/exif/Landscape_1.jpg").convert("RGB")
    path = model(40, (36, 36), filter)
    rng = random.Random(filter)
    for orientation, height in enumerate([163, 181, 323, 349, 449, 451, 467, 590], start=1):
        file = encode(photo.resize((height * 4 // 3, height)), "JPEG", orientation, quality=92)
        flags, image = random_view(rng, ImageOps.exif_transpose(decode(file)))
        seen = preview(file, "--model", path, *flags)
        drift = difference(seen, preprocess(image, 40, (36, 36), filter, "--region" in flags))
        # The bounds that docs/images.md states. The wider is for a reduction by 8.
        bound = 0 if filter in ("box", "nearest") else 1.5 if min(image.size) >= 448 else 1
        assert drift.mean() <= bound, (orientation, flags)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_nothing_outside_a_region_shows_at_reduced_scale(preview, model, orientation):
    stored = Image.new("L", (701, 653), 255)
    stored.paste(0, (43, 61, 610, 605))
    file = encode(stored, "JPEG", orientation, quality=100)
    left, top, right, bottom = (
        ImageOps.exif_transpose(decode(file)).point(lambda v: v < 9).getbbox()
    )
    region = f"{left},{top},{right - left},{bottom - top}"
    assert np.max(preview(file, "--model", model((32, 32), (32, 32)), "--region", region)) <= 1


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("GIF", "GIF"),
        ("BMP", "BMP"),
        ("JPEG2000", "JPEG 2000"),
        ("PPM", "PPM"),
        ("PDF", "PDF"),
    ],
)
def test_another_format_is_named(refusal, kind, name):
    assert f"this is a {name} " in refusal(encode(noise(8, 8), kind))


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "HEIC"),
        (b"II*\0\x10\0\0\0CR\x02\0", "camera RAW"),
        (b"<!DOCTYPE html>", "web page"),
        (b"", "is empty"),
        (b"hello", "not a JPEG, PNG or DICOM image"),
    ],
)
def test_what_is_no_image_is_refused_with_its_cause(refusal, file, cause):
    assert cause in refusal(file)


@pytest.mark.parametrize(
    ("kind", "options"), [("JPEG", {}), ("JPEG", {"progressive": True}), ("PNG", {})]
)
def test_truncation_is_refused_even_below_the_region(refusal, kind, options):
    file = encode(noise(64, 200), kind, **options)
    assert "truncated" in refusal(file[:-200], "--region", "0,0,8,8")


def test_a_hole_in_the_pixels_is_refused(refusal):
    jpeg, png = encode(noise(64, 64), "JPEG"), encode(noise(64, 64), "PNG")
    assert "damaged" in refusal(jpeg[:-900] + jpeg[-2:])
    assert "damaged" in refusal(png[:-100] + bytes(20) + png[-80:], "--region", "0,0,8,8")


@pytest.mark.parametrize("size", [(20000, 20000), (70000, 1), (2**31 - 1, 2**31 - 1)])
def test_a_png_past_the_limit_on_pixels_is_refused_from_its_header(refusal, size):
    header = png_chunk(b"IHDR", struct.pack(">IIBBBBB", *size, 8, 0, 0, 0, 0))
    rest = png_chunk(b"IDAT", zlib.compress(b"")) + png_chunk(b"IEND")
    assert "past the limit" in refusal(b"\x89PNG\r\n\x1a\n" + header + rest)


def test_a_jpeg_past_a_limit_is_refused(refusal):
    file = encode(noise(8, 8), "JPEG")
    size = file.index(b"\xff\xc0") + 5
    assert "250 megapixels" in refusal(file[:size] + b"\xf0\0\xf0\0" + file[size + 4 :])

    file = encode(Image.new("L", (8, 8)), "JPEG", progressive=True)
    first = file.index(b"\xff\xda")
    scan = file[first : file.index(b"\xff\xc4", first)]
    scan = scan[:9] + b"\0" + scan[10:]  # With all of its bits, a scan may be repeated.
    assert "100 scans" in refusal(file[:first] + scan * 101 + b"\xff\xd9")


def test_a_file_past_the_limit_on_bytes_is_refused(hunch, tmp_path):
    with (tmp_path / "huge.jpg").open("wb") as file:
        file.truncate(513 << 20)
    assert "512 MiB" in hunch("preview", file.name, "-o", tmp_path / "out.png", status=1).stderr


def test_a_preview_can_be_shrunk_to_fit(preview):
    image = noise(90, 60)
    file = encode(image, "PNG")
    assert (
        difference(
            preview(file, "--max-size", 30), preprocess(image, 20, (20, 30), "bicubic")
        ).max()
        == 0
    )
    assert preview(file, "--max-size", 91).size == image.size


def test_a_region_outside_the_image_gives_the_upright_size(refusal):
    assert "which is 20x30" in refusal(encode(noise(30, 20), "PNG", 6), "--region", "0,0,30,20")


def test_preview_keeps_its_input(hunch, tmp_path):
    path = tmp_path / "film.png"
    path.write_bytes(file := encode(noise(4, 4), "PNG"))
    hunch("preview", path, "-o", f"{tmp_path}/./film.png", "--flip", status=1)
    assert path.read_bytes() == file
