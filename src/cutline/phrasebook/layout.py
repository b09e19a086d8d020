"""Which word each part of an image shows. SigLIP's pooling head, given one patch at a time, puts
that patch in the space of the words."""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from cutline.models.matcher import Matcher
from cutline.models.towers import pool_patches
from cutline.phrasebook.book import lexicon_vectors
from cutline.phrasebook.lexicon import Entry, lexicon

Scores = NDArray[np.float32]
SIDE = 14
# The middle of each cell, row by row, from 0 to 1.
DOWN, ACROSS = (np.mgrid[:SIDE, :SIDE].reshape(2, -1) + 0.5) / SIDE
_SHARPNESS, _PEAK_CELLS = 3, 3
_BLANK_RANGE, _BLANK_WEIGHT = 4, 0.01  # Of 255 levels, and against a cell that shows something.


class Layout:
    """Scores are in standard deviations over the lexicon, and all its words share each cell."""

    def __init__(self, matcher: Matcher, patches: Tensor, pixels: Tensor):
        self._words = _centred_words(matcher)
        side = math.isqrt(len(patches))
        grid = functional.adaptive_avg_pool2d(patches.T.unflatten(1, (side, side)), SIDE)
        cells = pool_patches(matcher.model.vision_model.head, grid.flatten(1).T[:, None])
        scores = functional.linear(cells, self._words).float()
        spread = scores.norm(dim=1, keepdim=True) / math.sqrt(scores.shape[1])
        self._cells = (cells / spread).to(cells.dtype)
        self.peaks: Scores = _peaks(scores.div_(spread)).cpu().numpy()
        odds = scores.mul_(_SHARPNESS).exp_()
        self._totals = odds.sum(1)
        running = np.append(0, ((1 / self._totals) @ odds).cpu().numpy().cumsum(dtype=float))
        # How many cells' worth each entry fills, with its kinds.
        self.areas: Scores = (running[_subtree_ends()] - running[:-1]).astype(np.float32)
        self._extents: dict[Entry, Scores] = {}
        self._pixels = pixels

    def extent(self, entry: Entry) -> Scores:
        """The share of a thing that lies in each cell."""
        if entry not in self._extents:
            scores = self._scores(slice(entry.rows.start, entry.rows.stop))
            filled = ((_SHARPNESS * scores).exp().sum(1) / self._totals).cpu().numpy()
            if entry.kind != "place":  # A sky may well be blank.
                filled *= self._weights
            self._extents[entry] = filled / filled.sum()
        return self._extents[entry]

    @cached_property
    def _weights(self) -> Scores:
        """The matcher keeps what it knows of the whole image in its blank patches."""
        grey = self._pixels.float().mean(0, keepdim=True)
        highest, lowest = (functional.adaptive_max_pool2d(each, SIDE) for each in (grey, -grey))
        blank = (highest + lowest).flatten() < _BLANK_RANGE
        return torch.where(blank, _BLANK_WEIGHT, 1).numpy()

    def overlap(self, first: Entry, second: Entry) -> float:
        """From 0 for things that lie apart, to 1 for two names of one thing."""
        return float(np.minimum(self.extent(first), self.extent(second)).sum())

    def scores_within(self, thing: Entry, qualities: Sequence[Entry]) -> Scores:
        scores: Scores = self._scores([each.row for each in qualities]).cpu().numpy()
        return self.extent(thing) @ scores

    def _scores(self, rows: slice | list[int]) -> Tensor:
        return functional.linear(self._cells, self._words[rows]).float()


@lru_cache(maxsize=2)
def _centred_words(matcher: Matcher) -> Tensor:
    words = lexicon_vectors(matcher)
    return (words - words.mean(0)).to(matcher.dtype)


@lru_cache(maxsize=1)
def _subtree_ends() -> NDArray[np.intp]:
    return np.array([entry.rows.stop for entry in lexicon().entries])


def _peaks(scores: Tensor) -> Tensor:
    """The mean of each column's highest values. `topk` takes five times as long."""
    peaks = [scores.amax(0)]
    while len(peaks) < _PEAK_CELLS:
        peaks.append(scores.where(scores < peaks[-1], -10).amax(0))
    return torch.stack(peaks).mean(0)
