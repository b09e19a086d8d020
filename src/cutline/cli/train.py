"""`cutline train`."""

import argparse

from cutline.cli.arguments import add_options, given_options
from cutline.options.training import TeacherSettings, TrainingSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data",
        nargs="?",
        metavar="DATA",
        help="a data set as downloaded, a caption file, or a folder of images with sidecars",
    )
    parser.add_argument(
        "-o", "--output", required=True, metavar="DIR", help="the folder for the model"
    )
    add_options(parser, TrainingSettings)
    add_options(parser, TeacherSettings)


def run(args: argparse.Namespace) -> int:
    from cutline.training.run import train

    options = given_options(args, TrainingSettings) | given_options(args, TeacherSettings)
    train(args.data, args.output, **options)
    return 0
