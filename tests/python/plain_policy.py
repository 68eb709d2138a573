"""The policy's definitions in plain NumPy, and small models whose concept outputs are known."""

import csv
import itertools
import json
import math

import numpy as np
import tiny
from PIL import Image

GRADE = {"kind": "grade", "levels": [0, 1, 2, 4], "mean": 1.2, "std": 0.9}
EVERY_KIND = [
    {"id": "effusion", "kind": "yes_no"},
    {"id": "color", "kind": "any", "options": ["black", "white", "pale_grey"]},
    {"id": "size", "kind": "one", "options": ["s", "m", "l"]},
    {"id": "narrowing", **GRADE},
]
ONLY_GRADES = [{"id": name, **GRADE} for name in ("medial", "lateral", "spurs")]


def options(question):
    if question["kind"] == "yes_no":
        return ["no", "yes"]
    return [str(option) for option in question.get("options") or question["levels"]]


def concepts(question):
    if "options" in question:
        return [f"{question['id']}::{option}" for option in question["options"]]
    return [question["id"]]


def answers(question):
    """Every answer that a question can have, as a list of options."""
    ids = options(question)
    sizes = range(len(ids) + 1) if question["kind"] == "any" else [1]
    return [list(chosen) for size in sizes for chosen in itertools.combinations(ids, size)]


def truths(question, answer):
    """The value of each of the question's concepts, as a table has it."""
    if question["kind"] == "grade":
        return np.array([float(answer[0])])
    return np.array([float(option in answer) for option in question.get("options", ["yes"])])


def softmax(logits):
    weights = np.exp(logits - logits.max())
    return weights / weights.sum()


