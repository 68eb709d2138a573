"""DICOM files as devices really write them, against pydicom or their own source pixels."""

import io
import struct
import subprocess
import warnings
from pathlib import Path

import jpeg_ls
import numpy as np
import openjpeg
import pydicom
import pytest
import tiny
from pictures import decode, difference, encode, noise
from PIL import Image, ImageDraw
from pydicom import uid
from pydicom.pixels import apply_color_lut
from radiographs import assert_shows, brightness, item, lut, radiograph, save, stored_values, torso

PYDICOM_DATA = Path(pydicom.__file__).parent / "data"
WINDOW = {"WindowCenter": 9000, "WindowWidth": 7000}
RAMP = np.arange(4096)


def stretched(values):
    return (values.astype(float) - values.min()) / np.ptp(values.astype(float))


def compressed(stream, syntax, shape, bits=8, signed=False, **attributes):
    attributes = {"SamplesPerPixel": 3 if len(shape) == 3 else 1, **attributes}
    dataset = radiograph(
        bits, signed, np.zeros(shape[:2], "u1" if bits <= 8 else "u2"), **attributes
    )
    dataset.PixelData = pydicom.encaps.encapsulate([stream])
    return save(dataset, syntax)


def true_refusals(dataset):
    """What may be said of a file that Hunch does not show."""
    yield "no pixel data", "PixelData" not in dataset
    yield "multi-frame", str(dataset.get("NumberOfFrames", 1)) not in ("1", "None")
    yield "is not a number", not str(dataset.get("NumberOfFrames", 1)).isdigit()
    yield "bits; expected 8 or 16", dataset.get("BitsAllocated") not in (8, 16)


def pydicoms_picture(dataset):
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        colours = apply_color_lut(dataset.pixel_array, dataset)
        return colours / np.iinfo(colours.dtype).max
    if dataset.SamplesPerPixel == 3:
        return dataset.pixel_array / ((1 << dataset.BitsStored) - 1)
    plain = brightness(dataset)
    if np.ptp(plain) == 0 < np.ptp(dataset.pixel_array):  # The window misses every pixel.
        plain = stretched(dataset.pixel_array)
    return 1 - plain if dataset.PhotometricInterpretation == "MONOCHROME1" else plain


def test_every_file_of_pydicoms_is_its_picture_or_is_refused_truly(hunch):
    paths = [p for p in PYDICOM_DATA.rglob("*") if p.suffix in (".dcm", "") and p.is_file()]
    shown, faults = 0, []
    for path in sorted(paths):
        command = [hunch.path, "preview", path, "-o", "-"]
        result = subprocess.run(command, capture_output=True, check=False)
        message = result.stderr.decode()
        with warnings.catch_warnings(action="ignore"):
            # pydicom has that image twice, and reads only the copy with a sound scan header.
            twin = path.with_name(path.name.replace("JPEG-lossy", "JPGExtended"))
            dataset = pydicom.dcmread(twin, force=True)
            if any(holds and cause in message for cause, holds in true_refusals(dataset)):
                continue
            try:
                expected = 255 * pydicoms_picture(dataset)
            except (AttributeError, ValueError, RuntimeError):
                expected = None
        if expected is None:
            faults += [] if "damaged" in message or "not a JPEG" in message else [path.name]
        elif message or np.abs(np.asarray(decode(result.stdout)) - expected).mean() > 1:
            faults.append(f"{path.name} {message}")
        shown += not message
    print(f"{shown} of {len(paths)} are shown")
    assert not faults
    assert shown > 80


def table(count, first, bits, entries, vr="US"):
    (result,) = lut(entries, 0, 16)
    result.add_new("LUTDescriptor", vr, [count, first, bits])
    return [result]


