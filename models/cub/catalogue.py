"""Makes the bird models' catalogue, and the table from which they are taught more species."""

import argparse
import math
from pathlib import Path

from ..recipe.cli import run_command
from ..recipe.tables import Row, image_cell, read_rows, write_rows

KILOMETRES_A_DEGREE = 111.2
CIRCUMPOLAR = 12e6  # km²: a range this large spans continents, so its middle says little
SEDENTARY = "1.0"

# AVONET maps native ranges alone. These live wild on other continents too.
INTRODUCED = (
    "Canada Goose", "Egyptian Goose", "Graylag Goose", "Mute Swan", "Black Swan", "Mallard",
    "Mandarin Duck", "Muscovy Duck", "Wood Duck", "Ruddy Duck", "Helmeted Guineafowl",
    "California Quail", "Wild Turkey", "Gray Partridge", "Ring-necked Pheasant", "Golden Pheasant",
    "Indian Peafowl", "Red Junglefowl", "Chukar", "Red-legged Partridge", "Rock Pigeon",
    "Eurasian Collared-Dove", "Spotted Dove", "Laughing Dove", "Zebra Dove", "Western Cattle-Egret",
    "Rose-ringed Parakeet", "Alexandrine Parakeet", "Monk Parakeet", "Rosy-faced Lovebird",
    "House Crow", "Eurasian Skylark", "Red-whiskered Bulbul", "Red-vented Bulbul",
    "Warbling White-eye", "Red-billed Leiothrix", "European Starling", "Common Myna",
    "Crested Myna", "Eurasian Blackbird", "Song Thrush", "Dunnock", "Scaly-breasted Munia",
    "Java Sparrow", "Common Waxbill", "House Sparrow", "Eurasian Tree Sparrow", "Common Chaffinch",
    "House Finch", "European Greenfinch", "European Goldfinch", "Yellowhammer",
    "Red-crested Cardinal", "Saffron Finch", "Australian Magpie",
)  # fmt: skip

# Of these orders, few species live on both sides of the Atlantic. CUB's "Great Grey Shrike" does.
LAND_BIRDS = ("Passeriformes", "Piciformes", "Columbiformes", "Coraciiformes", "Cuculiformes")
HOLARCTIC = (
    "Northern Shrike", "Common Raven", "Horned Lark", "Bank Swallow", "Barn Swallow",
    "Arctic Warbler", "Gray-headed Chickadee", "Bluethroat", "Northern Wheatear",
    "Bohemian Waxwing", "American Pipit", "Eastern Yellow Wagtail", "Pine Grosbeak", "Redpoll",
    "Red Crossbill", "White-winged Crossbill", "Lapland Longspur", "Snow Bunting",
    "Great Gray Shrike",
)  # fmt: skip
OLD_WORLD = (-30, 180)


def area(species: Row) -> Row:
    """AVONET has a breeding range's latitudes, middle and size, from which this guesses a box.

    It errs on the large side, since a species outside its box is held to be unlikely.
    """
    keys = ("Min.Latitude", "Max.Latitude", "Centroid.Latitude", "Centroid.Longitude", "Range.Size")
    if species["common_name"] in INTRODUCED or not all(species[key] for key in keys):
        return dict.fromkeys(("south", "north", "west", "east"), "")
    south, north, latitude, longitude, size = (float(species[key]) for key in keys)
    height = max(north - south, 1) * KILOMETRES_A_DEGREE
    width = max(size / height * 3, height)  # A range fills about a third of its box.
    reach = width / 2 / KILOMETRES_A_DEGREE / max(math.cos(math.radians(latitude)), 0.2) + 3
    if species["Migration"] != SEDENTARY:  # It winters nearer the equator, or beyond it.
        far = 20 if float(species["Migration"] or 3) < 3 else 45
        south, north = (south - far, north) if latitude > 0 else (south, north + far)
        reach += far / 3
    # The middle of a range that rings the globe lies anywhere.
    vast = size > CIRCUMPOLAR and not -170 < longitude < -30
    northern = north > 60 and size > 4e6 and not -125 < longitude < -75
    west, east = ((longitude + side + 180) % 360 - 180 for side in (-reach, reach))
    if species["common_name"] in HOLARCTIC or species["Habitat"] in ("Marine", "Coastal"):
        west, east = -180, 180
    elif vast or northern or reach >= 90:
        stays = species["order"] in LAND_BIRDS and longitude > OLD_WORLD[0]
        west, east = OLD_WORLD if stays else (-180, 180)
    sides = {"south": max(south, -90), "north": min(north, 90), "west": west, "east": east}
    return {name: f"{value:.1f}" for name, value in sides.items()}


def entry(species: Row) -> Row:
    name, former = species["common_name"], species["cub_label"]
    return {
        "name": name,
        "scientific_name": species["scientific_name"],
        "code": species["species_code"],
        "former_name": "" if former.lower() == name.lower() else former,
    } | area(species)


def write_tables(source: Path, folder: Path) -> None:
    species = read_rows(source / "species.csv", ["common_name", "cub_label"]).values()
    write_rows(folder / "catalogue.csv", [entry(each) for each in species])
    photos = read_rows(source / "more/photos.csv", ["image", "label", "split"]).values()
    rows = [
        {"image": image_cell(source / "more" / row["image"], folder), "label": row["label"]}
        for row in photos
        if row["split"] == "train"
    ]
    write_rows(folder / "more-species.csv", rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.cub.catalogue", description=__doc__)
    add = parser.add_argument
    add("source", type=Path, help="a folder as README.md describes")
    add("-o", "--output", type=Path, required=True, metavar="FOLDER", help="the folder to write")
    arguments = parser.parse_args()
    write_tables(arguments.source, arguments.output)


if __name__ == "__main__":
    run_command(main)
