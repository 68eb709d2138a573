"""A hunch-ui on a free port of the loopback address, and a client for it."""

import http.client
import json
import subprocess
from collections import namedtuple
from contextlib import ExitStack
from urllib.parse import quote, urlsplit

import pytest
import tiny

MARKUP = '<img src=x onerror="document.title=1">'
Reply = namedtuple("Reply", "status headers body")


class Server:
    def __init__(self, program, folder, model, *flags):
        self.records = folder / "cases.jsonl"
        command = [program, model, "--port", 0, "--threads", 1, *flags]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen(list(map(str, command)), cwd=folder, **pipes)
        self.link = self.process.stdout.readline().strip()
        assert self.link, self.process.communicate()[1]
        self.host = urlsplit(self.link).netloc

    def stop(self):
        """Gives its standard error."""
        if self.process.returncode is None:
            self.process.terminate()
            self.said = self.process.communicate(timeout=60)[1]
        assert self.process.returncode == 0, self.said
        return self.said

    def request(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection(self.host, timeout=60)
        try:
            names = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request(method, path, body, names)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def api(self, method, path, body=None, status=200, **headers):
        """Gives the reply's JSON, or the message of a failure."""
        reply = self.request(method, f"/api/{path}", body, **headers)
        assert reply.status == status, reply.body
        return json.loads(reply.body) if status == 200 else json.loads(reply.body)["error"]

    def open(self, content, name="image", **options):
        return self.api("POST", f"upload?name={quote(name)}", content, **options)

    def change(self, state, action, status=200, **fields):
        body = json.dumps({"revision": state["revision"], "action": action, **fields})
        return self.api("POST", f"cases/{state['id']}", body, status)

    def answer(self, state, answer=None, **fields):
        question = state["next"]["question"]
        return self.change(state, "answer", question=question, answer=answer, **fields)

    def saved(self):
        return [json.loads(line) for line in self.records.read_text().splitlines()]


@pytest.fixture
def serve(hunch, tmp_path):
    """Starts servers in the test's folder, and checks afterwards that each stops cleanly."""
    with ExitStack() as stack:

        def start(model, *flags):
            server = Server(hunch.path.with_name("hunch-ui"), tmp_path, model, *flags)
            stack.callback(server.stop)
            return server

        yield start


def convert(hunch, folder, **fields):
    path = folder / "tiny.hunch"
    hunch("convert", tiny.write_model(folder, **fields), "-o", path, "--precision", "fp32")
    return path


@pytest.fixture(scope="session")
def tiny_model(hunch, tmp_path_factory):
    return convert(hunch, tmp_path_factory.mktemp("ui"), modality="DX")


@pytest.fixture(scope="session")
def marked_up_model(hunch, tmp_path_factory):
    """Every name in it would be markup in a page, and every label a formula in a spreadsheet."""
    options = [{"id": f"<{tag}>", "text": MARKUP + tag} for tag in "biu"]
    return convert(
        hunch,
        tmp_path_factory.mktemp("ui"),
        name=MARKUP,
        notice=MARKUP,
        labels=[f"{sign}1,{MARKUP}" for sign in "=+@"],
        questions=[
            {"id": "-<b>", "text": MARKUP, "kind": "any", "options": options},
            {"id": "-<i>", "text": MARKUP, "kind": "yes_no"},
        ],
    )
