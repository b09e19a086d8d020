"""Scoring one system's captions, or several side by side."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cutline.errors import CutlineError
from cutline.metrics.corpus import Captions, Corpus, load_corpora
from cutline.metrics.diversity import vocabulary_size
from cutline.metrics.report import Comparison, Difference, Evaluation
from cutline.metrics.scoring import Scorer
from cutline.metrics.settings import NEED_MATCHER, PUBLISHED_MATCHER, EvaluationSettings
from cutline.metrics.signature import signature
from cutline.metrics.statistics import Floats, Statistics, interval, p_value, resample
from cutline.options.fields import build_options

_FEW_IMAGES = 30


def evaluate(results: Captions, references: Captions | None = None, **options: Any) -> Evaluation:
    """Score captions. Each argument is a path or a mapping from images to their captions.

    The options are those of `cutline evaluate`, such as `metrics=["CIDEr", "METEOR"]`.
    """
    return compare({"results": results}, references, **options).evaluations["results"]


def compare(
    systems: Mapping[str, Captions], references: Captions | None = None, **options: Any
) -> Comparison:
    """Score named systems on the images that they share, and test each against the first."""
    settings = build_options(EvaluationSettings, options)
    if not systems:
        raise CutlineError("there are no results to score")
    corpora = load_corpora(systems, references, settings)
    scorer = Scorer(settings, corpora[0])
    evaluations: dict[str, Evaluation] = {}
    draws: dict[str, dict[str, Floats]] = {}
    for name, corpus in zip(systems, corpora, strict=True):
        statistics = scorer.statistics(corpus)
        draws[name] = _resampled(statistics, len(corpus.results), settings)
        evaluations[name] = _evaluation(corpus, statistics, draws[name], settings)
    baseline, *others = systems
    differences: dict[str, dict[str, Difference]] = {name: {} for name in others}
    for name in others:
        for metric in (metric for metric in draws[name] if metric in draws[baseline]):
            gap = evaluations[name][metric] - evaluations[baseline][metric]
            gaps = draws[name][metric] - draws[baseline][metric]
            first, second = (evaluations[each].statistics[metric] for each in (baseline, name))
            chance = p_value(first, second, settings.resamples, settings.seed)
            differences[name][metric] = Difference(gap, interval(gaps), chance)
    return Comparison(evaluations, differences)


def _resampled(
    statistics: dict[str, Statistics], images: int, settings: EvaluationSettings
) -> dict[str, Floats]:
    """The seed alone decides the draws, so every system gets the same ones: they are paired."""
    if not (statistics and settings.resamples and images > 1):
        return {}
    draws = resample(list(statistics.values()), settings.resamples, settings.seed)
    pairs = zip(statistics, draws, strict=True)
    return {metric: scores for metric, scores in pairs if not np.isnan(scores).all()}


def _evaluation(
    corpus: Corpus,
    statistics: dict[str, Statistics],
    draws: dict[str, Floats],
    settings: EvaluationSettings,
) -> Evaluation:
    scores = {
        metric: vocabulary_size(corpus.every_tokens)
        if metric == "Vocab"
        else statistics[metric].total()
        for metric in settings.metrics
    }
    notes = list(corpus.notes)
    if settings.wants(*NEED_MATCHER) and settings.matcher != PUBLISHED_MATCHER:
        notes.append(f"published CLIPScores are on the scale of --matcher {PUBLISHED_MATCHER}")
    if draws and len(corpus.results) < _FEW_IMAGES:
        notes.append(f"on fewer than {_FEW_IMAGES} images the intervals are too narrow")
    if settings.images and not settings.wants(*NEED_MATCHER):
        notes.append("--images is used only with --metrics CLIPScore or RefCLIPScore")
    return Evaluation(
        scores=scores,
        intervals={metric: interval(values) for metric, values in draws.items()},
        signature={metric: signature(metric, corpus, settings) for metric in scores},
        notes=notes,
        images=[group[0].image for group in corpus.results],
        statistics=statistics,
    )
