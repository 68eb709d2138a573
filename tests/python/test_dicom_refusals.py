"""DICOM files that cannot be shown, and the program that keeps them away from the caller."""

import os
import random
import shutil
import struct
import subprocess
import zlib

import pydicom
import pytest
from conftest import Hunch
from pydicom import uid
from radiographs import lut, radiograph, save


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [
        ({"NumberOfFrames": 2, "Rows": 15}, "multi-frame, with 2 frames"),
        ({"PixelData": None}, "no pixel data"),
        ({"PresentationIntentType": "FOR PROCESSING"}, "FOR PROCESSING"),
        ({"SOPClassUID": uid.DigitalXRayImageStorageForProcessing}, "FOR PROCESSING"),
        ({"PhotometricInterpretation": "PALETTE COLOR"}, "Palette Color Lookup Table is missing"),
        ({"PhotometricInterpretation": "CMYK"}, '"CMYK"'),
        ({"PhotometricInterpretation": None}, "photometric interpretation"),
        ({"PresentationLUTSequence": lut([0, 255], 0, 8)}, "presentation LUT"),
        ({"BitsAllocated": 32}, "samples of 32 bits"),
        ({"Rows": 20000, "Columns": 20000}, "past the limit of 250 megapixels"),
        ({"Rows": 31}, "need 2480 bytes, but it has 2400"),
        ({"Columns": 20}, "need 1200 bytes, but it has 2400"),
        ({"Rows": None}, "Rows is missing"),
        ({"Rows": 0}, "do not agree"),
        ({"HighBit": 9}, "do not agree"),
        ({"SamplesPerPixel": 3}, "do not agree"),
        ({"WindowCenter": 5, "WindowWidth": 9, "VOILUTFunction": "CUBIC"}, '"CUBIC"'),
    ],
)
def test_what_cannot_be_shown_is_refused_with_its_cause(refusal, attributes, cause):
    assert cause in refusal(save(radiograph(**attributes)))


def test_a_decimal_comma_is_not_read_as_a_smaller_number(refusal):
    file = save(radiograph(RescaleSlope="1.75")).replace(b"1.75", b"1,75")
    assert 'Rescale Slope, "1,75", is not a number' in refusal(file)


def test_an_unknown_transfer_syntax_is_named(refusal, data):
    file = (data / "dicom/RG3_J2KI.dcm").read_bytes().replace(b".1.2.4.91", b".1.2.4.99")
    assert "transfer syntax 1.2.840.10008.1.2.4.99" in refusal(file)


