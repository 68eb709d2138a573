"""Tables and YAML files, written for the commands to read."""

import csv
import json
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def write_rows(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def text(cell: str) -> str:
    """Keeps a spreadsheet from taking it for a formula. Hunch drops the apostrophe."""
    return f"'{cell}" if cell.lstrip("'").startswith(("=", "+", "-", "@")) else cell


def _number(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.9g}"


@dataclass(frozen=True)
class Layout:
    """How one case's numbers become the cells of a table. `source` names them in an error."""

    concepts: Sequence[str]
    labels: Sequence[str] | None
    multilabel: bool

    def each_concept(self, values: Sequence[float], source: str, prefix: str = "") -> Row:
        if len(values) != len(self.concepts):
            count = len(self.concepts)
            raise ValueError(
                f"the questions have {count} concepts, but {source} gives {len(values)}"
            )
        return {text(prefix + c): _number(x) for c, x in zip(self.concepts, values, strict=True)}

    def label(self, values: Sequence[Any], source: str) -> Row:
        if self.labels and len(values) == len(self.labels) and self.multilabel:
            return {f"label:{n}": _number(x) for n, x in zip(self.labels, values, strict=True)}
        if len(values) != 1 or self.multilabel:
            expected = "one for each label" if self.multilabel else "one, or multilabel=True"
            raise ValueError(
                f"{source} gives {len(values)} numbers for a label; expected {expected}"
            )
        (value,) = values
        if isinstance(value, str):
            return {"label": text(value)}
        if not self.labels:
            return {"label": _number(value)}
        if value not in range(len(self.labels)):
            raise ValueError(f"label {value:g} is not an index into {len(self.labels)} labels")
        return {"label": text(str(self.labels[int(value)]))}


def image_cell(path: str | os.PathLike[str], folder: Path) -> Row:
    return {"image": text(os.path.relpath(Path(path).resolve(strict=True), folder.resolve()))}


def concepts_of(questions: Sequence[Mapping[str, Any]]) -> list[str]:
    def own(question: Mapping[str, Any]) -> list[str]:
        options = [o["id"] if isinstance(o, Mapping) else o for o in question.get("options", ())]
        return [f"{question['id']}::{option}" for option in options] or [str(question["id"])]

    return [concept for question in questions for concept in own(question)]


def yaml_text(fields: Mapping[str, Any]) -> str:
    """A line for each key and each question. The values are JSON, which YAML includes."""

    def plain(value: Any) -> Any:
        return os.fspath(value) if isinstance(value, os.PathLike) else value.tolist()

    def flow(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, default=plain)

    def entry(key: str, value: Any) -> str:
        each = "".join(f"\n  - {flow(q)}" for q in value) if key == "questions" else ""
        return f"{key}:{each or ' ' + flow(value)}\n"

    return "".join(entry(key, value) for key, value in fields.items() if value is not None)
