"""A hunch-ui on a free port of the loopback address, and a client for it."""

import http.client
import json
import signal
import subprocess
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes


class Server:
    """It runs in `folder`, and keeps its records there."""

    def __init__(self, program: Path, folder: Path, model: object, *flags: object) -> None:
        self.records = folder / "cases.jsonl"
        command = list(map(str, [program, model, "--port", 0, *flags]))
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, cwd=folder, stdout=pipe, stderr=pipe, text=True)
        assert self.process.stdout
        self.link = self.process.stdout.readline().strip()
        assert self.link, self.process.communicate()[1]
        self.host = urlsplit(self.link).netloc
        self.cookie = ""
        if "token" not in self.link:  # As a browser gets it.
            self.cookie = self.request("GET", "/").headers["Set-Cookie"].partition(";")[0]

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> str:
        """Gives its standard error."""
        if self.process.returncode is None:
            self.process.terminate()
            self.said: str = self.process.communicate(timeout=60)[1]
        assert self.process.returncode in (0, -signal.SIGKILL), self.said
        return self.said

    def kill(self) -> None:
        self.process.kill()
        self.said = self.process.communicate(timeout=60)[1]

    def request(self, method: str, path: str, body: Any = None, **headers: Any) -> Reply:
        connection = http.client.HTTPConnection(self.host, timeout=60)
        try:
            names = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request(method, path, body, {"Cookie": self.cookie} | names)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def api(
        self, method: str, path: str, body: Any = None, status: int = 200, **headers: Any
    ) -> Any:
        """Gives the reply's JSON, or the message of a failure."""
        reply = self.request(method, f"/api/{path}", body, **headers)
        assert reply.status == status, reply.body
        return json.loads(reply.body) if status == 200 else json.loads(reply.body)["error"]

    def open(self, content: bytes, name: str = "image", **options: Any) -> Any:
        return self.api("POST", f"upload?name={quote(name)}", content, **options)

    def change(self, state: Any, action: str, status: int = 200, **fields: Any) -> Any:
        body = json.dumps({"revision": state["revision"], "action": action, **fields})
        return self.api("POST", f"cases/{state['id']}", body, status)

    def answer(self, state: Any, answer: list[str] | None = None, **fields: Any) -> Any:
        question = state["next"]["question"]
        return self.change(state, "answer", question=question, answer=answer, **fields)

    def saved(self) -> list[Any]:
        return [json.loads(line) for line in self.records.read_text().splitlines()]
