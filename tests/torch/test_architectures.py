"""Whole networks, through both of PyTorch's exporters, against ONNX Runtime."""

import numpy as np
import oracle
import pytest
import torch
from PIL import Image
from torchvision.transforms import functional

from bench import networks

# The largest share of fp32's size, for the networks whose weights are most of their file.
SIZES = {"int8": 0.30, "fp16": 0.51}


@pytest.fixture
def photos(tmp_path, crow):
    """Gives two images of a size, as files and as the tensors that a network takes."""

    def make(architecture):
        size, channels = architecture.size, architecture.channels
        photo = Image.open(crow).convert("L" if channels == 1 else "RGB")
        (tmp_path / "photos").mkdir()
        paths, tensors = [], []
        for turns in range(2):
            image = photo.rotate(90 * turns).resize((size * 8 // 7,) * 2)
            paths.append(tmp_path / f"photos/{turns}.png")
            image.save(paths[-1])
            pixels = functional.to_tensor(functional.center_crop(image, size))
            mean, std = networks.MEAN[:channels], networks.STD[:channels]
            tensors.append(functional.normalize(pixels, mean, std)[None].numpy())
        return paths, tensors

    return make


def check_fp32(hunch, manifest, paths, tensors):
    """Gives the converted graph."""
    model = manifest.with_name("fp32.hunch")
    hunch("convert", manifest, "-o", model, "--precision", "fp32")
    outputs = oracle.logits(hunch.json_lines("predict", model, *paths, "--threads", 1))
    expected = oracle.run_onnx(manifest.with_name("backbone.onnx"), tensors)
    error = np.abs(outputs - expected).max() / np.ptp(expected)
    print(f"error {error:.1e}")
    assert np.ptp(expected, axis=0).max() > 0.01 * np.ptp(expected), "the image plays no part"
    assert error < 1e-3
    return oracle.read_graph(model)


@pytest.mark.parametrize("exporter", networks.EXPORTERS)
@pytest.mark.parametrize("name", networks.ARCHITECTURES)
def test_an_architecture_matches_onnx_runtime(hunch, tmp_path, photos, name, exporter):
    architecture = networks.ARCHITECTURES[name]
    manifest = networks.write_network(tmp_path / name, architecture, exporter)
    paths, tensors = photos(architecture)
    check_fp32(hunch, manifest, paths, tensors)
    if exporter == "dynamo" and name in ("resnet18", "resnet50", "inception-v3", "vit-s14"):
        whole = manifest.with_name("fp32.hunch").stat().st_size
        for precision, share in SIZES.items():
            # Images start the search for sensitive layers, which is slow in a random network.
            images = precision == "int8" and name != "vit-s14"
            flags = ["--precision", precision, *["--calibrate", paths[0].parent] * images]
            report = hunch.json("convert", manifest, "-o", tmp_path / "small.hunch", *flags)
            print(f"{precision} {report['bytes'] / whole:.1%}")
            assert report["bytes"] <= share * whole
    for path in tmp_path.rglob("*.*"):  # Gigabytes in all, which pytest would keep.
        path.unlink()


def small_vit(num_classes):
    """DINOv2's layout, with position embeddings that are resized as its own code does."""
    network = networks.timm.create_model(
        "vit_small_patch14_dinov2",
        num_classes=num_classes,
        img_size=56,
        depth=2,
        embed_dim=48,
        init_values=0.5,
    )
    trained = torch.randn(1, 48, 7, 7)

    def add_positions(x):
        side = int(x.shape[1] ** 0.5)
        grid = torch.nn.functional.interpolate(trained, (side, side), mode="bicubic")
        x = x + grid.flatten(2).transpose(1, 2)
        return torch.cat([network.cls_token.expand(x.shape[0], -1, -1), x], dim=1)

    network._pos_embed = add_positions
    return network


class ManyHeads(torch.nn.Module):
    """As in Koh et al.'s code: `view`, and a list of outputs from a layer for each concept."""

    def __init__(self, num_classes):
        super().__init__()
        self.conv = torch.nn.Conv2d(3, 16, 3, stride=2)
        self.layers = torch.nn.ModuleList(torch.nn.Linear(16, 1) for _ in range(num_classes))

    def forward(self, x):
        x = torch.nn.functional.avg_pool2d(self.conv(x).relu(), 3, stride=1, padding=1)
        x = torch.nn.functional.adaptive_avg_pool2d(x, 1)
        x = x.view(x.size(0), -1)
        return [layer(x) for layer in self.layers]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("build", "exporter", "opset"),
    [
        (ManyHeads, "torchscript", 11),
        (ManyHeads, "dynamo", 18),
        (small_vit, "torchscript", 14),
        (small_vit, "torchscript", 20),
        (small_vit, "dynamo", 18),
        (small_vit, "dynamo", 23),
    ],
)
def test_a_dynamic_batch_and_external_data(hunch, tmp_path, photos, build, exporter, opset):
    architecture = networks.Architecture(build, size=56)
    manifest = networks.write_network(tmp_path / "network", architecture)
    dynamic = (
        {"dynamic_shapes": ({0: "batch"},), "external_data": True}
        if exporter == "dynamo"
        else {"dynamic_axes": {"image": {0: "batch"}}}
    )
    torch.onnx.export(
        networks.random_backbone(architecture),
        (torch.zeros(2, 3, 56, 56),),
        manifest.with_name("backbone.onnx"),
        input_names=["image"],
        opset_version=opset,
        dynamo=exporter == "dynamo",
        verbose=False,
        **dynamic,
    )
    assert manifest.with_name("backbone.onnx.data").exists() == (exporter == "dynamo")
    operators = [node["op"] for node in check_fp32(hunch, manifest, *photos(architecture))]
    assert operators.count("conv") < 20
    assert build is ManyHeads or {"layer_norm", "gelu", "attention"} <= set(operators)
