"""hunch-pacs, against DCMTK's programs."""

import random
import socket
import struct
import subprocess
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

import pydicom
import pytest
import ward
from hospital import Pacs, archive, free_port, until


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TCP_NODELAY", "1")
    Path("film.dcm").write_bytes(ward.film())


def test_a_film_is_stored_once_as_it_came_and_for_its_owner_alone(hunch, tmp_path):
    with Pacs(hunch, tmp_path) as pacs:
        assert pacs.call("echoscu") and pacs.call("storescu", "film.dcm", "film.dcm")
        (stored,) = pacs.films()
        assert pydicom.dcmread(stored) == pydicom.dcmread("film.dcm")
        assert stored.stat().st_mode & 0o77 == stored.parent.stat().st_mode & 0o77 == 0
        listening = [
            line.split()[1]
            for line in Path("/proc/net/tcp").read_text().splitlines()[1:]
            if line.split()[3] == "0A"
        ]
        assert [at for at in listening if at.endswith(f":{pacs.port:04X}")] == [
            f"0100007F:{pacs.port:04X}"
        ]
        second = subprocess.run(pacs.command, capture_output=True, text=True)
        assert second.returncode == 1 and "in use by another" in second.stderr


def test_a_film_is_on_the_disk_before_it_is_acknowledged(hunch, tmp_path):
    pacs = Pacs(hunch, tmp_path)
    pacs.command = [
        "strace",
        "-DDfy",
        "-o",
        "calls",
        "-e",
        "trace=fsync,/rename,write,sendto",
        "-E",
        "ASAN_OPTIONS=detect_leaks=0",
        *pacs.command,
    ]
    with pacs:
        assert pacs.call("storescu", "film.dcm")
    calls = until(lambda: "exited" in (text := Path("calls").read_text()) and text).splitlines()
    last_write = max(i for i, call in enumerate(calls) if "write(" in call and ".receiving" in call)
    steps = ["fsync(", "rename", "fsync(", "socket:"]
    assert all(step in call for step, call in zip(steps, calls[last_write + 1 :], strict=False)), (
        calls[last_write:]
    )


def test_only_the_callers_that_it_is_given_are_taken(hunch, tmp_path):
    with Pacs(hunch, tmp_path, "--allow=FAR@127.0.0.2", "--allow", " NEAR @127.0.0.1") as pacs:
        for names in (
            {"caller": "OTHER"},
            {"caller": "xray"},
            {"caller": "FAR"},
            {"called": "PACS"},
        ):
            assert not pacs.call("storescu", "film.dcm", **names)
        assert not pacs.films() and 'refused "OTHER"' in until(pacs.log)
        assert pacs.call("echoscu", caller="NEAR")


def record_association(pacs):
    """The bytes that storescu sends for one film, as a relay hears them."""
    sent = bytearray()
    with socket.create_server(("127.0.0.1", 0)) as relay:
        port = str(relay.getsockname()[1])
        command = ["storescu", "-R", "-aet", "XRAY", "-aec", "HUNCH", "127.0.0.1", port, "film.dcm"]
        with (
            subprocess.Popen(command),
            relay.accept()[0] as near,
            socket.create_connection(("127.0.0.1", pacs.port)) as far,
        ):

            def reply():
                while data := far.recv(1 << 16):
                    near.sendall(data)

            (replying := threading.Thread(target=reply)).start()
            while data := near.recv(1 << 16):
                sent += data
                far.sendall(data)
            replying.join()
    return bytes(sent)


