"""A cheap opinion of each candidate, which decides the few that the matcher will read."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
import torch
from numpy.typing import NDArray

from cutline.models.emotion import POLARITIES
from cutline.search.sampling.chains import Chain, Visit
from cutline.search.sampling.estimates import word_estimates
from cutline.search.sampling.objective import Objective
from cutline.search.sampling.proposals import Pool
from cutline.search.sampling.wordlist import WordList

# All in cosine.
_A_NAT_OF_FLUENCY = 0.001
_A_NAT_OF_MOOD = 0.005
_TRIED_BEFORE = 0.01

_NATS_A_COSINE = 300.0


class Screen:
    def __init__(self, words: WordList, objective: Objective):
        self._words, self._objective = words, objective
        self._gains: WeakKeyDictionary[Chain, NDArray[np.float32]] = WeakKeyDictionary()
        self._polarities: dict[str, list[float]] = {}

    def look(self, chains: Sequence[Chain]) -> None:
        """Call this whenever the chains' images change."""
        estimates = word_estimates(self._objective.matcher, self._words.lm)
        gains = estimates.gains(torch.stack([chain.image for chain in chains]))
        self._gains.update(zip(chains, gains.cpu().numpy(), strict=True))

    def promise(self, visit: Visit, pool: Pool) -> NDArray[np.float32]:
        """A guess at each word's worth, in cosine."""
        chain = visit.chain
        promise = self._gains[chain][pool.tokens] + self._objective.preference(visit, pool)
        if chain.sentiment and chain.lacks_mood:
            side = POLARITIES.index(chain.sentiment)
            promise += _A_NAT_OF_MOOD * np.array(self._log_polarities(pool.words))[:, side]
        return promise

    def tilt(self, visit: Visit, pool: Pool) -> NDArray[np.float32]:
        """The same in nats, to add to a log-probability."""
        return _NATS_A_COSINE * self.promise(visit, pool)

    def staleness(self, visit: Visit, pool: Pool) -> NDArray[np.float32]:
        """In nats, against words that have been scored in this slot."""
        tried = np.array([word in visit.slot.tried for word in pool.words])
        return _NATS_A_COSINE * _TRIED_BEFORE * tried

    def shortlist(self, visit: Visit, pool: Pool, size: int) -> Pool:
        """The word in the slot, the likeliest word, and the most promising of the others."""
        if len(pool) <= size:
            return pool
        tried = np.array([word in visit.slot.tried for word in pool.words])
        promise = self.promise(visit, pool) + _A_NAT_OF_FLUENCY * pool.log_probabilities
        promise -= _TRIED_BEFORE * tried
        if size > 2 and not tried[0]:
            promise[0] = np.inf
        present = pool.words == visit.slot.word
        promise[present] = np.inf
        chosen = pool.only(np.sort(np.argsort(-promise, kind="stable")[: size + present.sum()]))
        visit.slot.tried.update(chosen.words)
        return chosen

    def _log_polarities(self, words: NDArray[np.object_]) -> list[list[float]]:
        if new := [word for word in words if word not in self._polarities]:
            odds = self._objective.classifier.polarity(new).clamp(1e-6, 1 - 1e-6).logit()
            self._polarities.update(zip(new, odds.tolist(), strict=True))
        return [self._polarities[word] for word in words]
