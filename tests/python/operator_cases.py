"""Small networks that between them use every ONNX operator that `convert` takes.

A case is a function of `n`, a network, and `x`, a tensor of it that is [1, n.c, n.h, n.w].
"""

import re

import numpy as np
from cpus import ROOT
from onnx import TensorProto, helper, numpy_helper
from tiny import Net

TABLE = set(re.findall(r'^ +[A-Z]*[({]"(\w+)"', (ROOT / "quant/onnx/table.c").read_text(), re.M))
FAR = 2**63 - 1  # How exporters write "to the end".


def other(n):
    return n.conv(n.input, 3, n.c)


def positive(n, x):
    return n.Add(n.Abs(x), 1.0)


def tokens(n, x):
    """[1, h * w, c]"""
    return n.Transpose(n.Reshape(x, [1, n.c, -1]), perm=[0, 2, 1])


def halved(n, x):
    """Keeps logits in range."""
    return n.Mul(x, 0.5)


def gated(n, x, probabilities):
    """A backbone may not end in probabilities."""
    return n.Mul(x, probabilities)


def plus(n, x, constant):
    """Adds a constant of any type and shape, which the converter must work out, to one pixel."""
    flat = n.Reshape(n.Cast(constant, to=TensorProto.FLOAT), [-1])
    return n.Add(n.Slice(n.Reshape(x, [-1]), [0], [1]), n.Mul(flat, 0.1))


def folded(function):
    """A case for a function of two arrays of whole numbers, neither with a zero in it."""

    def case(n, x):
        a, b = (n.rng.choice([-7, -3, -2, 2, 3, 5], shape) for shape in ((n.h, n.w), n.w))
        return plus(n, x, function(n, a, b))

    return case


