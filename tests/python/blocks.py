"""A model with a finder, made by hand, so that its right answers can be read off a picture.

Its pictures are black, with blocks on a grid of 8 by 8. The finder boxes any bright block, and the
backbone refuses blue ones. A block is green or white, and may have a red spot: its eye.
"""

import numpy as np
import tiny
from PIL import Image, ImageDraw

CELL = (60, 40)
GREEN, WHITE, BLUE, RED = (0, 255, 0), (255, 255, 255), (0, 0, 255), (255, 0, 0)
LABELS = ["frog", "swan", "rock"]
QUESTIONS = [
    {"id": "body", "kind": "any", "options": ["green", "grey"]},
    {"id": "eye", "kind": "yes_no"},
]
SIDE = 24  # of the backbone's input


def box(column, row):
    return [column * CELL[0], row * CELL[1], *CELL]


def picture(*blocks, eyes=()):
    """Each block is (column, row, colour), and each eye an (x, y)."""
    image = Image.new("RGB", (8 * CELL[0], 8 * CELL[1]))
    draw = ImageDraw.Draw(image)
    for column, row, colour in blocks:
        x, y, width, height = box(column, row)
        draw.rectangle((x, y, x + width - 1, y + height - 1), colour)
    for x, y in eyes:
        draw.rectangle((x - 4, y - 4, x + 3, y + 3), RED)
    return image


def mix(net, x, rows, bias):
    return net.Conv(x, np.float32(rows)[:, :, None, None], np.float32(bias))


def write_finder(path):
    net = tiny.Net([1, 3, 64, 64])
    cells = net.AveragePool(net.input, kernel_shape=[8, 8], strides=[8, 8])
    rows = mix(net, cells, [[8, 10, 9]] + [[0, 0, 0]] * 4, [-4, 0, 0, 0, 0])
    rows = net.Transpose(net.Reshape(rows, np.int64([1, 5, 64])), perm=[0, 2, 1])
    edges = [[0, x / 8, y / 8, (x + 1) / 8, (y + 1) / 8] for y in range(8) for x in range(8)]
    net.save(path, net.Add(rows, np.float32(edges)))


def write_backbone(path, checked=True):
    """Gives the names of its tensors, as a manifest's keys."""
    net = tiny.Net([1, 3, SIDE, SIDE])
    means = net.GlobalAveragePool(net.input)
    redness = net.Reshape(mix(net, net.input, [[20, -20, -20]], [0]), np.int64([1, -1]))
    eye = net.Sub(net.ReduceMax(redness, axes=[1]), np.float32(10))
    body = net.Flatten(mix(net, means, [[-20, 10, 0], [20, 0, 0]], [-2, -5]))
    steps = (np.arange(SIDE) + 0.5) / SIDE
    places = np.float32([[x, y] for y in steps for x in steps])
    at = net.ReduceSum(
        net.Mul(net.Unsqueeze(net.Softmax(redness, axis=1), np.int64([2])), places),
        np.int64([1]),
        keepdims=0,
    )
    extras = {
        "visible_tensor": net.Concat(np.float32([[9]]), eye, axis=1),
        "where_tensor": net.Concat(np.float32([[0.5, 0.5]]), at, axis=1),
        "subject_tensor": net.Flatten(mix(net, means, [[0, 20, -10]], [0.1])),
    }
    if not checked:
        del extras["subject_tensor"]
    net.save(path, net.Concat(body, eye, axis=1), *extras.values())
    return extras


# For each concept, what its logit, a "no" and a "yes" add to each label.
HEAD = np.float32(
    [
        [[1, 0, 0], [-3, 0, 1], [3, 0, -1]],
        [[0, 1, 0], [0, -3, 2], [0, 4, -2]],
        [[0.01, 0, 0], [0, 0, 9], [1, 1, -9]],
    ]
)


def write_model(folder, checked=True, **fields):
    write_finder(folder / "finder.onnx")
    tiny.write_head(folder / "head.onnx", [(HEAD.reshape(9, 3).T, np.zeros(3))])
    defaults = {
        "backbone": "backbone.onnx",
        "head_input": "logits_and_answers",
        "image": {"resize": [SIDE, SIDE]},
        "finder": {"network": "finder.onnx", "finds": "creature", "image": {"filter": "box"}},
        "labels": LABELS,
        "questions": QUESTIONS,
    }
    extras = write_backbone(folder / "backbone.onnx", checked)
    return tiny.write_manifest(folder, **{**defaults, **extras, **fields})
