"""Captions and what they cost, kept by options and image, so that experiments share and resume."""

import json
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from cutline.captioner import Captioner
from cutline.errors import CutlineError, ImageError
from cutline.jobs.recipe import digest_of, recipe_of
from cutline.methods.base import MatcherMethod
from cutline.models.hardware import choose_device
from cutline.models.library import matcher_for
from cutline.options import Options
from cutline.options.recipes import SAMPLERS
from cutline.options.samplers import SamplerSettings
from cutline.training.data import Log
from cutline.training.features import Store, content_keys

FORMAT_VERSION = 1


class Made(NamedTuple):
    """An image's captions, best first. Only in a timed run are the costs its own."""

    texts: list[str]
    seconds: float
    sentences: float  # That the matcher read.


class MissingModel(CutlineError):
    """A row's language model cannot be loaded. The other rows can still run."""


class Runs:
    def __init__(self, store: Store, log: Log):
        self._store, self._log = store, log
        self._warm: dict[Options, Captioner] = {}

    def time_in_turns(self, rows: Mapping[str, Options], files: Mapping[str, Path]) -> None:
        """Each image under every row before the next image. Timed a row at a time, a machine
        that slows down midway would pass for a difference between the rows."""
        rows = dict(rows)
        for name, file in files.items():
            for label, options in list(rows.items()):
                try:
                    self.captions(label, options, {name: file}, timed=True)
                except MissingModel:
                    del rows[label]
        self._warm.clear()

    def captions(
        self, label: str, options: Options, files: Mapping[str, Path], timed: bool = False
    ) -> dict[str, Made]:
        """What the options make of each image. With `timed`, each is captioned on its own."""
        run = _identity(options)
        alone = f" alone on {choose_device(options.device)}"
        contents = content_keys(list(files.values()), self._log)
        keys = {path: f"{run} {content}{alone * timed}" for path, content in contents.items()}
        paths = {key: path for path, key in keys.items()}
        if not all(map(self._store.get, paths)):
            captioner = self._warm.get(options) or _loaded(options, timed)
            if timed:
                self._warm[options] = captioner
            size = 1 if timed else captioner.method.batch_size
            for batch in self._store.missing(list(paths), label, "image", size):
                made = self._caption(captioner, [paths[key] for key in batch])
                rows = {
                    key: json.dumps(x).encode() for key, x in zip(batch, made, strict=True) if x
                }
                self._store.put(rows)
                shared = {key.removesuffix(alone): row for key, row in rows.items()}
                self._store.put({key: x for key, x in shared.items() if not self._store.get(key)})
        stored = {name: self._store.get(keys[file]) for name, file in files.items() if file in keys}
        return {name: Made(*json.loads(row)) for name, row in stored.items() if row}

    def _caption(self, captioner: Captioner, batch: Sequence[Path]) -> list[Made | None]:
        matcher = captioner.method.matcher if isinstance(captioner.method, MatcherMethod) else None
        if matcher:
            matcher.forget()
        clock = time.process_time if counts_processor(captioner.options) else time.perf_counter
        started, read = clock(), matcher.sentences_embedded if matcher else 0
        results = list(captioner.caption_many(batch))
        costs = clock() - started, matcher.sentences_embedded - read if matcher else 0
        made: list[Made | None] = []
        for result in results:
            if isinstance(result, ImageError):
                self._log(f"left out {result}")
                made.append(None)
            else:
                texts = [each.text for each in result.ranked]
                made.append(Made(texts, *(cost / len(batch) for cost in costs)))
        return made


def counts_processor(options: Options) -> bool:
    """On a CPU, time is summed over the cores, which other programs disturb less than the clock."""
    return choose_device(options.device).type == "cpu"


@contextmanager
def open_runs(folder: Path, log: Log) -> Iterator[Runs]:
    path = folder / f"runs-{FORMAT_VERSION}.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=60)) as connection:
            yield Runs(Store(connection), log)
    except sqlite3.Error as error:
        raise CutlineError(f"{path}: {error}; without this file the runs start again") from error


def _identity(options: Options) -> str:
    """The same for two runs that search alike, whether a default was spelt out or left open."""
    if options.method_name not in SAMPLERS:
        return digest_of(recipe_of(options))
    unset = {each.name: each.default for each in fields(SamplerSettings)}
    recipe = asdict(options.recipe(options.method, options.exact))
    return digest_of([recipe_of(replace(options, **unset)), recipe])  # type: ignore[arg-type]


def _loaded(options: Options, timed: bool) -> Captioner:
    captioner = Captioner(options)
    if options.method_name not in SAMPLERS:
        return captioner
    matcher_for(options)  # Every row needs it, so its failure is no reason to skip one.
    try:
        size = captioner.method.image_size
    except CutlineError as error:
        raise MissingModel(str(error)) from error
    if timed:  # The briefest search builds the tables that the first image would be charged for.
        brief = replace(options, candidates=2)
        if options.method == "zerocap":
            brief = replace(brief, max_tokens=1, gradient_steps=1)
        else:
            brief = replace(brief, length="3", sweeps=1)
        list(Captioner(brief).caption_many([Image.new("RGB", (size, size))]))
    return captioner
