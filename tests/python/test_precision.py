"""Networks that a plain conversion to int8 or fp16 would ruin."""

import numpy as np
import oracle
import pytest
from PIL import Image
from tiny import Net


def pointwise(net, x, weights, bias=None):
    return net.Conv(x, np.float32(weights)[..., None, None], bias)


def overflowing(net):
    """A tensor past fp16's largest number, which the next layer brings back."""
    x = pointwise(net, net.input, net.weights(8, 3, scale=1e5))
    return pointwise(net, net.Relu(x), net.weights(8, 8, scale=3e-6)), ["Conv0", "Conv2"]


def stalling(net):
    """A long sum of like terms, which in fp16 stops growing at about half of its value."""
    x = net.Relu(pointwise(net, net.input, np.full((512, 3), 0.02), np.ones(512, np.float32)))
    return net.Conv(x, np.full((4, 512, 3, 3), 2**-10, np.float32)), ["Conv2"]


@oracle.on_usual_cpus
@pytest.mark.parametrize("hazard", [overflowing, stalling])
def test_fp16_leaves_an_unsafe_layer_in_fp32(hunch, tmp_path, cpu, hazard):
    net = Net([1, 3, 5, 5])
    x, unsafe = hazard(net)
    x = net.conv(net.Tanh(net.Mul(x, 0.2)), 8 if hazard is overflowing else 4, 6, 1)
    trial = oracle.Trial(hunch, tmp_path, net.model(x), net.shape)
    assert trial.convert("fp16")["float_layers"][: len(unsafe)] == unsafe
    assert trial.error(oracle.logits(trial.predict(cpu))) < 0.01


@oracle.on_usual_cpus
def test_fp16_leaves_a_sensitive_layer_in_fp32(hunch, tmp_path, cpu):
    """The last layer's sums are nearly right, but what varies is a small part of them."""
    net = Net([1, 3, 12, 12])
    x = net.Relu(net.conv(net.Relu(net.conv(net.input, 3, 48)), 48, 48))
    x = pointwise(net, x, net.weights(4, 48, scale=0.1), np.full(4, 32, np.float32))
    x = net.Sub(net.Abs(x), np.full((12, 12), 32, np.float32))
    trial = oracle.Trial(hunch, tmp_path, net.model(x), net.shape, images=20)
    assert trial.convert("fp16")["float_layers"] == ["Conv4"]
    assert trial.error(oracle.logits(trial.predict(cpu))) < 0.005


def test_int8_leaves_a_sensitive_tensor_in_float(hunch, tmp_path):
    """In the third layer's result, what varies is a small part of the range."""
    net = Net([1, 3, 12, 12])
    x = net.Relu(net.conv(net.Relu(net.conv(net.input, 3, 48)), 48, 48))
    x = pointwise(net, x, net.weights(4, 48, scale=0.1), np.full(4, 200, np.float32))
    x = net.Sub(net.Abs(x), np.full((12, 12), 200, np.float32))
    trial = oracle.Trial(hunch, tmp_path, net.model(x), net.shape, images=20)
    assert trial.convert("int8")["agreement"]["error"] < 0.06
    layers = [node["type"] for node in oracle.read_graph(trial.model) if node["op"] == "conv"]
    assert layers == ["int8", "int8", "fp32"]


def test_int8_keeps_channels_of_very_different_sizes(hunch, tmp_path):
    """As batch norm leaves them around a depthwise layer."""
    net = Net([1, 3, 12, 12])
    sizes = np.logspace(-1, 1, 16)
    x = net.Relu(pointwise(net, net.input, net.weights(16, 3) * sizes[:, None]))
    x = net.Relu(net.Conv(x, net.weights(16, 1, 3, 3, scale=0.3), group=16))
    x = pointwise(net, x, net.weights(4, 16, scale=0.2) / sizes)
    trial = oracle.Trial(hunch, tmp_path, net.model(x), net.shape, images=20)
    report = trial.convert("int8")
    assert report["float_layers"] == []
    assert report["agreement"]["error"] < 0.06


