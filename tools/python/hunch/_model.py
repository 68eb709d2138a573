"""Models and policies. Neither changes, so threads may share them."""

import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from hunch import _c

StrPath = str | os.PathLike[str]
Kind = Literal["yes_no", "any", "one", "grade"]
Task = Literal["classes", "binary", "regression", "multilabel"]
KINDS: tuple[Kind, ...] = ("yes_no", "any", "one", "grade")
TASKS: tuple[Task, ...] = ("classes", "binary", "regression", "multilabel")


def c_path(path: StrPath) -> bytes:
    return _c.string(os.fsencode(path))


def number(value: float) -> float | None:
    return None if math.isnan(value) else value


@dataclass(frozen=True)
class Option:
    id: str
    text: str
    level: float | None
    """For a grade only."""


@dataclass(frozen=True)
class Question:
    """What a person answers in one go, and what a cost is set for."""

    id: str
    text: str
    kind: Kind
    options: tuple[Option, ...]


def read_question(question: Any) -> Question:
    kind = KINDS[question.kind]
    options = tuple(
        Option(option.id.decode(), option.text.decode(), option.level if kind == "grade" else None)
        for option in question.options[: question.option_count]
    )
    return Question(question.id.decode(), question.text.decode(), kind, options)


class Names(NamedTuple):
    label: str
    scientific_name: str | None
    code: str | None


class Model:
    """A .hunch file, or an installed model by its name, such as "birds"."""

    def __init__(self, path: StrPath) -> None:
        self._object = model = _c.Object("model_open", c_path(path))

        def each(item: str) -> list[Any]:
            count = _c.call(f"model_{item}_count", model)
            return [_c.call(f"model_{item}", model, i) for i in range(count)]

        notice, policy = _c.call("model_notice", model), _c.call("model_policy_path", model)
        self.path = Path(os.fsdecode(_c.call("model_path", model)))
        self._file = self.path.absolute()
        self.policy_path = Path(os.fsdecode(policy)).absolute() if policy else None
        """The policy.yaml beside the model, if there is one."""
        self.has_policy: bool = _c.call("model_has_policy", model)
        """Whether it has that file, or carries a policy inside it."""
        self.name: str = _c.call("model_name", model).decode()
        self.checksum: str = _c.call("model_checksum", model).decode()
        self.notice: str | None = notice.decode() if notice else None
        """What the model's maker wants shown with every result, such as a warning."""
        self.task: Task = TASKS[_c.call("model_task", model)]
        self.has_backbone: bool = _c.call("model_has_backbone", model)
        finds = _c.call("model_finds", model)
        self.finds: str | None = finds.decode() if finds else None
        """What its finder looks for, such as "bird". Without one it takes an image as a whole."""
        self.sees_parts: bool = _c.call("model_sees_parts", model)
        self.has_maps: bool = _c.call("model_has_maps", model)
        self.questions = tuple(read_question(question[0]) for question in each("question"))
        self.concepts: tuple[str, ...] = tuple(name.decode() for name in each("concept"))
        self.labels: tuple[str, ...] = tuple(name.decode() for name in each("label"))

    def names(self, label: str) -> Names:
        """All the names of the label that goes by this one."""
        index = _c.call("model_find_label", self._object, _c.string(label))
        others = [_c.call(f"model_{n}", self._object, index) for n in ("scientific_name", "code")]
        return Names(self.labels[index], *(name.decode() if name else None for name in others))

    def __deepcopy__(self, memo: object) -> "Model":
        return self

    def __repr__(self) -> str:
        return f"hunch.Model({str(self.path)!r})"


class Threshold(NamedTuple):
    """A case is positive from `value` up, but is referred if refer_low <= P < refer_high."""

    value: float
    refer_low: float
    refer_high: float


def read_threshold(found: Any) -> Threshold | None:
    return (
        None
        if math.isnan(found.value)
        else Threshold(found.value, found.refer_low, found.refer_high)
    )


class Policy:
    """A policy file. Without a path, the one beside or inside the model, or else untuned CooP."""

    def __init__(self, model: Model, path: StrPath | None = None) -> None:
        path = model.policy_path if path is None else path
        encoded = None if path is None else c_path(path)
        self._object = policy = _c.Object("policy_load", model._object, encoded)
        self.model = model
        self.budget: float = _c.call("policy_budget", policy)
        self.costs: dict[str, float] = {
            question.id: _c.call("policy_cost", policy, i)
            for i, question in enumerate(model.questions)
        }
        self.coverage: float | None = _c.call("policy_coverage", policy) or None
        """The share of cases whose shortlist holds the true label."""
        self.weighs_certainty: bool = _c.call("policy_weighs_certainty", policy)
        self.threshold = read_threshold(_c.call("policy_threshold", policy))
