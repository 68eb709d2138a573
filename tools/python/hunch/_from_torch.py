"""From PyTorch modules to a tuned model, in one call."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hunch._commands import Precision, Settings, convert, pack, tune
from hunch._export import Batch, check_replaceable, export
from hunch._model import Model, StrPath
from hunch._programs import scratch

if TYPE_CHECKING:
    from torch import nn


def from_torch(
    backbone: nn.Module,
    head: nn.Module,
    loader: Iterable[Batch],
    folder: StrPath,
    *,
    train_loader: Iterable[Batch] | None = None,
    policy: Settings | None = None,
    precision: Precision = "int8",
    **manifest: Any,
) -> Model:
    """Exports, converts, tunes and packs. `policy` has the costs and the budget.

    The other arguments are those of `export`. The folder NAME also gets policy.yaml and NAME.hunch.
    Without `policy`, an earlier policy.yaml is tuned again.
    """
    folder = Path(folder).resolve()
    output, tuned = folder / f"{folder.name}.hunch", folder / "policy.yaml"
    check_replaceable(folder, (output.name, tuned.name))
    written = export(backbone, head, loader, folder, train_loader=train_loader, **manifest)
    val, train = folder / "val.csv", None if train_loader is None else folder / "train.csv"
    with scratch() as aside:  # So that a failure leaves an earlier model as it was.
        plain = aside / output.name
        convert(
            written, plain, precision=precision, calibrate=train or val, fit=val, fit_train=train
        )
        policy = tuned if policy is None and tuned.exists() else policy
        return pack(plain, tune(plain, val, tuned, policy=policy), output)
