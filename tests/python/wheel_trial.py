"""With Hunch's wheel alone: converts, tunes and answers, in a folder from ward.write_trial."""

import json
import subprocess
import sys
from pathlib import Path

import hunch

model = hunch.convert("model.yaml", "ward.hunch", calibrate="cases.csv").model
tuned = hunch.tune(model, "cases.csv", "tuned.yaml", policy={"budget": 1})
assert hunch.evaluate(model, "cases.csv", tuned)["coop"].values[-1] == 1

session = hunch.Session(model, hunch.Policy(model, tuned))
session.start(hunch.Engine(model).run("1.dcm"))
session.answer(session.next().question, True)
assert session.prediction.label == "abnormal"

commands = Path(sys.executable).parent
ask = [commands / "hunch", "ask", "ward.hunch", "1.dcm", "--json", "--dicom=results"]
lines = subprocess.check_output(ask, input=b'{"answer": true}\n' * 2).splitlines()
assert json.loads(lines[-1])["decision"] == "positive" and len(list(Path("results").iterdir())) == 2
subprocess.run([commands / "hunch-ui", "--help"], check=True, stdout=subprocess.DEVNULL)
print("The wheel converts, tunes and answers.")
