"""./quickstart, run as a new user would run it."""

import contextlib
import os
import pty
import select
import shutil
import subprocess
from pathlib import Path

from conftest import BLACK_BIRDS

QUICKSTART = Path(__file__).resolve().parents[2] / "quickstart"


def quickstart(*args, cwd):
    return subprocess.run(
        [QUICKSTART, *args],
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )


def test_a_relative_photo_is_found_from_any_folder(crow, tmp_path):
    shutil.copy(crow, tmp_path / "my bird.jpg")
    result = quickstart("my bird.jpg", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert result.stdout.startswith(tuple(f"my bird.jpg: {name} (" for name in BLACK_BIRDS))


def test_a_missing_photo_is_refused_before_any_building(tmp_path):
    result = quickstart("absent.jpg", cwd=tmp_path)
    assert (result.returncode, result.stderr) == (1, "quickstart: absent.jpg: no such file\n")


def read_to_the_end(controller):
    screen = b""
    with contextlib.suppress(OSError):  # How a terminal says that the program has left it.
        while select.select([controller], [], [], 300)[0]:
            screen += os.read(controller, 4096)
    return screen.decode()


def test_a_terminal_is_asked_about_the_sample(tmp_path):
    controller, terminal = pty.openpty()
    process = subprocess.Popen([QUICKSTART], cwd=tmp_path, stdin=terminal, stdout=terminal)
    os.close(terminal)
    os.write(controller, b"\x04")  # End of input, at the first question.
    screen = read_to_the_end(controller)
    os.close(controller)
    assert process.wait(timeout=10) == 0
    assert any(name in screen for name in BLACK_BIRDS)
    assert "cannot tell" in screen.lower()  # Offered with every question.
