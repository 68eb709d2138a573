"""The model file: what docs/model-format.md says of it, and that no damage gets past the reader."""

import copy
import ctypes
import json
import os
import re
from pathlib import Path

import numpy as np
import oracle
import pytest
import safetensors
from tiny import Net

ROOT = Path(__file__).resolve().parents[2]

XXH3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits_withSeed
XXH3.argtypes, XXH3.restype = (ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64), ctypes.c_uint64


@pytest.fixture(scope="module")
def trial(hunch, tmp_path_factory):
    """An int8 model with operators of every sort."""
    net = Net([1, 3, 8, 8])
    x = net.MaxPool(net.Relu(net.conv(net.input, 3, 8)), kernel_shape=[2, 2], strides=[2, 2])
    x = net.Add(x, net.HardSwish(net.conv(x, 8, 8, group=8)))
    x = net.Concat(net.Slice(x, [2], [6], [1]), net.conv(x, 8, 4, 1), axis=1)
    x = net.Transpose(net.Pad(x, [0, 0, 1, 0] * 2), perm=[0, 2, 1, 3])
    x = net.dense(net.Flatten(net.GlobalAveragePool(x)), 6, 7)
    x = net.Mul(x, net.Softmax(x))
    made = oracle.Trial(hunch, tmp_path_factory.mktemp("file"), net.model(net.Neg(x)), net.shape)
    made.convert("int8")
    return made


def unpack(path):
    """The header, with the JSON in its metadata parsed, and the tensors' bytes."""
    contents = path.read_bytes()
    end = 8 + int.from_bytes(contents[:8], "little")
    header = json.loads(contents[8:end])
    for key in ("model", "graph"):
        header["__metadata__"][key] = json.loads(header["__metadata__"][key])
    return header, contents[end:]


def pack(header, data):
    """A file with the right checksum, as the manual describes it."""

    def compact(value):
        return json.dumps(value, separators=(",", ":"))

    parts = {key: compact(header["__metadata__"][key]) for key in ("model", "graph")}
    text = compact(header | {"__metadata__": header["__metadata__"] | parts}).encode()
    text += b" " * (-(8 + len(text)) % 64)
    contents = len(text).to_bytes(8, "little") + text + data
    checksum = XXH3(contents[53:], len(contents) - 53, len(text))
    return contents[:37] + b"%016x" % checksum + contents[53:]


@pytest.fixture
def refusal(trial, tmp_path):
    def refuse(contents):
        path = tmp_path / "changed.hunch"
        path.write_bytes(contents)
        (line,) = trial.hunch("predict", path, trial.images[0], status=1).stderr.splitlines()
        assert line.startswith(f"hunch: {path}: ")
        return line

    return refuse


def test_safetensors_opens_it(trial):
    with safetensors.safe_open(trial.model, "numpy") as file:
        assert np.array_equal(file.get_tensor("head.0.weights"), np.eye(7, 2))
        assert json.loads(file.metadata()["model"])["labels"] == ["crow", "gull"]


def test_the_manual_is_enough_to_write_one(trial, tmp_path):
    header, data = unpack(trial.model)
    header["__metadata__"]["model"]["labels"] = ["rook", "rook too"]
    (tmp_path / "new.hunch").write_bytes(pack(header, data))
    assert "rook" in trial.hunch.json("predict", tmp_path / "new.hunch", trial.images[0])["label"]


def test_the_manual_names_every_operator():
    manual = (ROOT / "docs/model-format.md").read_text()
    names = re.findall(r'\[HN_OP_\w+\] = \{"(\w+)"', (ROOT / "core/graph/node.c").read_text())
    assert "conv" in names
    assert [name for name in names if f"`{name}`" not in manual] == []


def test_any_changed_bit_is_noticed(trial, refusal):
    whole = trial.model.read_bytes()
    for at in [*range(0, 64, 3), *np.linspace(64, len(whole) - 1, 20, dtype=int)]:
        changed = bytearray(whole)
        changed[at] ^= 1 << at % 8
        assert re.search("damaged|not a Hunch model", refusal(changed))


