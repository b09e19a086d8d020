"""Errors whose message is written for the user."""

from importlib.util import find_spec


class CutlineError(Exception):
    """Bad input or a missing resource. The command prints the message with no traceback."""


class ImageError(CutlineError):
    """One image could not be read or captioned. The others in a job go on."""


def require_extra(module: str, extra: str) -> None:
    """Say what to install when an optional dependency is absent."""
    if find_spec(module) is None:
        raise CutlineError(
            f"this needs {module}: run pip install '.[{extra}]' in Cutline's source folder"
        )
