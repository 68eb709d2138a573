"""Subjects, their parts, and a head with weights for answers, on a model made by hand."""

import io
import json

import blocks
import numpy as np
import pytest
import tiny
from blocks import BLUE, GREEN, WHITE, box
from PIL import Image

EYE = (320, 90)  # in the block at column 5 and row 2


@pytest.fixture
def pond(tmp_path):
    """A frog with an eye, a swan without one, and a blue block that is no creature."""
    path = tmp_path / "pond.png"
    blocks.picture((5, 2, GREEN), (1, 6, WHITE), (3, 0, BLUE), eyes=[EYE]).save(path)
    return path


@pytest.fixture
def empty(tmp_path):
    blocks.picture((3, 0, BLUE)).save(tmp_path / "empty.png")
    return tmp_path / "empty.png"


def frog(hunch, model, image, *flags):
    return hunch.json("predict", model, image, "--region", ",".join(map(str, box(5, 2))), *flags)


def test_each_subject_is_boxed_and_named_the_most_prominent_first(hunch, blocks_model, pond):
    result = hunch.json("predict", blocks_model, pond)
    found = [(subject["region"], subject["label"]) for subject in result["subjects"]]
    assert found == [(box(1, 6), "swan"), (box(5, 2), "frog")]
    assert result["subjects"][0] == {key: result[key] for key in ("region", "label", "probability")}
    assert "300,80,60,40" in hunch("predict", blocks_model, pond).stdout


def test_a_box_given_back_as_the_region_gives_the_same_result(hunch, blocks_model, pond):
    second = hunch.json("predict", blocks_model, pond)["subjects"][1]
    assert frog(hunch, blocks_model, pond)["subjects"] == [second]


def test_a_faint_box_counts_only_alone_and_if_the_backbone_can_check_it(
    hunch, blocks_model, tmp_path
):
    def regions(model, *drawn):
        blocks.picture(*drawn).save(tmp_path / "dusk.png")
        return [
            s["region"] for s in hunch.json("predict", model, tmp_path / "dusk.png")["subjects"]
        ]

    faint, fainter = (1, 1, (0, 90, 0)), (1, 1, (0, 60, 0))  # 38% and 16%
    assert regions(blocks_model, faint) == [box(1, 1)] and regions(blocks_model, fainter) == []
    assert regions(blocks_model, faint, (5, 2, GREEN)) == [box(5, 2)]
    manifest, unchecked = blocks.write_model(tmp_path, checked=False), tmp_path / "m.hunch"
    hunch("convert", manifest, "-o", unchecked, "--precision=fp32")
    assert regions(unchecked, faint) == []


def test_a_region_overrides_the_finder(hunch, blocks_model, empty):
    result = hunch.json("predict", blocks_model, empty, "--region", "180,0,60,40")
    assert result["label"] in blocks.LABELS and result["region"] == box(3, 0)


def test_no_subject_means_no_label_and_no_question(hunch, blocks_model, empty, tmp_path):
    result = hunch.json("predict", blocks_model, empty, "--explain", "--set", "eye=yes")
    assert (result["label"], result["probability"], result["subjects"]) == (None, None, [])
    assert hunch("predict", blocks_model, empty).stdout == f"{empty}: no creature found\n"
    records = tmp_path / "cases.jsonl"
    refused = hunch("ask", blocks_model, empty, "--record", records, stdin="1\n", status=1)
    assert "no creature found" in refused.stderr and refused.stdout == ""
    assert records.read_text() == ""
    forced = hunch.json("predict", blocks_model, empty, "--force")
    assert forced["label"] in blocks.LABELS and forced["subjects"][0]["region"] is None


@pytest.mark.parametrize("flags", [[], ["--flip"]])
def test_a_part_is_placed_in_the_image(hunch, blocks_model, pond, flags):
    result = frog(hunch, blocks_model, pond, *flags)
    assert result["visible"]["eye"] > 0.99
    assert result["where"]["eye"] == pytest.approx(EYE, abs=1.5)
    assert result["where"]["body"] == pytest.approx([330, 100], abs=0.1)


