"""Labels, questions and options, however a keyboard, a word processor or a Mac spells them."""

import unicodedata

import pytest
import tiny

LABELS = ["Mésange bleue", "Cassin's Finch", "Weißstorch"]
QUESTIONS = [
    {"id": "côté", "kind": "any", "options": ["écru", "серый", "blue-grey"]},
    {"id": "crest", "kind": "yes_no"},
]
SPELLINGS = {
    "decomposed": lambda name: unicodedata.normalize("NFD", name),
    "in capitals": str.upper,
    "typeset": lambda name: name.replace("'", "\u2019").replace("-", "\u2011").replace(" ", "\xa0"),
}


@pytest.fixture(scope="module")
def model(hunch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("names")
    manifest = tiny.write_model(folder, labels=LABELS, questions=QUESTIONS)
    hunch("convert", manifest, "-o", folder / "m.hunch", "--precision", "fp32")
    return folder / "m.hunch"


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_name_matches_in_any_form(hunch, model, crow, tmp_path, spelling):
    def results(spell):
        first, second, third = map(spell, LABELS)
        policy, table = tmp_path / "policy.yaml", tmp_path / "cases.csv"
        policy.write_text(
            f'costs: {{{spell("côté")}: 2}}\nlabels: ["{first}", "{second}", "{third}"]'
        )
        concepts = [f"côté::{option}" for option in QUESTIONS[0]["options"]]
        rows = [f"{crow},{label},1,0,{i % 2},1" for i, label in enumerate((first, second, third))]
        table.write_text("\n".join([spell(f"image,label,{','.join(concepts)},crest"), *rows]))
        answer = spell("côté=écru,серый,blue-grey")
        curves = hunch.json("eval", model, table, "--policy", policy)
        return curves, hunch.json("predict", model, crow, "--policy", policy, "--set", answer)

    assert results(SPELLINGS[spelling]) == results(str)


def test_an_accent_is_no_mere_form(hunch, model, crow):
    assert (
        "unknown question" in hunch("predict", model, crow, "--set", "cote=écru", status=1).stderr
    )


def test_the_reported_table_gives_what_its_clean_twin_does(hunch, reported, tmp_path):
    folder = reported / "tables/decomposed-accent"
    hunch("convert", folder / "model.yaml", "-o", tmp_path / "m.hunch")
    typed, clean = (
        hunch.json("eval", tmp_path / "m.hunch", folder / f"{name}.csv")
        for name in ("input", "expected")
    )
    assert typed | {"table": None} == clean | {"table": None}


@pytest.mark.parametrize("typed", ["Hawai'i-x", "hawai\u02bbi\u2014x", "HAWAI\u2019I\u2212X"])
def test_a_spelling_that_fits_two_options_is_called_ambiguous(hunch, crow, tmp_path, typed):
    options = ["Hawai\u02bbi-x", "hawai'i-X", "c"]
    questions = [{"id": "q", "kind": "any", "options": options}, QUESTIONS[1]]
    hunch(
        "convert",
        tiny.write_model(tmp_path, questions=questions),
        "-o",
        tmp_path / "m.hunch",
        "--precision=fp32",
    )
    words = ("predict", tmp_path / "m.hunch", crow, "--set")
    assert "more than one option" in hunch(*words, f"q={typed}", status=1).stderr
    hunch(*words, f"q={options[1]}")
