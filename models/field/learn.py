"""What the training of a finder and of a reader share."""

from collections.abc import Callable, Iterator
from pathlib import Path

import torch
from torch import Tensor, nn

from ..recipe.features import Machine
from ..recipe.loop import Loop
from .config import Common
from .photos import Photos


def halved(machine: Machine) -> torch.autocast:
    return torch.autocast(machine.device.type, torch.bfloat16, enabled=machine.bf16)


def _fingerprint(photos: Photos) -> tuple[object, ...]:
    return photos.rows, photos.pixels[..., ::16, ::16].contiguous()


def kept(run: Path, name: str, photos: Photos, *inputs: object) -> Path:
    """Where to keep something that is slow to compute from the photos and the inputs."""
    loop = Loop(run / "checkpoints", 0, 0)
    loop.depends_on(*_fingerprint(photos), *inputs)
    return loop.folder / f"{name}-{loop.history.hexdigest()[:12]}.pt"


def learn(
    run: Path,
    name: str,
    config: Common,
    photos: Photos,
    modules: tuple[nn.Module, nn.Module],
    loss: Callable[[int], Tensor],
    *inputs: object,
) -> None:
    """Trains the first of `modules`, whose backbone is the second, on batches of a given size."""
    trained, backbone = modules
    layers = list(backbone.parameters())
    rise = config.last_speed / config.first_speed
    # In twelve steps, since each speed is a group of its own to the optimiser.
    speeds = {
        layer: config.first_speed * rise ** (12 * index // len(layers) / 11)
        for index, layer in enumerate(layers)
    }

    def losses(epoch: int, batches: list[Tensor]) -> Iterator[Tensor]:
        return (loss(len(batch)) for batch in batches)

    torch.backends.cudnn.benchmark = True
    torch.set_float32_matmul_precision("high")
    loop = Loop(run / "checkpoints", config.seed, config.draws)
    loop.depends_on(*_fingerprint(photos), *inputs)
    loop.fit(name, trained, config, losses, speeds)
