"""The training recipe, on a generated data set and a tiny backbone with random weights."""

import csv
import json
import sys

import numpy as np
import onnxruntime
import pytest
import torch
import toy
from PIL import Image
from sklearn.metrics import roc_auc_score
from torch.nn import functional

from models.recipe import __main__ as command
from models.recipe import cli, export, loop, run
from models.recipe.config import load_config
from models.recipe.features import Extractor, Machine
from models.recipe.images import Images, Preprocessing
from models.recipe.manifest import load_manifest
from models.recipe.network import Bottleneck
from models.recipe.training import Folders

CPU = Machine(torch.device("cpu"), bf16=False, workers=0)
FINETUNE = "finetune: {epochs: 2, batch: 50, first_layer: layer3, first_scale: 0.5, min_area: 0.8"


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    root = tmp_path_factory.mktemp("toy")
    return {task: toy.write_tables(root / task, task) for task in toy.LABELS}


def train(folder, output, extra="", teacher=None):
    config = load_config(toy.write_config(folder, output.name, extra))
    return run.train(config, folder, CPU, Folders(output, folder.parent / "cache", teacher), True)


def recipe(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["recipe", *map(str, arguments)])
    cli.run_command(command.main)


def column(path, name):
    with path.open() as file:
        return [row[name] for row in csv.DictReader(file)]


def weights(training):
    parts = (training.backbone, training.network)
    return torch.cat([w.flatten().float() for part in parts for w in part.state_dict().values()])


@pytest.mark.parametrize(
    ("scheme", "task"),
    [
        ("independent", "classes"),
        ("sequential", "classes"),
        ("joint", "classes"),
        ("joint-sigmoid", "classes"),
        ("independent", "binary"),
        ("joint-sigmoid", "regression"),
    ],
)
def test_true_answers_improve_the_converted_model(
    hunch, tables, tmp_path, monkeypatch, scheme, task
):
    folder = tables[task]
    settings = f"scheme: {scheme}\nconcept_weight: 2\n"
    # A head behind a sigmoid learns slowly, and needs more steps than the other tests take.
    config = toy.write_config(folder, scheme, settings, schedule="batch: 10, rate: 0.02")
    options = ["--cache", folder.parent / "cache", "--test", "--hunch", hunch.path]
    recipe(monkeypatch, config, folder, "-o", tmp_path, *options)

    policy = tmp_path / "policy.yaml"
    policy.write_text("budget: 4\n")
    result = hunch.json("eval", tmp_path / "toy.hunch", folder / "test.csv", "--policy", policy)
    before, after = result["curve"][0]["value"], result["curve"][-1]["value"]
    in_pytorch = json.loads((tmp_path / "report.json").read_text())["test"][result["metric"]]
    assert before == pytest.approx(in_pytorch, abs=0.04)
    if task == "regression":
        assert after < before / 2
    else:
        assert after > max(before + 0.1, 0.9)


@pytest.mark.parametrize("scheme", ["standard", "no-bottleneck", "multitask", "probe"])
def test_baselines_learn_the_label_and_report_concepts_only_if_trained(tables, tmp_path, scheme):
    _, report = train(tables["classes"], tmp_path, f"scheme: {scheme}\nconcept_weight: 1\n")
    assert report["test"]["accuracy"] > 0.55  # chance is 0.25, and the images allow about 0.72
    if scheme in ("multitask", "probe"):
        assert report["test"]["concept_error"] < 0.38
    else:
        assert "concept_error" not in report["test"]


def test_exported_graphs_give_pytorchs_outputs_and_metrics(tables, tmp_path):
    folder = tables["binary"]
    training, report = train(folder, tmp_path, "scheme: sequential\n")
    export.export_head(tmp_path, training.manifest, training.network)
    export.export_backbone(tmp_path, training.manifest, training.network, training.backbone)
    backbone = onnxruntime.InferenceSession(tmp_path / "backbone.onnx")
    head = onnxruntime.InferenceSession(tmp_path / "head.onnx")
    outputs = []
    for name in column(folder / "test.csv", "image"):
        pixels = (np.asarray(Image.open(folder / name), np.float32) / 255 - 0.5) / 0.25
        outputs.append(backbone.run(None, {"image": pixels.transpose(2, 0, 1)[None]})[0])
    raw = [column(tmp_path / "test-raw.csv", f"raw:{concept}") for concept in toy.CONCEPTS]
    np.testing.assert_allclose(np.concatenate(outputs), np.array(raw, float).T, atol=1e-3)

    scores = [head.run(None, {"concepts": row})[0].item() for row in outputs]
    truth = [label == "yes" for label in column(folder / "test.csv", "label")]
    assert report["test"]["auc"] == pytest.approx(roc_auc_score(truth, scores), abs=1e-3)
    assert load_manifest(tmp_path / "model.yaml").concepts == toy.CONCEPTS


