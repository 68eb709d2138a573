"""What training needs from a manifest: the questions, the labels and the preprocessing."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from .files import InputError, parse, read_yaml
from .images import Preprocessing


@dataclass(frozen=True)
class Question:
    id: str
    kind: Literal["yes_no", "any", "one", "grade"]
    options: tuple[str, ...] = ()
    mean: float = 0.0  # a grade's output is (level - mean) / std
    std: float = 1.0

    def __post_init__(self) -> None:
        if (self.kind in ("any", "one")) != bool(self.options):
            raise ValueError("kinds any and one need options, and the other kinds take none")
        if not self.std > 0:
            raise ValueError("std must be positive")

    @property
    def concepts(self) -> list[str]:
        return [f"{self.id}::{option}" for option in self.options] or [self.id]


@dataclass(frozen=True)
class Manifest:
    document: dict[str, Any]  # as written, for the copy that goes with the exported graphs
    name: str
    image: Preprocessing
    questions: tuple[Question, ...]
    labels: tuple[str, ...]  # empty for regression

    @property
    def concepts(self) -> list[str]:
        return [concept for question in self.questions for concept in question.concepts]

    @property
    def head_outputs(self) -> int:
        """A logit a label; or one value, which for two labels is the logit of the second."""
        return len(self.labels) if len(self.labels) > 2 else 1


def load_manifest(path: Path) -> Manifest:
    """Leaves the keys that training does not use for `hunch convert` to check."""
    document = read_yaml(path)
    for key in ("image", "questions"):
        if not document.get(key):
            raise InputError(f'{path}: "{key}" is missing')
    labels = document.get("labels", [])
    if isinstance(labels, str):
        lines = (path.parent / labels).read_text("utf-8-sig").splitlines()
        labels = [line.strip() for line in lines if line.strip()]
    return Manifest(
        document=document,
        name=document.get("name") or path.resolve().parent.name,
        image=parse(Preprocessing, document["image"], f"{path}: image"),
        questions=tuple(
            _question(entry, f"{path}: question {number}")
            for number, entry in enumerate(document["questions"], 1)
        ),
        labels=tuple(labels),
    )


def _question(entry: Any, where: str) -> Question:
    if isinstance(entry, dict):
        options = [o.get("id") if isinstance(o, dict) else o for o in entry.get("options", [])]
        entry = {key: entry[key] for key in ("id", "kind", "mean", "std") if key in entry}
        entry["options"] = options
    return parse(Question, entry, where)
