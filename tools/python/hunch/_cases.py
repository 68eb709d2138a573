"""Arrays and data frames in place of tables. NumPy is imported when needed."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from hunch._files import Layout, Row, image_cell, write_rows
from hunch._model import Model, StrPath

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

SUREST = 1e-7  # No probability is taken to be nearer to 0 or 1.


@dataclass(frozen=True)
class Cases:
    """A row for each case, and a column for each of the model's concepts, in its order."""

    answers: ArrayLike
    """1 or 0, a grade's level, or NaN for "cannot tell"."""
    labels: ArrayLike
    """Indices or names; values for regression; or a column for each independent label."""
    _: KW_ONLY
    outputs: ArrayLike | None = None
    """The backbone's: logits, or z-scored grades."""
    probabilities: ArrayLike | None = None
    """In their place: the same after the sigmoid or the softmax."""
    images: Sequence[StrPath] | None = None
    """In place of either."""


class Frame(Protocol):
    """A pandas DataFrame with a table's columns. Its images are relative to the working folder."""

    def assign(self, **columns: Any) -> Any: ...


Table = StrPath | Cases | Frame


def _matrix(values: Any, name: str, count: int, kind: Any = float) -> NDArray[Any]:
    import numpy as np

    array = np.asarray(values, kind)
    if array.ndim not in (1, 2) or len(array) != count or count == 0:
        raise ValueError(f"{name} has the shape {array.shape}; expected a row for each case")
    return array.reshape(count, -1)


def _in_order(values: Any, names: Sequence[str], prefix: str = "") -> Any:
    """A DataFrame that has these names as columns is read by them."""
    columns = set(getattr(values, "columns", ()))
    for wanted in (list(names), [prefix + name for name in names]):
        if columns and columns >= set(wanted):
            return values[wanted]
    return values


def _labels(cases: Cases, model: Model, count: int) -> list[list[Any]]:
    if model.task == "multilabel":
        return list(
            _matrix(_in_order(cases.labels, model.labels, "label:"), "labels", count).tolist()
        )
    labels: list[list[Any]] = _matrix(cases.labels, "labels", count, None).tolist()
    misplaced = {int(n) for i, n in enumerate(model.labels) if n.isdecimal() and int(n) != i}
    if any(label in misplaced for label, *_ in labels):
        raise ValueError(
            "the labels are named by numbers, so give their names as text, not indices"
        )
    return labels


def _outputs(cases: Cases, model: Model, count: int) -> NDArray[Any] | None:
    import numpy as np

    if cases.outputs is not None and cases.probabilities is not None:
        raise ValueError("give outputs or probabilities, and not both")
    name = "outputs" if cases.probabilities is None else "probabilities"
    if getattr(cases, name) is None:
        return None
    given = _matrix(_in_order(getattr(cases, name), model.concepts, "raw:"), name, count)
    if not np.isfinite(given).all():
        raise ValueError(f"{name}[{np.argwhere(~np.isfinite(given))[0, 0]}] is not all finite")
    if given.shape[1] != len(model.concepts):
        raise ValueError(f"{name} has {given.shape[1]} columns for {len(model.concepts)} concepts")
    kinds = np.array(
        [q.kind for q in model.questions for _ in (q.options if q.kind in ("any", "one") else [q])]
    )
    chances = given[:, kinds != "grade"]
    within = not ((chances < 0) | (chances > 1)).any()
    if name == "outputs":
        if within and chances.size:
            raise ValueError("outputs are all from 0 to 1: give logits, or call them probabilities")
        return given
    if not within:
        raise ValueError("probabilities are not all from 0 to 1: if they are logits, say outputs")
    p = given.clip(SUREST, 1 - SUREST)
    logits = np.where(kinds == "one", np.log(p), np.log(p / (1 - p)))
    return np.where(kinds == "grade", given, logits)


def _rows(cases: Cases, model: Model, folder: Path) -> list[Row]:
    import numpy as np

    layout = Layout(model.concepts, model.labels, model.task == "multilabel")
    count = len(np.atleast_1d(cases.labels))
    labels = _labels(cases, model, count)
    given = _matrix(_in_order(cases.answers, model.concepts), "answers", count)
    rows = [
        {"id": i} | layout.label(labels[i], "labels") | layout.each_concept(answers, "answers")
        for i, answers in enumerate(given.tolist())
    ]
    if (outputs := _outputs(cases, model, count)) is not None:
        for row, values in zip(rows, outputs.tolist(), strict=True):
            row |= layout.each_concept(values, "outputs", "raw:")
    if cases.images is not None:
        for row, (path,) in zip(rows, _matrix(cases.images, "images", count, object), strict=True):
            row |= image_cell(path, folder)
    return rows


def as_file(table: Table, model: Model | None, path: Path) -> StrPath:
    """Writes `path`, unless the table is a file already. Only arrays need the model."""
    if isinstance(table, str | os.PathLike):
        return table
    if isinstance(table, Cases) and model:
        write_rows(path, _rows(table, model, path.parent))
    elif hasattr(table, "assign"):
        frame: Any = table
        if "image" in frame:
            frame = frame.assign(image=frame["image"].map(os.path.abspath, na_action="ignore"))
        frame.to_csv(path, index=not {"id", "image"} & set(frame), index_label="id")
    else:
        raise TypeError(
            f"a table is a path, hunch.Cases or a DataFrame, not {type(table).__name__}"
        )
    return path
