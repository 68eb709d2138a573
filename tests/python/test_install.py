"""Each way of installing Hunch or building on it identifies a photo, away from the checkout."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import headers
import pytest
import ward
from hunch import _c
from links import dead_links

pytestmark = pytest.mark.install

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples/identify.c"


def run(*command, cwd=None, **env):
    words = list(map(str, command))
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
    result = subprocess.run(words, cwd=cwd, env=os.environ | env, check=False, **options)
    assert result.returncode == 0, f"{shlex.join(words)}\n{result.stdout}{result.stderr}"
    return result.stdout


@pytest.fixture(scope="module")
def prefix(hunch, tmp_path_factory):
    """An installation that has been moved."""
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", hunch.path.parent, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def libdir(prefix):
    return next(prefix.rglob("libhunch.so")).parent


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The URL of a repository that holds the working tree."""
    git = ["git", "--git-dir", tmp_path_factory.mktemp("git"), "-c", "core.compression=0"]
    run(*git, "init", "--bare", "--initial-branch=main")
    git += ["--work-tree", ROOT, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, "commit", "--no-gpg-sign", "--message=Snapshot")
    return git[2].as_uri()


@pytest.fixture(scope="module")
def identifies(hunch, birds_model, crow, tmp_path_factory):
    label = hunch.json("predict", birds_model, crow)["label"]
    photo = shutil.copy(crow, tmp_path_factory.mktemp("elsewhere"))

    def check(*command, **env):
        assert label in run(*command, "birds", photo, cwd=Path(photo).parent, **env)

    return check


def exports(library):
    table = "--dynamic" if library.suffix == ".so" else "--extern-only"
    return set(run("nm", "--defined-only", "--format=just-symbols", table, library).split())


def test_the_libraries_export_the_api_and_nothing_else(libdir):
    """Once released, a name never leaves symbols.txt."""
    promised = set((ROOT / "tests/python/symbols.txt").read_text().split())
    assert set(headers.functions()) == promised
    images = {name for name in promised if re.match("hunch_(engine|image|preview)_", name)}
    for suffix in (".so", ".a"):
        assert exports(libdir / f"libhunch{suffix}") == promised
        assert exports(libdir / f"libhunch-policy{suffix}") == promised - images


def test_python_reaches_the_whole_api():
    unbound = set(headers.functions()) - {f"hunch_{name}" for name in _c.FUNCTIONS}
    # Python has its own ways for these.
    assert unbound == {"hunch_records_create", "hunch_session_start"}


def test_the_headers_suit_c_and_cpp(prefix):
    for header in (prefix / "include").rglob("*.h"):
        for language in (["-xc", "-std=c99"], ["-xc++", "-std=c++11"]):
            flags = ["-fsyntax-only", "-Wall", "-Wextra", "-pedantic", "-Werror"]
            run("cc", *language, *flags, "-I", prefix / "include", header)


def test_the_command_finds_its_models(prefix, identifies):
    identifies(prefix / "bin/hunch", "predict")


def test_every_model_is_installed_with_policies_that_load(hunch, prefix, crow):
    for model in ROOT.glob("models/*/*.hunch"):
        folder = prefix / "share/hunch/models" / model.stem
        sources = {"model.yaml", "train.yaml", "finder.yaml"}
        policies = {path.name for path in model.parent.glob("*.yaml")} - sources
        assert {path.name for path in folder.glob("*.yaml")} == policies
        for policy in policies:
            hunch("ask", folder / model.name, crow, "--force", "--policy", folder / policy)


def test_the_library_finds_the_dicom_program(libdir, data):
    script = "import hunch, sys; print(hunch.preview(sys.argv[1], max_size=8).shape)"
    env = {"PYTHONPATH": str(ROOT / "tools/python"), "LD_LIBRARY_PATH": str(libdir)}
    file = data / "dicom/CR-MONO1-10-chest.dcm"
    assert run(sys.executable, "-c", script, file, **env) == "(8, 8)\n"


def test_the_installed_manuals_links_lead_somewhere(prefix):
    pages = list(prefix.rglob("*.md"))
    assert prefix / "share/doc/hunch/docs/birds.md" in pages
    assert dead_links(pages) == []