def window(op, **fixed):
    def case(n, x):
        kernel = n.rng.integers(2, 5, 2).tolist()
        attributes = {"strides": n.rng.integers(1, 3, 2).tolist(), **fixed}
        if "auto_pad" not in fixed:
            attributes["pads"] = [int(n.rng.integers(0, side // 2 + 1)) for side in kernel * 2]
        if op == "Conv":
            return n.Conv(x, n.weights(5, n.c, *kernel, scale=0.1), **attributes)
        return getattr(n, op)(x, kernel_shape=kernel, **attributes)

    return case


def resize(by_size=True, **attributes):
    def case(n, x):
        sizes = (None, [1, n.c, n.w + 3, 4]) if by_size else ([1, 1, 1.7, 0.6],)
        return n.Resize(x, None, *sizes, **attributes)

    return case


def branch(n, x):
    """How `squeeze` is exported where a length is not known."""

    def body(op):
        result = helper.make_tensor_value_info(op, TensorProto.FLOAT, None)
        return helper.make_graph([helper.make_node(op, [x], [op])], op, [], [result])

    length = n.Gather(n.Shape(x), 3)
    even = n.Equal(n.Mod(length, 2), 0)
    return n.If(even, then_branch=body("Relu"), else_branch=body("Neg"))


def attention(n, x, **attributes):
    return n.Attention(x, other(n), other(n), **attributes)


def guarded_softmax(n, x, mask=None):
    weights = n.Softmax(x if mask is None else n.Add(x, mask))
    return gated(n, x, n.Where(n.IsNaN(weights), 0.0, weights))


def spelled_layer_norm(n, x):
    x = tokens(n, x)
    d = n.Sub(x, n.ReduceMean(x, [-1]))
    return n.Div(d, n.Sqrt(n.Add(n.ReduceMean(n.Pow(d, 2.0), [-1]), 1e-5)))


def requantised(n, x, zero, between=str):
    """With the cast that PyTorch puts between the two."""
    kind = TensorProto.INT8 if isinstance(zero, np.int8) else TensorProto.UINT8
    return n.DequantizeLinear(n.Cast(between(n.QuantizeLinear(x, 0.01, zero)), to=kind), 0.01, zero)


def quantised_weights(n, x):
    scales, zeros = np.abs(n.weights(n.c, scale=0.02)) + 0.01, np.zeros(n.c, np.int8)
    steps = n.QuantizeLinear(n.weights(n.c, 1, 1), scales, zeros, axis=0)
    return n.Add(x, n.DequantizeLinear(steps, scales, zeros, axis=0))


def hidden(n):
    return np.where(np.arange(n.w) % 3 == 1, -np.inf, 0)


def exactly(function):
    """A case for integers that a float would round. The result's last digits count."""
    wide = np.array([2**24 + 1, 2**40 + 3, -(2**53) - 5, 2**62 + 7])
    return lambda n, x: plus(n, x, n.Mod(function(n, wide), 89))


def applied(*ops):
    return lambda n, a, b: n.Sum(*(getattr(n, op)(a / 8 + (op == "Acosh") * 2) for op in ops))


def filled(value):
    return numpy_helper.from_array(np.array([value]))


CASES = {
    # Windows
    "Conv": window("Conv"),
    "Conv same upper": window("Conv", auto_pad="SAME_UPPER"),
    "Conv same lower": window("Conv", auto_pad="SAME_LOWER"),
    "Conv valid": window("Conv", auto_pad="VALID"),
    "Conv after Pad": lambda n, x: n.conv(n.Pad(x, [0, 0, 1, 2, 0, 0, 3, 0]), n.c, 4),
    "Conv after scaling": lambda n, x: n.conv(n.Add(n.Relu(x), n.weights(n.c, 1, 1)), n.c, 4, 1),
    "Conv padded after scaling": lambda n, x: n.conv(n.Sub(1.0, n.Relu(x)), n.c, 4),
    "MaxPool": window("MaxPool"),
    "MaxPool ceil": window("MaxPool", ceil_mode=1),
    "MaxPool same": window("MaxPool", auto_pad="SAME_UPPER"),
    "AveragePool": window("AveragePool"),
    "AveragePool with padding": window("AveragePool", count_include_pad=1),
    "AveragePool ceil": window("AveragePool", ceil_mode=1),
    "AveragePool ceil with padding": window("AveragePool", ceil_mode=1, count_include_pad=1),
    "AveragePool dilated": lambda n, x: n.AveragePool(x, kernel_shape=[2, 3], dilations=[3, 2]),
    "AveragePool of all": lambda n, x: n.AveragePool(x, kernel_shape=[n.h, n.w]),
    "GlobalAveragePool": lambda n, x: n.GlobalAveragePool(x),
    "GlobalMaxPool": lambda n, x: n.GlobalMaxPool(x),
    # Products
    "Gemm": lambda n, x: n.dense(n.Flatten(x), n.c * n.h * n.w, 7),
    "Gemm in full": lambda n, x: n.Gemm(
        n.Flatten(x, axis=2), n.weights(n.c, 3), n.weights(3), transA=1, alpha=0.2, beta=-2.0
    ),
    "MatMul by weights": lambda n, x: n.MatMul(x, n.weights(n.w, 5, scale=0.3)),
    "MatMul by a vector": lambda n, x: n.MatMul(x, n.weights(n.w, scale=0.3)),
    "MatMul of weights": lambda n, x: n.MatMul(n.weights(4, n.h, scale=0.3), x),
    "MatMul of tensors": lambda n, x: n.MatMul(
        n.Mul(x, 0.1), n.Transpose(other(n), perm=[0, 1, 3, 2])
    ),
    "Softmax": lambda n, x: gated(n, x, n.Softmax(x)),
    "Softmax of channels": lambda n, x: gated(n, x, n.Softmax(x, axis=1)),
    "Softmax guarded": guarded_softmax,
    "Attention": attention,
    "Attention scaled": lambda n, x: attention(n, x, scale=0.1),
    "Attention causal": lambda n, x: attention(n, x, is_causal=1, softcap=3.0),
    "Attention masked": lambda n, x: n.Attention(x, x, other(n), np.tri(n.h, k=1) > 0),
    "Softmax masked": lambda n, x: gated(n, x, n.Softmax(n.Add(x, hidden(n)))),
    "Softmax filled": lambda n, x: gated(n, x, n.Softmax(n.Where(hidden(n) < 0, -np.inf, x))),
    "Einsum of scores": lambda n, x: n.Einsum(n.Mul(x, 0.1), other(n), equation="bhid,bhjd->bhij"),
    "Einsum of three": lambda n, x: n.Einsum(
        x,
        n.weights(n.c, 4, scale=0.2),
        n.weights(n.w, 2, scale=0.2),
        equation="bchw, co, wz -> obh",
    ),
    "Einsum without an arrow": lambda n, x: n.Einsum(x, n.weights(3, n.h) / 3, equation="...hw,ah"),
    # Means and normalisations
    "ReduceMean of pixels": lambda n, x: n.ReduceMean(x, [-1, -2], keepdims=0),
    "ReduceMean of channels and columns": lambda n, x: n.ReduceMean(x, [1, 3]),
    "ReduceMean of all": lambda n, x: n.Sub(x, n.ReduceMean(x)),
    "ReduceSum": lambda n, x: n.ReduceSum(n.Mul(x, 0.2), [2]),
    "ReduceMax": lambda n, x: n.ReduceMax(x, [2, 3], keepdims=0),
    "ReduceMax of channels": lambda n, x: n.ReduceMax(x, [1]),
    "ReduceL2": lambda n, x: n.Div(x, n.ReduceL2(x, [1])),
    "ReduceL1": lambda n, x: n.ReduceL1(n.Mul(x, 0.1), [2]),
    "ReduceSumSquare": lambda n, x: n.ReduceSumSquare(n.Mul(x, 0.2), [2]),
    "ReduceMin": lambda n, x: n.ReduceMin(x, [3]),
    "LpNormalization": lambda n, x: n.LpNormalization(x, axis=1),
    "RMSNormalization": lambda n, x: n.RMSNormalization(x, n.weights(n.w)),
    "BatchNormalization": lambda n, x: n.BatchNormalization(
        n.Tanh(x), *n.weights(3, n.c), 1 + n.weights(n.c) ** 2, epsilon=0.1
    ),
    "InstanceNormalization": lambda n, x: n.InstanceNormalization(x, *n.weights(2, n.c)),
    "InstanceNormalization of groups": lambda n, x: n.InstanceNormalization(
        n.Reshape(n.conv(x, n.c, 6), [1, 2, -1]), *n.weights(2, 2), epsilon=0.1
    ),
    "GroupNormalization": lambda n, x: n.GroupNormalization(
        n.conv(x, n.c, 6), *n.weights(2, 6), num_groups=2
    ),
    "LayerNormalization": lambda n, x: n.LayerNormalization(tokens(n, x), *n.weights(2, n.c)),
    "LayerNormalization of two axes": lambda n, x: n.LayerNormalization(
        x, n.weights(n.h, n.w), axis=2
    ),
    "LayerNormalization spelled out": spelled_layer_norm,
    # Arithmetic
    "Add": lambda n, x: n.Add(x, other(n)),
    "Add to itself": lambda n, x: halved(n, n.Add(x, x)),
    "Add a plane": lambda n, x: n.Add(n.weights(n.h, n.w), x),
    "Sub": lambda n, x: n.Sub(n.GlobalAveragePool(x), other(n)),
    "Mul": lambda n, x: n.Mul(n.Tanh(x), n.ReduceMean(other(n), [1])),
    "Div": lambda n, x: n.Div(x, positive(n, other(n))),
    "Div of a constant": lambda n, x: n.Div(n.weights(n.c, 1, 1), positive(n, x)),
    "Sum": lambda n, x: halved(n, n.Sum(x, other(n), n.weights(n.w))),
    "Pow": lambda n, x: n.Add(n.Pow(n.Tanh(x), 3.0), n.Pow(positive(n, x), 0.5)),
    "Pow as in GeM": lambda n, x: n.Pow(n.GlobalAveragePool(n.Pow(positive(n, x), 2.7)), [0.37]),
    "Pow of a negative": lambda n, x: n.Add(n.Pow(n.Tanh(x), 5), n.Pow(positive(n, x), -2.0)),
    "Pow for each channel": lambda n, x: n.Pow(n.Tanh(x), np.arange(1.0, n.c + 1)[:, None, None]),
    "Pow by fractions": lambda n, x: n.Pow(positive(n, x), np.linspace(0.2, 0.9, n.w)),
    "Pow of a constant": lambda n, x: n.Pow(2.0, n.Tanh(x)),
    "Log": lambda n, x: n.Log(positive(n, x)),
    "Mean": lambda n, x: n.Mean(x, other(n), x),
    "Min and Max of tensors": lambda n, x: n.Max(n.weights(n.w), n.Min(x, other(n), 1.0)),
    "Neg": lambda n, x: n.Neg(n.Relu(x)),
    "Reciprocal": lambda n, x: n.Reciprocal(positive(n, x)),
    "Sqrt": lambda n, x: n.Sqrt(positive(n, x)),
    "Exp": lambda n, x: n.Exp(n.Tanh(x)),
    "Min of a huge tensor": lambda n, x: n.Min(n.Mul(n.Add(n.Abs(x), 1.0), 1e9), other(n)),
    "Max of a masked tensor": lambda n, x: n.Max(n.Add(x, np.tri(n.h, n.w) * -1e9), other(n)),
    "Min and Max": lambda n, x: n.Max(-0.5, n.Min(x, 1.0)),
    # Activations
    "Relu": lambda n, x: n.Relu(x),
    "Relu read twice": lambda n, x: n.Sub(n.Relu(x), x),
    "Clip": lambda n, x: n.Clip(x, -0.3, 1.5),
    "Clip above": lambda n, x: n.Clip(x, None, 0.5),
    "LeakyRelu": lambda n, x: n.LeakyRelu(x, alpha=0.3),
    "PRelu": lambda n, x: n.PRelu(x, n.weights(n.c, 1, 1, scale=0.3)),
    "Sigmoid": lambda n, x: gated(n, x, n.Sigmoid(x)),
    "HardSigmoid": lambda n, x: gated(n, x, n.HardSigmoid(x, beta=0.4)),
    "HardSwish": lambda n, x: n.HardSwish(x),
    "HardSwish spelled out": lambda n, x: n.Mul(x, n.HardSigmoid(x, alpha=1 / 6)),
    "Swish": lambda n, x: n.Swish(x, alpha=1.7),
    "HardSwish with a floor": lambda n, x: n.Mul(n.Clip(n.HardSwish(x), -0.35), 1.0),
    "HardSwish with a step": lambda n, x: n.Add(
        n.HardSwish(x), n.Sub(n.Clip(x, 1.2, 1.4), n.Clip(x, 1.1, 1.5))
    ),
    "Elu": lambda n, x: n.Elu(x, alpha=0.7),
    "Selu": lambda n, x: n.Selu(x),
    "Celu": lambda n, x: n.Celu(x, alpha=2.0),
    "Mish": lambda n, x: n.Mish(x),
    "Mish spelled out": lambda n, x: n.Mul(x, n.Tanh(n.Softplus(x))),
    "Softplus": lambda n, x: n.Softplus(x),
    "Softsign": lambda n, x: n.Softsign(x),
    "Erf": lambda n, x: n.Erf(x),
    "Gelu": lambda n, x: n.Gelu(x),
    "Gelu by tanh": lambda n, x: n.Gelu(x, approximate="tanh"),
    "Gelu spelled out": lambda n, x: n.Mul(n.Mul(x, n.Add(n.Erf(n.Div(x, 2**0.5)), 1.0)), 0.5),
    # Moving elements
    "Identity": lambda n, x: n.Dropout(n.Identity(n.CastLike(x, 1.0))),
    "Reshape": lambda n, x: n.Reshape(x, [0, -1, n.h]),
    "Flatten": lambda n, x: n.Flatten(x, axis=-1),
    "Squeeze": lambda n, x: n.Squeeze(n.GlobalAveragePool(x)),
    "Unsqueeze": lambda n, x: n.Add(n.Unsqueeze(x, [2, -1]), n.weights(2)),
    "Transpose": lambda n, x: n.Transpose(x, perm=n.rng.permutation(4).tolist()),
    "Transpose reversed": lambda n, x: n.Transpose(x),
    "Expand": lambda n, x: n.Expand(n.GlobalAveragePool(x), [1, 1, 3, 2]),
    "Tile": lambda n, x: n.Tile(x, [1, 2, 1, 3]),
    "Slice": lambda n, x: n.Slice(x, [1, -4], [FAR, -1], [1, -1]),
    "Slice in steps": lambda n, x: n.Slice(x, [0, 1], [FAR, FAR], [2, 3], [2, 3]),
    "Split": lambda n, x: n.Sub(*n.Split(x, [1, n.h - 1], axis=2, outputs=2)),
    "Split unevenly": lambda n, x: n.Split(x, axis=3, num_outputs=2, outputs=2)[1],
    "Gather one": lambda n, x: n.Gather(tokens(n, x), 0, axis=1),
    "Gather several": lambda n, x: n.Gather(x, [[2, -1], [0, 2]], axis=1),
    "Gather runs": lambda n, x: n.Gather(x, [0, 1, 2, 1, -2, -1, 0], axis=1),
    "Concat": lambda n, x: n.Concat(x, other(n), x, axis=int(n.rng.integers(1, 4))),
    "Pad": lambda n, x: n.Pad(x, [0, *n.rng.integers(0, 3, 3), 0, *n.rng.integers(0, 3, 3)]),
    "Pad some axes": lambda n, x: n.Pad(x, [1, 2], 0.0, [-1]),
    "Pad with ones": lambda n, x: n.Pad(x, [0, 0, 0, 1, 0, 1, 2, 0], 1.0),
    "Pad for a maximum": lambda n, x: n.MaxPool(
        n.Pad(x, [0, 0, 0, 0, 0, 0, 1, 1], -np.inf), kernel_shape=[2, 2]
    ),
    "Pad and cut": lambda n, x: n.Pad(x, [0, -1, 2, -2, 0, 0, -1, 1]),
    "Pad reflecting": lambda n, x: n.Pad(x, [0, 0, 1, 3, 0, 0, 2, 0], mode="reflect"),
    "Pad with the edge": lambda n, x: n.Pad(x, [0, 0, 1, 3, 0, 0, 2, 0], mode="edge"),
    "Pad wrapping": lambda n, x: n.Pad(x, [0, 0, 1, 3, 0, 0, 2, 0], mode="wrap"),
    "Slice backwards": lambda n, x: n.Slice(x, [-1], [-FAR], [3], [-2]),
    "SpaceToDepth": lambda n, x: n.SpaceToDepth(n.Tile(x, [1, 1, 2, 2]), blocksize=2),
    "DepthToSpace": lambda n, x: n.DepthToSpace(n.conv(x, n.c, 8), blocksize=2, mode="CRD"),
    "Where": lambda n, x: n.Where(
        np.arange(n.w) < 2, x, n.Where(np.arange(n.w) < 4, 1.0, other(n))
    ),
    "Resize nearest": resize(nearest_mode="floor", coordinate_transformation_mode="asymmetric"),
    "Resize nearest by scales": resize(by_size=False),
    "Resize linear": resize(mode="linear"),
    "Resize cubic": resize(mode="cubic"),
    "Resize antialiased": resize(mode="linear", antialias=1),
    "Resize by scales": resize(by_size=False, mode="cubic", cubic_coeff_a=-0.5),
    "Resize to corners": resize(mode="linear", coordinate_transformation_mode="align_corners"),
    "Resize asymmetric": resize(mode="linear", coordinate_transformation_mode="asymmetric"),
}

# These are worked out during conversion, so precision plays no part.
FOLDED = {
    "QuantizeLinear": quantised_weights,
    "Constant": lambda n, x: n.Add(
        n.Add(x, n.Constant(value_float=0.5)), n.Constant(value_floats=n.weights(n.w).tolist())
    ),
    "Constant of integers": lambda n, x: plus(
        n, x, n.Mul(n.Constant(value_ints=[3, 4]), n.Constant(value_int=2))
    ),
    "ConstantOfShape": lambda n, x: plus(n, x, n.ConstantOfShape(n.Shape(x), value=filled(3))),
    "Shape": lambda n, x: plus(n, x, n.Shape(x, start=1, end=-1)),
    "Size": lambda n, x: plus(n, x, n.Div(n.Size(x), 37)),
    "Range": lambda n, x: plus(n, x, n.Range(n.h, -n.w, -3)),
    "If": branch,
    "folded Div": folded(lambda n, a, b: n.Div(a, b)),
    "folded Mod": folded(lambda n, a, b: n.Add(n.Mod(a, b), n.Mod(b, a, fmod=1))),
    "folded Pow": folded(lambda n, a, b: n.Pow(a, 2)),
    "folded Min": folded(lambda n, a, b: n.Sub(n.Min(a, b), n.Max(a, b))),
    "folded Equal": folded(lambda n, a, b: n.Where(n.Equal(a, b), 1, a)),
    "folded And": folded(lambda n, a, b: n.And(n.Less(a, b), n.Not(n.Greater(a, 2)))),
    "folded Or": folded(lambda n, a, b: n.Or(n.Less(a, b), n.Cast(n.Add(a, 2), to=9))),
    "folded Floor": folded(lambda n, a, b: n.Add(n.Floor(a / 2), n.Ceil(b / 3))),
    "folded Round": folded(lambda n, a, b: n.Round(a / 2)),
    "folded Cast": folded(lambda n, a, b: n.Cast(a / 2, to=TensorProto.INT32)),
    "folded Slice": folded(lambda n, a, b: n.Slice(a, [-1], [-FAR], [1], [-2])),
    "folded Expand": folded(lambda n, a, b: n.Expand(b, [2, 1, 1])),
    "folded Transpose": folded(lambda n, a, b: n.Concat(n.Transpose(a), b[:, None], axis=1)),
    "folded ReduceProd": lambda n, x: n.Reshape(x, n.ReduceProd(n.Shape(x))),
    "folded Xor": folded(lambda n, a, b: n.Xor(n.LessOrEqual(a, b), n.GreaterOrEqual(a, 2))),
    "folded Sign": folded(lambda n, a, b: n.Sign(n.Clip(n.Neg(a), -2, 4))),
    "folded IsInf": folded(lambda n, a, b: n.Or(n.IsInf(n.Log(a + 2.0)), n.IsNaN(n.Sqrt(a / 1)))),
    "folded Sin": folded(applied("Sin", "Cos", "Tan", "Asin", "Acos", "Atan")),
    "folded Sinh": folded(applied("Sinh", "Cosh", "Asinh", "Acosh", "Atanh")),
    "folded bits": folded(
        lambda n, a, b: n.BitwiseXor(n.BitwiseAnd(a, b), n.BitwiseOr(n.BitwiseNot(a), 5))
    ),
    "folded BitShift": folded(
        lambda n, a, b: n.BitShift(a.astype("u1"), np.uint8(2), direction="RIGHT")
    ),
    "folded CumSum": folded(lambda n, a, b: n.CumSum(a, 1, exclusive=1, reverse=1)),
    "folded ArgMax": folded(
        lambda n, a, b: n.Add(n.ArgMax(a), n.ArgMin(a, axis=1, select_last_index=1))
    ),
    "folded TopK": folded(lambda n, a, b: n.Add(*n.TopK(a, [3], outputs=2))),
    "folded NonZero": folded(lambda n, a, b: n.NonZero(a > 0)),
    "folded OneHot": folded(lambda n, a, b: n.OneHot(b, 6, [2, 7], axis=0)),
    "folded Trilu": folded(lambda n, a, b: n.Add(n.Trilu(a, 1), n.EyeLike(a, k=-1))),
    "folded GatherElements": folded(lambda n, a, b: n.GatherElements(a, a % 5 - 2, axis=1)),
    "folded GatherND": folded(lambda n, a, b: n.GatherND(a, [[1], [-1], [1]])),
    "folded ScatterND": folded(lambda n, a, b: n.ScatterND(a, [[3], [0]], np.stack([b, -b]))),
    "folded ScatterElements": folded(
        lambda n, a, b: n.ScatterElements(a, a % 5, a, reduction="add")
    ),
    "folded Resize": lambda n, x: plus(n, x, resize(mode="cubic")(n, n.weights(1, n.c, n.h, n.w))),
    "folded layers": lambda n, x: plus(
        n, x, n.Softmax(n.MaxPool(n.conv(n.weights(1, 2, 6, 6), 2, 3), kernel_shape=[2, 2]))
    ),
    "weights by a norm": lambda n, x: n.Conv(
        x, n.Div(w := n.weights(4, n.c, 3, 3), n.ReduceL2(w, [1, 2, 3]))
    ),
    "wide sums": exactly(lambda n, a: n.CumSum(n.Add(n.Sub(a, 2), n.Div(a, 3)), 0)),
    "wide products": exactly(lambda n, a: n.Mul(a, 6364136223846793005)),
    "wide moves": exactly(lambda n, a: n.Pad(n.Gather(n.Tile(a, [2]), [6, 1]), [1, 0], 2**33 + 1)),
    "wide casts": exactly(
        lambda n, a: n.Cast(n.Cast(a, to=TensorProto.INT32), to=TensorProto.INT64)
    ),
    "wide comparisons": exactly(lambda n, a: n.Where(n.Equal(a, a ^ [0, 1, 0, 1]), a, n.Neg(a))),
    "folded Pad": folded(lambda n, a, b: n.Reshape(n.Pad(a, [1, 0, 0, 2]), [n.h + 1, -1])),
}

# In older opsets these were attributes, or meant something else.
OLD_CASES = {
    "Softmax": (11, lambda n, x: gated(n, x, n.Softmax(x, axis=2))),
    "ReduceMean": (11, lambda n, x: n.ReduceMean(x, axes=[2, 3], keepdims=0)),
    "ReduceSum": (11, lambda n, x: n.ReduceSum(n.Mul(x, 0.2), axes=[1])),
    "Squeeze": (11, lambda n, x: n.Squeeze(n.Unsqueeze(x, axes=[4]), axes=[0])),
    "Split": (11, lambda n, x: n.Sub(*n.Split(x, split=[1, n.c - 1], axis=1, outputs=2))),
    "Upsample": (9, lambda n, x: n.Upsample(x, [1, 1, 2, 1.5], mode="linear")),
    "Resize": (10, lambda n, x: n.Resize(x, [1, 1, 2.5, 0.6])),
    "GroupNormalization": (
        18,
        lambda n, x: n.GroupNormalization(n.conv(x, n.c, 6), *n.weights(2, 2), num_groups=2),
    ),
}

REFUSALS = [
    (lambda n, x: n.Pow(positive(n, x), n.Tanh(x)), "its exponents must be constants"),
    (lambda n, x: n.Cast(n.Cast(x, to=TensorProto.INT32), to=1), "only on constants"),
    (lambda n, x: n.MaxPool(x, kernel_shape=[2, 2], dilations=[2, 2]), "skip none"),
    (lambda n, x: n.MaxPool(x, kernel_shape=[1, 1], strides=[2, 2]), "skip none"),
    (
        lambda n, x: n.Div(n.Cast(n.QuantizeLinear(x, 0.01), to=1), 99.0),
        "type of a quantised tensor",
    ),
    (lambda n, x: n.DequantizeLinear(n.QuantizeLinear(x, 0.01), 0.02), "does not undo"),
    (lambda n, x: n.DequantizeLinear(n.QuantizeLinear(x, 0.01), 0.01, np.uint8(9)), "not undo"),
    (lambda n, x: requantised(n, x, np.int8(0), n.Relu), "not dequantised"),
    (
        lambda n, x: n.DequantizeLinear(n.QuantizeLinear(x, 0.01, z := np.int16(0)), 0.01, z),
        "8-bit",
    ),
    (lambda n, x: plus(n, x, n.Mod(n.MatMul([[5001]], [[5001]]), 7)), "too large"),
    (
        lambda n, x: guarded_softmax(n, x, np.where(np.tri(n.h, n.w, -1), 0, -np.inf)),
        "all masked",
    ),
    (lambda n, x: n.Einsum(n.Slice(x, [0, 0], [4, 4], [2, 3]), equation="bcii->bci"), "diagonal"),
]


def build(case, seed, opset=24):
    net = Net(None, opset=opset, seed=seed)
    net.c, net.h, net.w = net.rng.permutation(np.arange(5, 14))[:3].tolist()
    net.shape = [1, 3, net.h, net.w]
    return net.model(case(net, other(net))), net.shape
