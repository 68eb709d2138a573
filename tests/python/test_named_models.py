"""Models found by name."""

import shutil

import pytest
import tiny
from pictures import encode, noise


@pytest.fixture(scope="module")
def shelf(hunch, tmp_path_factory):
    """A folder of installed models, which has only "wrens"."""
    shelf, parts = tmp_path_factory.mktemp("shelf"), tmp_path_factory.mktemp("parts")
    (shelf / "wrens").mkdir()
    (shelf / "no-model").mkdir()
    model = shelf / "wrens/wrens.hunch"
    hunch("convert", tiny.write_model(parts), "-o", model, "--precision=fp32")
    model.with_name("policy.yaml").write_text("budget: 1")
    (shelf / "photo.png").write_bytes(encode(noise(40, 40), "PNG"))
    return shelf


@pytest.fixture
def here(shelf, tmp_path):
    return {"cwd": tmp_path, "env": {"HUNCH_MODELS": f":{tmp_path}/absent::{shelf}"}}


def test_a_name_gives_the_model_and_the_policy_beside_it(hunch, shelf, here):
    (here["cwd"] / "wrens").mkdir()  # Where someone keeps their photos.
    replies = '{"answer": null}\n' * 2
    events = hunch.json_lines("ask", "wrens", shelf / "photo.png", stdin=replies, **here)
    assert events[-1]["spent"] == 1


def test_a_model_without_a_policy_says_so(hunch, shelf, here):
    (here["cwd"] / "lone.hunch").write_bytes((shelf / "wrens/wrens.hunch").read_bytes())
    assert (
        "no policy inside or beside it"
        in hunch("ask", "lone.hunch", shelf / "photo.png", **here).stderr
    )
    assert not hunch("ask", "wrens", shelf / "photo.png", **here).stderr
    assert "none: untuned CooP" in hunch("info", "lone.hunch", **here).stdout
    assert hunch.json("info", "wrens", **here)["policy_path"] == str(shelf / "wrens/policy.yaml")


def test_a_file_comes_before_a_name(hunch, here):
    (here["cwd"] / "wrens").write_text("notes")
    assert "wrens: not a Hunch model" in hunch("info", "wrens", status=1, **here).stderr


def test_an_unknown_name_is_told_what_is_installed(hunch, here):
    message = hunch("info", "wren", status=1, **here).stderr
    assert message.startswith("hunch: wren: no such file or installed model (installed: wrens")
    assert "no-model" not in message
    assert "(installed: wrens" in hunch("info", "wrens.hunch", status=1, **here).stderr


def test_a_named_model_is_not_overwritten(hunch, shelf, here):
    model = shelf / "wrens/wrens.hunch"
    before = model.read_bytes()
    hunch("preview", shelf / "photo.png", "--model", "wrens", "-o", model, status=1, **here)
    assert model.read_bytes() == before


@pytest.mark.parametrize("folder", ["bin", "lib/aarch64-linux-gnu"])
def test_an_installation_finds_its_own_models(hunch, shelf, tmp_path, folder):
    (tmp_path / folder).mkdir(parents=True)
    moved = type(hunch)(shutil.copy(hunch.path, tmp_path / folder))
    shutil.copytree(shelf, tmp_path / "share/hunch/models")
    assert moved.json("info", "wrens")["name"] == "tiny"
