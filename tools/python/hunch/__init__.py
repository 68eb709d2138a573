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
from hunch._export import export
from hunch._image import Detector, Engine, Image, preview
from hunch._model import Model, Option, Policy, Question, Threshold
from hunch._session import UNFAMILIAR, Choice, Flip, Prediction, Session, Step, read_records

__all__ = [
    "UNFAMILIAR",
    "Choice",
    "Detector",
    "Engine",
    "Error",
    "Flip",
    "Image",
    "Model",
    "Option",
    "Policy",
    "Prediction",
    "Question",
    "Session",
    "Status",
    "Step",
    "Threshold",
    "export",
    "preview",
    "read_records",
    "version",
]


def version() -> str:
    """The version of the C library."""
    return str(_c.call("version").decode())