@oracle.on_usual_cpus
@pytest.mark.parametrize("hard", [False, True])
def test_int8_keeps_narrow_channels_around_a_swish(hunch, tmp_path, cpu, hard):
    """As in EfficientNet. The narrow ones lie where the result is just below zero."""
    net = Net([1, 3, 12, 12])
    sizes = np.logspace(-1, 1, 21)
    x = pointwise(net, net.input, net.weights(21, 3) * sizes[:, None], np.full(21, -0.5, "f"))
    x = net.HardSwish(x) if hard else silu(net, x)
    x = net.Conv(
        x, np.float32(net.weights(21, 1, 3, 3, scale=0.1) / sizes[:, None, None, None]), group=21
    )
    trial = oracle.Trial(hunch, tmp_path, net.model(net.conv(x, 21, 4, 1)), net.shape, images=125)
    report = trial.convert("int8")
    assert report["float_layers"] == []
    assert report["agreement"]["error"] < 0.04
    assert trial.error(oracle.logits(trial.predict(cpu))) < 0.03


def silu(net, x):
    return net.Mul(x, net.Sigmoid(x))


def clamped_below_zero(net):
    """Channels sit on the lower bound, so they must not be stretched."""
    return net.Clip(net.conv(silu(net, net.conv(net.input, 3, 8)), 8, 8), -0.2, 20.0)


def dead_channels(net):
    """They give exactly nothing, so the large weights that batch norm puts on them do no harm."""
    dead = np.arange(8) < 4
    x = silu(net, pointwise(net, net.input, net.weights(8, 3), np.float32(-50 * dead)))
    return net.Conv(x, np.float32(np.where(dead, 300, 1)).reshape(8, 1, 1, 1), group=8)


def read_twice(net):
    x = net.conv(net.input, 3, 8)
    return net.Add(x, silu(net, x))


@pytest.mark.parametrize("layers", [clamped_below_zero, dead_channels, read_twice])
def test_scaling_around_a_swish_changes_no_other_result(hunch, tmp_path, layers):
    net = Net([1, 3, 12, 12])
    output = net.Mul(net.conv(layers(net), 8, 4, 1), 0.5)
    trial = oracle.Trial(hunch, tmp_path, net.model(output), net.shape, images=125)
    assert trial.convert("int8")["agreement"]["error"] < 0.04


def test_a_few_images_are_not_trusted_to_show_each_channels_range(hunch, tmp_path):
    """The second channel is green less blue, which differ little in the four images."""
    net = Net([1, 3, 6, 6])
    x = net.Relu(pointwise(net, net.input, [[1, 0, 0], [0, 0.5, -0.5]]))
    trial = oracle.Trial(hunch, tmp_path, net.model(pointwise(net, x, [[1, 0], [0, 1]])), net.shape)
    trial.photos = tmp_path / "few"
    trial.photos.mkdir()
    for i, pixels in enumerate(np.random.default_rng(0).integers(0, 256, (4, 6, 6, 3), np.uint8)):
        pixels[..., 2] = np.maximum(pixels[..., 1], 70) - 70
        pixels[0, :2] = [[255, 0, 0], [0, 0, 0]]
        Image.fromarray(pixels).save(trial.photos / f"{i}.png")
    trial.convert("int8")
    assert trial.error(oracle.logits(trial.predict())) < 0.02


def test_poor_agreement_gets_a_warning(hunch, tmp_path):
    """The graph's own scale is too coarse."""
    net = Net([1, 3, 6, 6])
    x = net.rounded(net.conv(net.rounded(net.input, 0.02), 3, 4), 3.0)
    trial = oracle.Trial(hunch, tmp_path, net.model(x), net.shape, images=10)
    assert "warning: this model agrees poorly with fp32" in hunch(*trial.arguments("int8")).stderr
    assert hunch(*trial.arguments("fp16")).stderr == ""


def test_a_sum_of_very_many_large_products_does_not_overflow(hunch, tmp_path):
    net = Net([1, 3, 160, 160])
    x = net.Flatten(net.Add(net.Mul(net.Abs(net.input), 0.01), 1.0))  # All near the top of int8.
    weights = np.full((3 * 160 * 160, 2), (4e-5, -4e-5), np.float32)
    trial = oracle.Trial(hunch, tmp_path, net.model(net.MatMul(net.Mul(x, x), weights)), net.shape)
    trial.convert("int8")
    assert oracle.logits(trial.predict()) == pytest.approx(trial.expected, rel=0.02)