@pytest.mark.parametrize(
    ("descriptor", "entries", "white"),
    [
        ((4096, 0, 16), RAMP, 4095),
        ((4096, 0, 16), RAMP // 4, 1023),
        ((4096, 0, 12), RAMP * 16, 65535),
        ((0, 0, 12), RAMP, 4095),
        ((4096, 0, 12), RAMP + (RAMP == 4095), 4095),
        ((4096, 0, 12), RAMP[:3000], 4095),
    ],
)
def test_a_table_is_what_it_holds(preview, descriptor, entries, white):
    file = save(radiograph(12, VOILUTSequence=table(*descriptor, entries)))
    assert_shows(preview(file), entries[np.minimum(stored_values(12), len(entries) - 1)] / white)


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian])
@pytest.mark.parametrize("vr", ["US", "SS"])
@pytest.mark.parametrize(("first", "intercept"), [(40000, -1), (40000, 0), (-1024, -1024)])
def test_the_first_value_of_a_table_has_the_sign_that_fits(preview, syntax, vr, first, intercept):
    written = np.array(first).astype("u2" if vr == "US" else "i2").item()
    dataset = radiograph(
        16,
        values=stored_values(12) + (first - intercept),
        RescaleSlope=1,
        RescaleIntercept=intercept,
        VOILUTSequence=table(4096, written, 12, RAMP, vr),
    )
    assert_shows(preview(save(dataset, syntax)), stored_values(12) / 4095)


@pytest.mark.parametrize(
    "attributes",
    [
        {"WindowCenter": 5},
        {"WindowCenter": 0, "WindowWidth": 0},
        {"WindowCenter": 900, "WindowWidth": -3},
        {"WindowCenter": 30000, "WindowWidth": 100},
        {"WindowCenter": -9000, "WindowWidth": 100, "VOILUTFunction": "SIGMOID"},
        {"VOILUTSequence": lut(RAMP, 30000, 12)},
        {"VOILUTSequence": lut(0 * RAMP, 0, 12)},
        {"VOILUTSequence": [item(LUTExplanation="none")]},
        {"ModalityLUTSequence": [item(ModalityLUTType="US")]},
        {"RescaleSlope": 0, "RescaleIntercept": 0},
    ],
)
def test_what_would_show_nothing_is_passed_over(preview, attributes):
    values = stored_values(10) + 3000
    assert_shows(preview(save(radiograph(values=values, **attributes))), stretched(values))


def test_a_window_that_shows_only_a_marker_is_passed_over(preview):
    values = stored_values(10) + 3000
    values[:2, :2] = 0
    file = save(radiograph(values=values, WindowCenter=100, WindowWidth=200))
    assert_shows(preview(file), stretched(values))


def test_a_shutter_beside_the_image_is_passed_over(preview):
    circle = {"CenterOfCircularShutter": [900, 900], "RadiusOfCircularShutter": 50}
    shapes = {"ShutterShape": ["RECTANGULAR", "CIRCULAR"], **rectangle(500, 900, 1, 20), **circle}
    assert_shows(preview(save(radiograph(**shapes, **WINDOW))), brightness(radiograph(**WINDOW)))


def test_a_table_that_shows_nothing_gives_way_to_the_window(preview):
    file = save(radiograph(VOILUTSequence=lut(RAMP, 30000, 12), **WINDOW))
    assert_shows(preview(file), brightness(radiograph(**WINDOW)))


def test_eight_bits_without_a_window_are_not_stretched(preview):
    values = stored_values(7) + 40
    assert_shows(preview(save(radiograph(8, values=values))), values / 255)


@pytest.mark.parametrize("photometric", ["MONOCHROME1", "MONOCHROME2"])
@pytest.mark.parametrize("padding", [(-2000,), (30000,), (-1000, -3000)])
def test_padding_is_black_and_no_part_of_the_range(preview, photometric, padding):
    values = stored_values(12).astype("i2")
    expected = stretched(values[3:])
    values[:3] = np.linspace(padding[0], padding[-1], 40)
    dataset = radiograph(16, True, values, PhotometricInterpretation=photometric)
    for name, value in zip(("PixelPaddingValue", "PixelPaddingRangeLimit"), padding, strict=False):
        dataset.add_new(name, "US", value % 65536)
    expected = 1 - expected if photometric == "MONOCHROME1" else expected
    assert_shows(preview(save(dataset)), np.vstack([np.zeros((3, 40)), expected]))


