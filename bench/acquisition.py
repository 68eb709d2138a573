"""Draws the paper's reinforcement-learning baseline beside Hunch's policies, on ideal answers.

    bench/run acquisition [--plot FILE.svg]

This is active feature acquisition after Shim, Hwang and Yang (2018): an agent and a classifier
share an encoder of the answers so far, and learn together.

Unlike theirs, it sees the backbone's concept probabilities in place of an image embedding, and
encodes the answers as a masked vector. It has no stop action or cost to search over: it asks to the
budget, and is rewarded by the rise in the true label's probability.
"""

import argparse
import copy
import csv
import json
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from bench.harness import DATA, hunch, hunch_json, print_table
from models.schemes.plot import plot

REFERENCE = DATA / "birds/reference"
BUDGET = 10
ROUNDS, EPISODES, UPDATES, BATCH = 100, 128, 20, 256  # A round plays episodes, and then learns.
REMEMBERED = 20  # Rounds.
WIDTH, DISCOUNT, DROPOUT = 256, 0.7, 0.3


@dataclass
class Cases:
    seen: Tensor  # The backbone's concept probabilities.
    answers: Tensor
    labels: Tensor

    def __getitem__(self, rows: Tensor) -> "Cases":
        return Cases(self.seen[rows], self.answers[rows], self.labels[rows])


def read(table: Path) -> tuple[Cases, Tensor]:
    """Also gives a row for each question, with 1 for each of its concepts."""
    labels = (REFERENCE / "labels.txt").read_text().splitlines()
    with table.open(newline="") as file:
        rows = list(csv.DictReader(file))
    names = [name.removeprefix("raw:") for name in rows[0] if name.startswith("raw:")]
    owners = [name.split("::")[0] for name in names]
    cases = Cases(
        torch.tensor([[float(row[f"raw:{name}"]) for name in names] for row in rows]).sigmoid(),
        torch.tensor([[float(row[name]) for name in names] for row in rows]),
        torch.tensor([labels.index(row["label"]) for row in rows]),
    )
    return cases, torch.tensor([[float(o == q) for o in owners] for q in dict.fromkeys(owners)])


class Agent(nn.Module):
    def __init__(self, concepts_of: Tensor, labels: int) -> None:
        super().__init__()
        self.concepts_of = concepts_of
        questions, concepts = concepts_of.shape
        self.encode = nn.Sequential(nn.Linear(2 * concepts + questions, WIDTH), nn.ReLU())
        self.classify = nn.Linear(WIDTH, labels)
        self.value = nn.Sequential(nn.Linear(WIDTH, 128), nn.ReLU(), nn.Linear(128, 1 + questions))

    def forward(self, cases: Cases, asked: Tensor) -> tuple[Tensor, Tensor]:
        """The labels' logits, and each question's Q-value in the duelling form."""
        seen = functional.dropout(2 * cases.seen - 1, DROPOUT, self.training)
        known = (2 * cases.answers - 1) * (asked @ self.concepts_of)
        code = self.encode(torch.cat([seen, 2 * known, asked], dim=1))
        value, advantages = self.value(code).split([1, asked.shape[1]], dim=1)
        return self.classify(code), value + advantages - advantages.mean(dim=1, keepdim=True)

    @torch.no_grad()
    def play(self, cases: Cases, exploration: float = 0) -> tuple[Tensor, list[float]]:
        """What has been asked after each number of steps, and the accuracy then."""
        self.eval()
        states, curve = [torch.zeros(len(cases.labels), len(self.concepts_of))], []
        for _ in range(BUDGET + 1):
            logits, q = self(cases, states[-1])
            curve.append((logits.argmax(dim=1) == cases.labels).double().mean().item())
            q = torch.where(torch.rand(len(q), 1) < exploration, torch.rand_like(q), q)
            states.append(states[-1] + functional.one_hot(best_open(q, states[-1]), q.shape[1]))
        return torch.stack(states[:-1]), curve


def best_open(q: Tensor, asked: Tensor) -> Tensor:
    return q.masked_fill(asked > 0, -torch.inf).argmax(dim=1)


def loss(agent: Agent, target: Agent, cases: Cases, before: Tensor, after: Tensor) -> Tensor:
    """Double Q-learning, whose reward is the rise in the true label's probability, and the
    classifier's cross-entropy."""
    with torch.no_grad():
        (old, _), (new, later) = target(cases, before), target(cases, after)
        reward = (new.softmax(dim=1) - old.softmax(dim=1)).gather(1, cases.labels[:, None])
        follow = best_open(agent.eval()(cases, after)[1], after)
        goal = (reward + DISCOUNT * later.gather(1, follow[:, None])).squeeze(1)
    logits, q = agent.train()(cases, before)
    error = functional.mse_loss((q * (after - before)).sum(dim=1), goal)
    return 10 * error + functional.cross_entropy(logits, cases.labels, label_smoothing=0.05)


def train(cases: Cases, concepts_of: Tensor) -> Agent:
    agent = Agent(concepts_of, int(cases.labels.max()) + 1)
    optimiser = torch.optim.AdamW(agent.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=ROUNDS * UPDATES)
    memory: list[tuple[Tensor, Tensor, Tensor]] = []
    for done in range(ROUNDS):
        rows = torch.randint(len(cases.labels), (EPISODES,))
        states, _ = agent.play(cases[rows], exploration=max(0.1, 1 - 2 * done / ROUNDS))
        played = (rows.repeat(BUDGET), states[:-1].flatten(0, 1), states[1:].flatten(0, 1))
        memory = [*memory[1 - REMEMBERED :], played]
        rows, before, after = (torch.cat(parts) for parts in zip(*memory, strict=True))
        target = copy.deepcopy(agent)
        for batch in torch.randint(len(rows), (UPDATES, BATCH)):
            optimiser.zero_grad()
            loss(agent, target, cases[rows[batch]], before[batch], after[batch]).backward()
            optimiser.step()
            schedule.step()
    return agent


def hunch_curve(work: Path, model: Path, rule: str) -> list[float]:
    policy = work / "policy.yaml"
    policy.write_text(json.dumps({"budget": BUDGET, "policy": rule}))
    if rule not in ("random", "skyline"):
        hunch("tune", model, REFERENCE / "val.csv", "--policy", policy, "-o", policy)
    flags = ("--policy", policy, "--bootstrap", 0)
    return [p["value"] for p in hunch_json("eval", model, REFERENCE / "test.csv", *flags)["curve"]]


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run acquisition", description="Trains an agent.")
    parser.add_argument("--plot", type=Path, metavar="FILE.svg", help="draw the curves")
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    agent = train(*read(REFERENCE / "val.csv"))
    curves = {"acquisition": agent.play(read(REFERENCE / "test.csv")[0])[1]}
    with tempfile.TemporaryDirectory() as name:
        model = Path(name) / "reference.hunch"
        hunch("convert", REFERENCE / "model.yaml", "-o", model, "--fit", REFERENCE / "val.csv")
        for rule in ("random", "greedy", "coop", "skyline", "infogain"):
            curves[rule] = hunch_curve(Path(name), model, rule)
    shown = (0, 1, 2, 3, 5, 10)
    rows = [(name, *(f"{100 * curve[b]:.1f}" for b in shown)) for name, curve in curves.items()]
    print_table(("Accuracy, %", *map(str, shown)), rows)
    if args.plot:
        errors = {name: [1 - value for value in curve] for name, curve in curves.items()}
        plot(errors, "Questions answered, ideally: a best case").savefig(args.plot)
    return 0


if __name__ == "__main__":
    sys.exit(main())
