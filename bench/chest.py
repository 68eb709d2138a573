"""How the chest model does on radiologists' test films, where it points, and what it refuses.

    bench/run chest

The exit status is 1 if a target is missed.
"""

import argparse
import random
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import hunch as api
import numpy as np
from PIL import Image, ImageDraw, ImageOps
from sklearn.metrics import roc_auc_score

from bench.birds import Row, load_library, read_rows
from bench.harness import DATA, judge, print_table

CHEST = DATA / "chest"
SIDES = ("left", "top", "right", "bottom")
EACH = 60  # Wrong pictures of a kind.
OTHER_PARTS = ("RG3_J2KI", "CR1_6154", "CT_small", "MR_small", "mlut_18", "vlut_04", "image_dfl")

TARGETS = {
    "AUC with no question": (0.85, 1),
    "AUC with single readers' answers": (0.9, 1),
    "Pneumothorax asked about or flagged, %": (95, 100),
    "Peak in the box, points above the best fixed place": (10, 100),
    "Wrong pictures refused, %": (95, 100),
    "Those of kinds that it was not trained on, %": (95, 100),
    "True films refused, %": (0, 2),
}

Readings = dict[str, api.Subject]


def is_refused(engine: api.Engine, image: Path | Image.Image) -> bool:
    try:
        engine.run(image if isinstance(image, Path) else np.asarray(image.convert("RGB")))
    except api.Error as error:
        if error.status != api.Status.MISMATCH:
            raise
        return True
    return False


def play(session: api.Session, subject: api.Subject, row: Row) -> tuple[float, bool, str | None]:
    """The probability of abnormal, whether pneumothorax came up, and the decision."""
    session.start(subject)
    while choice := session.next():
        said = row[choice.question.id]
        session.answer(choice.question, said == "1" if said else None)
    raised = [step.question.id for step in session.steps] + session.suspected
    abnormal = next(each.probability for each in session.top() if each.label == "abnormal")
    return abnormal or 0, "pneumothorax" in raised, session.decision


def screen(model: api.Model, readings: Readings) -> dict[str, float]:
    majority = {row["image"]: row for row in read_rows(CHEST / "radiologists-test.csv")}
    rows = read_rows(CHEST / "radiologists-test-people.csv")
    truth = np.array([majority[row["image"]]["label"] == "abnormal" for row in rows])
    collapsed = np.array([majority[row["image"]]["pneumothorax"] == "1" for row in rows])
    table, aucs, raised = [], [], []
    for budget in (0, 5, 20):
        session = api.Session(model, budget=budget)
        played = [play(session, readings[row["image"]], row) for row in rows]
        scores, asked, decisions = map(np.array, zip(*played, strict=True))
        aucs.append(roc_auc_score(truth, scores))
        raised.append(100 * asked[collapsed].mean())
        shares = (
            decisions == "refer",
            decisions[truth] == "negative",
            decisions[~truth] == "positive",
        )
        percentages = [f"{100 * share.mean():.1f}" for share in shares]
        table.append([budget, f"{aucs[-1]:.3f}", *percentages, f"{raised[-1]:.1f}"])
    header = "Referred", "Abnormal called normal", "Normal called abnormal", "Pneumothorax raised"
    print_table(["Budget", "AUC", *(f"{name}, %" for name in header)], table, words=0)
    return {
        "AUC with no question": aucs[0],
        "AUC with single readers' answers": aucs[-1],
        "Pneumothorax asked about or flagged, %": raised[-1],
    }


def localise(boxes: list[Row], readings: Readings) -> dict[str, float]:
    """Each finding's fixed place is the best for these very boxes, which flatters it."""
    grid = np.stack(np.meshgrid(*[np.linspace(0, 1, 201)] * 2), -1).reshape(-1, 1, 2)
    table = []
    for finding in sorted({row["finding"] for row in boxes}):
        own = [row for row in boxes if row["finding"] == finding]
        edges = np.array([[float(row[side]) for side in SIDES] for row in own])
        sizes = [Image.open(CHEST / row["image"]).size for row in own]
        peaks = np.array([readings[row["image"]].where[finding] for row in own]) / sizes
        inside = [((edges[:, :2] <= at) & (at <= edges[:, 2:])).all(-1) for at in (peaks, grid)]
        table.append((finding, len(own), int(inside[0].sum()), int(inside[1].sum(1).max())))
    print_table(("Finding", "Boxes", "Hold the peak", "Hold the best fixed place"), table)
    count, hits, fixed = np.sum([row[1:] for row in table], 0)
    return {
        "Peak in the box, %": 100 * hits / count,
        "Peak in the box, points above the best fixed place": 100 * (hits - fixed) / count,
    }