def test_a_file_of_the_wrong_length_is_refused(trial, refusal):
    whole = trial.model.read_bytes()
    for length in (0, 7, 52, 53, 200, len(whole) - 1, len(whole) + 1):
        assert re.search("cut short|not a Hunch model", refusal((whole + b"\n")[:length]))


def test_a_later_format_says_so(trial, refusal):
    header, data = unpack(trial.model)
    header["__metadata__"]["hunch_format"] = "3"
    assert "format version 3 is newer" in refusal(pack(header, data))


@pytest.mark.parametrize(
    ("op", "change", "message"),
    [
        ("conv", {"op": "fourier"}, 'unknown operator "fourier"'),
        ("conv", {"inputs": [0, 999, 1]}, "not an earlier node"),
        ("conv", {"scale": 0}, "type or scale"),
        ("conv", {"scale": 1e-12}, "scales are too far apart"),
        ("conv", {"zero_point": 200}, "type or scale"),
        ("conv", {"dilation": [9, 9]}, "does not fit"),
        ("max_pool", {"scale": 1.0}, "type or scale"),
        ("add", {"scale": 1e6}, "scales are too far apart"),
        ("scaled_hardswish", {"inputs": [0]}, "cannot take 1 inputs"),
        ("scaled_hardswish", {"scale": 0}, "type or scale"),
        ("slice", {"after": [0, 0, 0, 99]}, "reaches too far"),
        ("concat", {"axis": [4]}, "has no axis 4"),
        ("reshape", {"shape": [1, 1000]}, "does not fit"),
        ("input", {"shape": [1, 2**20, 2**20, 3]}, "past the limit"),
    ],
)
def test_an_unsound_node_is_refused_despite_its_checksum(trial, refusal, op, change, message):
    header, data = unpack(trial.model)
    next(node for node in header["__metadata__"]["graph"] if node["op"] == op).update(change)
    assert message in refusal(pack(header, data))


def test_an_unsound_tensor_is_refused_despite_its_checksum(trial, refusal):
    header, data = unpack(trial.model)
    assert "not finite" in refusal(pack(header, np.float32("nan").tobytes() + data[4:]))
    assert "out of bounds" in refusal(pack(header, data[:-1]))


def numbers_in(value, path=()):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from numbers_in(item, (*path, key))
    elif isinstance(value, int | float):
        yield path


def test_no_change_to_a_number_crashes_the_engine(trial, tmp_path):
    header, data = unpack(trial.model)
    places, path = list(numbers_in(header)), tmp_path / "changed.hunch"
    rng = np.random.default_rng(0)
    statuses = set()
    for _ in range(int(os.environ.get("HUNCH_MUTATIONS", 150))):
        changed = holder = copy.deepcopy(header)
        *keys, last = places[rng.integers(len(places))]
        for key in keys:
            holder = holder[key]
        old = holder[last]
        holder[last] = [0, 1, -1, old - 1, old + 1, old * 2, 2**31 - 1, 1e30][rng.integers(8)]
        path.write_bytes(pack(changed, data))
        statuses.add(oracle.status_of(trial.hunch, "predict", path, trial.images[0]))
    assert statuses == {0, 1}


@pytest.mark.parametrize(
    ("change", "part"),
    [
        (lambda model: model["labels"].reverse(), "classifier"),
        (lambda model: model["questions"][0].update(text="Another?"), "questions"),
        (lambda model: model["image"].update(mean=[0.1, 0.2, 0.3]), "backbone"),
        (lambda model: model.update(name="another"), None),
        ("head.0.bias", "classifier"),
        ("backbone.", "backbone"),
    ],
)
def test_a_change_alters_the_checksum_of_its_own_part_alone(hunch, v1, change, part):
    header, data = unpack(v1 / "model.hunch")
    if callable(change):
        change(header["__metadata__"]["model"])
    else:
        at = next(header[name] for name in header if name.startswith(change))["data_offsets"][0]
        data = data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]
    (v1 / "changed.hunch").write_bytes(pack(header, data))
    old, new = (hunch.json_lines("info", v1 / f"{name}.hunch")[0] for name in ("model", "changed"))
    assert old["checksum"] != new["checksum"]
    changed = {name for name in old["parts"] if old["parts"][name] != new["parts"][name]}
    assert changed == {part} - {None}
