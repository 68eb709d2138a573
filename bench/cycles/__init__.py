"""Modelled cycles on the Raspberry Pi's cores. docs/cycles.md has the method."""
