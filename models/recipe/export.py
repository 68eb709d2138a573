"""What a run leaves for `hunch`: ONNX graphs, their manifest, and tables of concept outputs."""

from pathlib import Path

from hunch._export import write_onnx
from torch import Tensor, nn

from .files import write_yaml
from .manifest import Manifest
from .network import Network, label_logits
from .tables import Cases, write_rows


def export_head(run: Path, manifest: Manifest, network: Network) -> None:
    """Writes head.onnx and head-only.yaml, a model that runs on tables of concept outputs."""
    write_onnx(network.head, (len(manifest.concepts),), run / "head.onnx", "concepts", "label")
    document = _describe(run, manifest, network)
    del document["backbone"], document["image"]
    write_yaml(run / "head-only.yaml", document)


def export_backbone(run: Path, manifest: Manifest, network: Network, backbone: nn.Module) -> None:
    """Writes backbone.onnx, from image to concept outputs, and the whole model's model.yaml."""
    whole = nn.Sequential(backbone, network.plain_concept_layers())
    write_onnx(whole, manifest.image.shape, run / "backbone.onnx", "image", "concepts")
    write_yaml(run / "model.yaml", _describe(run, manifest, network))


def write_outputs(run: Path, split: str, manifest: Manifest, cases: Cases, outputs: Tensor) -> None:
    """Writes SPLIT-raw.csv: the table with `raw:` columns in place of its images."""
    concepts = manifest.concepts
    rows = [
        {"id": row["image"], "label": row["label"]}
        | {concept: row[concept] for concept in concepts}
        | {f"raw:{concept}": f"{x:.5f}" for concept, x in zip(concepts, raw, strict=True)}
        for row, raw in zip(cases.rows, outputs.tolist(), strict=True)
    ]
    write_rows(run / f"{split}-raw.csv", rows)


def write_predictions(
    run: Path, split: str, manifest: Manifest, cases: Cases, predicted: Tensor
) -> None:
    """Writes pytorch-SPLIT.csv: each image's top label or predicted value."""
    if manifest.labels:
        labels = [manifest.labels[index] for index in label_logits(predicted).argmax(1).tolist()]
    else:
        labels = [f"{value:.5f}" for value in predicted[:, 0].tolist()]
    rows = [{"image": row["image"], "label": y} for row, y in zip(cases.rows, labels, strict=True)]
    write_rows(run / f"pytorch-{split}.csv", rows)


def _describe(run: Path, manifest: Manifest, network: Network) -> dict[str, object]:
    """The user's manifest, with the keys that training decides filled in."""
    all_grades = all(question.kind == "grade" for question in manifest.questions)
    document = manifest.document | {
        "name": manifest.name,
        "backbone": "backbone.onnx",
        "head": "head.onnx",
        "head_input": "values" if all_grades else network.head_input,
    }
    if document["head_input"] != "logits":
        document.pop("logit_answers", None)
    if manifest.labels:
        (run / "labels.txt").write_text("".join(f"{label}\n" for label in manifest.labels), "utf-8")
        document["labels"] = "labels.txt"
    return document
