"""Finds each peer's fastest setting, and then times them all in turns with Hunch."""

import json
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from bench.harness import hunch, hunch_json, take_turns
from bench.peers.conditions import Conditions
from bench.peers.network import Network, make
from bench.peers.setting import SAFE
from bench.peers.worker import PEERS, Entry, Peer, Worker, setting_names

HUNCH, XNNPACK = "Hunch", "XNNPACK"  # The second is Hunch with none of its own kernels.
VARIABLES = {HUNCH: {}, XNNPACK: {"HUNCH_KERNELS": "xnnpack"}}
MOST_ERROR = 0.5  # Of Network.error. Past this a setting is not running the same network.
MOST_SAFE_ERROR = 0.7  # Weights in 7 bits are rounded twice as coarsely.
HEAT_ROUNDS, FINAL_ROUNDS = 5, 11
CLOSE = 1.3  # A setting that takes at most this many times the best time reaches the final.
TURN_MS, FEWEST_RUNS = 30, 3  # Turns are short, so that all meet the machine in the same state.
BUSY_TURN_MS = 150  # Beside a load, a turn must span many time slices.


def is_right(setting: str, error: float) -> bool:
    return error <= (MOST_SAFE_ERROR if SAFE in setting else MOST_ERROR)


@dataclass(frozen=True)
class Result:
    setting: str
    ms: float
    error: float


@dataclass
class Race:
    network: Network
    threads: int
    conditions: Conditions
    results: dict[str, Result] = field(default_factory=dict)
    failures: dict[Peer, str] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return f"{self.network.title}, {self.threads} thread{'s' * (self.threads > 1)}"

    @property
    def fastest_peer(self) -> str | None:
        """Of those that keep to the conditions."""
        held = [peer.name for peer in PEERS if peer.has_limit or not self.conditions.limited]
        peers = [name for name in held if name in self.results]
        return min(peers, key=lambda name: self.results[name].ms, default=None)

    def speed_against(self, peer: str) -> float:
        return self.results[peer].ms / self.results[HUNCH].ms


def errors_of(names: list[str], error: Callable[[str], float]) -> dict[str, float]:
    errors = {name: error(name) for name in names if SAFE not in name}
    if not all(is_right(*each) for each in errors.items()):
        errors |= {name: error(name) for name in names if SAFE in name}
    return errors


def try_settings(worker: Worker, peer: Peer, network: Network, threads: int, path: Path) -> None:
    """Heats drop the slow settings, and a longer final tells the close ones apart."""
    names = worker.call(setting_names, peer, network)
    entries = {name: Entry(peer, network, name, threads) for name in names}
    errors = errors_of(names, lambda name: worker.call(entries[name].error))
    right = [name for name in errors if is_right(name, errors[name])]
    if not right:
        raise ValueError(f"none of its settings gives the right outputs: {errors}")
    turns = {name: partial(worker.call, entries[name].turn, FEWEST_RUNS) for name in right}
    heats = take_turns(turns, HEAT_ROUNDS)
    close = {name: turns[name] for name in right if heats[name] <= CLOSE * min(heats.values())}
    final = take_turns(close, FINAL_ROUNDS if len(close) > 1 else 1)
    best = min(final, key=lambda name: final[name])
    trial = {"best": best, "errors": errors, "heats_ms": heats, "final_ms": final}
    path.write_text(json.dumps(trial, indent=2))


def best_entry(worker: Worker, peer: Peer, race: Race) -> Entry:
    name = f"{peer.module}-{race.conditions.isa}-{race.threads}{'-busy' * race.conditions.busy}"
    path = race.network.folder / "trials" / f"{name}.json"
    make(path, partial(try_settings, worker, peer, race.network, race.threads))
    return Entry(peer, race.network, json.loads(path.read_text())["best"], race.threads)


def hunch_error(race: Race, name: str) -> float:
    words = ["predict", race.network.hunch_model(), *race.network.pictures("check")]
    lines = hunch(*words, "--threads", race.threads, "--json", env=VARIABLES[name])
    concepts = [list(json.loads(line)["concepts"].values()) for line in lines.splitlines()]
    return race.network.error(np.array(concepts, np.float32))


def hunch_turn(race: Race, name: str, runs: int) -> float:
    words = ["bench", race.network.hunch_model(), race.network.pictures("check")[0]]
    report = hunch_json(*words, "--threads", race.threads, "--runs", runs, env=VARIABLES[name])
    return float(report["backbone"]["median_ms"])


def run_race(workers: Mapping[Peer, Worker], race: Race, rounds: int) -> None:
    settings = {HUNCH: "default", XNNPACK: "none of Hunch's kernels"}
    errors = {name: hunch_error(race, name) for name in settings}
    turn_ms = BUSY_TURN_MS if race.conditions.busy else TURN_MS
    runs = max(FEWEST_RUNS, round(turn_ms / hunch_turn(race, HUNCH, FEWEST_RUNS)))
    turns = {name: partial(hunch_turn, race, name, runs) for name in settings}
    for peer, worker in workers.items():
        try:
            entry = best_entry(worker, peer, race)
            settings[peer.name], errors[peer.name] = entry.setting, worker.call(entry.error)
            turns[peer.name] = partial(worker.call, entry.turn, runs)
        except Exception as error:  # A peer may raise anything.
            cause = str(error).strip().partition("\n")[0]
            race.failures[peer] = f"{type(error).__name__}: {cause} (see {worker.log})"
    for name, ms in take_turns(turns, rounds).items():
        race.results[name] = Result(settings[name], ms, errors[name])


def run_races(races: list[Race], rounds: int, logs: Path) -> None:
    """Takes races with the same number of threads."""
    allowed = os.sched_getaffinity(0)
    if races[0].threads == 1:  # Cores differ in speed, so all use the same. Processes inherit this.
        os.sched_setaffinity(0, {min(allowed)})
    workers = {peer: Worker(logs / f"{peer.module}.log") for peer in PEERS}
    for race in races:
        print(f"Measuring {race.title}", file=sys.stderr)
        run_race(workers, race, rounds)
    for worker in workers.values():
        worker.stop()
    os.sched_setaffinity(0, allowed)