def test_places_are_in_the_upright_image(hunch, blocks_model, pond, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.open(pond).transpose(Image.Transpose.ROTATE_90).save(tmp_path / "turned.png", exif=exif)
    upright, turned = (
        hunch.json("predict", blocks_model, p) for p in (pond, tmp_path / "turned.png")
    )
    assert [s["region"] for s in turned["subjects"]] == [s["region"] for s in upright["subjects"]]
    assert frog(hunch, blocks_model, tmp_path / "turned.png")["where"]["eye"] == pytest.approx(
        EYE, abs=1.5
    )


def test_a_part_is_placed_through_a_central_crop(hunch, tmp_path, pond):
    manifest = blocks.write_model(tmp_path, finder=None, image={"resize": 30, "crop": blocks.SIDE})
    hunch("convert", manifest, "-o", tmp_path / "cropping.hunch", "--precision", "fp32")
    image = blocks.picture()
    image.paste(blocks.RED, (290, 85, 311, 106))
    image.save(pond)
    result = hunch.json("predict", tmp_path / "cropping.hunch", pond)
    assert "subjects" not in result
    assert result["where"]["eye"] == pytest.approx([300, 95], abs=6)


def test_a_frame_at_the_edge_stays_square_and_inside_the_image(preview, blocks_model):
    image, file = blocks.picture((0, 7, WHITE)), io.BytesIO()
    image.save(file, "png")
    expected = image.crop((0, 320 - 66, 66, 320)).resize(
        (blocks.SIDE,) * 2, Image.Resampling.BILINEAR
    )
    shown = preview(file.getvalue(), "--model", blocks_model)
    assert np.abs(np.int16(shown) - np.int16(expected)).max() <= 1


def test_a_hidden_part_is_not_seen_until_someone_describes_it(hunch, blocks_model, pond):
    shown = hunch("predict", blocks_model, pond, "--explain").stdout
    assert "  eye   not seen\n" in shown and "eye is" not in shown
    assert "  eye   yes (set)" in hunch("predict", blocks_model, pond, "--set", "eye=yes").stdout


def test_an_answer_has_its_own_weights_beside_the_logits(hunch, blocks_model, pond):
    before = np.array(list(frog(hunch, blocks_model, pond)["concepts"].values()))
    logits = (
        np.log(before / (1 - before)) @ blocks.HEAD[:, 0] + blocks.HEAD[0, 1] + blocks.HEAD[1, 2]
    )
    expected = dict(zip(blocks.LABELS, np.exp(logits) / np.exp(logits).sum(), strict=True))
    after = frog(hunch, blocks_model, pond, "--set", "body=gray")
    assert {top["label"]: top["probability"] for top in after["top"]} == pytest.approx(
        expected, abs=1e-4
    )


def test_a_record_keeps_its_subject_and_replays(hunch, blocks_model, pond, tmp_path):
    records = tmp_path / "cases.jsonl"
    first = hunch.json_lines("ask", blocks_model, pond, "--record", records)[-1]
    record = json.loads(records.read_text())
    assert record["region"] == box(1, 6) and record["image"]["region"] is None
    resumed = hunch.json_lines("ask", blocks_model, pond, "--record", records, "--resume")[-1]
    for key in ("region", "visible", "where"):
        assert resumed[key] == first[key] == record[key]
    hunch("replay", blocks_model, records, pond)
    records.write_text(json.dumps(record | {"region": box(5, 2)}))
    assert "outputs[" in hunch("replay", blocks_model, records, pond, status=1).stdout
    records.write_text(json.dumps(record | {"where": {"body": [1, 2]}}))
    assert (
        '"eye" was seen'
        in hunch("ask", blocks_model, pond, "--record", records, "--resume", status=1).stderr
    )


def test_a_preview_draws_the_boxes_and_the_parts_that_were_seen(preview, blocks_model, pond):
    def changed(*flags):
        drawn = np.int16(preview(pond.read_bytes(), "--model", blocks_model, *flags))
        return (drawn != np.int16(Image.open(pond))).any(2)

    everything, eye = changed("--draw"), changed("--mark", "eye")
    assert everything[80, 330] and everything[260, 60]  # The boxes' edges.
    assert not everything[:50].any()  # The blue block.
    assert everything[EYE[1] - 4, EYE[0]] and eye[EYE[1] - 4, EYE[0]]
    assert everything[256, 90] and not eye[245:275, 65:115].any()  # The swan has no eye.


def test_a_table_counts_a_picture_with_no_subject_and_says_so(hunch, blocks_model, pond, empty):
    table = pond.with_name("table.csv")
    table.write_text(
        "image,label,body::green,body::grey,eye\npond.png,swan,0,1,0\nempty.png,rock,0,0,0\n"
    )
    result = hunch("eval", blocks_model, table, "--budgets", "0")
    assert "no creature found in 1 of 2, which go on as descriptions" in result.stderr


@pytest.mark.parametrize("precision", ["fp16", "int8"])
def test_a_narrow_precision_keeps_the_boxes_and_places(hunch, tmp_path, pond, precision):
    photos = tmp_path / "photos"
    photos.mkdir()
    for i in range(8):
        x, y, *_ = box(i, 7 - i)
        blocks.picture(
            (i, 7 - i, [GREEN, WHITE][i % 2]), (0, 0, BLUE), eyes=[(x + 9, y + 9)] * (i % 3)
        ).save(photos / f"{i}.png")
    model = tmp_path / "narrow.hunch"
    hunch(
        "convert",
        blocks.write_model(tmp_path),
        "-o",
        model,
        "--precision",
        precision,
        "--calibrate",
        photos,
    )
    hunch("selftest", model)
    assert [s["region"] for s in hunch.json("predict", model, pond)["subjects"]] == [
        box(1, 6),
        box(5, 2),
    ]
    assert frog(hunch, model, pond)["where"]["eye"] == pytest.approx(EYE, abs=2)


def test_info_and_bench_show_the_finder(hunch, blocks_model, pond):
    info = hunch.json("info", blocks_model)
    assert info["finder"]["finds"] == "creature" and info["sees_parts"]
    assert len(set(info["parts"].values())) == 4
    assert "| Find " in hunch("bench", blocks_model, pond, "--runs", "2").stdout


def test_only_a_model_that_needs_it_has_the_later_format(hunch, blocks_model, tmp_path):
    hunch(
        "convert", tiny.write_model(tmp_path), "-o", tmp_path / "plain.hunch", "--precision", "fp32"
    )
    assert b'"hunch_format":"1"' in (tmp_path / "plain.hunch").read_bytes()
    assert b'"hunch_format":"2"' in blocks_model.read_bytes()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"finder": {"finds": "bird"}}, "network is missing"),
        ({"finder": {"network": "finder.onnx", "threshold": 1}}, "above 0 and below 1"),
        ({"finder": {"network": "backbone.onnx"}}, "rows of a logit and a box"),
        (
            {"finder": {"network": "finder.onnx", "image": {"resize": [8, 8]}}},
            "the finder takes 64 x 64",
        ),
        ({"subject_tensor": "nowhere"}, 'unknown tensor "nowhere"'),
        (
            {"questions": [{"id": name, "kind": "yes_no"} for name in "abc"]},
            '2 values for "visible"; expected 3',
        ),
        ({"head_input": "logits"}, "takes 9 inputs"),
    ],
)
def test_a_manifest_that_does_not_fit_is_refused(hunch, tmp_path, fields, message):
    manifest = blocks.write_model(tmp_path, **fields)
    assert (
        message
        in hunch(
            "convert", manifest, "-o", tmp_path / "no.hunch", "--precision", "fp32", status=1
        ).stderr
    )
