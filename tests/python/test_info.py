"""`hunch info` against the manifest that the model came from."""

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


def test_info_gives_the_preprocessing_as_it_was_typed(hunch, birds_model):
    manifest = yaml.safe_load((birds_model.parent / "model.yaml").read_text())["image"]
    info = hunch.json("info", birds_model)
    assert info["precision"] == "int8"
    assert info["image"] == {**manifest, "crop": [manifest["crop"]] * 2, "channels": 3}
    assert "mean " + " ".join(map(str, manifest["mean"])) in hunch("info", birds_model).stdout
