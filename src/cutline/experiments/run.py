"""Running experiments by name."""

import os
import sys
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Any

from tqdm import tqdm

from cutline.errors import CutlineError
from cutline.experiments.data import Data
from cutline.experiments.report import Report
from cutline.experiments.runs import open_runs
from cutline.experiments.settings import EXPERIMENTS, ReproduceSettings
from cutline.experiments.study import Study
from cutline.options.fields import build_options


def reproduce(
    name: str,
    data: str | os.PathLike[str],
    output: str | os.PathLike[str] = "reproduced",
    **options: Any,
) -> Report:
    """Run an experiment, or what is left of it, and write its report into the folder `output`.

    The options are the flags of `cutline reproduce`, as keywords.
    """
    settings = build_options(ReproduceSettings, options)
    if name not in EXPERIMENTS:
        raise CutlineError(f"unknown experiment {name!r}: they are {', '.join(EXPERIMENTS)}")
    root, folder = Path(data).expanduser(), Path(output).expanduser()
    if not root.is_dir():
        raise CutlineError(f"--data {root}: no such folder")
    title, limit = EXPERIMENTS[name]
    paper, part = name.split("-")
    experiment = getattr(import_module(f"cutline.experiments.{paper}"), part)
    report = Report(name, title)
    folder.mkdir(parents=True, exist_ok=True)
    with open_runs(folder, _log) as runs:
        experiment(Study(settings, Data(root, settings.limit or limit, _log), runs, folder, report))
    report.save(folder, asdict(settings))
    return report


def _log(line: str) -> None:
    tqdm.write(line, file=sys.stderr)
