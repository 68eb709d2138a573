"""A session: one case, from concept outputs through questions and answers to a label."""

import ctypes
import json
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from hunch import _c
from hunch._image import Image, Source, c_image
from hunch._model import (
    Model,
    Option,
    Policy,
    Question,
    StrPath,
    Threshold,
    c_path,
    number,
    read_threshold,
)

Certainty = Literal["guessing", "probably", "definitely"]
Stop = Literal["no_questions", "budget", "confident", "not_worth_it"]
CERTAINTIES: tuple[Certainty | None, ...] = (None, "guessing", "probably", "definitely")
STOPS: tuple[Stop | None, ...] = (None, "no_questions", "budget", "confident", "not_worth_it")

Answer = Option | str | bool | Iterable[Option | str] | None
"""The options that are true, or their ids, or text as a person types it: "black, white".

True is "yes", False is "no", and None is "cannot tell".
"""

ALL_BUT_THE_RECORD = (1 << 7) - 1  # Of hunch_part.

UNFAMILIAR = 0.1
"""Below this familiarity, the image may show nothing that the model knows."""


@dataclass(frozen=True)
class Prediction:
    """A label and its probability, or for regression a value. All are None before any case."""

    label: str | None
    probability: float | None
    value: float | None = None


@dataclass(frozen=True)
class Choice:
    """The question that the policy would ask next, and why."""

    question: Question
    cpu: float
    cis: float
    cost: float
    score: float


@dataclass(frozen=True)
class Step:
    """An answer or intervention that a session has taken."""

    question: Question
    answer: tuple[str, ...] | None
    certainty: Certainty | None
    cost: float
    spent: float
    intervention: bool


@dataclass(frozen=True)
class Flip:
    """An answer that would change the label, and its chance going by the backbone."""

    question: Question
    answer: tuple[str, ...]
    chance: float
    prediction: Prediction


def chosen(question: Question, answer: Any) -> tuple[str, ...]:
    return tuple(option.id for i, option in enumerate(question.options) if answer.options >> i & 1)


def option_ids(answer: Answer) -> list[str]:
    if isinstance(answer, bool):
        return ["yes" if answer else "no"]
    if isinstance(answer, Option):
        answer = [answer]
    if isinstance(answer, Mapping) or not isinstance(answer, Iterable | None):
        raise TypeError(f"an answer is the options that are true, or their ids, not {answer!r}")
    return [option.id if isinstance(option, Option) else option for option in answer or ()]


