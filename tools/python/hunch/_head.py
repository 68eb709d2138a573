"""A head as arrays, written as the ONNX file and the manifest that `convert` reads."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from hunch._files import yaml_text

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

HeadInput = Literal["probabilities", "logits", "values", "logits_and_answers"]


@dataclass(frozen=True)
class Head:
    """A model with no backbone, for cases that bring their concept outputs."""

    layers: Sequence[tuple[ArrayLike, ArrayLike]]
    """Weights [outputs, inputs] and a bias, as in PyTorch. A ReLU lies between layers."""
    head_input: HeadInput
    """What it was trained on."""
    _: KW_ONLY
    questions: Sequence[str | Mapping[str, Any]] | None = None
    """As in a manifest, or the concepts' names: "wing::black" and "wing::blue" are one question.

    By default each concept is a question, whose id is its number.
    """
    labels: Sequence[str] | None = None
    """By default their numbers. Empty for regression."""
    multilabel: bool = False


def _questions(given: Sequence[str | Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    def group(item: str | Mapping[str, Any]) -> object:
        return item.partition("::")[0] if isinstance(item, str) and "::" in item else object()

    questions: list[Mapping[str, Any]] = []
    for name, (first, *rest) in ((k, list(v)) for k, v in itertools.groupby(given, group)):
        if isinstance(name, str):
            options = [str(each).partition("::")[2] for each in (first, *rest)]
            questions.append({"id": name, "kind": "any", "options": options})
        else:
            questions.append({"id": first, "kind": "yes_no"} if isinstance(first, str) else first)
    return questions


def _message(*fields: tuple[int, int | str | bytes]) -> bytes:
    """Numbered fields of onnx.proto. The package onnx would be a large thing to need for this."""

    def varint(n: int) -> bytes:
        return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + varint(n >> 7)

    def field(number: int, value: int | str | bytes) -> bytes:
        if isinstance(value, int):
            return varint(number << 3) + varint(value)
        data = value.encode() if isinstance(value, str) else value
        return varint(number << 3 | 2) + varint(len(data)) + data

    return b"".join(field(*each) for each in fields)


def _onnx(layers: Sequence[tuple[Any, Any]]) -> bytes:
    float32 = 1

    def node(op: str, output: str, *inputs: str) -> tuple[int, bytes]:
        return 1, _message(*((1, name) for name in inputs), (2, output), (4, op))

    def constant(name: str, array: Any) -> tuple[int, bytes]:
        shape = ((1, length) for length in array.shape)
        return 5, _message(*shape, (2, float32), (8, name), (9, array.tobytes()))

    def port(name: str, width: int) -> bytes:
        shape = _message(*((1, _message((1, length))) for length in (1, width)))
        return _message((1, name), (2, _message((1, _message((1, float32), (2, shape))))))

    parts = []
    for i, (weights, bias) in enumerate(layers):
        parts += [node("Relu", f"x{i}", f"y{i - 1}")] if i else []
        parts += [node("Gemm", f"y{i}", f"x{i}", f"w{i}", f"b{i}")]
        parts += [constant(f"w{i}", weights.T), constant(f"b{i}", bias)]
    source, sink = (
        port("x0", layers[0][0].shape[1]),
        port(f"y{len(layers) - 1}", len(layers[-1][1])),
    )
    graph = _message(*parts, (2, "head"), (11, source), (12, sink))
    return _message((1, 8), (7, graph), (8, _message((2, 17))))  # IR version 8, and opset 17.


def write_head(head: Head, name: str, folder: Path) -> Path:
    import numpy as np

    if not head.layers or any(not isinstance(x, tuple | list) or len(x) != 2 for x in head.layers):
        raise TypeError("a head's layers are a list of pairs: [(weights, bias)]")
    layers = [(np.asarray(w, "<f4"), np.asarray(b, "<f4")) for w, b in head.layers]
    for weights, bias in layers:
        if weights.ndim != 2 or bias.shape != weights.shape[:1]:
            raise ValueError(
                f"weights of {weights.shape} with a bias of {bias.shape}; "
                "expected (outputs, inputs) and (outputs,)"
            )
    concepts = layers[0][0].shape[1] // (3 if head.head_input == "logits_and_answers" else 1)
    questions = list(map(str, range(concepts))) if head.questions is None else head.questions
    labels = range(max(len(layers[-1][1]), 2)) if head.labels is None else head.labels
    fields = {
        "name": name,
        "head": "head.onnx",
        "head_input": head.head_input,
        "multilabel": head.multilabel,
        "labels": list(map(str, labels)) or None,
        "questions": _questions(questions),
    }
    (folder / "head.onnx").write_bytes(_onnx(layers))
    (folder / "model.yaml").write_text(yaml_text(fields), "utf-8")
    return folder / "model.yaml"
