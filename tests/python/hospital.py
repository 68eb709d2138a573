"""hunch-pacs on a free port of the loopback address, and its peers there."""

import socket
import subprocess
import time
from contextlib import contextmanager


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command, port, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            until(lambda: is_listening(port) or process.poll() is not None)
            assert process.poll() is None
            yield process
        finally:
            process.terminate()


def archive(folder, port, *flags):
    """DCMTK's own receiver. It names each file for its UID."""
    folder.mkdir(exist_ok=True)
    return running(["storescp", "--quiet", "-od", folder, *flags, port], port)


class Pacs:
    """It runs in `folder`, and takes films from XRAY."""

    def __init__(self, hunch, folder, *flags):
        self.folder, self.port = folder, free_port()
        usual = "--films=films", "--allow=XRAY", "--port", self.port
        self.command = list(map(str, [hunch.path.with_name("hunch-pacs"), *usual, *flags]))

    def start(self):
        with (self.folder / "pacs.log").open("a") as log:
            self.process = subprocess.Popen(
                self.command, cwd=self.folder, stdout=subprocess.PIPE, stderr=log, text=True
            )
        with self.process.stdout:
            assert self.process.stdout.readline() == f"HUNCH@127.0.0.1:{self.port}\n", self.log()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.process.terminate()
        assert self.process.wait(60) == 0, self.log()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def log(self):
        return (self.folder / "pacs.log").read_text()

    def films(self):
        return sorted((self.folder / "films").glob("film-*.dcm"))

    def call(self, program, *words, caller="XRAY", called="HUNCH", flags=()):
        """Whether one of DCMTK's programs succeeds."""
        command = [program, "-aet", caller, "-aec", called, *flags, "127.0.0.1", self.port, *words]
        return (
            subprocess.run(list(map(str, command)), capture_output=True, timeout=120).returncode
            == 0
        )
