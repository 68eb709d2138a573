"""The recipe for a finder and a reader, on coloured blocks with a spot."""

import copy
import ctypes
import json
from pathlib import Path

import hunch as api
import numpy as np
import pytest
import timm
import torch
from PIL import Image, ImageDraw

from models.field import export, finding, geometry, reading
from models.field.folding import folded
from models.field.geometry import Views
from models.recipe.features import Machine
from models.recipe.files import InputError
from models.recipe.tables import write_rows

CPU = Machine(torch.device("cpu"), False, 0)
COLOURS = {"red": (220, 30, 30), "green": (30, 200, 30), "blue": (40, 40, 230)}
SIDE = 96
TRANSFORMER, CONVOLUTIONS = "test_vit", "mobilenetv3_small_050"


def write_table(path, count, rng):
    """Every fifth picture has no block. A block has a white spot, or none."""
    rows = []
    for i in range(count):
        image = Image.fromarray(rng.integers(90, 130, (SIDE, SIDE, 3), np.uint8))
        box, label = (
            np.tile(rng.integers(4, 44, 2), 2) + np.array([0, 0, 48, 48]),
            list(COLOURS)[i % 3],
        )
        spot = box[:2] + rng.integers(10, 38, 2)
        places = [*box, *spot] if i % 2 else [*box, None, None]
        row = {"label": label} | {f"colour::{name}": int(name == label) for name in COLOURS}
        row |= {"spot": i % 2}
        names = ["box_left", "box_top", "box_right", "box_bottom", "spot_x", "spot_y"]
        row |= {name: "" if x is None else x / SIDE for name, x in zip(names, places, strict=True)}
        if i % 5:
            ImageDraw.Draw(image).rectangle(list(box), COLOURS[label])
        if i % 5 and i % 2:
            ImageDraw.Draw(image).rectangle([*spot - 6, *spot + 6], "white")
        image.save(path.with_name(f"{path.stem}{i}.png"))
        rows.append({"image": f"{path.stem}{i}.png"} | (row if i % 5 else dict.fromkeys(row, "")))
    write_rows(path, rows)


def write_config(path, **settings):
    path.write_text(json.dumps({"pretrained": False, "side": SIDE, "mirror": True} | settings))
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("field"), np.random.default_rng(0)
    write_table(folder / "train.csv", 90, rng)
    write_table(folder / "val.csv", 30, rng)
    questions = [
        {"id": "colour", "kind": "any", "options": list(COLOURS)},
        {"id": "spot", "kind": "yes_no"},
    ]
    manifest = {
        "name": "blocks",
        "image": {"resize": [64, 64], "mean": [0.5] * 3, "std": [0.25] * 3},
        "finder": {"finds": "block", "threshold": 0.001, "image": {"resize": [64, 64]}},
        "labels": list(COLOURS),
        "questions": questions,
    }
    (folder / "model.yaml").write_text(json.dumps(manifest))
    return folder


def reader_config(path, **settings):
    parts = [{"points": ["spot"], "questions": ["spot"]}]
    return write_config(path, parts=parts, draws=128, batch=32, poor_share=0.1, **settings)


@pytest.fixture(scope="module")
def teacher(folder):
    bank = {"views": 320, "tuned_blocks": 1, "epochs": 6, "batch": 32, "rate": 0.02}
    config = reader_config(
        folder / "teacher.yaml", backbone=TRANSFORMER, bank=bank, epochs=2, leniency=1000
    )
    reading.train(config, folder, folder / "teacher", None, CPU)
    return folder / "teacher"


def test_a_point_stays_on_its_pixel_through_any_view():
    torch.manual_seed(0)
    pictures = torch.zeros(8, 1, 200, 200)
    pictures[..., 108:112, 88:92] = 1
    like = torch.zeros(8)
    views = Views(geometry.anywhere(like, 0.9), torch.randn(8), geometry.chance(like, 0.5))
    shown = views.render(pictures, 100).flatten(1)
    centres = shown @ geometry.cells(100, like.device) / shown.sum(1, keepdim=True)
    placed = views.place(torch.tensor([0.45, 0.55]).expand(8, 1, 2))[:, 0]
    torch.testing.assert_close(placed, centres, atol=0.006, rtol=0)


