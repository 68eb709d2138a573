"""Tables of images: the backbone runs over them once, on any number of threads."""

import numpy as np
import onnxruntime
import pytest
from PIL import Image
from studies import read_rows, write_rows
from tiny import write_model

HEADER = ["image", "label", "wing_color::brown", "wing_color::grey", "wing_color::black", "crest"]
PIXELS = np.random.default_rng(0).integers(0, 256, (9, 4, 4, 3), "u1").repeat(8, 1).repeat(8, 2)


@pytest.fixture
def folder(hunch, tmp_path):
    manifest = write_model(tmp_path, image={"crop": 32})
    hunch("convert", manifest, "-o", tmp_path / "model.hunch", "--precision", "fp32")
    (tmp_path / "photos").mkdir()
    for i, pixels in enumerate(PIXELS):
        Image.fromarray(pixels).save(tmp_path / f"photos/{i}.png")
    rows = [[f"photos\\{i}.png", "gull", i % 2, 0, 1, i // 5] for i in range(len(PIXELS))]
    write_rows(tmp_path / "cases.csv", [HEADER, *rows])
    return tmp_path


@pytest.mark.parametrize("threads", [1, 4])
def test_saved_outputs_are_the_backbones_and_stand_in_for_it(hunch, folder, threads):
    def run(table, *flags):
        flags += ("--threads", threads, "--trace", folder / "trace")
        result = hunch.json("eval", folder / "model.hunch", folder / table, *flags)
        return result, (folder / "trace").read_text()

    assert run("cases.csv", "--save-raw", folder / "raw.csv") == run("raw.csv")
    inputs = {"input": PIXELS.transpose(0, 3, 1, 2).astype("f4") / 255}
    (expected,) = onnxruntime.InferenceSession(folder / "backbone.onnx").run(None, inputs)
    saved = np.array([row[-4:] for row in read_rows(folder / "raw.csv")[1:]], float)
    np.testing.assert_allclose(saved, expected, atol=1e-4)


@pytest.mark.parametrize("threads", [1, 4])
def test_the_first_bad_image_is_named_with_its_line(hunch, folder, threads):
    (folder / "photos/3.png").write_bytes((folder / "photos/3.png").read_bytes()[:60])
    (folder / "photos/4.png").unlink()
    command = ("eval", "model.hunch", "cases.csv", "--threads", threads)
    (line,) = hunch(*command, cwd=folder, status=1).stderr.splitlines()
    assert line.startswith("hunch: cases.csv:5: photos/3.png: ")
