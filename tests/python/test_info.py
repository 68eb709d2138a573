"""`hunch info` against the manifest that the model came from."""

import tiny
import yaml


def test_info_gives_back_the_manifest(hunch, data, reference_model):
    folder = data / "birds/reference"
    manifest = yaml.load((folder / "model.yaml").read_text(), yaml.BaseLoader)
    info = hunch.json("info", reference_model)
    assert info["name"] == manifest["name"]
    assert info["size_bytes"] == reference_model.stat().st_size
    assert info["checksum"].encode() in reference_model.read_bytes()
    assert info["labels"] == (folder / manifest["labels"]).read_text().splitlines()
    assert [(q["id"], q["kind"], [o["id"] for o in q["options"]]) for q in info["questions"]] == [
        (q["id"], q["kind"], q["options"]) for q in manifest["questions"]
    ]
    assert info["head"]["layers"] == [{"inputs": 112, "outputs": 200, "activation": "none"}]
    assert (info["precision"], info["image"], info["fit"]) == (None, None, [])
    assert info["cpu"]["cores"] >= 1

    text = hunch("info", reference_model).stdout
    assert "head-only" in text
    for word in (info["checksum"], *info["labels"], *(q["id"] for q in info["questions"])):
        assert word in text


def test_info_gives_the_preprocessing_as_it_was_typed(hunch, tmp_path):
    image = {"resize": [40, 36], "crop": [32, 32], "filter": "bicubic"}
    image |= {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}
    model = tmp_path / "tiny.hunch"
    hunch("convert", tiny.write_model(tmp_path, image=image), "-o", model, "--precision", "fp32")
    info = hunch.json("info", model)
    assert (info["precision"], info["image"]) == ("fp32", {**image, "channels": 3})
    text = hunch("info", model).stdout
    assert "resized to 36 wide by 40 (bicubic)" in text
    assert "mean 0.485 0.456 0.406" in text


def test_info_gives_the_modality_and_body_part(hunch, tmp_path):
    manifest = tiny.write_model(tmp_path, modality=["CR", "DX"], body_part="CHEST")
    model = tmp_path / "tiny.hunch"
    hunch("convert", manifest, "-o", model, "--precision", "fp32")
    info = hunch.json("info", model)
    assert (info["modality"], info["body_part"]) == (["CR", "DX"], ["CHEST"])
    assert "CR, DX" in hunch("info", model).stdout

    manifest = tiny.write_model(tmp_path, modality="CR, DX")
    assert "list several as" in hunch("convert", manifest, "-o", model, status=1).stderr
