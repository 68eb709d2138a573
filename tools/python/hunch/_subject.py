"""A subject: one thing in an image that a model can name."""

import ctypes
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from hunch import _c
from hunch._model import Model

MOST_SUBJECTS = 16

Region = tuple[int, int, int, int]
"""x, y, width and height, from the top left of the upright image."""


@dataclass(frozen=True)
class Maps:
    """Where each question's finding was seen. A grid lies over `area`: x, y, width and height."""

    grids: dict[str, list[list[float]]] = field(repr=False)
    """For each question's id, rows of values from 0 up to 1, which is the peak."""
    area: tuple[float, float, float, float]


@dataclass(frozen=True)
class Subject:
    """`visible` and `where` have each question's id, or are empty if the model sees no parts."""

    region: Region | None
    """Its box, or None if the model took the image as a whole."""
    outputs: list[float] = field(repr=False)
    visible: dict[str, float] = field(default_factory=dict, repr=False)
    """The chance that the question's part can be seen."""
    where: dict[str, tuple[float, float]] = field(default_factory=dict, repr=False)
    """Its x and y in the image. For a hidden part this is a guess."""
    patient: int = field(default=0, repr=False)
    """A hash of a DICOM file's Patient ID, which keeps two patients out of one case."""
    taken: str | None = field(default=None, repr=False)
    """When, by the camera's clock, such as "2026-03-14T09:26:53"."""
    place: tuple[float, float] | None = field(default=None, repr=False)
    """Where, in degrees north and east."""
    maps: Maps | None = field(default=None, repr=False, compare=False)
    """Only from Engine.find. A session keeps their peaks, as `where`."""


def read_region(region: Any) -> Region | None:
    return (region.x, region.y, region.width, region.height) if region.width else None


def read_maps(model: Model, found: Any) -> Maps:
    def row(index: int) -> list[float]:
        return list(found.values[index * found.columns : (index + 1) * found.columns])

    grids = {
        question.id: [row(place * found.rows + y) for y in range(found.rows)]
        for place, question in enumerate(model.questions)
    }
    return Maps(grids, (found.x, found.y, found.width, found.height))


def read_subject(model: Model, found: Any) -> Subject:
    pairs = [(q, found.sightings[i]) for i, q in enumerate(model.questions) if found.sightings]
    return Subject(
        read_region(found.region),
        found.outputs.values[: found.outputs.count],
        {question.id: sighting.visible for question, sighting in pairs},
        {question.id: (sighting.x, sighting.y) for question, sighting in pairs},
        found.patient,
        found.origin.time.decode() or None,
        (found.origin.latitude, found.origin.longitude) if found.origin.placed else None,
        read_maps(model, found.maps[0]) if found.maps else None,
    )


def c_subject(model: Model, given: Subject | Iterable[float]) -> Any:
    subject = given if isinstance(given, Subject) else Subject(None, list(given))
    count = len(subject.outputs)
    region = tuple(_c.size(part, "a region") for part in subject.region or (0, 0, 0, 0))
    result = _c.Subject(region, _c.Outputs((ctypes.c_float * count)(*subject.outputs), count))
    result.patient = subject.patient
    result.origin = (_c.string(subject.taken or ""), bool(subject.place), *(subject.place or ()))
    if subject.visible:
        each = [(subject.visible[q.id], *subject.where[q.id]) for q in model.questions]
        result.sightings = (_c.Sighting * len(each))(*each)
    return result
