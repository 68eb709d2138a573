"""Runs one peer in a process of its own, so that none shares a heap, a library or a crash."""

import importlib
import multiprocessing
import os
import statistics
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import numpy as np

from bench.peers.network import Network, sigmoid
from bench.peers.setting import Feed, Setting

T = TypeVar("T")
WARM_UP_SECONDS = 0.02  # A runtime that has slept takes several short runs to regain its speed.


@dataclass(frozen=True)
class Peer:
    name: str
    module: str
    package: str
    required: bool = True
    has_limit: bool = False  # Whether it can be held to fewer instructions than the processor has.


PEERS = (
    Peer("ONNX Runtime", "onnxruntime", "onnxruntime"),
    Peer("OpenVINO", "openvino", "openvino", has_limit=True),
    Peer("LiteRT", "litert", "ai-edge-litert"),
    Peer("ncnn", "ncnn", "ncnn", required=False),
)


@dataclass(frozen=True)
class Entry:
    """One peer's way to run one network. Its methods belong in the peer's process."""

    peer: Peer
    network: Network
    setting: str
    threads: int

    def error(self) -> float:
        feed = _load(self)
        outputs = [feed(tensor)().ravel().copy() for tensor in self.network.tensors("check")]
        _let_threads_sleep()
        return self.network.error(sigmoid(np.stack(outputs)))

    def turn(self, runs: int) -> float:
        """The median in ms."""
        run = _load(self)(self.network.tensors("check")[0])
        warm = time.perf_counter() + WARM_UP_SECONDS
        while time.perf_counter() < warm:
            run()
        times = []
        for _ in range(runs):
            start = time.perf_counter()
            run()
            times.append(1000 * (time.perf_counter() - start))
        _let_threads_sleep()
        return statistics.median(times)


def setting_names(peer: Peer, network: Network) -> list[str]:
    return list(_settings(peer, network))


def _settings(peer: Peer, network: Network) -> dict[str, Setting]:
    module = importlib.import_module(f"bench.peers.{peer.module}")
    return {setting.name: setting for setting in module.settings(network)}


@lru_cache(maxsize=16)
def _load(entry: Entry) -> Feed:
    return _settings(entry.peer, entry.network)[entry.setting].load(entry.threads)


def _let_threads_sleep() -> None:
    """Idle threads spin for a while in every one of these runtimes, and would slow the next."""
    pause = 0.01
    for _ in range(200):
        used = time.process_time()
        time.sleep(pause)
        if time.process_time() - used < pause / 20:
            return
    raise RuntimeError("its threads never stop spinning")


def _log_to(path: Path) -> None:
    with path.open("a") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)


class Worker:
    """A peer's process, which starts when it is first needed. What it prints goes to `log`."""

    def __init__(self, log: Path) -> None:
        self.log = log
        self.pool: ProcessPoolExecutor | None = None

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        if not self.pool:
            context = multiprocessing.get_context("spawn")
            self.pool = ProcessPoolExecutor(1, context, _log_to, (self.log,))
        try:
            return self.pool.submit(function, *arguments).result()
        except Exception:
            with self.log.open("a") as log:
                traceback.print_exc(file=log)
            self.stop()
            raise

    def stop(self) -> None:
        if self.pool:
            self.pool.shutdown()
        self.pool = None
