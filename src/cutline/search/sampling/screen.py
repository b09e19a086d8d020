"""A cheap opinion of each candidate, which decides the few that the matcher will read."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from cutline.models.emotion import POLARITIES
from cutline.models.masked import MaskedLM
from cutline.search.sampling.chains import Visit, spaced
from cutline.search.sampling.estimates import word_gains
from cutline.search.sampling.objective import Objective
from cutline.search.sampling.proposals import Pool

# All in cosine.
_A_NAT_OF_FLUENCY = 0.0005
_A_NAT_OF_MOOD = 0.005
_TRIED_BEFORE = 0.015

Promise = NDArray[np.float32]


class Screen:
    def __init__(self, lm: MaskedLM, objective: Objective):
        self._lm, self._objective = lm, objective
        self._polarities: dict[str, list[float]] = {}

    def promises(self, visits: Sequence[Visit], pools: Sequence[Pool]) -> list[Promise]:
        """A guess at each word's worth, in cosine."""
        images = torch.stack([visit.chain.image for visit in visits])
        contexts = [spaced(visit.sides) for visit in visits]
        gains = word_gains(self._objective.matcher, self._lm, images, contexts).cpu().numpy()
        promises = []
        for visit, pool, row in zip(visits, pools, gains, strict=True):
            promise = row[pool.tokens] + self._objective.preference(visit, pool)
            if visit.chain.lacks_mood:
                side = POLARITIES.index(visit.chain.sentiment)
                likeliest = pool.words[: self._objective.recipe.candidates]
                odds = [each[side] for each in self._log_odds(likeliest)]
                promise[: len(odds)] += _A_NAT_OF_MOOD * np.array(odds)
            promises.append(promise)
        return promises

    def _log_odds(self, words: NDArray[np.object_]) -> list[list[float]]:
        if new := [word for word in words if word not in self._polarities]:
            odds = self._objective.classifier.polarity(new).logit(1e-6)
            self._polarities.update(zip(new, odds.tolist(), strict=True))
        return [self._polarities[word] for word in words]


def untried_first(visit: Visit, pool: Pool, promise: Promise) -> Promise:
    """So that each sweep reaches further down the list."""
    tried = np.array([word in visit.slot.tried for word in pool.words], dtype=np.float32)
    return promise - _TRIED_BEFORE * tried


def shortlist(visit: Visit, pool: Pool, promise: Promise, size: int) -> Pool:
    """The word in the slot, the likeliest word, and the most promising of the others."""
    if len(pool) <= size:
        return pool
    promise = untried_first(visit, pool, promise) + _A_NAT_OF_FLUENCY * pool.log_probabilities
    if size > 2 and pool.words[0] not in visit.slot.tried:
        promise[0] = np.inf
    present = pool.words == visit.slot.word
    promise[present] = np.inf
    return pool.only(np.sort(np.argsort(-promise, kind="stable")[: size + present.sum()]))
