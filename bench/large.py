"""The memory that a PNG of 100 megapixels takes, and the time to reach into 100,000 records."""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

from bench import harness
from bench.harness import HUNCH, HUNCH_UI, ROOT
from bench.server import Server

SIDE, RECORDS = 10_000, 100_000
MOST_MIB, MOST_MS = 64, 200
CROW = ROOT / "examples/crow.jpg"


def ask(model: Path, image: Path, *flags: object) -> list[str]:
    return list(map(str, [HUNCH, "ask", model, image, "--json", "--force", *flags]))


def asking_mib(command: list[str]) -> float:
    with harness.start(command) as process:
        return process.peak_mib()


def page_mib(model: Path, images: list[Path]) -> float:
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(HUNCH_UI, Path(folder), model) as server,
        ThreadPoolExecutor(len(images)) as pool,
    ):
        list(pool.map(server.open, map(Path.read_bytes, images)))
        return harness.peak_mib(Path(f"/proc/{server.process.pid}"))


def measure_memory(model: Path, folder: Path) -> dict[str, float]:
    png, wide = folder / "large.png", folder / "wide.png"
    Image.open(CROW).resize((SIDE, SIDE), Image.Resampling.NEAREST).save(png)
    Image.fromarray(
        np.asarray(
            Image.open(CROW).convert("L").resize((SIDE, SIDE), Image.Resampling.NEAREST), np.uint16
        )
        * 257
    ).save(wide)
    return {
        "ask, the sample crow": asking_mib(ask(model, CROW)),
        "ask, 100 megapixels in colour": asking_mib(ask(model, png)),
        "ask, 100 megapixels of 16-bit grey": asking_mib(ask(model, wide)),
        "ask --record, 100 megapixels": asking_mib(ask(model, png, "--record", folder / "one")),
        "The page, three of those at once": page_mib(model, [png] * 3),
    }


def write_records(model: Path, path: Path) -> None:
    """Each is a case of its own, and the newest is the crow's."""
    with harness.start(ask(model, CROW, "--record", path, "--case", "newest")):
        pass
    newest = path.read_text()
    record = json.loads(newest)
    with path.open("w") as file:
        for number in range(RECORDS - 1):
            image = record["image"] | dict.fromkeys(("checksum", "pixels"), f"{number:016x}")
            print(json.dumps(record | {"case": str(number), "image": image}), file=file)
        file.write(newest)


def timed_ms(work: Callable[[], object]) -> float:
    begun = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - begun)


def measure_records(model: Path, folder: Path, rounds: int) -> dict[str, float]:
    def resume() -> float:
        flags = ["--record", folder / "cases.jsonl", "--resume"]
        with harness.start(ask(model, CROW, *flags)) as process:
            return process.ms

    write_records(model, folder / "cases.jsonl")
    first = resume()
    with Server(HUNCH_UI, folder, model) as server:
        assert server.api("GET", "records")["count"] >= RECORDS
        turns = {
            "Resuming, to the first question": resume,
            "Listing the newest in the page": lambda: timed_ms(
                lambda: server.api("GET", "records")
            ),
        }
        return harness.take_turns(turns, rounds) | {"Indexing a file for the first time": first}


def main() -> int:
    parser = argparse.ArgumentParser("bench/run large", description=__doc__)
    parser.add_argument("--model", type=Path, default=ROOT / "models/birds-small/birds-small.hunch")
    harness.add_rounds(parser, default=9)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        mib = measure_memory(args.model.resolve(), Path(name))
        ms = measure_records(args.model.resolve(), Path(name), args.rounds)
    cpu = harness.describe_cpu(harness.hunch_json("info", args.model)["cpu"])
    print(f"{cpu}. {args.model.name}.")
    harness.print_table(("", "Peak MiB"), [(name, f"{mib[name]:.0f}") for name in mib])
    harness.print_table(("100,000 records", "ms"), [(name, f"{ms[name]:.0f}") for name in ms])
    misses = [
        f"{name}: at most {MOST_MIB} MiB" for name in mib if "ask" in name and mib[name] > MOST_MIB
    ]
    misses += [
        f"{name}: at most {MOST_MS} ms"
        for name in ms
        if "Indexing" not in name and ms[name] > MOST_MS
    ]
    return harness.conclude(misses)


if __name__ == "__main__":
    sys.exit(main())
