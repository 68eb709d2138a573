"""What a block of machine code costs on a core, by llvm-mca."""

import json
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

from bench.cycles.cores import Core

LLVM = 19
ITERATIONS = 100
DIGITS = 8  # Of an instruction, in hexadecimal.


def llvm(tool: str, text: str, *flags: str) -> str:
    command = [f"llvm-{tool}-{LLVM}", "-mattr=+all", *flags]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def disassemble(code: str) -> list[str]:
    """A call is given as a jump, since what it calls is priced by itself."""
    text = " ".join(f"{byte:#x}" for byte in bytes.fromhex(code))
    lines = llvm("mc", text, "--disassemble", "-triple=aarch64").splitlines()
    lines = [re.sub(r"^\tbl(r?)\t", r"\tb\1\t", line) for line in lines if line != "\t.text"]
    if len(lines) * DIGITS != len(code):
        raise ValueError("llvm-mc does not know every instruction")
    return lines


def simulate(schedule: str, blocks: list[str]) -> list[float]:
    """The cycles that each block takes when it is run over and over."""
    lines = iter(disassemble("".join(blocks)))
    text = "".join(
        "# LLVM-MCA-BEGIN\n"
        + "".join(f"{next(lines)}\n" for _ in range(len(block) // DIGITS))
        + "# LLVM-MCA-END\n"
        for block in blocks
    )
    flags = ["-mtriple=aarch64", f"-mcpu={schedule}", f"-iterations={ITERATIONS}"]
    flags += ["-all-views=0", "-summary-view", "-skip-unsupported-instructions=lack-sched"]
    totals = re.findall(r"Total Cycles: +(\d+)", llvm("mca", text, *flags))
    if len(totals) != len(blocks):
        raise ValueError("llvm-mca did not price every block")
    return [int(total) / ITERATIONS for total in totals]


def prices_of(blocks: Iterable[str], core: Core, work: Path) -> dict[str, float]:
    """Keeps what it works out in the folder `work`."""
    path = work / f"{core.schedule}.jsonl"
    path.touch()
    known: dict[str, float] = dict(map(json.loads, path.read_text().splitlines()))
    if new := sorted(set(blocks) - known.keys()):
        priced = list(zip(new, simulate(core.schedule, new), strict=True))
        with path.open("a") as file:
            file.write("".join(f"{json.dumps(pair)}\n" for pair in priced))
        known.update(priced)
    return known
