"""Photos as phones, cameras and exporters really write them, against Pillow."""

import io
import os
import subprocess
import zlib

import numpy as np
import pillow_heif
import pytest
import tifffile
from pictures import decode, difference, encode, noise, png_chunk
from PIL import Image, ImageOps
from radiographs import assert_shows, stored_values

pillow_heif.register_heif_opener()
DELEGATED = ["WEBP", "AVIF", "HEIF", "TIFF"]


@pytest.fixture(scope="module")
def photo(crow):
    """With colours that would show a wrong matrix or range, and sides that no block divides."""
    bird = Image.open(crow).resize((203, 149))
    return Image.blend(bird, noise(4, 3).resize(bird.size, Image.Resampling.BICUBIC), 0.5)


def upright(file):
    image = ImageOps.exif_transpose(decode(file)).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)


def tiff(pixels, **options):
    tifffile.imwrite(file := io.BytesIO(), pixels, **options)
    return file.getvalue()


def test_every_reported_picture_looks_as_expected(preview, reported):
    paths = [path for path in reported.glob("pictures/*") if ".expected" not in path.name]
    assert len(paths) > 15
    for path in paths:
        expected = Image.open(path.with_suffix(".expected.png"))
        assert difference(preview(path.read_bytes()), expected).mean() <= 0.51, path.name


@pytest.mark.parametrize(
    ("kind", "mode", "options", "levels"),
    [
        ("WEBP", "RGB", {}, 0),
        ("WEBP", "RGBA", {"lossless": True}, 0.1),
        ("WEBP", "RGB", {"save_all": True, "append_images": [noise(203, 149)]}, 0),
        ("AVIF", "RGB", {}, 1.5),
        ("AVIF", "RGB", {"range": "limited"}, 1.5),
        ("AVIF", "RGB", {"subsampling": "4:4:4", "range": "limited"}, 1),
        ("AVIF", "RGBA", {}, 1.5),
        ("AVIF", "L", {}, 0.5),
        ("AVIF", "L", {"subsampling": "4:0:0", "range": "limited"}, 0.5),
        ("HEIF", "RGB", {}, 1.5),
        ("HEIF", "RGB", {"matrix_coefficients": 1, "full_range_flag": 0}, 1.5),
        ("HEIF", "RGB", {"tile_size": 64}, 1.5),
        ("HEIF", "RGBA", {}, 1.5),
        *[("TIFF", mode, {}, 0.5) for mode in ("1", "L", "LA", "P", "RGB", "RGBA", "CMYK")],
        ("TIFF", "1", {"compression": "group4"}, 0),
        ("TIFF", "RGB", {"compression": "tiff_lzw"}, 0),
        ("TIFF", "RGB", {"compression": "jpeg"}, 0),
        ("TIFF", "RGB", {"big_tiff": True}, 0),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, dict) else None,
)
def test_a_picture_is_pillows(preview, photo, kind, mode, options, levels):
    image = photo.convert(mode)
    if "A" in mode:
        image.putalpha(Image.linear_gradient("L").resize(image.size))
    file = encode(image, kind, **options)
    assert difference(preview(file), upright(file)).mean() <= levels


def test_a_heic_image_of_10_bits(preview, photo):
    deep = np.asarray(photo).astype("<u2") * 257
    pillow_heif.from_bytes("RGB;16", photo.size, deep.tobytes()).save(
        file := io.BytesIO(), quality=95
    )
    assert difference(preview(file.getvalue()), photo).mean() <= 2


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", DELEGATED)
def test_every_format_is_turned_upright(preview, photo, kind, orientation):
    file = encode(photo, kind, orientation)
    assert difference(preview(file), upright(file)).mean() <= 1.5


def test_a_tiff_that_libtiff_converts_is_turned_once(preview, photo):
    for orientation in range(1, 9):
        file = encode(photo.convert("P"), "TIFF", orientation)
        assert difference(preview(file), upright(file)).mean() <= 0.5


