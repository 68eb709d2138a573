"""Tables as spreadsheets and people save them give the clean table's cases, or one clear line."""

import csv
import io

import pytest
from studies import Study, read_lines, read_rows, write_rows


@pytest.fixture(scope="module")
def study(hunch, tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("tables"), cases=12)
    study.truth[0] = [1, 1, 0, 1, 0, 1, 0, 2, 0]
    write_rows(study.table, study.rows())
    study.convert(hunch)
    return study


@pytest.fixture
def reread(hunch, study, tmp_path):
    """What the command makes of a table's text, as it saves it."""

    def reread(text):
        (tmp_path / "in.csv").write_bytes(text.encode())
        hunch("eval", study.model, tmp_path / "in.csv", "--save-raw", tmp_path / "out.csv")
        return read_rows(tmp_path / "out.csv")

    return reread


def as_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def respell(rows, words):
    return [[words.get(cell, cell) for cell in row[:9]] + row[9:] for row in rows]


def decimal_commas(rows):
    return [[cell.replace(".", ",") for cell in row] for row in rows]


HABITS = {
    "byte-order mark": lambda rows: "\ufeff" + as_text(rows),
    "CRLF": lambda rows: as_text(rows, lineterminator="\r\n"),
    "CR": lambda rows: as_text(rows, lineterminator="\r"),
    "no last newline": lambda rows: as_text(rows)[:-1],
    "all quoted": lambda rows: as_text(rows, quoting=csv.QUOTE_ALL),
    "semicolons": lambda rows: as_text(decimal_commas(rows), delimiter=";"),
    "quoted decimal commas": lambda rows: as_text(decimal_commas(rows)),
    "tabs": lambda rows: as_text(rows, delimiter="\t"),
    "empty rows": lambda rows: as_text([[], *rows[:3], [""] * 20, [], *rows[3:], [" "]]),
    "title": lambda rows: 'Birds; 5" and up\nid,survey 7\n\n' + as_text(rows),
    "reordered": lambda rows: as_text([row[::-1] for row in rows]),
    "extra columns": lambda rows: as_text([["", *row, 'a "note",\nand more'] for row in rows]),
    "trailing commas": lambda rows: as_text(rows[:1] + [[*row, "", ""] for row in rows[1:]]),
    "joined files": lambda rows: as_text(rows[:5] + rows[:1] + rows[5:]),
    "upper case": lambda rows: as_text([[row[0], *map(str.upper, row[1:])] for row in rows]),
    "spaces": lambda rows: as_text([[f" {cell}\u00a0 " for cell in row] for row in rows]),
    "TRUE": lambda rows: as_text(respell(rows, {"1": "TRUE", "0": "FALSE"})),
    "yes": lambda rows: as_text(respell(rows, {"1": "Yes", "0": "no"})),
    "1.0": lambda rows: as_text(respell(rows, {"1": "1.0", "0": "0.0"})),
    "NA": lambda rows: as_text(respell(rows, {"": "NA"})),
    "minus sign": lambda rows: as_text(rows).replace("-", "\u2212"),
}


def test_a_saved_table_holds_what_was_read(study, reread):
    rows = study.rows()
    saved = reread(as_text(rows))
    assert saved[0] == rows[0]
    assert [row[:11] for row in saved] == [row[:11] for row in rows]
    for row, raw in zip(saved[1:], study.raw, strict=True):
        assert list(map(float, row[11:])) == pytest.approx(raw, rel=1e-7)
    assert reread(as_text(saved)) == saved


@pytest.mark.parametrize("habit", HABITS)
def test_a_habit_changes_nothing(study, reread, habit):
    assert reread(HABITS[habit](study.rows())) == reread(as_text(study.rows()))


def test_certainties_are_kept(study, reread):
    words = ["Certainty:wing", "Probably", "", *["guessing"] * 10]
    saved = reread(as_text([[*row, word] for row, word in zip(study.rows(), words, strict=True)]))
    column = saved[0].index("certainty:wing")
    assert [row[column] for row in saved[1:4]] == ["probably", "", "guessing"]


@pytest.mark.parametrize("name", ["certainty:wign", "certainty_wing", "certainity:wing"])
def test_a_misspelt_certainty_is_no_extra_column(hunch, study, tmp_path, name):
    rows = zip(study.rows(), [name, *["guessing"] * 12], strict=True)
    (tmp_path / "bad.csv").write_text(as_text([[*row, word] for row, word in rows]))
    result = hunch("eval", study.model, tmp_path / "bad.csv", status=1)
    assert f':1: unknown column "{name}"; did you mean "certainty:wing"?' in result.stderr


def test_ids_stay_text_in_a_spreadsheet_and_read_back(hunch, study, reread, tmp_path):
    ids = ["=cmd()", "@x", "-2+3", "-7", 'a,"b"']
    rows = study.rows()[:6]
    for row, name in zip(rows[1:], ids, strict=True):
        row[0] = name
    saved = reread(as_text(rows))
    assert [row[0] for row in saved[1:]] == ["'=cmd()", "'@x", "'-2+3", "-7", 'a,"b"']
    hunch("eval", study.model, tmp_path / "out.csv", "--trace", tmp_path / "trace")
    assert [case["id"] for case in read_lines(tmp_path / "trace")] == ids