@pytest.mark.parametrize(
    "name", ["CR-MONO1-10-chest", "MR_small_bigendian", "image_dfl", "SC_rgb_rle", "RG3_JPLY"]
)
def test_a_file_cut_short_is_refused(refusal, data, name):
    file = (data / f"dicom/{name}.dcm").read_bytes()
    last = len(file) - (1 if name.startswith(("CR", "MR")) else 9)  # 8 bytes follow a stream.
    for size in (140, 333, 801, len(file) // 2, last - 9, last):
        assert "truncated" in refusal(file[:size]), size


@pytest.mark.parametrize("form", ["J2KI", "JLSL", "JPLL", "JPLY", "RLE"])
def test_a_whole_file_round_a_broken_image_is_refused(refusal, data, form):
    def changed(**attributes):
        dataset = pydicom.dcmread(data / f"dicom/RG3_{form}.dcm")
        dataset.update(attributes)
        return save(dataset, dataset.file_meta.TransferSyntaxUID)

    pixels = pydicom.dcmread(data / f"dicom/RG3_{form}.dcm").PixelData
    (frame,) = pydicom.encaps.generate_frames(pixels, number_of_frames=1)
    for broken in (frame[:20000], frame[:20000] + b"\xff\xd9"):
        assert "damaged" in refusal(changed(PixelData=pydicom.encaps.encapsulate([broken])))
    assert "damaged" in refusal(changed(Columns=1761))


def test_a_length_of_gigabytes_is_refused(refusal):
    file = save(radiograph()).replace(struct.pack("<I", 2400), struct.pack("<I", 0xF0000000))
    assert "damaged" in refusal(file)


def test_a_file_that_crashes_gdcm_is_refused(refusal):
    opening = struct.pack("<HHIHHI", 0x0008, 0x1140, 0xFFFFFFFF, 0xFFFE, 0xE000, 0xFFFFFFFF)
    assert "damaged" in refusal(opening * 200_000)  # Sequences, nested until its stack overflows.


def test_deflated_data_that_is_damaged_is_refused(refusal):
    file = save(radiograph(), uid.DeflatedExplicitVRLittleEndian)
    start = 144 + int.from_bytes(file[140:144], "little")
    assert "cannot be inflated" in refusal(file[:start] + b"\xff" * 100)
    inflated = zlib.decompress(file[start:], -15)
    assert "truncated" in refusal(file[:start] + zlib.compress(inflated[:-100], wbits=-15))


def test_scrambled_files_do_not_stop_the_others(hunch, data, tmp_path):
    rng = random.Random(0)
    sources = [(data / f"dicom/{name}.dcm").read_bytes() for name in ("CR1_6154", "SC_rgb_rle")]
    statuses = []
    for source in sources * 20:
        file = bytearray(source)
        for _ in range(8):
            file[rng.randrange(132, len(file))] = rng.choice([0, 255, rng.getrandbits(8)])
        command = [hunch.path, "preview", "-", "-o", tmp_path / "out.png"]
        result = subprocess.run(command, input=file, capture_output=True, timeout=120, check=False)
        assert result.stderr.count(b"\n") == result.returncode
        statuses.append(result.returncode)
    assert set(statuses) <= {0, 1}
    assert statuses.count(1) > len(statuses) / 2


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("kill -ABRT $$", "damaged"),
        ("kill -PROF $$", "takes too long"),
        ("kill -KILL $$", "was killed"),
        ("echo noise; echo noise >&2", "damaged, or hunch-dicom is"),
        ("head -c 400000 /dev/zero >&0", "damaged, or hunch-dicom is"),
        ("exit 2", "not of this version"),
        ("exit 127", "not installed or cannot start"),
    ],
)
def test_however_the_program_ends_the_caller_explains(
    refusal, monkeypatch, tmp_path, script, cause
):
    program = tmp_path / "stand-in"
    program.write_text(f"#!/bin/sh\nulimit -c 0\n{script}\n")
    program.chmod(0o755)
    monkeypatch.setenv("HUNCH_DICOM_PROGRAM", str(program))
    assert cause in refusal(save(radiograph()))


def test_the_program_is_found_wherever_the_two_are_moved(hunch, tmp_path):
    def preview(command, status=0, path="/nowhere"):
        words = ("preview", "-", "-o", "-")
        file = save(radiograph())
        return Hunch(command)(*words, stdin=file, status=status, env={"PATH": str(path)}, cwd="/")

    folder = tmp_path / "a folder"
    folder.mkdir()
    moved = shutil.copy(hunch.path, folder)
    assert b"DICOM file needs the program hunch-dicom" in preview(moved, status=1).stderr
    preview(moved, path=hunch.path.parent)
    shutil.copy(hunch.path.with_name("hunch-dicom"), folder)
    (tmp_path / "link").symlink_to(moved)
    preview(tmp_path / "link")


def test_the_program_leaves_a_persons_file_alone(hunch, tmp_path):
    path = tmp_path / "film.dcm"
    path.write_bytes(file := save(radiograph()))
    version = hunch("--version").stdout.split()[1]
    with path.open("r+b") as stream:
        command = [hunch.path.with_name("hunch-dicom"), version]
        result = subprocess.run(command, stdin=stream, capture_output=True, text=True, check=False)
    assert result.returncode == 2
    assert "hunch preview" in result.stderr
    assert path.read_bytes() == file


def test_only_dicom_loads_gdcm_and_it_opens_no_socket_and_writes_no_file(hunch, crow, tmp_path):
    def trace(file):
        log = tmp_path / "calls"
        strace = ["strace", "-f", "-qq", "-e", "trace=%network,openat,execve", "-o", log]
        env = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}  # The leak checker needs ptrace too.
        command = [*strace, "-e", "signal=none", hunch.path, "preview", "-", "-o", "-"]
        subprocess.run(command, input=file, stdout=subprocess.DEVNULL, env=env, check=True)
        return log.read_text()

    assert "gdcm" not in trace(crow.read_bytes())
    calls = trace(save(radiograph()))
    assert "libgdcm" in calls
    assert "O_CREAT" not in calls
    assert all("openat" in line or "execve" in line for line in calls.splitlines())