ATTRIBUTE = b'<rdf:Description tiff:Orientation="6"/>'
ELEMENT = b"<tiff:OrientationNote/><tiff:Orientation>8</tiff:Orientation>"


@pytest.mark.parametrize(("xmp", "exif"), [(ATTRIBUTE, None), (ELEMENT, None), (ELEMENT, 1)])
@pytest.mark.parametrize("kind", ["JPEG", "WEBP", "TIFF"])
def test_xmp_counts_where_exif_has_no_orientation(preview, photo, kind, xmp, exif):
    if kind == "TIFF":
        file = encode(photo, kind, tiffinfo={700: xmp} | ({274: exif} if exif else {}))
    else:
        file = encode(photo, kind, exif, xmp=xmp)
    seen = preview(file)
    assert seen.size == (photo.size if exif else photo.size[::-1])
    assert difference(seen, upright(file)).max() == 0


def text_chunks():
    exif = Image.Exif()
    exif[0x0112] = 6
    data = exif.tobytes()
    digits = data.hex().upper()
    profile = f"\nexif\n{len(data):8}\n{digits[:24]}\n{digits[24:].lower()}\n".encode()
    yield png_chunk(b"tEXt", b"exif\0" + data)
    for key, text in (b"Raw profile type exif", profile), (b"XML:com.adobe.xmp", ATTRIBUTE):
        yield png_chunk(b"tEXt", key + b"\0" + text)
        yield png_chunk(b"zTXt", key + b"\0\0" + zlib.compress(text))
        yield png_chunk(b"iTXt", key + b"\0\0\0en\0key\0" + text)
        yield png_chunk(b"iTXt", key + b"\0\1\0\0\0" + zlib.compress(text))


@pytest.mark.parametrize("place", [33, -12], ids=["before the pixels", "after them"])
def test_a_pngs_text_may_hold_its_orientation(preview, photo, place):
    plain = encode(photo, "PNG")
    for chunk in text_chunks():
        file = plain[:place] + chunk + plain[place:]
        assert upright(file).size == photo.size[::-1]
        assert difference(preview(file), upright(file)).max() == 0, chunk


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
@pytest.mark.parametrize("padding", [b"", bytes(5000)], ids=["bare", "padded"])
def test_a_jpeg_needs_its_blocks_but_no_end_marker(preview, refusal, photo, options, padding):
    file = encode(photo, "JPEG", **options)
    assert difference(preview(file[:-2] + padding), decode(file)).max() == 0
    last_marker = max(file.rfind(bytes([0xFF, code])) for code in (0xC4, *range(0xD0, 0xD8)))
    for size in (len(file) - 30, len(file) // 2, last_marker):
        assert "truncated" in refusal(file[:size] + padding, "--region", "0,0,8,8"), size


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 15, 16])
@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_values_in_the_low_bits_of_16_are_scaled_up(preview, kind, bits):
    values = stored_values(bits).astype("u2")
    values[:20] //= 8
    file = encode(Image.fromarray(values), kind)
    expected = values / ((1 << bits) - 1)
    assert_shows(preview(file), expected)
    assert_shows(preview(file, "--region", "0,0,9,9"), expected[:9, :9])


@pytest.mark.parametrize(
    ("bits", "widening"), [(5, 257), (10, 16), (8, 65535 / 1023), (10, 65535 / 4095)]
)
def test_a_dark_picture_that_was_widened_to_16_bits_stays_dark(preview, bits, widening):
    values = np.rint(stored_values(bits) * float(widening)).astype("u2")
    assert_shows(preview(encode(Image.fromarray(values), "PNG")), values / 65535)


@pytest.mark.parametrize(("bits", "shift"), [(12, 0), (8, 4)])
def test_a_picture_in_the_low_12_bits_is_never_black(preview, bits, shift):
    values = stored_values(bits).astype("u2") << shift
    values[3, 3] = 65535
    assert_shows(preview(encode(Image.fromarray(values), "PNG")), np.minimum(values / 4095, 1))