def test_concept_loss_suits_each_kind_and_ignores_cannot_tell(tables):
    bottleneck = Bottleneck(load_manifest(tables["classes"] / "model.yaml"))
    outputs = torch.tensor([[0.3, -1.2, 2.0, 0.1, 0.7, -0.4, 0.5]])
    answers = torch.tensor([[1, 0, torch.nan, 0, 0, 1, -1.0]])
    expected = (
        -functional.logsigmoid(torch.tensor([0.3, 1.2])).sum()
        + functional.cross_entropy(outputs[:, 3:6], torch.tensor([2]))
        + 1.5**2
    )
    assert bottleneck.loss(outputs, answers).item() == pytest.approx(expected.item())


def test_answers_in_training_replace_whole_questions(tables):
    bottleneck = Bottleneck(load_manifest(tables["classes"] / "model.yaml"))
    torch.manual_seed(0)
    mixed = bottleneck.answer_at_random(torch.zeros(4000, 7), torch.ones(4000, 7), 0.5)
    assert mixed.mean().item() == pytest.approx(0.25, abs=0.02)
    assert torch.equal(mixed[:, 0], mixed[:, 1])
    assert torch.equal(mixed[:, 3], mixed[:, 5])
    assert not torch.equal(mixed[:, 1], mixed[:, 2])


def test_an_interrupted_run_resumes_to_the_same_weights(tables, tmp_path, monkeypatch):
    folder, settings = tables["classes"], FINETUNE + "}\nmirror: true\n"
    whole, _ = train(folder, tmp_path / "whole", settings)
    saved = []

    def save_then_stop(state, path, save=loop.save):
        save(state, path)
        saved.append(path.name)
        if len(saved) in (7, 16):  # within the first stage, and within fine-tuning
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "save", save_then_stop)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            train(folder, tmp_path / "resumed", settings)
    resumed, _ = train(folder, tmp_path / "resumed", settings)
    assert len(saved) == 15 + 2 + 15
    assert torch.equal(weights(whole), weights(resumed))


@pytest.mark.parametrize("change", ["seed: 1\n", "mirror: true\n", "scheme: sequential\n"])
def test_changed_settings_never_resume_from_an_old_checkpoint(tables, tmp_path, change):
    first, _ = train(tables["classes"], tmp_path / "reused")
    reused, _ = train(tables["classes"], tmp_path / "reused", change)
    fresh, _ = train(tables["classes"], tmp_path / "fresh", change)
    assert torch.equal(weights(reused), weights(fresh))
    assert not torch.equal(weights(reused), weights(first))


def test_fine_tuning_follows_the_teacher_from_first_layer_on(tables, tmp_path):
    folder, scheme = tables["classes"], "scheme: joint-sigmoid\n"
    frozen, _ = train(folder, tmp_path / "teacher", scheme)
    alone, _ = train(folder, tmp_path / "alone", scheme + FINETUNE + "}\n")
    settings = scheme + FINETUNE + ", teacher_weight: 1}\n"
    taught, _ = train(folder, tmp_path / "taught", settings, tmp_path / "teacher")
    before, after = frozen.backbone.state_dict(), taught.backbone.state_dict()
    changed = {name.split(".")[0] for name in before if not torch.equal(before[name], after[name])}
    assert changed == {"layer3", "layer4"}
    assert not torch.equal(weights(alone), weights(taught))


