"""What include/ declares."""

import re
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"


def functions():
    """Each function's C types: its result, and then its parameters."""
    text = re.sub(r"//.*|#.*", "", "".join(path.read_text() for path in INCLUDE.rglob("*.h")))
    found = {}
    for result, name, parameters in re.findall(r"HUNCH_API ([^(]+?)(\w+)\(([^)]*)\);", text):
        named = [] if parameters == "void" else parameters.split(",")
        types = [re.sub(r"\w+$", "", re.sub(r"\w+\[\d+]", "*x", each)) for each in named]
        found[name] = [" ".join(each.split()) for each in (result, *types)]
    return found


if __name__ == "__main__":  # Prints what symbols.txt should hold.
    print(*sorted(functions()), sep="\n")
