"""A session: one case, from concept outputs through questions and answers to a label."""

import ctypes
import json
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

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
from hunch._subject import Subject, c_subject, read_subject

Certainty = Literal["guessing", "probably", "definitely"]
Stop = Literal["no_questions", "budget", "confident", "not_worth_it", "critical"]
Decision = Literal["negative", "positive", "refer"]
Finding = Literal["unlikely", "open", "likely", "absent", "present"]
CERTAINTIES: tuple[Certainty | None, ...] = (None, "guessing", "probably", "definitely")
STOPS: tuple[Stop | None, ...] = (None, *get_args(Stop))

Answer = Option | str | bool | Iterable[Option | str] | None
"""The options that are true, or their ids, or text as a person types it: "black, white".

True is "yes", False is "no", and None is "cannot tell".
"""

ALL_BUT_THE_RECORD = (1 << 8) - 1  # Of hunch_part.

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

    def _name(self, image: Image | Source | None) -> None:
        if image is not None:
            view, checksum = c_image(image), ctypes.create_string_buffer(17)
            _c.call("image_checksum", view, checksum)
            self._call("set_image", checksum, view)
            _c.call("image_fingerprint", view, checksum)
            self._call("set_fingerprint", checksum)

    def start(
        self, outputs: Subject | Iterable[float], *, image: Image | Source | None = None
    ) -> None:
        """Begins a case from what Engine.find or Engine.run gave, or outputs computed elsewhere.

        `image` is only for its record.
        """
        with self._object.lock:
            self._call("start_subject", c_subject(self.model, outputs))
            self._name(image)

    def start_description(self) -> None:
        """Begins a case with no image, whose label comes from the answers alone."""
        self._call("start_description")

    def add_view(
        self, outputs: Subject | Iterable[float], *, image: Image | Source | None = None
    ) -> None:
        """Adds another view of the case's subject. The answers stay."""
        with self._object.lock:
            self._call("add_view", c_subject(self.model, outputs))
            self._name(image)

    def remove_view(self, index: int) -> bool:
        """Takes a view out, unless it is the only one."""
        return bool(self._call("remove_view", _c.size(index, "index")))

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
    def decision(self) -> Decision | None:
        """By the policy's threshold. Where there is one, act on it and not on the label."""
        name = _c.call("decision_name", self._call("decision"))
        return name.decode() if name else None

    def _named(self, kind: str, function: str, keys: Iterable[str]) -> dict[str, Any]:
        """What a function says of each label or question, where it says anything."""
        with self._object.lock:
            said = {k: _c.call(f"{kind}_name", self._call(function, i)) for i, k in enumerate(keys)}
        return {key: name.decode() for key, name in said.items() if name}

    @property
    def present(self) -> list[str]:
        """The independent labels that are decided positive, or with no threshold are likely."""
        with self._object.lock:
            return [name for i, name in enumerate(self.model.labels) if self._call("has_label", i)]

    @property
    def decisions(self) -> dict[str, Decision]:
        """For each independent label that the policy gives a threshold."""
        return self._named("decision", "label_decision", self.model.labels)

    @property
    def findings(self) -> dict[str, Finding]:
        """For each question that the policy judges. The last two values are a person's word."""
        return self._named("finding", "finding", (q.id for q in self.model.questions))

    @property
    def suspected(self) -> list[str]:
        """The critical findings that are not ruled out."""
        with self._object.lock:
            return [q.id for i, q in enumerate(self.model.questions) if self._call("suspects", i)]

    @property
    def critical(self) -> str | None:
        """A critical finding that someone has confirmed, and which has ended the case."""
        index = self._call("critical")
        return None if index == _c.NOT_FOUND else str(self.model.questions[index].id)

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

    @property
    def rarity(self) -> str | None:
        """A label that the image clearly shows, or that leads, although it is not expected here."""
        label = self._call("rarity")
        return None if label == _c.NOT_FOUND else str(self.model.labels[label])

    def correct(self, label: str | None) -> None:
        """Gives the record your label, such as "Blue Jay" or "no bird". None takes it back."""
        self._call("correct", None if label is None else _c.string(label))

    @property
    def correction(self) -> str | None:
        label = self._call("correction")
        return str(label.decode()) if label else None

    def describe(self) -> dict[str, Any]:
        """The case as `hunch` and its records describe it, with its steps and next question."""
        with self._object.lock:
            return _c.call_for_json("session_describe", self._object, ALL_BUT_THE_RECORD)

    @property
    def concepts(self) -> dict[str, float]:
        """Each concept's probability, or a grade's level, as predicted or answered."""
        with self._object.lock:
            return {name: self._call("concept", i) for i, name in enumerate(self.model.concepts)}

    @property
    def views(self) -> list[Subject]:
        """The case's subject as each image shows it. A description has none."""
        with self._object.lock:
            found = [self._call("view", i)[0] for i in range(self._call("view_count"))]
            return [read_subject(self.model, each) for each in found]

    def is_unseen(self, question: Question | str) -> bool:
        """Whether its part is hidden and nobody has described it, so its concepts say nothing."""
        return bool(self._call("is_unseen", self._index(question)))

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
            self._name(image)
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
