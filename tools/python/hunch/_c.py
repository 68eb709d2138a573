"""include/hunch.h, as ctypes sees it. ctypes releases the GIL for every call."""

import ctypes
import enum
import functools
import json
import logging
import threading
import weakref
from collections.abc import Callable
from ctypes import POINTER, c_bool, c_char, c_char_p, c_double, c_float, c_int, c_size_t, c_uint
from ctypes import c_void_p as handle
from pathlib import Path
from typing import Any

NOT_FOUND = c_size_t(-1).value


class Status(enum.IntEnum):
    """Why a call failed."""

    ARGUMENT = 1
    IO = 2
    INVALID = 3
    UNSUPPORTED = 4
    LIMIT = 5
    MEMORY = 6
    MISMATCH = 7
    NO_SUBJECT = 8
    CANCELLED = 9


class Error(Exception):
    """A failure that the library reported, with its message."""

    def __init__(self, message: str, status: Status = Status.ARGUMENT) -> None:
        super().__init__(message)
        self.status = status


STRUCTURES: dict[str, Any] = {}


def structure(name: str, /, **fields: Any) -> Any:
    STRUCTURES[name] = type(name, (ctypes.Structure,), {"_fields_": list(fields.items())})
    return STRUCTURES[name]


# fmt: off
Failure = structure("error", status=c_int, message=c_char * 1024)
Option = structure("option", id=c_char_p, text=c_char_p, level=c_double)
Question = structure("question", id=c_char_p, text=c_char_p, kind=c_int, options=POINTER(Option),
                     option_count=c_size_t, first_concept=c_size_t, concept_count=c_size_t,
                     mean=c_double, std=c_double)
Outputs = structure("outputs", values=POINTER(c_float), count=c_size_t)
EngineOptions = structure("engine_options", threads=c_size_t, reserved=ctypes.c_uint64 * 7)
Detector = structure("detector", bits=c_uint, inverted=c_bool, window_center=c_double,
                     window_width=c_double)
Pixels = structure("pixels", data=handle, format=c_int, width=c_size_t, height=c_size_t,
                   stride=c_size_t, detector=Detector, reserved=ctypes.c_uint64 * 4)
Region = structure("region", x=c_size_t, y=c_size_t, width=c_size_t, height=c_size_t)
Image = structure("image", path=c_char_p, data=c_char_p, size=c_size_t, pixels=POINTER(Pixels),
                  region=Region, flip=c_bool, force=c_bool, reserved=ctypes.c_uint64 * 4)
Preview = structure("preview", pixels=Pixels, full_width=c_size_t, full_height=c_size_t)
PreviewOptions = structure("preview_options", model=handle, max_width=c_size_t, max_height=c_size_t,
                           reserved=ctypes.c_uint64 * 4)
Sighting = structure("sighting", visible=c_double, x=c_double, y=c_double)
Maps = structure("maps", values=POINTER(c_float), rows=c_size_t, columns=c_size_t, x=c_double,
                 y=c_double, width=c_double, height=c_double)
Origin = structure("origin", time=c_char * 32, placed=c_bool, latitude=c_double, longitude=c_double)
Subject = structure("subject", region=Region, outputs=Outputs, sightings=POINTER(Sighting),
                    maps=POINTER(Maps), patient=ctypes.c_uint64, origin=Origin,
                    reserved=ctypes.c_uint64 * 4)
Subjects = structure("subjects", items=POINTER(Subject), count=c_size_t)
Example = structure("example", label=c_char_p, outputs=Outputs, subject=ctypes.c_uint64,
                    reserved=ctypes.c_uint64 * 4)
Answer = structure("answer", options=ctypes.c_uint64, cannot_tell=c_bool, certainty=c_int)
Prediction = structure("prediction", label=c_size_t, probability=c_double, value=c_double)
Choice = structure("choice", question=c_size_t, cpu=c_double, cis=c_double, cost=c_double,
                   score=c_double)
Step = structure("step", question=c_size_t, answer=Answer, cost=c_double, spent=c_double,
                 intervention=c_bool)
Reason = structure("reason", concept_index=c_size_t, weight=c_double)
Flip = structure("flip", question=c_size_t, answer=Answer, chance=c_double, prediction=Prediction)
Threshold = structure("threshold", value=c_double, refer_low=c_double, refer_high=c_double)
Record = structure("record", line=c_size_t, json=c_char_p)  # Only its start: the JSON has the rest.
# fmt: on

