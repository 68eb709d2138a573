"""Koh et al.'s further experiments, on the toy data."""

import random

import numpy as np
import pytest
import torch
import toy
from PIL import Image

from models.recipe.config import load_config
from models.recipe.features import Machine
from models.recipe.tables import write_rows
from models.recipe.training import Folders
from models.schemes import backgrounds, efficiency, self_explaining
from models.schemes.trials import Trials

CENTRE = dict(zip(backgrounds.SIDES, ("0.25", "0.25", "0.75", "0.5"), strict=True))


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    folder = toy.write_tables(tmp_path_factory.mktemp("toy"), "classes", (200, 10, 100))
    config, cpu = load_config(toy.write_config(folder, "train")), torch.device("cpu")
    folders = Folders(folder / "run", folder / "cache")
    return Trials(config, folder, Machine(cpu, False, 0), folders, range(2))


def printed(capsys):
    """Each row's name, and its means."""
    rows = [line.strip("|").split("|") for line in capsys.readouterr().out.split("\n")[2:] if line]
    return {
        name.strip(): [float(c.split()[0]) for c in cells if c.strip()] for name, *cells in rows
    }


def test_a_sample_keeps_each_labels_share_and_lies_within_a_larger_one(trials):
    cases = trials.cases("train")
    small, large = (efficiency.sample(cases, share, 1) for share in (0.2, 0.6))
    assert set(small.images) < set(large.images)
    assert small.labels.bincount().tolist() == (cases.labels.bincount() * 0.2).round().tolist()
    assert small.labels.tolist() == [cases.labels[cases.images.index(i)] for i in small.images]
    assert efficiency.sample(cases, 0.2, 2).images != small.images


def test_more_photos_give_less_error(trials, monkeypatch, capsys):
    monkeypatch.setattr(efficiency, "SHARES", (0.05, 1.0))
    monkeypatch.setattr(efficiency, "COMPARED", ("standard",))
    efficiency.run(trials)
    few, every = printed(capsys)["standard"]
    assert every < few


def test_a_subject_keeps_its_place_on_another_background(trials, tmp_path):
    Image.new("RGB", (50, 90), "blue").save(tmp_path / "blue.png")
    photo = trials.tables / "train0.png"
    moved = np.array(backgrounds.transplant(photo, CENTRE, tmp_path / "blue.png", random.Random(0)))
    expected = np.full((32, 32, 3), [0, 0, 255])
    expected[8:16, 8:24] = np.array(Image.open(photo))[8:16, 8:24]
    assert (moved == expected).all()


def test_a_model_that_learns_the_background_fails_when_it_shifts(trials, capsys):
    (trials.tables / "not-birds").mkdir()
    for colour in ("red", "green", "blue", "white"):
        Image.new("RGB", (40, 40), colour).save(trials.tables / f"not-birds/{colour}.jpg")
    images = [{"image": path.name} | CENTRE for path in trials.tables.glob("*.png")]
    write_rows(trials.tables / "parts.csv", images)
    backgrounds.run(trials)
    assert printed(capsys)["standard"][0] > 0.9  # Chance is 0.75.


def test_the_estimate_of_instability_is_the_papers_term():
    torch.manual_seed(0)
    senn, x = self_explaining.SelfExplaining(5, 4, 3).eval(), torch.randn(1, 5)

    def units(x):
        return senn.units(senn.hidden(x))

    of_f, of_h = (torch.autograd.functional.jacobian(f, x)[0, :, 0] for f in (senn, units))
    exact = (of_f - senn.relevance(x)[0].T @ of_h).square().sum()
    many = x.repeat(20000, 1).requires_grad_()
    estimate = self_explaining.instability(many, units(many), senn.relevance(many))
    assert estimate.item() == pytest.approx(exact.item(), rel=0.05)


def test_the_self_explaining_network_learns_the_label(trials, capsys):
    self_explaining.run(trials)
    errors = printed(capsys)
    assert errors["SENN"][0] < 0.6 and errors["SENN"] != errors["standard"]
