"""Checks hand-written task arguments against the signature and annotations of the task's function."""

import inspect
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, is_typeddict

from iaticloud.errors import Refused
from iaticloud.text.flags import flag

_JSON_TYPES: dict[Any, tuple[str, tuple[type, ...]]] = {
    bool: ("true or false", (bool,)),
    str: ("text", (str,)),
    int: ("a whole number", (int,)),
    float: ("a number", (int, float)),
    list: ("a list", (list,)),
    dict: ("an object", (dict,)),
    NoneType: ("null", (NoneType,)),
}
_GATHERING = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


def checked(function: Callable[..., Any], args: Any, kwargs: Any, complete: bool = True) -> inspect.BoundArguments:
    """Returns the arguments, with flags made booleans. Unless `complete`, required ones may be missing or blank."""
    if not isinstance(args, list):
        raise Refused("Positional arguments must be a JSON list, such as [].")
    if not isinstance(kwargs, dict):
        raise Refused('Keyword arguments must be a JSON object, such as {"name": "value"}.')
    signature = inspect.signature(function, eval_str=True)
    try:
        bound = signature.bind_partial(*args, **kwargs)
    except TypeError as error:
        takes = ", ".join(signature.parameters) or "no arguments"
        raise Refused(f"The arguments do not fit: {error}. This task takes {takes}.") from None
    faults = []
    for name, parameter in signature.parameters.items():
        value = bound.arguments.get(name)
        if parameter.kind in _GATHERING:
            continue
        if parameter.default is parameter.empty and _is_blank(value):
            if complete:
                faults.append(f"Fill in “{name}” ({_expected(parameter.annotation)}) before this task runs.")
        elif name in bound.arguments:
            try:
                bound.arguments[name] = _converted(value, parameter.annotation)
            except Refused:
                faults.append(f"“{name}” must be {_expected(parameter.annotation)}, not {_shown(value)}.")
    if faults:
        raise Refused(" ".join(faults))
    return bound


def described(function: Callable[..., Any]) -> Iterator[tuple[str, str, str]]:
    """Yields each parameter's name, what it accepts, and its default."""
    for name, parameter in inspect.signature(function, eval_str=True).parameters.items():
        if parameter.kind not in _GATHERING:
            default = "required" if parameter.default is parameter.empty else f"default {_shown(parameter.default)}"
            yield name, _expected(parameter.annotation), default


def _is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value in (None, [], {})


def _shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)[:100]


def _kind_and_members(annotation: Any) -> tuple[Any, tuple[Any, ...]]:
    """Takes an annotation apart: `list[int]` is `(list, (int,))`."""
    kind, members = get_origin(annotation) or annotation, get_args(annotation)
    if is_typeddict(annotation):
        return dict, ()
    if kind is Union:
        return UnionType, members
    return kind, members


def _converted(value: Any, annotation: Any) -> Any:
    kind, members = _kind_and_members(annotation)
    if kind is bool:
        return flag(value)
    if kind is UnionType:
        if bool in members:
            # `bool | str` says that a flag may be spelt as text, not that any text will do.
            members = tuple(each for each in members if each in (bool, NoneType))
        for member in members:
            with suppress(Refused):
                return _converted(value, member)
        raise Refused
    if (kind is Literal and value not in members) or (kind in _JSON_TYPES and type(value) not in _JSON_TYPES[kind][1]):
        raise Refused
    if kind is list and members:
        return [_converted(item, members[0]) for item in value]
    return value


def _expected(annotation: Any) -> str:
    kind, members = _kind_and_members(annotation)
    if kind is Literal:
        return "one of " + ", ".join(map(_shown, members))
    if kind is UnionType and bool in members:
        return _expected(bool)
    if kind is UnionType:
        return " or ".join(map(_expected, members))
    if kind is list and members:
        return f"a list, each item {_expected(members[0])}"
    return _JSON_TYPES[kind][0] if kind in _JSON_TYPES else "any value"
