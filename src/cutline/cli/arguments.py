"""Command-line flags made from a dataclass of options, so that each is declared once."""

import argparse
from collections.abc import Collection
from typing import Any

from cutline.options.fields import Declaration, declarations


def add_options(parser: argparse.ArgumentParser, options: type, omit: Collection[str] = ()) -> None:
    """Add a flag for each field, in the help section that its class names as `SECTION`."""
    sections: dict[str, Any] = {}
    for declared in declarations(options):
        if declared.name in omit:
            continue
        if declared.section not in sections:
            sections[declared.section] = parser.add_argument_group(declared.section)
        sections[declared.section].add_argument(
            declared.flag, dest=declared.name, default=argparse.SUPPRESS, **_parsing(declared)
        )


def given_options(args: argparse.Namespace, options: type) -> dict[str, Any]:
    """The options that the user typed, as keyword arguments."""
    typed = vars(args)
    return {each.name: typed[each.name] for each in declarations(options) if each.name in typed}


def _parsing(declared: Declaration) -> dict[str, Any]:
    text = declared.help.replace("%", "%%")
    if declared.kind is bool:
        action = "store_true" if declared.default is False else argparse.BooleanOptionalAction
        return {"action": action, "help": text}
    if declared.default not in (None, ()):
        text += f" (default: {declared.default})"
    return {
        "action": "append" if declared.repeats else "store",
        "type": declared.kind,
        "choices": declared.choices,
        "metavar": declared.metavar,
        "help": text,
    }
