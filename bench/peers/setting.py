"""What each peer's module offers: `settings(network)`, its reasonable ways to run one in int8."""

from collections.abc import Callable
from dataclasses import dataclass

from bench.peers.network import Floats

# Runs the network once. Nothing else is timed.
Run = Callable[[], Floats]

# Puts a tensor of Network.tensors into the form and place that suit the runtime.
Feed = Callable[[Floats], Run]

# Without VNNI, some runtimes let a sum of two products saturate, unless the weights have 7 bits.
# A setting with this in its name is tried only where one of the others is wrong.
SAFE = ", 7-bit weights"


@dataclass(frozen=True)
class Setting:
    name: str
    load: Callable[[int], Feed]  # Takes the threads. Converts the network first, if need be.
