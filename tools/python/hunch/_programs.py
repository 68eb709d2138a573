"""Hunch's programs: a wheel's commands, and running one for its JSON."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NoReturn

from hunch._c import Error, Status


def _locate(name: str) -> str:
    """A wheel brings its own programs, and the Debian package uses the system's."""
    bundled = Path(__file__).parent / "bin" / name
    return str(bundled) if bundled.exists() else name


def _become(name: str) -> NoReturn:
    for number in (
        signal.SIGPIPE,
        signal.SIGXFSZ,
    ):  # Python ignores them, and so would the program.
        signal.signal(number, signal.SIG_DFL)
    os.execv(_locate(name), [name, *sys.argv[1:]])


def hunch() -> NoReturn:
    _become("hunch")


def hunch_ui() -> NoReturn:
    _become("hunch-ui")


def progress_bar(stage: str, total: int) -> Any:
    """It shows at a terminal and in a notebook."""
    from tqdm.auto import tqdm

    shows = sys.stderr.isatty() or "ipykernel" in sys.modules
    return tqdm(desc=stage, total=total, leave=False, disable=not shows)


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    """A folder for a command's inputs. An error names its files without it, since it is gone."""
    with tempfile.TemporaryDirectory(prefix="hunch-") as folder:
        try:
            yield Path(folder)
        except Error as error:
            raise Error(str(error).replace(f"{folder}/", ""), error.status) from None


def _words(flags: Mapping[str, Any]) -> Iterable[str]:
    for name, value in flags.items():
        flag = f"--{name.replace('_', '-')}"
        for each in value if isinstance(value, list) else [value]:
            if each is True:
                yield flag
            elif each is not None and each is not False:
                yield f"{flag}={os.fspath(each) if isinstance(each, os.PathLike) else each}"


def _follow(lines: Iterable[bytes]) -> list[dict[str, Any]]:
    """Draws the progress, and gives the other messages."""
    messages, stage = [], None
    with contextlib.ExitStack() as shown:
        for line in lines:
            said: Any = (
                json.loads(line) if line[:1] == b"{" else {"error": line.decode(errors="replace")}
            )
            if "stage" not in said:
                messages.append(said)
                continue
            if (said["stage"], said["total"]) != stage:
                shown.close()
                stage = said["stage"], said["total"]
                bar = shown.enter_context(progress_bar(*stage))
            bar.update(said["done"] - bar.n)
    return messages


def run(command: str, *operands: str | os.PathLike[str], **flags: Any) -> list[dict[str, Any]]:
    """Runs `hunch COMMAND`, and with json=True gives its lines. A list repeats a flag."""
    words = [_locate("hunch"), command, *_words(flags), "--", *operands]
    environment = os.environ | {"HUNCH_MESSAGES": "json"}
    with tempfile.TemporaryFile() as results:
        with subprocess.Popen(
            words, stdin=subprocess.DEVNULL, stdout=results, stderr=subprocess.PIPE, env=environment
        ) as program:
            try:
                messages = _follow(program.stderr or ())
            except BaseException:  # A notebook interrupts Python alone.
                program.terminate()
                raise
        for message in messages:
            if "warning" in message:
                warnings.warn(message["warning"], stacklevel=3)
        if program.returncode != 0:
            ended: dict[str, Any] = {
                "error": f"hunch {command} ended with status {program.returncode}"
            }
            failure = next((each for each in reversed(messages) if "error" in each), ended)
            raise Error(failure["error"].strip(), Status(failure.get("status", Status.IO)))
        results.seek(0)
        return [json.loads(line) for line in results] if flags.get("json") else []
