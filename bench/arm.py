"""How often emulated ARM processors give this machine's top label, on the bird test photos.

Build first with ./check qemu. An int8 model runs as a Raspberry Pi 4 and a Pi 5, and an fp16 model
as a Pi 5 alone, since only that computes in fp16. Emulation says nothing of speed.
"""

import csv
import json
import os
import subprocess
import sys
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from bench.harness import DATA, ROOT, hunch_json, positive

TARGET = 0.98


def emulate(cpu: str, *words: object) -> Any:
    sysroot = f"{os.environ['HUNCH_CACHE']}/sysroot-aarch64"
    command = ["qemu-aarch64", "-L", sysroot, "-cpu", cpu, ROOT / "build-aarch64/hunch"]
    return json.loads(subprocess.check_output(list(map(str, [*command, *words, "--json"]))))


def choose_photos(count: int) -> list[str]:
    """Evenly spaced through the table, which is in order of species."""
    with open(DATA / "birds/test.csv", newline="", encoding="utf-8") as table:
        photos = [str(DATA / "birds" / case["image"]) for case in csv.DictReader(table)]
    return [photos[i * len(photos) // count] for i in range(count)]


def compare(model: str, precision: str, cpu: str, photos: list[str]) -> bool:
    if precision == "fp16" and not emulate(cpu, "info", model)["cpu"]["fp16_arithmetic"]:
        sys.exit(f"this qemu's {cpu} does not compute in fp16")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        there = list(pool.map(partial(emulate, cpu, "predict", "--threads=1", model), photos))
    same, gap = 0, 0.0
    for photo, found in zip(photos, there, strict=True):
        expected = hunch_json("predict", model, photo)
        same += found["label"] == expected["label"]
        gap = max(
            gap, *(abs(found["concepts"][key] - p) for key, p in expected["concepts"].items())
        )
    print(f"| {model} | {precision} | {cpu} | {same} of {len(photos)} | {gap:.3f} |", flush=True)
    return same >= TARGET * len(photos)


def main() -> None:
    parser = ArgumentParser(prog="bench/run arm", description=__doc__)
    parser.add_argument("models", nargs="+", metavar="MODEL")
    parser.add_argument("--photos", type=positive, default=100, metavar="N", help="default: 100")
    arguments = parser.parse_args()
    photos = choose_photos(arguments.photos)
    print("| Model | Precision | Processor | Same label | Largest gap in a concept |")
    print("|---|---|---|---|---|")
    passed = True
    for model in arguments.models:
        precision = hunch_json("info", model)["precision"]
        for cpu in ["cortex-a76"] + ["cortex-a72"] * (precision != "fp16"):
            passed &= compare(model, precision, cpu, photos)
    sys.exit(None if passed else f"fewer than {TARGET:.0%} of the labels are the same")


if __name__ == "__main__":
    main()
