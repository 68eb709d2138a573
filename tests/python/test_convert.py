"""What `convert` refuses, what it reports, and what it does to files."""

import os
import re
import resource
import shutil
import signal

import numpy as np
import onnx
import oracle
import pytest
import tiny
from PIL import Image
from tiny import Net


@pytest.fixture
def trial(hunch, tmp_path):
    """Has 5 concepts, 2 labels and 10 images."""
    backbone = onnx.load(tiny.write_backbone(tmp_path / "backbone.onnx", 5, size=16))
    return oracle.Trial(hunch, tmp_path, backbone, [1, 3, 16, 16], images=10)


def test_one_message_lists_every_unsupported_operator(trial):
    net = Net([1, 3, 16, 16])
    x = net.LRN(net.Hardmax(net.Hardmax(net.Hardmax(net.conv(net.input, 3, 5)))), size=3)
    x = net.FusedThing(net.Floor(x), domain="com.example")
    net.Selu(x)  # Nothing needs this one.
    net.save(trial.backbone, net.GlobalAveragePool(x))
    assert trial.refusal() == (
        f'hunch: {trial.backbone}: unsupported operators: Hardmax (node "Hardmax1" and 2 more), '
        'LRN (node "LRN4"), Floor of a computed tensor (node "Floor5"), '
        'com.example.FusedThing (node "FusedThing6")'
    )


def test_a_long_list_of_operators_loses_the_nodes_first(trial):
    net = Net([1, 3, 16, 16])
    names = [f"Operator{i}" for i in range(50)]
    x = net.input
    for name in names:
        x = getattr(net, name)(x)
    net.save(trial.backbone, x)
    assert trial.refusal().endswith(", ".join(names))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (
            {"questions": oracle.questions(6)},
            "have 6 concepts, but {}/backbone.onnx gives 5 outputs",
        ),
        ({"labels": list("abc")}, "the head gives 2 outputs, but there are 3 labels"),
        ({"image": {"crop": 20}}, "gives 20 x 20 pixels, but the backbone takes 16 x 16"),
        ({"image": {"mean": [0.5]}}, "are for 1 channels, but the backbone takes 3"),
        ({"head": "backbone.onnx"}, "have 5 concepts, but {}/backbone.onnx takes 768 inputs"),
        ({"backbone": "head.onnx"}, "the backbone takes [1, 5]; expected an image"),
    ],
)
def test_a_mismatch_gives_both_counts(trial, fields, message):
    trial.describe(**fields)
    assert message.format(trial.folder) in trial.refusal()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda whole: b"", "not an ONNX model"),
        (lambda whole: whole[: len(whole) // 2], "cut short"),
        (lambda whole: b"version https://git-lfs.github.com/spec/v1\n", "not an ONNX model"),
        (lambda whole: b"PK\3\4" + whole, "a PyTorch checkpoint"),
    ],
)
def test_a_file_that_is_not_whole_onnx_is_named(trial, damage, message):
    trial.backbone.write_bytes(damage(trial.backbone.read_bytes()))
    line = trial.refusal()
    assert line.startswith(f"hunch: {trial.backbone}: ")
    assert message in line


@pytest.mark.parametrize("precision", ["fp32", "fp16", "int8"])
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_weight_that_is_not_finite_is_refused(trial, precision, value):
    net = Net([1, 3, 16, 16])
    weights = net.weights(5, 3, 3, 3)
    weights[2, 1, 1, 1] = value
    net.save(trial.backbone, net.GlobalAveragePool(net.Relu(net.Conv(net.input, weights))))
    assert f'{trial.backbone}: node "Conv0" has weights that are not finite' in trial.refusal(
        precision
    )


def test_no_change_to_a_graphs_bytes_crashes_the_converter(trial):
    net = Net(["batch", 3, 16, 16], opset=13)
    x = net.AveragePool(net.conv(net.input, 3, 2, 1), kernel_shape=[3, 3], strides=[2, 2])
    x = net.Pad(net.Slice(x, [1], [6], [2], [2]), [0, 0, 0, 1, 0, 0, 1, 0])
    x = net.Concat(net.Reshape(x, [1, -1, 4]), net.weights(1, 2, 4), axis=1)
    x = net.ReduceMean(net.Softmax(net.Transpose(x, perm=[0, 2, 1])), axes=[2], keepdims=0)
    whole = net.model(net.dense(x, 4, 5)).SerializeToString()
    rng = np.random.default_rng(0)
    statuses = set()
    for _ in range(int(os.environ.get("HUNCH_MUTATIONS", 150))):
        changed = bytearray(whole)
        changed[rng.integers(len(whole))] = rng.choice([0, 1, 2, 5, 127, 255])
        trial.backbone.write_bytes(changed)
        statuses.add(oracle.status_of(trial.hunch, *trial.arguments("int8")))
    assert statuses == {0, 1}


# The manifest's `check`


def write_check(trial, outputs):
    names = [f"raw:{question['id']}" for question in oracle.questions(5)]
    rows = [["image", *names], *([p, *row] for p, row in zip(trial.images, outputs, strict=True))]
    (trial.folder / "check.csv").write_text("".join(",".join(map(str, r)) + "\n" for r in rows))
    trial.describe(check="check.csv")


def test_outputs_are_checked_against_those_expected(trial):
    write_check(trial, trial.expected)
    assert trial.convert("int8")["checked_images"] == 10


def test_a_wrong_normalisation_is_caught(trial):
    write_check(trial, trial.expected)
    trial.describe(check="check.csv", image={"mean": 0.5, "std": oracle.STD})
    line = trial.refusal()
    assert "check.csv:2: the backbone gives" in line
    assert line.endswith("mean and std")


