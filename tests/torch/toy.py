"""A generated data set with every kind of question, whose images are sometimes misleading."""

import csv

import numpy as np
from PIL import Image

QUESTIONS = """
image: {resize: 32, crop: 32, mean: [0.5, 0.5, 0.5], std: [0.25, 0.25, 0.25]}
questions:
  - {id: tint, kind: any, options: [red, {id: green, text: greenish}]}
  - {id: striped, kind: yes_no}
  - {id: bars, kind: one, options: [no, faint, bold]}
  - {id: blue, kind: grade, levels: [0, 1, 2, 3], mean: 1.5, std: 1.1}
"""
CONCEPTS = ["tint::red", "tint::green", "striped", "bars::no", "bars::faint", "bars::bold", "blue"]
LABELS = {"classes": "labels: [a, b, c, d]\n", "binary": "labels: [no, yes]\n", "regression": ""}
CHOICES = np.array([2, 2, 2, 3, 4])  # red, green, striped, bars, blue
MISLEADING = 0.3  # how often an image shows a random value in place of the true one


def label(task, red, green, striped, bars, blue):
    if task == "classes":
        return "abcd"[2 * red + striped]
    score = red + green + (bars == 2) + blue / 2
    return score if task == "regression" else ("no", "yes")[int(score >= 2)]


def draw(rng, red, green, striped, bars, blue):
    pixels = rng.normal([90 + 70 * red, 90 + 70 * green, 80 + 30 * blue], 4, (32, 32, 3))
    wave = np.where(np.arange(32) % 8 < 4, 1, -1)
    pixels += 30 * striped * wave[:, None, None] + 18 * bars * wave[None, :, None]
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def write_tables(folder, task, sizes=(400, 150, 200)):
    """Writes model.yaml, train.csv, val.csv and test.csv. One answer in twenty is left empty."""
    rng = np.random.default_rng(0)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.yaml").write_text("name: toy\n" + LABELS[task] + QUESTIONS)
    for split, size in zip(("train", "val", "test"), sizes, strict=True):
        rows = [["image", "label", *CONCEPTS]]
        for index in range(size):
            truth = rng.integers(CHOICES)
            shown = np.where(rng.random(5) < MISLEADING, rng.integers(CHOICES), truth)
            draw(rng, *shown).save(folder / f"{split}{index}.png")
            red, green, striped, bars, blue = truth
            answers = [red, green, striped, *np.eye(3, dtype=int)[bars], blue]
            if index % 20 == 0:
                answers[3:6] = ["", "", ""]
            rows.append([f"{split}{index}.png", label(task, *truth), *answers])
        with (folder / f"{split}.csv").open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    return folder


def write_config(folder, name, extra="", schedule="batch: 50, rate: 0.01"):
    path = folder / f"{name}.yaml"
    path.write_text(
        "backbone: test_resnet\npretrained: false\n"
        f"concepts: {{hidden: [32], epochs: 15, {schedule}}}\n"
        "head: {epochs: 15, batch: 50, rate: 0.05}\n" + extra
    )
    return path
