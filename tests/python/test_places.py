"""A catalogue's names and ranges, and when and where a photo was taken."""

import math

import pond
import pytest
from blocks import GREEN, WHITE
from conftest import ROOT
from pond import FIJI, LONDON, photo
from studies import read_lines


@pytest.fixture
def predict(hunch, pond_model, tmp_path):
    def run(policy, colour=WHITE, model=pond_model, status=0, **origin):
        (tmp_path / "p.yaml").write_text(policy, "utf-8")
        image = photo(tmp_path / "a.png", (1, 1, colour), **origin)
        words = ("predict", model, image, "--policy", tmp_path / "p.yaml")
        return hunch(*words, status=status).stderr if status else hunch.json(*words)

    return run


def odds(result):
    chances = {each["label"]: each["probability"] for each in result["top"]}
    return chances["Mute Swan"] / chances["rock"]


@pytest.mark.parametrize(
    ("place", "weight"),
    [
        ("[51.5, -0.12]", 1),
        ("35, 0", 0.02 + 0.98 * math.exp(-((5 * 111.2 / 800) ** 2))),
        (
            "[50, -20]",
            0.02 + 0.98 * math.exp(-((10 * 111.2 * math.cos(math.radians(50)) / 800) ** 2)),
        ),
        ("[-17.8, 178]", 0.02),
    ],
)
def test_a_label_is_less_likely_the_farther_its_range(predict, place, weight):
    assert odds(predict(f"place: {place}")) / odds(predict("budget: 1")) == pytest.approx(
        weight, 1e-3
    )


def test_a_clear_stray_is_a_rarity_and_a_range_may_cross_the_date_line(predict):
    stray = predict(f"place: {list(FIJI)}")
    assert stray["label"] == stray["rarity"] == "Mute Swan"
    for east in (178, -175):
        assert predict(f"place: [-17, {east}]", GREEN)["rarity"] is None
    assert predict("labels: [frog, rock]")["rarity"] == "Mute Swan"


def test_a_photos_own_place_beats_the_policys(predict):
    assert predict(f"place: {list(FIJI)}", place=LONDON)["rarity"] is None
    assert predict(f"place: {list(LONDON)}", place=FIJI)["rarity"] == "Mute Swan"


@pytest.mark.parametrize("place", ["[91, 0]", "[51,5, 0,1]", "London", "[1]", "51.5 N, 0.1 W"])
def test_a_bad_place_is_refused(predict, place):
    assert "p.yaml:1: place must be degrees north" in predict(f"place: {place}", status=1)


@pytest.mark.parametrize("name", ["Mute Swan", "mute_swan", "Cygnus olor", "MUTSWA", "swan"])
def test_a_label_goes_by_any_of_its_names(predict, name):
    top = predict(f"labels: [{name}, rock, Common Newt, gull sp.]")["top"]
    assert [each["label"] for each in top] == ["Mute Swan", "rock"]


@pytest.mark.parametrize(
    "lines",
    [
        ["Species Name", "1. Mute Swan", "3", "12 Mar 2026", "2. Tree Frog (Eastern)", "gull sp."],
        ["1\tMute Swan\t2\t3/12/2026", "2\tCommon Newt\t1", "3\tTree Frog Hyla arborea\tX"],
        [
            "Row #,Taxon Order,Category,Common Name",
            '1,20,species,"Mute Swan"',
            "2,9,issf,Tree Frog",
        ],
        [
            "• Mute Swan 12 Jan 2026 US-NY Home/Yard",
            "Dublin, Ireland",
            "X Tree Frog x 2",
            "rock pool",
        ],
        ["1) Mute Swan: 2, Tree Frog", "Sort"],
        ["2 Mute Swan", "Mute Swan/Tree Frog", "X\tTree Frog", "Mute Swan x rock (hybrid)"],
    ],
)
def test_a_pasted_checklist_is_a_list_of_labels(predict, lines):
    result = predict("labels: |\n" + "".join(f"  {line}\n" for line in lines))
    assert [each["label"] for each in result["top"]] == ["Mute Swan", "Tree Frog"]


def test_a_slip_in_a_pasted_list_is_named(predict):
    assert 'p.yaml:3: unknown label "Tree Forg"; did you mean "Tree Frog"?' in predict(
        "labels: |\n  Mute Swan\n  Tree Forg\n  rock\n", status=1
    )
    assert 'needs "labels: |"' in predict("labels:\n  Mute Swan\n  Tree Frog\n", status=1)


