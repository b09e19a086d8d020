"""Whether a paper's claim held, failed, or could not be told apart from chance."""

from math import isnan
from typing import NamedTuple

from cutline.experiments.scores import Scores

HELD, FAILED, UNCLEAR, NOT_RUN = "held", "failed", "could not be told apart", "not run"
_CHANCE = 0.05
_FEWEST_IMAGES = 6  # With fewer, a two-sided permutation test cannot get below that chance.


class Finding(NamedTuple):
    verdict: str
    evidence: str = ""
    caveat: str = ""


def higher(scores: Scores, metric: str, row: str, than: str, times: float = 1) -> Finding:
    """Whether a row scores more than another, or than `times` the other's mean."""
    if not (scores.has(row, metric) and scores.has(than, metric)):
        return Finding(NOT_RUN)
    gap, (low, high), chance = scores.difference(metric, row, than, times)
    other = f"`{than}`" if times == 1 else f"{times} times `{than}`"
    evidence = (
        f"{metric} of `{row}` less {other}: {gap:+.1f} ({low:.1f} to {high:.1f}), p = {chance:.2g}"
    )
    is_clear = chance < _CHANCE and len(scores.made[row]) >= _FEWEST_IMAGES and not isnan(gap)
    verdict = UNCLEAR if not is_clear else HELD if gap > 0 else FAILED
    return Finding(verdict, evidence, scores.caveats.get(metric, ""))


def above(scores: Scores, metric: str, row: str, published: float) -> Finding:
    """Whether a row's whole interval lies above a published figure."""
    if not scores.has(row, metric):
        return Finding(NOT_RUN)
    value, bounds = scores.estimate(row, metric)
    assert bounds
    low, high = bounds
    verdict = HELD if low > published else FAILED if high < published else UNCLEAR
    evidence = f"{metric} {value:.1f} ({low:.1f} to {high:.1f}) against {published}"
    return Finding(verdict, evidence, scores.caveats.get(metric, ""))
