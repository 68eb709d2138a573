"""Times a policy step: against CooP in vectorised NumPy, as models grow, and for the bird model.

    bench/run policy [--model MODEL]

A step is choosing a question and taking its answer. The exit status is 1 if a target is missed.
"""

import argparse
import csv
import json
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import yaml
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from bench.harness import (
    DATA,
    ROOT,
    add_rounds,
    conclude,
    describe_cpu,
    hunch,
    hunch_json,
    print_table,
    reaches,
    take_turns,
)

Floats = NDArray[np.float32]
REFERENCE = DATA / "birds/reference"
COOP_US, SHIPPED_US, GROWTH = 50, 500, 12
STEPS = 5
COOP = {"alpha": 1, "beta": 4, "gamma": 0, "cpu_range": [0, 4], "cis_range": [0, 0.04]}


class NumpyCoop:
    """CooP for a linear head and `any` questions. Those of one size are scored all at once."""

    def __init__(self, weights: Floats, bias: Floats, sizes: list[int]) -> None:
        self.weights, self.bias = weights, bias
        self.columns = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
        self.groups = []
        for size in set(sizes):
            questions = np.flatnonzero(np.array(sizes) == size)
            columns = np.array([self.columns[q] for q in questions])
            answers = (np.arange(2**size)[:, None] >> np.arange(size) & 1).astype(np.float32)
            self.groups.append((questions, columns, answers, weights[columns]))

    def start(self, outputs: Floats) -> None:
        self.inputs = 1 / (1 + np.exp(-outputs))
        p = self.inputs.astype(float).clip(1e-12, 1 - 1e-12)
        entropy = -p * np.log(p) - (1 - p) * np.log1p(-p)
        self.cpu = np.array([entropy[columns].sum() for columns in self.columns])
        self.chances = [
            np.where(answers, p[columns][:, None], 1 - p[columns][:, None]).prod(axis=2)
            for _, columns, answers, _ in self.groups
        ]

    def step(self, truth: Floats) -> int:
        logits = self.inputs @ self.weights + self.bias
        top = logits.argmax()
        logits -= logits[top]
        cis = np.empty(len(self.columns))
        for group, chances in zip(self.groups, self.chances, strict=True):
            questions, columns, answers, rows = group
            after = (answers - self.inputs[columns][:, None]) @ rows
            after += logits
            np.exp(after, out=after)
            cis[questions] = (chances * after[..., top] / after.sum(axis=2)).sum(axis=1)
        cis = np.abs(cis - 1 / np.exp(logits).sum())
        best = int((self.cpu / 4 + 4 * cis / 0.04).argmax())
        self.inputs[self.columns[best]] = truth[self.columns[best]]
        self.cpu[best] = -np.inf
        return best


def reference_head() -> tuple[Floats, Floats]:
    """The weights, as [concepts, labels], and the bias."""
    tensors = onnx.load(REFERENCE / "head.onnx").graph.initializer
    bias, weights = sorted(map(numpy_helper.to_array, tensors), key=np.ndim)
    return np.ascontiguousarray(weights if weights.shape[1] == len(bias) else weights.T), bias


def convert(folder: Path, questions: list[Any], labels_times: int, questions_times: int) -> Path:
    """The reference model, with its labels and its questions repeated."""
    weights, bias = reference_head()
    weights = np.tile(weights, (questions_times, labels_times))
    tensors = {"w": weights, "b": np.tile(bias, labels_times)}
    graph = helper.make_graph(
        [helper.make_node("Gemm", ["x", "w", "b"], ["y"])],
        "head",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, [1, len(weights)])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(array, name) for name, array in tensors.items()],
    )
    opsets = [helper.make_opsetid("", 17)]
    onnx.save(helper.make_model(graph, opset_imports=opsets), folder / "head.onnx")
    manifest = {
        "name": "grown",
        "head": "head.onnx",
        "head_input": "probabilities",
        "labels": [f"label{i}" for i in range(weights.shape[1])],
        "questions": [{**q, "id": f"q{i}"} for i, q in enumerate(questions * questions_times)],
    }
    (folder / "model.yaml").write_text(json.dumps(manifest))
    model = folder / f"{labels_times}-{questions_times}.hunch"
    hunch("convert", folder / "model.yaml", "-o", model)
    return model