def test_the_page_has_a_man_page_and_completion(prefix):
    page = prefix / "share/man/man1/hunch-ui.1"
    text = subprocess.getoutput(f"groff -man -ww -Tascii -P-cbou {shlex.quote(str(page))}")
    assert "warning" not in text and "--capture COMMAND" in text
    script = """source "$0"; COMP_WORDS=(hunch-ui "$@") COMP_CWORD=$#
        _hunch-ui hunch-ui "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    file = prefix / "share/bash-completion/completions/hunch-ui"
    assert run("bash", "-c", script, file, "che", cwd=prefix) == "chest\n"
    assert run("bash", "-c", script, file, "chest", "--wa", cwd=prefix) == "--watch\n"


def test_the_man_page_has_every_flag(hunch, prefix):
    page = prefix / "share/man/man1/hunch.1"
    text = subprocess.getoutput(f"groff -man -ww -Tascii -P-cbou {shlex.quote(str(page))}")
    assert "warning" not in text
    for name in re.findall(r"^  (\w+)  ", hunch("--help").stdout, re.MULTILINE):
        section = text.split(f"\n   hunch {name} ")[1].split("\n   hunch ")[0]
        flags = set(re.findall(r"--[a-z-]+", hunch(name, "--help").stdout)) - {"--help"}
        assert flags <= set(re.findall(r"--[a-z-]+", section))


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("pre", {"predict", "preview"}),
        ("ask birds --bu", {"--budget"}),
        ("convert --precision fp", {"fp16", "fp32"}),
        ("convert --precision = i", {"int8"}),
        ("ask birds --policy bi", set()),  # Bash then offers files.
        ("preview a.jpg --model my", {"my bird.hunch"}),
        ("info bird", {path.stem for path in ROOT.glob("models/bird*/*.hunch")}),
    ],
)
def test_bash_completes(prefix, tmp_path, typed, offered):
    for name in ("my bird.hunch", "my bird.jpg"):
        (tmp_path / name).touch()
    script = """source "$0"; COMP_WORDS=(hunch "$@") COMP_CWORD=$#
        _hunch hunch "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; printf '%s\\n' "${COMPREPLY[@]}" """
    file = prefix / "share/bash-completion/completions/hunch"
    lines = run("bash", "-c", script, file, *typed.split(), cwd=tmp_path).splitlines()
    assert set(filter(None, lines)) == offered


def test_pkg_config(prefix, libdir, identifies, tmp_path):
    def flags(*words):
        return run(
            "pkg-config", "--cflags", "--libs", *words, PKG_CONFIG_PATH=f"{libdir}/pkgconfig"
        )

    run("cc", EXAMPLE, "-o", tmp_path / "shared", *shlex.split(flags("hunch")))
    identifies(tmp_path / "shared", LD_LIBRARY_PATH=str(libdir))
    static = flags("--static", "hunch").replace("-lhunch", "-l:libhunch.a")
    run("cc", EXAMPLE, "-o", tmp_path / "static", *shlex.split(static))
    identifies(tmp_path / "static", HUNCH_MODELS=f"{prefix}/share/hunch/models")


def build_project(folder, lines, *options):
    opening = ["cmake_minimum_required(VERSION 3.22)", "project(user C)"]
    (folder / "CMakeLists.txt").write_text("\n".join(opening + lines))
    run("cmake", "-S", folder, "-B", folder / "build", "-DCMAKE_BUILD_TYPE=Release", *options)
    run("cmake", "--build", folder / "build")
    return folder / "build"


def program(name, source):
    return f'add_executable({name} "{source}")\ntarget_link_libraries({name} Hunch::{name})'


def test_find_package(hunch, prefix, identifies, birds_model, tmp_path):
    alone = ROOT / "examples/policy_alone.c"
    lines = ["find_package(Hunch 0.1 REQUIRED)"]
    lines += [program(name, EXAMPLE) for name in ("hunch", "hunch_static")]
    lines += [program(name, alone) for name in ("policy", "policy_static")]
    built = build_project(tmp_path, lines, f"-DCMAKE_PREFIX_PATH={prefix}")
    identifies(built / "hunch")
    identifies(built / "hunch_static", HUNCH_MODELS=f"{prefix}/share/hunch/models")

    outputs = [-3] * len(hunch.json("info", birds_model)["concepts"])
    for name in ("policy", "policy_static"):
        assert "Ask: " in run(built / name, birds_model, *outputs)
        assert not re.search("XNNPACK|jpeg|png", run("ldd", built / name))
        assert b"xnn_" not in (built / name).read_bytes()


def test_fetch_content(repository, identifies, tmp_path):
    lines = [
        "include(FetchContent)",
        f"FetchContent_Declare(Hunch GIT_REPOSITORY {repository} GIT_TAG main)",
        "FetchContent_MakeAvailable(Hunch)",
        program("hunch", EXAMPLE),
    ]
    identifies(build_project(tmp_path, lines) / "hunch")


PIP = [sys.executable, "-m", "pip"]


