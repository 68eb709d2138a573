"""Servers for a test, and small models to serve."""

from contextlib import ExitStack

import pytest
import tiny

from bench.server import Server

MARKUP = '<img src=x onerror="document.title=1">'


@pytest.fixture
def serve(hunch, tmp_path):
    """Starts servers in the test's folder, and checks afterwards that each stops cleanly."""
    with ExitStack() as stack:

        def start(model, *flags):
            program = hunch.path.with_name("hunch-ui")
            return stack.enter_context(Server(program, tmp_path, model, "--threads", 1, *flags))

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
