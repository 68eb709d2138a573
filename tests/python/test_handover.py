"""A case that waits for someone is found again, by its pixels, and never mixed with another."""

import json
import os
import stat
import subprocess

import pytest
from pictures import encode, noise
from PIL.PngImagePlugin import PngInfo
from pydicom import uid
from radiographs import radiograph, save
from studies import read_lines


@pytest.fixture
def ask(hunch, tiny_model, tmp_path):
    """Gives the events, or the message of a failure."""

    def run(content, *flags, answers=(), status=0):
        (tmp_path / "image").write_bytes(content)
        stdin = "".join(json.dumps({"answer": answer}) + "\n" for answer in answers)
        words = ["ask", tiny_model, "image", "--record", "cases.jsonl", "--json", *flags]
        result = hunch(*words, stdin=stdin, cwd=tmp_path, status=status)
        return result.stderr if status else list(map(json.loads, result.stdout.splitlines()))

    return run


FILM, OTHER = save(radiograph()), save(radiograph(12))


def test_a_handover_is_taken_up_without_resume(ask, tmp_path):
    ask(FILM, "--case", "A", "--by", "Technician 2", answers=[[]])
    assert ask(FILM, "--by", "Zoë", answers=[[]])[0]["spent"] == 1
    first, second = read_lines(tmp_path / "cases.jsonl")
    assert (second["case"], second["finished"], second["steps"][0]) == (
        "A",
        True,
        first["steps"][0],
    )
    assert (first["by"], second["by"]) == ("Technician 2", "Zoë")
    assert ask(FILM)[0]["spent"] == 0  # Nothing waits any more.


def test_afresh_or_another_id_starts_again(ask):
    ask(FILM, "--case", "A", answers=[[]])
    assert ask(FILM, "--case", "B")[0]["spent"] == 0
    assert ask(FILM, "--case", "A", "--afresh")[0]["spent"] == 0


def test_an_id_takes_no_other_image(ask, serve, tiny_model, tmp_path):
    ask(FILM, "--case", "A", answers=[[], []])
    before = (tmp_path / "cases.jsonl").read_bytes()
    message = 'case "A" was recorded with another image'
    for flags in ([], ["--afresh"]):
        assert message in ask(OTHER, "--case", "A", *flags, status=1)
    server = serve(tiny_model)
    assert message in server.change(server.open(OTHER), "save", case="A", status=422)
    assert server.records.read_bytes() == before


def with_comment():
    text = PngInfo()
    text.add_text("Software", "an archive")
    return encode(noise(50, 40), "PNG", pnginfo=text, compress_level=1)


def compressed():
    film = radiograph(SOPInstanceUID="2.25.2", InstitutionName="An archive")
    film.compress(uid.RLELossless)
    return save(film, uid.RLELossless)


@pytest.mark.parametrize(
    ("first", "again"),
    [
        (FILM, save(radiograph(AccessionNumber="7"), uid.ImplicitVRLittleEndian)),
        (FILM, compressed()),
        (encode(noise(50, 40), "PNG"), with_comment()),
        (encode(noise(50, 40), "JPEG"), encode(noise(50, 40), "JPEG", 1, comment="a crow")),
    ],
    ids=["tags", "compression", "png", "jpeg"],
)
def test_an_image_that_was_saved_again_is_the_same_case(
    hunch, tiny_model, ask, tmp_path, first, again
):
    assert first != again
    ask(first, "--case", "A", answers=[[]])
    assert ask(again, "--case", "A", "--resume")[0]["spent"] == 1
    hunch("replay", tiny_model, "cases.jsonl", "image", cwd=tmp_path)


def test_one_changed_pixel_makes_another_image(ask):
    picture = noise(50, 40)
    ask(encode(picture, "PNG"), answers=[[]])
    picture.putpixel((49, 39), (0, 0, 0))
    assert "no record has this image" in ask(encode(picture, "PNG"), "--resume", status=1)


def test_the_page_takes_up_a_handover(ask, serve, tiny_model):
    following = ask(FILM, "--case", "A", answers=[[]])[1]["question"]
    server = serve(tiny_model)
    state = server.open(FILM)
    assert (state["case"], state["spent"], state["next"]["question"]) == ("A", 1, following)
    assert "nothing to undo" in server.change(state, "undo", status=400)
    server.change(server.answer(state, []), "save")
    assert [(r["case"], len(r["steps"])) for r in server.saved()] == [("A", 1), ("A", 2)]
    assert server.open(FILM)["spent"] == 0


def test_a_killed_ask_loses_no_answer(hunch, ask, tiny_model, tmp_path):
    (tmp_path / "image").write_bytes(FILM)
    command = [hunch.path, "ask", tiny_model, "image", "--json", "--record", "cases.jsonl"]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=tmp_path, text=True, **pipes) as process:
        process.stdout.readline()
        print('{"answer": []}', file=process.stdin, flush=True)
        shown = json.loads(process.stdout.readline())
        process.kill()
    assert ask(FILM)[0] == shown


def test_records_are_private_and_name_their_version(hunch, ask, tmp_path):
    umask = os.umask(0)
    try:
        ask(FILM, answers=[[]])
    finally:
        os.umask(umask)
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("cases*")}
    assert modes == {"cases.jsonl": 0o600, "cases.jsonl.state": 0o600}
    (record,) = read_lines(tmp_path / "cases.jsonl")
    assert record["version"] in hunch("--version").stdout.split()


@pytest.mark.parametrize("event", ["state deleted", "state damaged", "records edited"])
def test_the_records_prevail_over_their_index(ask, tmp_path, event):
    records, state = tmp_path / "cases.jsonl", tmp_path / "cases.jsonl.state"
    ask(OTHER, "--case", "B", answers=[[]])
    ask(FILM, "--case", "A", answers=[[]])
    ask(FILM, "--case", "C")
    if event == "records edited":
        records.write_text("".join(reversed(records.read_text().splitlines(keepends=True))))
    elif event == "state damaged":
        state.write_bytes(b"rubbish" * 1000)
    else:
        state.unlink()
    assert ask(FILM, "--case", "A", "--resume")[0]["spent"] == 1
