"""A full disk, a kill and a closed pipe, in each kind of write. test_records.py has appending."""

import json
import os
import re
import resource
import signal
import subprocess

import pytest

# A command, whose last word is the file that it writes.
WRITES = {
    "model": "convert model.yaml --precision fp32 -o out.hunch",
    "policy": "tune model.hunch cases.csv --policy policy.yaml -o out.yaml",
    "trace": "eval model.hunch cases.csv --trace out.jsonl",
    "plot": "eval model.hunch cases.csv --plot out.svg",
    "curve": "eval model.hunch cases.csv --csv out.csv",
    "table": "eval model.hunch cases.csv --save-raw out.csv",
    "picture": "preview photo.png -o out.png",
}
OLD = b"the old file"


def outputs(folder):
    """Their contents by name, without what a kill leaves behind."""
    return {path.name: path.read_bytes() for path in folder.glob("out*") if path.suffix != ".tmp"}


def make_old(folder, name):
    for path in folder.glob("out*"):
        path.unlink()
    (folder / name).write_bytes(OLD)


@pytest.mark.parametrize("command", WRITES.values(), ids=WRITES)
def test_a_full_disk_leaves_the_old_file_and_nothing_else(hunch, v1, command):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))

    name = command.split()[-1]
    make_old(v1, name)
    files = set(v1.iterdir())
    result = hunch(*command.split(), status=1, cwd=v1, preexec_fn=fill_the_disk)
    assert re.search(r"hunch: out\S+: File too large\n", result.stderr)
    assert (outputs(v1), set(v1.iterdir())) == ({name: OLD}, files)


@pytest.mark.parametrize("command", WRITES.values(), ids=WRITES)
def test_a_kill_leaves_the_old_file_or_all_that_is_new(hunch, v1, command):
    hunch(*command.split(), cwd=v1)
    name, new, seen = command.split()[-1], outputs(v1), set()
    # Each file is synced, renamed, and then has its folder synced.
    syncs = [f"fsync:when={n + 1}" for n in range(2 * len(new))]
    for moment in ("write:when=1", "/^rename:when=1", *syncs):
        make_old(v1, name)
        strace = ["strace", "-o", os.devnull, "-e", f"inject={moment}:signal=KILL"]
        result = subprocess.run(
            [*strace, hunch.path, *command.split()], cwd=v1, capture_output=True
        )
        assert result.returncode == -signal.SIGKILL, result.stderr
        assert outputs(v1) in ({name: OLD}, {**new, name: OLD}, new), moment
        seen.add(outputs(v1)[name])
    assert seen == {OLD, new[name]}


@pytest.mark.parametrize("command", WRITES.values(), ids=WRITES)
def test_a_dash_is_never_taken_for_a_file_to_write(hunch, v1, command):
    words = [*command.split()[:-1], "-"]
    hunch(*words, status=0 if words[0] == "preview" else 2, stdin=b"", cwd=v1)
    assert not (v1 / "-").exists()


def test_two_outputs_cannot_share_a_file(hunch, v1):
    command = "eval model.hunch cases.csv --csv out --trace out"
    assert "--trace: --csv writes out too" in hunch(*command.split(), status=2, cwd=v1).stderr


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


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP, signal.SIGTERM])
def test_an_interrupt_loses_no_answer_of_a_recorded_case(hunch, v1, number):
    def heed_it():
        signal.signal(number, signal.SIG_DFL)

    command = [hunch.path, "ask", "model.hunch", "photo.png", "--json", "--record", "new.jsonl"]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=v1, text=True, preexec_fn=heed_it, **pipes) as process:
        answer = json.loads(process.stdout.readline())["options"][:1]
        print(json.dumps({"answer": answer}), file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["event"] == "question"
        process.send_signal(number)
        assert process.wait(timeout=60) == -number
    record = json.loads((v1 / "new.jsonl").read_text())
    assert ([step["answer"] for step in record["steps"]], record["finished"]) == ([answer], False)


@pytest.mark.parametrize("command", WRITES.values(), ids=WRITES)
def test_no_output_takes_the_place_of_records(hunch, v1, command):
    name, records = command.split()[-1], (v1 / "records.jsonl").read_bytes()
    (v1 / name).write_bytes(records)
    assert f"hunch: {name}: " in hunch(*command.split(), status=1, cwd=v1).stderr
    assert outputs(v1) == {name: records}


@pytest.mark.parametrize("content", [b"", bytes(20000)], ids=["emptied", "overwritten"])
def test_a_model_in_use_may_be_copied_over(serve, v1, content):
    photo = (v1 / "photo.png").read_bytes()
    server = serve(v1 / "model.hunch")
    before = server.open(photo)
    (v1 / "model.hunch").write_bytes(content)
    after = server.open(photo)
    assert (after["top"], after["next"]) == (before["top"], before["next"])


@pytest.mark.parametrize("command", ["predict model.hunch photo.png", "eval model.hunch cases.csv"])
def test_a_thread_that_cannot_be_made_is_done_without(hunch, v1, command):
    words = [*command.split(), "--threads=4"]
    strace = ["strace", "-o", os.devnull, "-e", "inject=/^clone:error=EAGAIN", hunch.path]
    env = os.environ | {"LSAN_OPTIONS": "detect_leaks=0"}  # That needs a thread, and ptrace.
    result = subprocess.run([*strace, *words], cwd=v1, env=env, capture_output=True, timeout=60)
    assert (result.returncode, result.stdout.decode()) == (0, hunch(*words, cwd=v1).stdout)
