"""How far the model is from timings that others have published for real boards."""

from dataclasses import dataclass

from bench.cycles.cores import Core
from bench.cycles.count import Part

THREADS = 4


@dataclass(frozen=True)
class Timing:
    runtime: str
    network: str
    core: str
    ms: float  # In int8, on four threads.


# From XNNPACK's README, whose figures are through LiteRT, and ncnn's benchmark/README.md.
TIMINGS = (
    Timing("LiteRT", "mobilenet-v2", "a72", 17),
    Timing("ncnn", "resnet18", "a72", 83.9),
    Timing("ncnn", "resnet18", "a76", 16.7),
)


def modelled_ms(part: Part, core: Core) -> float:
    """The threads share the work perfectly, but for their one path to memory."""
    waiting = part.misses[-1] * core.caches[-1].fill_cycles
    return ((part.cycles - waiting) / THREADS + waiting) / core.ghz / 1e6
