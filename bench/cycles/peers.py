"""The peers' own builds for ARM, each in a Python that qemu runs."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from bench.cycles.cores import Core
from bench.cycles.count import Emulation, Part
from bench.harness import ROOT
from bench.peers import worker
from bench.peers.network import Network, make
from bench.peers.setting import SAFE
from bench.peers.worker import Entry, Peer, Worker

PEERS = [peer for peer in worker.PEERS if peer.name != "OpenVINO"]
PACKAGES = ["numpy", "pillow", "onnx", *(peer.package for peer in PEERS)]
SYSROOT = "sysroot-aarch64-python"
CACHE = Path(os.environ["HUNCH_CACHE"])

# These settings serve x86: ARM's sums do not saturate, and a Pi has no bf16. ONNX Runtime makes the
# same operators of either form of a graph.
NOT_FOR_ARM = re.compile(f"{SAFE}|bf16|QOperator")


def wheels() -> Path:
    return CACHE / "-".join(["python-aarch64", *map(version, PACKAGES)])


def install(folder: Path) -> None:
    """The versions are those that convert the networks here."""
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--only-binary=:all:"]
    platforms = [f"--platform=manylinux_2_{glibc}_aarch64" for glibc in range(17, 37)]
    pins = [f"{package}=={version(package)}" for package in PACKAGES]
    subprocess.run([*pip, *platforms, "--target", str(folder), *pins], check=True)


def prepare() -> None:
    packages = ["python3-minimal", "libpython3-stdlib", "libstdc++6", "libgomp1"]
    subprocess.run([ROOT / "scripts/make-sysroot", SYSROOT, *packages], check=True)
    make(wheels(), install)


@dataclass(frozen=True)
class Entrant:
    peer: Peer
    network: Network
    setting: str

    def count(self, core: Core, work: Path) -> Part:
        module = ["-m", "bench.cycles.peer_guest", self.peer.module]
        python = CACHE / SYSROOT / "usr/bin/python3"
        variables = {
            "PYTHONPATH": f"{ROOT}:{wheels()}",
            "PYTHONPYCACHEPREFIX": str(CACHE / "bytecode"),
            "OMP_NUM_THREADS": "1",
        }
        command = [python, *module, self.network.folder, self.setting]
        (part,) = Emulation(core, work, SYSROOT).count(command, variables, [self.network.onnx])
        return part


def entrants(network: Network, work: Path) -> list[Entrant]:
    """Each peer converts the network for each of its settings, natively."""
    found = []
    for peer in PEERS:
        process = Worker(work / f"{peer.module}.log")
        for setting in process.call(worker.setting_names, peer, network):
            if not NOT_FOR_ARM.search(setting):
                process.call(Entry(peer, network, setting, 1).error)
                found.append(Entrant(peer, network, setting))
        process.stop()
    return found
