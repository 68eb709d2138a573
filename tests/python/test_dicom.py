"""DICOM files, against their reference pictures and pydicom."""

import numpy as np
import pytest
import tiny
from conftest import Hunch
from pictures import difference, preprocess
from PIL import Image
from pydicom import uid
from radiographs import assert_shows, brightness, item, lut, radiograph, save, stored_values

WINDOW = {"WindowCenter": 9000, "WindowWidth": 7000}
GAMMA = np.linspace(0, 1, 5000) ** 0.5


@pytest.fixture(scope="module")
def chest_model(hunch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("chest")
    manifest = tiny.write_model(folder, modality=["CR", "dx"], body_part=["CHEST", "Thorax"])
    hunch("convert", manifest, "-o", folder / "chest.hunch", "--precision", "fp32")
    return folder / "chest.hunch"


def test_every_sample_looks_as_expected(preview, data):
    paths = sorted(data.glob("dicom/*.dcm"))
    assert len(paths) > 15
    for path in paths:
        expected = Image.open(path.with_suffix(".expected.png"))
        seen = preview(path.read_bytes()).convert("L").resize(expected.size, Image.Resampling.BOX)
        assert difference(seen, expected).mean() <= 0.1, path.name


def test_lossless_forms_give_identical_outputs(hunch, chest_model, data):
    paths = [data / f"dicom/RG3_{form}.dcm" for form in ("J2KR", "JLSL", "JPLL", "RLE")]
    first, *others = hunch.json_lines("predict", chest_model, *paths, "--force")
    assert [other["concepts"] for other in others] == [first["concepts"]] * 3


def test_ringing_in_a_lossy_image_does_not_wrap_round(preview, data):
    lossy, lossless = (preview((data / f"dicom/RG3_{f}.dcm").read_bytes()) for f in ("JPLY", "RLE"))
    assert difference(lossy, lossless).max() < 100


@pytest.mark.parametrize(
    "attributes",
    [
        {},
        WINDOW,
        {"WindowCenter": [9000, 100, 5], "WindowWidth": [7000, 50, 3]},
        {"VOILUTFunction": "SIGMOID", **WINDOW},
        {"bits": 8, "WindowCenter": 100, "WindowWidth": 40},
        {"bits": 8, "WindowCenter": 100, "WindowWidth": 40, "VOILUTFunction": "LINEAR_EXACT"},
        {"bits": 8, "WindowCenter": 100, "WindowWidth": 1},
        {"bits": 8, "signed": True},
        {"bits": 16, "signed": True, "WindowCenter": -5000.5, "WindowWidth": 30000},
        {"bits": 12, "signed": True, "RescaleSlope": -2.5, "RescaleIntercept": 9000, **WINDOW},
        {"ModalityLUTSequence": lut(GAMMA * 16000, 3000, 16), **WINDOW},
        {"signed": True, "ModalityLUTSequence": lut(GAMMA * 16000, -3000, 16, "SS")},
        {"VOILUTSequence": lut(GAMMA * 4095, 6000, 12), **WINDOW},
        {"bits": 16, "VOILUTSequence": lut(np.arange(65536)[::-1], 0, 16)},
        {
            "RescaleSlope": 1,
            "RescaleIntercept": -8000,
            "VOILUTSequence": lut(GAMMA * 65535, -2000, 16, "SS"),
        },
    ],
    ids=" ".join,
)
@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian])
def test_the_greyscale_pipeline_is_pydicoms(preview, attributes, syntax):
    dataset = radiograph(**attributes)
    assert_shows(preview(save(dataset, syntax)), brightness(dataset))


@pytest.mark.parametrize("packed", [False, True])
def test_a_table_of_8_bits_may_be_in_bytes_or_in_words(preview, packed):
    dataset = radiograph(8, VOILUTSequence=lut(np.arange(256)[::-1], 0, 8, packed=packed))
    assert_shows(preview(save(dataset)), 1 - stored_values(8) / 255)


