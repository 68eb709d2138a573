"""The optimisation loop: seeded, checkpointed after each epoch, and showing progress."""

import hashlib
import math
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
from torch import Tensor, nn
from tqdm import tqdm

from .config import Schedule
from .files import InputError, save

WARM_UP = 0.05  # the share of steps over which the learning rate rises

Losses = Callable[[int, list[Tensor]], Iterator[Tensor]]  # epoch, batches of case indices → losses
Speeds = dict[nn.Parameter, float]  # the share of the rate at which a parameter learns, if not 1


class Loop:
    """Runs stages in turn, each resuming from its checkpoint if there is one.

    A checkpoint is named for all that was declared before it, so changed settings or cases
    train afresh from the first stage that they affect, and overwrite nothing.
    """

    def __init__(self, folder: Path, seed: int, cases: int) -> None:
        self.folder = folder
        self.seed = seed
        self.cases = cases
        self.history = hashlib.sha256(str(seed).encode())

    def depends_on(self, *inputs: object) -> None:
        for item in inputs:
            if isinstance(item, Tensor):
                self.history.update(item.cpu().numpy().tobytes())
            else:
                self.history.update(repr(item).encode())

    def fit(
        self,
        name: str,
        trained: nn.Module,
        schedule: Schedule,
        losses: Losses,
        speeds: Speeds | None = None,
    ) -> None:
        """Leaves `trained` in evaluation mode and without gradients, as it expects all else."""
        self.depends_on(name, schedule, trained)
        path = self.folder / f"{name}-{self.history.hexdigest()[:12]}.pt"
        trained.requires_grad_(True).train()
        optimizer = _optimizer(trained, schedule, speeds or {})
        done = 0
        if path.exists():
            done, weights, moments = torch.load(path, map_location="cpu")
            trained.load_state_dict(weights)
            optimizer.load_state_dict(moments)
        steps = math.ceil(self.cases / schedule.batch)
        total = steps * schedule.epochs
        with tqdm(desc=name, initial=done * steps, total=total, unit="batch") as progress:
            for epoch in range(done, schedule.epochs):
                torch.manual_seed(self.seed * 1_000_003 + epoch)  # so resuming changes nothing
                batches = list(torch.randperm(self.cases).tensor_split(steps))
                mean = torch.zeros(())
                for step, loss in enumerate(losses(epoch, batches), epoch * steps):
                    _descend(optimizer, loss, schedule.rate * _rate_factor((step + 0.5) / total))
                    mean = mean + loss.detach() / steps  # reading it here would stall a GPU
                    progress.update()
                if not mean.isfinite():
                    raise InputError(f"{name}: the loss diverged in epoch {epoch + 1}; lower rate")
                progress.set_postfix(loss=f"{mean:.4f}", refresh=False)
                save((epoch + 1, trained.state_dict(), optimizer.state_dict()), path)
        trained.requires_grad_(False).eval()


def _optimizer(trained: nn.Module, schedule: Schedule, speeds: Speeds) -> torch.optim.AdamW:
    kinds: dict[tuple[float, bool], list[nn.Parameter]] = {}
    for parameter in trained.parameters():
        kinds.setdefault((speeds.get(parameter, 1), parameter.ndim > 1), []).append(parameter)
    groups = [
        {"params": members, "speed": speed, "weight_decay": schedule.weight_decay * decays}
        for (speed, decays), members in kinds.items()
    ]
    return torch.optim.AdamW(groups, fused=True)


def _rate_factor(progress: float) -> float:
    return min(progress / WARM_UP, 1) * (1 + math.cos(math.pi * progress)) / 2


def _descend(optimizer: torch.optim.Optimizer, loss: Tensor, rate: float) -> None:
    for group in optimizer.param_groups:
        group["lr"] = rate * group["speed"]
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