Logger = ctypes.CFUNCTYPE(None, handle, c_int, c_char_p)
out, failure = POINTER(handle), POINTER(Failure)

# Each function without its prefix: its result, and then its parameters.
FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "set_logger": (None, Logger, handle),
    "model_open": (c_int, c_char_p, out, failure),
    "model_free": (None, handle),
    "model_path": (c_char_p, handle),
    "model_policy_path": (c_char_p, handle),
    "model_has_policy": (c_bool, handle),
    "model_name": (c_char_p, handle),
    "model_task": (c_int, handle),
    "model_notice": (c_char_p, handle),
    "model_checksum": (c_char_p, handle),
    "model_has_backbone": (c_bool, handle),
    "model_finds": (c_char_p, handle),
    "model_sees_parts": (c_bool, handle),
    "model_has_maps": (c_bool, handle),
    "model_question_count": (c_size_t, handle),
    "model_concept_count": (c_size_t, handle),
    "model_label_count": (c_size_t, handle),
    "model_question": (POINTER(Question), handle, c_size_t),
    "model_concept": (c_char_p, handle, c_size_t),
    "model_label": (c_char_p, handle, c_size_t),
    "model_scientific_name": (c_char_p, handle, c_size_t),
    "model_code": (c_char_p, handle, c_size_t),
    "model_find_label": (c_size_t, handle, c_char_p, failure),
    "model_find_question": (c_size_t, handle, c_char_p, failure),
    "question_find_option": (c_size_t, POINTER(Question), c_char_p, failure),
    "policy_load": (c_int, handle, c_char_p, out, failure),
    "policy_free": (None, handle),
    "policy_budget": (c_double, handle),
    "policy_cost": (c_double, handle, c_size_t),
    "policy_coverage": (c_double, handle),
    "policy_weighs_certainty": (c_bool, handle),
    "policy_threshold": (Threshold, handle),
    "engine_create": (c_int, handle, POINTER(EngineOptions), out, failure),
    "engine_free": (None, handle),
    "engine_find": (c_int, handle, POINTER(Image), c_size_t, POINTER(Subjects), failure),
    "engine_run": (c_int, handle, POINTER(Image), POINTER(Outputs), failure),
    "engine_selftest": (c_int, handle, failure),
    "engine_cancel": (None, handle),
    "engine_threads": (c_size_t, handle),
    "image_checksum": (c_int, POINTER(Image), c_char_p, failure),
    "image_fingerprint": (c_int, POINTER(Image), c_char_p, failure),
    "preview_create": (c_int, POINTER(Image), POINTER(PreviewOptions), out, failure),
    "preview_free": (None, handle),
    "session_create": (c_int, handle, handle, out, failure),
    "session_free": (None, handle),
    "session_set_budget": (c_int, handle, c_double, failure),
    "session_start_subject": (c_int, handle, POINTER(Subject), failure),
    "session_start_description": (c_int, handle, failure),
    "session_add_view": (c_int, handle, POINTER(Subject), failure),
    "session_remove_view": (c_bool, handle, c_size_t),
    "session_view_count": (c_size_t, handle),
    "session_view": (POINTER(Subject), handle, c_size_t),
    "session_is_unseen": (c_bool, handle, c_size_t),
    "session_next": (c_bool, handle, POINTER(Choice)),
    "session_stop_reason": (c_int, handle),
    "session_separates": (c_bool, handle, c_size_t, POINTER(c_size_t)),
    "session_answer": (c_int, handle, c_size_t, Answer, failure),
    "session_intervene": (c_int, handle, c_size_t, Answer, failure),
    "session_undo": (c_bool, handle),
    "session_step_count": (c_size_t, handle),
    "session_step": (POINTER(Step), handle, c_size_t),
    "session_prediction": (Prediction, handle),
    "session_top": (c_size_t, handle, POINTER(Prediction), c_size_t),
    "session_shortlist_length": (c_size_t, handle),
    "session_familiarity": (c_double, handle),
    "session_excluded": (c_size_t, handle),
    "session_rarity": (c_size_t, handle),
    "session_correct": (c_int, handle, c_char_p, failure),
    "session_correction": (c_char_p, handle),
    "session_concept": (c_double, handle, c_size_t),
    "session_explain": (c_size_t, handle, POINTER(Reason), c_size_t),
    "session_find_flip": (c_bool, handle, POINTER(Flip)),
    "session_spent": (c_double, handle),
    "session_budget_left": (c_double, handle),
    "session_threshold": (Threshold, handle),
    "session_decision": (c_int, handle),
    "session_is_provisional": (c_bool, handle),
    "session_label_threshold": (Threshold, handle, c_size_t),
    "session_label_decision": (c_int, handle, c_size_t),
    "session_has_label": (c_bool, handle, c_size_t),
    "session_finding": (c_int, handle, c_size_t),
    "session_finding_as_seen": (c_int, handle, c_size_t),
    "session_suspects": (c_bool, handle, c_size_t),
    "session_critical": (c_size_t, handle),
    "finding_name": (c_char_p, c_int),
    "decision_name": (c_char_p, c_int),
    "session_set_case_id": (c_int, handle, c_char_p, failure),
    "session_set_image": (c_int, handle, c_char_p, POINTER(Image), failure),
    "session_set_fingerprint": (c_int, handle, c_char_p, failure),
    "session_set_author": (c_int, handle, c_char_p, failure),
    "session_describe": (c_int, handle, c_uint, out, failure),
    "text_free": (None, handle),
    "answer_parse": (c_int, POINTER(Question), c_char_p, POINTER(Answer), failure),
    "answer_parse_json": (c_int, POINTER(Question), c_char_p, POINTER(Answer), failure),
    "session_resume": (c_int, handle, c_char_p, failure),
    "teach": (c_int, handle, POINTER(Example), c_size_t, c_char_p, out, failure),
    "records_append": (c_int, c_char_p, handle, c_int, failure),
    "records_open": (c_int, c_char_p, out, failure),
    "records_free": (None, handle),
    "records_next": (c_bool, handle, POINTER(POINTER(Record)), failure),
}