def test_first_layer_can_lie_inside_a_module(tables, tmp_path):
    frozen, _ = train(tables["classes"], tmp_path / "frozen")
    inside = FINETUNE.replace("layer3", "layer3.0.conv2") + "}\n"
    tuned, _ = train(tables["classes"], tmp_path / "tuned", inside)
    before, after = frozen.backbone.state_dict(), tuned.backbone.state_dict()
    changed = {name for name in before if not torch.equal(before[name], after[name])}
    assert {"layer3.0.conv2.weight", "layer3.0.bn2.bias", "layer4.0.conv1.weight"} <= changed
    assert not [name for name in changed if name.startswith(("layer2", "layer3.0.conv1"))]


def test_a_smaller_training_size_leaves_the_models_own(tables, tmp_path):
    sides = []

    def note(module, inputs):
        if hasattr(module, "forward_features"):
            sides.append(inputs[0].shape[-1])

    with torch.nn.modules.module.register_module_forward_pre_hook(note):
        settings = "seed: 5\ntrain_scale: 0.75\n" + FINETUNE + "}\n"
        train(tables["classes"], tmp_path / "small", settings)
    trained = sides[: sides.index(32)]
    assert (max(trained), set(sides[len(trained) :])) == (24, {32})


def test_cached_features_follow_an_images_contents(tmp_path):
    mean_colour = torch.nn.Sequential(torch.nn.AdaptiveAvgPool2d(1), torch.nn.Flatten())
    extractor = Extractor(mean_colour, Preprocessing(crop=4), CPU, tmp_path / "cache")
    for colour in ((255, 0, 0), (0, 0, 255), (255, 0, 0)):
        Image.new("RGB", (4, 4), colour).save(tmp_path / "a.png")
        assert (255 * extractor.features([tmp_path / "a.png"])).tolist() == [list(colour)]
    assert len(list(tmp_path.glob("cache/*/*.pt"))) == 2


def test_sixteen_bit_images_keep_their_depth(tmp_path):
    Image.fromarray(np.full((8, 8), 30000, np.uint16)).save(tmp_path / "deep.png")
    pixels = Images([tmp_path / "deep.png"], Preprocessing(resize=(4, 4)).plain())[0]
    torch.testing.assert_close(pixels, torch.full((3, 4, 4), 30000 / 65535))


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("train.yaml", "epochs", "epoch", 'train.yaml: concepts: unknown key "epoch"'),
        ("train.yaml", "0.01", "fast", 'rate: expected a number, found "fast"'),
        ("train.yaml", "0.01", "nan", "rate must be positive"),
        ("train.yaml", "test_resnet", "resnet19", 'unknown backbone "resnet19"'),
        ("train.yaml", "head:", "scheme: join\nhead:", '"join" is not one of independent'),
        ("train.yaml", "head:", "finetune: {first_layer: x}\nhead:", 'is no "x"'),
        ("train.yaml", "head:", "finetune: {first_layer: layer3.7}\nhead:", 'for "7" it has 0'),
        ("train.yaml", "head:", "finetune: {teacher_weight: 1}\nhead:", "--teacher"),
        ("model.yaml", "kind: one", "kind: some", "model.yaml: question 3: kind"),
        ("train.csv", "striped", "stripy", 'train.csv:1: expected one column "striped"'),
        ("train.csv", "train1.png,", "train1.png,x", 'train.csv:3: unknown label "x'),
        ("train.csv", "train1.png", "gone.png", "train.csv:3: there is no image"),
        ("train.csv", "train1.png", "val.csv", "val.csv: cannot identify image"),
        ("val.csv", ",,,,", ",1,1,0,", "val.csv:2: bars needs exactly one true option"),
        ("val.csv", ",,,,", ",2,0,0,", 'val.csv:2: bars::no is "2"'),
        ("val.csv", ",,,,", ",", "val.csv:2: 6 fields; the header has 9"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, monkeypatch, file, old, new, message):
    toy.write_config(toy.write_tables(tmp_path, "classes", (4, 2, 2)), "train")
    (tmp_path / file).write_text((tmp_path / file).read_text().replace(old, new, 1))
    options = ["-o", tmp_path / "run", "--cache", tmp_path / "cache"]
    with pytest.raises(SystemExit) as stop:
        recipe(monkeypatch, tmp_path / "train.yaml", tmp_path, *options)
    assert message in stop.value.code
    assert "\n" not in stop.value.code
