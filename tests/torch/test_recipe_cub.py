"""The scripts that make the bird tables, on a miniature of the official download."""

import csv
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from models import flagged
from models.cub import field_guide, field_tables, mixed, official
from models.recipe.files import InputError
from models.recipe.manifest import load_manifest

MODELS = Path(__file__).resolve().parents[2] / "models"
SPECIES = ["001.Black_footed_Albatross", "002.Cardinal", "003.Fish_Crow"]
ATTRIBUTES = ["has_wing_color::black", "has_wing_color::red", "has_size::small_(5_-_9_in)"]
PHOTOS = 8  # of each species: five for training and validation, then three for testing


def read(path):
    with path.open() as file:
        return list(csv.DictReader(file))


@pytest.fixture
def download(tmp_path):
    """Cardinals are red and small, the others black. Test photos say the opposite of the rest."""
    root = tmp_path / "CUB_200_2011"
    (root / "attributes").mkdir(parents=True)

    def write(name, values):
        (root / name).write_text("".join(f"{n} {value}\n" for n, value in enumerate(values, 1)))

    photos = [(species, index) for species in range(3) for index in range(PHOTOS)]
    write("../attributes.txt", ATTRIBUTES)
    write("classes.txt", SPECIES)
    write("images.txt", [f"{SPECIES[species]}/{index}.jpg" for species, index in photos])
    write("image_class_labels.txt", [species + 1 for species, _ in photos])
    write("train_test_split.txt", [int(index < 5) for _, index in photos])
    lines = []
    for photo, (species, index) in enumerate(photos, 1):
        cardinal = species == 1
        for attribute, present in enumerate((not cardinal, cardinal, cardinal), 1):
            hidden = attribute < 3 and species == 0 and index > 0
            answer = "0 1" if hidden else f"{int(present == (index < 5))} 3"
            lines.append(f"{photo} {attribute} {answer}{' 0 ' * (photo == 2)} 27.708\n")
    (root / "attributes/image_attribute_labels.txt").write_text("".join(lines))
    write("bounding_boxes.txt", ["10 20 30 40"] * len(photos))
    (root / "parts").mkdir()
    write("parts/parts.txt", ["beak", "left eye"])
    marks = (f"{photo} 2 0.0 0.0 0\n{photo} 1 25.0 60.0 1\n" for photo in range(len(photos), 0, -1))
    (root / "parts/part_locs.txt").write_text("".join(marks))
    for species, index in photos:
        (root / "images" / SPECIES[species]).mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (100, 80), "red").save(root / "images" / SPECIES[species] / f"{index}.jpg")
    return root


@pytest.fixture
def tables(download, tmp_path):
    official.write_tables(official.read_download(download), tmp_path / "tables", 0, min_species=2)
    return tmp_path / "tables"


def test_validation_is_a_fifth_of_the_official_training_photos(download, tables):
    train, val, test = (read(tables / f"{name}.csv") for name in ("train", "val", "test"))
    assert (len(train), len(val), len(test)) == (12, 3, 9)
    assert len({row["image"] for row in train + val + test}) == 24
    assert {Path(row["image"]).stem for row in test} == {"5", "6", "7"}
    assert (tables / test[0]["image"]).resolve() == download / "images" / SPECIES[0] / "5.jpg"


def test_every_photo_gets_its_species_vote_for_the_common_concepts(tables):
    rows = read(tables / "train.csv") + read(tables / "test.csv")
    assert list(rows[0]) == ["image", "label", "wing_color::black"]
    assert {(row["label"], row["wing_color::black"]) for row in rows} == {
        ("Black footed Albatross", "1"),
        ("Cardinal", "0"),
        ("Fish Crow", "1"),
    }


def test_a_hidden_part_does_not_vote_and_a_tie_is_a_yes(download):
    data = official.read_download(download)
    assert official.majority_vote(data, np.arange(5))[0].tolist() == [1, 0, 0]
    one_of_each_opinion = np.array([PHOTOS, PHOTOS + 5])
    assert official.majority_vote(data, one_of_each_opinion)[1].tolist() == [1, 1, 1]


def test_a_cut_short_download_is_refused(download):
    path = download / "attributes/image_attribute_labels.txt"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))
    with pytest.raises(InputError, match=r"image_attribute_labels\.txt: 71 answers"):
        official.read_download(download)


