"""The recipe for radiographs, on made-up films that are dark above and may have a bright spot."""

import json
import sys

import numpy as np
import pytest
import torch
from PIL import Image, ImageOps
from sklearn.metrics import roc_auc_score

from models.film import __main__ as film
from models.film import readers
from models.recipe.tables import write_rows

SIDE, SPOT = 96, 28


def write_films(folder, name, count, rng):
    """Gives each film's row, and the box of its spot."""
    rows, boxes = [], []
    for i in range(count):
        pixels = np.linspace(30, 150, SIDE)[:, None] + rng.normal(0, 3, (SIDE, SIDE))
        corner, image = rng.integers(4, SIDE - SPOT - 4, 2), f"{name}{i}.png"
        if i % 2:
            pixels[corner[1] :, corner[0] :][:SPOT, :SPOT] = 255
            sides = np.concatenate([corner, corner + SPOT]) / SIDE
            box = dict(zip(("left", "top", "right", "bottom"), sides, strict=True))
            boxes.append({"image": image, "finding": "spot"} | box)
        Image.fromarray(np.uint8(pixels)).save(folder / image)
        rows.append({"image": image, "label": ["normal", "abnormal"][i % 2], "spot": i % 2})
    write_rows(folder / f"{name}.csv", rows)
    return rows, boxes


@pytest.fixture(scope="module")
def model(hunch, tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("film"), np.random.default_rng(0)
    write_rows(folder / "boxes.csv", write_films(folder, "train", 96, rng)[1])
    write_films(folder, "panel", 40, rng)
    for i in range(8):
        blotches = Image.fromarray(rng.integers(0, 255, (4, 4, 3), np.uint8))
        blotches.resize((SIDE, SIDE)).save(folder / f"photo{i}.jpg")
    manifest = {
        "image": {"resize": [SIDE, SIDE], "mean": [0.5] * 3, "std": [0.25] * 3},
        "labels": ["normal", "abnormal"],
        "questions": [{"id": "spot", "kind": "yes_no"}],
    }
    config = {"backbone": "test_vit", "pretrained": False, "epochs": 12, "batch": 16, "rate": 0.01}
    (folder / "model.yaml").write_text(json.dumps(manifest))
    (folder / "train.yaml").write_text(json.dumps(config | {"wrong_pictures": 96}))
    flags = "--boxes boxes.csv --majority panel.csv --readers panel.csv --photos . -o run"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(sys, "argv", ["film", "train.yaml", "train.csv", *flags.split()])
        film.main()
    run = folder / "run"
    hunch("convert", run / "model.yaml", "-o", run / "film.hunch", "--precision=fp32")
    return run / "film.hunch"


def test_new_films_are_read_and_their_spots_found(hunch, model, tmp_path):
    rows, boxes = write_films(tmp_path, "test", 20, np.random.default_rng(1))
    results = hunch.json_lines("predict", model, *(tmp_path / row["image"] for row in rows))
    seen = [result["concepts"]["spot"] for result in results]
    assert roc_auc_score([row["spot"] for row in rows], seen) > 0.95
    peaks = np.array([result["where"]["spot"] for result in results[1::2]]) / SIDE
    inside = [
        box["left"] <= x <= box["right"] and box["top"] <= y <= box["bottom"]
        for (x, y), box in zip(peaks, boxes, strict=True)
    ]
    assert np.mean(inside) >= 0.8


@pytest.mark.parametrize("spoil", [ImageOps.invert, ImageOps.flip])
def test_a_spoilt_film_is_refused(hunch, model, tmp_path, spoil):
    spoil(Image.open(model.parents[1] / "panel0.png")).save(tmp_path / "wrong.png")
    assert "--force" in hunch("predict", model, tmp_path / "wrong.png", status=1).stderr


def test_no_finding_counts_towards_normal_whatever_the_cases_say():
    torch.manual_seed(0)
    answers = (torch.rand(200, 2) < 0.5).float()
    head = readers.fit_head(4 * answers - 2, answers[:, 0] * (1 - answers[:, 1]), answers, 2)
    assert (head.weight.view(2, 3).sign() == torch.tensor([1, -1, 1])).all()