@pytest.fixture(scope="module")
def wheels(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    run(*PIP, "wheel", f"git+{repository}", f"git+{repository}#subdirectory=models", cwd=folder)
    return folder


def try_wheel(wheel, others, folder):
    """Gives the environment's Python, and its packages' folder."""
    run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    python = folder / "venv/bin/python"
    run(*PIP, "--python", python, "install", "--no-index", "--find-links", others, wheel)
    ward.write_trial(folder)
    run(python, shutil.copy(ROOT / "tests/python/wheel_trial.py", folder), cwd=folder)
    return python, next(folder.glob("venv/lib/*/site-packages"))


def test_the_source_from_a_git_url(wheels, identifies, tmp_path):
    (wheel,) = wheels.glob("hunch-*-py3-none-linux_*.whl")
    python, packages = try_wheel(wheel, wheels, tmp_path)
    assert (packages / "hunch/py.typed").exists() and not list(packages.rglob("*.hunch"))
    run(*PIP, "--python", python, "install", "--no-index", *wheels.glob("hunch_models-*-any.whl"))
    identifies(python, ROOT / "examples/identify.py")
    identifies(python.with_name("hunch"), "predict")


def read_licences(spdx):
    found = re.findall(
        r"PackageName: (.+)\n(?:.+\n)*?PackageLicenseDeclared: (.+)", spdx.read_text()
    )
    return dict(found)


def test_a_portable_wheel_carries_its_libraries_and_their_licences(wheels, tmp_path):
    run(ROOT / "scripts/make-wheels", tmp_path, *wheels.glob("hunch-*.whl"))
    (wheel,) = tmp_path.glob("hunch-*manylinux*.whl")
    packages = try_wheel(wheel, wheels, tmp_path)[1]
    programs = [packages / f"hunch/bin/hunch{name}" for name in ("", "-ui", "-dicom", "-webp")]
    loaded = re.findall(r"=> (/\S+)", run("ldd", *programs, packages / "hunch/lib/libhunch.so"))
    systems = {Path(path).name.split(".")[0] for path in loaded if "hunch.libs" not in path}
    assert systems <= {
        "libc",
        "libm",
        "libz",
        "libexpat",
        "libgcc_s",
        "libstdc++",
    }  # As manylinux has.

    licences = read_licences(packages / "hunch/share/hunch.spdx")
    assert "NOASSERTION" not in licences.values()
    rows = [re.split("  +", row) for row in (ROOT / "NOTICE").read_text().splitlines()]
    files = {row[1]: tuple(row[3].split()) for row in rows if len(row) == 4}
    for library in (packages / "hunch.libs").iterdir():
        assert any(library.name.startswith(files.get(name, ())) for name in licences), library
    assert "LGPL" in (packages / "hunch/share/licences/libexif12").read_text()


def test_the_spdx_list_names_what_is_linked(prefix):
    licences = read_licences(prefix / "share/doc/hunch/hunch.spdx")
    assert "NOASSERTION" not in licences.values() and licences["XNNPACK"] == "BSD-3-Clause"
    for name in ("libexif", "libcsv", "libmicrohttpd", "libheif"):
        assert licences[name].startswith("LGPL")
        assert f"{name}.so" in run("ldd", *(prefix / "bin").iterdir())


def test_the_debian_packages(hunch, identifies, tmp_path):
    """They are only unpacked here. scripts/fresh-debian installs them."""
    config = hunch.path.with_name("CPackConfig.cmake")
    run("cpack", "--config", config, "-B", tmp_path)
    (main,), (models,) = tmp_path.glob("hunch_*.deb"), tmp_path.glob("hunch-models_*_all.deb")
    depends = run("dpkg-deb", "--field", main, "Depends")
    assert "libjansson4" in depends and "dcmtk" not in depends
    assert ".hunch\n" not in run("dpkg-deb", "--contents", main)
    assert "dcmtk" in run("dpkg-deb", "--field", *tmp_path.glob("hunch-pacs_*.deb"), "Depends")
    run("apt-get", "install", "--simulate", *tmp_path.glob("*.deb"))
    for package in (main, models):
        run("dpkg-deb", "--extract", package, tmp_path / "root")
    usr = tmp_path / "root/usr"
    assert (usr / "share/doc/hunch-models/copyright").exists()
    identifies(usr / "bin/hunch", "predict")
    env = {"PYTHONPATH": f"{usr}/lib/python3/dist-packages", "LD_LIBRARY_PATH": f"{usr}/lib"}
    identifies(sys.executable, ROOT / "examples/identify.py", **env)
