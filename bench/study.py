"""Times `hunch tune` and `hunch eval` on the reference bird tables, and draws the papers' curves.

Exits with 1 if a time is past its target. The targets are for two cores.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from bench.harness import DATA, hunch

REFERENCE = DATA / "birds/reference"
VAL, TEST = REFERENCE / "val.csv", REFERENCE / "test.csv"

TUNE_SECONDS, EVAL_SECONDS = 10, 2
LARGEST_GROWTH = 12  # In time, for a table of ten times the size.
POLICIES: dict[str, dict[str, object]] = {
    "coop": {"budget": 10},
    "coop-magnitude": {"budget": 10, "coop": {"cis": "magnitude"}},
    "greedy": {"budget": 10, "policy": "greedy"},
    "coop-with-costs": {"budget": 30},
}
RANDOM_COSTS = ("--costs", "random")


def seconds(repeats: int, *args: object) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        hunch(*args, "--threads", 2)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def report(what: str, value: float, unit: str, target: float) -> bool:
    met = value <= target
    print(f"{what:36}{value:6.2f} {unit:6}target {target}{'' if met else ', MISSED'}", flush=True)
    return met


def measure(work: Path, model: Path, repeats: int) -> list[bool]:
    """Leaves each tuned policy in `work`."""
    met = []
    for name, settings in POLICIES.items():
        untuned, tuned = work / "untuned.yaml", work / f"{name}.yaml"
        untuned.write_text(json.dumps(settings))
        costs = RANDOM_COSTS if name == "coop-with-costs" else ()
        taken = seconds(repeats, "tune", model, VAL, "--policy", untuned, "-o", tuned, *costs)
        met.append(report(f"tune {name}", taken, "s", TUNE_SECONDS))
        if not costs:
            taken = seconds(repeats, "eval", model, TEST, "--policy", tuned)
            met.append(report(f"eval {name}", taken, "s", EVAL_SECONDS))

    header, *rows = TEST.read_text().splitlines(keepends=True)
    large = work / "large.csv"
    large.write_text(header + "".join(rows * 10))
    once, tenfold = (
        seconds(repeats, "eval", model, table, "--policy", work / "coop.yaml")
        for table in (TEST, large)
    )
    return [*met, report("eval on ten times the cases", tenfold / once, "times", LARGEST_GROWTH)]


def draw_curves(work: Path, model: Path, folder: Path) -> None:
    def compare(plot: str, names: list[str], *flags: object) -> None:
        policies = [word for name in names for word in ("--policy", work / f"{name}.yaml")]
        table = hunch("eval", model, TEST, *policies, "--plot", folder / plot, *flags)
        print(f"\n{table.decode()}", end="")

    folder.mkdir(parents=True, exist_ok=True)
    unit = ["coop", "coop-magnitude", "greedy"]
    compare("unit-costs.svg", unit, "--baselines", "random,skyline", "--draws", 10)
    priced = ["coop-with-costs", "coop", "greedy"]
    budgets = ",".join(str(budget) for budget in range(0, 31, 3))
    compare(
        "random-costs.svg", priced, "--baselines", "random", *RANDOM_COSTS, "--budgets", budgets
    )


def main() -> int:
    parser = argparse.ArgumentParser("bench/run study", description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="runs to take each median of")
    parser.add_argument("--curves", type=Path, metavar="FOLDER", help="also draw the curves here")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        model = work / "reference.hunch"
        hunch("convert", REFERENCE / "model.yaml", "-o", model)
        met = measure(work, model, args.repeats)
        if args.curves:
            draw_curves(work, model, args.curves)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