def log(_: int | None, level: int, message: bytes) -> None:
    levels = logging.DEBUG, logging.INFO, logging.WARNING
    logging.getLogger("hunch").log(levels[level], "%s", message.decode(errors="replace"))


LOGGER = Logger(log)  # It must outlive every call.


@functools.cache
def library() -> ctypes.CDLL:
    """A wheel brings its own library, and the Debian package uses the system's."""
    bundled = Path(__file__).parent / "lib/libhunch.so"
    loaded = ctypes.CDLL(str(bundled) if bundled.exists() else "libhunch.so.0")
    for name, (result, *parameters) in FUNCTIONS.items():
        function = getattr(loaded, f"hunch_{name}")
        function.restype, function.argtypes = result, parameters
    loaded.hunch_set_logger(LOGGER, None)
    return loaded


def function(name: str) -> Callable[..., Any]:
    found: Callable[..., Any] = getattr(library(), f"hunch_{name}")
    return found


def call(name: str, *arguments: Any) -> Any:
    """Calls a function. If it takes an error, this passes one, and raises what is put there."""
    if FUNCTIONS[name][-1] is not failure:
        return function(name)(*arguments)
    error = Failure()
    result = function(name)(*arguments, error)
    if error.status:
        raise Error(error.message.decode(errors="replace"), Status(error.status))
    return result


def string(text: str | bytes) -> bytes:
    """Text for C, which would take a zero byte for its end."""
    encoded = text.encode() if isinstance(text, str) else text
    if b"\0" in encoded:
        raise ValueError("embedded null byte")
    return encoded


def call_for_json(name: str, *arguments: Any) -> dict[str, Any]:
    """Calls a function whose last result is JSON for the caller to free."""
    text = handle()
    call(name, *arguments, text)
    try:
        return dict(json.loads(ctypes.string_at(text)))
    finally:
        call("text_free", text)


def size(value: int, name: str) -> int:
    """A number for a size_t, which ctypes would wrap round."""
    if not 0 <= value <= NOT_FOUND:
        raise ValueError(f"{name} is out of range: {value}")
    return value


def release(free: Callable[..., Any], pointer: handle, parents: tuple[Any, ...]) -> None:
    """Holding its parents until now is what frees an object before them."""
    free(pointer)


class Object:
    """One of the library's objects, freed when Python has finished with it."""

    def __init__(self, maker: str, *arguments: Any) -> None:
        pointer = handle()
        call(maker, *arguments, pointer)
        self._as_parameter_ = pointer
        self.lock = threading.RLock()  # For the kinds that serve one thread at a time.
        free = function(f"{maker.partition('_')[0]}_free")
        # At exit, another thread may still be inside the library.
        weakref.finalize(self, release, free, pointer, arguments).atexit = False
