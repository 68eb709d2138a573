"""Views that are drawn once, with what a frozen transformer makes of them.

The transformer is nearly all of the work, so learning from these is far quicker.
"""

import copy
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor
from tqdm import tqdm

from ..recipe.features import Machine
from ..recipe.files import InputError, save
from .lessons import Lessons, Truths
from .reader import Reader

BATCH = 16


class Bank(NamedTuple):
    """It begins with the plain view of each photo."""

    truths: Truths
    early: Tensor  # views x tokens x channels, as they enter the blocks that are to be tuned
    late: Tensor  # and as the whole transformer gives them


@torch.no_grad()
def fill(reader: Reader, lessons: Lessons, machine: Machine, path: Path) -> Bank:
    """Takes it from `path`, if an earlier run left it there."""
    if not path.exists():
        save(_look(reader, lessons, machine), path)
    truths, early, late = torch.load(path, map_location=machine.device, mmap=True)
    return Bank(Truths(*truths), early, late)


def _look(
    reader: Reader, lessons: Lessons, machine: Machine
) -> tuple[tuple[Tensor, ...], Tensor, Tensor]:
    if not hasattr(reader.backbone, "cls_token"):
        raise InputError("bank: the backbone must be a vision transformer")
    assert lessons.config.bank
    kind = torch.bfloat16 if machine.bf16 else torch.float32
    backbone: Any = copy.deepcopy(reader.backbone).to(kind)
    for block in backbone.blocks:
        block.attn.fused_attn = False  # which is the slower way, for so few tokens
    cut, photos = len(backbone.blocks) - lessons.config.bank.tuned_blocks, len(lessons.photos)
    plain = torch.arange(photos, device=machine.device).split(BATCH)
    batches = len(plain) + lessons.config.bank.views // BATCH
    shape = photos + (batches - len(plain)) * BATCH, *backbone.pos_embed.shape[1:]
    early, late = torch.empty(shape, dtype=torch.bfloat16), torch.empty(shape, dtype=torch.bfloat16)
    truths, done = [], 0
    for batch in tqdm(range(batches), "bank", unit="batch"):
        pictures, truth = (
            lessons.as_taken(plain[batch], reader.size)
            if batch < len(plain)
            else lessons.draw(BATCH, reader.size)
        )
        tokens = backbone._pos_embed(backbone.patch_embed(reader.normalise(pictures).to(kind)))
        tokens = backbone.blocks[:cut](tokens)
        early[done : done + len(tokens)] = tokens
        late[done : done + len(tokens)] = backbone.norm(backbone.blocks[cut:](tokens))
        done += len(tokens)
        truths.append(truth)
    return tuple(map(torch.cat, zip(*truths, strict=True))), early, late
