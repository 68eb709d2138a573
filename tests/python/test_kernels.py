"""Layers as networks use them, in every precision and on several CPUs, against ONNX Runtime.

Channel counts and image sizes are odd on purpose, to reach the remainders of every vector loop.
"""

import numpy as np
import oracle
import pytest
from tiny import Net

# The largest error as a share of the outputs' range, and the RMS error as a share of their RMS.
TOLERANCES = {"fp32": (1e-4, 1e-4), "fp16": (0.005, 0.01), "int8": (0.06, 0.05)}


def features(channels, height, width, seed=0):
    """A network, and a tensor of it with this many channels."""
    net = Net([1, 3, height, width], opset=20, seed=seed)
    return net, net.conv(net.input, 3, channels)


def conv(inputs, outputs, kernel, size=(9, 11), group=1, then=None, **attributes):
    kernel = (kernel, kernel) if isinstance(kernel, int) else kernel
    attributes.setdefault("pads", [side // 2 for side in kernel] * 2)

    def build():
        net, x = features(inputs, *size) if inputs > 3 else (Net([1, inputs, *size]), "input")
        taps = inputs // group * kernel[0] * kernel[1]
        weights = net.weights(outputs, inputs // group, *kernel, scale=taps**-0.5)
        x = net.Conv(x, weights, net.weights(outputs, scale=0.3), group=group, **attributes)
        return net, then(net, x) if then else x

    return build


def relu(net, x):
    return net.Relu(x)


def relu6(net, x):
    return net.Clip(x, 0.0, 6.0)


def silu(net, x):
    return net.Mul(x, net.Sigmoid(x))


def random_conv(seed):
    rng = np.random.default_rng(seed)
    group = int(rng.choice([1, 1, 2, 3]))
    inputs, outputs = (int(group * rng.integers(4, 70 // group)) for _ in range(2))
    kernel = tuple(rng.integers(1, 5, 2).tolist())
    return conv(
        inputs,
        outputs,
        kernel,
        size=rng.integers(7, 13, 2).tolist(),
        group=group,
        then=relu if seed % 2 else None,
        strides=rng.integers(1, 4, 2).tolist(),
        dilations=rng.integers(1, 3, 2).tolist(),
        pads=[int(rng.integers(0, side)) for side in kernel * 2],
    )


def pool(op, channels, kernel, size=(13, 10), **attributes):
    def build():
        net, x = features(channels, *size)
        return net, getattr(net, op)(x, kernel_shape=[kernel, kernel], **attributes)

    return build


def residual(channels, size, stride=1):
    def build():
        net, x = features(channels, *size)
        x = net.Relu(x)
        y = net.Relu(net.conv(x, channels, channels, strides=[stride] * 2))
        y = net.conv(y, channels, channels)
        skip = x if stride == 1 else net.conv(x, channels, channels, 1, strides=[stride] * 2)
        return net, net.Mul(net.Relu(net.Add(y, skip)), 0.5)

    return build


def inverted_residual():
    net, x = features(24, 9, 7)
    y = relu6(net, net.conv(x, 24, 144, 1))
    y = relu6(net, net.conv(y, 144, 144, group=144))
    return net, net.Add(x, net.Mul(net.conv(y, 144, 24, 1), 0.5))


def squeeze_and_excite():
    net, x = features(37, 7, 9)
    gate = net.Relu(net.conv(net.GlobalAveragePool(x), 37, 9, 1))
    return net, net.Mul(x, net.HardSigmoid(net.conv(gate, 9, 37, 1), alpha=1 / 6))


def inception():
    net, x = features(35, 9, 8)
    x = net.Relu(x)
    averaged = net.AveragePool(x, kernel_shape=[3, 3], pads=[1] * 4, count_include_pad=1)
    branches = [
        net.Relu(net.conv(x, 35, 17, 1)),
        net.Relu(net.conv(net.Relu(net.conv(x, 35, 12, 1)), 12, 33, 5)),
        net.Relu(net.conv(averaged, 35, 7, 1)),
        net.MaxPool(x, kernel_shape=[3, 3], pads=[1] * 4),
    ]
    return net, net.Concat(*branches, axis=1)


def dense_block():
    net, x = features(13, 7, 7)
    for channels in (13, 24):
        scale, variance = (np.abs(net.weights(channels, scale=0.2)) + 1 for _ in range(2))
        shift, mean = (net.weights(channels, scale=0.2) for _ in range(2))
        y = net.Relu(net.BatchNormalization(x, scale, shift, mean, variance))
        x = net.Concat(x, net.conv(y, channels, 11), axis=1)
    return net, x


def classifier():
    net, x = features(67, 3, 2)
    return net, net.dense(net.Flatten(net.GlobalAveragePool(net.Relu(x))), 67, 113)


def linear(net, x, inputs, outputs):
    product = net.MatMul(x, net.weights(inputs, outputs, scale=inputs**-0.5))
    return net.Add(product, net.weights(outputs, scale=0.1))


def transformer(rows, columns, heads, depth):
    """A block of a ViT, as PyTorch exports it."""
    width, tokens = heads * depth, rows * columns + 1

    def normalise(net, x):
        gain, bias = 1 + net.weights(width, scale=0.1), net.weights(width, scale=0.1)
        return net.LayerNormalization(x, gain, bias, epsilon=1e-6)

    def attend(net, x):
        qkv = net.Reshape(linear(net, x, width, 3 * width), [1, tokens, 3, heads, depth])
        parts = net.Split(net.Transpose(qkv, perm=[2, 0, 3, 1, 4]), outputs=3, num_outputs=3)
        q, k, v = (net.Squeeze(part, [0]) for part in parts)
        k = net.Transpose(k, perm=[0, 1, 3, 2])
        scores = net.MatMul(net.Mul(q, depth**-0.25), net.Mul(k, depth**-0.25))
        mixed = net.Transpose(net.MatMul(net.Softmax(scores), v), perm=[0, 2, 1, 3])
        return linear(net, net.Reshape(mixed, [1, tokens, width]), width, width)

    def build():
        net = Net([1, 3, 4 * rows, 4 * columns], opset=20)
        x = net.conv(net.input, 3, width, 4, strides=[4, 4], pads=[0] * 4)
        x = net.Transpose(net.Reshape(x, [1, width, -1]), perm=[0, 2, 1])
        x = net.Concat(net.weights(1, 1, width), x, axis=1)
        x = net.Add(x, net.weights(1, tokens, width, scale=0.2))
        x = net.Add(x, attend(net, normalise(net, x)))
        y = net.Gelu(linear(net, normalise(net, x), width, 4 * width))
        return net, normalise(net, net.Add(x, linear(net, y, 4 * width, width)))

    return build


# Those that stay in int8 from end to end, so that ONNX Runtime's quantiser can state every scale.
STATIC = {
    "stem 7x7": conv(3, 64, 7, size=(29, 31), strides=[2, 2], then=relu),
    "stem 3x3": conv(3, 32, 3, size=(31, 37), strides=[2, 2], pads=[0] * 4),
    "stem of one channel": conv(1, 21, 7, size=(23, 30), strides=[2, 2]),
    "1x1": conv(64, 128, 1, then=relu6),
    "1x1 odd": conv(37, 71, 1),
    "1x1 deep": conv(515, 19, 1, size=(3, 5)),
    "1x1 stride 2": conv(33, 47, 1, strides=[2, 2]),
    "3x3": conv(64, 64, 3, size=(14, 14), then=relu),
    "3x3 odd": conv(19, 35, 3, size=(15, 17)),
    "3x3 deep": conv(256, 160, 3, size=(7, 7)),
    "3x3 unpadded": conv(32, 48, 3, pads=[0] * 4),
    "3x3 stride 2": conv(48, 96, 3, size=(14, 15), strides=[2, 2]),
    "3x3 padded after": conv(16, 16, 3, size=(10, 10), strides=[2, 2], pads=[0, 0, 1, 1]),
    "3x3 dilated": conv(32, 32, 3, dilations=[2, 2], pads=[2] * 4),
    "3x3 on one row": conv(32, 32, 3, size=(1, 21)),
    "1x7": conv(40, 24, (1, 7)),
    "7x1": conv(40, 24, (7, 1)),
    "grouped": conv(64, 32, 3, group=4),
    "depthwise": conv(96, 96, 3, group=96, then=relu6),
    "depthwise odd": conv(67, 67, 3, group=67, strides=[2, 2]),
    "depthwise 5x5": conv(40, 40, 5, group=40),
    "depthwise 5x5 stride 2": conv(72, 72, 5, group=72, strides=[2, 2]),
    "depthwise 7x7": conv(17, 17, 7, group=17),
    "depthwise dilated": conv(24, 24, 3, group=24, dilations=[2, 2]),
    "depthwise doubling": conv(9, 18, 3, group=9),
    **{f"random {seed}": random_conv(seed) for seed in range(8)},
    "max pool": pool("MaxPool", 64, 3, strides=[2, 2], pads=[1] * 4),
    "max pool odd": pool("MaxPool", 21, 3, strides=[2, 2], ceil_mode=1),
    "residual": residual(64, (7, 9)),
    "residual odd": residual(21, (11, 6)),
    "residual stride 2": residual(32, (10, 13), stride=2),
    "inverted residual": inverted_residual,
}
LAYERS = {
    **STATIC,
    "average pool": pool("AveragePool", 33, 2, strides=[2, 2]),
    "average pool of pixels alone": pool("AveragePool", 19, 3, pads=[1] * 4),
    "silu": conv(16, 35, 1, then=silu),
    "hardswish": conv(16, 35, 1, then=lambda net, x: net.HardSwish(x)),
    "gelu": conv(16, 35, 1, then=lambda net, x: net.Gelu(x)),
    "tanh": conv(16, 35, 1, then=lambda net, x: net.Tanh(net.Mul(x, 0.5))),
    "leaky relu": conv(16, 35, 1, then=lambda net, x: net.LeakyRelu(x, alpha=0.2)),
    "pad": conv(5, 7, 1, then=lambda net, x: net.Pad(net.Relu(x), [0, 1, 2, 0, 0, 2, 1, 3])),
    "slice": conv(5, 23, 1, then=lambda net, x: net.Slice(x, [3, 1], [20, -2], [1, 3])),
    "squeeze and excite": squeeze_and_excite,
    "inception": inception,
    "dense block": dense_block,
    "classifier": classifier,
    "transformer": transformer(6, 6, heads=2, depth=64),
    "transformer odd": transformer(3, 5, heads=3, depth=11),
    "transformer long": transformer(16, 16, heads=1, depth=32),
}


def make_trial(hunch, folder, name):
    net, output = LAYERS[name]()
    return oracle.Trial(hunch, folder, net.model(output), net.shape)


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def check_layer(trial, cpu, precision):
    trial.convert(precision)
    outputs = oracle.logits(trial.predict(cpu, threads=2))
    largest, typical = TOLERANCES[precision]
    if precision == "fp16" and cpu and "fp16" in cpu.features:
        largest = typical  # It also sums in fp16, which the converter lets be out by that much.
    difference = rms(outputs - trial.expected) / rms(trial.expected)
    assert trial.error(outputs) < largest, precision
    assert difference < typical, precision
    assert difference > typical / 200 or precision == "fp32", "it was left in fp32"
    if not cpu:
        assert np.array_equal(oracle.logits(trial.predict(threads=1)), outputs)
        trial.hunch("selftest", trial.model)


@oracle.on_usual_cpus
@pytest.mark.parametrize("name", LAYERS)
def test_a_layer_agrees_with_onnx_runtime(hunch, tmp_path, cpu, name):
    trial = make_trial(hunch, tmp_path, name)
    # Emulation is slow, so it gets only the narrowest float in which that processor computes.
    floats = ["fp16" if "fp16" in cpu.features else "fp32"] if cpu else ["fp32", "fp16"]
    for precision in (*floats, "int8"):
        check_layer(trial, cpu, precision)


@oracle.on_usual_cpus
@pytest.mark.parametrize("name", STATIC)
def test_with_stated_scales_int8_rounds_as_onnx_runtime_does(hunch, tmp_path, cpu, name):
    trial = make_trial(hunch, tmp_path, name)
    trial.quantise(per_channel=True)
    assert trial.convert("int8")["float_layers"] == []
    # A sum that falls on a tie may round either way, and that spreads through later layers.
    step = np.diff(np.unique(trial.expected)).min()
    steps = np.abs(oracle.logits(trial.predict(cpu)) - trial.expected) / step
    assert steps.max() < 3.5
    assert np.mean(steps > 0.5) < 0.05


@pytest.mark.parametrize("name", STATIC)
def test_static_int8_has_the_same_bits_without_hunch_s_kernels(hunch, tmp_path, name):
    trial = make_trial(hunch, tmp_path, name)
    trial.quantise(per_channel=True)
    trial.convert("int8")
    words = ("predict", trial.model, *trial.images)
    assert hunch.json_lines(*words) == hunch.json_lines(*words, env={"HUNCH_KERNELS": "xnnpack"})
