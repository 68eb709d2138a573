"""Runs an ARM program under qemu with counter.c, and prices each part that it marks."""

import hashlib
import json
import os
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from bench.cycles.cores import Core
from bench.cycles.prices import DIGITS, prices_of
from bench.harness import HUNCH, ROOT

COUNTER = HUNCH.with_name("libcycles-counter.so")
GUEST = ROOT / "build-aarch64/cycles-guest"
RARE = 2000  # A block that accounts for fewer instructions than this gets a cycle for each.


@dataclass(frozen=True)
class Part:
    about: dict[str, Any]  # The line that the program printed for it.
    instructions: int
    core_cycles: float  # If every load and store met the first cache.
    cycles: float
    moved: int  # Bytes loaded and stored.
    misses: tuple[int, ...]  # Of each cache.
    blocks: dict[str, float] = field(default_factory=dict)  # The cycles in each.


def total(parts: Sequence[Part]) -> Part:
    return Part(
        {"macs": sum(part.about.get("macs", 0) for part in parts)},
        sum(part.instructions for part in parts),
        sum(part.core_cycles for part in parts),
        sum(part.cycles for part in parts),
        sum(part.moved for part in parts),
        tuple(map(sum, zip(*(part.misses for part in parts), strict=True))),
    )


@dataclass(frozen=True)
class Emulation:
    core: Core
    work: Path
    sysroot: str = "sysroot-aarch64"  # In the cache.

    def count(
        self, command: Sequence[object], variables: Mapping[str, str], reads: Iterable[Path]
    ) -> list[Part]:
        """The counts are kept, and serve again until one of the files that it `reads` changes."""
        key = hashlib.sha256(repr((self.core, command, variables)).encode())
        for path in (COUNTER, *reads):
            key.update(path.read_bytes())
        kept = self.work / f"{key.hexdigest()[:20]}.json"
        if not kept.exists():
            kept.write_text(json.dumps(self.emulate(command, variables)))
        return self.price(json.loads(kept.read_text()))

    def emulate(self, command: Sequence[object], variables: Mapping[str, str]) -> list[Any]:
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder)
            self.core.make_root(Path(os.environ["HUNCH_CACHE"], self.sysroot), root)
            caches = "".join(f",cache={c.kib * 1024}x{c.ways}" for c in self.core.caches)
            plugin = f"{COUNTER},out={root}/counts{caches}"
            line = ["qemu-aarch64", "-L", root, "-cpu", self.core.name, "-plugin", plugin, *command]
            env = {"PATH": os.environ["PATH"], **variables}
            printed = subprocess.check_output(list(map(str, line)), env=env, text=True)
            pairs = zip(
                printed.splitlines(), (root / "counts").read_text().splitlines(), strict=True
            )
        return [{"about": json.loads(about), **json.loads(counts)} for about, counts in pairs]

    def price(self, stretches: list[Any]) -> list[Part]:
        instructions: Counter[str] = Counter()
        for stretch in stretches:
            for code, runs in stretch["blocks"]:
                instructions[code] += runs * len(code) // DIGITS
        common = {code for code, count in instructions.items() if count >= RARE}
        prices = prices_of(common, self.core, self.work)
        parts = []
        for stretch in stretches:
            blocks: Counter[str] = Counter()
            for code, runs in stretch["blocks"]:
                blocks[code] += runs * (prices[code] if code in common else len(code) // DIGITS)
            core_cycles = sum(blocks.values())
            waits = np.dot(stretch["misses"], [cache.fill_cycles for cache in self.core.caches])
            count = sum(runs * len(code) // DIGITS for code, runs in stretch["blocks"])
            figures = count, core_cycles, core_cycles + int(waits), stretch["bytes"]
            parts.append(Part(stretch["about"], *figures, tuple(stretch["misses"]), dict(blocks)))
        return parts

    def hunch(self, model: Path, image: Path, kernels: str = "") -> list[Part]:
        return self.count([GUEST, model, image], {"HUNCH_KERNELS": kernels}, [GUEST, model, image])
