"""Usage: seeds.py HUNCH FOLDER

Fills a folder with the small models that the fuzz targets use, and seeds/TARGET/ with sound inputs.
"""

import io
import json
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pydicom
import tiny
from operator_cases import CASES, FOLDED, OLD_CASES, build
from pictures import encode, noise
from PIL import Image
from radiographs import lut, radiograph, save, stored_values
from studies import Study
from test_dicom_devices import PYDICOM_DATA, WINDOW, rectangle, with_palette
from test_formats import ATTRIBUTE, text_chunks
from test_multilabel import Several
from test_tables import HABITS

SIDE = 16
INFOGAIN = {"policy": "infogain", "costs": {"wing": 2}, "shortlist": {"coverage": 0.9}}
POLICIES = [
    """budget: 4
costs: {default: 1, wing: &dear 2, size: *dear}
scale_costs_to: 7
never_ask: [ring]
when_unaffordable: stop
coop: {alpha: 1, beta: 4, gamma: 0.25, cis: magnitude, cpu_range: [0, 4], cis_range: [0, 0.04]}
""",
    "policy: greedy\ngreedy: {order: [wear, crest]}\nstop: {confidence: 0.9, worth: 0.01}\n",
    "x-base: &base {seed: 3}\npolicy: random\nrandom: {<<: *base}\nlabels: [crow, jay]\n",
    "labels: {crow: 2, default: 0.5}\nshortlist: {coverage: 0.9, floors: [0.1, 0.2]}\n",
    "policy: infogain\ninfogain: {likelihood: chain, echo: 0.1, trust: {sure: 0.2, unsure: 1}}\n",
    "always_ask: [wing]\ncritical: [crest]\nfindings: {crest: [0.1, 0.6]}\nthreshold: 0.4\n",
    "policy: infogain\nthreshold: 0.2\nrefer: [0.1, 0.4]\n",
]
MANIFEST = """name: small
notice: For tests only
backbone: backbone.onnx
head: head.onnx
head_input: probabilities
logit_answers: percentiles
modality: [CR, DX]
body_part: CHEST
image: {resize: [18, 20], crop: 16, filter: bicubic, mean: [0.4, 0.5, 0.6], std: 0.25}
labels: labels.txt
questions:
  - &plain {id: crest, kind: yes_no, text: "Has it a crest?"}
  - {id: wing, kind: any, options: [brown, no, {id: black, text: jet black}]}
  - {id: size, kind: one, options: [1, 2, 3]}
  - {id: wear, kind: grade, levels: [0, 1, {level: 2.5, text: worn}], mean: 1.25, std: 0.8}
  - {<<: *plain, id: ring}
\0crow\r\nrook\njay\nraven\n"""
REPLIES = [
    '{"answer": ["black", "grey"], "certainty": "probably"}\n{"answer": null}\n{"undo": true}\n',
    '{"answer": true}\n{"answer": 2}\n{"question": "size", "answer": "small"}\n{"stop": true}\n',
    "1 2 guessing\n?\nundo\nblack, grey\nyes\nnone\n2 definitely\nstop\n",
]
CHANGES = [
    {"action": "view", "region": [1, 2, 9, 9], "flip": True, "force": False},
    {"action": "answer", "question": "wing", "answer": ["black"], "certainty": "probably"},
    {"action": "correct", "question": "crest", "answer": None},
    {"action": "undo"},
    {"action": "save", "case": "A-1041"},
]
PAGES = ["case", "/", "/api/model", "/api/cases", "/api/records", "/api/records/1"]


def hunch(*words, stdin=""):
    command = [sys.argv[1], *map(str, words)]
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, text=True, check=True)


def model_seed(path):
    file = path.read_bytes()
    end = 8 + int.from_bytes(file[:8], "little")
    return file[8:end].rstrip() + b"\0" + file[end:]


def write_photos(folder):
    folder.mkdir()
    for i, pixels in enumerate(np.random.default_rng(0).integers(0, 256, (3, 4, 5, 3), np.uint8)):
        Image.fromarray(pixels).resize((30, 24)).save(folder / f"{i}.png")


def write_study(folder, photos, task, policy, **options):
    """A fitted int8 model with every kind of question, a tuned policy and two records."""
    folder.mkdir()
    image = {"resize": SIDE + 2, "crop": SIDE, "mean": 0.5, "std": 0.25}
    manifest = {"backbone": "backbone.onnx", "image": image}
    if task == "multilabel":
        study = Several(folder, manifest=manifest | {"multilabel": True})
    else:
        study = Study(folder, task, manifest=manifest, **options)
    tiny.write_backbone(folder / "backbone.onnx", len(study.concepts), size=SIDE)
    study.convert(hunch, "--calibrate", photos, "--fit", study.table)
    start = study.policy("start", budget=5, **policy)
    hunch("tune", study.model, study.table, "--policy", start, "-o", folder / "policy.yaml")
    ask = ("ask", study.model, photos / "0.png", "--json", "--record", folder / "records.jsonl")
    answers = [["black", "grey"], "large", 2, None, True, None, None, None]
    replies = "".join(f"{json.dumps({'answer': a, 'certainty': 'probably'})}\n" for a in answers)
    hunch(*ask, "--case", "whole", stdin=replies * 2)
    hunch(*ask, "--case", "part", "--set", "crest=yes", "--region", "2,1,20,20", "--flip")
    return study


