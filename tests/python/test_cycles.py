"""The model of cycles, on loops whose cost is known from Arm's optimisation guides."""

import subprocess
from pathlib import Path

import pytest

from bench.cycles.cores import CORES
from bench.cycles.count import Emulation

pytestmark = pytest.mark.qemu

PROGRAM = r"""
#include <stdio.h>
#include <unistd.h>
static _Alignas(64) volatile char bytes[256 << 10];
int main(void) {
    getppid();
    __asm__ volatile("mov x9, 10000; b 1f; .balign 4096; .skip 4080; 1:"
                     ".irp r, 0, 1, 2, 3, 4, 5, 6, 7; smull v\\r\\().8h, v16.8b, v17.8b; .endr;"
                     "subs x9, x9, 1; b.ne 1b" ::: "x9");
    getppid();
    getppid();
    for (int pass = 0; pass < 4; pass++)
        for (size_t i = 0; i < sizeof bytes; i += 32)
            bytes[i];
    getppid();
    puts("{}\n{}");
}
"""


@pytest.mark.parametrize("core", ["a72", "a76"])
def test_known_loops_get_their_cycles_and_their_misses(tmp_path, core):
    program = tmp_path / "loops"
    compiler = ["aarch64-linux-gnu-gcc", "-O1", "-static", "-xc", "-", "-o", program]
    subprocess.run(compiler, input=PROGRAM, text=True, check=True)
    products, sweep = Emulation(CORES[core], tmp_path).count([program], {}, [Path(program)])

    # Either core starts one long multiplication a cycle. The loop lies across the edge of a page.
    assert products.instructions == pytest.approx(100_000, rel=0.001)
    assert products.cycles == pytest.approx(80_000, rel=0.02)

    # The array is too large for the first cache, and fits the second.
    assert sweep.moved == pytest.approx(4 * 8192, rel=0.01)
    assert sweep.misses[:2] == pytest.approx((4 * 4096, 4096), rel=0.01)
