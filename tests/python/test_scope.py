"""Images that a model is not for, as their tags or their pixels show."""

import numpy as np
import pydicom
import pytest
import tiny
from PIL import Image
from radiographs import item, radiograph, save, torso


@pytest.fixture
def film(tmp_path, lungs):
    def write(values=None, **attributes):
        values = np.ascontiguousarray(lungs if values is None else values)
        window = {"WindowCenter": 2048, "WindowWidth": 4096}
        (tmp_path / "film.dcm").write_bytes(
            save(radiograph(12, False, values, **window | attributes))
        )
        return tmp_path / "film.dcm"

    return write


def coded(value, meaning):
    return [item(CodeValue=value, CodingSchemeDesignator="SCT", CodeMeaning=meaning)]


@pytest.mark.parametrize(
    "attributes",
    [
        {"BodyPartExamined": "PORT CHEST"},
        {"BodyPartExamined": "TORAX"},
        {"BodyPartExamined": None, "AnatomicRegionSequence": coded("51185008", "Brustkorb")},
        {"ViewPosition": "AP", "PatientAge": "018Y"},
        {"PatientBirthDate": "19700101", "StudyDate": "20200101"},
    ],
    ids=str,
)
def test_an_adults_chest_is_taken_under_any_of_its_names(hunch, chest_model, film, attributes):
    assert hunch.json("predict", chest_model, film(**attributes))["decision"]


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({"BodyPartExamined": "ORCHESTRA"}, "its body part is ORCHESTRA"),
        ({"ViewPosition": "LL"}, "its view is LL, but the model is for PA or AP"),
        ({"ViewCodeSequence": coded("399173006", "left lateral")}, "its view is left lateral"),
        ({"PatientOrientation": ["A", "F"]}, "its view is LATERAL"),
        ({"PatientAge": "030M"}, "under 18 years"),
        ({"PatientBirthDate": "20020102", "StudyDate": "20200101"}, "under 18 years"),
    ],
    ids=str,
)
def test_another_view_or_age_gets_no_decision(hunch, chest_model, film, attributes, message):
    result = hunch("ask", chest_model, film(**attributes), status=1)
    assert message in result.stderr and not result.stdout


# Patient Orientation names where the rows run to, and then the columns (PS3.3 C.7.6.1.1.1).
@pytest.mark.parametrize(
    ("orientation", "stored"),
    [
        ("LF", lambda a: a),
        ("RF", np.fliplr),
        ("LH", np.flipud),
        ("RH", lambda a: np.rot90(a, 2)),
        ("FL", np.transpose),
        ("FR", np.rot90),
        ("HL", lambda a: np.rot90(a, -1)),
        ("HR", lambda a: np.rot90(a, 2).T),
    ],
)
def test_a_chest_is_turned_to_face_the_reader(preview, film, lungs, orientation, stored):
    upright = np.asarray(preview(film().read_bytes()))
    turned = film(stored(lungs), PatientOrientation=list(orientation))
    np.testing.assert_array_equal(preview(turned.read_bytes()), upright)


def test_a_hand_is_turned_and_never_mirrored(preview, film):
    upright = np.asarray(preview(film().read_bytes()))
    for orientation, expected in (("RF", upright), ("LH", np.rot90(upright, 2))):
        hand = film(BodyPartExamined="HAND", PatientOrientation=list(orientation))
        np.testing.assert_array_equal(preview(hand.read_bytes()), expected)


def unexposed():
    values = np.zeros_like(torso())
    values[10:30, 10:25] = 4095  # A side marker.
    return values


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (unexposed(), "blank"),
        (np.full_like(torso(), 4095), "blank"),
        (np.random.default_rng(0).integers(4096, size=(224, 224), dtype="u2"), "noise"),
        (4095 - torso(), "inverted"),
    ],
    ids=["black", "white", "noise", "inverted"],
)
def test_a_picture_of_nothing_gets_no_decision(hunch, chest_model, film, tmp_path, values, message):
    Image.fromarray(values << 4).save(tmp_path / "film.png")
    for path in (film(values), tmp_path / "film.png"):
        result = hunch("predict", chest_model, path, status=1)
        assert message in result.stderr and not result.stdout
    hunch("predict", chest_model, path, "--force")


def test_a_manifest_states_views_and_ages(hunch, tmp_path, film):
    model = tmp_path / "tiny.hunch"
    manifest = tiny.write_model(tmp_path, view="LL", min_age=2, max_age=17)
    hunch("convert", manifest, "-o", model, "--precision=fp32")
    hunch("predict", model, film(ViewPosition="LL", PatientAge="017Y"))
    assert "over 17 years" in hunch("predict", model, film(PatientAge="018Y"), status=1).stderr
    assert "its view is PA" in hunch("predict", model, film(ViewPosition="PA"), status=1).stderr


def test_real_films_get_what_their_tags_call_for(hunch, chest_model, data):
    films = data.parent / "cases/films"
    same = ["normal", "normal-via-archive", "upside-down"]
    refused = ["blank-black", "blank-noise", "inverted", "tagged-lateral", "infant"]
    paths = [films / f"{name}.dcm" for name in same + refused]
    results = hunch.json_lines("predict", chest_model, *paths, status=1)
    assert [result["image"] for result in results] == list(map(str, paths[: len(same)]))
    assert len({result["probability"] for result in results}) == 1


@pytest.mark.parametrize("name", ["body-port-chest", "body-torax", "body-localised-code"])
def test_tags_of_a_chest_are_taken_but_cannot_make_a_pattern_one(
    hunch, chest_model, reported, name
):
    pattern, chest = (pydicom.dcmread(reported / f"films/{each}.dcm") for each in (name, "normal"))
    assert "not of the kind" in hunch("predict", chest_model, pattern.filename, status=1).stderr
    pattern.update(chest.group_dataset(0x28))
    pattern.PixelData = chest.PixelData
    assert hunch.json("predict", chest_model, "-", stdin=save(pattern))["decision"]


def test_only_an_upright_frontal_chest_gets_a_decision(
    hunch, chest_model, lungs, crow, data, tmp_path
):
    height, width = lungs.shape
    wrong = [
        np.rot90(lungs),
        lungs[::-1],
        lungs[: height // 3],
        lungs[:, : width // 3],
        np.hstack([lungs] * 2),
        torso(),
    ]
    for place, values in enumerate(wrong):
        Image.fromarray(values << 4).save(tmp_path / f"{place}.png")
    hunch("preview", data / "dicom/RG3_J2KI.dcm", "-o", tmp_path / "leg.png")
    chests = [data / f"dicom/{name}.dcm" for name in ("RG1_J2KI", "CR-MONO1-10-chest")]
    results = hunch.json_lines(
        "predict", chest_model, crow, *tmp_path.glob("*.png"), *chests, status=1
    )
    assert [result["image"] for result in results] == list(map(str, chests))


def test_a_pneumothorax_is_asked_about_first(hunch, chest_model, reported):
    asked = hunch.json_lines("ask", chest_model, reported / "films/pneumothorax.dcm")[0]
    assert (asked["question"], asked["suspected"]) == ("pneumothorax", ["pneumothorax"])
