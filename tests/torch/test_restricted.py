"""The CheXpert and OAI folders from tables to a tuned policy, on generated images.

A small backbone with random weights stands in for the configured one, at the manifest's own size.
"""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import timm
import torch
from PIL import Image

from models.chexpert.tables import write_tables
from models.recipe import export, run
from models.recipe.config import load_config
from models.recipe.features import Machine
from models.recipe.files import InputError
from models.recipe.manifest import load_manifest
from models.recipe.tables import read_rows, write_rows
from models.recipe.training import Folders

MODELS = Path(__file__).resolve().parents[2] / "models"
CHEXPERT_HEADER = (
    "Path,Sex,Age,Frontal/Lateral,AP/PA,No Finding,Enlarged Cardiomediastinum,Cardiomegaly,"
    "Lung Opacity,Lung Lesion,Edema,Consolidation,Pneumonia,Atelectasis,Pneumothorax,"
    "Pleural Effusion,Pleural Other,Fracture,Support Devices"
)


def draw(path, rng, severity):
    """A grey image whose brightness hints at the severity, from 0 to 1."""
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = rng.normal(80 + 60 * severity + rng.normal(0, 25), 8, (48, 40))
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(path)


def write_chexpert(download, patients):
    """Two views of each patient. Of the findings, only the last three ever occur."""
    rng = np.random.default_rng(0)
    rows = [CHEXPERT_HEADER.split(",")]
    for index in range(2 * patients):
        found = np.append(np.zeros(10, bool), rng.random(3) < 0.25)
        view = f"train/patient{index // 2:05}/study1/view{index % 2 + 1}_frontal.jpg"
        draw(download / view, rng, found.any())
        cells = np.where(found, "1.0", rng.choice(["", "0.0", "-1.0"], 13))
        no_finding = "" if found.any() else "1.0"
        rows.append(
            [f"CheXpert-v1.0-small/{view}", "Female", 60, "Frontal", "AP", no_finding, *cells]
        )
    with (download / "train.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def write_oai(folder, manifest):
    rng = np.random.default_rng(0)
    for split, count in (("train", 32), ("val", 8), ("test", 12)):
        rows = []
        for index in range(count):
            label = index % 4
            draw(folder / f"{split}{index}.png", rng, label / 3)
            row = {"image": f"{split}{index}.png", "label": label}
            for question in manifest.questions:
                grade = label if rng.random() < 0.9 else rng.integers(4)
                cells = np.eye(4, dtype=int)[grade] if question.kind == "one" else [grade]
                row.update(zip(question.concepts, cells, strict=True))
            rows.append(row)
        write_rows(folder / f"{split}.csv", rows)


@pytest.mark.parametrize(
    ("name", "size", "layers", "costs"),
    [
        ("chexpert", 320, [13, 128, 1], 105),
        ("oai-regression", 512, [10, 50, 50, 1], 10),
        ("oai-classes", 512, [40, 50, 50, 4], 10),
    ],
)
def test_a_folder_trains_converts_and_tunes(hunch, tmp_path, name, size, layers, costs):
    config = load_config(MODELS / name / "train.yaml")
    assert timm.get_pretrained_cfg(config.backbone.removeprefix("timm/")).hf_hub_id
    tables, results = tmp_path / "tables", tmp_path / "run"
    if name == "chexpert":
        write_chexpert(tmp_path / "download", 40)
        write_tables(tmp_path / "download", tables)
    else:
        write_oai(tables, load_manifest(config.manifest))
    config = replace(
        config,
        backbone="test_resnet",
        pretrained=False,
        concepts=replace(config.concepts, epochs=60, rate=0.02),
        head=replace(config.head, epochs=60, rate=0.02),
        finetune=replace(config.finetune, epochs=1, first_layer="layer4"),
    )
    machine = Machine(torch.device("cpu"), bf16=False, workers=0)
    training, report = run.train(config, tables, machine, Folders(results, tmp_path), True)
    export.export_head(results, training.manifest, training.network)
    export.export_backbone(results, training.manifest, training.network, training.backbone)
    run.convert(hunch.path, results, name, tables)

    model, tuned = results / f"{name}.hunch", results / "tuned.yaml"
    info = hunch.json("info", model)
    assert info["image"]["resize"] == [size, size] and "Not a medical device" in info["notice"]
    assert [
        len(info["concepts"]),
        *(layer["outputs"] for layer in info["head"]["layers"]),
    ] == layers
    hunch("tune", model, tables / "val.csv", "--policy", MODELS / name / "policy.yaml", "-o", tuned)
    result = hunch.json("eval", model, tables / "test.csv", "--policy", tuned, "--budgets=0,999")
    unaided, answered = result["curve"]
    assert unaided["value"] == pytest.approx(report["test"][result["metric"]], abs=0.1)
    assert answered["spent"] == costs
    if result["metric"] == "rmse":
        assert answered["value"] < unaided["value"]
    else:
        assert answered["value"] >= max(unaided["value"], 0.9)


def test_chexpert_tables_split_by_patient_and_count_only_positive_mentions(tmp_path):
    write_chexpert(tmp_path, 20)
    write_tables(tmp_path, tmp_path / "tables")
    given = {
        Path(row["Path"]).parts[-3:]: row for row in read_rows(tmp_path / "train.csv", []).values()
    }
    patients = []
    for split, count in (("train", 16), ("val", 2), ("test", 2)):
        rows = list(read_rows(tmp_path / f"tables/{split}.csv", []).values())
        patients += {row["patient"] for row in rows}
        assert len(rows) == 2 * count
        for row in rows:
            source = given[Path(row["image"]).parts[-3:]]
            assert (row["fracture"] == "1") == (source["Fracture"] == "1.0")
            assert (row["label"] == "normal") == (source["No Finding"] == "1.0")
    assert len(set(patients)) == len(patients) == 20
    with pytest.raises(InputError, match="would replace"):
        write_tables(tmp_path, tmp_path)
