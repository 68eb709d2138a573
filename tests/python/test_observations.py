"""`hunch export`, against eBird's record format and Darwin Core's terms."""

import csv
import io
import shutil

import pytest
from blocks import GREEN, WHITE
from conftest import ROOT
from pond import FIJI, LONDON, photo

# Of https://dwc.tdwg.org/terms/, those of an occurrence, its time, place and taxon.
DARWIN_CORE = {
    "occurrenceID",
    "basisOfRecord",
    "occurrenceStatus",
    "eventDate",
    "locality",
    "decimalLatitude",
    "decimalLongitude",
    "geodeticDatum",
    "identifiedBy",
    "identificationRemarks",
    "identificationVerificationStatus",
    "scientificName",
    "vernacularName",
}


@pytest.fixture(scope="module")
def records(hunch, pond_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("outing")

    def see(name, colour, time, *flags):
        drawn, place = (len(name), 1, colour), FIJI if colour == GREEN else LONDON
        image = photo(
            folder / f"{name}.png", drawn, taken=time and f"2026:03:14 {time}", place=place
        )
        hunch("ask", pond_model, image, "--budget=0", "--record", folder / "r.jsonl", *flags)

    see("a", WHITE, "09:40:00")
    see("bb", WHITE, "09:26:53")
    see("ccc", WHITE, "09:50:00")
    see("ccc", WHITE, "09:50:00", "--case=7", "--actually=yeltoa", "--by==Jo")
    see("a-2", GREEN, "17:05:00")
    see("later", GREEN, "17:06:00", "--unfinished")
    see("nobody", GREEN, "17:07:00", "--actually=no creature")
    see("undated", GREEN, None)
    return folder / "r.jsonl"


def test_ebird_gets_a_checklist_for_each_place_and_hour_with_each_species_once(hunch, records):
    result = hunch("export", records, "--format=ebird", '--location=The "Long" Water, Hyde Park')
    rows = [line.split(",") for line in result.stdout.splitlines()]
    assert '"' not in result.stdout and {len(row) for row in rows} == {19}
    assert [(*row[:4], row[9]) for row in rows] == [
        ("Mute Swan", "Cygnus", "olor", "X", "09:26"),
        ("Yellow Toad", "Bufo", "flavus", "X", "09:26"),
        ("Tree Frog", "Hyla", "arborea", "X", "17:05"),
    ]
    assert rows[0][4] == "Hunch cases: 2. Named by a person: 0."
    assert rows[0][6:9] == ["51.5", "-0.12", "03/14/2026"]
    assert rows[0][10:] == ["", "", "Incidental", "1", "", "N", "", "", ""]
    assert "1 case left out as unfinished" in result.stderr and "want of a date" in result.stderr
    dated = hunch("export", records, "--format=ebird", "--date=2025-12-01").stdout.splitlines()[-1]
    assert ",17.80 S 178.00 E,-17.8,178,12/01/2025,," in dated


def test_darwin_core_has_each_case_once_as_it_was_last_named(hunch, records):
    rows = list(csv.DictReader(io.StringIO(hunch("export", records, "--format=dwc").stdout)))
    assert set(rows[0]) == DARWIN_CORE and len({row["occurrenceID"] for row in rows}) == 5
    assert [(row["scientificName"], row["eventDate"][11:]) for row in rows] == [
        ("Cygnus olor", "09:40:00"),
        ("Cygnus olor", "09:26:53"),
        ("Bufo flavus", "09:50:00"),
        ("Hyla arborea", "17:05:00"),
        ("Hyla arborea", ""),
    ]
    assert [row["identificationVerificationStatus"] for row in rows[1:3]] == [
        "unverified",
        "verified",
    ]
    assert rows[2]["identifiedBy"] == "'=Jo"
    assert (rows[0]["decimalLatitude"], rows[0]["decimalLongitude"]) == ("51.5", "-0.12")


def test_the_plain_table_has_every_record_and_never_replaces_them(hunch, records, tmp_path):
    hunch("export", records, "-o", tmp_path / "all.csv")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "all.csv").read_text("utf-8-sig"))))
    assert len(rows) == 8
    assert [rows[3][key] for key in ("corrected", "predicted", "file")] == [
        "yes",
        "Mute Swan",
        "ccc.png",
    ]
    assert "holds records" in hunch("export", records, "-o", records, status=1).stderr
    assert "--date" in hunch("export", records, "--date=2026-02-30", status=2).stderr


def test_the_first_releases_birds_get_their_names_and_films_are_left_out(hunch, tmp_path):
    old = shutil.copytree(ROOT / "tests/fixtures/shipped-0.1", tmp_path / "old")
    birds = hunch("export", old / "birds.jsonl", "--format=dwc").stdout
    assert "Corvus" in birds or "Quiscalus" in birds
    films = hunch("export", old / "chest.jsonl", "--format=ebird", "--date=2026-01-01")
    assert films.stdout == "" and "no known species" in films.stderr


def test_no_case_hides_another_and_the_model_never_overrules_a_person(hunch, pond_model, tmp_path):
    record = ("--record", tmp_path / "r.jsonl", "--budget=0")
    image = photo(tmp_path / "a.png", (1, 1, WHITE))
    for words in (["--actually=frog"], ["--actually=swan"], [image, "--actually=yeltoa"], [image]):
        hunch("ask", pond_model, *words, *record)
    rows = csv.DictReader(io.StringIO(hunch("export", record[1], "--format=dwc").stdout))
    assert [row["vernacularName"] for row in rows] == ["Tree Frog", "Mute Swan", "Yellow Toad"]
    assert "holds an image" in hunch("export", record[1], "-o", image, status=1).stderr
