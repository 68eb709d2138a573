"""A made-up day at a feeder, which `hunch watch` follows while it is killed again and again.

    bench/run feeder

The exit status is 1 if a visit is lost or repeated, if memory grows, or if it works between frames.
"""

import argparse
import io
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from PIL import Image

from bench.harness import HUNCH, ROOT, Started, judge, peak_mib, positive

DAWN = int(datetime(2026, 5, 2, 5).timestamp())
SECONDS_A_FRAME = 10
GAP = 30
QUIET_SECONDS = 10


def scene(place: int | None, number: int) -> bytes:
    """The sample crow at one of three places on a lawn, or the lawn alone."""
    with Image.open(ROOT / "examples/crow.jpg") as crow:
        lawn = Image.new("RGB", (960, 540), crow.getpixel((0, 0)))
        crow.thumbnail((300, 300))
        if place is not None:
            lawn.paste(crow, (320 * place + number % 16, 120))
    file = io.BytesIO()
    lawn.save(file, "JPEG", comment=str(number))
    return file.getvalue()


def write_day(folder: Path, frames: int, rng: random.Random) -> Counter[tuple[int, int]]:
    """Gives each visit's first second and its number of frames."""
    visits: Counter[tuple[int, int]] = Counter()
    places: list[int | None] = []
    while len(places) < frames:
        length = min(rng.randint(1, 12), frames - len(places))
        visits[DAWN + len(places) * SECONDS_A_FRAME, length] += 1
        places += [rng.randrange(3)] * length + [None] * rng.randint(GAP // SECONDS_A_FRAME + 1, 20)
    for number, place in enumerate(places[:frames]):
        path = folder / f"{number:05}.jpg"
        path.write_bytes(scene(place, number))
        os.utime(path, (DAWN + number * SECONDS_A_FRAME,) * 2)
    return visits


@contextmanager
def watching(folder: Path, records: Path, *flags: str) -> Iterator[subprocess.Popen[bytes]]:
    command = [HUNCH, "watch", "birds-small", folder, "--record", records, f"--gap={GAP}", *flags]
    with (
        records.with_suffix(".lines").open("ab") as lines,
        subprocess.Popen(list(map(str, command)), stdout=lines) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


def told(path: Path) -> Counter[tuple[int, int]]:
    """From its lines or its records."""
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    return Counter(
        (int(datetime.fromisoformat(line["taken"]).timestamp()), line.get("visit", line)["frames"])
        for line in lines
    )


def with_kills(
    folder: Path, visits: Counter[tuple[int, int]], rng: random.Random
) -> dict[str, float]:
    records, kills = folder.with_name("killed.jsonl"), 0
    while True:
        with watching(folder, records, "--once") as process:
            try:
                status = process.wait(rng.uniform(0.1, 1))
                break
            except subprocess.TimeoutExpired:
                kills += 1
    if status:
        sys.exit("hunch watch failed")
    figures: dict[str, float] = {"Visits": visits.total(), "Kills": kills}
    for name, path in (("Records", records), ("Lines", records.with_suffix(".lines"))):
        found = told(path)
        figures[f"{name} lost, repeated or cut"] = (found - visits).total() + (
            visits - found
        ).total()
    return figures


def undisturbed(folder: Path, visits: int) -> dict[str, float]:
    records = folder.with_name("whole.jsonl")
    with watching(folder, records) as process:
        state = Started(Path(f"/proc/{process.pid}"), b"", 0)

        def peak_after(count: int) -> float:
            while records.with_suffix(".lines").read_bytes().count(b"\n") < count:
                if process.poll() is not None:
                    sys.exit("hunch watch failed")
                time.sleep(0.1)
            return peak_mib(state.folder)

        early, late = peak_after(visits // 5), peak_after(visits)
        before = state.cpu_seconds()
        time.sleep(QUIET_SECONDS)
        idle = (state.cpu_seconds() - before) / QUIET_SECONDS
    return {
        "Peak memory, MiB": late,
        "That over the peak after a fifth of the day": late / early,
        "CPU use between frames, % of a core": 100 * idle,
    }


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run feeder", description="Watches a made-up day.")
    parser.add_argument("--frames", type=positive, default=5000, metavar="N", help="default: 5000")
    args, rng = parser.parse_args(), random.Random(0)
    with tempfile.TemporaryDirectory() as work:
        (folder := Path(work, "frames")).mkdir()
        visits = write_day(folder, args.frames, rng)
        figures = with_kills(folder, visits, rng) | undisturbed(folder, visits.total())
    return judge(
        figures,
        {
            "Records lost, repeated or cut": (0, 0),
            "Lines lost, repeated or cut": (0, 0),
            "That over the peak after a fifth of the day": (0, 1.05),
            "CPU use between frames, % of a core": (0, 0.01),
        },
    )


if __name__ == "__main__":
    sys.exit(main())
