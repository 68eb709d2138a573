"""Finds each peer's fastest setting, and then times them all in turns with Hunch."""

import json
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from bench.harness import hunch, hunch_json, take_turns
from bench.peers.network import Network, make
from bench.peers.worker import PEERS, Entry, Peer, Worker, setting_names

HUNCH = "Hunch"
MOST_ERROR = 0.5  # Of Network.error. Past this a setting is not running the same network.
HEAT_ROUNDS, FINAL_ROUNDS = 5, 11
CLOSE = 1.3  # A setting that takes at most this many times the best time reaches the final.
TURN_MS, FEWEST_RUNS = 30, 3  # Turns are short, so that all meet the machine in the same state.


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
    """Heats drop the slow settings, and a longer final tells the close ones apart."""
    names = worker.call(setting_names, peer, network)
    entries = {name: Entry(peer, network, name, threads) for name in names}
    errors = {name: worker.call(entry.error) for name, entry in entries.items()}
    right = [name for name in names if errors[name] <= MOST_ERROR]
    if not right:
        raise ValueError(f"none of its settings gives the right outputs: {errors}")
    turns = {name: partial(worker.call, entries[name].turn, FEWEST_RUNS) for name in right}
    heats = take_turns(turns, HEAT_ROUNDS)
    close = {name: turns[name] for name in right if heats[name] <= CLOSE * min(heats.values())}
    final = take_turns(close, FINAL_ROUNDS if len(close) > 1 else 1)
    best = min(final, key=lambda name: final[name])
    trial = {"best": best, "errors": errors, "heats_ms": heats, "final_ms": final}
    path.write_text(json.dumps(trial, indent=2))


def best_entry(worker: Worker, peer: Peer, network: Network, threads: int) -> Entry:
    path = network.folder / "trials" / f"{peer.module}-{threads}.json"
    make(path, partial(try_settings, worker, peer, network, threads))
    return Entry(peer, network, json.loads(path.read_text())["best"], threads)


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
    runs = max(FEWEST_RUNS, round(TURN_MS / own_turn(FEWEST_RUNS)))
    turns = {HUNCH: partial(own_turn, runs)}
    for peer, worker in workers.items():
        try:
            entry = best_entry(worker, peer, network, threads)
            settings[peer.name], errors[peer.name] = entry.setting, worker.call(entry.error)
            turns[peer.name] = partial(worker.call, entry.turn, runs)
        except Exception as error:  # A peer may raise anything.
            cause = str(error).strip().partition("\n")[0]
            race.failures[peer] = f"{type(error).__name__}: {cause} (see {worker.log})"
    for name, ms in take_turns(turns, rounds).items():
        race.results[name] = Result(settings[name], ms, errors[name])
    return race


def run_races(networks: list[Network], threads: int, rounds: int, logs: Path) -> list[Race]:
    allowed = os.sched_getaffinity(0)
    if threads == 1:  # Cores differ in speed, so all use the same one. Processes inherit this.
        os.sched_setaffinity(0, {min(allowed)})
    workers = {peer: Worker(logs / f"{peer.module}.log") for peer in PEERS}
    races = []
    for network in networks:
        print(f"Measuring {Race(network, threads).title}", file=sys.stderr)
        races.append(run_race(workers, network, threads, rounds))
    for worker in workers.values():
        worker.stop()
    os.sched_setaffinity(0, allowed)
    return races