@pytest.mark.parametrize(
    "options",
    [
        {"byteorder": ">", "rowsperstrip": 7},
        {"tile": (16, 32), "compression": "zlib", "predictor": True},
        {"planarconfig": "separate", "rowsperstrip": 7},
        {"planarconfig": "separate", "tile": (16, 16)},
    ],
    ids=" ".join,
)
def test_every_layout_of_a_deep_tiff(preview, options):
    values = stored_values(16, shape=(30, 40, 3))
    stored = values.transpose(2, 0, 1) if "planarconfig" in options else values
    assert_shows(preview(tiff(stored, photometric="rgb", **options)), values / 65535)


def test_a_tiff_may_count_down_from_white(preview):
    values = stored_values(12)
    assert_shows(preview(tiff(values, photometric="miniswhite")), 1 - values / 4095)


@pytest.mark.parametrize(
    ("pixels", "options", "cause"),
    [
        (stored_values(8), {"subfiletype": 1}, "camera RAW"),
        (stored_values(8), {"extratags": [(50706, "B", 4, (1, 4, 0, 0))]}, "camera RAW"),
        (stored_values(8).astype("f4"), {}, "floating-point"),
        (stored_values(12, True), {}, "signed"),
        (stored_values(8, shape=(2, 30, 40)), {}, "several pages"),
    ],
)
def test_a_tiff_that_is_not_one_picture_is_refused(refusal, pixels, options, cause):
    assert cause in refusal(tiff(pixels, **options))


def test_pages_of_different_sizes_are_refused_and_a_thumbnail_is_not(preview, refusal):
    page = Image.fromarray(stored_values(8).astype("u1"))
    two = encode(page, "TIFF", save_all=True, append_images=[page.resize((35, 30))])
    assert "several pages" in refusal(two)
    small = encode(page, "TIFF", save_all=True, append_images=[page.resize((10, 8))])
    assert_shows(preview(small), stored_values(8) / 255)


def test_a_damaged_fax_is_refused(refusal):
    file = encode(Image.fromarray(stored_values(8) > 127), "TIFF", compression="group4")
    assert "damaged" in refusal(file[:100] + bytes(100) + file[200:])


@pytest.mark.parametrize("kind", DELEGATED)
def test_a_file_cut_short_is_refused(refusal, photo, kind):
    file = encode(photo, kind)
    for size in (20, len(file) // 2, len(file) - 9):
        assert "truncated" in refusal(file[:size]), size


@pytest.mark.parametrize("kind", DELEGATED)
def test_a_model_gets_what_the_same_pixels_in_a_png_give(hunch, preview, tiny_model, photo, kind):
    file = encode(photo, kind, 6)
    same = encode(preview(file), "PNG")
    results = [hunch.json("predict", tiny_model, "-", stdin=f)["concepts"] for f in (file, same)]
    assert results[0] == results[1]


def test_a_missing_decoder_is_named(refusal, photo, monkeypatch):
    monkeypatch.setenv("HUNCH_WEBP_PROGRAM", "/nowhere/hunch-webp")
    assert "needs the program /nowhere/hunch-webp" in refusal(encode(photo, "WEBP"))


def test_a_format_loads_only_its_own_library(hunch, photo, tmp_path):
    def loaded(kind):
        env = {**os.environ, "LD_DEBUG": "files", "LD_DEBUG_OUTPUT": str(tmp_path / kind)}
        command = [hunch.path, "preview", "-", "-o", tmp_path / "out.png"]
        subprocess.run(command, input=encode(photo, kind), env=env, check=True)
        log = "".join(path.read_text() for path in tmp_path.glob(f"{kind}.*"))
        return {name for name in ("libheif", "libtiff", "libwebp") if name in log}

    assert loaded("JPEG") == set()
    assert loaded("WEBP") == {"libwebp"}
    assert loaded("AVIF") == {"libheif"}
