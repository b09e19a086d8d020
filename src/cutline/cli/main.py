"""The entry point, which loads only the command that was asked for."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from cutline.errors import CutlineError

COMMANDS = {
    "caption": "caption images",
    "evaluate": "score captions against references",
    "train": "train a small captioner",
    "serve": "caption and correct photos on a local web page",
    "reproduce": "run an experiment from the papers",
}


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="cutline", description="Caption images with frozen pretrained models."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if words[:1] == [name]:
            module = import_module(f"cutline.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(words)


def main(argv: Sequence[str] | None = None) -> int:
    args = parse(list(sys.argv[1:] if argv is None else argv))
    try:
        return int(args.run(args))
    except BrokenPipeError:  # As in `cutline caption photos/ | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (CutlineError, OSError) as error:
        print(f"cutline: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("cutline: interrupted", file=sys.stderr)
        return 130


def run() -> NoReturn:
    """`main` as a whole process. Collecting less often, and not at exit, saves it a second."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    sys.exit(main())
