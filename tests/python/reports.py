"""DICOM results, as other people's programs read them."""

import subprocess

import highdicom
from pydicom.sr.codedict import codes


def assert_valid(path):
    verdict = subprocess.run(["dciodvfy", path], capture_output=True, text=True, errors="replace")
    assert verdict.returncode == 0 and "Error" not in verdict.stderr, verdict.stderr
    assert {"ComprehensiveSR", "SCImage"} & set(verdict.stderr.split())


def find(item, name):
    return highdicom.sr.utils.find_content_items(item, name=name, recursive=True)


def read_groups(dataset):
    """For the device, and then for people: each finding's values."""
    report = highdicom.sr.ComprehensiveSR.from_dataset(dataset).content
    assert isinstance(report, highdicom.sr.MeasurementReport)
    found = {codes.DCM.Device.meaning: {}, codes.DCM.Person.meaning: {}}
    for group in report.get_image_measurement_groups():
        (observer,) = find(group[0], codes.DCM.ObserverType)
        numbers = group.get_measurements(name=codes.DCM.CertaintyOfFinding)
        words = [each.value.value for each in group.get_qualitative_evaluations()]
        words = [word for word in words if word != observer.value.value]
        names = [str(each.value) for each in find(group[0], codes.DCM.PersonObserverName)]
        found[observer.value.meaning][group.finding_type.value] = [
            *(n.value for n in numbers),
            *words,
            *names,
        ]
    return tuple(found.values())


def conclusion(dataset):
    """The decision, and the notice."""
    root = highdicom.sr.ComprehensiveSR.from_dataset(dataset).content[0]
    return find(root, codes.DCM.Conclusion)[0].value.value, find(root, codes.DCM.Comment)[0].value
