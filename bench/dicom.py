"""Time an uncompressed 3000x3000 16-bit radiograph from its file to the first question.

The time runs from the start of `hunch ask`, so it includes loading the model. The memory is the sum
of the two processes' peaks and, at its largest, the file in memory that they share. The exit
status is 1 if a target is missed.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pydicom

from bench import harness
from bench.harness import HUNCH, ROOT, hunch_json

SIDE = 3000
MOST_EXTRA_MS, MOST_MIB = 100, 150


def make_radiograph(path: Path) -> Path:
    """Noise, which is the worst case for looking up each value's brightness, on a slope."""
    film = pydicom.Dataset()
    film.SOPClassUID = pydicom.uid.DigitalXRayImageStorageForPresentation
    values = np.random.default_rng(0).integers(0, 1 << 15, (SIDE, SIDE), np.uint16)
    values += np.linspace(0, 1 << 15, SIDE, dtype=np.uint16)
    film.set_pixel_data(values, "MONOCHROME1", bits_stored=16)
    film.WindowCenter, film.WindowWidth = 30000, 50000
    film.save_as(path, enforce_file_format=True)
    return path


def first_question_ms(command: list[str]) -> float:
    with harness.start(command) as process:
        if json.loads(process.line)["event"] != "question":
            sys.exit("Hunch asked no question")
        return process.ms


def peaks_mib(command: list[str], folder: Path) -> tuple[float, float]:
    """Of Hunch and of hunch-dicom, which is run through GNU time because it is soon gone."""
    measured, peak = folder / "measured", folder / "peak"
    measured.write_text('#!/bin/sh\nexec time -f %M -o "$PEAK" "$PROGRAM" "$@"\n')
    measured.chmod(0o755)
    program = HUNCH.with_name("hunch-dicom")
    settings = [f"HUNCH_DICOM_PROGRAM={measured}", f"PEAK={peak}", f"PROGRAM={program}"]
    with harness.start(["env", *settings, *command]) as process:
        return process.peak_mib(), int(peak.read_text()) / 1024


def main() -> int:
    parser = argparse.ArgumentParser("bench/run dicom", description=__doc__)
    parser.add_argument("--model", type=Path, default=ROOT / "models/chest/chest.hunch")
    harness.add_rounds(parser, default=15)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        film = make_radiograph(Path(name) / "film.dcm")
        command = [str(HUNCH), "ask", str(args.model), str(film), "--force", "--json"]
        own, program = peaks_mib(command, Path(name))
        shared = film.stat().st_size / 2**20
        turns = {
            "question": lambda: first_question_ms(command),
            "backbone": lambda: hunch_json("bench", args.model, "--runs", 3)["backbone"][
                "median_ms"
            ],
        }
        ms = harness.take_turns(turns, args.rounds)
    extra, memory = ms["question"] - ms["backbone"], own + program + shared
    print(f"{harness.describe_cpu(hunch_json('info', args.model)['cpu'])}. {args.model.name}.")
    rows = [
        ("Start to first question, median", f"{ms['question']:.0f} ms"),
        ("Beyond the backbone's time", f"{extra:.0f} ms"),
        ("Peak memory of hunch", f"{own:.0f} MiB"),
        ("Peak memory of hunch-dicom", f"{program:.0f} MiB"),
        ("With the file that they share", f"{memory:.0f} MiB"),
    ]
    harness.print_table(("", f"{SIDE}x{SIDE}, 16 bits"), rows)
    targets = {
        f"at most {MOST_EXTRA_MS} ms beyond the backbone": extra <= MOST_EXTRA_MS,
        f"at most {MOST_MIB} MiB": memory <= MOST_MIB,
    }
    return harness.conclude([target for target, met in targets.items() if not met])


if __name__ == "__main__":
    sys.exit(main())
