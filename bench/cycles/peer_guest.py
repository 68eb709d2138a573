"""Runs one peer's setting in an emulated Python, and marks a run for counter.c.

python3 -m bench.cycles.peer_guest MODULE FOLDER SETTING
"""

import importlib
import json
import os
import sys
from pathlib import Path

import numpy as np

from bench.peers.network import Network, sigmoid


def main(module: str, folder: str, name: str) -> None:
    network = Network(Path(folder))
    settings = importlib.import_module(f"bench.peers.{module}").settings(network)
    setting = next(setting for setting in settings if setting.name == name)
    run = setting.load(1)(network.tensors("check")[0])
    run()  # A runtime may leave part of its preparation to the first.
    os.getppid()
    outputs = run()
    os.getppid()
    print(json.dumps({"error": network.error(sigmoid(np.reshape(outputs, (1, -1))))}))


if __name__ == "__main__":
    main(*sys.argv[1:])
