"""DICOM files made on the spot, and how pydicom says that they should look."""

import io

import numpy as np
import pydicom
from pydicom import uid
from pydicom.pixels import apply_modality_lut, apply_voi


def item(**attributes):
    dataset = pydicom.Dataset()
    dataset.update({key: value for key, value in attributes.items() if value is not None})
    return dataset


def lut(entries, first, bits, vr="US", packed=False):
    table = item()
    table.add_new("LUTDescriptor", vr, [len(entries) % 65536, first, bits])
    table.add_new("LUTData", "OW", np.asarray(entries, "u1" if packed else "<u2").tobytes())
    return [table]


def stored_values(bits, signed=False, shape=(30, 40)):
    low = -(1 << bits - 1) if signed else 0
    kind = f"{'i' if signed else 'u'}{1 if bits <= 8 else 2}"
    return np.random.default_rng(bits).integers(low, low + (1 << bits), shape).astype(kind)


def torso():
    """The 12 bits of a drawn chest: two dark lungs, a bright heart and belly, and some grain."""
    y, x = np.mgrid[0:1:260j, 0:1:240j]

    def blob(left, top, width, height):
        return np.exp(-((((x - left) / width) ** 2 + ((y - top) / height) ** 2) ** 2))

    lungs = blob(0.31, 0.4, 0.14, 0.28) + blob(0.7, 0.4, 0.13, 0.26)
    body = blob(0.5, 0.65, 0.47, 0.75) * (0.5 + 0.35 * y) + 0.12 * blob(0.58, 0.58, 0.13, 0.12)
    grain = np.random.default_rng(0).normal(0, 0.01, x.shape)
    return np.uint16(np.clip(body - 0.33 * lungs + grain, 0, 1) * 4095)


def radiograph(bits=14, signed=False, values=None, **attributes):
    """A DX image of noise. An attribute that is None is left out."""
    values = stored_values(bits, signed) if values is None else values
    usual = {
        "SOPClassUID": uid.DigitalXRayImageStorageForPresentation,
        "SOPInstanceUID": "2.25.1",
        "Modality": "DX",
        "BodyPartExamined": "CHEST",
        "PresentationIntentType": "FOR PRESENTATION",
        "PhotometricInterpretation": "MONOCHROME2",
        "SamplesPerPixel": 1,
        "Rows": values.shape[0],
        "Columns": values.shape[1],
        "BitsAllocated": 8 * values.itemsize,
        "BitsStored": bits,
        "HighBit": bits - 1,
        "PixelRepresentation": int(signed),
        "PixelData": values.tobytes(),
    }
    dataset = item(**{**usual, **attributes})
    dataset.file_meta = pydicom.FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    return dataset


def save(dataset, syntax=uid.ExplicitVRLittleEndian, header=True):
    dataset = pydicom.Dataset(dataset)
    dataset.file_meta = pydicom.FileMetaDataset()
    if header:
        dataset.file_meta.TransferSyntaxUID = syntax
    file = io.BytesIO()
    encoding = {"implicit_vr": syntax.is_implicit_VR, "little_endian": syntax.is_little_endian}
    pydicom.dcmwrite(file, dataset, enforce_file_format=header, **encoding)
    return file.getvalue()


def brightness(dataset):
    """From 0 to 1, before any inversion."""
    values = apply_modality_lut(dataset.pixel_array, dataset).astype(float)
    if "VOILUTSequence" in dataset:
        bits = dataset.VOILUTSequence[0].LUTDescriptor[2]
        return apply_voi(values.astype(int), dataset) / ((1 << bits) - 1)
    if "WindowCenter" not in dataset and dataset.BitsStored <= 8:
        return (values + 128 * dataset.PixelRepresentation) / ((1 << dataset.BitsStored) - 1)
    if "WindowCenter" not in dataset:
        return (values - values.min()) / np.ptp(values)
    with np.errstate(over="ignore"):
        black, white = pydicom.pixels.apply_windowing(np.array([-1e9, 1e9]), dataset)
    return (pydicom.pixels.apply_windowing(values, dataset) - black) / (white - black)


def assert_shows(picture, expected, levels=0.51):
    assert picture.mode == ("L" if expected.ndim == 2 else "RGB")
    assert np.abs(np.asarray(picture) - 255 * expected).max() <= levels
