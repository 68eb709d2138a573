"""Image files to input tensors, by the steps that the engine repeats."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from PIL import Image, ImageOps
from torch import Tensor
from torch.utils.data import Dataset
from torchvision.transforms import InterpolationMode, v2

from .files import InputError

Transform = Callable[[Image.Image], Tensor]


@dataclass(frozen=True)
class Preprocessing:
    """The `image` section of a manifest."""

    resize: int | tuple[int, ...] | None = None
    crop: int | tuple[int, ...] | None = None
    filter: Literal["bilinear", "bicubic", "lanczos", "box", "nearest"] = "bilinear"
    mean: tuple[float, ...] = ()
    std: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if self.crop is None and not isinstance(self.resize, tuple):
            raise ValueError("a fixed input size needs crop, or resize: [height, width]")
        if self.channels not in (1, 3) or not all(value > 0 for value in self.std):
            raise ValueError("mean and std need 1 number each or 3, and std must be above 0")

    @property
    def channels(self) -> int:
        return max(len(self.mean), len(self.std)) or 3

    @property
    def shape(self) -> tuple[int, int, int]:
        """Channels, height and width of the backbone's input."""
        size = self.crop or self.resize
        assert size is not None
        height, width = (size, size) if isinstance(size, int) else size
        return self.channels, height, width

    def scaled(self, share: float) -> "Preprocessing":
        """The same view of an image, with sides of `share` times the length."""

        def scale(size: int | tuple[int, ...] | None) -> int | tuple[int, ...] | None:
            if isinstance(size, tuple):
                return tuple(round(side * share) for side in size)
            return size and round(size * share)

        return replace(self, resize=scale(self.resize), crop=scale(self.crop))

    def plain(self, mirrored: bool = False) -> Transform:
        steps = []
        if self.resize is not None:
            steps.append(v2.Resize(self.resize, InterpolationMode(self.filter)))
        if self.crop is not None:
            steps.append(v2.CenterCrop(self.crop))
        return self._finish([*steps, v2.RandomHorizontalFlip(float(mirrored))])

    def augmented(self, scale: float, min_area: float, mirror: bool) -> Transform:
        """Random crops at `scale` times the input size. Colours stay: they may be concepts."""
        size = [round(side * scale) for side in self.shape[1:]]
        aspect = size[1] / size[0]
        crop = v2.RandomResizedCrop(
            size, (min_area, 1), (aspect * 3 / 4, aspect * 4 / 3), InterpolationMode(self.filter)
        )
        return self._finish([crop, v2.RandomHorizontalFlip(0.5 if mirror else 0)])

    def _finish(self, steps: list[v2.Transform]) -> Transform:
        geometry = v2.Compose(steps)
        mode = "L" if self.channels == 1 else "RGB"

        def transform(image: Image.Image) -> Tensor:
            deep = image.mode == "I;16"  # Pillow's conversion to 8 bits would clip it
            image = geometry(image.convert("F" if deep else mode))
            pixels = v2.functional.pil_to_tensor(image) / (65535 if deep else 255)
            result: Tensor = v2.functional.normalize(
                pixels.expand(self.channels, -1, -1), list(self.mean or [0]), list(self.std or [1])
            )
            return result

        return transform


class Images(Dataset[Tensor]):
    """Upright images, each put through a transform."""

    def __init__(self, paths: list[Path], transform: Transform) -> None:
        self.paths = paths
        self.transform = transform

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> Tensor:
        try:
            with Image.open(self.paths[index]) as image:
                return self.transform(ImageOps.exif_transpose(image))
        except OSError as error:
            raise InputError(f"{self.paths[index]}: {error}") from error