@pytest.mark.parametrize(
    ("photometric", "shape", "inverted"),
    [
        ("MONOCHROME1", None, True),
        ("MONOCHROME1", "INVERSE", True),
        ("MONOCHROME1", "IDENTITY", True),
        ("MONOCHROME2", "INVERSE", True),
        ("MONOCHROME2", "IDENTITY", False),
    ],
)
def test_an_image_is_inverted_at_most_once(preview, photometric, shape, inverted):
    dataset = radiograph(
        PhotometricInterpretation=photometric, PresentationLUTShape=shape, **WINDOW
    )
    plain = brightness(dataset)
    assert_shows(preview(save(dataset)), 1 - plain if inverted else plain)


@pytest.mark.parametrize("low_bit", [0, 3])
def test_bits_outside_the_value_are_ignored(preview, low_bit):
    mask = 0xFFF << low_bit
    cells = stored_values(12, True).view("u2") << low_bit & mask | stored_values(16) & (
        0xFFFF ^ mask
    )
    dataset = radiograph(12, True, cells, HighBit=11 + low_bit)
    assert_shows(preview(save(dataset)), brightness(radiograph(12, True)))


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize(
    "syntax", [uid.ImplicitVRLittleEndian, uid.ExplicitVRLittleEndian, uid.ExplicitVRBigEndian]
)
def test_every_encoding_reads_with_or_without_a_header(preview, syntax, header):
    values = stored_values(14).astype("<u2" if syntax.is_little_endian else ">u2")
    file = save(radiograph(values=values, **WINDOW), syntax, header)
    assert (b"DICM" in file) == header
    assert_shows(preview(file), brightness(radiograph(**WINDOW)))


def test_harmless_quirks_change_nothing(preview):
    dataset = radiograph(**WINDOW)
    file = save(dataset)
    for quirky in (
        b"II*\0" + file[4:],
        b"\xff\xd8\xff" + file[3:],
        file[128 + 4 :],
        file + b"\0",
        save(dataset, uid.DeflatedExplicitVRLittleEndian),
        save(radiograph(NumberOfFrames=1, RescaleSlope="", VOILUTSequence=[], **WINDOW)),
    ):
        assert_shows(preview(quirky), brightness(dataset))


def test_bytes_that_look_like_the_start_of_the_pixels_mislead_nothing(preview):
    dataset = radiograph(ICCProfile=b"decoy...", **WINDOW)
    before, after = save(dataset).split(b"decoy...")
    file = before + b"\xe0\x7f\x10\0" + len(after).to_bytes(4, "little") + after
    assert_shows(preview(file), brightness(dataset))


def test_an_enhanced_image_is_shown_by_its_functional_groups(preview):
    rescale = {"RescaleSlope": 2, "RescaleIntercept": -100}
    dataset = radiograph(
        SharedFunctionalGroupsSequence=[item(PixelValueTransformationSequence=[item(**rescale)])],
        PerFrameFunctionalGroupsSequence=[item(FrameVOILUTSequence=[item(**WINDOW)])],
    )
    assert_shows(preview(save(dataset)), brightness(radiograph(**rescale, **WINDOW)))


def test_a_region_looks_as_it_does_in_the_whole(preview):
    dataset = radiograph()
    seen = preview(save(dataset), "--region", "7,5,3,4", "--flip")
    assert_shows(seen, brightness(dataset)[5:9, 9:6:-1])


def test_a_model_sees_the_image_resized_at_full_depth(preview, chest_model):
    dataset = radiograph(values=stored_values(14, shape=(90, 130)), **WINDOW)
    expected = preprocess(Image.fromarray(brightness(dataset).astype("f4")), 36, (32, 32))
    assert_shows(preview(save(dataset), "--model", chest_model), np.asarray(expected))


