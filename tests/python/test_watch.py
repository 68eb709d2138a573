"""`hunch watch`, and its visits on the page's server."""

import io
import json
import random
import signal
import time

import pytest
from blocks import GREEN, WHITE, box
from PIL import Image
from pond import FIJI, TOAD
from studies import read_lines


def brief(lines):
    return [(v["label"], v["taken"][11:19], v["frames"], v["seconds"], v["sure"]) for v in lines]


def test_frames_are_joined_into_visits_each_with_its_best_picture(feeder, hunch, pond_model):
    feeder.frame(0)
    feeder.frame(1, (1, 1, (0, 200, 0)))
    best = feeder.frame(3, (2, 1, GREEN), (5, 5, WHITE))
    feeder.frame(9)
    feeder.frame(20, (4, 4, (0, 210, 0)))
    feeder.frame(60, (1, 1, GREEN), (3, 3, GREEN))
    feeder.frame(200, (1, 1, TOAD))
    (feeder.frames / "broken.jpg").write_bytes(b"\xff\xd8\xff")
    lines = feeder.once("--sure=0.5")
    assert brief(lines) == [
        ("Tree Frog", "12:00:01", 3, 19, True),
        ("Mute Swan", "12:00:03", 1, 0, True),
        *[("Tree Frog", "12:01:00", 1, 0, True)] * 2,
        ("Mute Swan", "12:03:20", 1, 0, False),
    ]
    assert lines[0]["region"] == box(2, 1) and lines[0]["scientific_name"] == "Hyla arborea"
    with open(lines[0]["picture"], "rb") as picture:
        assert picture.read() == best.read_bytes()
    records = read_lines(feeder.records)
    assert [(r["case"], r["finished"]) for r in records] == [(v["case"], v["sure"]) for v in lines]
    assert len({r["case"] for r in records}) == 5 and feeder.once() == []
    images = feeder.frames.glob("*.png")
    assert "5 the same" in hunch("replay", pond_model, feeder.records, *images).stdout


def test_the_cameras_own_clock_and_place_count(feeder):
    for second, taken in enumerate(["08:00:00", "08:00:10", "09:30:00"]):
        feeder.frame(second, (1, 1, WHITE), taken=f"2026:01:02 {taken}", place=FIJI)
    lines = feeder.once()
    assert [(v["taken"], v["frames"]) for v in lines] == [
        ("2026-01-02T08:00:00", 2),
        ("2026-01-02T09:30:00", 1),
    ]
    assert (lines[0]["rarity"], lines[0]["sure"]) == ("Mute Swan", False)


def test_a_visit_is_told_when_its_subject_has_left_and_a_late_frame_adds_none(feeder):
    with feeder.start("--gap=1") as process:
        feeder.frame(0, (1, 1, WHITE))
        assert json.loads(process.stdout.readline())["label"] == "Mute Swan"
        assert "already being watched" in feeder.hunch(*feeder.words, status=1).stderr
        feeder.frame(1, (1, 1, WHITE))
        feeder.frame(50, (1, 1, GREEN))
        assert json.loads(process.stdout.readline())["label"] == "Tree Frog"
        process.send_signal(signal.SIGTERM)
        assert (process.stdout.read(), process.wait()) == (b"", 0)


def test_kills_lose_and_repeat_no_visit(feeder):
    for second in range(0, 12000, 100):
        for step in range(3):
            feeder.frame(second + step, (step, 1, GREEN))
    time.sleep(0.5)
    rng = random.Random(0)
    for _ in range(12):
        with feeder.start("--once") as process:
            process.stdout.readline()
            time.sleep(rng.uniform(0, 0.02))
            process.kill()
    feeder.once()
    records = read_lines(feeder.records)
    assert [r["visit"]["frames"] for r in records] == [3] * 120
    assert len({r["taken"] for r in records}) == 120


def test_a_line_that_could_not_be_written_comes_next_time_without_a_second_record(feeder):
    feeder.frame(0, (1, 1, GREEN))
    with open("/dev/full", "wb") as full:
        assert feeder.start("--once", stdout=full).wait() == 1
    assert [line["case"] for line in feeder.once()] == [
        r["case"] for r in read_lines(feeder.records)
    ]
    assert len(read_lines(feeder.records)) == 1


def test_it_needs_a_folder_and_a_finder(hunch, pond_model, chest_model, tmp_path):
    assert "No such file" in hunch("watch", pond_model, "none", status=1, cwd=tmp_path).stderr
    assert "finds its subjects" in hunch("watch", chest_model, ".", status=1, cwd=tmp_path).stderr
    assert list(tmp_path.iterdir()) == []


def test_the_page_lists_days_and_queues_the_doubtful_the_most_useful_first(
    feeder, serve, pond_model
):
    feeder.frame(0, (1, 1, TOAD))
    feeder.frame(100, (1, 1, GREEN))
    feeder.frame(200, (2, 2, WHITE), place=FIJI)
    feeder.frame(86400, (1, 1, GREEN))
    feeder.once("--sure=0.5")
    server = serve(pond_model)
    latest = server.api("GET", "visits")
    assert [latest[key] for key in ("day", "earlier", "later")] == [
        "2026-05-03",
        "2026-05-02",
        None,
    ]
    assert [visit["line"] for visit in latest["doubtful"]] == [3, 1]
    assert [v["line"] for v in server.api("GET", "visits?name=2026-05-02")["visits"]] == [3, 2, 1]
    thumbnail = Image.open(io.BytesIO(server.request("GET", "/api/visits/2/picture").body))
    assert thumbnail.size == (60, 40) and thumbnail.getpixel((30, 20)) == pytest.approx(
        GREEN, abs=3
    )

    state = server.change(server.api("POST", "visits/1"), "view", region=box(1, 1))
    assert "did you mean" in server.change(state, "save", actually="Yelow Toad", status=422)
    state = server.change(state, "save", actually="Common Newt")
    server.change(state, "save", actually="Yellow Toad")
    server.api("POST", "records/3", json.dumps({"actually": "no creature"}))
    day = server.api("GET", "visits?name=2026-05-02")
    assert [v["label"] for v in day["visits"]] == ["no creature", "Tree Frog", "Yellow Toad"]
    assert day["waiting"] == 0 and len(server.saved()) == 7
    assert [(n["label"], n["known"]) for n in server.api("GET", "names?name=t")] == [
        ("Tree Frog", True),
        ("Yellow Toad", False),
    ]
    feeder.records.with_suffix(".jsonl.pictures").rename(feeder.frames / "x")
    assert "no longer here" in server.api("POST", "visits/2", status=404)
