"""Teaching a model new labels from a few examples of each."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hunch import _c
from hunch._cases import Frame, as_file
from hunch._commands import opened
from hunch._image import Engine, Image, Source
from hunch._model import Model, StrPath, c_path
from hunch._programs import progress_bar, run, scratch
from hunch._subject import Subject, c_subject

Example = Subject | Image | Source | Iterable[float]


@dataclass(frozen=True)
class Taught:
    """How one label took. Each example was named by what was learnt from the others."""

    label: str
    new: bool
    examples: int
    checked: int
    right: int
    confused_with: dict[str, int]
    nearest: str


def _is_image(example: Any) -> bool:
    return isinstance(example, Image | str | bytes | os.PathLike) or getattr(example, "ndim", 1) > 1


def _read(model: Model, examples: Sequence[Any]) -> list[Any]:
    """Each image becomes its first subject's outputs."""
    images = [i for i, example in enumerate(examples) if _is_image(example)]
    read = list(examples)
    if images:
        engine = Engine(model)
        with progress_bar("Reading", len(images)) as bar:
            for i in images:
                read[i] = engine.run(examples[i])
                bar.update()
    return read


def _teach_each(model: Model, examples: Mapping[str, Iterable[Example]], output: StrPath) -> Any:
    for label, own in examples.items():
        if not isinstance(label, str) or isinstance(own, str | bytes | os.PathLike):
            raise TypeError(f"{label!r}: expected a label's name, with a list of examples")
    pairs = [(label, each) for label, own in examples.items() for each in own]
    subjects = [c_subject(model, each) for each in _read(model, [each for _, each in pairs])]
    items = [
        _c.Example(_c.string(label), subject.outputs)
        for (label, _), subject in zip(pairs, subjects, strict=True)
    ]
    array = (_c.Example * len(items))(*items)
    return _c.call_for_json("teach", model._object, array, len(items), c_path(output))


def teach(
    model: Model | StrPath,
    examples: Mapping[str, Iterable[Example]] | StrPath | Frame,
    output: StrPath,
) -> list[Taught]:
    """Writes the taught model.

    `examples` has each label's images, subjects or rows of outputs. Or it is what `hunch teach`
    takes: a folder of folders, a table of `image` and `label`, or corrected records.
    """
    if isinstance(examples, Mapping):
        report = _teach_each(model if isinstance(model, Model) else Model(model), examples, output)
    else:
        model = opened(model)
        with scratch() as folder:
            source = as_file(examples, model, folder / "examples.csv")
            (report,) = run("teach", model.path, source, output=output, json=True)
    return [
        Taught(**each | {"confused_with": {c["label"]: c["count"] for c in each["confused_with"]}})
        for each in report["taught"]
    ]
