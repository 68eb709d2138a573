"""hunch predict."""

import json

import pytest
from plain_policy import Plain


@pytest.fixture(scope="module")
def model(hunch, tmp_path_factory):
    return Plain(hunch, tmp_path_factory.mktemp("predict"))


def test_json_has_the_label_the_leaders_and_every_concept(hunch, model):
    result = hunch.json("predict", model.path, model.image)
    p = model.confidences({})
    order = (-p).argsort()[:5]
    assert result["image"] == str(model.image)
    assert [top["label"] for top in result["top"]] == [model.labels[i] for i in order]
    assert [top["probability"] for top in result["top"]] == pytest.approx(p[order], abs=1e-6)
    assert result["top"][0] == {key: result[key] for key in ("label", "probability")}
    concepts = dict(zip(model.concepts, model.inputs({}), strict=True))
    concepts["narrowing"] = 1.2 + 0.9 * concepts["narrowing"]
    assert result["concepts"] == pytest.approx(concepts, abs=1e-6)


@pytest.mark.parametrize(
    ("setting", "given"),
    [
        ("color=black,white", {"color": ["black", "white"]}),
        (" Color = White , pale grey ", {"color": ["white", "pale_grey"]}),
        ("color=none", {"color": []}),
        ("effusion=yes", {"effusion": ["yes"]}),
        ("effusion=0", {"effusion": ["no"]}),
        ("size=l", {"size": ["l"]}),
        ("narrowing=4.0", {"narrowing": ["4"]}),
    ],
)
def test_set_replaces_a_questions_inputs(hunch, model, setting, given):
    result = hunch.json("predict", model.path, model.image, "--set", setting)
    assert result["probability"] == pytest.approx(model.prediction(given)["probability"], abs=1e-6)


def test_concepts_that_are_set_show_their_answer(hunch, model):
    flags = ["--set=color=white", "--set=narrowing=4", "--set=effusion=yes"]
    concepts = hunch.json("predict", model.path, model.image, *flags)["concepts"]
    names = ["color::black", "color::white", "narrowing", "effusion"]
    assert [concepts[name] for name in names] == [0, 1, 4, 1]
    text = hunch("predict", model.path, model.image, *flags).stdout
    assert "color      white (set)" in text and "\033" not in text


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("colour=black", 'unknown question "colour"; did you mean "color"?'),
        ("color=blak", 'unknown option "blak"; did you mean "black"?'),
        ("color=1", 'unknown option "1"'),
        ("color", "expected QUESTION=ANSWER"),
        ("color=", "the answer is empty"),
        ("size=s,m", "exactly one option"),
        ("size=none", "exactly one option"),
        ("narrowing=3", 'unknown option "3"'),
        ("effusion=no", '"effusion" is set twice'),
    ],
)
def test_a_bad_setting_is_named(hunch, model, setting, message):
    result = hunch(
        "predict", model.path, model.image, "--set=effusion=yes", "--set", setting, status=1
    )
    assert f"--set {setting}: " in result.stderr and message in result.stderr
    assert not result.stdout and result.stderr.count("\n") == 1


def test_one_bad_image_does_not_stop_the_others(hunch, model, tmp_path):
    cut = tmp_path / "cut.png"
    cut.write_bytes(model.image.read_bytes()[:45])
    images = [tmp_path / "missing.png", model.image, cut, model.image]
    result = hunch("predict", model.path, *images, "--json", status=1)
    assert [json.loads(line)["image"] for line in result.stdout.splitlines()] == [
        str(model.image)
    ] * 2
    missing, truncated = result.stderr.splitlines()
    assert "missing.png" in missing and "cut.png" in truncated


def test_a_dash_reads_standard_input(hunch, model):
    piped = hunch.json("predict", model.path, "-", stdin=model.image.read_bytes())
    assert piped == hunch.json("predict", model.path, model.image) | {"image": "-"}


def test_a_file_name_cannot_command_the_terminal(hunch, model, tmp_path):
    image = tmp_path / "a\033[2Jb.png"
    image.write_bytes(model.image.read_bytes())
    assert "a?[2Jb.png" in hunch("predict", model.path, image).stdout
