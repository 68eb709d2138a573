"""From PyTorch modules to the files that `hunch convert` reads. PyTorch is imported when needed."""

from __future__ import annotations

import copy
import itertools
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hunch._files import Layout, Row, concepts_of, image_cell, write_rows, yaml_text

if TYPE_CHECKING:
    from torch import Tensor, nn

OPSET = 20  # The first with a Gelu operator.
CHECKED_IMAGES = 8
FILES = ("check.csv", "val.csv", "train.csv", "backbone.onnx", "head.onnx", "model.yaml")
HEADING = "# Written by hunch.export, which replaces this file and those beside it."

Batch = Sequence[Any]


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
    check_replaceable(folder, FILES)
    keys = {"backbone": "backbone.onnx", "head": "head.onnx", "head_input": head_input}
    fields = {**keys, "check": "check.csv", "image": image, "labels": labels, **manifest}
    text = f"{HEADING}\n{yaml_text(fields | {'questions': questions})}"

    layout = Layout(concepts_of(questions), labels, bool(manifest.get("multilabel")))
    batches = iter(loader)
    opening = list(itertools.islice(batches, 1))
    tables = {"val.csv": _cases(layout, folder, itertools.chain(opening, batches))}
    images, _, _, paths = opening[0]
    if train_loader is not None:
        tables["train.csv"] = _cases(layout, folder, train_loader)
    tables["check.csv"] = [
        image_cell(path, folder) | layout.each_concept(values, "the backbone", "raw:")
        for path, values in zip(paths, _outputs(backbone, images[:CHECKED_IMAGES]), strict=False)
    ]

    # The manifest marks the folder as an export's, and an interrupted one must not convert.
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "head.onnx").unlink(missing_ok=True)
    (folder / "model.yaml").write_text(text, "utf-8")
    for name, rows in tables.items():
        write_rows(folder / name, rows)
    write_onnx(backbone, images.shape[1:], folder / "backbone.onnx", "image", "concepts")
    write_onnx(head, (len(layout.concepts),), folder / "head.onnx", "concepts", "label")
    return folder / "model.yaml"


def check_replaceable(folder: Path, names: Iterable[str]) -> None:
    taken = [folder / name for name in names if (folder / name).exists()]
    manifest = folder / "model.yaml"
    if taken and not (manifest.exists() and HEADING.encode() in manifest.read_bytes()):
        raise FileExistsError(f"{taken[0]} is not from an export; choose another folder")


def write_onnx(
    module: nn.Module, shape: Sequence[int], path: Path, source: str, *sinks: str
) -> None:
    """`shape` is that of one case. `source` and `sinks` name the graph's input and outputs."""
    import torch

    torch.onnx.export(
        _for_inference(module),
        (torch.zeros(1, *shape),),
        path,
        input_names=[source],
        output_names=list(sinks),
        opset_version=OPSET,
        external_data=False,
        verbose=False,
    )


def _cases(layout: Layout, folder: Path, batches: Iterable[Batch]) -> list[Row]:
    rows = []
    for batch in batches:
        if len(batch) != 4:
            raise ValueError("a loader must give batches of (images, concepts, labels, paths)")
        _, concepts, labels, paths = batch
        rows += [
            image_cell(path, folder)
            | layout.label(label, "the loader")
            | layout.each_concept(answers, "the loader")
            for path, label, answers in zip(paths, _matrix(labels), _matrix(concepts), strict=True)
        ]
    if not rows:
        raise ValueError("a loader gives no cases")
    return rows


def _outputs(backbone: nn.Module, images: Tensor) -> list[list[float]]:
    import torch

    with torch.no_grad():
        return _matrix(_for_inference(backbone)(images.cpu().float()))


def _for_inference(module: nn.Module) -> nn.Module:
    import torch

    return copy.deepcopy(module).cpu().float().to(memory_format=torch.contiguous_format).eval()


def _matrix(values: Tensor | Sequence[Tensor]) -> list[list[float]]:
    """A row for each case. Koh et al.'s code has a list, with a tensor for each concept."""
    import torch

    parts = values if isinstance(values, Sequence) else [values]
    if not all(isinstance(part, torch.Tensor) for part in parts):
        raise TypeError("concepts, labels and outputs must be tensors, or lists of them")
    return torch.cat([part.reshape(len(part), -1).cpu().double() for part in parts], dim=1).tolist()
