"""Images, and the engine that turns them into concept outputs."""

import ctypes
import os
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Protocol

from hunch import _c
from hunch._model import Model, StrPath, c_path
from hunch._subject import MOST_SUBJECTS, Subject, read_subject

# hunch_pixel_format, by a frame's item type, its channels and whether blue comes first.
FORMATS = {
    ("B", 3, False): 0,
    ("B", 3, True): 1,
    ("B", 4, False): 2,
    ("B", 4, True): 3,
    ("B", 1, False): 4,
    ("H", 1, False): 5,
}


class Frame(Protocol):
    """A NumPy array. Hunch does not itself need NumPy."""

    @property
    def __array_interface__(self) -> dict[str, Any]: ...


Source = StrPath | bytes | bytearray | Frame


@dataclass(frozen=True)
class Detector:
    """How a grey frame's values become brightness. Each field means what it does in DICOM."""

    bits: int = 0
    inverted: bool = False
    window_center: float = 0
    window_width: float = 0


@dataclass(frozen=True, eq=False)
class Image:
    """A path, the bytes of an image file or a frame, and how to look at it.

    A frame is upright, and either uint8 of shape (height, width, 3 or 4), whose fourth channel is
    ignored, or uint8 or uint16 of shape (height, width).
    """

    source: Source
    _: KW_ONLY
    region: tuple[int, int, int, int] | None = None
    """The part to use: x, y, width and height, from the top left of the upright image."""
    flip: bool = False
    force: bool = False
    """Uses an image even if it has no subject, or its tags or pixels do not suit the model."""
    bgr: bool = False
    """Whether a frame's blue comes first, as in OpenCV."""
    detector: Detector | None = None


def c_pixels(image: Image) -> Any:
    frame: Any = image.source
    try:
        view, (address, _) = memoryview(frame), frame.__array_interface__["data"]
    except (TypeError, AttributeError):
        kind = type(frame).__name__
        raise TypeError(f"an image is a path, bytes or a NumPy array, not {kind}") from None
    shape, strides = view.shape or (), view.strides or ()
    channels = shape[2] if len(shape) == 3 else 1
    layout = (view.format.lstrip("@=<"), channels, image.bgr and channels > 1)
    if len(shape) not in (2, 3) or layout not in FORMATS:
        raise ValueError(
            "a frame is uint8 of shape (height, width, 3 or 4), or uint8 or uint16 of shape "
            f"(height, width), not {frame.dtype} of shape {shape}"
        )
    pixels = _c.Pixels(address, FORMATS[layout], shape[1], shape[0], max(strides[0], 0))
    packed = (channels * view.itemsize, view.itemsize)[: len(shape) - 1]
    if strides[1:] != packed or strides[0] < shape[1] * packed[0] or address % view.itemsize:
        pixels.copy = frame.tobytes()  # It must last as long as the structure.
        pixels.data, pixels.stride = ctypes.cast(pixels.copy, ctypes.c_void_p), 0
    if found := image.detector:
        bits = min(_c.size(found.bits, "bits"), 255)
        pixels.detector = (bits, found.inverted, found.window_center, found.window_width)
    return pixels


def c_image(given: Image | Source) -> Any:
    """The structure borrows a frame's memory, so the caller keeps hold of `given`."""
    image = given if isinstance(given, Image) else Image(given)
    region = tuple(_c.size(part, "a region") for part in image.region or (0, 0, 0, 0))
    if image.region and (len(region) != 4 or 0 in region[2:]):
        raise ValueError(f"a region is (x, y, width, height) and not empty, unlike {image.region}")
    result = _c.Image(region=region, flip=image.flip, force=image.force)
    if isinstance(image.source, str | os.PathLike):
        result.path = c_path(image.source)
    elif isinstance(image.source, bytes | bytearray):
        result.data, result.size = bytes(image.source), len(image.source)
    else:
        result.pixels = ctypes.pointer(c_pixels(image))
    return result


def preview(
    image: Image | Source, *, model: Model | None = None, max_size: int | None = None
) -> memoryview:
    """The image as it should be shown, or as a model sees it. numpy.asarray takes the result."""
    image = image if isinstance(image, Image) else Image(image)
    if model and model.finds and not image.region:
        first = Engine(model).find(replace(image, force=True), most=1)[0]
        image = replace(image, region=first.region)
    most = _c.size(max_size or 0, "max_size")
    options = _c.PreviewOptions(model._object._as_parameter_ if model else None, most, most)
    made = _c.Object("preview_create", c_image(image), options)
    pixels = ctypes.cast(made._as_parameter_, ctypes.POINTER(_c.Preview))[0].pixels
    channels = 1 if pixels.format == FORMATS["B", 1, False] else 3
    copy = ctypes.string_at(pixels.data, pixels.height * pixels.width * channels)
    return memoryview(copy).cast("B", (pixels.height, pixels.width, 3)[: 2 + (channels > 1)])


class Engine:
    """Runs a model's backbone. Python threads take turns, so give each its own for speed."""

    def __init__(self, model: Model, *, threads: int | None = None) -> None:
        options = _c.EngineOptions(_c.size(threads or 0, "threads"))
        self._object = _c.Object("engine_create", model._object, options)
        self.model = model
        self.threads: int = _c.call("engine_threads", self._object)

    def find(self, image: Image | Source, *, most: int = MOST_SUBJECTS) -> list[Subject]:
        """The subjects, the most prominent first. With a region, or no finder, there is one."""
        found = _c.Subjects()
        with self._object.lock:
            _c.call("engine_find", self._object, c_image(image), _c.size(most, "most"), found)
            return [read_subject(self.model, each) for each in found.items[: found.count]]

    def run(self, image: Image | Source) -> list[float]:
        """The first subject's output for each concept. Raises if there is no subject."""
        outputs = _c.Outputs()
        with self._object.lock:
            _c.call("engine_run", self._object, c_image(image), outputs)
            values: list[float] = outputs.values[: outputs.count]
        return values

    def cancel(self) -> None:
        """Makes another thread's run raise, with Status.CANCELLED."""
        _c.call("engine_cancel", self._object)

    def selftest(self) -> None:
        """Raises unless this CPU computes the model rightly, as `hunch selftest` checks it."""
        with self._object.lock:
            _c.call("engine_selftest", self._object)
