"""From PyTorch modules to the files that `hunch convert` reads. PyTorch is imported when needed."""

from __future__ import annotations

import copy
import csv
import itertools
import json
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from torch import Tensor, nn

OPSET = 20  # The first with a Gelu operator.
CHECKED_IMAGES = 8
FILES = ("check.csv", "val.csv", "train.csv", "backbone.onnx", "head.onnx", "model.yaml")
HEADING = "# Written by hunch.export, which replaces this file and those beside it."

Batch = Sequence[Any]
Row = dict[str, Any]


def export(
    backbone: nn.Module,
    head: nn.Module,
    loader: Iterable[Batch],
    folder: str | os.PathLike[str],
    *,
    questions: Sequence[Mapping[str, Any]],
    image: Mapping[str, Any],
    head_input: str,
    labels: Sequence[str] | None = None,
    train_loader: Iterable[Batch] | None = None,
    **manifest: Any,
) -> Path:
    """Writes a model's ONNX files, manifest and tables to `folder`, and gives the manifest's path.

    `backbone` takes images to a logit or a grade for each concept, and `head` takes concepts to the
    label. Neither is changed. `loader` gives held-out cases, without augmentation, in batches of
    (images, concepts, labels, paths). They become val.csv, and those of `train_loader` train.csv.
    The backbone's outputs for the first few go to check.csv, which `convert` must reproduce from
    the image files. The other arguments are the manifest's keys.
    """
    folder = Path(folder)
    _check_replaceable(folder)
    keys = {"backbone": "backbone.onnx", "head": "head.onnx", "head_input": head_input}
    fields = {**keys, "check": "check.csv", "image": image, "labels": labels, **manifest}
    text = _manifest_text(fields, questions)

    layout = _Layout(folder.resolve(), [c for q in questions for c in _concepts_of(q)], labels)
    batches = iter(loader)
    opening = list(itertools.islice(batches, 1))
    tables = {"val.csv": layout.cases(itertools.chain(opening, batches))}
    images, _, _, paths = opening[0]
    if train_loader is not None:
        tables["train.csv"] = layout.cases(train_loader)
    tables["check.csv"] = layout.outputs(backbone, images, paths)

    # The manifest marks the folder as an export's, and an interrupted one must not convert.
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "head.onnx").unlink(missing_ok=True)
    (folder / "model.yaml").write_text(text, "utf-8")
    for name, rows in tables.items():
        write_rows(folder / name, rows)
    write_onnx(backbone, images.shape[1:], folder / "backbone.onnx", "image", "concepts")
    write_onnx(head, (len(layout.concepts),), folder / "head.onnx", "concepts", "label")
    return folder / "model.yaml"


def _check_replaceable(folder: Path) -> None:
    taken = [folder / name for name in FILES if (folder / name).exists()]
    manifest = folder / "model.yaml"
    if taken and not (manifest in taken and HEADING.encode() in manifest.read_bytes()):
        raise FileExistsError(f"{taken[0]} is not from an export; choose another folder")


def write_onnx(module: nn.Module, shape: Sequence[int], path: Path, source: str, sink: str) -> None:
    """`shape` is that of one case. `source` and `sink` name the graph's input and output."""
    import torch

    torch.onnx.export(
        _for_inference(module),
        (torch.zeros(1, *shape),),
        path,
        input_names=[source],
        output_names=[sink],
        opset_version=OPSET,
        external_data=False,
        verbose=False,
    )


def write_rows(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


@dataclass(frozen=True)
class _Layout:
    """How batches become the rows of a table in `folder`."""

    folder: Path
    concepts: list[str]
    labels: Sequence[str] | None

    def cases(self, batches: Iterable[Batch]) -> list[Row]:
        rows = []
        for batch in batches:
            if len(batch) != 4:
                raise ValueError("a loader must give batches of (images, concepts, labels, paths)")
            _, concepts, labels, paths = batch
            answers = self._for_each_concept(concepts, "the loader")
            for path, label, values in zip(paths, _matrix(labels).tolist(), answers, strict=True):
                cells = {_text(name): "" if math.isnan(x) else f"{x:g}" for name, x in values}
                rows.append({"image": self._image(path), "label": self._label(label), **cells})
        if not rows:
            raise ValueError("a loader gives no cases")
        return rows

    def outputs(self, backbone: nn.Module, images: Tensor, paths: Sequence[str]) -> list[Row]:
        import torch

        with torch.no_grad():
            outputs = _for_inference(backbone)(images[:CHECKED_IMAGES].cpu().float())
        rows = self._for_each_concept(outputs, "the backbone")
        return [
            {"image": self._image(path)} | {f"raw:{name}": f"{x:.7g}" for name, x in values}
            for path, values in zip(paths, rows, strict=False)
        ]

    def _for_each_concept(self, values: Any, source: str) -> list[list[tuple[str, float]]]:
        matrix = _matrix(values)
        if matrix.shape[1] != len(self.concepts):
            raise ValueError(
                f"the questions have {len(self.concepts)} concepts, "
                f"but {source} gives {matrix.shape[1]}"
            )
        return [list(zip(self.concepts, row, strict=True)) for row in matrix.tolist()]

    def _image(self, path: str | os.PathLike[str]) -> str:
        return _text(os.path.relpath(Path(path).resolve(strict=True), self.folder))

    def _label(self, values: list[float]) -> str:
        if len(values) != 1:
            raise ValueError(f"the loader gives {len(values)} numbers for a label; expected one")
        if self.labels is None:
            return f"{values[0]:.7g}"
        if values[0] not in range(len(self.labels)):
            raise ValueError(f"label {values[0]:g} is not an index into {len(self.labels)} labels")
        return _text(str(self.labels[int(values[0])]))


def _for_inference(module: nn.Module) -> nn.Module:
    import torch

    return copy.deepcopy(module).cpu().float().to(memory_format=torch.contiguous_format).eval()


def _matrix(values: Tensor | Sequence[Tensor]) -> Tensor:
    """A row for each case. Koh et al.'s code has a list, with a tensor for each concept."""
    import torch

    parts = values if isinstance(values, Sequence) else [values]
    if not all(isinstance(part, torch.Tensor) for part in parts):
        raise TypeError("concepts, labels and outputs must be tensors, or lists of them")
    return torch.cat([part.reshape(len(part), -1).cpu().double() for part in parts], dim=1)


def _concepts_of(question: Mapping[str, Any]) -> list[str]:
    options = [o["id"] if isinstance(o, Mapping) else o for o in question.get("options", ())]
    return [f"{question['id']}::{option}" for option in options] or [str(question["id"])]


def _text(cell: str) -> str:
    """Keeps a spreadsheet from taking it for a formula. Hunch drops the apostrophe."""
    return f"'{cell}" if cell.lstrip("'").startswith(("=", "+", "-", "@")) else cell


def _manifest_text(fields: Mapping[str, Any], questions: Sequence[Mapping[str, Any]]) -> str:
    """YAML with a line for each key and each question. The values are JSON, which YAML includes."""

    def flow(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, default=lambda array: array.tolist())

    lines = [f"{key}: {flow(value)}" for key, value in fields.items() if value is not None]
    return "\n".join([HEADING, *lines, "questions:", *(f"  - {flow(q)}" for q in questions), ""])
