"""A small head-only model with labelled cases, and the same model in plain NumPy."""

import csv
import json
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.special import expit, softmax
from tiny import write_head, write_manifest

GRADE = {"kind": "grade", "levels": [0, 1, 2, 3], "mean": 1.25, "std": 0.8}
MIXED = [
    {"id": "crest", "kind": "yes_no"},
    {"id": "wing", "kind": "any", "options": ["brown", "grey", "black"]},
    {"id": "size", "kind": "one", "options": ["small", "medium", "large"]},
    {"id": "wear", **GRADE},
    {"id": "ring", "kind": "yes_no"},
]
GRADES = [{"id": f"grade{i}", **GRADE} for i in range(4)]


def concepts_of(question):
    options = question.get("options")
    return [f"{question['id']}::{o}" for o in options] if options else [question["id"]]


def write_rows(path, rows, **dialect):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def read_rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def values_of(result):
    return np.array([point["value"] for point in result["curve"]])


@dataclass
class Study:
    """Writes head.onnx, model.yaml and cases.csv into `folder`."""

    folder: Path
    task: str = "classes"
    head_input: str = "probabilities"
    hidden: int = 0
    cases: int = 300
    seed: int = 0
    manifest: dict = field(default_factory=dict)

    def __post_init__(self):
        rng = np.random.default_rng(self.seed)
        self.questions = GRADES if self.head_input == "values" else MIXED
        self.concepts = [c for q in self.questions for c in concepts_of(q)]
        self.columns = [[self.concepts.index(c) for c in concepts_of(q)] for q in self.questions]
        self.is_grade = np.array(
            [q["kind"] == "grade" for q in self.questions for _ in concepts_of(q)]
        )
        self.labels = {
            "classes": ["crow", "rook", "jay", "raven"],
            "binary": ["normal", "abnormal"],
            "regression": [],
        }[self.task]
        self.draw_head(rng)
        self.draw_cases(rng)
        self.table = write_rows(self.folder / "cases.csv", self.rows())
        self.model = self.folder / "model.hunch"
        write_head(self.folder / "head.onnx", [(weights.T, bias) for weights, bias in self.layers])
        fields = {"head_input": self.head_input, "labels": self.labels or None, **self.manifest}
        write_manifest(self.folder, questions=self.questions, **fields)

    def draw_head(self, rng):
        outputs = len(self.labels) if self.task == "classes" else 1
        sizes = [len(self.concepts), *([self.hidden] if self.hidden else []), outputs]
        self.layers = [
            (rng.normal(size=(a, b)).astype("f4"), rng.normal(0, 0.1, b).astype("f4"))
            for a, b in pairwise(sizes)
        ]

    def draw_cases(self, rng):
        """`truth` has NaN for "cannot tell". The labels follow the true concepts, with noise."""
        truth = rng.integers(0, 2, (self.cases, len(self.concepts))).astype(float)
        for question, columns in zip(self.questions, self.columns, strict=True):
            if question["kind"] == "one":
                truth[:, columns] = np.eye(3)[rng.integers(0, 3, self.cases)]
            elif question["kind"] == "grade":
                truth[:, columns] = rng.integers(0, 4, (self.cases, 1))
        z = (truth - GRADE["mean"]) / GRADE["std"]
        noise = rng.normal(size=truth.shape)
        self.raw = np.where(self.is_grade, z + 0.6 * noise, 3 * truth - 1.5 + 2 * noise).round(2)
        ideal = 3 * truth - 1.5 if self.head_input == "logits" else truth
        ideal = np.where(self.is_grade, z, ideal)
        weights, bias = self.layers[-1]  # Centred, so that every label occurs.
        self.layers[-1] = (weights, (bias - np.median(self.head(ideal), axis=0)).astype("f4"))
        target = self.head(ideal) + 0.3 * rng.normal(size=(self.cases, 1))
        self.y = target[:, 0].round(3) if not self.labels else self.logits(target).argmax(axis=1)
        for columns in self.columns:
            truth[np.ix_(rng.random(self.cases) < 0.1, columns)] = np.nan
        self.truth = truth

    def rows(self):
        rows = [["id", "label", *self.concepts, *(f"raw:{c}" for c in self.concepts)]]
        for i, y in enumerate(self.y):
            answers = ["" if np.isnan(value) else f"{value:g}" for value in self.truth[i]]
            label = self.labels[y] if self.labels else str(y)
            rows.append([f"case{i}", label, *answers, *map(str, self.raw[i])])
        return rows

    def convert(self, hunch, *flags, **options):
        return hunch("convert", self.folder / "model.yaml", "-o", self.model, *flags, **options)

    def policy(self, name="policy", **settings):
        path = self.folder / f"{name}.yaml"
        path.write_text(json.dumps(settings))
        return path

    def head(self, inputs):
        for i, (weights, bias) in enumerate(self.layers):
            inputs = (np.maximum(inputs, 0) if i else inputs) @ weights + bias
        return inputs

    def logits(self, outputs):
        return np.hstack([0 * outputs, outputs]) if self.task == "binary" else outputs

    def probabilities(self):
        raw = self.raw.astype("f4").astype("f8")  # As the command holds them.
        p = expit(raw)
        for question, columns in zip(self.questions, self.columns, strict=True):
            if question["kind"] == "one":
                p[:, columns] = softmax(raw[:, columns], axis=1)
        return p

    def median_logits(self, truth):
        pairs = zip(self.raw.T, self.truth.T, strict=True)
        return np.array([np.median(raw[known == truth]) for raw, known in pairs])

    def outputs(self, asked=()):
        """The head's outputs for every case, once the questions with these indices are answered."""
        predicted, answered = self.probabilities(), self.truth
        if self.head_input == "logits":
            predicted = self.raw
            answered = np.where(self.truth == 1, self.median_logits(1), self.median_logits(0))
        predicted = np.where(self.is_grade, self.raw, predicted)
        answered = np.where(self.is_grade, (self.truth - GRADE["mean"]) / GRADE["std"], answered)
        known = np.zeros(len(self.concepts), bool)
        known[[c for q in asked for c in self.columns[q]]] = True
        return self.head(np.where(known & ~np.isnan(self.truth), answered, predicted))
