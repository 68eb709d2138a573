"""The usual Python script for running a model on a photo, which startup.py times.

    python startup_baseline.py MODEL.onnx PHOTO

It prints the concept outputs, and then waits for its input to end, as `hunch ask` does.
"""

import sys

import numpy as np
import onnxruntime
from PIL import Image

session = onnxruntime.InferenceSession(sys.argv[1], providers=["CPUExecutionProvider"])
image = Image.open(sys.argv[2]).convert("RGB")
width, height = (256 * side // min(image.size) for side in image.size)
left, top = round((width - 224) / 2), round((height - 224) / 2)
image = image.resize((width, height), Image.Resampling.BILINEAR)
pixels = np.asarray(image.crop((left, top, left + 224, top + 224)))
tensor = (pixels / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
(outputs,) = session.run(None, {"image": tensor[None].astype(np.float32)})
print(outputs[0].tolist(), flush=True)
sys.stdin.read()
