"""Metropolis-Hastings: draw words from the language model, and accept each by its energy."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from cutline.options import Options
from cutline.search.sampling.chains import Visit
from cutline.search.sampling.objective import Scores
from cutline.search.sampling.proposals import Pool
from cutline.search.sampling.sampler import ROBERTA, Sampler
from cutline.search.sampling.sweeps import Move

_TILT = 150.0  # Nats for each unit of cosine that the screen expects.


class MetropolisHastings(Sampler):
    """A slot's proposals do not depend on its word, so all of a visit's are scored at once."""

    default_lm = ROBERTA
    repeats_itself = False

    def propose(self, visits: Sequence[Visit]) -> list[Pool]:
        # Any word may be drawn: a chain could never leave one that was not on offer.
        pools = self.proposer(visits, len(self.words.words))
        self._draws: dict[Visit, tuple[list[int], list[float]]] = {}
        logits = [pool.fluency for pool in pools]
        if self.recipe.screen:  # A tilt toward the image, which the acceptance ratio undoes.
            promises = self.screen.promises(visits, pools)
            logits = [
                each + _TILT * promise for each, promise in zip(logits, promises, strict=True)
            ]
        return list(map(self._draw, visits, pools, logits))

    def _draw(self, visit: Visit, pool: Pool, logits: NDArray[np.float32]) -> Pool:
        if not len(pool):
            return pool
        drawn = visit.chain.draw(logits, self.recipe.screen or self.recipe.candidates)
        present = np.flatnonzero(pool.words == visit.slot.word)
        kept, places = np.unique(np.concatenate([drawn, present]), return_inverse=True)
        self._draws[visit] = places[: len(drawn)].tolist(), logits[kept].tolist()
        return pool.only(kept)

    def choose(
        self, visits: Sequence[Visit], pools: Sequence[Pool], scores: Scores
    ) -> tuple[list[list[Move]], Tensor]:
        totals = -self.objective.energy(visits, scores)
        moves: list[list[Move]] = []
        for visit, pool, targets in zip(visits, pools, totals.tolist(), strict=True):
            draws, proposals = self._draws[visit]
            weights = [target - each for target, each in zip(targets, proposals, strict=False)]
            present = pool.find(visit.slot.word)
            held = -math.inf if present is None else weights[present]
            moves.append([])
            for place in draws:
                accepted = visit.chain.accepts(weights[place] - held)
                moves[-1].append(Move(place, accepted))
                held = weights[place] if accepted else held
        return moves, totals


def build(options: Options) -> MetropolisHastings:
    return MetropolisHastings(options)
