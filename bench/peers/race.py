"""Finds each peer's fastest setting, and then times them all in turns with Hunch."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from bench.harness import hunch, hunch_json, take_turns
from bench.peers.network import Network, make
from bench.peers.worker import Entry, Peer, Worker, setting_names

HUNCH = "Hunch"
MOST_ERROR = 0.5  # Of Network.error. Past this a setting is not running the same network.
TRIAL_ROUNDS, TRIAL_RUNS = 3, 3
TURN_MS = 80


@dataclass(frozen=True)
class Result:
    setting: str
    ms: float
    error: float


@dataclass
class Race:
    network: Network
    threads: int
    results: dict[str, Result] = field(default_factory=dict)
    failures: dict[Peer, str] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return f"{self.network.title}, {self.threads} thread{'s' * (self.threads > 1)}"

    @property
    def fastest_peer(self) -> str | None:
        peers = [name for name in self.results if name != HUNCH]
        return min(peers, key=lambda name: self.results[name].ms, default=None)

    def speed_against(self, peer: str) -> float:
        return self.results[peer].ms / self.results[HUNCH].ms


def try_settings(worker: Worker, peer: Peer, network: Network, threads: int, path: Path) -> None:
    names = worker.call(setting_names, peer, network)
    entries = {name: Entry(peer, network, name, threads) for name in names}
    errors = {name: worker.call(entry.error) for name, entry in entries.items()}
    turns = {name: partial(worker.call, entry.turn, TRIAL_RUNS) for name, entry in entries.items()}
    ms = take_turns(turns, TRIAL_ROUNDS)
    trial = [{"setting": name, "ms": ms[name], "error": errors[name]} for name in names]
    path.write_text(json.dumps(trial, indent=1))


def best_setting(worker: Worker, peer: Peer, network: Network, threads: int) -> Result:
    path = network.folder / "trials" / f"{peer.module}-{threads}.json"
    make(path, partial(try_settings, worker, peer, network, threads))
    tried = [Result(**row) for row in json.loads(path.read_text())]
    right = [result for result in tried if result.error <= MOST_ERROR]
    if not right:
        raise ValueError(f"none of its settings gives the right outputs, as {path} shows")
    return min(right, key=lambda result: result.ms)


def hunch_error(network: Network, threads: int) -> float:
    pictures = network.pictures("check")
    lines = hunch("predict", network.hunch_model(), *pictures, "--threads", threads, "--json")
    concepts = [list(json.loads(line)["concepts"].values()) for line in lines.splitlines()]
    return network.error(np.array(concepts, np.float32))


def hunch_turn(model: Path, picture: Path, threads: int, runs: int) -> float:
    report = hunch_json("bench", model, picture, "--threads", threads, "--runs", runs)
    return float(report["backbone"]["median_ms"])


def run_race(workers: Mapping[Peer, Worker], network: Network, threads: int, rounds: int) -> Race:
    race = Race(network, threads)
    settings, errors = {HUNCH: "default"}, {HUNCH: hunch_error(network, threads)}
    own_turn = partial(hunch_turn, network.hunch_model(), network.pictures("check")[0], threads)
    runs = max(3, round(TURN_MS / own_turn(3)))
    turns = {HUNCH: partial(own_turn, runs)}
    for peer, worker in workers.items():
        try:
            setting = best_setting(worker, peer, network, threads).setting
            entry = Entry(peer, network, setting, threads)
            settings[peer.name], errors[peer.name] = setting, worker.call(entry.error)
            turns[peer.name] = partial(worker.call, entry.turn, runs)
        except Exception as error:  # A peer may raise anything.
            cause = str(error).strip().partition("\n")[0]
            race.failures[peer] = f"{type(error).__name__}: {cause} (see {worker.log})"
    for name, ms in take_turns(turns, rounds).items():
        race.results[name] = Result(settings[name], ms, errors[name])
    return race
