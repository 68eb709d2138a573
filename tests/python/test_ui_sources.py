"""The shutter, and the folder that hunch-ui follows."""

import shlex
import time

import pytest

SETTLED = 0.7  # Seconds, a little over what a file must lie still for.


def waiting(server):
    time.sleep(SETTLED)
    return server.api("GET", "folder")["waiting"]


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


def test_the_shutter_opens_what_the_command_writes(serve, tiny_model, crow):
    server = serve(tiny_model, "--capture", f"cat {shlex.quote(str(crow))}")
    assert server.api("POST", "capture")["top"] == server.open(crow.read_bytes())["top"]
    serve(tiny_model).api("POST", "capture", status=404)


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("echo half; exit 3", 500, "failed with status 3"),
        ("true", 500, "wrote no image"),
        ("cat /dev/zero", 422, "more than 64 MiB"),
        ("echo hello", 422, "Camera: "),
    ],
)
def test_a_failed_capture_says_why(serve, tiny_model, command, status, message):
    assert message in serve(tiny_model, "--capture", command).api("POST", "capture", status=status)


def test_a_file_is_not_read_until_its_writer_has_finished(serve, tiny_model, crow, inbox):
    content = crow.read_bytes()
    server = serve(tiny_model, "--watch", inbox)
    (inbox / "reopened.jpg").write_bytes(content[:500])
    with (
        (inbox / "stalled.jpg").open("wb", buffering=0) as stalled,
        (inbox / "renamed.tmp").open("wb", buffering=0) as renamed,
        (inbox / "reopened.jpg").open("ab", buffering=0) as reopened,
    ):
        stalled.write(content[:900])
        renamed.write(content[:900])
        reopened.write(content[500:900])
        (inbox / "renamed.tmp").rename(inbox / "renamed.jpg")
        assert waiting(server) == 0
        assert "no image is waiting" in server.api("POST", "folder", status=400)
        for file in (stalled, renamed, reopened):
            file.write(content[900:])
    assert waiting(server) == 3
    checksum = server.open(content)["image"]["checksum"]
    assert [server.api("POST", "folder")["image"]["checksum"] for _ in range(3)] == [checksum] * 3


def test_new_images_come_once_each_and_in_order(serve, tiny_model, crow, inbox):
    (inbox / "old.jpg").write_bytes(crow.read_bytes())
    server = serve(tiny_model, "--watch", inbox)
    for name in ("b.jpg", ".hidden", "c.jpg.part", "b.XML", "gone.jpg", "a.jpg"):
        (inbox / name).write_bytes(crow.read_bytes())
    (inbox / "gone.jpg").unlink()
    (inbox / "c.jpg.part").rename(inbox / "c.jpg")
    (inbox / ".link").symlink_to(crow)
    (inbox / ".link").rename(inbox / "link.jpg")
    (inbox / "notes").write_text("not an image")
    assert waiting(server) == 4
    names = [server.api("POST", "folder")["image"]["name"] for _ in range(3)]
    assert names == ["b.jpg", "a.jpg", "c.jpg"]
    assert server.api("POST", "folder", status=422).startswith("notes: ")
    assert server.api("GET", "folder")["waiting"] == 0


def take_all(server):
    names = []
    for _ in range(waiting(server)):
        names.append(server.api("POST", "folder")["image"]["name"])
    return names


def test_a_hard_link_arrives_and_a_renamed_file_does_not_again(serve, tiny_model, crow, inbox):
    server = serve(tiny_model, "--watch", inbox)
    (inbox / "a.part").write_bytes(crow.read_bytes())
    (inbox / "a.jpg").hardlink_to(inbox / "a.part")
    (inbox / "a.part").unlink()
    assert take_all(server) == ["a.jpg"]
    (inbox / "a.jpg").rename(inbox / "b.jpg")
    assert take_all(server) == []


def test_a_folder_that_is_made_again_is_followed(serve, tiny_model, crow, inbox):
    server = serve(tiny_model, "--watch", inbox)
    inbox.rmdir()
    assert server.api("GET", "folder")["waiting"] == 0
    inbox.mkdir()
    (inbox / "a.jpg").write_bytes(crow.read_bytes())
    assert take_all(server) == ["a.jpg"]


def test_files_that_came_while_it_was_down_are_offered(serve, tiny_model, crow, inbox):
    server = serve(tiny_model, "--watch", inbox)
    for name in ("taken.jpg", "waiting.jpg"):
        (inbox / name).write_bytes(crow.read_bytes())
    assert waiting(server) == 2
    server.api("POST", "folder")
    server.kill()
    (inbox / "while-down.jpg").write_bytes(crow.read_bytes())
    assert take_all(serve(tiny_model, "--watch", inbox)) == ["waiting.jpg", "while-down.jpg"]


def test_more_files_wait_than_linux_tells_of(serve, tiny_model, inbox):
    count = 6000  # Each makes three events, and Linux holds 16,384 by default.
    server = serve(tiny_model, "--watch", inbox)
    for i in range(count):
        (inbox / f"{i}.jpg").write_bytes(b"x")
    assert waiting(server) == count
    assert server.api("POST", "folder", status=422).startswith("0.jpg: ")
