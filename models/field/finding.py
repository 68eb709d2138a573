"""Trains a finder, and measures it on whole photos and on made-up frames."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import nms

from ..recipe.features import Machine
from ..recipe.files import parse, read_yaml, save
from . import finder, geometry
from .config import Finding
from .finder import Finder
from .folding import folded
from .learn import halved, kept, learn
from .outlines import outlines
from .photos import load_photos
from .scenes import Scenes

WEIGHTS = "finder.pt"
THRESHOLDS = (0.3, 0.4, 0.5, 0.6)
OVERLAP = 0.3  # at which a box finds a subject, and at which it repeats a better one


def load_config(path: Path) -> Finding:
    return parse(Finding, read_yaml(path), str(path))


def load_scenes(table: Path, config: Finding, run: Path, machine: Machine) -> Scenes:
    photos = load_photos(table, [], config.side, machine.device)
    path = kept(run, "outlines", photos, config.outliner, config.outlined, config.pretrained)
    if not path.exists():
        torch.manual_seed(config.seed)
        save(outlines(photos, config, machine), path)
    outlined, masks = torch.load(path, map_location=machine.device)
    return Scenes(photos, outlined, masks, config.mirror)


def load(run: Path) -> Finder:
    path, weights = torch.load(run / WEIGHTS, map_location="cpu")
    network = Finder(load_config(Path(path)), False)
    network.load_state_dict(weights)
    return network.requires_grad_(False).eval()


def train(path: Path, tables: Path, run: Path, machine: Machine) -> Finder:
    config = load_config(path)
    scenes = load_scenes(tables / "train.csv", config, run, machine)
    network = Finder(config, config.pretrained)
    network.to(machine.device).to(memory_format=torch.channels_last)

    def loss(count: int) -> Tensor:
        # Sizes vary, so that one finder serves a slow device and a fast one.
        size = config.size - 64 * int(config.size > 128 and torch.rand(()) < 0.5)
        scene = scenes.draw(count, size)
        with halved(machine):
            found = network.look(scene.pictures)
        return finder.loss(found, scene)

    with folded(network.backbone, config.first_layer):
        learn(run, "finder", config, scenes.photos, (network, network.backbone), loss)
    save((str(path), network.state_dict()), run / WEIGHTS)
    return network


@torch.no_grad()
def measure(network: Finder, scenes: Scenes, size: int) -> dict[str, dict[str, float]]:
    """For each threshold that a manifest might have."""
    photos = scenes.photos
    best = torch.cat(
        [
            network.look(functional.interpolate(some / 255, size, mode="bilinear", antialias=True))[
                ..., 0
            ].amax(1)
            for some in photos.pixels.split(64)
        ]
    ).sigmoid()
    torch.manual_seed(0)
    drawn = [scenes.draw(32, size) for _ in range(min(len(photos) // 32 + 1, 16))]
    scores, right, subjects = [], [], 0
    for scene in drawn:
        for found, boxes, present, plain in zip(
            network.look(scene.pictures), *scene[1:], strict=True
        ):
            found = found[found[:, 0].sigmoid() >= THRESHOLDS[0]]
            found = found[nms(found[:, 1:], found[:, 0], OVERLAP)]
            hits = geometry.overlaps(found[:, None, 1:], boxes) >= OVERLAP
            first = (hits & (hits.cumsum(0) == 1) & present & plain).any(1)
            counted = first | ~(hits & present & ~plain).any(1)
            scores.append(found[counted, 0].sigmoid())
            right.append(first[counted])
            subjects += int((present & plain).sum())
    score, hit, labelled = torch.cat(scores), torch.cat(right), photos.subjects()

    def figures(least: float) -> dict[str, float]:
        shares = {
            "subjects_missed": (best[labelled] < least).float().mean(),
            "others_passed": (best[~labelled] >= least).float().mean(),
            "recall": hit[score >= least].sum() / max(subjects, 1),
            "precision": hit[score >= least].float().mean(),
        }
        return {name: round(share.item(), 4) for name, share in shares.items() if share.isfinite()}

    return {str(least): figures(least) for least in THRESHOLDS}
