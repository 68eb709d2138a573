"""The shipped models give NumPy's answers, on this processor and on each emulated one."""

import functools
import io
import json
import subprocess

import cpus
import numpy as np
import plain_graph
import pytest
from conftest import BLACK_BIRDS
from PIL import Image
from test_model_file import pack, unpack

CROW = cpus.ROOT / "examples/crow.jpg"
MODELS = {
    name: cpus.ROOT / f"models/{name}/{name}.hunch" for name in ("birds", "birds-small", "chest")
}

# The RMS error of the logits that is allowed: about twice what rounding to int8 causes.
ROUNDING = {"birds": 0.25, "birds-small": 0.8, "chest": 0.25}


@functools.cache
def right_outputs(model, image, region):
    words = [cpus.NATIVE / "hunch", "preview", image, "--model", model, "-o", "-"]
    words += ["--region", ",".join(map(str, region))] if region else []
    pixels = np.array(Image.open(io.BytesIO(subprocess.check_output(words))))
    return plain_graph.run(model, pixels)


@pytest.fixture
def check(name, request, tmp_path):
    """Takes a function that runs the command, and a model. Gives the label."""
    image = CROW
    if name == "chest":
        image = min((request.getfixturevalue("data") / "chest").glob("images/*"))

    def run(command, model):
        record = tmp_path / "record.jsonl"
        flags = ("--budget=0", "--threads=1", "--force", "--record", record)
        *_, result = command("ask", model, image, *flags)
        region = tuple(result.get("region", ()))
        errors = json.loads(record.read_text())["outputs"] - right_outputs(model, image, region)
        assert np.sqrt(np.mean(errors**2)) < ROUNDING[name]
        return result["label"]

    return run


@pytest.fixture(scope="module")
def shortened(tmp_path_factory):
    """The models, with only the last two blocks of each transformer.

    Those have every shape of layer that the others have, and emulating them all takes minutes.
    """
    paths = dict(MODELS)
    for name in ("birds", "chest"):
        header, data = unpack(MODELS[name])
        graph = header["__metadata__"]["graph"]
        starts = []
        for node in (node for node in graph if node["op"] == "attention"):
            while node["op"] != "layer_norm":
                node = graph[node["inputs"][0]]
            starts.append(node["inputs"][0])
        graph[starts[-2]] = {"op": "clamp", "name": "skip", "inputs": [starts[0]]}
        paths[name] = tmp_path_factory.mktemp(name) / "shortened.hunch"
        paths[name].write_bytes(pack(header, data))
    return paths


@pytest.mark.parametrize("name", MODELS)
def test_a_model_is_right_here(hunch, name, check):
    label = check(hunch.json_lines, MODELS[name])
    assert name != "birds" or label in BLACK_BIRDS
    hunch("selftest", name)


@pytest.mark.parametrize("name", ["birds", "birds-small"])
def test_two_crows_far_from_the_middle_are_boxed_and_an_empty_lawn_is_not(hunch, name, tmp_path):
    crow = Image.open(CROW)
    lawn = Image.new("RGB", (4 * crow.width, 3 * crow.height), crow.getpixel((0, 0)))
    lawn.save(tmp_path / "empty.png")
    corners = [(0, 0), (3 * crow.width, 2 * crow.height)]
    for corner in corners:
        lawn.paste(crow, corner)
    lawn.save(tmp_path / "two.png")
    empty, two = hunch.json_lines("predict", name, tmp_path / "empty.png", tmp_path / "two.png")
    assert empty["label"] is None
    boxes = np.array(sorted(subject["region"] for subject in two["subjects"]))
    centres = (boxes[:, :2] + boxes[:, 2:] / 2 - corners) / crow.size
    assert centres == pytest.approx(np.full((2, 2), 0.5), abs=0.2)


@cpus.on("Cortex-A72", "Cortex-A76", "SSE4.1", "Haswell", "Zen 1")
@pytest.mark.parametrize("name", ["birds"])
def test_the_crow_is_named_on_an_emulated_processor(cpu, name, check):
    assert check(cpu.hunch, MODELS[name]) in BLACK_BIRDS


@cpus.on()
@pytest.mark.parametrize("name", ["birds", "birds-small"])
def test_a_model_s_layers_are_right_on_every_emulated_processor(cpu, name, check, shortened):
    check(cpu.hunch, shortened[name])


@cpus.on("Cortex-A72", "Cortex-A76", "Zen 1")
@pytest.mark.parametrize("name", ["chest"])
def test_so_are_those_of_the_same_transformer_on_a_larger_picture(cpu, name, check, shortened):
    check(cpu.hunch, shortened[name])
