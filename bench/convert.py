"""Time the conversion of Inception-v3 to int8 with 200 calibration photos, and find its memory.

Another 100 photos are held out for the comparison with fp32. The exit status is 1 if a target is
missed. The targets are for two cores.
"""

import argparse
import json
import os
import subprocess
import sys
import time

from bench import harness
from bench.harness import DATA, HUNCH, hunch_json

NETWORK = "inception-v3"
MOST_SECONDS, MOST_MIB = 90, 1024


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    harness.add_work(parser)
    parser.add_argument("--threads", type=harness.positive, default=2, metavar="N")
    args = parser.parse_args()
    manifest, model = args.work / NETWORK / "model.yaml", args.work / NETWORK / "timed.hunch"
    # In a process of its own, since a child's peak memory starts from its parent's.
    if not manifest.exists():
        subprocess.run([sys.executable, "-m", "bench.networks", args.work, NETWORK], check=True)
    command = [HUNCH, "convert", manifest, "-o", model, "--json", f"--threads={args.threads}"]
    command += ["--calibrate", DATA / "birds/train.csv"]
    begun = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds, mib = time.perf_counter() - begun, usage.ru_maxrss / 1024
    if status:
        return 1
    report = json.loads(output)
    print(f"{harness.describe_cpu(hunch_json('info', model)['cpu'])}. {args.threads} threads.")
    rows = [
        ("Calibration photos", report["calibration_images"]),
        ("Time", f"{seconds:.0f} s"),
        ("CPU time", f"{usage.ru_utime + usage.ru_stime:.0f} s"),
        ("Peak memory", f"{mib:.0f} MiB"),
    ]
    harness.print_table(("", "Inception-v3 to int8"), rows)
    targets = {
        f"at most {MOST_SECONDS} s": seconds <= MOST_SECONDS,
        f"at most {MOST_MIB} MiB": mib <= MOST_MIB,
    }
    return harness.conclude([target for target, met in targets.items() if not met])


if __name__ == "__main__":
    sys.exit(main())
