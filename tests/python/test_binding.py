"""The Python package, against the C headers, plain NumPy and the command."""

import ctypes
import dataclasses
import faulthandler
import gc
import json
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import blocks
import headers
import hunch as api
import numpy as np
import pytest
import tiny
import ward
from hunch import _c
from PIL import Image
from plain_policy import Plain

pytestmark = pytest.mark.binding


@pytest.fixture(scope="module", autouse=True)
def library(hunch):
    """Once loaded, the built library answers to its name."""
    return ctypes.CDLL(hunch.path.with_name("libhunch.so.0"))


@pytest.fixture(scope="module")
def model(hunch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    hunch("convert", tiny.write_model(folder), "-o", folder / "tiny.hunch", "--precision=fp32")
    return api.Model(folder / "tiny.hunch")


@pytest.fixture(scope="module")
def engine(model):
    return api.Engine(model, threads=1)


@pytest.fixture
def frame():
    return np.random.default_rng(0).integers(256, size=(300, 400, 3), dtype=np.uint8)


@pytest.fixture
def photo(frame, tmp_path):
    Image.fromarray(frame).save(tmp_path / "photo.png")
    return tmp_path / "photo.png"


def started(model, image, *policy):
    session = api.Session(model, *policy)
    session.start(api.Engine(model, threads=1).run(image))
    return session


def test_structures_are_laid_out_as_in_c():
    facts = []
    for name, structure in _c.STRUCTURES.items():
        if name != "record":
            facts.append(f"sizeof(hunch_{name}) == {ctypes.sizeof(structure)}")
        for field, _ in structure._fields_:
            place = getattr(structure, field)
            facts.append(f"offsetof(hunch_{name}, {field}) == {place.offset}")
            facts.append(f"sizeof(((hunch_{name} *)0)->{field}) == {place.size}")
    for prefix, names in {
        "ERROR": [None, *(status.name for status in api.Status)],
        "KIND": api._model.KINDS,
        "TASK": api._model.TASKS,
        "CERTAINTY": api._session.CERTAINTIES,
        "STOP": api._session.STOPS,
    }.items():
        facts += [f"HUNCH_{prefix}_{name.upper()} == {i}" for i, name in enumerate(names) if name]
    facts.append(f"(int)(HUNCH_UNFAMILIAR * 1000) == {api.UNFAMILIAR * 1000:.0f}")
    source = "#include <hunch.h>\n" + "".join(f'_Static_assert({f}, "{f}");\n' for f in facts)
    command = ["cc", "-fsyntax-only", "-I", headers.INCLUDE, "-xc", "-"]
    subprocess.run(command, input=source, text=True, check=True)


def test_functions_are_called_as_they_are_declared():
    known = {"void": None, "bool": ctypes.c_bool, "double": ctypes.c_double}
    known |= {"size_t": ctypes.c_size_t, "char *": ctypes.c_char_p, "unsigned": ctypes.c_uint}
    known |= {f"hunch_{name}": structure for name, structure in _c.STRUCTURES.items()}

    def expected(declared):
        if declared in known:
            return known[declared]
        if not declared.endswith("*"):
            return ctypes.c_int  # An enumeration.
        target = declared[:-1].strip()
        opaque = target not in known and not target.endswith("*")
        return ctypes.c_void_p if opaque else ctypes.POINTER(expected(target))

    declared = headers.functions()
    known["hunch_logger *"], known["void *"] = _c.Logger, _c.handle
    known["hunch_preview **"] = _c.out  # It is owned like an opaque object.
    known["hunch_preview *"] = _c.handle
    known["char **"], known["owned text"] = _c.out, _c.handle  # So is a description.
    assert declared["hunch_text_free"] == ["void", "char *"]
    declared["hunch_text_free"][1] = "owned text"
    for name, types in _c.FUNCTIONS.items():
        plain = [each.removeprefix("const ") for each in declared[f"hunch_{name}"]]
        assert list(types) == [expected(each) for each in plain], name


@pytest.mark.parametrize("task", ["classes", "binary", "regression"])
def test_a_rollout_matches_numpy(hunch, tmp_path, task):
    plain = Plain(hunch, tmp_path, task=task)
    session, given = started(api.Model(plain.path), plain.image), {}
    assert session.model.task == task
    while choice := session.next():
        question = choice.question.id
        assert choice.cpu == pytest.approx(plain.cpu(question), abs=2e-5)
        given[question] = plain.random_answer(question) if len(given) != 1 else None
        session.answer(choice.question, given[question])
        label, probability, value = dataclasses.astuple(session.prediction)
        found = {"label": label or value, "probability": probability}
        assert found == pytest.approx(plain.prediction(given), abs=2e-5)
    steps = [None if step.answer is None else list(step.answer) for step in session.steps]
    assert steps == list(given.values())
    assert (session.spent, session.budget_left, session.stop_reason) == (4, 1, "no_questions")
    assert session.undo()
    assert session.next().question.id == question


def test_a_prediction_is_the_commands(hunch, model, photo):
    session = started(model, photo)
    session.intervene("crest", True)
    expected = hunch.json("predict", model.path, photo, "--set=crest=yes", "--explain")
    assert session.concepts == pytest.approx(expected["concepts"], abs=1e-5)
    assert [each.label for each in session.top(99)] == [each["label"] for each in expected["top"]]
    assert session.steps[0].intervention
    assert api.version() in hunch("--version").stdout


def test_a_flip_changes_the_label(hunch, tmp_path):
    plain = Plain(hunch, tmp_path)
    model = api.Model(plain.path)
    session = started(model, plain.image)
    before, flip = session.prediction, session.find_flip()
    assert set(session.explain()) <= set(model.concepts) and session.explain(1)
    assert set(session.separates(flip.question)) < set(model.labels)
    session.intervene(flip.question, flip.answer)
    assert session.prediction.label == flip.prediction.label != before.label


def test_a_policy_gives_its_costs_and_its_decision(hunch, tmp_path):
    plain = Plain(hunch, tmp_path, task="binary")
    assert started(api.Model(plain.path), plain.image).decision is None
    (tmp_path / "policy.yaml").write_text("{budget: 2, costs: {size: 3}, threshold: 0.000001}")
    session = started(api.Model(plain.path), plain.image)
    assert (session.policy.budget, session.policy.costs["size"]) == (2, 3)
    assert (session.policy.threshold.value, session.decision) == (1e-6, "refer")
    assert session.provisional and session.threshold.refer_low == 0
    assert api.Session(session.model, budget=7).budget_left == 7


def test_a_session_has_no_result_before_its_first_case(hunch, tmp_path):
    plain = Plain(hunch, tmp_path, task="binary")
    settings = "{threshold: 0.3, shortlist: {coverage: 0.9, floors: [0.1]}}"
    (tmp_path / "policy.yaml").write_text(settings)
    session = api.Session(api.Model(plain.path))
    assert session.prediction == api.Prediction(None, None, None)
    assert (session.decision, session.find_flip(), session.separates("size")) == (None,) * 3
    assert (session.top(), session.shortlist, session.explain()) == ([], [], {})
    assert np.isnan(list(session.concepts.values())).all()


def test_a_resumed_case_has_its_own_budget_and_the_next_the_usual_one(hunch, tmp_path):
    plain = Plain(hunch, tmp_path)
    earlier = started(api.Model(plain.path), plain.image)
    earlier.set_budget(40)
    earlier.answer("size", "m")
    earlier.record(tmp_path / "cases.jsonl", finished=False)
    session = api.Session(earlier.model)
    session.resume(next(api.read_records(tmp_path / "cases.jsonl")))
    assert session.budget_left == 39
    session.start(api.Engine(session.model).run(plain.image))
    assert session.budget_left == 5


def test_an_answer_is_options_or_their_ids(hunch, tmp_path):
    plain = Plain(hunch, tmp_path)
    session = started(api.Model(plain.path), plain.image)
    question = session.next().question
    option = question.options[1]
    for wrong in ({option.id: False}, 1):
        with pytest.raises(TypeError, match="the options that are true"):
            session.answer(question, wrong)
    session.answer(question, option)
    assert session.steps[0].answer == (option.id,)


def test_every_form_of_an_image_gives_the_same_outputs(engine, frame, photo):
    padded = np.pad(frame, ((0, 0), (0, 7), (0, 0)))[:, :400]  # As picamera2 gives it.
    forms = [
        str(photo),
        photo.read_bytes(),
        bytearray(photo.read_bytes()),
        frame,
        padded,
        np.dstack([frame, frame[..., 0]]),
        np.asfortranarray(frame),
        frame[::-1].copy()[::-1],
        api.Image(frame[..., ::-1], bgr=True),
        api.Image(frame[:, ::-1], flip=True),
    ]
    within = api.Image(np.pad(frame, ((2, 3), (4, 5), (0, 0))), region=(4, 2, 400, 300))
    assert engine.run(within) == engine.run(api.Image(photo, region=(0, 0, 400, 300)))
    expected = engine.run(photo)
    assert engine.run(frame[::-1]) != expected
    for i, form in enumerate(forms):
        assert engine.run(form) == expected, i


def test_a_selftest_passes_and_leaves_the_engine_as_it_was(engine, frame):
    before = engine.run(frame)
    engine.selftest()
    assert engine.run(frame) == before


def test_a_preview_is_an_array(model, frame, photo):
    assert np.array_equal(api.preview(photo), frame)
    assert api.preview(frame, model=model).shape == (32, 32, 3)
    assert api.preview(frame[..., 0], max_size=40).shape == (30, 40)
    panel = np.array([[0, 4095]], np.uint16)
    shown = api.preview(api.Image(panel, detector=api.Detector(bits=12, inverted=True)))
    assert shown.tolist() == [[255, 0]]


@pytest.mark.parametrize(
    ("image", "error", "message"),
    [
        ("absent.jpg", api.Error, "absent.jpg: No such file"),
        ("a\0b", ValueError, "null byte"),
        (b"", api.Error, "empty"),
        (np.zeros((0, 4, 3), np.uint8), api.Error, "0"),
        (np.zeros((4, 4, 3)), ValueError, "not float64 of shape"),
        (np.zeros((4, 4), ">u2"), ValueError, "not >u2"),
        (np.zeros((3, 8, 8), np.uint8), ValueError, r"shape \(3, 8, 8\)"),
        (np.zeros(9, np.uint8), ValueError, "shape"),
        (Image.new("P", (4, 4)), TypeError, "not Image"),
        (None, TypeError, "not NoneType"),
        (api.Image("a.jpg", region=(-1, 0, 4, 4)), ValueError, "region"),
        (api.Image("a.jpg", region=(0, 0, 0, 0)), ValueError, "region"),
    ],
)
def test_a_bad_image_raises(engine, image, error, message):
    with pytest.raises(error, match=message):
        engine.run(image)


def test_errors_carry_the_librarys_message_and_change_nothing(model, photo):
    session = started(model, photo)
    with pytest.raises(api.Error, match='did you mean "wing_color"'):
        session.answer("wing_colour", "black")
    with pytest.raises(api.Error, match='unknown option "blak"'):
        session.answer("wing_color", ["grey", "blak"])
    with pytest.raises(api.Error):
        session.start([0.0])
    with pytest.raises(api.Error) as raised:
        api.Policy(model, "absent.yaml")
    assert pickle.loads(pickle.dumps(raised.value)).status == api.Status.IO
    assert session.steps == []


def test_a_case_is_recorded_and_resumed(model, photo, tmp_path):
    path, session = tmp_path / "cases.jsonl", started(model, photo)
    session.answer("wing_color", ["grey", "black"], certainty="probably")
    session.record(path, case_id="Å-1", image=photo, finished=False)
    path.write_bytes(b"{damaged}\n" + path.read_bytes())
    with pytest.warns(UserWarning, match="cases.jsonl:1"):
        (record,) = api.read_records(path)
    assert record == json.loads(path.read_text().splitlines()[1])
    resumed = api.Session(model)
    resumed.resume(record)
    assert (resumed.steps, resumed.prediction) == (session.steps, session.prediction)
    assert resumed.steps[0].certainty == "probably"


def test_an_object_keeps_its_parents_alive(model, frame):
    outputs = api.Engine(model).run(frame)
    engine, session = api.Engine(api.Model(model.path)), started(api.Model(model.path), frame)
    del engine.model, session.policy
    gc.collect()
    assert engine.run(frame) == outputs
    assert session.next()


def test_threads_can_share_an_engine(engine, frame):
    frames = [np.roll(frame, 9 * i, axis=0) for i in range(32)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(engine.run, frames)) == list(map(engine.run, frames))


def test_python_runs_while_the_library_does(engine, photo):
    """The library waits on a pipe that only another Python thread can fill."""
    read, write = os.pipe()
    faulthandler.dump_traceback_later(60, exit=True, file=sys.__stderr__)  # It needs no GIL.
    with ThreadPoolExecutor() as pool:
        outputs = pool.submit(engine.run, f"/dev/fd/{read}")
        with open(write, "wb", buffering=0) as pipe:
            for start in range(0, photo.stat().st_size, 4096):
                pipe.write(photo.read_bytes()[start : start + 4096])
    faulthandler.cancel_dump_traceback_later()
    os.close(read)
    assert outputs.result() == engine.run(photo)


@pytest.mark.parametrize(
    ("typed", "answer", "certainty"),
    [
        ("Black, grey", ["grey", "black"], None),
        ("none probably", [], "probably"),
        ("guessing brown", ["brown"], "guessing"),
        ("cannot tell", None, None),
    ],
)
def test_typed_text_is_read_and_described_as_in_the_command(
    hunch, model, photo, typed, answer, certainty
):
    session = started(model, photo)
    session.answer("wing_color", typed)
    described = session.describe()
    (step,) = described["steps"]
    assert (step["answer"], step["certainty"]) == (answer, certainty)
    if answer is not None:
        expected = hunch.json("predict", model.path, photo, "--set", f"wing_color={typed}")
        assert (described["top"], described["concepts"]) == (expected["top"], expected["concepts"])


def test_views_and_descriptions(blocks_model):
    model = api.Model(blocks_model)
    engine, session = api.Engine(model, threads=1), api.Session(model)
    drawn = blocks.picture((5, 2, blocks.GREEN), (1, 6, blocks.WHITE), eyes=[(320, 90)])
    swan, frog = engine.find(np.array(drawn))
    assert frog.where["eye"] == pytest.approx((320, 90), abs=3)
    session.start(swan)
    alone = session.prediction
    assert session.is_unseen("eye") and not session.remove_view(0)
    session.add_view(frog)
    assert session.views == [swan, frog] and not session.is_unseen("eye")
    assert session.remove_view(1) and session.prediction == alone
    session.start_description()
    assert session.views == [] and session.prediction.probability == pytest.approx(1 / 3)


def test_findings_and_their_maps(ward_model):
    model = api.Model(ward_model)
    (film,) = api.Engine(model).find(ward.film(pixels=ward.values(mass=(2, 3), air=(6, 1))))
    assert film.maps.area == (0, 0, ward.WIDTH, ward.HEIGHT)
    assert np.argwhere(np.array(film.maps.grids["mass"]) == 1).tolist() == [[3, 2]]
    assert film.where["air"] == pytest.approx((6.5 * 30, 1.5 * 20), abs=1)
    session = api.Session(model)
    session.start(film)
    assert session.findings == {"mass": "likely", "air": "likely", "fluid": "open"}
    assert (session.suspected, session.critical) == (["air"], None)
    session.answer("air", True)
    assert (session.critical, session.decision, session.next()) == ("air", "positive", None)


def test_the_log_tells_of_a_run_and_names_no_image(model, photo, caplog):
    with caplog.at_level("DEBUG", "hunch"):
        api.Engine(model, threads=1).run(photo)
    assert [record.levelname for record in caplog.records[-2:]] == ["INFO", "DEBUG"]
    assert "took" in caplog.messages[-1] and photo.stem not in caplog.text


def test_a_run_is_cancelled_from_another_thread(engine, frame, tmp_path):
    """The run waits for its image in a pipe, so it is surely going on."""
    before = engine.run(frame)
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(engine.run, pipe)
        with pipe.open("wb") as file:
            engine.cancel()
            Image.fromarray(frame).save(file, "PNG")
        assert running.exception().status == api.Status.CANCELLED
    engine.cancel()
    assert engine.run(frame) == before