def test_the_id_defaults_to_the_image(study, reread):
    rows = [[f"photos\\{row[0]}.jpg", *row[1:]] for row in study.rows()]
    rows[0][0] = "image"
    assert reread(as_text(rows))[1][0] == "photos/case0.jpg"


@pytest.mark.parametrize(
    ("row", "column", "cell", "message"),
    [
        (0, "id", "name", ':1: no column "image" or "id"'),
        (0, "wing::grey", "wing::gry", ':1: no column "wing::grey"; is "wing::gry" meant'),
        (0, "raw:ring", "note", ':1: no column "raw:ring"'),
        (0, "ring", "Crest", ':1: columns 3 and 11 are both "crest"'),
        (1, "id", "", ":2: the id is empty"),
        (1, "label", "ravan", ':2: unknown label "ravan"; did you mean "raven"?'),
        (1, "label", "", ":2: the label is empty"),
        (1, "crest", "-1", ':2: crest must be 1, 0, or empty for "cannot tell", not "-1"'),
        (1, "wing::grey", "", ":2: wing::grey is empty, but other options of wing are not"),
        (1, "size::small", "1", ":2: exactly one option of size must be 1, not 2"),
        (1, "wear", "1.5", ':2: wear must be one of its levels, not "1.5"'),
        (1, "raw:crest", "nan", ':2: raw:crest must be a finite number, not "nan"'),
        (1, "raw:crest", "1e39", ":2: raw:crest must be a finite number"),
        (5, "raw:crest", '"1,234"', ":6: raw:crest must be written with a decimal point"),
        (5, "raw:ring", "1,5", ":6: the row has 21 cells, but the header has 20"),
        (5, "id", '"open', ":6: a quotation mark is never closed"),
        (5, "id", '"big" bird', ":6: a stray quotation mark"),
    ],
)
def test_a_bad_cell_is_named(hunch, study, tmp_path, row, column, cell, message):
    rows = study.rows()
    rows[row][rows[0].index(column)] = cell
    (tmp_path / "bad.csv").write_text("\n".join(",".join(cells) for cells in rows))
    (line,) = hunch("eval", study.model, tmp_path / "bad.csv", status=1).stderr.splitlines()
    assert f"bad.csv{message}" in line


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: b"", ":1: no header"),
        (lambda text: text.splitlines()[0].encode(), ": no cases below the header"),
        (lambda text: text.rsplit(",", 3)[0].encode(), ":13: the row ends at cell 17"),
        (lambda text: text.encode("utf-16"), ": not UTF-8 text"),
        (lambda text: (text + "," * 70000).encode(), ":14: past the limit of 65536 columns"),
        (lambda text: text.replace("raw:", "").replace("id", "image", 1).encode(), ":1: columns"),
        (lambda text: text.replace("raw:", "x").replace("id", "image", 1).encode(), ': no "raw:"'),
    ],
)
def test_a_bad_file_is_named(hunch, study, tmp_path, spoil, message):
    (tmp_path / "bad.csv").write_bytes(spoil(as_text(study.rows())))
    (line,) = hunch("eval", study.model, tmp_path / "bad.csv", status=1).stderr.splitlines()
    assert f"bad.csv{message}" in line


def test_a_comma_that_may_part_thousands_is_refused(hunch, tmp_path):
    study = Study(tmp_path, "regression", "values", cases=3)
    study.convert(hunch)
    rows = study.rows()
    rows[1][1] = "1,234"
    result = hunch("eval", study.model, write_rows(study.table, rows), status=1)
    assert (
        ':2: label must be a number with a decimal point and no commas, not "1,234"'
        in result.stderr
    )


def test_loose_spelling_finds_a_label_unless_it_fits_two(hunch, tmp_path):
    labels = ["Fish Crow", "a blue_jay", "A_Blue Jay", "2"]
    study = Study(tmp_path, cases=5, manifest={"labels": labels})
    study.convert(hunch)
    rows = study.rows()
    typed = ["fish_crow", "Fish\u00a0Crow", "a blue_jay", "A_Blue Jay", "2.0"]
    for row, label in zip(rows[1:], typed, strict=True):
        row[1] = label
    hunch("eval", study.model, write_rows(study.table, rows), "--save-raw", tmp_path / "out.csv")
    assert [row[1] for row in read_rows(tmp_path / "out.csv")[1:]] == [labels[0], *labels]
    rows[1][1] = "A BLUE\u00a0JAY"
    assert (
        "unknown label"
        in hunch("eval", study.model, write_rows(study.table, rows), status=1).stderr
    )


def test_too_many_rows_are_refused_before_any_is_kept(hunch, study, tmp_path):
    header = as_text(study.rows()[:1]).encode()
    (tmp_path / "vast.csv").write_bytes(header + b"x\n" * 10_000_001)  # No row is even whole.
    result = hunch("eval", study.model, tmp_path / "vast.csv", status=1)
    assert "vast.csv: past the limit of 10000000 cases" in result.stderr
