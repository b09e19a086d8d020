"""A request's query string, as options and the few other things that it may hold."""

from collections.abc import Collection, Mapping
from typing import Any

from starlette.datastructures import QueryParams

from cutline.errors import CutlineError
from cutline.jobs.wording import one_line
from cutline.options import Options
from cutline.options.controls import names_a_file
from cutline.options.fields import declarations

# None of these names a file, a model or a device.
OPTIONS = (
    *("method", "effort", "seed", "tags", "traced"),
    *("ban", "include", "length", "template", "pos", "edit"),
    *("sentiment", "emotion", "neutral", "n"),
)
_SWITCHES = {"true": True, "1": True, "": True, "false": False, "0": False}


class Query:
    def __init__(self, given: QueryParams, known: Collection[str]):
        self._given = given
        if unknown := [name for name in given if name not in known]:
            accepted = ", ".join(known) or "nothing"
            raise CutlineError(f"this request cannot set {unknown[0]!r}: it takes {accepted}")

    def __contains__(self, name: str) -> bool:
        return name in self._given

    def one(self, name: str) -> str:
        values = self._given.getlist(name)
        if len(values) != 1:
            raise CutlineError(f"this request needs exactly one value for {name}")
        return values[0]

    def caption(self) -> str:
        return one_line(self.one("text"))

    def number(self, name: str) -> int:
        return _whole(name, self.one(name))

    def numbers(self, name: str) -> list[int]:
        return [_whole(name, value) for value in self._given.getlist(name)]

    def switch(self, name: str) -> bool:
        value = self.one(name) if name in self else "false"
        if value.lower() not in _SWITCHES:
            raise CutlineError(f"{name} must be true or false, not {value!r}")
        return _SWITCHES[value.lower()]

    def options(self, fixed: Mapping[str, Any]) -> Options:
        readers = {bool: self.switch, int: self.number, str: self.one}
        given: dict[str, Any] = {
            each.name: (self._given.getlist if each.repeats else readers[each.kind])(each.name)
            for each in declarations(Options)
            if each.name in OPTIONS and each.name in self
        }
        for ban in given.get("ban", ()):
            # Options splits a ban at its commas, and a method may make new options of the parts.
            if any(names_a_file(part) for part in (ban, *map(str.strip, ban.split(",")))):
                raise CutlineError(f"--ban takes only words here, and {ban!r} looks like a file")
        return Options(**given, **fixed)


def _whole(name: str, value: str) -> int:
    try:
        return int(value)
    except ValueError:
        raise CutlineError(f"{name} must be a whole number, not {value!r}") from None
