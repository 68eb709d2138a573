"""What int8 and fp16 cost in accuracy, beside ONNX Runtime's own quantiser.

Each pretrained backbone gets a linear probe, trained on the birds' train.csv and scored on
test.csv. Every step is kept in the work folder, so an interrupted run carries on.
"""

import argparse
import csv
import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnxruntime import quantization

from bench.harness import DATA, ROOT, conclude, hunch, print_table
from bench.probes import BACKBONES, Backbone, write_probe
from models.recipe.images import Images

CALIBRATION_IMAGES = 200  # As many as `hunch convert` takes.
PEER = "ONNX Runtime int8"


def most_loss(backbone: str, variant: str) -> float:
    """The target, in points of top-1."""
    strict = backbone in ("ResNet-18", "MobileNetV3", "DINOv2-small")
    return {"int8": 0.5 if strict else 1, "fp16": 0.2}.get(variant, np.inf)


def read_cases(split: str) -> dict[Path, str]:
    with (DATA / "birds" / f"{split}.csv").open(newline="") as file:
        return {DATA / "birds" / row["image"]: row["label"] for row in csv.DictReader(file)}


@dataclass(frozen=True)
class Probe:
    folder: Path
    backbone: Backbone
    photos: list[Path]

    def labels(self, variant: str) -> list[str]:
        """The label that a variant gives each photo."""
        kept = self.folder / f"{variant}.json"
        if not kept.exists():
            labels = self._by_onnx_runtime() if variant == PEER else self._by_hunch(variant)
            kept.write_text(json.dumps(labels))
        return list(json.loads(kept.read_text()))

    def _by_hunch(self, precision: str) -> list[str]:
        model = self.folder / f"{precision}.hunch"
        flags = [] if precision == "fp32" else ["--calibrate", DATA / "birds/train.csv"]
        hunch("convert", self.folder / "model.yaml", "-o", model, "--precision", precision, *flags)
        lines = hunch("predict", model, *self.photos, "--json").splitlines()
        return [json.loads(line)["label"] for line in lines]

    def _inputs(self, photos: list[Path]) -> Iterator[dict[str, NDArray[np.float32]]]:
        images = Images(photos, self.backbone.image.plain())
        return ({"input": images[i][None].numpy()} for i in range(len(photos)))

    def _by_onnx_runtime(self) -> list[str]:
        """Per channel, and otherwise as its manual advises: dynamic for a transformer."""
        source, model = self.folder / "prepared.onnx", self.folder / "quantised.onnx"
        quantization.quant_pre_process(
            self.folder / "backbone.onnx", source, skip_symbolic_shape=True
        )
        if self.backbone.is_transformer:
            quantization.quantize_dynamic(source, model, ["MatMul"], per_channel=True)
        else:
            train = list(read_cases("train"))
            inputs = self._inputs(train[:: len(train) // CALIBRATION_IMAGES][:CALIBRATION_IMAGES])
            quantization.quantize_static(
                source,
                model,
                Reader(lambda: next(inputs, None)),
                per_channel=True,
                activation_type=quantization.QuantType.QUInt8,
            )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(model, options)
        labels = json.loads((self.folder / "model.yaml").read_text())["labels"]
        return [labels[session.run(None, x)[0].argmax()] for x in self._inputs(self.photos)]


@dataclass(frozen=True)
class Reader:
    get_next: Callable[[], object]


def share_equal(labels: list[str], others: list[str]) -> float:
    return 100 * float(np.mean(np.array(labels) == np.array(others)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--backbones", nargs="+", choices=BACKBONES, default=list(BACKBONES))
    variants = ["int8", "fp16", PEER]
    parser.add_argument("--variants", nargs="+", choices=variants, default=variants)
    parser.add_argument("--work", type=Path, default=ROOT / "build/bench/precision")
    args = parser.parse_args()
    cases = read_cases("test")
    rows, misses = [], []
    for name in args.backbones:
        probe = Probe(args.work / name, BACKBONES[name], list(cases))
        if not (probe.folder / "model.yaml").exists():
            write_probe(probe.folder, probe.backbone, read_cases("train"), args.work / "features")
        fp32 = probe.labels("fp32")
        reference = share_equal(fp32, list(cases.values()))
        rows.append([name, f"{reference:.2f}"])
        for variant in args.variants:
            labels = probe.labels(variant)
            change = share_equal(labels, list(cases.values())) - reference
            rows[-1].append(f"{change:+.2f} ({share_equal(labels, fp32):.1f}%)")
            if -change > most_loss(name, variant):
                misses.append(f"{name} loses {-change:.2f} points in {variant}")
    print("Top-1 in fp32, then the change in points and the share of labels that stay the same.")
    print_table(["Backbone", "fp32", *args.variants], rows)
    return conclude(misses)


if __name__ == "__main__":
    sys.exit(main())