def half_of(film: Image.Image, rng: random.Random) -> Image.Image:
    width, height = film.size
    boxes = [(0, 0, width // 2, height), (width // 2, 0, width, height)]
    boxes += [(0, 0, width, height // 2), (0, height // 2, width, height)]
    return film.crop(rng.choice(boxes))


def side_by_side(film: Image.Image, _: random.Random) -> Image.Image:
    pair = Image.new("L", (2 * film.width, film.height))
    for left in (0, film.width):
        pair.paste(film, (left, 0))
    return pair


def on_a_wall(film: Image.Image, rng: random.Random) -> Image.Image:
    """As a phone sees a light box from across the room."""
    wall = Image.new("L", (3 * film.width, 2 * film.height), rng.randrange(60, 220))
    wall.paste(film, (rng.randrange(2 * film.width), rng.randrange(film.height)))
    return wall


def page_of_text(_: Image.Image, rng: random.Random) -> Image.Image:
    page = Image.new("L", (420, 594), rng.randrange(200, 256))
    for top in range(30, rng.randrange(200, 560), 22):
        words = ("".join(rng.choices("aeilnorst", k=rng.randint(2, 8))) for _ in range(9))
        ImageDraw.Draw(page).text((30, top), " ".join(words), 0, font_size=16)
    return page


Spoiler = Callable[[Image.Image, random.Random], Image.Image]
TRAINED: dict[str, Spoiler] = {
    "Inverted": lambda film, _: ImageOps.invert(film),
    "Turned": lambda film, rng: film.rotate(rng.choice([90, 180, 270])),
    "Upside down": lambda film, _: ImageOps.flip(film),
    "Half of a film": half_of,
    "Two films as one": side_by_side,
}
UNTRAINED: dict[str, Spoiler] = {"A film on a wall": on_a_wall, "Text": page_of_text}


def other_parts() -> Iterator[Image.Image]:
    """Without the tags that would give them away."""
    for name in OTHER_PARTS:
        yield Image.fromarray(np.asarray(api.preview(DATA / f"dicom/{name}.dcm", max_size=512)))


def refuse(engine: api.Engine, films: list[Path]) -> dict[str, float]:
    rng = random.Random(0)
    refused = {
        name: [is_refused(engine, spoil(Image.open(f), rng)) for f in rng.sample(films, EACH)]
        for name, spoil in (TRAINED | UNTRAINED).items()
    }
    photos = rng.sample(sorted((DATA / "birds/not-birds").rglob("*.jpg")), EACH)
    refused["Photos"] = [is_refused(engine, photo) for photo in photos]
    refused["Other body parts and scans"] = [is_refused(engine, each) for each in other_parts()]
    print_table(
        ("Wrong picture", "Tried", "Refused"), [(k, len(v), sum(v)) for k, v in refused.items()]
    )
    new = [x for name in (*UNTRAINED, "Other body parts and scans") for x in refused[name]]
    return {
        "Wrong pictures refused, %": 100 * float(np.concatenate(list(refused.values())).mean()),
        "Those of kinds that it was not trained on, %": 100 * float(np.mean(new)),
    }


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run chest", description=__doc__.splitlines()[0])
    parser.add_argument("model", nargs="?", default="chest")
    load_library()
    model = api.Model(parser.parse_args().model)
    engine = api.Engine(model)
    films = [row["image"] for row in read_rows(CHEST / "radiologists-test.csv")]
    boxes = [row for row in read_rows(CHEST / "boxes.csv") if row["split"] == "test"]
    readings, turned_away = {}, set()
    for name in {*films, *(row["image"] for row in boxes)}:
        try:
            (readings[name],) = engine.find(CHEST / name)
        except api.Error:  # It still counts in the other figures.
            (readings[name],) = engine.find(api.Image(CHEST / name, force=True))
            turned_away.add(name)
    figures = screen(model, readings) | localise(boxes, readings)
    figures |= refuse(engine, [CHEST / name for name in films])
    figures["True films refused, %"] = 100 * len(turned_away) / len(readings)
    return judge(figures, TARGETS)


if __name__ == "__main__":
    sys.exit(main())