EDGES = ("LeftVertical", "RightVertical", "UpperHorizontal", "LowerHorizontal")
ROW, COLUMN = np.mgrid[1:31, 1:41]


def rectangle(*edges):
    return {f"Shutter{name}Edge": edge for name, edge in zip(EDGES, edges, strict=True)}


def notched():
    mask = Image.new("1", (41, 31))
    ImageDraw.Draw(mask).polygon([(4, 3), (20, 19), (36, 3), (36, 27), (4, 27)], fill=1)
    return np.asarray(mask)[1:, 1:]


@pytest.mark.parametrize(
    ("shapes", "attributes", "shown"),
    [
        ("RECTANGULAR", rectangle(5, 90, -3, 20), (COLUMN >= 5) & (ROW <= 20)),
        ("RECTANGULAR", rectangle(0, 0, 0, 0), ROW > 0),
        (None, rectangle(5, 9, 5, 9), ROW > 0),
        (
            ["RECTANGULAR", "CIRCULAR"],
            {"CenterOfCircularShutter": [12, 22], "RadiusOfCircularShutter": 13}
            | rectangle(1, 30, 1, 30)
            | {"ShutterPresentationValue": 65535},
            (np.hypot(ROW - 12, COLUMN - 22) <= 13) & (COLUMN <= 30),
        ),
        (
            "POLYGONAL",
            {"VerticesOfThePolygonalShutter": [3, 4, 19, 20, 3, 36, 27, 36, 27, 4]},
            notched(),
        ),
    ],
)
def test_a_shutter_hides_what_is_outside_it(preview, shapes, attributes, shown):
    dataset = radiograph(ShutterShape=shapes, **attributes, **WINDOW)
    expected = np.where(shown, brightness(dataset), "ShutterPresentationValue" in attributes)
    assert_shows(preview(save(dataset)), expected)
    assert_shows(preview(save(dataset), "--region", "2,9,30,20"), expected[9:29, 2:32])


def test_a_manifest_turns_windowing_off(hunch, preview, tmp_path):
    """As TorchXRayVision reads a file: the stored values, over the most that their bits hold."""
    manifest = tiny.write_model(tmp_path, image={"crop": 32, "window": False})
    hunch("convert", manifest, "-o", tmp_path / "m.hunch", "--precision", "fp32")
    values = stored_values(11, shape=(32, 32))
    extras = {"RescaleSlope": 3, "ShutterShape": "RECTANGULAR", **rectangle(5, 9, 5, 9), **WINDOW}
    for photometric, expected in ("MONOCHROME2", values), ("MONOCHROME1", 4095 - values):
        file = save(radiograph(12, values=values, PhotometricInterpretation=photometric, **extras))
        assert_shows(preview(file, "--model", tmp_path / "m.hunch"), expected / 4095)


def lossless(values, bits, form):
    if form == "JPEG-LS":
        return bytes(jpeg_ls.encode_buffer(values.tobytes(), *values.shape, 1, bits))
    return openjpeg.encode(values, bits_stored=bits, use_mct=False)


@pytest.mark.parametrize(
    ("form", "syntax"), [("JPEG-LS", uid.JPEGLSLossless), ("JPEG 2000", uid.JPEG2000Lossless)]
)
@pytest.mark.parametrize(
    ("bits", "stream_bits", "stated", "signed"),
    [
        (16, 16, 12, False),
        (12, 12, 8, False),
        (12, 12, 16, False),
        (12, 12, 16, True),
        (12, 16, 12, True),
        (16, 16, 12, True),
    ],
)
def test_a_streams_own_depth_counts(preview, form, syntax, bits, stream_bits, stated, signed):
    values = stored_values(bits, signed, (64, 80))
    stream = lossless(values.view("u2") & (1 << bits) - 1, stream_bits, form)
    file = compressed(stream, syntax, values.shape, stated, signed)
    assert_shows(preview(file), stretched(values))


