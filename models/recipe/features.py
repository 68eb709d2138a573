"""Backbone features, computed once for each image and kept on disk."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader
from tqdm import tqdm

from .files import save
from .images import Images, Preprocessing

SHARD = 256  # images between saves: the most that an interruption loses


@dataclass(frozen=True)
class Machine:
    """Where and how the backbone runs."""

    device: torch.device
    bf16: bool
    workers: int

    def run(self, backbone: nn.Module, images: Tensor) -> Tensor:
        images = images.to(self.device, memory_format=torch.channels_last)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16):
            features: Tensor = backbone(images)
        return features.float()


@dataclass(frozen=True)
class Extractor:
    """The cache is keyed by the weights and by each image's bytes, so it is never stale."""

    backbone: nn.Module
    image: Preprocessing
    machine: Machine
    cache: Path

    def features(self, paths: list[Path], mirrored: bool = False) -> Tensor:
        """A row for each image."""
        folder = self.cache / self._identity(mirrored)
        known: dict[str, Tensor] = {}
        for file in sorted(folder.glob("*.pt")):
            known.update(zip(*torch.load(file), strict=True))
        keys = [_digest(path.read_bytes()) for path in paths]
        missing = {key: path for key, path in zip(keys, paths, strict=True) if key not in known}
        order = list(missing)
        with tqdm(desc="features", total=len(order), unit="image", disable=not order) as progress:
            for start in range(0, len(order), SHARD):
                shard = order[start : start + SHARD]
                rows = self._compute([missing[key] for key in shard], mirrored)
                save((shard, rows), folder / f"{_digest(''.join(shard).encode())}.pt")
                known.update(zip(shard, rows, strict=True))
                progress.update(len(shard))
        return torch.stack([known[key] for key in keys]).to(self.machine.device)

    @torch.no_grad()
    def _compute(self, paths: list[Path], mirrored: bool) -> Tensor:
        self.backbone.eval()
        images = Images(paths, self.image.plain(mirrored))
        batches = DataLoader(images, batch_size=8, num_workers=self.machine.workers)
        return torch.cat([self.machine.run(self.backbone, batch).cpu() for batch in batches])

    def _identity(self, mirrored: bool) -> str:
        weights = b"".join(w.cpu().numpy().tobytes() for w in self.backbone.state_dict().values())
        return _digest(weights + repr((self.image, self.machine.bf16, mirrored)).encode())


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]
