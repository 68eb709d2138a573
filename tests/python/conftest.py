"""Fixtures for the tests that drive the command. HUNCH names the binary and HUNCH_DATA the data."""

import io
import json
import os
import shutil
import subprocess
from pathlib import Path

import blocks
import pydicom
import pytest
import ward
from page import browser, chrome  # noqa: F401 (fixtures)
from PIL import Image
from pond import feeder, pond_model  # noqa: F401 (fixtures)
from served import marked_up_model, serve, tiny_model  # noqa: F401 (fixtures)

ROOT = Path(__file__).resolve().parents[2]

# The sample crow is of no known species, and a near tie among these.
BLACK_BIRDS = (
    "American Crow",
    "Fish Crow",
    "Common Raven",
    "Boat-tailed Grackle",
    "Brewer's Blackbird",
)

# A sanitizer's usual exit status, 1, would pass for the command's own refusal of bad input.
for variable in ("ASAN_OPTIONS", "UBSAN_OPTIONS"):
    os.environ[variable] = f"exitcode=99:{os.environ.get(variable, '')}"

# Scratch memory gets rubbish before each layer, so that a kernel that reads it goes wrong.
os.environ["HUNCH_POISON"] = "1"

# ONNX Runtime reports its use to its makers, unless told not to before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


class Hunch:
    """Runs the command and checks its exit status."""

    def __init__(self, path):
        self.path = path

    def __call__(self, *args, status=0, stdin="", timeout=300, env=None, **options):
        """Returns the completed process. Its output is bytes if `stdin` is, and otherwise text.

        `env` adds to the environment. Other options go to subprocess.run.
        """
        command = [str(self.path), *map(str, args)]
        if isinstance(stdin, str):
            options = {"encoding": "utf-8", "errors": "replace", **options}
        result = subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            timeout=timeout,
            env={**os.environ, **(env or {})},
            check=False,
            **options,
        )
        assert result.returncode == status, (
            f"{' '.join(command)} exited with {result.returncode}, not {status}:\n{result.stderr}"
        )
        return result

    def json(self, *args, **options):
        """Runs with --json and returns the one value printed."""
        return json.loads(self(*args, "--json", **options).stdout)

    def json_lines(self, *args, **options):
        """Runs with --json and returns the value on each line."""
        lines = self(*args, "--json", **options).stdout.splitlines()
        return [json.loads(line) for line in lines]


@pytest.fixture(scope="session")
def hunch():
    path = Path(os.environ.get("HUNCH") or ROOT / "build/hunch").resolve()
    if not path.is_file():
        pytest.fail(f"{path} is missing: build it, or set HUNCH", pytrace=False)
    return Hunch(path)


@pytest.fixture(scope="session")
def data():
    path = Path(os.environ.get("HUNCH_DATA") or ROOT.parent / "shared/data").resolve()
    if not path.is_dir():
        message = f"no test data in {path}: set HUNCH_DATA"
        if os.environ.get("HUNCH_REQUIRE_DATA") == "1":
            pytest.fail(message, pytrace=False)
        pytest.skip(message)
    return path


@pytest.fixture(scope="session")
def reported(data):
    """Inputs made after other programs' bug reports, each with its right result."""
    return data.parent / "cases"


@pytest.fixture(scope="session")
def reference_model(hunch, data, tmp_path_factory):
    path = tmp_path_factory.mktemp("reference") / "reference.hunch"
    hunch("convert", data / "birds/reference/model.yaml", "-o", path)
    return path


@pytest.fixture(scope="session")
def blocks_model(hunch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("blocks")
    hunch(
        "convert", blocks.write_model(folder), "-o", folder / "blocks.hunch", "--precision", "fp32"
    )
    return folder / "blocks.hunch"


@pytest.fixture(scope="session")
def birds_model():
    return ROOT / "models/birds/birds.hunch"


@pytest.fixture(scope="session")
def chest_model():
    return ROOT / "models/chest/chest.hunch"


@pytest.fixture(scope="session")
def ward_model(hunch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ward")
    hunch("convert", ward.write_model(folder), "-o", folder / "ward.hunch", "--precision", "fp32")
    return folder / "ward.hunch"


@pytest.fixture(scope="session")
def lungs(reported):
    """The 12 bits of a real chest with no finding."""
    pixels = pydicom.dcmread(reported / "films/normal.dcm").pixel_array
    return (pixels / pixels.max() * 4095).astype("u2")


@pytest.fixture(scope="session")
def crow():
    return ROOT / "examples/crow.jpg"


@pytest.fixture
def v1(tmp_path):
    """A copy of the files of format version 1: a small model that has every part."""
    return shutil.copytree(ROOT / "tests/fixtures/v1", tmp_path / "v1")


@pytest.fixture
def preview(hunch):
    """Gives the picture that `preview` makes of a file's bytes."""

    def run(file, *flags):
        return Image.open(io.BytesIO(hunch("preview", "-", "-o", "-", *flags, stdin=file).stdout))

    return run


@pytest.fixture
def refusal(hunch, tmp_path):
    """Gives the message with which `preview` refuses a file's bytes."""

    def run(file, *flags):
        path, out = tmp_path / "photo.jpg", tmp_path / "out.png"
        path.write_bytes(file)
        out.write_text("the old file")
        message = hunch("preview", path, "-o", out, *flags, status=1).stderr
        assert message.startswith(f"hunch: {path}: ")
        assert message.count("\n") == 1
        assert out.read_text() == "the old file"
        return message

    return run
