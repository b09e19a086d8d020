"""Small libraries of images, and jobs over them that load no model."""

import json
import sys
from pathlib import Path

from PIL import Image

from benchmarks.stand_in import StandIn
from cutline.jobs.run import Job
from cutline.jobs.settings import JobSettings
from cutline.options import Options

ROOT = Path(__file__).resolve().parents[2]
COMMAND = [sys.executable, "-m", "benchmarks.stand_in", "caption"]


def paint(path, number=0):
    """Write an image that no other number gives."""
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (8, 6), (number % 256, number // 256, 99)).save(path, "PNG")
    return path


def library(folder, count):
    return [paint(folder / f"{number:03}.png", number) for number in range(count)]


def expected(image, **options):
    return StandIn(Options(**options)).caption(image).text


def no_model(options):
    raise AssertionError("a model was loaded")


def run(paths, options=None, captioner=StandIn, **settings):
    job = Job(paths, Options(**options or {}), JobSettings(**settings), captioner)
    list(job.run())
    return job.summary


def counts(summary):
    return summary.done, summary.skipped, summary.failed


def rows(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def texts(path):
    return {row["file_name"]: row["text"] for row in rows(path)}


def snapshot(folder):
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def visible(folder):
    return {name: data for name, data in snapshot(folder).items() if ".cutline" not in name}
