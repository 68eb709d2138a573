"""What a race is run under: the instructions that may be used, and whether a core is kept busy."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

# The variables that hold Hunch, with the XNNPACK inside it, and OpenVINO's oneDNN to each limit.
# ONNX Runtime, LiteRT and ncnn have none.
LIMITS = {
    "avx2": {"HUNCH_ISA": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2"},
    "avx-vnni": {"HUNCH_ISA": "avx-vnni", "ONEDNN_MAX_CPU_ISA": "AVX2_VNNI"},
}


@dataclass(frozen=True)
class Conditions:
    isa: str  # The best of the processor's features that may be used.
    limited: bool = False  # Whether the processor has better ones.
    busy: bool = False

    @staticmethod
    def on(features: list[str], limit: str | None, *, busy: bool) -> "Conditions":
        """Takes the features as `hunch info` lists them, the best last."""
        if limit and limit not in features:
            sys.exit(f"this processor has no {limit}")
        best = features[-1] if features else "none"
        return Conditions(limit or best, limit not in (None, best), busy)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Processes that start within this inherit the limit, and share a core with the load."""
        os.environ.update(LIMITS[self.isa] if self.limited else {})
        if not self.busy:
            yield
            return
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as load:
            try:
                os.sched_setaffinity(load.pid, {max(os.sched_getaffinity(0))})
                yield
            finally:
                load.kill()
