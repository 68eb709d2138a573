"""The shipped models give NumPy's answers, on this processor and on each emulated one."""

import functools
import io
import json
import subprocess

import cpus
import numpy as np
import plain_graph
import pytest
from PIL import Image

CROW = cpus.ROOT / "examples/crow.jpg"
MODELS = {
    name: cpus.ROOT / f"models/{name}/{name}.hunch" for name in ("birds", "birds-small", "chest")
}

# The RMS error of the logits that is allowed: about twice what rounding to int8 causes.
ROUNDING = {"birds": 0.25, "birds-small": 0.8, "chest": 0.08}


@functools.cache
def right_outputs(name, image):
    words = [cpus.NATIVE / "hunch", "preview", image, "--model", MODELS[name], "-o", "-"]
    pixels = np.array(Image.open(io.BytesIO(subprocess.check_output(words))))
    return plain_graph.run(MODELS[name], pixels)


@pytest.fixture
def check(name, request, tmp_path):
    """Takes a function that runs the command."""
    image = CROW
    if name == "chest":
        image = min((request.getfixturevalue("data") / "chest").glob("images/*"))

    def run(command):
        record = tmp_path / "record.jsonl"
        *_, result = command("ask", MODELS[name], image, "--budget=0", "--record", record)
        found, right = json.loads(record.read_text())["outputs"], right_outputs(name, image)
        assert np.sqrt(np.mean((found - right) ** 2)) < ROUNDING[name]
        assert name != "birds" or result["label"] == "American Crow"

    return run


@pytest.mark.parametrize("name", MODELS)
def test_a_model_is_right_here(hunch, name, check):
    check(hunch.json_lines)
    hunch("selftest", name)


@cpus.on()
@pytest.mark.parametrize("name", MODELS)
def test_a_model_is_right_on_an_emulated_processor(cpu, name, check):
    check(cpu.hunch)
