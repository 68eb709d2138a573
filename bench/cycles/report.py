"""The tables, and the targets that they are held to."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from bench.cycles.cores import CORES
from bench.cycles.count import Part, total
from bench.cycles.published import TIMINGS, modelled_ms
from bench.harness import print_table, reaches

# How many times as fast the backbone is to be as with XNNPACK alone. Elsewhere it is 1.
TARGETS = {
    "a76": {"birds-small": 1.35, "mobilenet-v2": 1.35, "birds": 1.25, "resnet18": 1.1},
    "a72": {"birds-small": 1.25, "mobilenet-v2": 1.25, "birds": 1.1, "resnet18": 1.2},
}
LOAD_TARGET = 2  # For birds.
KERNEL_TARGET = 1.15  # What a kernel must gain, to be the default without having met a board.
FIGURES = ["Instructions", "Cycles in the core", "Cycles", "MB moved", "MB fetched"]


def millions(count: float) -> str:
    return f"{count / 1e6:.{1 if count >= 1e7 else 2}f}"


def figures(part: Part) -> list[str]:
    fetched = " / ".join(millions(64 * misses) for misses in part.misses)
    counts = part.instructions, part.core_cycles, part.cycles, part.moved
    return [*map(millions, counts), fetched]


def stage(parts: Sequence[Part], name: str) -> list[Part]:
    return [part for part in parts if part.about["stage"] == name]


@dataclass(frozen=True)
class Run:
    model: str
    core: str
    ours: list[Part]
    xnnpack: list[Part]

    def speed(self, name: str = "backbone") -> float:
        return total(stage(self.xnnpack, name)).cycles / total(stage(self.ours, name)).cycles

    def misses(self) -> Iterator[str]:
        targets = {"backbone": TARGETS.get(self.core, {}).get(self.model, 1)}
        if self.model == "birds" and self.core in TARGETS:
            targets["load"] = LOAD_TARGET
        for name, target in targets.items():
            if not reaches(speed := self.speed(name), target):
                yield f"{self.model}'s {name} on the {self.core}: {speed:.2f}x, not {target:g}x"


def print_operators(run: Run) -> None:
    rows = []
    for part in run.ours:
        about = part.about
        if about.get("kernel") != "":
            words = [about.get(key, "") for key in ("kernel", "input", "output")]
            rows.append([about.get("operator", about["stage"]), *words, *figures(part)])
    print(f"\n{run.model} on the {run.core}, in millions:")
    print_table(["Part", "Kernel", "Input", "Output", *FIGURES], rows, words=4)


def print_runs(runs: Sequence[Run]) -> None:
    rows = []
    for run in runs:
        ours, theirs = (total(stage(parts, "backbone")) for parts in (run.ours, run.xnnpack))
        rate = f"{ours.about['macs'] / ours.core_cycles:.1f}"
        speeds = run.speed(), theirs.core_cycles / ours.core_cycles, run.speed("load")
        rows.append([run.model, run.core, *figures(ours), rate, *(f"{s:.2f}x" for s in speeds)])
    print("\nThe backbone in millions, and how many times as fast it is as with XNNPACK alone:")
    speeds_header = ["Speed", "In the core alone", "Of loading"]
    print_table(["Model", "Core", *FIGURES, "MAC a core cycle", *speeds_header], rows, words=2)


def judge_kernels(runs: Sequence[Run]) -> list[str]:
    """Compares each of Hunch's kernels with XNNPACK, over all the layers that it takes."""
    layers = defaultdict(list)
    for run in runs:
        for ours, theirs in zip(run.ours, run.xnnpack, strict=True):
            if ours.about.get("kernel") != theirs.about.get("kernel"):
                layers[run.core, ours.about["kernel"].split()[0]].append((ours, theirs))
    rows, misses = [], []
    for (core, kernel), pairs in sorted(layers.items()):
        ours, theirs = (total(side) for side in zip(*pairs, strict=True))
        speed = theirs.cycles / ours.cycles
        fetches = (ours.cycles - ours.core_cycles) / (theirs.cycles - theirs.core_cycles)
        rows.append([core, kernel, len(pairs), f"{speed:.2f}x", f"{fetches:.0%}"])
        if speed < KERNEL_TARGET or not reaches(1 / fetches, 1):
            misses.append(f"{kernel} does not earn its place on the {core}")
    print("\nEach kernel against XNNPACK on the same layers:")
    print_table(["Core", "Kernel", "Layers", "Speed", "Cost of its misses"], rows, words=2)
    return misses


def judge_peers(runs: Sequence[Run], best: Mapping[tuple[str, str, str], Part]) -> list[str]:
    """`best` is by network, core and peer."""
    rows, misses = [], []
    for run in runs:
        ours = total(stage(run.ours, "backbone"))
        for (network, core, peer), part in best.items():
            if (network, core) == (run.model, run.core):
                speeds = part.cycles / ours.cycles, part.core_cycles / ours.core_cycles
                about = [network, core, peer, part.about["setting"]]
                rows.append([*about, *figures(part), *(f"{s:.2f}x" for s in speeds)])
                misses += [f"{peer} is ahead on {network}, on the {core}"] * (speeds[0] < 1)
    print("\nEach peer at its best setting, and how many times as fast Hunch is:")
    header = ["Network", "Core", "Peer", "Setting", *FIGURES, "Speed", "In the core alone"]
    print_table(header, rows, words=4)
    rows = []
    for timing in TIMINGS:
        if found := best.get((timing.network, timing.core, timing.runtime)):
            ms = modelled_ms(found, CORES[timing.core])
            about = [timing.runtime, timing.network, CORES[timing.core].board]
            rows.append([*about, f"{timing.ms:g}", f"{ms:.1f}", f"{ms / timing.ms - 1:+.0%}"])
    print("\nThe model against published timings on four threads, in ms:")
    print_table(["Runtime", "Network", "Board", "Published", "Modelled", "Error"], rows, words=3)
    return misses
