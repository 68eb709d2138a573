"""What the crowd's answers add to a bird model for clear photos, poor ones and none.

    bench/run answers birds

It plays the model's default policy with unit costs, among CUB's 200 species.
The exit status is 1 if a target is missed.
"""

import argparse
import io
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps
from scipy.ndimage import uniform_filter1d

from bench import birds
from bench.birds import BIRDS, look, read_rows
from bench.harness import WORK, add_rounds, hunch_json, judge, print_table, take_turns

COVERAGE = (93, 97)


def distant(photo: Image.Image) -> Image.Image:
    return ImageOps.cover(photo, (36, 36))


def shaken(photo: Image.Image) -> Image.Image:
    """Smeared sideways by a twelfth of its shorter side. No model was trained on this."""
    return Image.fromarray(uniform_filter1d(np.array(photo), min(photo.size) // 12, axis=1))


def compressed(photo: Image.Image) -> Image.Image:
    """128 pixels on its shorter side, as a JPEG of quality 8. Nor on this."""
    file = io.BytesIO()
    ImageOps.cover(photo, (128, 128)).save(file, "JPEG", quality=8)
    return Image.open(file)


def targets(small: bool) -> dict[str, tuple[float, float]]:
    lists = (
        f"{kind}: in the list {when}, %"
        for kind in ("clear", "distant", "none")
        for when in ("before", "after")
    )
    return dict.fromkeys(lists, COVERAGE) | {
        "distant: right after five, %": (52 if small else 73, 100),
        "distant: gain, points": (8 if small else 3, 100),
        "clear: least gain, points": (-0.3, 100),
        "clear: questions a case": (0, 5 if small else 1),
        "none: in the first five after five, %": (58, 100),
        "none: in the first five after ten, %": (70, 100),
        "A step's time over CooP's": (0, 10),
    }


def play(model: Path, table: Path, *flags: object) -> list[Any]:
    """The curve up to ten questions, with its shares in per cent."""
    policy = birds.among_cub(model.with_name("policy.yaml"))
    words = "--policy", policy, "--costs=unit", "--budget=10", "--bootstrap=0"
    curve = hunch_json("eval", model, table, *words, *flags)["curve"]
    return [
        p | {k: 100 * p[k] for k in ("value", "top_five", "shortlisted", "coverage")} for p in curve
    ]


def step_ratio(model: Path, photo: Path, rounds: int) -> float:
    def time(*flags: object) -> float:
        report = hunch_json("bench", model, photo, "--runs=20", "--threads=1", *flags)
        return float(report["policy_step"]["median_us"])

    coop = partial(time, "--policy", model.with_name("coop.yaml"))
    times = take_turns({"default": time, "coop": coop}, rounds)
    return times["default"] / times["coop"]


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run answers", description="Plays real answers.")
    birds.add_subjects(parser)
    add_rounds(parser, 3)
    args = parser.parse_args()
    model, table = args.model or birds.shipped(args.name), BIRDS / f"{args.split}-people-312.csv"
    rows, concepts = read_rows(table), hunch_json("info", model)["concepts"]
    photos, curves = [BIRDS / row["image"] for row in rows], {}
    for spoil in (None, distant, shaken, compressed):
        raw = birds.write_table(WORK / "spoilt.csv", rows, concepts, look(model, photos, spoil))
        curves[spoil.__name__ if spoil else "clear"] = play(model, raw)
    curves["none"] = play(model, table, "--no-image")

    keys = (
        "value",
        "top_five",
        "spent",
        "shortlisted",
        "coverage",
        "shortlist_length",
        "calibration_error",
    )
    lines = [
        (kind, *(", ".join(f"{c[b][k]:.3g}" for b in (0, 5, 10)) for k in keys))
        for kind, c in curves.items()
    ]
    print_table(
        (
            "After 0, 5 and 10",
            "Right, %",
            "First five, %",
            "Questions",
            "Given a list, %",
            "In it, %",
            "Length",
            "Calibration error",
        ),
        lines,
    )
    clear, poor, none = curves["clear"], curves["distant"], curves["none"]
    figures = {
        "distant: right after five, %": poor[5]["value"],
        "distant: gain, points": poor[5]["value"] - poor[0]["value"],
        "clear: least gain, points": min(point["value"] for point in clear) - clear[0]["value"],
        "clear: questions a case": clear[5]["spent"],
        "none: in the first five after five, %": none[5]["top_five"],
        "none: in the first five after ten, %": none[10]["top_five"],
        "A step's time over CooP's": step_ratio(model, photos[0], args.rounds),
    }
    for kind in ("clear", "distant", "none"):
        for when, budget in (("before", 0), ("after", 5)):
            figures[f"{kind}: in the list {when}, %"] = curves[kind][budget]["coverage"]
    return judge(figures, targets(args.name == "birds-small"))


if __name__ == "__main__":
    sys.exit(main())
