"""A network that every runtime is given, with its pictures and the outputs that are right."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from bench.harness import HUNCH, hunch

if TYPE_CHECKING:
    from torch import nn

Floats = NDArray[np.float32]

TITLES = {
    "resnet18": "ResNet-18",
    "inception-v3": "Inception-v3",
    "mobilenet-v2": "MobileNetV2",
    "vit-s14": "ViT-S/14",
}
PICTURES = {"calibration": 16, "check": 8}


def make(path: Path, write: Callable[[Path], object]) -> Path:
    """Keeps a file that takes long to make. An interrupted `write` leaves none under its name."""
    if not path.exists():
        draft = path.with_stem(f"{path.stem}.draft")
        path.parent.mkdir(parents=True, exist_ok=True)
        write(draft)
        draft.rename(path)
    return path


@dataclass(frozen=True)
class Network:
    folder: Path

    @property
    def title(self) -> str:
        return TITLES[self.folder.name]

    @property
    def is_transformer(self) -> bool:
        return self.folder.name.startswith("vit")

    @property
    def onnx(self) -> Path:
        return self.folder / "backbone.onnx"

    def module(self) -> "nn.Module":
        """For the converters that start from PyTorch. Its seed gives it the weights of `onnx`."""
        from bench.networks import ARCHITECTURES, random_backbone

        return random_backbone(ARCHITECTURES[self.folder.name])

    def pictures(self, use: str) -> list[Path]:
        return [self.folder / use / f"{i}.png" for i in range(PICTURES[use])]

    def tensors(self, use: str) -> Floats:
        """The pictures as the network takes them, [picture][1][channel][row][column]."""
        tensors: Floats = np.load(self.folder / f"{use}.npy")
        return tensors

    def error(self, probabilities: Floats) -> float:
        """The RMS difference from fp32 on the first check pictures, over fp32's spread.

        A runtime that ignored its input would score 1 or more.
        """
        expected = sigmoid(np.load(self.folder / "expected.npy"))
        difference = probabilities.reshape(-1, expected.shape[1])
        difference = difference - expected[: len(difference)]
        return float(np.sqrt(np.mean(difference**2) / expected.var(axis=0).mean()))

    def export(self) -> None:
        make(self.folder / "expected.npy", self._export)

    def _export(self, expected: Path) -> None:
        import torch

        from bench import networks

        architecture = networks.ARCHITECTURES[self.folder.name]
        networks.write_network(self.folder, architecture)
        module = self.module()
        size = architecture.size
        resized = size * 8 // 7  # The manifest's, so that Hunch has only to crop.
        crop = slice((resized - size) // 2, (resized + size) // 2)
        mean, std = np.array(networks.MEAN, np.float32), np.array(networks.STD, np.float32)
        for use, count in PICTURES.items():
            noise = networks.pictures(count, 3, resized).permute(0, 2, 3, 1).numpy()
            pixels = np.rint(255 * (noise * std + mean).clip(0, 1)).astype(np.uint8)
            (self.folder / use).mkdir(exist_ok=True)
            for picture, path in zip(pixels, self.pictures(use), strict=True):
                Image.fromarray(picture).save(path)
            tensors = (pixels[:, None, crop, crop].astype(np.float32) / 255 - mean) / std
            np.save(self.folder / f"{use}.npy", tensors.transpose(0, 1, 4, 2, 3).copy())
        with torch.no_grad():
            np.save(expected, module(torch.from_numpy(self.tensors("check")[:, 0])).numpy())

    def hunch_model(self) -> Path:
        """Converts with the default settings, unless this very binary has done so already."""
        model = self.folder / "hunch" / f"{binary_digest()}.hunch"
        if not model.exists():
            model.parent.mkdir(exist_ok=True)
            for stale in model.parent.iterdir():
                stale.unlink()
            manifest, pictures = self.folder / "model.yaml", self.folder / "calibration"
            hunch("convert", manifest, "-o", model, "--calibrate", pictures)
        return model


def binary_digest() -> str:
    return hashlib.sha256(HUNCH.read_bytes()).hexdigest()[:16]


def sigmoid(outputs: Floats) -> Floats:
    probabilities: Floats = 0.5 + 0.5 * np.tanh(0.5 * outputs)
    return probabilities


def channels_last(tensor: Floats) -> Floats:
    return np.ascontiguousarray(tensor.transpose(0, 2, 3, 1))
