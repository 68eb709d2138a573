"""A full disk, a kill and a closed pipe, in each kind of write. test_records.py has appending."""

import json
import os
import resource
import signal
import subprocess

import pytest

# A command, and the files that it writes.
WRITES = {
    "model": ("convert model.yaml --precision fp32 -o out.hunch", ["out.hunch"]),
    "policy": (
        "tune model.hunch cases.csv --policy policy.yaml -o out.yaml",
        ["out.yaml", "out.answers"],
    ),
    "trace": ("eval model.hunch cases.csv --trace out.jsonl", ["out.jsonl"]),
    "plot": ("eval model.hunch cases.csv --plot out.svg", ["out.svg"]),
    "curve": ("eval model.hunch cases.csv --csv out.csv", ["out.csv"]),
    "table": ("eval model.hunch cases.csv --save-raw out.csv", ["out.csv"]),
    "picture": ("preview photo.png -o out.png", ["out.png"]),
}
OLD = b"the old file"


def contents(folder, names):
    return [(folder / name).read_bytes() for name in names]


def make_old(folder, names):
    for name in names:
        (folder / name).write_bytes(OLD)


@pytest.mark.parametrize(("command", "outputs"), WRITES.values(), ids=WRITES)
def test_a_full_disk_leaves_the_old_file_and_nothing_else(hunch, v1, command, outputs):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))

    make_old(v1, outputs)
    files = set(v1.iterdir())
    result = hunch(*command.split(), status=1, cwd=v1, preexec_fn=fill_the_disk)
    assert f"hunch: {outputs[-1]}: File too large\n" in result.stderr
    assert (set(contents(v1, outputs)), set(v1.iterdir())) == ({OLD}, files)


@pytest.mark.parametrize(("command", "outputs"), WRITES.values(), ids=WRITES)
def test_a_kill_leaves_each_file_old_or_new(hunch, v1, command, outputs):
    hunch(*command.split(), cwd=v1)
    new, seen = contents(v1, outputs), set()
    # Each file is synced, renamed, and then has its folder synced.
    syncs = [f"fsync:when={n + 1}" for n in range(2 * len(outputs))]
    for moment in ("write:when=1", "/^rename:when=1", *syncs):
        make_old(v1, outputs)
        strace = ["strace", "-o", os.devnull, "-e", f"inject={moment}:signal=KILL"]
        result = subprocess.run(
            [*strace, hunch.path, *command.split()], cwd=v1, capture_output=True
        )
        assert result.returncode == -signal.SIGKILL, result.stderr
        found = contents(v1, outputs)
        assert all(file in (OLD, whole) for file, whole in zip(found, new, strict=True)), moment
        seen.add(found[0])
    assert seen == {OLD, new[0]}


@pytest.mark.parametrize("command", ["predict", "ask", "preview -o -"])
def test_a_closed_pipe_ends_a_command_quietly(hunch, v1, command):
    model = [] if "preview" in command else ["model.hunch"]
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as pipe:
        words = [hunch.path, *command.split(), *model, "photo.png"]
        result = subprocess.run(words, cwd=v1, input=b"", stdout=pipe, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (-signal.SIGPIPE, b"")


def test_a_closed_pipe_loses_no_answer_of_a_recorded_case(hunch, v1):
    command = [hunch.path, "ask", "model.hunch", "photo.png", "--json", "--record", "new.jsonl"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=v1, text=True, **pipes) as process:
        question = json.loads(process.stdout.readline())
        process.stdout.close()
        print(json.dumps({"answer": question["options"][:1]}), file=process.stdin, flush=True)
        assert process.stderr.read() == "hunch: standard output: Broken pipe\n"
    record = json.loads((v1 / "new.jsonl").read_text())
    assert (process.returncode, record["finished"]) == (1, False)
    assert [step["answer"] for step in record["steps"]] == [question["options"][:1]]
