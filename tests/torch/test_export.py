"""`hunch.export`, and the guide that begins with it."""

import copy
import csv
import ctypes
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import hunch as package
import numpy as np
import pytest
import torch
import yaml
from PIL import Image
from torch import nn
from torch.utils.data import DataLoader
from torchvision import transforms

ROOT = Path(__file__).resolve().parents[2]
MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
IMAGE = {"resize": 256, "crop": 224, "mean": MEAN, "std": STD}
LABELS = ["blackbird", "jay", "robin"]
CONCEPTS = torch.tensor([[1.0, 0, 0, 0], [1, 1, 0, 0], [0, 0, 1, 1]])  # Of each label.
QUESTIONS = [
    {"id": "wing_color", "kind": "any", "options": ["black", {"id": "blue", "text": "☃"}, "brown"]},
    {"id": "red_breast", "kind": "yes_no"},
]


def make_cases(folder, count, seed):
    """Blotchy photos whose tint says something of their label, but not everything."""
    rng = np.random.default_rng(seed)
    steps = [transforms.Resize(256), transforms.CenterCrop(224), transforms.ToTensor()]
    transform = transforms.Compose([*steps, transforms.Normalize(MEAN, STD)])
    cases = []
    for i in range(count):
        tint = 100 + 40 * np.eye(3)[i % 3] + rng.normal(0, 20, 3)
        blotches = np.clip(rng.normal(tint, 30, (6, 8, 3)), 0, 255).astype(np.uint8)
        path = folder / f"{seed}, {i}.jpg"
        Image.fromarray(blotches).resize((400, 300)).save(path)
        cases.append((transform(Image.open(path)), CONCEPTS[i % 3], i % 3, str(path)))
    return cases


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The four things that the guide says its reader has."""
    folder = tmp_path_factory.mktemp("photos")
    train, val = (DataLoader(make_cases(folder, 30, seed), 30 - 18 * seed) for seed in range(2))
    torch.manual_seed(0)
    stem = [nn.Conv2d(3, 8, 4, stride=16), nn.BatchNorm2d(8), nn.ReLU()]
    backbone = nn.Sequential(*stem, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(8, 4))
    head = nn.Linear(4, 3)
    optimiser = torch.optim.Adam([*backbone.parameters(), *head.parameters()], 0.1)
    ((images, concepts, labels, _),) = train
    for _ in range(40):
        optimiser.zero_grad()
        loss = nn.functional.binary_cross_entropy_with_logits(backbone(images), concepts)
        (loss + nn.functional.cross_entropy(head(concepts), labels)).backward()
        optimiser.step()
    return {"backbone": backbone, "head": head, "train_loader": train, "val_loader": val}


@pytest.fixture
def export(trained, tmp_path):
    def run(backbone=trained["backbone"], head=trained["head"], loader=None, **changes):
        loader = trained["val_loader"] if loader is None else loader
        usual = {"questions": QUESTIONS, "image": IMAGE, "labels": LABELS}
        arguments = usual | {"head_input": "probabilities"} | changes
        return package.export(backbone, head, loader, tmp_path / "out", **arguments)

    return run


def convert(hunch, manifest, **options):
    flags = ("--precision", "fp32", "--fit", manifest.with_name("val.csv"))
    return hunch("convert", manifest, "-o", manifest.with_name("out.hunch"), *flags, **options)


def read_table(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def blocks(language):
    guide = (ROOT / "docs/bring-your-own-model.md").read_text()
    return re.findall(rf"```{language}\n(.*?)```", guide, re.S)


def test_the_guide_leads_to_one_model_by_commands_or_in_python(
    hunch, trained, tmp_path, monkeypatch
):
    for way in ("python", "commands"):
        (tmp_path / way).mkdir()
        monkeypatch.chdir(tmp_path / way)
        Path("photo.jpg").symlink_to(trained["val_loader"].dataset[0][3])
    exec(blocks("python")[0], dict(trained))
    Path("garden/costs.yaml").write_text(*blocks("yaml"))
    monkeypatch.setenv("PATH", str(hunch.path.parent), prepend=os.pathsep)
    shell = ["bash", "-ec", "".join(blocks("sh"))]
    printed = subprocess.check_output(shell, input="1\n1\n", text=True)
    assert "gives the expected outputs for 8 images" in printed
    assert "cis_range" in Path("garden/policy.yaml").read_text()

    assert trained["backbone"].training, "the module was changed"
    backbone, head = copy.deepcopy(trained["backbone"]).eval(), trained["head"]
    right = [head(backbone(x).sigmoid()).argmax(1) == y for x, _, y, _ in trained["val_loader"]]
    curve = hunch.json("eval", "garden/garden.hunch", "garden/val.csv")["curve"]
    assert curve[0]["value"] == pytest.approx(torch.cat(right).float().mean().item(), abs=0.04)
    assert curve[0]["value"] < curve[-1]["value"] == 1

    theirs = Path("garden/garden.hunch").resolve()
    monkeypatch.chdir(tmp_path / "python")
    ctypes.CDLL(hunch.path.with_name("libhunch.so.0"))
    exec("".join(blocks("python")), script := dict(trained))
    assert hunch.json("eval", script["model"].path, "garden/val.csv")["curve"] == curve
    ours, predicted = script["session"].prediction, hunch.json("predict", theirs, "photo.jpg")
    assert (ours.label, ours.probability) == (
        predicted["label"],
        pytest.approx(predicted["probability"]),
    )
    policies = [model.with_name("policy.yaml") for model in (script["model"].path, theirs)]
    assert yaml.safe_load(policies[0].read_text()) == yaml.safe_load(policies[1].read_text())


def test_one_call_spares_a_policy_that_it_did_not_write(trained, tmp_path):
    (tmp_path / "policy.yaml").write_text("budget: 1")
    with pytest.raises(FileExistsError, match=r"policy\.yaml"):
        package.from_torch(trained["backbone"], trained["head"], trained["val_loader"], tmp_path)


def test_convert_catches_a_manifest_that_is_not_the_loaders(hunch, export):
    manifest = export()
    right = manifest.read_text()
    convert(hunch, manifest)
    wing, breast = right.splitlines(keepends=True)[-2:]
    for old, new, cause in [
        (json.dumps(MEAN), "0.5", "mean and std"),
        (json.dumps(STD), "0.5", "mean and std"),
        ('"resize": 256', '"resize": 224', "resize, crop"),
        (wing + breast, breast + wing, "order of its questions"),
    ]:
        manifest.write_text(right.replace(old, new))
        assert cause in convert(hunch, manifest, status=1).stderr


class Listed(nn.Module):
    def __init__(self, backbone):
        super().__init__()
        self.backbone = backbone

    def forward(self, images):
        return list(self.backbone(images).split(1, dim=1))


def test_grades_regression_lists_and_cannot_tell(hunch, export, trained):
    cases = [
        (image, [float("nan") if i == 0 else 0.0, 1.0, -1.0, 2.0], label - 0.5, path)
        for i, (image, _, label, path) in enumerate(trained["val_loader"].dataset[:5])
    ]
    questions = [{"id": name, "kind": "grade", "levels": np.arange(-1, 3)} for name in "ab@d"]
    backbone, head = Listed(trained["backbone"]), nn.Linear(4, 1)
    changes = {"questions": questions, "labels": None, "head_input": "values", "name": "knee"}
    manifest = export(backbone, head, iter(DataLoader(cases, 2)), **changes)
    rows = read_table(manifest.with_name("val.csv"))
    assert [list(row.values())[1:] for row in rows[:2]] == [
        ["-0.5", "", "1", "-1", "2"],
        ["0.5", "0", "1", "-1", "2"],
    ]
    assert (len(rows), list(rows[0])[4]) == (5, "'@")
    convert(hunch, manifest)
    assert hunch.json("info", manifest.with_name("out.hunch"))["name"] == "knee"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"questions": QUESTIONS[:1]}, "the questions have 3 concepts, but the loader gives 4"),
        ({"backbone": nn.AdaptiveAvgPool2d(1)}, "have 4 concepts, but the backbone gives 3"),
        ({"labels": LABELS[:2]}, "label 2 is not an index into 2 labels"),
        ({"loader": [(torch.zeros(1),) * 3]}, r"\(images, concepts, labels, paths\)"),
        ({"loader": []}, "gives no cases"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(export, tmp_path, changes, message):
    with pytest.raises(ValueError, match=message):
        export(**changes)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["val.csv", "check.csv", "model.yaml"])
def test_a_folder_with_the_users_own_files_is_refused(export, tmp_path, name):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text("mine")
    with pytest.raises(FileExistsError, match=name):
        export()
    assert (tmp_path / "out" / name).read_text() == "mine"


def test_importing_the_package_does_not_import_pytorch():
    script = "import sys, hunch; hunch.export; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], cwd=ROOT / "tools/python", check=True)


def test_a_backbone_that_ends_in_a_sigmoid_converts_and_is_still_checked(hunch, trained, export):
    backbone = nn.Sequential(trained["backbone"], nn.Sigmoid())
    manifest = export(backbone)
    words = ("convert", manifest, "-o", manifest.with_name("m.hunch"), "--precision", "fp32")
    assert hunch.json(*words)["checked_images"] == 8
    export(backbone, image=IMAGE | {"mean": 0.3})
    assert "check the manifest's resize" in hunch(*words, status=1).stderr


def test_independent_labels_get_a_column_each(hunch, trained, export):
    images, concepts, _, paths = next(iter(trained["val_loader"]))
    manifest = export(loader=[(images, concepts, concepts[:, :3], paths)], multilabel=True)
    convert(hunch, manifest)
    with manifest.with_name("val.csv").open() as file:
        assert [float(r["label:jay"]) for r in csv.DictReader(file)] == concepts[:, 1].tolist()
    hunch("convert", manifest, "-o", plain := manifest.with_name("plain.hunch"), "--precision=fp32")
    expected = trained["head"](copy.deepcopy(trained["backbone"]).eval()(images).sigmoid())
    found = hunch.json("predict", plain, paths[0])["labels"]
    assert [found[name]["probability"] for name in LABELS] == pytest.approx(
        expected[0].sigmoid().tolist(), abs=0.02
    )
