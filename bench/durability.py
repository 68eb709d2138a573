"""Kill hunch-ui at random moments, and flood its watched folder. Nothing may be lost."""

import argparse
import http.client
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from bench import harness
from bench.harness import HUNCH_UI, ROOT
from bench.server import Server

FIXTURES = ROOT / "tests/fixtures/v1"
MODEL, PHOTO = FIXTURES / "model.hunch", FIXTURES / "photo.png"


class Person:
    """Answers and saves case after case, and remembers all that the page showed."""

    def __init__(self) -> None:
        self.dice = random.Random(0)
        self.state: Any = None
        self.shown: dict[str, list[Any]] = {}  # Each case's steps.

    def work(self, server: Server) -> None:
        if not self.state or self.state["finished"]:
            self.state = server.open(PHOTO.read_bytes())
        elif self.state["next"]:
            answer = [self.dice.choice(self.state["next"]["options"])]
            self.state = server.answer(self.state, answer)
        else:
            self.state = server.change(self.state, "save", case=self.state["id"])
        self.shown[self.state["id"]] = self.state["steps"]

    def come_back(self, server: Server) -> int:
        """Gives how many cases lack an answer that was shown. One not yet shown may be there."""
        cases = [server.api("GET", f"cases/{case['id']}") for case in server.api("GET", "cases")]
        kept = {case["id"]: case["steps"] for case in cases}
        kept |= {record["case"]: record["steps"] for record in server.saved()}
        lost = [id for id, steps in self.shown.items() if kept.get(id, [])[: len(steps)] != steps]
        self.shown = {id: steps for id, steps in self.shown.items() if id not in lost}
        self.state = cases.pop() if cases else None
        for case in cases:  # Opened just before the kill.
            server.api("DELETE", f"cases/{case['id']}")
        return len(lost)


def survive_kills(folder: Path, kills: int) -> tuple[int, int, int]:
    """Gives the answers that were shown, the cases that lost one, and those saved twice."""
    person, lost = Person(), 0
    for _ in range(kills):
        with Server(HUNCH_UI, folder, MODEL) as server:
            lost += person.come_back(server)
            threading.Timer(person.dice.uniform(0, 0.15), server.process.kill).start()
            with suppress(OSError, http.client.HTTPException):
                while True:
                    person.work(server)
    with Server(HUNCH_UI, folder, MODEL) as server:
        lost += person.come_back(server)
        saves = Counter(record["case"] for record in server.saved())
    return sum(map(len, person.shown.values())), lost, saves.total() - len(saves)


def deliver(inbox: Path, numbers: range) -> None:
    """In place, by renaming, and by a hard link as SFTP does."""
    for number in numbers:
        path = inbox / f"{number}.png"
        first = path.with_suffix(".part") if number % 3 else path
        first.write_bytes(PHOTO.read_bytes())
        if number % 3 == 1:
            first.rename(path)
        elif number % 3 == 2:
            path.hardlink_to(first)
            first.unlink()


def take_all(server: Server) -> list[str]:
    names: list[str] = []
    while True:
        time.sleep(1)  # For the last files to settle.
        waiting = server.api("GET", "folder")["waiting"]
        if not waiting:
            return names
        names += [server.api("POST", "folder")["image"]["name"] for _ in range(waiting)]


def survive_flood(folder: Path, count: int) -> Counter[str]:
    """A third each comes while no page looks, while it is down, and while files are taken."""
    inbox = folder / "inbox"
    inbox.mkdir()
    with Server(HUNCH_UI, folder, MODEL, "--watch", inbox) as server:
        deliver(inbox, range(count // 3))
        time.sleep(1)
        names = [server.api("POST", "folder")["image"]["name"] for _ in range(count // 6)]
        server.kill()
    deliver(inbox, range(count // 3, 2 * count // 3))
    with Server(HUNCH_UI, folder, MODEL, "--watch", inbox) as server, ThreadPoolExecutor() as pool:
        delivery = pool.submit(deliver, inbox, range(2 * count // 3, count))
        names += take_all(server)
        delivery.result()
        return Counter(names + take_all(server))


def main() -> int:
    parser = argparse.ArgumentParser("bench/run durability", description=__doc__)
    parser.add_argument("--kills", type=harness.positive, default=200, metavar="N")
    parser.add_argument("--files", type=harness.positive, default=20_000, metavar="N")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        answers, lost, twice = survive_kills(Path(name), args.kills)
    # With other records: an unfinished case would be handed over to each copy of its photo.
    with tempfile.TemporaryDirectory() as name:
        offers = survive_flood(Path(name), args.files)
    once = sum(offers[f"{number}.png"] == 1 for number in range(args.files))
    faults = {
        "Cases that lost an answer": lost,
        "Cases saved twice": twice,
        "Files not offered exactly once": args.files - once,
        "Offers of anything else": sum(not name.endswith(".png") for name in offers),
    }
    work = {"Kills": args.kills, "Answers shown as taken": answers, "Files": args.files}
    harness.print_table(("", "Count"), (work | faults).items())
    return harness.conclude([f"{name.lower()} should be 0" for name in faults if faults[name]])


if __name__ == "__main__":
    sys.exit(main())
