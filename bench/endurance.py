"""Runs 100,000 sessions and 5,000 images in one process, and sees that its memory stays flat."""

import argparse
import ctypes
import random
import re
import sys
from collections.abc import Callable
from pathlib import Path

import hunch

from bench.harness import HUNCH, ROOT, conclude, print_table

SESSIONS, IMAGES = 100_000, 5_000
MOST_GROWTH = 1.01  # Over the second half, by when Python has filled its lists of spare objects.


def resident_kib() -> int:
    return int(re.findall(r"RssAnon:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def repeat(work: Callable[[], object], count: int) -> tuple[int, int]:
    """The memory after half of the runs, and after all."""
    early = 0
    for run in range(count):
        early = resident_kib() if run == count // 2 else early
        work()
    return early, resident_kib()


def main() -> int:
    parser = argparse.ArgumentParser("bench/run endurance", description=__doc__)
    parser.add_argument("model", nargs="?", default=ROOT / "models/birds/birds.hunch")
    parser.add_argument("image", nargs="?", default=ROOT / "examples/crow.jpg")
    args = parser.parse_args()
    ctypes.CDLL(str(HUNCH.with_name("libhunch.so.0")))
    model = hunch.Model(args.model)
    policy, engine = hunch.Policy(model), hunch.Engine(model)
    outputs, dice = engine.run(args.image), random.Random(0)

    def session() -> None:
        case = hunch.Session(model, policy)
        case.start(outputs)
        while choice := case.next():
            case.answer(choice.question, dice.choice(choice.question.options).id)

    results = {
        f"{SESSIONS:,} sessions": repeat(session, SESSIONS),
        f"{IMAGES:,} images": repeat(lambda: engine.run(args.image), IMAGES),
    }
    rows = [(name, *sizes) for name, sizes in results.items()]
    print_table(["Work", "KiB halfway", "KiB at the end"], rows)
    grown = [name for name, early, late in rows if late > early * MOST_GROWTH]
    return conclude([f"memory grew over {name}" for name in grown])


if __name__ == "__main__":
    sys.exit(main())
