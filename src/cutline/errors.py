"""Errors whose message is written for the user."""

from importlib.util import find_spec


class CutlineError(Exception):
    """Bad input or a missing resource. The command prints the message with no traceback."""


class ImageError(CutlineError):
    """One image could not be read or captioned. The others in a job go on."""

    def __init__(self, cause: str, name: str | None = None):
        super().__init__(cause, name)
        self.cause, self.name = cause, name

    def __str__(self) -> str:
        return f"{self.name}: {self.cause}" if self.name else self.cause


def require_extra(module: str, extra: str) -> None:
    """Say what to install when an optional dependency is absent."""
    if find_spec(module) is None:
        raise CutlineError(
            f"this needs {module}: run pip install '.[{extra}]' in Cutline's source folder"
        )
