"""Who hunch-ui answers, and its limits. Every request goes to the test's own server."""

import http.client
import os
import re
import socket
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from conftest import ROOT

MIB = 1 << 20


def test_it_listens_on_loopback_alone(serve, tiny_model):
    server = serve(tiny_model)
    port = f":{urlsplit(server.link).port:04X}"
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    listening = [row[1] for row in rows if row[1].endswith(port) and row[3] == "0A"]
    assert listening == ["0100007F" + port]
    assert "token" not in server.link


def door_for(user, server, path="/", **headers):
    """The status that another user's browser gets. A socket belongs to whoever makes it."""
    connection = http.client.HTTPConnection(server.host, timeout=60)
    os.seteuid(user)
    try:
        connection.connect()
    finally:
        os.seteuid(0)
    try:
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_another_user_of_the_machine_is_kept_out_unless_named(serve, tiny_model):
    server, kiosk = serve(tiny_model), serve(tiny_model, "--allow-user", 1000)
    for path in ("/", "/api/records", "/api/cases"):
        assert door_for(1000, server, path, Cookie=server.cookie) == 403
        assert door_for(1001, kiosk, path, Cookie=kiosk.cookie) == 403
        assert door_for(1000, kiosk, path, Cookie=kiosk.cookie) == 200


def test_a_program_that_has_not_opened_the_page_gets_nothing(serve, tiny_model):
    serve(tiny_model).api("GET", "records", status=403, Cookie="")


def test_stalled_connections_lock_no_one_out(serve, tiny_model, crow):
    server = serve(tiny_model)
    upload = f"POST /api/upload HTTP/1.1\r\nHost: {server.host}\r\nCookie: {server.cookie}\r\n"
    with ExitStack() as stack:
        for start in ["", "GET / HT", upload + "Content-Length: 9000\r\n\r\nhalf"] * 100:
            address = ("127.0.0.1", urlsplit(server.link).port)
            stack.enter_context(socket.create_connection(address)).sendall(start.encode())
        assert server.answer(server.open(crow.read_bytes()))["spent"] == 1


def test_listen_needs_the_printed_token(serve, tiny_model, crow):
    server, other = (serve(tiny_model, "--listen", "127.0.0.1") for _ in range(2))
    token, wrong = (each.link.split("?token=")[1] for each in (server, other))
    assert len(token) == 16
    assert token != wrong

    welcome = server.request("GET", f"/?token={token}")
    assert (welcome.status, welcome.headers["Location"]) == (303, "/")
    cookie, *attributes = welcome.headers["Set-Cookie"].split("; ")
    assert "HttpOnly" in attributes

    for guess in (wrong, "", token[:-1], token + "a"):
        headers = {"Cookie": cookie.replace(token, guess)}
        door = server.request("GET", f"/?token={guess}", **headers)
        assert (door.status, door.headers["Set-Cookie"]) == (403, None)
        assert b"Enter the token" in door.body
        for method, path in (("GET", "model"), ("GET", "records.csv"), ("POST", "upload")):
            assert "token" in server.api(method, path, status=403, **headers)
    server.api("GET", "model", status=403)
    assert server.open(crow.read_bytes(), Cookie=cookie)["label"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "other.example:PORT", "Origin": "http://other.example:PORT"},
        {"Host": "localhost.other.example:PORT"},
        {"Host": "127.0.0.1:PORT.other.example"},
        {"Host": "127.0.0.10:PORT"},
        {"Host": ""},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "https://127.0.0.1:PORT"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_a_foreign_host_or_origin_can_neither_read_nor_act(serve, tiny_model, tmp_path, headers):
    server = serve(tiny_model, "--capture", "touch fired")
    port = server.host.split(":")[1]
    headers = {name: value.replace("PORT", port) for name, value in headers.items()}
    server.api("GET", "records", status=403, **headers)
    server.api("POST", "capture", status=403, **headers)
    assert not (tmp_path / "fired").exists()
    server.api("POST", "capture", status=500, Host="localhost:9", Origin="http://localhost:9")
    assert (tmp_path / "fired").exists()


def test_a_body_past_its_limit_is_refused_before_it_is_sent(serve, tiny_model, crow):
    server = serve(tiny_model)
    state = server.open(crow.read_bytes())
    for length in (64 * MIB + 1, 2**63):
        assert "64 MiB" in server.api("POST", "upload", status=413, Content_Length=length)
    server.api("POST", f"cases/{state['id']}", status=413, Content_Length=MIB)
    server.api("POST", "upload", status=411, Transfer_Encoding="chunked")
    assert server.open(crow.read_bytes().ljust(64 * MIB, b"\0"))["top"] == state["top"]
    assert server.api("GET", f"cases/{state['id']}") == state


def test_what_is_not_an_image_or_not_json_is_explained(serve, tiny_model, crow):
    server = serve(tiny_model)
    assert server.open(b"", "a.jpg", status=422) == "a.jpg: the file is empty"
    assert server.open(b"hello", "Zoë.txt", status=422).startswith("Zoë.txt: ")
    assert server.open(crow.read_bytes()[:900], b"\xff.jpg", status=422).startswith("\ufffd.jpg")
    path = f"cases/{server.open(crow.read_bytes())['id']}"
    for body in (b"", b"{", b"\xff", b"[" * 5000):
        assert "not JSON" in server.api("POST", path, body, status=400)


def test_open_cases_are_capped_without_losing_an_answer(serve, tiny_model, crow):
    server = serve(tiny_model)
    untouched = server.open(crow.read_bytes())
    states = [server.answer(server.open(crow.read_bytes())) for _ in range(7)]
    saved = server.change(states.pop(), "save")
    for closed in (saved, untouched):
        server.api("GET", f"cases/{closed['id']}")
        states.append(server.answer(server.open(crow.read_bytes())))
        server.api("GET", f"cases/{closed['id']}", status=404)
    assert "8 cases are in progress" in server.open(crow.read_bytes(), status=429)
    assert {case["id"] for case in server.api("GET", "cases")} == {state["id"] for state in states}
    server.api("DELETE", f"cases/{states[0]['id']}")
    server.open(crow.read_bytes())


def test_only_the_page_is_served_and_it_fetches_nothing_else(serve, tiny_model):
    server = serve(tiny_model)
    for file in (ROOT / "tools/hunch-ui/page").iterdir():
        reply = server.request("GET", f"/{file.name}")
        assert reply.body == file.read_bytes()
        assert "default-src 'self'" in reply.headers["Content-Security-Policy"]
        assert not re.search(rb"innerHTML|outerHTML|insertAdjacentHTML|document\.write", reply.body)
    for path in ("/cases.jsonl", "/./cases.jsonl", f"/{server.records}", "/api/cases/../picture"):
        assert server.request("GET", path).status == 404