def test_a_wrong_order_of_concepts_is_caught(trial):
    write_check(trial, trial.expected[:, [0, 3, 2, 1, 4]])
    assert re.search('gives ("y1" where .* "y3"|"y3" where .* "y1"); check', trial.refusal())


def test_expected_probabilities_are_told_from_logits(trial):
    write_check(trial, 1 / (1 + np.exp(-trial.expected)))
    assert "must hold logits" in trial.refusal()


def test_training_code_that_ignores_exif_is_told_so(trial):
    write_check(trial, trial.expected)
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.open(trial.images[3]).save(trial.images[3], exif=exif)
    assert "check.csv:5: " in trial.refusal()
    assert "EXIF" in trial.refusal()


# Calibration


def test_the_report_gives_size_layers_and_agreement_on_other_images(trial):
    report = trial.convert("int8")
    assert report["bytes"] == trial.model.stat().st_size
    assert (report["layers"], report["calibration_images"]) == (4, 8)
    assert report["agreement"]["images"] == report["agreement"]["same_label"] == 2
    text = trial.hunch(*trial.arguments("int8")).stdout
    assert f"{100 * report['agreement']['error']:.1f}% of their spread" in text


def test_int8_without_images_says_what_to_do(trial):
    result = trial.hunch("convert", trial.manifest, "-o", trial.model, status=1)
    assert "give --calibrate" in result.stderr


def test_a_table_calibrates_as_its_folder_does(trial):
    trial.convert("int8")
    table, other = trial.folder / "photos.csv", trial.folder / "other.hunch"
    table.write_text("image\n" + "".join(f"photos/{path.name}\n" for path in trial.images))
    trial.hunch("convert", trial.manifest, "-o", other, "--calibrate", table)
    assert other.read_bytes() == trial.model.read_bytes()


def test_images_are_known_by_content_and_stray_files_change_nothing(trial):
    trial.convert("int8")
    clean = trial.model.read_bytes()
    for path, ending in zip(trial.images, [".PNG", ".jpg", "", ".image", ".png.bak"], strict=False):
        path.rename(path.with_suffix(ending))
    (trial.photos / "more").mkdir()
    trial.images[-1].rename(trial.photos / "more/9.png")
    (trial.photos / ".thumbnails").mkdir()
    shutil.copy(trial.images[6], trial.photos / ".thumbnails/6.png")
    for name in ("._5.png", "Thumbs.db", "labels.csv", "more/notes.txt"):
        (trial.photos / name).write_text("image,label\n")
    (trial.photos / "DICOMDIR").write_bytes(bytes(128) + b"DICM")
    (trial.photos / "empty.png").touch()
    (trial.photos / "gone.png").symlink_to("nowhere")
    (trial.photos / "loop").symlink_to(".")
    os.mkfifo(trial.photos / "pipe.png")
    result = trial.hunch(*trial.arguments("int8"))
    assert trial.model.read_bytes() == clean
    assert f"no image that Hunch reads: 5, such as {trial.photos}/DICOMDIR" in result.stderr


def test_a_damaged_image_is_named(trial):
    trial.images[4].write_bytes(trial.images[4].read_bytes()[:200])
    assert str(trial.images[4]) in trial.refusal("int8")


def test_a_folder_without_images_is_refused(trial):
    for path in trial.images:
        Image.open(path).save(path, "GIF")
    assert "holds no images that Hunch reads" in trial.refusal("int8")


# The output


@pytest.mark.parametrize("precision", ["fp32", "fp16", "int8"])
def test_the_same_inputs_give_the_same_bytes(trial, tmp_path_factory, precision):
    trial.convert(precision)
    copy = shutil.copytree(trial.folder, tmp_path_factory.mktemp("copy") / "elsewhere")
    flags = ("--precision", precision, "--calibrate", "photos/", "--threads", 3)
    trial.hunch("convert", "model.yaml", "-o", "again", *flags, cwd=copy)
    assert (copy / "again").read_bytes() == trial.model.read_bytes()


def test_a_failed_write_leaves_the_old_file_whole(trial):
    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    trial.convert("int8")
    old, files = trial.model.read_bytes(), set(trial.folder.iterdir())
    result = trial.hunch(*trial.arguments(), status=1, preexec_fn=fill_the_disk)
    assert result.stderr == f"hunch: {trial.model}: File too large\n"
    assert (trial.model.read_bytes(), set(trial.folder.iterdir())) == (old, files)


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize(
    "name", ["model.yaml", "backbone.onnx", "head.onnx", "labels.txt", "check.csv", "photos/3.png"]
)
def test_no_input_is_overwritten(trial, name, linked):
    write_check(trial, trial.expected)
    (trial.folder / "labels.txt").write_text("crow\ngull\n")
    trial.describe(labels="labels.txt", check="check.csv")
    source = trial.folder / name
    before = source.read_bytes()
    if linked:
        trial.model.symlink_to(source)
    else:
        trial.model = source
    assert "would overwrite" in trial.hunch(*trial.arguments("int8"), status=1).stderr
    assert source.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "old"), [("a.hunch", b"damaged"), ("a.bin", b""), ("a.bin", None)]
)
def test_a_model_or_an_empty_file_is_replaced(trial, name, old):
    trial.convert("fp16")
    old = trial.model.read_bytes() if old is None else old
    trial.model = trial.folder / name
    trial.model.write_bytes(old)
    trial.check()


@pytest.mark.parametrize(
    ("name", "cause"), [("none/a.hunch", "No such"), ("photos", "is a folder")]
)
def test_an_impossible_output_is_refused_before_any_work(trial, name, cause):
    trial.backbone.unlink()
    trial.model = trial.folder / name
    assert f"{trial.model}: {cause}" in trial.hunch(*trial.arguments(), status=1).stderr
