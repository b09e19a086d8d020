"""`cutline reproduce`: run the papers' experiments."""

import argparse

from cutline.cli.arguments import add_options, given_options
from cutline.experiments.settings import EXPERIMENTS, ReproduceSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.description = "experiments:\n" + "\n".join(
        f"  {name:<23}{title}" + (f" ({limit} images)" if limit else "")
        for name, (title, limit) in EXPERIMENTS.items()
    )
    parser.add_argument(
        "names", nargs="+", choices=EXPERIMENTS, metavar="NAME", help="one or more of the above"
    )
    parser.add_argument(
        "--data", required=True, metavar="DIR", help="a folder with the data sets, as downloaded"
    )
    parser.add_argument(
        "-o",
        "--output",
        default="reproduced",
        metavar="DIR",
        help="for the reports, and the runs that they share and resume (default: reproduced)",
    )
    add_options(parser, ReproduceSettings)


def run(args: argparse.Namespace) -> int:
    options = given_options(args, ReproduceSettings)
    ReproduceSettings(**options)  # Refuses a bad option before the slow imports.
    from cutline.experiments.run import reproduce

    for name in args.names:
        print(reproduce(name, args.data, args.output, **options), flush=True)
    return 0
