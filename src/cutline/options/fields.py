"""How an option is declared and checked. The command, Python and the page all read this."""

import dataclasses
import difflib
import inspect
import math
import os
from collections.abc import Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin

from cutline.errors import CutlineError

T = TypeVar("T")
_KIND_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def option(
    default: Any,
    help: str,
    *,
    choices: tuple[Any, ...] | None = None,
    low: float | None = None,
    high: float | None = None,
    metavar: str | None = None,
    flag: str | None = None,
) -> Any:
    """Declare a field of type bool, int, float, str, one of them or None, or a tuple of one."""
    about = {"help": help, "choices": choices, "low": low, "high": high, "metavar": metavar}
    return dataclasses.field(default=default, metadata={**about, "flag": flag})


def flag_for(name: str) -> str:
    return f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}"


@dataclasses.dataclass(frozen=True)
class Declaration:
    name: str
    flag: str
    section: str
    kind: type
    repeats: bool
    default: Any
    help: str
    choices: tuple[Any, ...] | None
    low: float | None
    high: float | None
    metavar: str | None

    def checked(self, value: Any) -> Any:
        """The value in its stored form, or an error that names the option."""
        if value is None:
            return self.default
        if self.repeats:
            several = isinstance(value, list | tuple | set | frozenset)
            return tuple(self._checked_one(each) for each in (value if several else [value]))
        return self._checked_one(value)

    def _checked_one(self, value: Any) -> Any:
        if self.kind is str and isinstance(value, os.PathLike):
            value = os.fspath(value)
        if self.kind is float and type(value) is int:
            value = float(value)
        kind: Any = type(value)
        if kind is not self.kind or (kind is float and not math.isfinite(value)):
            raise CutlineError(f"{self.flag} must be {_KIND_NAMES[self.kind]}, not {value!r}")
        if self.choices and value not in self.choices:
            known = ", ".join(map(str, self.choices))
            raise CutlineError(f"{self.flag} must be one of {known}, not {value!r}")
        if self.low is not None and value < self.low:
            raise CutlineError(f"{self.flag} must be {self.low} or more, not {value}")
        if self.high is not None and value > self.high:
            raise CutlineError(f"{self.flag} must be {self.high} or less, not {value}")
        return value


@cache
def declarations(options: type) -> tuple[Declaration, ...]:
    """Every option of a dataclass: its own first, then those of each base class in turn."""
    fields = {field.name: field for field in dataclasses.fields(options)}
    found: dict[str, Declaration] = {}
    for owner in options.__mro__:
        for name in inspect.get_annotations(owner):
            if name in fields and name not in found:
                found[name] = _declaration(fields[name], getattr(owner, "SECTION", "options"))
    return tuple(found.values())


def _declaration(field: dataclasses.Field[Any], section: str) -> Declaration:
    kind: Any = field.type
    repeats = get_origin(kind) is tuple
    if repeats or isinstance(kind, UnionType):
        kind = next(each for each in get_args(kind) if each is not NoneType)
    about = {**field.metadata, "flag": field.metadata["flag"] or flag_for(field.name)}
    return Declaration(
        name=field.name, section=section, kind=kind, repeats=repeats, default=field.default, **about
    )


def check_fields(options: Any) -> None:
    """Check and normalise every field of a frozen dataclass. Call it in `__post_init__`."""
    for declared in declarations(type(options)):  # type: ignore[arg-type]
        value = declared.checked(getattr(options, declared.name))
        object.__setattr__(options, declared.name, value)


def changed_fields(options: Any, part: type) -> list[Declaration]:
    """The options declared by `part` whose value is not the default."""
    return [each for each in declarations(part) if getattr(options, each.name) != each.default]


def build_options(options: type[T], given: Mapping[str, Any]) -> T:
    """Make the dataclass from keyword arguments, naming any that is unknown."""
    known = [declared.name for declared in declarations(options)]  # type: ignore[arg-type]
    for name in given:
        if name not in known:
            near = difflib.get_close_matches(name, known, n=1)
            hint = f"did you mean {near[0]!r}?" if near else f"the options are {', '.join(known)}"
            raise CutlineError(f"unknown option {name!r}: {hint}")
    return options(**given)