def test_a_signed_stream_under_an_unsigned_header_is_read_as_pydicom_does(preview):
    stream = lossless(stored_values(12, True, (64, 80)), 12, "JPEG 2000")
    file = compressed(stream, uid.JPEG2000Lossless, (64, 80), 12)
    assert_shows(preview(file), brightness(pydicom.dcmread(io.BytesIO(file))))


@pytest.mark.parametrize("syntax", [uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.HTJ2K])
def test_high_throughput_jpeg_2000(preview, tmp_path, syntax):
    values = torso()
    source, stream = tmp_path / "in.pgm", tmp_path / "out.j2c"
    source.write_bytes(b"P5\n240 260\n4095\n" + values.astype(">u2").tobytes())
    command = ["ojph_compress", "-i", source, "-o", stream, "-reversible", "true"]
    subprocess.run(command, check=True, capture_output=True)
    assert_shows(
        preview(compressed(stream.read_bytes(), syntax, (260, 240), 12)), stretched(values)
    )


PHOTO = noise(6, 5).resize((80, 64), Image.Resampling.BICUBIC)


def without_jfif(file):
    return file[:2] + file[20:]


@pytest.mark.parametrize(
    ("stream", "syntax", "stated"),
    [
        (encode(PHOTO, "JPEG", subsampling=0), uid.JPEGBaseline8Bit, "RGB"),
        (encode(PHOTO, "JPEG"), uid.JPEGBaseline8Bit, "MONOCHROME2"),
        (encode(PHOTO.convert("L"), "JPEG"), uid.JPEGBaseline8Bit, "YBR_FULL_422"),
        (without_jfif(encode(PHOTO, "JPEG")), uid.JPEGBaseline8Bit, "RGB"),
        (encode(PHOTO, "JPEG", keep_rgb=True), uid.JPEGBaseline8Bit, "YBR_FULL"),
        (encode(PHOTO, "JPEG"), uid.JPEG2000, "YBR_ICT"),
        (encode(PHOTO, "JPEG2000", mct=1, no_jp2=True), uid.JPEG2000, "YBR_FULL"),
        (encode(PHOTO, "JPEG2000", mct=0, no_jp2=True), uid.JPEG2000, "YBR_RCT"),
        (encode(PHOTO.convert("YCbCr"), "JPEG2000"), uid.JPEG2000, "RGB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_streams_own_colours_count(preview, stream, syntax, stated):
    shape = (64, 80) if stated == "MONOCHROME2" else (64, 80, 3)
    seen = preview(compressed(stream, syntax, shape, PhotometricInterpretation=stated))
    assert difference(seen, decode(stream)).mean() < 1


@pytest.mark.parametrize("interleave", [0, 1, 2])
def test_jpeg_ls_in_colour(preview, interleave):
    pixels = np.asarray(PHOTO)
    data = (pixels if interleave else pixels.transpose(2, 0, 1)).tobytes()
    stream = bytes(jpeg_ls.encode_buffer(data, 64, 80, 3, 8, interleave_mode=interleave))
    file = compressed(stream, uid.JPEGLSLossless, pixels.shape, PhotometricInterpretation="RGB")
    assert_shows(preview(file), pixels / 255)


@pytest.mark.parametrize("form", ["JPLY", "JPLL"])
def test_what_libjpeg_only_warns_of_changes_nothing(preview, data, form):
    dataset = pydicom.dcmread(data / f"dicom/RG3_{form}.dcm")
    syntax = dataset.file_meta.TransferSyntaxUID
    expected = preview(save(dataset, syntax))
    (frame,) = pydicom.encaps.generate_frames(dataset.PixelData, number_of_frames=1)
    body = frame[2 : frame.rindex(b"\xff\xd9")]
    jfif_2 = b"\xff\xe0\0\x10JFIF\0\2\1\0\0\1\0\1\0\0"
    for stream in (b"\0\0\xff\xd8" + jfif_2 + b"\0\xff" + body + bytes(40), frame[:2] + body):
        dataset.PixelData = pydicom.encaps.encapsulate([stream + b"\xff\xd9" * (stream[0] == 0)])
        assert difference(preview(save(dataset, syntax)), expected).max() == 0


@pytest.mark.parametrize("junk", [bytes(37), b"\xff" * 3, b"</html>\r\n", b"\xfc\xff\xfc\xffOB"])
@pytest.mark.parametrize("syntax", [uid.ImplicitVRLittleEndian, uid.RLELossless])
def test_bytes_after_the_pixels_are_passed_over(preview, junk, syntax):
    dataset = radiograph(**WINDOW)
    if syntax.is_compressed:
        dataset.compress(syntax)
    assert_shows(preview(save(dataset, syntax) + junk), brightness(radiograph(**WINDOW)))


def test_pixels_may_be_padded(preview):
    dataset = radiograph(**WINDOW)
    for padding in (bytes(2400), b" " * 1024):
        padded = radiograph(PixelData=dataset.PixelData + padding, **WINDOW)
        assert_shows(preview(save(padded)), brightness(dataset))


def test_the_attributes_are_believed_over_the_header(preview):
    dataset = radiograph(**WINDOW)
    forms = (uid.ImplicitVRLittleEndian, uid.ExplicitVRLittleEndian)
    for stated, used in (forms, forms[::-1]):
        file = save(dataset, stated)
        header = file[: 144 + struct.unpack_from("<I", file, 140)[0]]
        assert_shows(preview(header + save(dataset, used, header=False)), brightness(dataset))


@pytest.mark.parametrize("planar", [0, 1])
@pytest.mark.parametrize("bits", [12, 16])
def test_deep_colour(preview, planar, bits):
    values = stored_values(bits, shape=(30, 40, 3))
    dataset = radiograph(
        bits,
        values=values,
        PixelData=(values.transpose(2, 0, 1) if planar else values).tobytes(),
        SamplesPerPixel=3,
        PlanarConfiguration=planar,
        PhotometricInterpretation="RGB",
    )
    assert_shows(preview(save(dataset)), values / ((1 << bits) - 1))


def with_palette(source):
    dataset = radiograph(8, PhotometricInterpretation="PALETTE COLOR")
    dataset.update({e.tag: e for e in source if e.tag.group == 0x28})
    return dataset


@pytest.mark.parametrize("name", ["hotiron", "pet20step", "spring", "winter"])
def test_the_standards_palettes(preview, name):
    dataset = with_palette(pydicom.dcmread(PYDICOM_DATA / f"palettes/{name}.dcm"))
    assert_shows(preview(save(dataset)), pydicoms_picture(dataset), levels=1)


@pytest.mark.parametrize("scale", [1, 16, 257])
def test_a_palette_of_16_bits_may_hold_fewer(preview, scale):
    colours = stored_values(8, shape=(200, 3)).astype("<u2")
    palette = item()
    for name, entries in zip(("Red", "Green", "Blue"), colours.T, strict=True):
        palette.add_new(f"{name}PaletteColorLookupTableDescriptor", "US", [200, 20, 16])
        palette.add_new(f"{name}PaletteColorLookupTableData", "OW", (entries * scale).tobytes())
    white = 4095 / 16 if scale == 16 else 255
    expected = colours[np.clip(stored_values(8).astype(int) - 20, 0, 199)] / white
    assert_shows(preview(save(with_palette(palette))), expected)