class Session:
    """One case at a time. Without a policy it uses Policy(model)."""

    def __init__(
        self, model: Model, policy: Policy | StrPath | None = None, *, budget: float | None = None
    ) -> None:
        self.model = model
        self.policy = policy if isinstance(policy, Policy) else Policy(model, policy)
        self._object = _c.Object("session_create", model._object, self.policy._object)
        if budget is not None:
            self.set_budget(budget)

    def _call(self, name: str, *arguments: Any) -> Any:
        with self._object.lock:
            return _c.call(f"session_{name}", self._object, *arguments)

    def _index(self, question: Question | str) -> int:
        name = _c.string(question.id if isinstance(question, Question) else question)
        return int(_c.call("model_find_question", self.model._object, name))

    def _take(
        self, how: str, question: Question | str, answer: Answer, certainty: Certainty | None
    ) -> None:
        index, parsed = self._index(question), _c.Answer()
        asked = _c.call("model_question", self.model._object, index)
        if isinstance(answer, str):
            _c.call("answer_parse", asked, _c.string(answer), parsed)
            parsed.certainty = CERTAINTIES.index(certainty) or parsed.certainty
        else:
            given = {
                "answer": None if answer is None else option_ids(answer),
                "certainty": certainty,
            }
            _c.call("answer_parse_json", asked, json.dumps(given).encode(), parsed)
        self._call(how, index, parsed)

    def _prediction(self, found: Any) -> Prediction:
        if found.label == _c.NOT_FOUND:
            return Prediction(None, None, number(found.value))
        return Prediction(self.model.labels[found.label], number(found.probability))

    def set_budget(self, budget: float) -> None:
        """Replaces the policy's budget, in this case and later ones."""
        self._call("set_budget", budget)

    def start(self, outputs: Iterable[float]) -> None:
        """Begins a case from what Engine.run gave, or from outputs computed elsewhere."""
        values = list(outputs)
        self._call("start", _c.Outputs((ctypes.c_float * len(values))(*values), len(values)))

    def next(self) -> Choice | None:
        """The next question. It stays the same until the answers change."""
        found = _c.Choice()
        if not self._call("next", found):
            return None
        question = self.model.questions[found.question]
        return Choice(question, found.cpu, found.cis, found.cost, found.score)

    def answer(
        self, question: Question | str, answer: Answer, *, certainty: Certainty | None = None
    ) -> None:
        """Takes the answer to any open question that the budget allows, and spends its cost."""
        if certainty not in CERTAINTIES:
            raise ValueError(f"certainty is one of {CERTAINTIES}, not {certainty!r}")
        self._take("answer", question, answer, certainty)

    def intervene(self, question: Question | str, answer: Answer) -> None:
        """Sets a question's concepts at no cost. None gives them back to the backbone."""
        self._take("intervene", question, answer, None)

    def undo(self) -> bool:
        """Takes back the last answer or intervention, if there is one."""
        return bool(self._call("undo"))

    @property
    def prediction(self) -> Prediction:
        return self._prediction(self._call("prediction"))

    def top(self, count: int = 5) -> list[Prediction]:
        """The likeliest labels, in order."""
        found = (_c.Prediction * min(count, len(self.model.labels)))()
        return [self._prediction(each) for each in found[: self._call("top", found, len(found))]]

    @property
    def shortlist(self) -> list[Prediction]:
        """Labels that include the true one at the rate of Policy.coverage. Empty without one."""
        with self._object.lock:
            return self.top(self._call("shortlist_length"))

    @property
    def decision(self) -> Literal["negative", "positive", "refer"] | None:
        """By the policy's threshold. Where there is one, act on it and not on the label."""
        name = _c.call("decision_name", self._call("decision"))
        return name.decode() if name else None

    @property
    def provisional(self) -> bool:
        """Whether the decision comes while a question remains, which may change it."""
        return bool(self._call("is_provisional"))

    @property
    def threshold(self) -> Threshold | None:
        """The cuts that hold for what is known now. Without any, the band is from 0 to infinity."""
        return read_threshold(self._call("threshold"))

    @property
    def excluded(self) -> str | None:
        """A label that the policy leaves out, if those are likelier than the ones it allows."""
        label = self._call("excluded")
        return None if label == _c.NOT_FOUND else str(self.model.labels[label])

    def describe(self) -> dict[str, Any]:
        """The case as `hunch` and its records describe it, with its steps and next question."""
        text = ctypes.c_void_p()
        self._call("describe", ALL_BUT_THE_RECORD, text)
        try:
            return dict(json.loads(ctypes.string_at(text)))
        finally:
            _c.call("text_free", text)

    @property
    def concepts(self) -> dict[str, float]:
        """Each concept's probability, or a grade's level, as predicted or answered."""
        with self._object.lock:
            return {name: self._call("concept", i) for i, name in enumerate(self.model.concepts)}

    @property
    def familiarity(self) -> float | None:
        """How well the concepts fit any label, from 0 to 1. See UNFAMILIAR."""
        return number(self._call("familiarity"))

    @property
    def spent(self) -> float:
        return float(self._call("spent"))

    @property
    def budget_left(self) -> float:
        return float(self._call("budget_left"))

    @property
    def stop_reason(self) -> Stop | None:
        """Why there is no next question."""
        return STOPS[int(self._call("stop_reason"))]

    @property
    def steps(self) -> list[Step]:
        with self._object.lock:
            return [self._step(self._call("step", i)[0]) for i in range(self._call("step_count"))]

    def _step(self, step: Any) -> Step:
        question = self.model.questions[step.question]
        answer = None if step.answer.cannot_tell else chosen(question, step.answer)
        certainty = CERTAINTIES[step.answer.certainty]
        return Step(question, answer, certainty, step.cost, step.spent, step.intervention)

    def separates(self, question: Question | str) -> tuple[str, str] | None:
        """The two leading labels that a question does most to tell apart, the likelier first."""
        found = (ctypes.c_size_t * 2)()
        if not self._call("separates", self._index(question), found):
            return None
        return self.model.labels[found[0]], self.model.labels[found[1]]

    def explain(self, count: int = 5) -> dict[str, float]:
        """The concepts that count most for the label against the runner-up, with their weights."""
        found = (_c.Reason * min(count, len(self.model.concepts)))()
        reasons = found[: self._call("explain", found, len(found))]
        return {self.model.concepts[reason.concept_index]: reason.weight for reason in reasons}

    def find_flip(self) -> Flip | None:
        """The likeliest answer to any one question that would change the label."""
        found = _c.Flip()
        if not self._call("find_flip", found):
            return None
        question = self.model.questions[found.question]
        prediction = self._prediction(found.prediction)
        return Flip(question, chosen(question, found.answer), found.chance, prediction)

    def record(
        self,
        path: StrPath,
        *,
        case_id: str | None = None,
        image: Image | Source | None = None,
        finished: bool = True,
        by: str | None = None,
    ) -> None:
        """Appends the case to a file of records. Of the image it keeps checksums and the view."""
        with self._object.lock:
            if case_id is not None:
                self._call("set_case_id", _c.string(case_id))
            if image is not None:
                view, checksum = c_image(image), ctypes.create_string_buffer(17)
                _c.call("image_checksum", view, checksum)
                self._call("set_image", checksum, view)
                _c.call("image_fingerprint", view, checksum)
                self._call("set_fingerprint", checksum)
            self._call("set_author", _c.string(by or ""))
            _c.call("records_append", c_path(path), self._object, not finished)

    def resume(self, record: dict[str, Any]) -> None:
        """Takes up a case from read_records, finished or not."""
        self._call("resume", json.dumps(record).encode())


def read_records(path: StrPath) -> Iterator[dict[str, Any]]:
    """The records in a file, oldest first. A damaged line gives a warning, and spoils no other."""
    records = _c.Object("records_open", c_path(path))
    record, error = ctypes.POINTER(_c.Record)(), _c.Failure()
    while _c.function("records_next")(records, record, error):
        if record:
            yield json.loads(record[0].json)
        else:
            warnings.warn(error.message.decode(errors="replace"), stacklevel=2)
