"""The cores that are modelled, each with the caches and the memory of its board."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cache:
    kib: int
    ways: int
    fill_cycles: int  # To bring it a line from the next one, or from memory, in a steady stream.


@dataclass(frozen=True)
class Core:
    name: str  # As qemu has it.
    board: str
    ghz: float
    schedule: str  # llvm-mca's name for it.
    part: int  # As /proc/cpuinfo gives it.
    caches: tuple[Cache, ...]

    def make_root(self, sysroot: Path, root: Path) -> None:
        """Programs learn of the core and its caches from files, which qemu seeks here first."""
        for entry in sysroot.iterdir():
            (root / entry.name).symlink_to(entry)
        about = f"CPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: {self.part:#x}\n\n"
        files = {"proc/cpuinfo": ""}
        for cpu in range(os.cpu_count() or 1):
            files["proc/cpuinfo"] += f"processor\t: {cpu}\n{about}"
            for level, cache in enumerate(self.caches, 1):
                folder = f"sys/devices/system/cpu/cpu{cpu}/cache/index{level * (level > 1)}"
                files[f"{folder}/size"] = f"{cache.kib}K\n"
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)


# Memory is taken to give 2, 4 and 10 GB/s. LLVM's own schedule for the A76 is the A57's, so it
# gets that of its twin for servers.
CORES = {
    "a53": Core(
        "cortex-a53", "Pi 3", 1.2, "cortex-a53", 0xD03, (Cache(32, 4, 8), Cache(512, 16, 38))
    ),
    "a72": Core(
        "cortex-a72", "Pi 4", 1.5, "cortex-a72", 0xD08, (Cache(32, 2, 4), Cache(1024, 16, 24))
    ),
    "a76": Core(
        "cortex-a76",
        "Pi 5",
        2.4,
        "neoverse-n1",
        0xD0B,
        (Cache(64, 4, 2), Cache(512, 8, 4), Cache(2048, 16, 15)),
    ),
}
