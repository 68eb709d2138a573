"""Modelled cycles on the Raspberry Pi's cores. docs/benchmarks.md has the method."""
