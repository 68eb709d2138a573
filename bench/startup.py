"""Time `hunch ask` from process start to its first question, against a Python script.

Both run int8 ResNet-18 on a 500 px JPEG. It also measures their peak memory and birds-small's, and
the CPU that Hunch uses while it waits for an answer. The exit status is 1 if a target is missed.
"""

import argparse
import json
import sys
import time
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
from PIL import Image

from bench import harness
from bench.harness import HUNCH, ROOT, hunch_json, start
from bench.peers import onnxruntime
from bench.peers.network import Network, sigmoid

SPEED_TARGET, MOST_SMALL_MIB, MOST_WAITING_CPU = 5, 32, 0.01
WAIT_SECONDS = 1  # From the question on, so that threads that spin before they sleep count.
MOST_DIFFERENCE = 0.05  # In the mean, between the two programs' concept probabilities.


@dataclass
class Program:
    command: list[str]
    peak_mib: float = 0

    def turn(self) -> float:
        with start(self.command) as process:
            self.peak_mib = max(self.peak_mib, process.peak_mib())
            return process.ms

    def first_line(self) -> bytes:
        with start(self.command) as process:
            return process.line

    def waiting_cpu(self) -> float:
        """As a fraction of one core."""
        with start(self.command) as process:
            before = process.cpu_seconds()
            time.sleep(WAIT_SECONDS)
            return (process.cpu_seconds() - before) / WAIT_SECONDS


def make_photo(path: Path) -> Path:
    crow = Image.open(ROOT / "examples/crow.jpg")
    crow.resize((500, 500 * crow.height // crow.width)).save(path, quality=90)
    return path


def check(own: Program, script: Program, model: Path, photo: Path) -> None:
    """These first runs also bring both programs' files into Linux's cache."""
    if json.loads(own.first_line())["event"] != "question":
        sys.exit("Hunch asked no question")
    concepts = list(hunch_json("predict", model, photo)["concepts"].values())
    difference = np.abs(sigmoid(np.array(json.loads(script.first_line()))) - concepts).mean()
    if not difference <= MOST_DIFFERENCE:
        sys.exit(f"the two programs' concept probabilities differ by {difference:.2f}")


def main() -> int:
    parser = argparse.ArgumentParser("bench/run startup", description=__doc__)
    harness.add_rounds(parser, default=21)
    harness.add_work(parser)
    args = parser.parse_args()
    network = Network(args.work / "resnet18")
    network.export()
    model, onnx = network.hunch_model(), onnxruntime.model_file(network, "static u8s8")
    photo = make_photo(args.work / "crow.jpg")
    baseline = ROOT / "bench/startup_baseline.py"
    own = Program([str(HUNCH), "ask", str(model), str(photo), "--json"])
    script = Program([sys.executable, "-I", str(baseline), str(onnx), str(photo)])
    small = Program([str(HUNCH), "ask", "birds-small", str(photo), "--json"])
    small.turn()
    check(own, script, model, photo)

    with harness.expect_idle_machine():
        ms = harness.take_turns({"own": own.turn, "script": script.turn}, args.rounds)
    speed, waiting = ms["script"] / ms["own"], own.waiting_cpu()
    print(
        f"{harness.describe_cpu(hunch_json('info', model)['cpu'])}. "
        f"Pillow {version('pillow')}, ONNX Runtime {version('onnxruntime')}."
    )
    rows = [
        ("Start to first result, median", f"{ms['own']:.1f} ms", f"{ms['script']:.1f} ms"),
        ("Times as fast", f"{speed:.1f}", "1"),
        ("Peak memory", f"{own.peak_mib:.1f} MiB", f"{script.peak_mib:.1f} MiB"),
        ("CPU while waiting", f"{waiting:.2%}", f"{script.waiting_cpu():.2%}"),
    ]
    harness.print_table(("", "Hunch", "Python script"), rows)
    print(f"\nbirds-small peaks at {small.peak_mib:.1f} MiB.")
    targets = {
        f"{SPEED_TARGET}x as fast as the script": harness.reaches(speed, SPEED_TARGET),
        "less memory than the script": own.peak_mib < script.peak_mib,
        f"birds-small under {MOST_SMALL_MIB} MiB": small.peak_mib < MOST_SMALL_MIB,
        f"under {MOST_WAITING_CPU:.0%} of a core while waiting": waiting < MOST_WAITING_CPU,
    }
    return harness.conclude([target for target, met in targets.items() if not met])


if __name__ == "__main__":
    sys.exit(main())
