"""The C files use each other in one direction only, by their symbols and by their includes."""

import json
import re
import subprocess
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest
from conftest import ROOT

# Each folder may use itself, those that it lists, and all that they may use.
LAYERS = {
    "core": [],
    "core/graph": ["core"],
    "core/model": ["core/graph"],
    "runtime": ["core/model"],
    "policy/maths": ["core/model"],
    "policy/session": ["policy/maths"],
    "policy/rules": ["policy/session"],
    "policy/file": ["policy/rules"],
    "policy/text": ["policy/session"],
    "policy/record": ["policy/file", "policy/text"],
    "policy/learn": ["policy/file"],
    "policy/study": ["policy/record", "policy/learn", "runtime"],
    "quant": ["policy/study"],
    "tools/decoders": ["runtime"],
    "tools/hunch-dicom": ["tools/decoders"],
    "tools/common": ["runtime", "policy/record"],
    "tools/describe": ["tools/common"],
    "tools/hunch-ui": ["tools/common"],
    "tools/hunch-pacs": ["tools/common"],
    "tools/hunch": ["tools/common", "quant"],
}
LIBRARIES = ("core/", "runtime/", "policy/", "quant/", "tools/common/")


def layer_of(file):
    return next((str(folder) for folder in Path(file).parents if str(folder) in LAYERS), None)


def beneath(layer):
    return {layer}.union(*map(beneath, LAYERS[layer]))


def against_the_layers(uses):
    return sorted(
        (user, used)
        for user, files in uses.items()
        for used in files
        if not layer_of(user) or layer_of(used) not in beneath(layer_of(user))
    )


def circle_in(uses):
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        return error.args[1]
    return None


def symbols(objects, kind):
    """Pairs of a source file and a name. nm is slow to start, so it runs once."""
    sources = {str(path): source for source, path in objects.items()}
    command = ["nm", "--extern-only", "--portability", "--print-file-name", kind, *sources]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    return [(sources[path], rest.split()[0]) for path, rest in (x.rsplit(": ", 1) for x in lines)]


@pytest.fixture(scope="module")
def calls(hunch):
    """For each source file of the libraries, the others whose symbols it needs."""
    objects = {}
    for entry in json.loads(hunch.path.with_name("compile_commands.json").read_text()):
        source = entry["file"].removeprefix(f"{ROOT}/")
        if source.startswith(LIBRARIES):
            objects[source] = Path(entry["directory"], re.search(r" -o (\S+)", entry["command"])[1])
    homes = {name: file for file, name in symbols(objects, "--defined-only")}
    found = {file: set() for file in objects}
    for file, name in symbols(objects, "--undefined-only"):
        found[file] |= {homes[name]} if name in homes else set()
    return found


@pytest.fixture(scope="module")
def includes():
    """For each source file and header, the internal headers that it includes."""
    folders = ("core/", "runtime/", "policy/", "quant/", "tools/")
    pattern = re.compile(rf'^#include "((?:{"|".join(folders)})[^"]+)"', re.MULTILINE)
    return {
        str(file.relative_to(ROOT)): set(pattern.findall(file.read_text()))
        for folder in folders
        for suffix in ("c", "cpp", "h")
        for file in (ROOT / folder).rglob(f"*.{suffix}")
    }


def test_no_files_of_a_library_call_each_other_in_a_circle(calls):
    assert "core/error.c" in calls["policy/session/session.c"]
    assert circle_in(calls) is None


def test_no_call_runs_against_the_layers(calls):
    assert against_the_layers(calls) == []


def test_no_include_runs_against_the_layers_or_in_a_circle(includes):
    assert "core/model/model.h" in includes["policy/session/policy.h"]
    assert against_the_layers(includes) == []
    assert circle_in(includes) is None


def test_one_call_the_wrong_way_is_noticed(calls):
    upward = ("core/error.c", "policy/session/session.c")
    spoilt = calls | {upward[0]: {upward[1]}}
    assert against_the_layers(spoilt) == [upward]
    assert set(upward) <= set(circle_in(spoilt))
