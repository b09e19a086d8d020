"""Every score is a formula over sums of per-image numbers, so one bootstrap serves them all."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

_WEIGHTS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Statistics:
    """A row of numbers for each image, and the formula that turns a sum of rows into a score."""

    rows: Floats
    formula: Callable[[Floats], Floats]

    def total(self) -> float:
        return float(self.formula(self.rows.sum(axis=0, keepdims=True))[0])

    def per_image(self) -> Floats:
        return self.formula(self.rows)


def divide(top: ArrayLike, bottom: ArrayLike, otherwise: float = 0.0) -> Floats:
    top, bottom = np.broadcast_arrays(top, bottom)
    quotient = np.full(top.shape, otherwise)
    np.divide(top, bottom, out=quotient, where=bottom != 0)
    return quotient


def ratio(parts: ArrayLike, wholes: ArrayLike) -> Statistics:
    """100 times the sum of the parts over the sum of the wholes; NaN where there is no whole."""
    rows = np.column_stack(np.broadcast_arrays(parts, wholes)).astype(np.float64)
    return Statistics(rows, lambda sums: 100 * divide(sums[:, 0], sums[:, 1], np.nan))


def mean(values: ArrayLike) -> Statistics:
    """100 times the mean over the images whose value is not NaN."""
    return ratio(np.nan_to_num(values), ~np.isnan(values))


def resample(statistics: list[Statistics], resamples: int, seed: int) -> Floats:
    """Each score on the same random draws of the images: one row for each score."""
    rows = np.hstack([each.rows for each in statistics])
    sums = np.vstack([weights @ rows for weights in _draws(len(rows), resamples, seed)])
    ends = np.cumsum([each.rows.shape[1] for each in statistics])[:-1]
    parts = zip(statistics, np.hsplit(sums, ends), strict=True)
    return np.array([each.formula(part) for each, part in parts])


def _draws(images: int, resamples: int, seed: int) -> Iterator[Floats]:
    """How often each image is drawn, in each resample."""
    random = np.random.default_rng(seed)
    for size in _blocks(images, resamples):
        drawn = random.integers(images, size=size)
        yield np.array([np.bincount(row, minlength=images) for row in drawn], dtype=np.float64)


def _blocks(images: int, resamples: int) -> Iterator[tuple[int, int]]:
    """The shapes of a few resamples at a time, which bounds the memory."""
    step = max(1, _WEIGHTS_AT_ONCE // images)
    return ((min(step, resamples - start), images) for start in range(0, resamples, step))


def interval(resampled: Floats) -> tuple[float, float]:
    """The central 95% of the resampled values."""
    low, high = np.nanpercentile(resampled, [2.5, 97.5])
    return float(low), float(high)


def p_value(first: Statistics, second: Statistics, resamples: int, seed: int) -> float:
    """How often swapping the two systems on a random half of the images parts them as far.

    Unlike a test by bootstrap, this one holds on a handful of images too.
    """
    random = np.random.default_rng(seed)
    change = second.rows - first.rows
    moved = np.vstack(
        [random.integers(2, size=size) @ change for size in _blocks(len(change), resamples)]
    )
    gaps = second.formula(second.rows.sum(axis=0) - moved) - first.formula(
        first.rows.sum(axis=0) + moved
    )
    smaller = np.abs(gaps) < abs(second.total() - first.total()) - 1e-9
    return float((np.sum(~smaller) + 1) / (resamples + 1))
