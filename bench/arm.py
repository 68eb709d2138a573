"""How often emulated ARM processors give this machine's top label, on the bird test photos.

Build first with ./check qemu. An int8 model runs as a Raspberry Pi 4 and a Pi 5, and an fp16 model
as a Pi 5 alone, since only that computes in fp16. Each emulated result is kept in the work folder,
so an interrupted run carries on. Emulation says nothing of speed.
"""

import csv
import hashlib
import json
import os
import subprocess
import sys
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.harness import DATA, ROOT, add_work, conclude, hunch_json, positive, print_table

ARM_HUNCH = ROOT / "build-aarch64/hunch"
TARGET = 0.98


@dataclass(frozen=True)
class Emulated:
    cpu: str
    model: Path
    work: Path

    def run(self, command: str, *words: object) -> bytes:
        qemu = ["qemu-aarch64", "-L", f"{os.environ['HUNCH_CACHE']}/sysroot-aarch64"]
        line = [*qemu, "-cpu", self.cpu, ARM_HUNCH, command, self.model, *words, "--json"]
        return subprocess.check_output(list(map(str, line)))

    def computes_in_fp16(self) -> bool:
        return bool(json.loads(self.run("info"))["cpu"]["fp16_arithmetic"])

    def predict(self, photo: Path) -> Any:
        key = hashlib.sha256(b"".join(path.read_bytes() for path in (ARM_HUNCH, self.model, photo)))
        kept = self.work / f"{self.cpu}-{key.hexdigest()[:20]}.json"
        if not kept.exists():
            kept.write_bytes(self.run("predict", photo, "--threads=1"))
        return json.loads(kept.read_bytes())


def choose_photos(count: int) -> list[Path]:
    """Evenly spaced through the table, which is in order of species."""
    with open(DATA / "birds/test.csv", newline="", encoding="utf-8") as table:
        photos = [DATA / "birds" / case["image"] for case in csv.DictReader(table)]
    return [photos[i * len(photos) // count] for i in range(count)]


def compare(emulated: Emulated, reference: Path, photos: list[Path]) -> tuple[int, float]:
    """How many labels are the same, and the largest gap in a concept's probability."""
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        there = list(pool.map(emulated.predict, photos))
    here = [hunch_json("predict", reference, photo) for photo in photos]
    pairs = list(zip(there, here, strict=True))
    gaps = (abs(a["concepts"][key] - p) for a, b in pairs for key, p in b["concepts"].items())
    return sum(a["label"] == b["label"] for a, b in pairs), max(gaps)


def main() -> int:
    parser = ArgumentParser(prog="bench/run arm", description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, metavar="MODEL")
    parser.add_argument("--photos", type=positive, default=100, metavar="N", help="default: 100")
    about = "the model that this machine runs, such as the fp32 one (default: the same)"
    parser.add_argument("--reference", type=Path, metavar="MODEL", help=about)
    add_work(parser)
    args = parser.parse_args()
    photos, work = choose_photos(args.photos), args.work / "arm"
    work.mkdir(parents=True, exist_ok=True)
    rows, misses = [], []
    for model in args.models:
        precision = hunch_json("info", model)["precision"]
        for cpu in ["cortex-a76"] if precision == "fp16" else ["cortex-a76", "cortex-a72"]:
            emulated = Emulated(cpu, model, work)
            if precision == "fp16" and not emulated.computes_in_fp16():
                sys.exit(f"this qemu's {cpu} does not compute in fp16")
            same, gap = compare(emulated, args.reference or model, photos)
            rows.append([model, precision, cpu, f"{same} of {len(photos)}", f"{gap:.3f}"])
            if same < TARGET * len(photos):
                misses.append(f"{model} keeps under {TARGET:.0%} of its labels on {cpu}")
    header = ["Model", "Precision", "Processor", "Same label", "Largest gap in a concept"]
    print_table(header, rows, words=3)
    return conclude(misses)


if __name__ == "__main__":
    sys.exit(main())
