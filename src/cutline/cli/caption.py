"""`cutline caption`: caption files, folders, shards and videos."""

import argparse
import io
import sys
from collections.abc import Iterator
from contextlib import closing
from typing import TextIO

from cutline.cli.arguments import add_options, given_options
from cutline.errors import CutlineError
from cutline.jobs.outcomes import Outcome
from cutline.jobs.settings import JobSettings
from cutline.jobs.sources import listed_paths
from cutline.jobs.wording import printable
from cutline.options import Options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s PATH... [-o FILE] [--sidecar] [--xmp] [options]"
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="images, folders, videos or tar shards; - reads a list of them from standard input",
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        default=argparse.SUPPRESS,
        help="write a .jsonl, .json (COCO), .csv or .html file; the same command again resumes",
    )
    add_options(parser, JobSettings, omit=["output"])
    add_options(parser, Options, omit=["traced"])


def run(args: argparse.Namespace) -> int:
    from cutline.jobs.run import Job

    settings = JobSettings(**given_options(args, JobSettings))
    job = Job(_paths(args.paths), Options(**given_options(args, Options)), settings)
    is_single = args.paths == [job.sources[0].path] and job.sources[0].kind != "shard"
    if isinstance(sys.stdout, io.TextIOWrapper):  # Names go out as the bytes that they came as.
        sys.stdout.reconfigure(encoding=sys.getfilesystemencoding(), errors="surrogateescape")
    try:
        with closing(job.run()) as outcomes:
            for outcome in outcomes:
                if outcome.problem:
                    _say(sys.stderr, f"cutline: {outcome.source.name}: {outcome.problem}")
                elif settings.dry_run:
                    _say(sys.stdout, outcome.source.name, *outcome.places)
                elif not settings.saves_captions:
                    for cells in _lines(outcome, named=not is_single):
                        _say(sys.stdout, *cells)
    finally:
        summary = job.summary
        for note in summary.notes:
            _say(sys.stderr, f"cutline: {note}")
        has_counts = summary.done or summary.skipped or summary.failed
        if settings.dry_run and has_counts:
            _say(sys.stderr, f"dry run, nothing written: {summary}".replace(" done", " to do"))
        elif has_counts and (settings.saves_captions or not is_single):
            _say(sys.stderr, str(summary))
    return int(summary.failed > 0)


def _paths(given: list[str]) -> list[str]:
    if not given and sys.stdin.isatty():
        raise CutlineError("give an image or a folder: cutline caption PATH...")
    paths = []
    for path in given or ["-"]:
        paths += listed_paths(sys.stdin.buffer.read()) if path == "-" else [path]
    if not paths:
        raise CutlineError("no PATH was given, and standard input lists none")
    return paths


def _lines(outcome: Outcome, *, named: bool) -> Iterator[list[str]]:
    for scene in outcome.scenes:
        moment = "" if scene.start is None else f"#t={scene.start:g}"
        name = [outcome.source.name + moment] if named or moment else []
        tags = [", ".join(scene.caption.tags)] if scene.caption.tags else []
        yield from ([*name, caption.text, *tags] for caption in scene.caption.ranked)


def _say(stream: TextIO, *cells: str) -> None:
    """Print a line without tearing the progress bar."""
    from tqdm import tqdm

    line = "\t".join(map(printable, cells))
    try:
        line.encode(stream.encoding or "utf-8", stream.errors or "strict")
    except UnicodeEncodeError:
        line = line.encode("ascii", "backslashreplace").decode()
    if stream.isatty() or stream is sys.stderr:
        tqdm.write(line, file=stream)
    else:
        print(line, file=stream, flush=True)
