"""Hunch: concept bottleneck models on edge CPUs.

model = hunch.Model("birds")
engine, session = hunch.Engine(model), hunch.Session(model)

session.start(engine.run("crow.jpg"))
while choice := session.next():
    session.answer(choice.question, ask_someone(choice.question))
print(session.prediction.label)
"""

from hunch import _c
from hunch._c import Error, Status
from hunch._cases import Cases
from hunch._commands import Conversion, Tuning, convert, evaluate, pack, tune
from hunch._curves import Curve, Curves
from hunch._export import export
from hunch._from_torch import from_torch
from hunch._head import Head
from hunch._image import Detector, Engine, Image, preview
from hunch._model import Model, Names, Option, Policy, Question, Threshold
from hunch._session import UNFAMILIAR, Choice, Flip, Prediction, Session, Step, read_records
from hunch._subject import Maps, Subject
from hunch._teach import Taught, teach

__all__ = [
    "UNFAMILIAR",
    "Cases",
    "Choice",
    "Conversion",
    "Curve",
    "Curves",
    "Detector",
    "Engine",
    "Error",
    "Flip",
    "Head",
    "Image",
    "Maps",
    "Model",
    "Names",
    "Option",
    "Policy",
    "Prediction",
    "Question",
    "Session",
    "Status",
    "Step",
    "Subject",
    "Taught",
    "Threshold",
    "Tuning",
    "convert",
    "evaluate",
    "export",
    "from_torch",
    "pack",
    "preview",
    "read_records",
    "teach",
    "tune",
    "version",
]


def version() -> str:
    """The version of the C library."""
    return str(_c.call("version").decode())