def study_seeds(work):
    for task, policy, options in [
        ("classes", INFOGAIN, {}),
        ("binary", {"threshold": 0.3}, {"head_input": "logits"}),
        ("regression", {"policy": "greedy"}, {"hidden": 5}),
        ("multilabel", {"decisions": {"jay": {"threshold": 0.3}}, "critical": ["crest"]}, {}),
    ]:
        study = write_study(work / task, work / "photos", task, policy, **options)
        text = (study.folder / "policy.yaml").read_bytes()
        for fitted in study.folder.glob("*.answers"):
            text = (
                text.replace(fitted.name.encode(), b"policy.answers") + b"\0" + fitted.read_bytes()
            )
        yield "policy", text
        yield "model", model_seed(study.model)
        yield "records", (study.folder / "records.jsonl").read_bytes()
        yield "manifest", (study.folder / "model.yaml").read_bytes()
        yield "onnx", (study.folder / "head.onnx").read_bytes()
        rows = study.rows()[:6]
        extra = [["image", "certainty:wing"], *[["a\\b.png", "guessing"]] * 5]
        for habit in HABITS.values():
            yield "table", habit([a + b for a, b in zip(rows, extra, strict=True)])


def operator_seeds(work):
    """Each operator's test case, cut to one output, as ONNX and as a converted model."""
    folder = work / "onnx"
    folder.mkdir()
    tiny.write_head(folder / "head.onnx", [(np.ones((2, 1)), np.zeros(2))])
    one = {"labels": ["a", "b"], "questions": [{"id": "q", "kind": "yes_no"}]}
    manifest = tiny.write_manifest(folder, backbone="input.onnx", **one)
    manifest = manifest.rename(folder / "as-backbone.yaml")
    nine = {
        "labels": list("abcd"),
        "questions": [{"id": "q", "kind": "any", "options": [*range(9)]}],
    }
    tiny.write_manifest(folder, head="input.onnx", **nine).rename(folder / "as-head.yaml")

    def first_output(case):
        return lambda n, x: n.Slice(n.Reshape(case(n, x), [1, -1]), [0], [1], [1])

    newest = [(24, case) for case in (CASES | FOLDED).values()]
    for opset, case in [*newest, *OLD_CASES.values()]:
        onnx = build(first_output(case), 0, opset)[0].SerializeToString()
        yield "onnx", onnx
        (folder / "input.onnx").write_bytes(onnx)
        for precision in ("fp32", "fp16", "int8") if case in CASES.values() else ():
            flags = ("--precision", precision, "--calibrate", work / "photos", "--threads", 1)
            hunch("convert", manifest, "-o", folder / "seed.hunch", *flags)
            yield "model", model_seed(folder / "seed.hunch")


def image_seeds():
    photo = noise(24, 17)
    for options in ({}, {"progressive": True}, {"restart_marker_rows": 1}, {"xmp": ATTRIBUTE}):
        file = encode(photo, "JPEG", 6, **options)
        yield from (("image", file), ("image", file[:-2] + bytes(9)), ("dicom", file))
    for image in (photo.convert("RGBA"), Image.fromarray(stored_values(12))):
        file = encode(image, "PNG")
        yield from (("image", file[:33] + chunk + file[33:]) for chunk in text_chunks())


def attribute_list(dataset):
    """As fuzz_dicom.cpp takes it."""
    raw = pydicom.dcmread(io.BytesIO(save(dataset)))
    elements = (raw.get_item(tag, keep_deferred=True) for tag in raw.keys())  # noqa: SIM118
    return b"".join(
        struct.pack("<3H", e.tag.group, e.tag.element, len(e.value)) + e.value
        for e in elements
        if isinstance(e.value, bytes)
    )


def dicom_seeds():
    shutter = {
        "ShutterShape": ["RECTANGULAR", "CIRCULAR", "POLYGONAL"],
        "CenterOfCircularShutter": [3, 4],
        "RadiusOfCircularShutter": 3,
        "VerticesOfThePolygonalShutter": [1, 1, 5, 3, 1, 6],
        **rectangle(2, 5, 1, 4),
    }
    film = radiograph(values=stored_values(12, shape=(5, 6)), **shutter, **WINDOW)
    film.update(lut(range(0, 900, 30), 5, 12)[0])
    film.add_new("PixelPaddingValue", "US", 7)
    colour = radiograph(8, values=stored_values(16, shape=(4, 5, 3)), SamplesPerPixel=3)
    colour.update({"PhotometricInterpretation": "YBR_FULL", "PlanarConfiguration": 0})
    palettes = [pydicom.dcmread(PYDICOM_DATA / f"palettes/{n}.dcm") for n in ("spring", "pet")]
    for dataset in (film, colour, *map(with_palette, palettes)):
        yield "dicom", attribute_list(dataset)
    film.compress(pydicom.uid.RLELossless)
    yield "dicom", next(pydicom.encaps.generate_frames(film.PixelData, number_of_frames=1))


def seeds(work):
    write_photos(work / "photos")
    yield from study_seeds(work)
    yield from operator_seeds(work)
    yield from image_seeds()
    yield from dicom_seeds()
    yield from (("policy", text) for text in POLICIES)
    yield from (("ask", text) for text in REPLIES)
    yield "manifest", MANIFEST
    lines = [f"POST case {json.dumps({'revision': i, **c})}" for i, c in enumerate(CHANGES, 1)]
    lines += [f"GET {page}" for page in PAGES]
    yield "ui", "\n".join([*lines, "GET /api/records.csv", "DELETE case"])


if __name__ == "__main__":
    root = Path(sys.argv[2])
    root.mkdir(parents=True)
    for number, (target, seed) in enumerate(seeds(root)):
        path = root / "seeds" / target / str(number)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(seed.encode() if isinstance(seed, str) else seed)
