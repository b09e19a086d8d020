"""Rows of captions for the same images, with their scores, costs and paired differences."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import isnan, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cutline.english.words import folded
from cutline.experiments.runs import Made
from cutline.metrics.report import Difference
from cutline.metrics.statistics import Statistics, interval, p_value, ratio, resample

RESAMPLES = 1000
_PERMUTATIONS = 10_000  # With 1,000, a true p of 0.0625 can come out below 0.05.
# Shares of the images. Where all or none qualify, a bootstrap would show no doubt at all.
_SHARES = ("Sentiment", "CHAIRs", "Repeats", "Unique")
_Z = 1.959964


class Estimate(NamedTuple):
    value: float
    interval: tuple[float, float] | None = None


def average(values: ArrayLike) -> Statistics:
    return ratio(values, 100)


def _repeats(texts: Sequence[str]) -> Statistics:
    pairs = [list(pairwise(folded(text))) for text in texts]
    return ratio([len(set(each)) < len(each) for each in pairs], 1)


def _unique(texts: Sequence[str]) -> Statistics:
    uses = Counter(texts)
    return ratio([uses[text] == 1 for text in texts], 1)


OWN_MEASURES: dict[str, Callable[[Sequence[Made]], Statistics]] = {
    "Seconds": lambda made: average([each.seconds for each in made]),
    "Sentences": lambda made: average([each.sentences for each in made]),
    "Words": lambda made: average([len(each.texts[0].split()) for each in made]),
    "Repeats": lambda made: _repeats([each.texts[0] for each in made]),
    "Unique": lambda made: _unique([each.texts[0] for each in made]),
}
"""Beside the metrics of `evaluate`. Repeats: a pair of words comes twice in the caption.
Unique: no other image has the same caption."""


@dataclass
class Scores:
    """Each row has the same images in the same order. A row that could not run is absent."""

    made: dict[str, dict[str, Made]]
    seed: int
    statistics: dict[str, dict[str, Statistics]] = field(default_factory=dict)
    counts: dict[str, dict[str, float]] = field(default_factory=dict)  # These have no interval.
    caveats: dict[str, str] = field(default_factory=dict)  # By metric.

    def has(self, row: str, metric: str) -> bool:
        return metric in self.statistics.get(row, {}) or metric in self.counts.get(row, {})

    def estimate(self, row: str, metric: str) -> Estimate:
        if metric not in self.statistics[row]:
            return Estimate(self.counts[row][metric])
        statistics = self.statistics[row][metric]
        if isnan(value := statistics.total()):
            return Estimate(value)
        if metric in _SHARES:
            return Estimate(value, wilson(value / 100, len(statistics.rows)))
        return Estimate(value, interval(resample([statistics], RESAMPLES, self.seed)[0]))

    def difference(self, metric: str, row: str, baseline: str, times: float = 1) -> Difference:
        """As `compare` gives it, but for any two rows, and against a multiple of a mean."""
        first, second = (self.statistics[each][metric] for each in (baseline, row))
        if times != 1:
            first = Statistics(first.rows * np.array([times, 1]), first.formula)
        before, after = resample([first, second], RESAMPLES, self.seed)
        chance = p_value(first, second, _PERMUTATIONS, self.seed)
        return Difference(second.total() - first.total(), interval(after - before), chance)


def wilson(share: float, count: int) -> tuple[float, float]:
    """Wilson's 95% interval for a share of `count` trials, in percent."""
    centre = share + _Z**2 / (2 * count)
    reach = _Z * sqrt(share * (1 - share) / count + _Z**2 / (4 * count**2))
    scale = 100 / (1 + _Z**2 / count)
    return max(0, centre - reach) * scale, min(100, (centre + reach) * scale)