def test_folding_changes_no_output_and_is_undone():
    torch.manual_seed(0)
    backbone, pictures = timm.create_model(CONVOLUTIONS), torch.rand(4, 3, 64, 64)
    for _ in range(30):
        backbone(pictures)  # so that its batch norms have statistics
    plain = copy.deepcopy(backbone).eval()
    with folded(backbone, "blocks.2"):
        outputs = backbone(pictures)
        outputs.square().sum().backward()
    plain(pictures).square().sum().backward()
    torch.testing.assert_close(outputs, plain(pictures), atol=1e-4, rtol=1e-3)
    assert repr(backbone) == repr(plain) and backbone.conv_stem.weight.grad is None
    ours, theirs = (each.blocks[2][0].conv_pw.weight.grad for each in (backbone, plain))
    assert (ours - theirs).norm() < 0.01 * theirs.norm()


def test_a_taught_reader_needs_a_teacher_of_the_same_photos(folder, teacher, tmp_path):
    config = reader_config(
        folder / "student.yaml", backbone=CONVOLUTIONS, epochs=1, blend_share=0.3
    )
    with pytest.raises(InputError, match="either a bank or --teacher"):
        reading.train(config, folder, tmp_path, None, CPU)
    trained = reading.train(config, folder, tmp_path, teacher, CPU)
    assert torch.equal(
        reading.load(tmp_path, CPU.device).student.head.bias, trained.student.head.bias
    )
    write_table(tmp_path / "train.csv", 30, np.random.default_rng(1))
    with pytest.raises(InputError, match="other photos"):
        reading.train(config, tmp_path, tmp_path, teacher, CPU)


def agreement(engine, network, path):
    """How well one of the engine's boxes overlaps PyTorch's best."""
    pixels = np.array(Image.open(path).resize((64, 64), Image.Resampling.BILINEAR))
    (rows,) = network.look(torch.tensor(pixels).permute(2, 0, 1)[None] / 255)
    best = rows[rows[:, 0].argmax(), 1:].clamp(0, 1) * SIDE
    found = torch.tensor([subject.region for subject in engine.find(path)])
    found[:, 2:] += found[:, :2]
    return geometry.overlaps(found, best).max().item()


def test_the_converted_model_finds_and_reads_blocks_as_pytorch_does(hunch, folder, teacher):
    settings = {
        "side": 112,
        "size": 64,
        "width": 16,
        "outliner": TRANSFORMER,
        "draws": 320,
        "epochs": 5,
    }
    speeds = {"batch": 16, "rate": 0.01, "first_speed": 1, "last_speed": 1}
    config = write_config(folder / "finder.yaml", backbone=CONVOLUTIONS, **settings, **speeds)
    network = finding.train(config, folder, folder / "finder", CPU)
    trained = reading.load(teacher, CPU.device)
    export.export(trained, finding.load(folder / "finder"), [folder / "train.csv"], folder / "out")
    hunch("convert", folder / "out/model.yaml", "-o", folder / "blocks.hunch", "--precision=fp32")
    ctypes.CDLL(str(Path(hunch.path).with_name("libhunch.so.0")))
    model = api.Model(folder / "blocks.hunch")
    engine, session = api.Engine(model, threads=1), api.Session(model)

    lessons = trained.lessons(folder / "val.csv", CPU)
    right, overlaps, reader = [], [], trained.student.reader
    for row, box in zip(lessons.photos.rows.values(), lessons.boxes * SIDE, strict=True):
        path = folder / row["image"]
        if row["label"]:
            region = tuple(torch.cat([box[:2], box[2:] - box[:2]]).round().int().tolist())
            (subject,) = engine.find(api.Image(path, region=region))
            session.start(subject)
            right.append(session.prediction.label == row["label"])
            overlaps.append(agreement(engine, network, path))
            seen = np.array(api.preview(api.Image(path, region=region), model=model))
            sight = reader(torch.tensor(seen).permute(2, 0, 1)[None] / 255)
            expected = (reader.seen(sight) + reader.usual)[0]
            assert subject.outputs == pytest.approx(expected.tolist(), abs=0.1)
            assert subject.visible["spot"] == pytest.approx(
                sight.visible[0, 1].sigmoid().item(), abs=0.02
            )
    assert np.mean(right) > 0.9 and np.median(overlaps) > 0.5
