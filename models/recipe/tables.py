"""Tables of cases, as the tensors that the network is trained towards."""

import csv
import math
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import torch
from hunch._files import write_rows as write_rows
from torch import Tensor

from .files import InputError
from .manifest import Manifest, Question

Row = dict[str, str]


@dataclass(frozen=True)
class Cases:
    rows: list[Row]
    images: list[Path]
    answers: Tensor  # cases x concepts: 0, 1 or a z-scored level; NaN for "cannot tell"
    labels: Tensor  # a label's index, or the value to regress


def read_rows(path: Path, columns: Iterable[str]) -> dict[int, Row]:
    """The rows of a CSV file that has `columns`, by line number."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.reader(file)
            header = [name.strip() for name in next(reader, [])]
            lines = [(reader.line_num, cells) for cells in reader if any(cells)]
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{path}: not CSV in UTF-8: {error}") from error
    for column in columns:
        if header.count(column) != 1:
            raise InputError(f'{path}:1: expected one column "{column}"')
    if not lines:
        raise InputError(f"{path}: the table has no rows")
    for line, cells in lines:
        if len(cells) != len(header):
            raise InputError(f"{path}:{line}: {len(cells)} fields; the header has {len(header)}")
    return {n: dict(zip(header, map(str.strip, cells), strict=True)) for n, cells in lines}


def image_cell(image: Path, folder: Path) -> str:
    """What a table in `folder` calls an image."""
    return os.path.relpath(image.resolve(), folder.resolve())


def load_cases(path: Path, manifest: Manifest, device: torch.device) -> Cases:
    rows = read_rows(path, ["image", "label", *manifest.concepts])
    images, answers, labels = [], [], []
    for line, row in rows.items():
        try:
            images.append(_image(path.parent / row["image"]))
            answers.append([x for question in manifest.questions for x in _answer(question, row)])
            labels.append(_label(manifest, row["label"]))
        except ValueError as error:
            raise InputError(f"{path}:{line}: {error}") from error
    return Cases(
        list(rows.values()),
        images,
        torch.tensor(answers, device=device),
        torch.tensor(labels, device=device),
    )


def _image(path: Path) -> Path:
    if not path.is_file():
        raise ValueError(f'there is no image "{path}"')
    return path


def _answer(question: Question, row: Row) -> list[float]:
    values = [number(row[name], name) if row[name] else math.nan for name in question.concepts]
    if question.kind == "grade":
        return [(values[0] - question.mean) / question.std]
    for name, value in zip(question.concepts, values, strict=True):
        if row[name] and value not in (0, 1):
            raise ValueError(f'{name} is "{row[name]}"; expected 0, 1 or nothing')
    if question.kind == "one" and sum(values) != 1 and not all(map(math.isnan, values)):
        raise ValueError(f"{question.id} needs exactly one true option, or all left empty")
    return values


def _label(manifest: Manifest, text: str) -> float:
    if not manifest.labels:
        return number(text, "label")
    if text not in manifest.labels:
        raise ValueError(f'unknown label "{text}"')
    return manifest.labels.index(text)


def number(text: str, column: str) -> float:
    try:
        if math.isfinite(float(text)):
            return float(text)
    except ValueError:
        pass
    raise ValueError(f'{column} is "{text}"; expected a number')
