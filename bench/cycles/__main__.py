"""Model the cycles that a backbone takes on one core of a Raspberry Pi. Nothing here is a timing.

It counts blocks of code under qemu, and prices them with llvm-mca. Build first with ./check qemu.
The exit status is 1 if a target is missed. docs/benchmarks.md has the method.
"""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product
from pathlib import Path

from bench import harness
from bench.cycles import peers, report
from bench.cycles.cores import CORES
from bench.cycles.count import COUNTER, GUEST, Emulation, Part
from bench.harness import ROOT, conclude
from bench.peers.network import TITLES, Network

SHIPPED = ["birds-small", "birds"]
IMAGE = ROOT / "examples/crow.jpg"


def model_file(name: str, work: Path) -> Path:
    if name in TITLES:
        network = Network(work / name)
        network.export()
        return network.hunch_model()
    shipped = ROOT / f"models/{name}/{name}.hunch"
    path = shipped if shipped.is_file() else Path(name)
    return path if path.is_file() else sys.exit(f"there is no model {name}")


def count_peers(
    names: list[str], cores: list[str], work: Path, pool: ThreadPoolExecutor
) -> dict[tuple[str, str, str], Part]:
    """The best of each peer's settings that gives the network's outputs."""
    peers.prepare()
    networks = [Network(work / name) for name in names if name in TITLES]
    entrants = [e for network in networks for e in peers.entrants(network, work / "cycles")]
    jobs = list(product(entrants, cores))
    parts = pool.map(lambda job: job[0].count(CORES[job[1]], work / "cycles"), jobs)
    best: dict[tuple[str, str, str], Part] = {}
    for (entrant, core), part in zip(jobs, parts, strict=True):
        key = entrant.network.folder.name, core, entrant.peer.name
        if part.about["error"] < 1 and (key not in best or part.cycles < best[key].cycles):
            best[key] = replace(part, about={"setting": entrant.setting})
    return best


def main() -> int:
    parser = argparse.ArgumentParser("bench/run cycles", description=__doc__)
    add = parser.add_argument
    about = f"a file, a shipped model, or one of {', '.join(TITLES)} (default: all but chest)"
    add("models", nargs="*", default=[*SHIPPED, *TITLES], metavar="MODEL", help=about)
    add("--cores", nargs="+", choices=CORES, default=list(CORES), help="(default: all)")
    add("--kernels", default="", metavar="SET", help="(default: the one that each core gets)")
    add("--operators", action="store_true", help="also print each operator, and the other stages")
    add("--peers", action="store_true", help="also run LiteRT, ncnn and ONNX Runtime")
    harness.add_work(parser)
    args = parser.parse_args()
    if not (GUEST.is_file() and COUNTER.is_file()):
        sys.exit("build first, with ./check qemu")
    subprocess.run([ROOT / "scripts/setup", "cycles"], check=True, stdout=sys.stderr)
    work = args.work.resolve()
    (work / "cycles").mkdir(parents=True, exist_ok=True)
    files = {name: model_file(name, work) for name in args.models}

    def count(name: str, core: str) -> report.Run:
        print(f"Counting {name} on the {core}", file=sys.stderr)
        emulation = Emulation(CORES[core], work / "cycles")
        sides = (emulation.hunch(files[name], IMAGE, s) for s in (args.kernels, "xnnpack"))
        return report.Run(name, core, *sides)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        runs = list(pool.map(lambda job: count(*job), product(files, args.cores)))
        raced = [core for core in args.cores if core in report.TARGETS]
        best = count_peers(args.models, raced, work, pool) if args.peers else {}
    print("Every figure is modelled, for one image on one thread. None is a timing.")
    for run in runs if args.operators else []:
        report.print_operators(run)
    report.print_runs(runs)
    misses = [miss for run in runs for miss in run.misses()] + report.judge_kernels(runs)
    return conclude(misses + (report.judge_peers(runs, best) if best else []))


if __name__ == "__main__":
    sys.exit(main())
