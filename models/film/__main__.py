"""Trains a model of radiographs, and writes what `hunch convert` and `hunch tune` take."""

import argparse
import zlib
from pathlib import Path

import torch
from hunch._export import write_onnx
from torch import Tensor

from ..recipe import cli
from ..recipe.export import write_outputs
from ..recipe.files import InputError, write_yaml
from ..recipe.manifest import Manifest, load_manifest
from ..recipe.tables import Cases, load_cases
from . import readers
from .config import load_config
from .gate import fit_gate
from .network import Network
from .training import Bank, finetune, load_boxes


def load_all(paths: list[Path], manifest: Manifest) -> Cases:
    tables = [load_cases(path, manifest, torch.device("cpu")) for path in paths]
    return Cases(
        [row for table in tables for row in table.rows],
        [image for table in tables for image in table.images],
        torch.cat([table.answers for table in tables]),
        torch.cat([table.labels for table in tables]),
    )


def patients(images: list[Path]) -> Tensor:
    """A file's name begins with its patient's, up to any underscore."""
    return torch.tensor([zlib.crc32(image.stem.split("_")[0].encode()) for image in images])


@torch.no_grad()
def consult(bank: Bank, panel: readers.Panel, run: Path) -> torch.nn.Linear:
    """Revises the network, gives the head, and writes tables of outputs that neither has seen."""
    films, config = panel.majority.images, bank.config
    reading = bank.read(films)
    inputs = torch.cat([reading.logits, reading.features], 1)
    findings = panel.agreed(panel.majority.answers, panel.readers.answers)
    bank.network.revise = readers.fit_revision(inputs, findings, config.ridge)
    logits = readers.held_out(inputs, findings, patients(films), config.ridge)
    write_outputs(run, "majority", bank.manifest, panel.majority, logits)
    write_outputs(run, "readers", bank.manifest, panel.readers, logits[panel.films])
    labels = panel.majority.labels[panel.films].float()
    return readers.fit_head(logits[panel.films], labels, panel.readers.answers, config.head_ridge)


def export(network: Network, head: torch.nn.Linear, manifest: Manifest, run: Path) -> None:
    outputs = "concepts", "maps", "subject"
    write_onnx(network, manifest.image.shape, run / "backbone.onnx", "image", *outputs)
    write_onnx(head, (head.in_features,), run / "head.onnx", "concepts", "label")
    keys = {"backbone": "backbone.onnx", "head": "head.onnx", "head_input": "logits_and_answers"}
    keys |= {f"{name}_tensor": name for name in outputs[1:]}
    write_yaml(run / "model.yaml", manifest.document | keys | {"labels": list(manifest.labels)})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.film", description=__doc__)
    add = parser.add_argument
    add("config", type=Path, help="the training configuration, train.yaml")
    add("tables", type=Path, nargs="+", help="tables of training films")
    add("--boxes", type=Path, required=True, help="a table of boxes around findings")
    add("--majority", type=Path, required=True, help="a table of radiologists' agreed labels")
    add("--readers", type=Path, required=True, help="the same films, with each reader's answers")
    add("--photos", type=Path, required=True, help="a folder of JPEG pictures that are no films")
    add("-o", "--output", type=Path, required=True, metavar="RUN", help="the folder to write")
    add("--bf16", action="store_true", help="run the backbone in bfloat16")
    arguments = parser.parse_args()

    config, run = load_config(arguments.config), arguments.output
    manifest, photos = load_manifest(config.manifest), sorted(arguments.photos.rglob("*.jpg"))
    if len(manifest.labels) != 2:
        raise InputError(f"{config.manifest}: expected two labels, the normal one first")
    if run.resolve() == config.manifest.resolve().parent:
        raise InputError(f"{run}: the results would replace the manifest in this folder")
    if not photos:
        raise InputError(f"{arguments.photos}: there is no .jpg file in it")
    cases = load_all(arguments.tables, manifest)
    panel = readers.Panel(
        *(load_all([t], manifest) for t in (arguments.majority, arguments.readers))
    )
    torch.manual_seed(config.seed)
    network = Network(manifest, config, config.pretrained).requires_grad_(False).eval()
    bank = Bank(network, manifest, config, run / "bank", arguments.bf16)
    finetune(bank, cases, load_boxes(arguments.boxes, manifest, cases.images), run)
    network.requires_grad_(False).eval()
    head = consult(bank, panel, run)
    fit_gate(bank, cases.images, photos)
    export(network, head, manifest, run)


if __name__ == "__main__":
    cli.run_command(main)