def time_hunch(model: Path, runs: int, *flags: object) -> float:
    report = hunch_json("bench", model, "--runs", runs, "--threads", 1, *flags)
    return float(report["policy_step"]["median_us"])


def time_numpy(coop: NumpyCoop, cases: list[tuple[Floats, Floats]]) -> float:
    times = []
    for outputs, truth in cases:
        coop.start(outputs)
        for _ in range(STEPS):
            begun = time.perf_counter()
            coop.step(truth)
            times.append(time.perf_counter() - begun)
    return 1e6 * statistics.median(times)


def read_cases(table: Path) -> list[tuple[Floats, Floats]]:
    with table.open(newline="") as file:
        rows = list(csv.DictReader(file))
    names = [name.removeprefix("raw:") for name in rows[0] if name.startswith("raw:")]
    cells = [[[row[prefix + name] for name in names] for prefix in ("raw:", "")] for row in rows]
    return [(outputs, truth) for outputs, truth in np.array(cells, np.float32)]


def check_numpy(coop: NumpyCoop, ids: list[str], model: Path, table: Path, policy: Path) -> None:
    """A peer that asks other questions would be no peer."""
    trace = table.with_suffix(".jsonl")
    hunch("eval", model, table, "--policy", policy, "--trace", trace)
    for (outputs, truth), line in zip(read_cases(table), trace.open(), strict=True):
        coop.start(outputs)
        if any(ids[coop.step(truth)] != step["question"] for step in json.loads(line)["steps"]):
            sys.exit("NumPy and Hunch ask different questions")


def measure(work: Path, shipped: Path, rounds: int) -> dict[str, float]:
    questions = yaml.safe_load((REFERENCE / "model.yaml").read_text())["questions"]
    policy, table, model = work / "coop.yaml", work / "cases.csv", work / "reference.hunch"
    policy.write_text(json.dumps({"budget": STEPS, "coop": COOP}))
    table.write_text("".join((REFERENCE / "val.csv").read_text().splitlines(keepends=True)[:21]))
    hunch("convert", REFERENCE / "model.yaml", "-o", model)
    coop = NumpyCoop(*reference_head(), [len(q["options"]) for q in questions])
    check_numpy(coop, [q["id"] for q in questions], model, table, policy)
    print(describe_cpu(hunch_json("info", model)["cpu"]))
    flags = ("--policy", policy)
    turns = {
        "CooP": partial(time_hunch, model, 400, *flags),
        "CooP in NumPy": partial(time_numpy, coop, read_cases(table)),
        "CooP, 10x the labels": partial(time_hunch, convert(work, questions, 10, 1), 40, *flags),
        "CooP, 10x the questions": partial(time_hunch, convert(work, questions, 1, 10), 40, *flags),
        "The bird model's default": partial(time_hunch, shipped, 10),
    }
    return take_turns(turns, rounds)


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run policy", description="Times a policy step.")
    birds = ROOT / "models/birds/birds.hunch"
    parser.add_argument("--model", type=Path, default=birds, help="with its policy.yaml beside it")
    add_rounds(parser, 5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        times = measure(Path(work), args.model, args.rounds)
    coop = times["CooP"]
    rows = [(name, f"{us:.0f}", f"{us / coop:.1f}") for name, us in times.items()]
    print_table(("Step", "µs", "Times CooP's"), rows)
    most = {
        "CooP": COOP_US,
        "CooP, 10x the labels": GROWTH * coop,
        "CooP, 10x the questions": GROWTH * coop,
        "The bird model's default": SHIPPED_US,
    }
    slow = [name for name, us in most.items() if not reaches(us / times[name], 1)]
    return conclude([f"{name} takes over {most[name]:.0f} µs" for name in slow])


if __name__ == "__main__":
    sys.exit(main())
