"""What an experiment is written with: data sets, runs, scores, and the report that it fills."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cutline.errors import CutlineError
from cutline.experiments.claims import Finding
from cutline.experiments.data import Data, ImageSet
from cutline.experiments.figures import Lines, curves
from cutline.experiments.report import Published, Report
from cutline.experiments.runs import Made, MissingModel, Runs, counts_processor
from cutline.experiments.scores import OWN_MEASURES, Scores
from cutline.experiments.settings import ReproduceSettings
from cutline.jobs.wording import counted
from cutline.metrics.evaluation import compare
from cutline.metrics.installed import scorer_folder
from cutline.metrics.settings import METRICS, NEED_MATCHER, PUBLISHED_MATCHER
from cutline.metrics.spice import spice_command
from cutline.options import Options
from cutline.options.recipes import SAMPLERS

Rows = Mapping[str, Mapping[str, Any]]
"""For each row of a table, the options that set it apart."""

_OPTIONAL_METRICS = {"METEOR": lambda: scorer_folder("meteor"), "SPICE": spice_command}
_FEW_IMAGES = 30


@dataclass(frozen=True)
class Study:
    settings: ReproduceSettings
    data: Data
    runs: Runs
    folder: Path
    report: Report

    @property
    def judge(self) -> str:
        return self.settings.judge or self.settings.matcher

    def table(
        self, images: ImageSet, rows: Rows, metrics: Sequence[str], paper: Published | None = None
    ) -> Scores:
        """Caption the images for each row, score them, and add the table to the report."""
        scores = self.score(images, self.captions(images, rows, "Seconds" in metrics), metrics)
        self.show(images, scores, list(rows), metrics, paper)
        return scores

    def captions(
        self, images: ImageSet, rows: Rows, timed: bool = False
    ) -> dict[str, dict[str, Made]]:
        """The captions of the rows that can run, for the images that they all managed."""
        made, missing = {}, []
        settings = {row: self.settings.options(**own) for row, own in rows.items()}
        if timed:
            self.runs.time_in_turns(settings, images.files)
        for row, options in settings.items():
            try:
                made[row] = self.runs.captions(row, options, images.files, timed)
                self._describe(options)
            except MissingModel as error:
                missing.append(error)
                self.report.note(f"{row} was not run: {error}")
        if not made:
            raise missing[0]
        shared = [name for name in images.files if all(name in each for each in made.values())]
        if len(shared) < 2:
            raise CutlineError(f"{images.name}: fewer than 2 of its images could be captioned")
        if failed := len(images.files) - len(shared):
            self.report.note(f"{images.name}: {counted(failed, 'image')} could not be captioned.")
        return {row: {name: each[name] for name in shared} for row, each in made.items()}

    def score(
        self, images: ImageSet, made: dict[str, dict[str, Made]], metrics: Sequence[str]
    ) -> Scores:
        scores = Scores(made, self.settings.seed, caveats=self._caveats(metrics))
        for row, each in made.items():
            own = (x for x in metrics if x in OWN_MEASURES)
            scores.statistics[row] = {x: OWN_MEASURES[x](list(each.values())) for x in own}
            scores.counts[row] = {}
        if standard := [x for x in metrics if x in METRICS and self._can_score(x)]:
            comparison = compare(
                {row: {name: x.texts for name, x in each.items()} for row, each in made.items()},
                {name: images.references[name] for name in next(iter(made.values()))},
                metrics=standard,
                images=images.folder,
                matcher=self.judge,
                classifier=self.settings.sentiment_judge or self.settings.classifier,
                device=self.settings.device,
                resamples=0,
                **images.scoring,
            )
            for row, evaluation in comparison.evaluations.items():
                scores.statistics[row] |= evaluation.statistics
                scores.counts[row] = {x: evaluation[x] for x in ["Vocab"] if x in evaluation}
        return scores

    def show(
        self,
        images: ImageSet,
        scores: Scores,
        rows: Sequence[str],
        metrics: Sequence[str],
        paper: Published | None = None,
    ) -> None:
        count = len(next(iter(scores.made.values())))
        heading = f"{images.name}, {count:,} of {len(images.references):,} images"
        if heading in self.report.tables:
            heading += ", further"
        self.report.table(heading, scores, rows, metrics, paper or {})
        if count < _FEW_IMAGES:
            self.report.note(
                f"On fewer than {_FEW_IMAGES} images the intervals are too narrow: go by the "
                "verdicts. CIDEr, which weighs words by the images scored, is on another scale."
            )

    def plot(self, scores: Scores, lines: Lines, across: str, *metrics: str) -> None:
        labels = {
            "Seconds": f"{self._time_unit} an image",
            "Sentences": "sentences that the matcher read",
            "CLIPScore": f"CLIPScore by {Path(self.judge).name}",
        }
        self.report.figure = curves(scores, lines, across, {x: labels[x] for x in metrics})

    def claim(self, text: str, finding: Finding) -> None:
        self.report.claims[text] = finding

    @property
    def _time_unit(self) -> str:
        return "processor seconds" if counts_processor(self.settings.options()) else "seconds"

    def _describe(self, options: Options) -> None:
        if options.model:
            return
        self.report.models["matcher"] = options.matcher
        if options.classifier:
            self.report.models["classifier"] = options.classifier
        if options.method in SAMPLERS:
            recipe, known = options.recipe(options.method, options.exact), self.report.models
            names = [*known.get(options.method, "").split(", "), options.lm]
            known[options.method] = ", ".join(filter(None, dict.fromkeys(names)))
            if recipe.screen:
                self.report.note(
                    f"A screen left the matcher about {recipe.screen} candidates for each word; "
                    "`--exact` searches as published."
                )

    def _can_score(self, metric: str) -> bool:
        try:
            _OPTIONAL_METRICS.get(metric, str)()
        except CutlineError as error:
            self.report.note(f"{metric} was not run: {error}")
            return False
        return True

    def _caveats(self, metrics: Sequence[str]) -> dict[str, str]:
        """What must be said beside any claim that rests on a metric."""
        settings, report = self.settings, self.report
        caveats: dict[str, str] = {}
        if by_matcher := [x for x in metrics if x in NEED_MATCHER or x.startswith("Cosine")]:
            report.models["judge"] = self.judge
            if self.judge == settings.matcher:
                caveats |= dict.fromkeys(by_matcher, "by the matcher that was climbed")
                report.note(
                    "The methods climb the judge's own score, so it shows how well they climb, "
                    "not how good the captions are. `--judge` names another model."
                )
            if self.judge != PUBLISHED_MATCHER:
                report.note(f"Published CLIPScores are on the scale of `{PUBLISHED_MATCHER}`.")
        if "Sentiment" in metrics:
            report.models["sentiment judge"] = settings.sentiment_judge or settings.classifier
            if settings.sentiment_judge in (None, settings.classifier):
                caveats["Sentiment"] = "by the classifier that was climbed"
                report.note(
                    "The classifier that guided the search also judges its mood, which flatters "
                    "it. `--sentiment-judge` names another model."
                )
        if "Seconds" in metrics:
            report.note(f"Seconds are {self._time_unit} an image, one at a time, once warm.")
        if not settings.exact and settings.screen != 0:
            caveats |= dict.fromkeys(("Seconds", "Sentences"), "for the screened searches")
        return caveats
