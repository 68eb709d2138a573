"""What the benchmarks share. HUNCH names the binary and HUNCH_DATA the data, as in the tests."""

import json
import os
import re
import statistics
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
HUNCH = Path(os.environ.get("HUNCH") or ROOT / "build/hunch").resolve()
HUNCH_UI = HUNCH.with_name("hunch-ui")
DATA = Path(os.environ.get("HUNCH_DATA") or ROOT.parent / "shared/data")
WORK = ROOT / "build/bench"
NOISE = 0.03  # A ratio this close to its target meets it.
MOST_DISTURBANCE = 0.1  # In cores.


def hunch(*words: object, env: Mapping[str, str] | None = None) -> bytes:
    """Runs the command. If it fails, which it will have explained, so does the benchmark."""
    if not HUNCH.is_file():
        sys.exit(f"{HUNCH} is missing: build it, or set HUNCH")
    command, variables = [str(HUNCH), *map(str, words)], {**os.environ, **(env or {})}
    result = subprocess.run(command, stdout=subprocess.PIPE, env=variables, check=False)
    if result.returncode:
        sys.exit(f"hunch {words[0]} failed")
    return result.stdout


def hunch_json(*words: object, env: Mapping[str, str] | None = None) -> Any:
    return json.loads(hunch(*words, "--json", env=env))


def positive(text: str) -> int:
    """A type for argparse, whose message names it: "invalid positive value"."""
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def add_rounds(parser: ArgumentParser, default: int) -> None:
    about = f"how many times to measure each (default: {default})"
    parser.add_argument("--rounds", type=positive, default=default, metavar="N", help=about)


def add_work(parser: ArgumentParser) -> None:
    about = "where to keep the networks and converted models (default: build/bench)"
    parser.add_argument("--work", type=Path, default=WORK, metavar="FOLDER", help=about)


def peak_mib(folder: Path) -> float:
    """The most that a process has had resident, from its folder in /proc."""
    return int(re.findall(r"VmHWM:\s*(\d+)", (folder / "status").read_text())[0]) / 1024


@dataclass(frozen=True)
class Started:
    """A process that has printed its first line, and is waiting for input."""

    folder: Path  # In /proc.
    line: bytes
    ms: float

    def peak_mib(self) -> float:
        return peak_mib(self.folder)

    def cpu_seconds(self) -> float:
        threads = self.folder.glob("task/*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


@contextmanager
def start(command: list[str]) -> Iterator[Started]:
    begun = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout
        line = process.stdout.readline()
        if not line:
            sys.exit(f"{command[0]} failed")
        yield Started(Path(f"/proc/{process.pid}"), line, 1000 * (time.perf_counter() - begun))
        process.communicate()


def take_turns(turns: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """Gives each one's median time. The order rotates, so that none always runs first."""
    order = deque(turns)
    times: dict[str, list[float]] = {name: [] for name in turns}
    for _ in range(rounds):
        for name in order:
            times[name].append(turns[name]())
        order.rotate()
    return {name: statistics.median(times[name]) for name in turns}


def others_cpu_seconds() -> float:
    """Since boot, by all but this process and its finished children, or taken by a hypervisor."""
    user, nice, system, _, _, _, _, stolen = map(int, Path("/proc/stat").read_text().split()[1:9])
    return (user + nice + system + stolen) / os.sysconf("SC_CLK_TCK") - sum(os.times()[:4])


@contextmanager
def expect_idle_machine() -> Iterator[None]:
    """Puts a warning among the results if it was not. The body must wait for its children."""
    begun, used = time.monotonic(), others_cpu_seconds()
    yield
    cores = (others_cpu_seconds() - used) / (time.monotonic() - begun)
    if cores > MOST_DISTURBANCE:
        print(f"**Other programs took {cores:.0%} of a core, so do not trust these times.**\n")


def describe_cpu(cpu: dict[str, Any]) -> str:
    """Takes the `cpu` of `hunch info` or `hunch bench`."""
    return f"{cpu['name']} ({', '.join(cpu['features'])})"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], words: int = 1) -> None:
    """Prints Markdown. The first columns hold words, and the rest figures, which align right."""
    rule = ["---" if column < words else "--:" for column in range(len(header))]
    print()
    for row in (header, rule, *rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def reaches(ratio: float, target: float) -> bool:
    return ratio >= target * (1 - NOISE)


def conclude(misses: Sequence[str]) -> int:
    """Names the targets that were missed, and gives the exit status."""
    print("", *(f"Missed: {miss}." for miss in misses), sep="\n")
    if not misses:
        print("Every target is met.")
    return 1 if misses else 0


def judge(figures: Mapping[str, float], targets: Mapping[str, tuple[float, float]]) -> int:
    """Prints each figure beside the range that it should be in, and gives the exit status."""
    spans = {name: f"{low:g} to {high:g}" for name, (low, high) in targets.items()}
    rows = [(name, f"{value:.4g}", spans.get(name, "")) for name, value in figures.items()]
    print_table(("Measure", "Figure", "Target"), rows)
    judged = ((name, *targets[name]) for name in figures if name in targets)
    return conclude([name for name, low, high in judged if not low <= figures[name] <= high])