@pytest.mark.parametrize("ending", ["jpg", "png", "webp", "tif"])
def test_a_record_says_when_and_where_if_the_manifest_asks(hunch, pond_model, tmp_path, ending):
    origin = {"taken": "2026:03:14 09:26:53", "place": (-33.85, -70.5)}
    image = photo(tmp_path / f"Jo's garden.{ending}", (1, 1, WHITE), **origin)
    for model in (pond_model, pond.build(hunch, tmp_path, keep_origin=False)):
        hunch("ask", model, image, "--budget=0", "--record", tmp_path / "r.jsonl")
    kept, withheld = read_lines(tmp_path / "r.jsonl")
    assert (kept["taken"], kept["place"]) == ("2026-03-14T09:26:53", [-33.85, -70.5])
    assert kept["image"]["file"] == image.name
    assert not {"taken", "place", "file"} & {*withheld, *withheld["image"]}
    assert withheld["rarity"] is None


def test_chest_keeps_no_name_time_or_place(hunch, chest_model, tmp_path):
    image = photo(tmp_path / "Smith.jpg", (1, 1, WHITE), taken="2019:03:14 09:26:53", place=LONDON)
    hunch("ask", chest_model, image, "--force", "--budget=0", "--record", tmp_path / "r.jsonl")
    text = (tmp_path / "r.jsonl").read_text()
    assert not any(word in text for word in ("Smith", "2019-", "place"))


@pytest.mark.parametrize("name", ["birds", "birds-small"])
def test_the_bird_models_have_the_listed_species_and_take_the_old_names(
    hunch, name, tmp_path, crow
):
    listed = (ROOT / "models/birds/labels.txt").read_text("utf-8").splitlines()
    assert sorted(hunch.json("info", name)["labels"]) == listed and len(listed) == 625
    (tmp_path / "p.yaml").write_text("labels: [Artic Tern, Sayornis, bkcchi, Turdus migratorius]")
    top = hunch.json("predict", name, crow, "--policy", tmp_path / "p.yaml")["top"]
    names = ["American Robin", "Arctic Tern", "Black-capped Chickadee", "Say's Phoebe"]
    assert sorted(each["label"] for each in top) == names


def test_a_folder_gives_a_summary_and_a_table_that_teach_takes(hunch, pond_model, tmp_path):
    card = tmp_path / "card"
    photo(card / "DCIM/100/=1.png", (1, 1, WHITE), (5, 5, GREEN), taken="2026:03:14 09:26:53")
    photo(card / "DCIM/101/b.png", (2, 2, WHITE), place=FIJI)
    photo(card / "DCIM/101/c.png")
    (card / "DCIM/._b.png").write_bytes(b"\0\5\x16\7")
    (card / "clip.mp4").write_bytes(b"a film")
    result = hunch("predict", pond_model, "card", "--csv", "card/t.csv", cwd=tmp_path)
    lines = [" ".join(line.split()) for line in result.stdout.splitlines() if line]
    assert lines[0] == "3 images, 1 with no creature" and "clip.mp4" in result.stderr
    assert lines[1].startswith("2 Mute Swan, a rarity") and lines[2].startswith("1 Tree Frog")
    rows = [line.split(",") for line in (card / "t.csv").read_text().splitlines()]
    assert {len(row) for row in rows} == {16}
    assert [(row[0][-5:], row[1], row[7], row[9]) for row in rows[1:]] == [
        ("1.png", "Mute Swan", "2026-03-14T09:26:53", ""),
        ("1.png", "Tree Frog", "2026-03-14T09:26:53", ""),
        ("b.png", "Mute Swan", "", "-17.8"),
        ("c.png", "", "", ""),
    ]
    taught = hunch.json("teach", pond_model, "card/t.csv", "-o", "m.hunch", cwd=tmp_path)["taught"]
    assert [each["examples"] for each in taught] == [1, 2]
    spared = hunch("predict", pond_model, card, "--csv", card / "DCIM/101/c.png", status=1)
    assert "is also an input" in spared.stderr


def test_a_resumed_case_takes_a_new_policys_place_or_keeps_the_old(hunch, pond_model, tmp_path):
    words = (
        "ask",
        pond_model,
        photo(tmp_path / "a.png", (1, 1, WHITE)),
        "--record=r.jsonl",
        "--budget=0",
    )
    for place in (FIJI, LONDON):
        (tmp_path / "p.yaml").write_text(f"place: {list(place)}")
        hunch(*words, "--policy=p.yaml", *["--resume"] * (place == LONDON), cwd=tmp_path)
    hunch(*words, "--resume", cwd=tmp_path)
    records = read_lines(tmp_path / "r.jsonl")
    assert [tuple(record["place"]) for record in records] == [FIJI, LONDON, LONDON]
    assert [record["rarity"] for record in records] == ["Mute Swan", None, None]
