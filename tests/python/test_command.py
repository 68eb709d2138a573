"""What every subcommand shares: help, usage errors, exit status and output."""

import os
import pty
import re
import shutil
import subprocess
from contextlib import suppress
from xml.etree import ElementTree

import pytest
import tiny
from pictures import encode, noise
from studies import write_rows


def test_every_command_has_help_that_fits_a_terminal(hunch):
    names = re.findall(r"^  (\w+)  ", hunch("--help").stdout, re.MULTILINE)
    assert {"info", "preview", "bench"} <= set(names)
    for name in names:
        text = hunch(name, "--help").stdout
        assert f"Usage: hunch {name} " in text
        assert max(map(len, text.splitlines())) <= 100
        assert hunch("help", name).stdout == text


def test_the_version_is_given(hunch):
    assert re.fullmatch(r"hunch \d+\.\d+\.\d+\n", hunch("--version").stdout)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "a command is missing"),
        ("prevew", 'unknown command "prevew"; did you mean "preview"?'),
        ("info", "MODEL is missing"),
        ("info a b", 'unexpected argument "b"'),
        ("info a --jsno", 'unknown flag "--jsno"; did you mean "--json"?'),
        ("info a --JSON", 'did you mean "--json"?'),
        ("info a --jso", 'unknown flag "--jso"'),
        ("info a -x", 'unknown flag "-x"'),
        ("info a --json=yes", "--json takes no value"),
        ("preview a", "--output is missing"),
        ("preview a -o", "--output needs a value"),
        ("preview a --output=", "--output: is empty"),
        ("preview a -o b -o c", "--output is given twice"),
        ("preview a -o b.JPG", "--output: writes a .png file, not .JPG"),
        ("eval a b --plot curves.png", "--plot: writes a .svg file, not .png"),
        ("preview a -o b --region 1,2,3", "--region: expected X,Y,W,H"),
        ("preview a -o b --region 0,0,0,0", "--region: expected X,Y,W,H"),
        ("preview a -o b --region -1,0,5,5", "--region: expected X,Y,W,H"),
        ("bench a --threads 0", '--threads: expected a whole number above 0, not "0"'),
        ("bench a --threads 1,2.5", 'not "2.5"'),
        ("bench a --threads 5000", "past the limit of 256"),
        ("bench a --duration nan", "--duration: expected a number above 0"),
        ("bench a --duration 1 --runs 1", "not both"),
        ("bench a --flip", "need an IMAGE"),
    ],
)
def test_bad_usage_gets_one_line_and_status_2(hunch, words, message):
    result = hunch(*words.split(), status=2)
    assert message in result.stderr
    assert result.stderr.count("\n") == 1
    assert result.stdout == ""


def test_flags_go_anywhere_and_two_dashes_end_them(hunch, tmp_path):
    (tmp_path / "-a.png").write_bytes(encode(noise(3, 3), "PNG"))
    hunch("preview", "-oone.png", "--flip", "--", "-a.png", cwd=tmp_path)
    hunch("preview", "./-a.png", "--flip", "--output=two.PNG", cwd=tmp_path)
    assert (tmp_path / "one.png").read_bytes() == (tmp_path / "two.PNG").read_bytes()


def test_a_name_cannot_command_the_terminal(hunch):
    message = hunch("info", "./a\nb\x1b[2J.hunch", status=1).stderr
    assert message == "hunch: ./a?b?[2J.hunch: No such file or directory\n"


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_output_that_cannot_be_written_is_a_failure(hunch, reference_model, flags):
    with open("/dev/full", "w") as full:
        command = [hunch.path, "info", reference_model, *flags]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1
    assert re.fullmatch(r"hunch: standard output: .*\n", result.stderr)


def test_json_takes_a_name_that_is_not_utf8(hunch, reference_model, tmp_path):
    name = os.fsdecode(b'caf\xe9 "\xc3\xa9"\n.hunch')
    shutil.copy(reference_model, tmp_path / name)
    report = hunch.json("bench", name, "--runs", 1, cwd=tmp_path, errors="strict")
    assert report["model"] == 'caf\ufffd "é"\n.hunch'


@pytest.mark.parametrize(
    ("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)]
)
def test_colour_is_for_terminals_that_want_it(hunch, env, coloured):
    ours, theirs = pty.openpty()
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **env}
    subprocess.run([hunch.path, "--help"], stdout=theirs, env=env, check=True)
    os.close(theirs)
    with os.fdopen(ours, "rb", buffering=0) as terminal:
        shown = b""
        while b"COMMAND" not in shown:
            shown += terminal.read(4096)
    assert (b"\x1b" in shown) == coloured
    assert "\x1b" not in hunch("--help", env=env).stdout


def test_text_can_neither_reorder_a_line_nor_spoil_a_plot(hunch, tmp_path, crow):
    name = "a\u202eb\uffffc"
    model, photo = tmp_path / "tiny.hunch", tmp_path / f"{name}.jpg"
    manifest = tiny.write_model(tmp_path, name=name, notice=name, labels=[name, "gull", "wren"])
    hunch("convert", manifest, "-o", model, "--precision=fp32")
    photo.write_bytes(crow.read_bytes())
    concepts = ["wing_color::brown", "wing_color::grey", "wing_color::black", "crest"]
    table = write_rows(
        tmp_path / "a.csv", [["image", "label", *concepts], [photo, name, 0, 0, 1, 0]]
    )
    for command, status in [
        (["info", model], 0),
        (["predict", model, photo, photo.with_suffix(".absent")], 1),
        (["ask", model, photo, "--json"], 0),
        (["eval", model, table, "--plot", tmp_path / "plot.svg"], 0),
    ]:
        result = hunch(*command, status=status)
        assert not {"\u202e", "\uffff"} & set(result.stdout + result.stderr)
    assert hunch.json("info", model)["name"] == name
    assert "a?b?c" in ElementTree.parse(tmp_path / "plot.svg").getroot().itertext()


@pytest.mark.parametrize(
    ("command", "stage"),
    [
        ("convert model.yaml -o new.hunch --precision fp32 --fit cases.csv", b"Fitting"),
        ("replay model.hunch records.jsonl", b"Replaying"),
    ],
)
def test_long_work_shows_progress_at_a_terminal(hunch, v1, command, stage):
    ours, theirs = pty.openpty()
    env, shown = os.environ | {"TERM": "xterm"}, b""
    with subprocess.Popen([hunch.path, *command.split()], cwd=v1, env=env, stderr=theirs):
        os.close(theirs)
        with os.fdopen(ours, "rb", buffering=0) as terminal, suppress(OSError):  # Its end.
            while more := terminal.read(4096):
                shown += more
    assert stage in shown
    assert stage.decode() not in hunch(*command.split(), cwd=v1).stderr
