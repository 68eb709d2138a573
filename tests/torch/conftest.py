"""The tests that need PyTorch drive the same command on the same data as the others."""

from tests.python.conftest import crow, data, hunch

__all__ = ["crow", "data", "hunch"]
