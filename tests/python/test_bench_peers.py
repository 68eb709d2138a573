"""The comparison with other runtimes must notice a loss, a wrong output and a missing peer."""

from pathlib import Path

import numpy as np
import pytest

from bench.peers.__main__ import RUNTIMES, misses
from bench.peers.conditions import Conditions
from bench.peers.network import Network, sigmoid
from bench.peers.plot import plot
from bench.peers.race import MOST_ERROR, Race, Result, errors_of
from bench.peers.setting import SAFE
from bench.peers.worker import PEERS

LITERT, NCNN = PEERS[2:]


def race(hunch_ms, *, error=0.1, setting="static", failed=(), isa="avx512-vnni", **conditions):
    times = {"Hunch": hunch_ms, "XNNPACK": 20, "ONNX Runtime": 12, "OpenVINO": 10}
    results = {name: Result(setting, ms, error) for name, ms in times.items()}
    failures = dict.fromkeys(failed, "it crashed")
    return Race(Network(Path("resnet18")), 1, Conditions(isa, **conditions), results, failures)


@pytest.mark.parametrize(
    ("result", "causes"),
    [
        (race(10.3), []),  # Within the noise.
        (race(10.4), ["0.96x OpenVINO"]),
        (race(10.8), ["1.11x ONNX Runtime", "0.93x OpenVINO"]),
        (race(5, error=np.nan), ["outputs are wrong"] * 4),
        (race(5, error=0.6), ["outputs are wrong"] * 4),
        (race(5, error=0.6, setting=f"static{SAFE}"), []),
        (race(9.1, isa="avx2"), ["1.10x OpenVINO, not 1.15x"]),
        (race(8.5, isa="avx2"), []),
        (race(8.5, isa="avx2", limited=True), ["2.35x XNNPACK, not 2.55x"]),
        (race(10, isa="avx2", busy=True), []),
        (race(11, isa="avx2", busy=True), ["0.91x OpenVINO, not 1x"]),
        (race(5, failed=[NCNN]), []),
        (race(5, failed=[LITERT]), ["LiteRT must run"]),
    ],
)
def test_each_miss_is_named(result, causes):
    assert all(cause in miss for cause, miss in zip(causes, misses(result), strict=True))


def test_a_peer_that_cannot_be_held_back_is_not_the_fastest():
    for limited, fastest in ((False, "ncnn"), (True, "OpenVINO")):
        result = race(5, isa="avx2", limited=limited)
        result.results["ncnn"] = Result("int8", 1, 0.1)
        assert result.fastest_peer == fastest


def test_a_limit_counts_only_where_the_processor_has_more():
    assert Conditions.on(["avx2"], "avx2", busy=False) == Conditions("avx2")
    assert Conditions.on(["avx2", "avx512"], None, busy=False) == Conditions("avx512")
    assert Conditions.on(["avx2", "avx512"], "avx2", busy=False) == Conditions("avx2", limited=True)
    with pytest.raises(SystemExit, match="has no avx-vnni"):
        Conditions.on(["avx2"], "avx-vnni", busy=False)


@pytest.mark.parametrize(("error", "tried"), [(0.2, ["u8"]), (2.4, ["u8", f"u8{SAFE}"])])
def test_an_overflow_safe_setting_is_tried_where_the_default_is_wrong(error, tried):
    assert list(errors_of(["u8", f"u8{SAFE}"], lambda _: error)) == tried


def test_outputs_that_ignore_the_picture_are_wrong(tmp_path):
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 2, 112) + rng.normal(0, 0.1, (8, 112))  # Pictures matter little.
    np.save(tmp_path / "expected.npy", logits)
    network, right = Network(tmp_path), sigmoid(logits)
    assert network.error(right) == 0
    assert network.error(np.tile(right.mean(axis=0), (8, 1))) == pytest.approx(1)
    assert network.error(right[::-1]) > MOST_ERROR


def test_the_plot_s_bars_are_as_long_as_the_times():
    (axes,) = plot([race(6)], RUNTIMES).axes
    assert [bar.get_width() for bar in axes.patches] == [6, 20, 12, 10, 0, 0]
    assert [text.get_text() for text in axes.texts][3:] == ["10.0 ms", *["could not run"] * 2]