def test_a_malformed_caller_does_no_harm(hunch, tmp_path):
    rng = random.Random(0)
    with Pacs(hunch, tmp_path) as pacs, ExitStack() as silent:
        good = record_association(pacs)
        (stored,) = pacs.films()
        stored.unlink()
        attempts = [
            b"GET / HTTP/1.0\r\n\r\n",
            rng.randbytes(5000),
            struct.pack(">BxI", 1, 2**32 - 1),
        ]
        attempts += [good[:length] for length in (3, 70, 400, 900, len(good) // 2)]
        attempts.append(good.replace(b"2.25.3000011", b"../../escape", 1))
        for _ in range(60):
            spoilt = bytearray(good[:2000])
            spoilt[rng.randrange(1200)] ^= 1 << rng.randrange(8)
            attempts.append(spoilt)
        for attempt in attempts:
            with (
                socket.create_connection(("127.0.0.1", pacs.port), 60) as caller,
                suppress(ConnectionError, OSError),
            ):
                caller.sendall(attempt)
                caller.shutdown(socket.SHUT_WR)
                while caller.recv(1 << 16):
                    pass
        until(lambda: [path.name for path in Path("films").iterdir()] == [".hunch-pacs"], 30)
        for _ in range(50):
            silent.enter_context(socket.create_connection(("127.0.0.1", pacs.port)))
        assert pacs.call("storescu", "film.dcm") and pacs.films() == [stored]
        assert "Patient" not in pacs.log() and "MRN" not in pacs.log()


def test_a_film_past_the_limit_is_refused(hunch, tmp_path):
    Path("large.dcm").write_bytes(ward.film(PixelData=bytes(65 << 20)))
    with Pacs(hunch, tmp_path) as pacs:
        assert not pacs.call("storescu", "large.dcm") and not pacs.films()
        assert "too large" in pacs.log()


def certificate(name, address="127.0.0.1"):
    command = f"openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN={name}"
    command += f" -addext subjectAltName=IP:{address}"
    subprocess.run(
        [*command.split(), "-keyout", f"{name}.key", "-out", f"{name}.pem"],
        check=True,
        capture_output=True,
    )
    return "+tls", f"{name}.key", f"{name}.pem", "+cf", "hunch.pem"


def test_tls_checks_both_ends_in_both_directions(hunch, ward_model, tmp_path):
    certificate("hunch")
    known, stranger, elsewhere = (
        certificate("known"),
        certificate("stranger"),
        certificate("elsewhere", "127.0.0.9"),
    )
    Path("trusted.pem").write_text(
        Path("known.pem").read_text() + Path("elsewhere.pem").read_text()
    )
    hunch("ask", ward_model, "film.dcm", "--budget=0", "--dicom=out")
    port = free_port()
    flags = "--certificate=hunch.pem", "--key=hunch.key", "--trust=trusted.pem", "--results=out"
    for peer, taken in ((stranger, False), (elsewhere, False), (known, True)):
        Path("pacs.log").write_text("")
        with (
            archive(Path("archive"), port, *peer),
            Pacs(hunch, tmp_path, *flags, f"--archive=A@127.0.0.1:{port}") as pacs,
        ):
            until(lambda: "results wait" in pacs.log() or not list(Path("out").glob("*.dcm")))
            assert len(list(Path("archive").iterdir())) == 2 * taken
            if taken:
                assert not pacs.call("echoscu") and not pacs.call("echoscu", flags=stranger)
                assert pacs.call("storescu", "film.dcm", flags=known) and pacs.films()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--films=f", "--films needs --allow"),
        ("--films=f --allow=SEVENTEEN_LETTERS", "no AE title"),
        ("--films=f --allow=A@ward", "an address such as"),
        ("--results=r --archive=127.0.0.1:104", "TITLE@HOST:PORT"),
        ("--films=f --allow=A --key=k", "--key needs --trust"),
    ],
)
def test_flags_that_make_no_sense_are_refused(hunch, flags, cause):
    result = subprocess.run(
        [hunch.path.with_name("hunch-pacs"), *flags.split()], capture_output=True, text=True
    )
    assert result.returncode == 2 and cause in result.stderr


@pytest.mark.long
def test_200_films_give_200_results_through_kills_and_an_archive_that_is_down(
    hunch, ward_model, serve, tmp_path
):
    count, port, rng = 200, free_port(), random.Random(0)
    for study in range(count):
        Path(f"{study}.dcm").write_bytes(ward.film(study))
    pacs = Pacs(hunch, tmp_path, "--results=out", f"--archive=A@127.0.0.1:{port}")

    def despite_kills(work):
        kills = 0
        (worker := threading.Thread(target=work)).start()
        while worker.is_alive():
            time.sleep(rng.uniform(0.02, 0.3) * (1 + kills / 20))
            pacs.kill()
            pacs.start()
            kills += 1
        return kills

    def send():
        for first in range(0, count, 5):
            batch = [f"{study}.dcm" for study in range(first, first + 5)]
            until(lambda batch=batch: pacs.call("storescu", *batch))

    with pacs:
        assert despite_kills(send) > 1
        Path("out/notes.dcm").write_bytes(ward.film())  # Not a result, and so not to be touched.
        server = serve(ward_model, "--watch=films", "--dicom=out")
        until(lambda: server.api("GET", "folder")["waiting"] == count)
        for _ in range(count):
            server.change(server.api("POST", "folder"), "save")
        assert (
            len(list(Path("out").glob("hunch-*.dcm"))) == 2 * count and "results wait" in pacs.log()
        )
        with archive(Path("archive"), port):
            assert (
                despite_kills(lambda: until(lambda: not list(Path("out").glob("hunch-*.dcm")))) > 1
            )
    stored = Counter(
        (d.PatientID, d.Modality) for d in map(pydicom.dcmread, Path("archive").iterdir())
    )
    assert stored == {(f"MRN-{study}", kind): 1 for study in range(count) for kind in ("SR", "OT")}
    assert len(server.saved()) == count and Path("out/notes.dcm").exists()
