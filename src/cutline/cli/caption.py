"""`cutline caption`: caption files and folders."""

import argparse
import json
import os
import sys
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from cutline.cli.arguments import add_options, given_options
from cutline.errors import ImageError
from cutline.jobs.kinds import kind_of
from cutline.options import Options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="images, or folders of them")
    parser.add_argument("-o", "--output", metavar="FILE", help="write a .jsonl file")
    parser.add_argument("--trace", metavar="FILE", help="write every step of the search")
    parser.add_argument("--overwrite", action="store_true", help="replace existing files")
    add_options(parser, Options, omit=["traced"])


def run(args: argparse.Namespace) -> int:
    options = Options(**given_options(args, Options), traced=bool(args.trace))
    from cutline.captioner import Captioner
    from cutline.progress import progress

    paths: list[Path] = []
    for path in map(Path, args.paths):
        found = (each for each in path.rglob("*") if kind_of(each.name) == "image")
        paths += sorted(found) if path.is_dir() else [path]
    failed, mode = 0, "w" if args.overwrite else "x"
    with ExitStack() as stack:
        table = args.output and stack.enter_context(Path(args.output).open(mode))
        trace = args.trace and stack.enter_context(Path(args.trace).open(mode))
        results = Captioner(options).caption_many(paths)
        bar = progress(results, label="captioning", unit="image", total=len(paths))
        for path, result in zip(paths, bar, strict=True):
            if isinstance(result, ImageError):
                failed += 1
                print(f"{path}: {result.cause}", file=sys.stderr)
                continue
            for each in result.ranked:
                if table:
                    name = os.path.relpath(path, Path(args.output).parent)
                    row = {"file_name": name, "text": each.text, "confidence": each.confidence}
                    print(json.dumps(row), file=table)
                else:
                    print(each.text if len(paths) == 1 else f"{path}\t{each.text}")
            for step in result.trace if trace else ():
                print(json.dumps({"file_name": str(path), **asdict(step)}), file=trace)
    return int(failed > 0)
