"""`convert`, `tune`, `pack` and `eval`. Each runs the command, whose flags are its arguments."""

from __future__ import annotations

import itertools
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from hunch._c import Error
from hunch._cases import Cases, Table, as_file
from hunch._curves import Curves, read_curves
from hunch._files import yaml_text
from hunch._head import Head, write_head
from hunch._model import Model, StrPath
from hunch._programs import run, scratch

if TYPE_CHECKING:
    from typing_extensions import Unpack

Precision = Literal["int8", "fp16", "fp32"]
Baseline = Literal["random", "skyline", "cpu_only", "cis_only"]
Settings = StrPath | Mapping[str, Any]
"""A policy file, or its keys."""


class Trial(TypedDict, total=False):
    """How `tune` and `evaluate` play their cases."""

    metric: Literal["accuracy", "auc", "rmse"]
    costs: Literal["file", "scaled", "unit", "random"]
    wrong: float
    unsure: float
    draws: int
    seed: int
    force: bool
    threads: int


@dataclass(frozen=True)
class Conversion:
    model: Model
    precision: Precision
    bytes: int
    accuracy: float | None
    """This and the next two are for the cases of `fit`, before any question."""
    rmse: float | None
    concept_error: float | None
    report: dict[str, Any] = field(repr=False)
    """All of `hunch convert --json`."""


@dataclass(frozen=True)
class Tuning:
    """It serves as the path of the tuned policy."""

    path: Path
    metric: str
    area_before: float
    area: float
    """The mean of the metric up to the budget, on the cases that it was tuned on."""
    report: dict[str, Any] = field(repr=False)
    """All of `hunch tune --json`."""

    def __fspath__(self) -> str:
        return str(self.path)


def opened(model: Model | StrPath) -> Model:
    """The commands read a model's file, so that must still be the model."""
    if not isinstance(model, Model):
        return Model(model)
    now = Model(model._file)
    if now.checksum != model.checksum:
        raise Error(f"{model.path}: has been replaced since this Model was opened")
    return now


def _policy_file(
    policy: Settings | None, folder: Path, taken: Iterable[str] = ()
) -> StrPath | None:
    """`eval` names a curve for its file, so that has none of the names that are taken."""
    if not isinstance(policy, Mapping):
        return policy
    rule = Path(policy.get("policy", "coop")).name
    used = {*taken, *(path.stem for path in folder.iterdir())}
    names = (f"{rule}-{copy}" if copy > 1 else rule for copy in itertools.count(1))
    path = folder / f"{next(name for name in names if name not in used)}.yaml"
    if answers := policy.get("infogain", {}).get("answers"):
        policy = {**policy, "infogain": {**policy["infogain"], "answers": os.path.abspath(answers)}}
    path.write_text(yaml_text(policy), "utf-8")
    return path


def _draft(manifest: StrPath, folder: Path) -> Model:
    """Only for its concepts and labels, which name the columns of arrays."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        run("convert", manifest, output=folder / "draft.hunch", precision="fp32")
    return Model(folder / "draft.hunch")


def convert(
    source: StrPath | Head,
    output: StrPath,
    *,
    precision: Precision = "int8",
    calibrate: Table | None = None,
    fit: Table | None = None,
    fit_train: Table | None = None,
    threads: int | None = None,
) -> Conversion:
    """Writes a model file, from a manifest or from a head's arrays.

    `calibrate` has typical images, and may be their folder. `fit` has held-out cases, and
    `fit_train` those of training.
    """
    tables = {"calibrate": calibrate, "fit": fit, "fit_train": fit_train}
    with scratch() as folder:
        if isinstance(source, Head):
            source = write_head(source, Path(output).stem, folder)
        has_arrays = any(isinstance(table, Cases) for table in tables.values())
        draft = _draft(source, folder) if has_arrays else None
        files = {
            name: as_file(table, draft, folder / f"{name}.csv")
            for name, table in tables.items()
            if table is not None
        }
        (report,) = run(
            "convert",
            source,
            output=output,
            precision=precision,
            threads=threads,
            json=True,
            **files,
        )
    fitted = ((report["fit"] or {}).get(key) for key in ("accuracy", "rmse", "concept_error"))
    accuracy, rmse, concept_error = fitted
    model = Model(Path(output).absolute())
    return Conversion(
        model, report["precision"], report["bytes"], accuracy, rmse, concept_error, report
    )


def tune(
    model: Model | StrPath,
    cases: Table,
    output: StrPath,
    *,
    policy: Settings | None = None,
    answers: Table | None = None,
    sensitivity: float | None = None,
    specificity: float | None = None,
    findings: bool = False,
    **trial: Unpack[Trial],
) -> Tuning:
    """Fits a policy to validation cases, and writes it. It keeps `policy`'s costs and budget."""
    model = opened(model)
    with scratch() as folder:
        (report,) = run(
            "tune",
            model.path,
            as_file(cases, model, folder / "cases.csv"),
            output=output,
            policy=_policy_file(policy, folder),
            answers=None if answers is None else as_file(answers, model, folder / "answers.csv"),
            sensitivity=sensitivity,
            specificity=specificity,
            findings=findings,
            json=True,
            **trial,
        )
    path = Path(output).absolute()
    return Tuning(path, report["metric"], report["area_before"], report["area"], report)


def pack(model: Model | StrPath, policy: Settings, output: StrPath) -> Model:
    """Writes the model with this policy inside it, as its default. `output` may be its own file."""
    with scratch() as folder:
        run("pack", opened(model).path, output=output, policy=_policy_file(policy, folder))
    return Model(Path(output).absolute())


def evaluate(
    model: Model | StrPath,
    cases: Table,
    policy: Settings | Sequence[Settings] = (),
    *,
    baselines: Sequence[Baseline] = (),
    budgets: Sequence[float] = (),
    no_image: bool = False,
    bootstrap: int | None = None,
    trace: StrPath | None = None,
    save_raw: StrPath | None = None,
    **trial: Unpack[Trial],
) -> Curves:
    """Plays the cases' answers under each policy, or under the model's own."""
    model = opened(model)
    policies = [policy] if isinstance(policy, str | os.PathLike | Mapping) else policy
    others = [baselines] if isinstance(baselines, str) else baselines
    taken = [*others, *(Path(each).stem for each in policies if not isinstance(each, Mapping))]
    with scratch() as folder:
        reports = run(
            "eval",
            model.path,
            as_file(cases, model, folder / "cases.csv"),
            policy=[_policy_file(each, folder, taken) for each in policies],
            baselines=",".join(others) or None,
            budgets=",".join(map(str, budgets)) or None,
            no_image=no_image,
            bootstrap=bootstrap,
            trace=trace,
            save_raw=save_raw,
            json=True,
            **trial,
        )
    return read_curves(reports)
