"""Time Hunch's backbone beside ONNX Runtime, OpenVINO, LiteRT and ncnn, all in int8.

It prints Markdown and draws a plot. The exit status is 1 if a target is missed, or if a peer other
than ncnn cannot run. docs/results.md has the method.
"""

import argparse
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from bench import harness
from bench.harness import conclude, describe_cpu, hunch_json, positive, print_table, reaches
from bench.peers.conditions import LIMITS, Conditions
from bench.peers.network import TITLES, Network
from bench.peers.plot import plot
from bench.peers.race import HUNCH, XNNPACK, Race, is_right, run_races
from bench.peers.worker import PEERS

BASELINE = "ONNX Runtime"
RUNTIMES = [HUNCH, XNNPACK, *(peer.name for peer in PEERS)]

# How many times as fast Hunch is to be: as the baseline, as the fastest peer with AVX2 alone, and
# as XNNPACK where a processor is held to AVX2, since most peers then cannot be.
BASELINE_TARGET = 1.15
AVX2_TARGETS = {"resnet18": 1.15, "inception-v3": 1.15, "mobilenet-v2": 1.15, "vit-s14": 1.05}
XNNPACK_TARGETS = {"resnet18": 2.55, "inception-v3": 1.5, "mobilenet-v2": 1.25, "vit-s14": 1.15}


def speed_row(race: Race) -> list[object]:
    best = min(result.ms for result in race.results.values())
    times = {
        name: f"**{result.ms:.2f}**" if result.ms == best else f"{result.ms:.2f}"
        for name, result in race.results.items()
    }
    ratios = [
        f"{race.speed_against(peer):.2f}x" if peer in race.results else "-"
        for peer in (BASELINE, race.fastest_peer or "", XNNPACK)
    ]
    return [race.network.title, race.threads, *(times.get(name, "-") for name in RUNTIMES), *ratios]


def setting_row(race: Race) -> list[object]:
    cells = {name: f"{r.setting} ({r.error:.2f})" for name, r in race.results.items()}
    return [race.network.title, race.threads, *(cells.get(name, "-") for name in RUNTIMES)]


def targets(race: Race) -> list[tuple[str, float]]:
    conditions, name, fastest = race.conditions, race.network.folder.name, race.fastest_peer or ""
    if conditions.busy:
        return [(fastest, 1)]
    if conditions.isa == "avx2":
        limited = [(XNNPACK, XNNPACK_TARGETS[name])] * conditions.limited
        return [(fastest, AVX2_TARGETS[name]), *limited]
    return [(BASELINE, BASELINE_TARGET)] * (not conditions.limited) + [(fastest, 1)]


def misses(race: Race) -> Iterator[str]:
    for peer, target in targets(race):
        if peer in race.results and not reaches(speed := race.speed_against(peer), target):
            yield f"{race.title}: {speed:.2f}x {peer}, not {target:g}x"
    for name, result in race.results.items():
        if not is_right(result.setting, result.error):
            yield f"{race.title}: {name}'s outputs are wrong"
    yield from (f"{race.title}: {peer.name} must run" for peer in race.failures if peer.required)


def report(races: list[Race]) -> int:
    about = hunch_json("bench", races[0].network.hunch_model(), "--runs", 1, "--threads", 1)
    versions = ", ".join(f"{peer.name} {version(peer.package)}" for peer in PEERS)
    print(f"{describe_cpu(about['cpu'])}. Hunch {about['version']}, {versions}.")
    if races[0].conditions.limited:
        free = ", ".join(peer.name for peer in PEERS if not peer.has_limit)
        print(f"\nHeld to {races[0].conditions.isa}, but for {free}, which are never the fastest.")
    if races[0].conditions.busy:
        print("\nAnother program kept one core busy.")
    print("\nThe backbone's median time in ms, and how many times as fast Hunch is:")
    header = ["Network", "Threads", *RUNTIMES]
    rivals = [f"Against {name}" for name in (BASELINE, "the fastest", XNNPACK)]
    print_table(header + rivals, map(speed_row, races))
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
    add("--isa", choices=LIMITS, help="hold those that can be held to these instructions")
    add("--busy", action="store_true", help="keep one core busy meanwhile")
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
    features = hunch_json("info", networks[0].hunch_model())["cpu"]["features"]
    conditions = Conditions.on(features, args.isa, busy=args.busy)
    counts = sorted(set(args.threads))
    races = [Race(network, threads, conditions) for network in networks for threads in counts]
    with harness.expect_idle_machine(), conditions.held():
        for threads in counts:
            run_races([race for race in races if race.threads == threads], args.rounds, args.work)
    status = report(races)
    plot(races, RUNTIMES).savefig(args.plot or args.work / "peers.svg")
    return status


if __name__ == "__main__":
    sys.exit(main())
