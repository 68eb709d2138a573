"""The head's weights for answers, which are counted and not trained.

The reader knows its training photos too well for an answer to add anything there.
"""

import math
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from ..recipe.files import InputError
from ..recipe.manifest import Manifest
from ..recipe.tables import number, read_rows
from .config import Answers


def rates(table: Path, manifest: Manifest) -> Tensor:
    """Labels x concepts: how often each was said to be true, with one more answer as usual."""
    labels, answers = [], []
    index = {label: place for place, label in enumerate(manifest.labels)}
    for line, row in read_rows(table, ["label", *manifest.concepts]).items():
        if row["label"] in index:
            labels.append(index[row["label"]])
            try:
                answers.append(
                    [number(row[c], c) if row[c] else math.nan for c in manifest.concepts]
                )
            except ValueError as error:
                raise InputError(f"{table}:{line}: {error}") from error
    if not labels:
        raise InputError(f"{table}: no row has one of the manifest's labels")
    members = functional.one_hot(torch.tensor(labels), len(index)).float().T
    yes, told = torch.tensor(answers).nan_to_num(), (~torch.tensor(answers).isnan()).float()
    usual = (yes.sum(0) + 1) / (told.sum(0) + 2)
    return (members @ yes + usual) / (members @ told + 1)


def evidence(manifest: Manifest, tables: list[Path], settings: Answers) -> Tensor:
    """Labels x concepts x [no, yes]: the trusted log-likelihoods, by the tables' mean rates."""
    rate = torch.stack([rates(table, manifest) for table in tables]).mean(0)
    likelihoods = (torch.stack([1 - rate, rate], 2) + settings.slip).log()
    return settings.trust * (likelihoods - likelihoods.mean(0))
