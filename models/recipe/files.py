"""Reading settings strictly, and writing state safely."""

import dataclasses
import types
import typing
from pathlib import Path
from typing import Any, Literal, TypeVar

import torch
import yaml

T = TypeVar("T")


class InputError(Exception):
    """A fault in the user's files. Its message is one line that names the file and the cause."""


def read_yaml(path: Path) -> dict[str, Any]:
    """A YAML mapping whose scalars are all strings, as in libyaml: `no` is a word, not False."""
    try:
        document = yaml.load(path.read_bytes(), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from error
    if not isinstance(document, dict):
        raise InputError(f"{path}: expected keys and values")
    return document


def write_yaml(path: Path, document: dict[str, Any]) -> None:
    """Scalars were read as text. Without YAML's implicit types, 224 is written back unquoted."""
    dumper = type("Untyped", (yaml.SafeDumper,), {"yaml_implicit_resolvers": {}})
    style = {"sort_keys": False, "allow_unicode": True, "default_flow_style": None}
    path.write_text(yaml.dump(document, Dumper=dumper, **style), "utf-8")


def parse(kind: type[T], value: Any, where: str) -> T:
    """Builds the dataclass `kind` from part of a document, refusing keys that it lacks."""
    if not isinstance(value, dict):
        raise InputError(f"{where}: expected keys and values")
    hints = typing.get_type_hints(kind)
    for key in value:
        if key not in hints:
            raise InputError(f'{where}: unknown key "{key}"; expected one of {", ".join(hints)}')
    for field in dataclasses.fields(kind):  # type: ignore[arg-type]
        if field.default is dataclasses.MISSING and field.name not in value:
            raise InputError(f'{where}: "{field.name}" is missing')
    try:
        return kind(**{k: _convert(hints[k], v, f"{where}: {k}") for k, v in value.items()})
    except ValueError as error:
        raise InputError(f"{where}: {error}") from error


def _convert(hint: Any, value: Any, where: str) -> Any:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (types.UnionType, typing.Union):  # X | None, or X | tuple[X, ...] | None
        listed = isinstance(value, list) and typing.get_origin(arguments[1]) is tuple
        return _convert(arguments[1 if listed else 0], value, where)
    if dataclasses.is_dataclass(hint):
        return parse(typing.cast(type, hint), value, where)
    if origin is tuple:
        items = value if isinstance(value, list) else [value]
        return tuple(_convert(arguments[0], item, where) for item in items)
    if origin is Literal or hint is bool:
        words = arguments or ("true", "false")
        if value not in words:
            raise InputError(f'{where}: "{value}" is not one of {", ".join(words)}')
        return value == "true" if hint is bool else value
    try:
        if isinstance(value, str):
            return hint(value)
    except ValueError:
        pass
    expected = {int: "a whole number", float: "a number"}.get(hint, "text")
    raise InputError(f'{where}: expected {expected}, found "{value}"')


def save(state: object, path: Path) -> None:
    """Replaces `path` in one step, so that an interrupted run leaves the old state whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    torch.save(state, partial)
    partial.replace(path)
