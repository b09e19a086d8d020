"""A whole job: find the images, skip what is done, caption the rest and save it."""

import os
from collections import Counter, deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from typing import Any

from cutline.errors import CutlineError, ImageError, require_extra
from cutline.jobs.outcomes import Outcome, Summary
from cutline.jobs.recipe import recipe_of
from cutline.jobs.settings import JobSettings
from cutline.jobs.shards import members_of
from cutline.jobs.sources import Finder, PathLike, Source
from cutline.jobs.wording import cause_of, counted
from cutline.jobs.work import CaptionerMaker, caption_sources, real_captioner, why_unreadable
from cutline.jobs.writers import writers_for
from cutline.jobs.writers.base import Standing, Writer
from cutline.options import Options
from cutline.options.fields import build_options, declarations
from cutline.progress import progress

_RESUMES = "; finished captions are safe, and the same command will go on from them"
_KEPT = {
    Standing.BY_HAND: "that a person wrote or edited (--overwrite replaces them)",
    Standing.OTHER_OPTIONS: "that Cutline made with other options (--redo replaces them)",
}


class Job:
    """Finds the images at once. `run` does the work, and `summary` keeps count as it goes."""

    def __init__(
        self,
        paths: PathLike | Iterable[PathLike],
        options: Options,
        settings: JobSettings,
        make_captioner: CaptionerMaker = real_captioner,
    ):
        self.options = replace(options, traced=True) if settings.trace else options
        self.settings, self._make_captioner = settings, make_captioner
        if settings.ray:
            require_extra("ray", "ray")
        finder = Finder()
        named = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        self.sources = finder.find(named)
        self.summary = Summary(notes=list(finder.notes()))
        if not self.sources:
            where = os.fspath(named[0]) if len(named) == 1 else counted(len(named), "path")
            raise CutlineError("; ".join([f"no images in {where}", *self.summary.notes]))
        self._shards = [each for each in self.sources if each.kind == "shard"]
        if self._shards and (settings.sidecar or settings.xmp):
            raise CutlineError(f"{self._shards[0].path}: a shard has no room for sidecars; use -o")
        self._writers: list[Writer] = []
        self._kept: Counter[Standing] = Counter()
        self._refused: deque[Outcome] = deque()

    def run(self) -> Generator[Outcome, None, None]:
        """Yield each outcome once it is saved. Closing the generator stops the job safely."""
        with ExitStack() as stack:
            stack.callback(self._gather_notes)
            for writer in writers_for(self.settings, recipe_of(self.options)):
                with _naming_the_output(writer.name, advice=""):
                    writer.open()
                self._writers.append(writer)
                stack.callback(self._close, writer)
            bar = progress(label="captioning", unit="image", total=len(self.sources))
            self._bar: Any = stack.enter_context(bar)
            bar.smoothing = 0  # Captions come in batches, so only the mean rate is steady.
            if [each.kind for each in self.sources] in (["image"], ["raw"]):
                bar.disable = True
            for outcome in stack.enter_context(closing(self._outcomes())):
                while self._refused:
                    yield self._counted(self._refused.popleft())
                yield self._counted(self._saved(outcome))
            yield from map(self._counted, self._refused)

    def _outcomes(self) -> Generator[Outcome, None, None]:
        pending = (source for source in self._expanded() if self._is_pending(source))
        if self.settings.dry_run:
            yield from map(Outcome, pending)
            return
        # What is left of a finished job is its broken files, and they need no model.
        for first in pending:
            if (problem := why_unreadable(first)) is None:
                break
            yield Outcome(first, problem=problem)
        else:
            return
        previews = (self.settings.output or "").lower().endswith(".html")
        if self.settings.ray:
            from cutline.jobs.cluster import caption_on_ray

            maker, sources = self._make_captioner, [first, *pending]
            yield from caption_on_ray(sources, self.options, self.settings, maker, previews)
        else:
            captioner = self._make_captioner(self.options)
            # The first goes alone, so that a result or a fault shows without a batch's wait.
            for part in ([first], pending):
                yield from caption_sources(captioner, part, previews)

    def _expanded(self) -> Iterator[Source]:
        """Shards are listed only when their turn comes, and those to come are taken to be alike."""
        shards_left, expected = len(self._shards), 1
        for source in self.sources:
            if source.kind == "shard":
                members = members_of(source)
                self._bar.total += (len(members) - expected) * shards_left
                shards_left, expected = shards_left - 1, len(members)
                yield from members
            else:
                yield source

    def _is_pending(self, source: Source) -> bool:
        if source.problem:
            self._refused.append(Outcome(source, problem=source.problem))
            return False
        is_wanted, problem, kept = not self.settings.saves_captions, None, set()
        for writer in self._writers:
            try:
                standing = writer.standing(source)
            except ImageError as error:
                problem = error.cause
                continue
            if standing in writer.replaces:
                is_wanted = True
            else:
                kept.add(standing)
        self._kept.update(kept)
        if not is_wanted and problem:
            self._refused.append(Outcome(source, problem=problem))
        elif not is_wanted:
            self.summary.skipped += 1
            self._bar.total -= 1  # Skipping takes no time, and must not flatter the rate.
        return is_wanted

    def _saved(self, outcome: Outcome) -> Outcome:
        source, problem, places = outcome.source, outcome.problem, []
        for writer in () if problem else self._writers:
            try:
                if self.settings.dry_run:
                    is_written = writer.standing(source) in writer.replaces
                else:
                    with _naming_the_output(writer.place(source)):
                        is_written = writer.write(outcome)
                places += [writer.place(source)] if is_written else []
            except ImageError as error:
                problem = error.cause
        return outcome._replace(problem=problem, places=tuple(places))

    def _counted(self, outcome: Outcome) -> Outcome:
        if outcome.problem:
            self.summary.failures.append(ImageError(outcome.problem, outcome.source.name))
        elif outcome.places or not self.settings.saves_captions:
            self.summary.done += 1
        else:  # Another run, or a person, was quicker.
            self.summary.skipped += 1
        self._bar.update()
        return outcome

    def _close(self, writer: Writer) -> None:
        with _naming_the_output(writer.name):
            writer.close()
        self.summary.notes += writer.notes

    def _gather_notes(self) -> None:
        for standing, reason in _KEPT.items():
            if count := self._kept[standing]:
                self.summary.notes.append(f"kept {counted(count, 'caption')} {reason}")


@contextmanager
def _naming_the_output(place: str, advice: str = _RESUMES) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CutlineError(f"cannot write {place}: {cause_of(error)}{advice}") from error


def caption_files(paths: PathLike | Iterable[PathLike], **keywords: Any) -> Summary:
    """Do what `cutline caption` does. The keywords are its flags, with `output` for `-o`.

    An image that fails is listed in the summary, and the rest go on.
    """
    own = {each.name for each in declarations(JobSettings)}
    settings = JobSettings(**{name: x for name, x in keywords.items() if name in own})
    options = build_options(Options, {name: x for name, x in keywords.items() if name not in own})
    job = Job(paths, options, settings)
    with closing(job.run()) as outcomes:
        for outcome in outcomes:
            if outcome.scenes and not settings.saves_captions:
                job.summary.captions[outcome.source.name] = outcome.caption
    return job.summary
