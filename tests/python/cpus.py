"""The processors that qemu can stand in for: one for each way in which kernels are chosen.

The list is read off XNNPACK's src/configs/, which goes by x86 features, ARM features and the kind
of core. qemu has no AVX-512 or VNNI: tests/c/test_kernels.c runs Hunch's kernels for those.
"""

import functools
import json
import os
import platform
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
NATIVE = Path(os.environ.get("HUNCH") or ROOT / "build/hunch").resolve().parent
CROSS_BUILT = ROOT / "build-aarch64"
NEON, DOT = ("neon",), ("neon", "dotprod", "fp16")


@dataclass(frozen=True)
class Cpu:
    model: str  # qemu's.
    features: tuple[str, ...] = ()  # As `hunch info` lists them.
    kernels: str = "xnnpack"
    core: tuple[int, int, int] | None = None  # On ARM: the maker, the part and the variant,
    marker: str = ""  # and part of the name of a kernel that XNNPACK gives it.

    def run(self, program, *words, flags=(), kernels=None):
        """Gives what one of the build's programs prints."""
        arm = self.core is not None
        qemu = ["qemu-aarch64", "-L", root_for(self.core).name] if arm else ["qemu-x86_64"]
        path = (CROSS_BUILT if arm else NATIVE) / program
        command = list(map(str, [*qemu, "-cpu", self.model, *flags, path, *words]))
        usual = "xnnpack" if self.kernels == "xnnpack" else ""
        env = {**os.environ, "HUNCH_KERNELS": usual if kernels is None else kernels}
        result = subprocess.run(command, capture_output=True, text=True, env=env, timeout=900)
        assert result.returncode == 0, f"{' '.join(command)}\n{result.stdout}{result.stderr}"
        assert "selftest" not in words or "hunch:" not in result.stderr, result.stderr
        return result.stdout

    def hunch(self, *words, kernels=None):
        """Runs the command with --json, and gives the value on each line."""
        printed = self.run("hunch", *words, "--json", kernels=kernels)
        return [json.loads(line) for line in printed.splitlines()]


@functools.cache
def root_for(core):
    """cpuinfo learns the kind of core from /proc/cpuinfo, which qemu looks for under its root."""
    root = tempfile.TemporaryDirectory()
    for entry in Path(os.environ["QEMU_LD_PREFIX"]).iterdir():
        Path(root.name, entry.name).symlink_to(entry)
    maker, part, variant = core
    lines = f"CPU implementer: {maker:#x}\nCPU architecture: 8\nCPU variant: {variant:#x}\n"
    lines += f"CPU part: {part:#05x}\nCPU revision: 0\n\n"
    Path(root.name, "proc").mkdir()
    text = "".join(f"processor: {i}\n{lines}" for i in range(os.cpu_count()))
    Path(root.name, "proc/cpuinfo").write_text(text)
    return root


ARM = {
    "Cortex-A35": Cpu("cortex-a35", NEON, core=(0x41, 0xD04, 0), marker="4x16__asm_aarch64_neon"),
    "Cortex-A53": Cpu("cortex-a53", NEON, core=(0x41, 0xD03, 0), marker="cortex_a53"),  # Pi 3
    "Cortex-A57": Cpu(
        "cortex-a57", NEON, core=(0x41, 0xD07, 1), marker="6x8__asm_aarch64_neonfma_cortex_a75"
    ),
    "Cortex-A72 with XNNPACK": Cpu(
        "cortex-a72", NEON, core=(0x41, 0xD08, 0), marker="4x8__asm_aarch64_neonfma_cortex_a75"
    ),
    "Cortex-A72": Cpu("cortex-a72", NEON, "neon", core=(0x41, 0xD08, 0)),  # Pi 4
    "Cortex-A73": Cpu("cortex-a72", NEON, core=(0x41, 0xD09, 0), marker="cortex_a73"),
    "Exynos M1": Cpu("cortex-a57", NEON, core=(0x53, 0x001, 1), marker="s4__neonfma"),
    "Cortex-A55 r0": Cpu(
        "cortex-a76", ("neon", "fp16"), core=(0x41, 0xD05, 0), marker="cortex_a53"
    ),
    "Cortex-A55": Cpu("cortex-a76", DOT, core=(0x41, 0xD05, 1), marker="cortex_a55"),
    "Cortex-A76": Cpu("cortex-a76", DOT, "neon-dot", core=(0x41, 0xD0B, 4)),  # Pi 5
    "Cortex-A76 with XNNPACK": Cpu("cortex-a76", DOT, core=(0x41, 0xD0B, 4), marker="neondot"),
    "Cortex-A77": Cpu(
        "cortex-a76", DOT, core=(0x41, 0xD0D, 1), marker="4x8__asm_aarch64_neonfma_cortex_a75"
    ),
    "Cortex-A710": Cpu("max", (*DOT, "i8mm"), core=(0x41, 0xD47, 2), marker="neoni8mm"),
    "Cortex-X3": Cpu("max", (*DOT, "i8mm"), core=(0x41, 0xD4E, 1), marker="neoni8mm"),
}
X86 = {
    "SSE2": Cpu("qemu64"),
    "SSSE3": Cpu("Conroe"),
    "SSE4.1": Cpu("Nehalem"),
    "AVX": Cpu("SandyBridge"),
    "F16C": Cpu("IvyBridge"),
    "FMA3": Cpu("Opteron_G5"),
    "Haswell": Cpu("Haswell", ("avx2",), "avx2"),
    "Haswell with XNNPACK": Cpu("Haswell", ("avx2",)),
    "Zen 1": Cpu("EPYC", ("avx2",), "avx2"),
    "Zen 1 with XNNPACK": Cpu("EPYC", ("avx2",)),
}
CPUS = ARM | (X86 if platform.machine() == "x86_64" else {})


def on(*names, here=False):
    """Gives a test `cpu`, for each of those named that can be emulated here, or else for all."""
    chosen = [name for name in names or CPUS if name in CPUS]
    cases = [pytest.param(CPUS[name], id=name, marks=pytest.mark.qemu) for name in chosen]
    return pytest.mark.parametrize("cpu", [None] * here + cases)