@pytest.mark.parametrize(
    "attributes",
    [
        {"Modality": "CR", "BodyPartExamined": "THORAX"},
        {"Modality": None, "BodyPartExamined": ""},
        {"BodyPartExamined": None, "AnatomicRegionSequence": [item(CodeMeaning="Chest")]},
    ],
)
def test_a_file_that_does_not_disagree_with_the_model_is_used(hunch, chest_model, attributes):
    assert hunch.json("predict", chest_model, "-", stdin=save(radiograph(**attributes)))["label"]


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [
        ({"Modality": "MR"}, "its modality is MR, but the model is for CR or dx"),
        ({"BodyPartExamined": "LEG"}, "its body part is LEG, but the model is for CHEST or Thorax"),
        (
            {"BodyPartExamined": "", "AnatomicRegionSequence": [item(CodeMeaning="Lower leg")]},
            "its body part is Lower leg",
        ),
    ],
)
def test_a_file_that_disagrees_needs_force(hunch, chest_model, tmp_path, attributes, cause):
    path = tmp_path / "film"
    path.write_bytes(save(radiograph(**attributes)))
    for command in ("predict", "ask"):
        result = hunch(command, chest_model, path, status=1)
        assert cause in result.stderr
        assert "--force" in result.stderr
        assert not result.stdout
    expected = hunch.json("predict", chest_model, "-", stdin=save(radiograph()))
    assert hunch.json("predict", chest_model, path, "--force")["concepts"] == expected["concepts"]
    hunch("preview", path, "--model", chest_model, "-o", tmp_path / "seen.png")


def test_a_table_with_a_file_that_disagrees_needs_force(hunch, chest_model, tmp_path):
    (tmp_path / "leg.dcm").write_bytes(save(radiograph(BodyPartExamined="LEG")))
    table = tmp_path / "cases.csv"
    concepts = ",".join(hunch.json("info", chest_model)["concepts"])
    table.write_text(f"image,label,{concepts}\nleg.dcm,crow,0,0,1,1\n")
    assert "cases.csv:2: " in hunch("eval", chest_model, table, status=1).stderr
    assert hunch.json("eval", chest_model, table, "--force")["cases"] == 1


def test_a_scanners_folder_calibrates_a_model(hunch, tmp_path):
    (disc := tmp_path / "disc").mkdir()
    (disc / "DICOMDIR").write_bytes(save(radiograph(PixelData=None)))
    (disc / "README").write_text("Not an image")
    words = ("convert", tiny.write_model(tmp_path), "--calibrate", disc, "-o", tmp_path / "m.hunch")
    assert "no images" in hunch(*words, status=1).stderr
    (disc / "IM000001").write_bytes(save(radiograph()))
    hunch(*words)


def test_the_example_gets_the_outputs_of_its_frames_dicom(hunch, chest_model, tmp_path):
    panel = stored_values(14, shape=(1200, 1024)) // 2 + np.arange(1024, dtype="u2") * 8
    panel.tofile(tmp_path / "frame")
    (policy := tmp_path / "policy.yaml").write_text("budget: 1")
    example = Hunch(hunch.path.with_name("detector"))
    lines = example(chest_model, policy, tmp_path / "frame").stdout.splitlines()
    shown = dict(line.rsplit(": ", 1) for line in lines)
    window = {"WindowCenter": 8000, "WindowWidth": 12000}
    dataset = radiograph(values=panel[:, :1000], PhotometricInterpretation="MONOCHROME1", **window)
    expected = hunch.json("predict", chest_model, "-", stdin=save(dataset))
    assert shown.pop("Label") == expected["label"]
    assert shown.pop("Ask")
    concepts = {name: float(text) for name, text in shown.items()}
    assert concepts == pytest.approx(expected["concepts"], abs=1e-4)
    assert "Ask: " in example(chest_model, policy).stdout
    assert "not a readable file" in example(chest_model, policy, policy, status=1).stderr
