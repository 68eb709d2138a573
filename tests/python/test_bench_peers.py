"""The comparison with other runtimes must notice a loss, a wrong output and a missing peer."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from bench.peers.__main__ import RUNTIMES, misses
from bench.peers.network import Network, sigmoid
from bench.peers.plot import plot
from bench.peers.race import MOST_ERROR, Race, Result
from bench.peers.worker import PEERS

LITERT, NCNN = PEERS[2:]


def race(hunch_ms, *, error=0.1, failed=()):
    times = {"Hunch": hunch_ms, "ONNX Runtime": 12, "OpenVINO": 10}
    results = {name: Result("static", ms, error) for name, ms in times.items()}
    return Race(Network(Path("resnet18")), 1, results, dict.fromkeys(failed, "it crashed"))


@pytest.mark.parametrize(
    ("result", "causes"),
    [
        (race(10.3), []),  # Within the noise.
        (race(10.4), ["0.96x OpenVINO"]),
        (race(10.8), ["1.11x ONNX Runtime", "0.93x OpenVINO"]),
        (race(5, error=np.nan), ["outputs are wrong"] * 3),
        (race(5, failed=[NCNN]), []),
        (race(5, failed=[LITERT]), ["LiteRT must run"]),
    ],
)
def test_each_miss_is_named(result, causes):
    assert all(cause in miss for cause, miss in zip(causes, misses(result), strict=True))


def test_outputs_that_ignore_the_picture_are_wrong(tmp_path):
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 2, 112) + rng.normal(0, 0.1, (8, 112))  # Pictures matter little.
    np.save(tmp_path / "expected.npy", logits)
    network, right = Network(tmp_path), sigmoid(logits)
    assert network.error(right) == 0
    assert network.error(np.tile(right.mean(axis=0), (8, 1))) == pytest.approx(1)
    assert network.error(right[::-1]) > MOST_ERROR


def test_the_plot_s_bars_are_as_long_as_the_times():
    svg = ElementTree.fromstring(plot([race(6)], RUNTIMES))
    widths = [float(bar.get("width")) for bar in svg.findall("{*}g/{*}rect")]
    assert np.divide(widths, max(widths)) == pytest.approx([0.5, 1, 10 / 12, 0, 0], abs=1e-3)
    assert "".join(svg.itertext()).count("could not run") == 2
