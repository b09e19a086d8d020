"""File names and errors as text."""

import os
import re

from cutline.errors import CutlineError, ImageError

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def portable(name: str) -> str:
    """A name from the system as the same text under every locale."""
    return os.fsencode(name).decode("utf-8", "surrogateescape")


def printable(text: str) -> str:
    """Spell out tabs, line breaks and terminal escapes, all of which a file name may hold."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    """Text that every writer can store on one line."""
    return " ".join(re.sub(r"[\ud800-\udfff\ufffe\uffff]", "", _CONTROL.sub(" ", text)).split())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def cause_of(error: Exception) -> str:
    """Why a file could not be used, in one line and without its name."""
    if isinstance(error, ImageError):
        return error.cause
    if isinstance(error, CutlineError):
        return str(error)
    if isinstance(error, MemoryError):
        return "there is not enough memory to open it"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror[0].lower() + error.strerror[1:]
    detail = getattr(error, "strerror", None) or str(error)
    return f"the file is truncated or damaged ({one_line(detail)})"