class Plain:
    """A random model, converted into `folder`, and what it should give for its one image.

    `given` is always a dict from question ids to lists of options, or to None for cannot tell.
    """

    def __init__(
        self,
        hunch,
        folder,
        *,
        task="classes",
        head_input="probabilities",
        hidden=0,
        fit=False,
        seed=0,
    ):
        self.rng = np.random.default_rng(seed)
        self.task, self.head_input = task, head_input
        questions = ONLY_GRADES if head_input == "values" else EVERY_KIND
        self.questions = {question["id"]: question for question in questions}
        self.concepts = [name for question in questions for name in concepts(question)]
        self.labels = {"classes": list("ABCDEF"), "binary": ["normal", "abnormal"]}.get(task, [])
        widths = [len(self.concepts), *[hidden] * bool(hidden), 6 if task == "classes" else 1]
        self.layers = [
            (self.normal(m, n) * 0.7, self.normal(n) * 0.3) for m, n in itertools.pairwise(widths)
        ]
        self.outputs = self.normal(len(self.concepts))
        self.path, self.image = folder / "model.hunch", folder / "image.png"
        Image.new("RGB", (8, 8), "teal").save(self.image)
        flags = ["--fit", self.write_table(folder / "fit.csv")] if fit else []
        hunch("convert", self.write_manifest(folder), "-o", self.path, "--precision=fp32", *flags)
        self.fit = self.read_fit()

    def normal(self, *shape):
        return self.rng.normal(size=shape).astype(np.float32)

    def write_manifest(self, folder):
        net = tiny.Net([1, 3, 8, 8])
        pooled = net.Flatten(net.GlobalAveragePool(net.input))
        ignore_image = np.zeros((3, len(self.concepts)))
        net.save(folder / "backbone.onnx", net.Gemm(pooled, ignore_image, self.outputs))
        tiny.write_head(folder / "head.onnx", [(weights.T, bias) for weights, bias in self.layers])
        return tiny.write_manifest(
            folder,
            backbone="backbone.onnx",
            head_input=self.head_input,
            image={"resize": 8, "crop": 8},
            questions=list(self.questions.values()),
            labels=self.labels or None,
        )

    def random_answer(self, question):
        every = answers(self.questions[question])
        return every[self.rng.integers(len(every))]

    def write_table(self, path):
        """Cases with noisy outputs, whose labels mostly follow the head."""
        with path.open("w", newline="") as file:
            table = csv.writer(file)
            table.writerow(["id", "label", *self.concepts, *(f"raw:{c}" for c in self.concepts)])
            for i in range(200):
                true = np.concatenate(
                    [truths(q, self.random_answer(name)) for name, q in self.questions.items()]
                )
                raw = 2 * true - 1 + 1.5 * self.normal(len(true))
                logits = self.run(true if self.head_input == "probabilities" else raw)
                label = (
                    self.rng.choice(self.labels, p=softmax(2 * logits))
                    if self.labels
                    else logits[0]
                )
                table.writerow([i, label, *true.astype(int), *raw])
        return path

    def read_fit(self):
        """The fitted statistics, from the model file read as safetensors."""
        data = self.path.read_bytes()
        start = 8 + int.from_bytes(data[:8], "little")
        return {
            name.removeprefix("fit."): np.frombuffer(
                data[start:][slice(*entry["data_offsets"])], np.float32
            ).astype(float)
            for name, entry in json.loads(data[8:start]).items()
            if name.startswith("fit.")
        }

    def columns(self, question):
        return [self.concepts.index(name) for name in concepts(self.questions[question])]

    def p(self, question):
        """The uncalibrated probabilities, or a grade's z-scored value."""
        outputs = self.outputs[self.columns(question)].astype(float)
        kind = self.questions[question]["kind"]
        return {"grade": outputs, "one": softmax(outputs)}.get(kind, 1 / (1 + np.exp(-outputs)))

    def chances(self, question):
        """The chance of each of answers(question)."""
        q, p = self.questions[question], self.p(question)
        if q["kind"] == "grade":
            z = (np.array(q["levels"]) - q["mean"]) / q["std"]
            spread = np.diff(z).mean() / 2
            if self.fit:
                spread = self.fit["grade_spread"][self.columns(question)[0]]
            below = [
                (1 + math.erf((edge - p[0]) / spread / 2**0.5)) / 2 for edge in (z[1:] + z[:-1]) / 2
            ]
            return np.diff([0, *below, 1])
        if self.fit:
            p = np.interp(p, self.fit["isotonic_in"], self.fit["isotonic_out"])
        if q["kind"] == "one":
            return p / p.sum()
        return np.array([np.where(truths(q, answer), p, 1 - p).prod() for answer in answers(q)])

    def inputs(self, given):
        inputs = self.outputs.astype(float)
        for name, q in self.questions.items():
            at, answer = self.columns(name), given.get(name)
            if answer is None:
                inputs[at] = self.p(name) if self.head_input == "probabilities" else inputs[at]
            elif q["kind"] == "grade":
                inputs[at] = (truths(q, answer) - q["mean"]) / q["std"]
            elif self.head_input == "logits":
                inputs[at] = np.where(
                    truths(q, answer), self.fit["true_input"][at], self.fit["false_input"][at]
                )
            else:
                inputs[at] = truths(q, answer)
        return inputs

    def run(self, inputs):
        """A logit a label, or the value."""
        for weights, bias in self.layers[:-1]:
            inputs = np.maximum(inputs @ weights + bias, 0)
        outputs = inputs @ self.layers[-1][0] + self.layers[-1][1]
        return np.array([0, outputs[0]]) if self.task == "binary" else outputs

    def confidences(self, given, temperature=1):
        outputs = self.run(self.inputs(given))
        return softmax(outputs / temperature) if self.labels else outputs

    def prediction(self, given):
        shown = self.confidences(given, self.fit.get("temperature", 1))
        if not self.labels:
            return {"label": shown[0], "probability": None}
        return {"label": self.labels[shown.argmax()], "probability": shown.max()}

    def cpu(self, question):
        return -sum(chance * math.log(chance) for chance in self.chances(question) if chance > 0)

    def cis(self, question, given, form):
        now = self.confidences(given)
        k = now.argmax()
        after = [
            self.confidences({**given, question: answer})[k]
            for answer in answers(self.questions[question])
        ]
        changes = np.array(after) - now[k]
        return abs(self.chances(question) @ (changes if form == "paper" else np.abs(changes)))
