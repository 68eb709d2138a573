"""Runs a backbone in Hunch and in ONNX Runtime, on the same pixels."""

import json
import subprocess

import cpus
import numpy as np
import onnx
import onnxruntime
import safetensors.numpy
import tiny
from onnxruntime import quantization
from PIL import Image

MEAN, STD = 0.4, 0.25  # The mean is a whole level, or every pixel would be a tie to round.
MOST_OPTIONS = 64
LARGEST_LOGIT = 15  # Past this, the digits of a probability do not give its logit back.

# Gives a test `cpu`, which is None for this one.
on_usual_cpus = cpus.on("Cortex-A72", "Cortex-A76", "Zen 1", here=True)


def run_onnx(model, tensors):
    """Gives a row of outputs for each tensor. Nothing is fused, so QDQ is computed in float."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    source = model.SerializeToString() if isinstance(model, onnx.ModelProto) else str(model)
    session = onnxruntime.InferenceSession(source, options)
    name = session.get_inputs()[0].name
    runs = [session.run(None, {name: tensor}) for tensor in tensors]
    return np.array([np.concatenate([part.ravel() for part in run]) for run in runs])


def logits(predictions):
    """The backbone's outputs, from what `predict --json` prints."""
    p = np.array([list(line["concepts"].values()) for line in predictions])
    return np.log(p) - np.log1p(-p)


def questions(concepts):
    whole, rest = divmod(concepts, MOST_OPTIONS)
    options = [f"o{i}" for i in range(MOST_OPTIONS)]
    return [{"id": f"a{i}", "kind": "any", "options": options} for i in range(whole)] + [
        {"id": f"y{i}", "kind": "yes_no"} for i in range(rest)
    ]


def read_graph(path):
    """The nodes of a model file's backbone."""
    with safetensors.safe_open(path, "numpy") as file:
        return json.loads(file.metadata()["graph"])


def read_constant(path, node):
    return safetensors.numpy.load_file(path)[f"backbone.{node}"]


def status_of(hunch, *args):
    """For input that the command may either take or refuse. A crash fails the test."""
    result = subprocess.run([hunch.path, *map(str, args)], capture_output=True, timeout=120)
    assert result.returncode in (0, 1), result.stderr.decode(errors="replace")
    return result.returncode


class Feeds(quantization.CalibrationDataReader):
    def __init__(self, tensors):
        self.feeds = ({"input": tensor} for tensor in tensors)

    def get_next(self):
        return next(self.feeds, None)


class Trial:
    """A backbone, with a manifest around it and images of noise that are just its size.

    `expected` has a row of ONNX Runtime's outputs for each image.
    """

    def __init__(self, hunch, folder, backbone, shape, images=2):
        self.hunch, self.folder = hunch, folder
        self.backbone, self.model = folder / "backbone.onnx", folder / "model.hunch"
        self.manifest, self.photos = folder / "model.yaml", folder / "photos"
        self._draw(shape, images)
        onnx.save(backbone, self.backbone)
        self.expected = run_onnx(backbone, self.tensors)
        assert np.abs(self.expected).max() < LARGEST_LOGIT
        assert np.ptp(self.expected, axis=0).max() > 1e-4, "the outputs ignore the image"
        concepts = self.expected.shape[1]
        tiny.write_head(folder / "head.onnx", [(np.eye(2, concepts), np.zeros(2))])
        self.describe()

    def _draw(self, shape, count):
        channels_first = shape[1] in (1, 3)
        sides = shape[2:] if channels_first else shape[1:3]
        self.sides = [side if isinstance(side, int) else 12 for side in sides]
        size = (count, *self.sides, shape[1 if channels_first else 3])
        pixels = np.random.default_rng(1).integers(0, 256, size, np.uint8)
        self.photos.mkdir()
        self.images = [self.photos / f"{i}.png" for i in range(count)]
        for image, path in zip(pixels, self.images, strict=True):
            Image.fromarray(image[..., 0] if size[-1] == 1 else image).save(path)
        tensors = ((pixels / 255 - MEAN) / STD).astype(np.float32)
        self.tensors = (tensors.transpose(0, 3, 1, 2) if channels_first else tensors)[:, None]

    def describe(self, **fields):
        """Writes the manifest, as JSON since PyYAML is slow. A field that is None is left out."""
        manifest = {
            "name": "trial",
            "backbone": "backbone.onnx",
            "head": "head.onnx",
            "head_input": "probabilities",
            "image": {"crop": self.sides, "mean": MEAN, "std": STD},
            "labels": ["crow", "gull"],
            "questions": questions(self.expected.shape[1]),
            **fields,
        }
        self.manifest.write_text(json.dumps({k: v for k, v in manifest.items() if v is not None}))

    def arguments(self, precision="fp32"):
        flags = ("--precision", precision, "--calibrate", self.photos, "--threads", 1)
        return ("convert", self.manifest, "-o", self.model, *flags)

    def convert(self, precision="fp32"):
        """Gives the report."""
        return self.hunch.json(*self.arguments(precision))

    def refusal(self, precision="fp32"):
        """Gives the one line with which the conversion fails."""
        (line,) = self.hunch(*self.arguments(precision), status=1).stderr.splitlines()
        assert not self.model.exists()
        return line

    def quantise(self, **options):
        """Replaces the backbone with the QDQ graph that ONNX Runtime's quantiser makes of it."""
        original = onnx.load(self.backbone)
        quantization.quantize_static(original, self.backbone, Feeds(self.tensors), **options)
        self.expected = run_onnx(self.backbone, self.tensors)

    def predict(self, cpu=None, threads=1):
        """Gives what `predict --json` prints for each image, here or on an emulated `cpu`."""
        run = cpu.hunch if cpu else self.hunch.json_lines
        return run("predict", self.model, *self.images, "--threads", threads)

    def error(self, outputs):
        """The largest difference from ONNX Runtime, as a share of the outputs' range."""
        return np.abs(outputs - self.expected).max() / np.ptp(self.expected)

    def check(self):
        """Converts to fp32 and compares. Gives the converted graph."""
        self.convert()
        assert self.error(logits(self.predict())) < 1e-4
        self.hunch("selftest", self.model)  # So plain C agrees with ONNX Runtime too.
        return read_graph(self.model)
