"""`cutline evaluate`: score result files."""

import argparse
import json

from cutline.cli.arguments import add_options, given_options
from cutline.errors import CutlineError
from cutline.metrics.settings import EvaluationSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "results",
        nargs="+",
        metavar="RESULTS",
        help="captions to score, as a file or a sidecar folder; more are compared with the first",
    )
    parser.add_argument(
        "--references", metavar="FILE", help="reference captions, unless RESULTS holds its own"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--per-image", action="store_true", help="print each image's scores too")
    add_options(parser, EvaluationSettings)


def run(args: argparse.Namespace) -> int:
    from cutline.metrics.display import describe
    from cutline.metrics.evaluation import compare

    options = given_options(args, EvaluationSettings)
    if repeated := [path for path in args.results if args.results.count(path) > 1]:
        raise CutlineError(f"{repeated[0]} is given twice")
    comparison = compare({path: path for path in args.results}, args.references, **options)
    if args.json:
        report = comparison if len(args.results) > 1 else comparison.evaluations[args.results[0]]
        print(json.dumps(report.to_json(args.per_image), indent=2))
    else:
        print(describe(comparison, EvaluationSettings(**options).matcher, args.per_image))
    return 0
