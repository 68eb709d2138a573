"""A small model of films, whose findings are plain to see: a bright mass, and dark air."""

import numpy as np
import pydicom
import tiny
from radiographs import radiograph, save

FINDINGS = ["mass", "air", "fluid"]
NOTICE = "Only for tests: café."
KINDS = ("report", "map")
HEIGHT, WIDTH = 160, 240
POLICY = """
budget: 2
threshold: 0.5
stages: {cuts: [[0.5, 0.5], [0.5, 0.5], [0.5, 0.5], [0.5, 0.5]]}
critical: [air]
findings: {mass: [0.1, 0.6], air: [0.1, 0.6], fluid: [0.01, 0.9]}
policy: greedy
greedy: {order: [fluid, mass, air]}
"""


def write_model(folder, **fields):
    """A picture that is dark on the whole is not of its kind."""
    net = tiny.Net(["batch", 1, 64, 64])
    cells = net.AveragePool(net.input, kernel_shape=[8, 8], strides=[8, 8])
    weights = np.reshape([4.0, -4, 0], (3, 1, 1, 1))
    maps = net.Relu(net.Conv(cells, weights, np.array([-2.6, 1.4, 0.1])))
    concepts = net.Sub(net.Mul(net.Flatten(net.GlobalMaxPool(maps)), 5.0), 3.0)
    subject = net.Sub(net.Flatten(net.GlobalAveragePool(cells)), 0.3)
    net.save(folder / "backbone.onnx", concepts, maps, subject)
    tiny.write_head(folder / "head.onnx", [(np.array([[6, 1, 6]]), np.array([-3]))])
    (folder / "own.yaml").write_text(POLICY)
    usual = {
        "name": "ward",
        "notice": NOTICE,
        "backbone": "backbone.onnx",
        "maps_tensor": maps,
        "subject_tensor": subject,
        "image": {"resize": [64, 64], "mean": 0, "std": 1},
        "view": "PA",
        "labels": ["normal", "abnormal"],
        "questions": [{"id": name, "kind": "yes_no"} for name in FINDINGS],
        "policy": "own.yaml",
    }
    return tiny.write_manifest(folder, **usual | fields)


def values(seed=0, mass=None, air=None, dim=1):
    """12 bits. `mass` and `air` are the column and row of a cell in a grid of 8 by 8."""
    grain = np.random.default_rng(seed).normal(0, 0.005, (HEIGHT, WIDTH))
    picture = np.linspace(0.42, 0.58, WIDTH) + grain
    for cell, level in ((mass, 1), (air, 0)):
        if cell:
            picture[cell[1] * 20 :, cell[0] * 30 :][:20, :30] = level
    return np.uint16(picture * dim * 4095)


def film(study=1, number=1, pixels=None, **attributes):
    """The bytes of one image of a study. The patient is made up."""
    usual = {
        "SpecificCharacterSet": "ISO_IR 100",
        "PatientName": f"Tëst^Patient {study}",
        "PatientID": f"MRN-{study}",
        "PatientBirthDate": "19500203",
        "PatientSex": "F",
        "AccessionNumber": f"ACC-{study}",
        "StudyDate": "20260314",
        "StudyTime": "092653",
        "StudyID": "7",
        "StudyInstanceUID": f"2.25.1{study:05}",
        "SeriesInstanceUID": f"2.25.2{study:05}{number}",
        "SOPInstanceUID": f"2.25.3{study:05}{number}",
        "ViewPosition": "PA",
        "WindowCenter": 2048,
        "WindowWidth": 4096,
    }
    pixels = values(100 * study + number) if pixels is None else pixels
    return save(radiograph(12, values=pixels, **usual | attributes))


def results_in(folder):
    """The reports, and the pictures."""
    return [list(map(pydicom.dcmread, sorted(folder.glob(f"hunch-{k}-*.dcm")))) for k in KINDS]


def write_trial(folder):
    """The model's sources, and a table of films of which every second has a mass."""
    write_model(folder)
    rows = ["image,label,mass,air,fluid"]
    for i in range(12):
        (folder / f"{i}.dcm").write_bytes(film(i, pixels=values(i, (2, i % 8) if i % 2 else None)))
        rows.append(f"{i}.dcm,{'ab' * (i % 2)}normal,{i % 2},0,0")
    (folder / "cases.csv").write_text("\n".join(rows))
