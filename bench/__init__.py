"""Hunch's benchmarks. README.md lists them."""

import os

# These runtimes report their use to their makers, unless told not to before they are imported.
os.environ |= {"ORT_DISABLE_TELEMETRY": "1", "OPENVINO_TELEMETRY_OPTOUT": "1"}
