"""The shipped models, and the code that trains them."""

import sys
from pathlib import Path

# The recipe writes its files with this checkout's Python package, which need not be installed.
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tools/python"))