def test_the_field_guide_adds_concepts_from_the_training_answers_alone(tables, tmp_path):
    (tmp_path / "model.yaml").write_text(
        "image: {crop: 8}\nquestions:\n"
        "  - {id: size, kind: any, options: [small]}\n"
        "  - {id: wing_color, kind: any, options: [red, black]}\n"
    )
    wide = tmp_path / "deeper/wide"
    field_guide.write_tables(load_manifest(tmp_path / "model.yaml"), tables, wide)
    assert {tuple(row.values())[1:] for row in read(wide / "test.csv")} == {
        ("Black footed Albatross", "0", "0", "1"),
        ("Cardinal", "1", "1", "0"),
        ("Fish Crow", "0", "0", "1"),
    }


def test_peoples_answers_are_kept(download, tables):
    people = read(tables / "val-people-312.csv") + read(tables / "train-people-312.csv")
    assert len(people) == 15
    for row in people:
        photo = (tables / row["image"]).resolve()
        assert photo.parents[1] == download / "images"
        hidden = photo.parent.name == SPECIES[0] and photo.stem != "0"
        assert row["certainty:wing_color"] == ("" if hidden else "probably")
        assert row["wing_color::red"] == ("" if hidden else str(int(row["label"] == "Cardinal")))


def test_the_field_tables_have_boxes_and_parts_and_no_test_picture(tables, tmp_path):
    for folder in ("not-birds", "more"):
        (tables / folder).mkdir()
    for i in range(4):
        (tables / f"not-birds/{i}.jpg").touch()
    more = ["a.jpg,Owl,,train", "b.jpg,Owl,,test", *["c.jpg,Held,,train"] * 25]
    (tables / "more/photos.csv").write_text("\n".join(["image,label,cub_label,split", *more]))
    field_tables.write_tables(tables, tmp_path / "field")
    first, *rest = read(tmp_path / "field/train.csv")
    places = ["box_left", "box_top", "box_right", "box_bottom", "beak_x", "beak_y"]
    assert [float(first[name]) for name in places] == [0.1, 0.25, 0.4, 0.75, 0.25, 0.75]
    assert first["left_eye_x"] == ""
    assert [(Path(r["image"]).name, r["label"]) for r in rest[11:]] == [
        ("2.jpg", ""),
        ("a.jpg", "Owl"),
    ]
    assert [row["label"] for row in read(tmp_path / "field/unknown.csv")] == ["Held"] * 25


def test_poor_copies_keep_their_photos_id_and_answers(tables, tmp_path):
    mixed.write_table(tables / "val-people-312.csv", tmp_path / "mixed")
    rows = read(tmp_path / "mixed/val-people-312.csv")
    assert len(rows) == 9 and len({tuple((row | {"image": ""}).values()) for row in rows}) == 3
    sizes = [Image.open(tmp_path / "mixed" / row["image"]).size for row in rows[:3]]
    assert sizes == [(100, 80), (45, 36), (100, 80)]


def test_flags_are_counted_apart_from_confident_passes():
    results = [
        {"label": label, "probability": probability, "unfamiliar": unfamiliar}
        for label, probability, unfamiliar in [
            ("a", 0.95, True),
            ("a", 0.95, False),
            ("b", 0.5, False),
            ("b", 0.2, False),
        ]
    ]
    assert flagged.summarise(results, ["b", "a", "b", "a"]) == {
        "images": 4,
        "flagged": 0.25,
        "passed_and_confident": 0.25,
        "accuracy_if_flagged": 0,
        "accuracy_if_passed": 0.6667,
    }


@pytest.mark.parametrize("name", ["birds", "birds-small", "birds-resnet18", "schemes"])
def test_bird_manifests_keep_the_papers_concepts(data, name):
    manifest = load_manifest(MODELS / name / "model.yaml")
    papers = list(read(data / "birds/val.csv")[0])[2:]
    assert set(papers) <= set(manifest.concepts) <= set(read(data / "birds/val-people-312.csv")[0])
    assert len(manifest.questions) == 28
    assert list(manifest.labels) == (data / "birds/labels.txt").read_text().splitlines()
