"""Time Hunch's backbone beside ONNX Runtime, OpenVINO, LiteRT and ncnn, all in int8.

It prints Markdown and draws a plot. The exit status is 1 if a target is missed, or if a peer other
than ncnn cannot run. docs/benchmarks.md has the method.
"""

import argparse
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from bench import harness
from bench.harness import conclude, describe_cpu, hunch_json, positive, print_table, reaches
from bench.peers.network import TITLES, Network
from bench.peers.plot import plot
from bench.peers.race import HUNCH, MOST_ERROR, Race, run_races
from bench.peers.worker import PEERS

BASELINE = "ONNX Runtime"
BASELINE_TARGET, FASTEST_TARGET = 1.15, 1.0  # How many times as fast as each Hunch is to be.
RUNTIMES = [HUNCH, *(peer.name for peer in PEERS)]


def speed_row(race: Race) -> list[object]:
    best = min(result.ms for result in race.results.values())
    times = {
        name: f"**{result.ms:.2f}**" if result.ms == best else f"{result.ms:.2f}"
        for name, result in race.results.items()
    }
    ratios = [
        f"{race.speed_against(peer):.2f}x" if peer in race.results else "-"
        for peer in (BASELINE, race.fastest_peer or "")
    ]
    return [race.network.title, race.threads, *(times.get(name, "-") for name in RUNTIMES), *ratios]


def setting_row(race: Race) -> list[object]:
    cells = {name: f"{r.setting} ({r.error:.2f})" for name, r in race.results.items()}
    return [race.network.title, race.threads, *(cells.get(name, "-") for name in RUNTIMES)]


def misses(race: Race) -> Iterator[str]:
    for peer, target in ((BASELINE, BASELINE_TARGET), (race.fastest_peer or "", FASTEST_TARGET)):
        if peer in race.results and not reaches(speed := race.speed_against(peer), target):
            yield f"{race.title}: {speed:.2f}x {peer}, not {target:g}x"
    for name, result in race.results.items():
        if not result.error <= MOST_ERROR:
            yield f"{race.title}: {name}'s outputs are wrong"
    yield from (f"{race.title}: {peer.name} must run" for peer in race.failures if peer.required)


def report(races: list[Race]) -> int:
    about = hunch_json("bench", races[0].network.hunch_model(), "--runs", 1, "--threads", 1)
    versions = ", ".join(f"{peer.name} {version(peer.package)}" for peer in PEERS)
    print(f"{describe_cpu(about['cpu'])}. Hunch {about['version']}, {versions}.")
    print("\nThe backbone's median time in ms, and how many times as fast Hunch is:")
    header = ["Network", "Threads", *RUNTIMES]
    print_table([*header, f"Against {BASELINE}", "Against the fastest"], map(speed_row, races))
    print("\nThe setting that was fastest, and its error against fp32:")
    print_table(header, map(setting_row, races), words=len(header))
    for race in races:
        for peer, cause in race.failures.items():
            print(f"\n{peer.name} could not run {race.title}: {cause}")
    return conclude([miss for race in races for miss in misses(race)])


def main() -> int:
    parser = argparse.ArgumentParser("bench/run peers", description=__doc__)
    add = parser.add_argument
    add("networks", nargs="*", metavar="NETWORK", help=f"of {', '.join(TITLES)} (default: all)")
    add("--threads", type=positive, nargs="+", default=[1, 2], metavar="N", help="(default: 1 2)")
    harness.add_rounds(parser, default=11)
    harness.add_work(parser)
    add("--plot", type=Path, metavar="FILE.svg", help="(default: peers.svg in the work folder)")
    args = parser.parse_args()
    if unknown := [name for name in args.networks if name not in TITLES]:
        parser.error(f"unknown network {unknown[0]}; choose from {', '.join(TITLES)}")

    networks = [Network(args.work / name) for name in TITLES if name in (args.networks or TITLES)]
    for network in networks:
        print(f"Preparing {network.title}", file=sys.stderr)
        network.export()
        network.hunch_model()
    races = []
    with harness.expect_idle_machine():
        for threads in sorted(set(args.threads)):
            races += run_races(networks, threads, args.rounds, args.work)
    races.sort(key=lambda race: networks.index(race.network))
    status = report(races)
    (args.plot or args.work / "peers.svg").write_text(plot(races, RUNTIMES))
    return status


if __name__ == "__main__":
    sys.exit(main())
