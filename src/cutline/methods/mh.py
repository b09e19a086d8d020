"""Metropolis-Hastings: draw words from the language model, and accept each by its energy."""

import math
from collections.abc import Sequence

import numpy as np
from torch import Tensor

from cutline.options import Options
from cutline.search.sampling.chains import Visit
from cutline.search.sampling.objective import Scores
from cutline.search.sampling.proposals import Pool
from cutline.search.sampling.sampler import ROBERTA, Sampler
from cutline.search.sampling.sweeps import Move


class MetropolisHastings(Sampler):
    """A slot's proposals do not depend on its word, so all of a visit's are scored at once."""

    default_lm = ROBERTA
    repeats_itself = False

    def propose(self, visits: Sequence[Visit]) -> list[Pool]:
        # Any word may be drawn: a chain could never leave one that was not on offer.
        pools = self.proposer(visits, len(self.words.words))
        self._draws: dict[Visit, tuple[list[int], list[float]]] = {}
        return [
            self._draw(*each) if len(each[1]) else each[1]
            for each in zip(visits, pools, strict=True)
        ]

    def _draw(self, visit: Visit, pool: Pool) -> Pool:
        recipe, logits = self.recipe, pool.fluency
        if recipe.screen:  # A tilt toward the image, which the acceptance ratio undoes.
            logits = logits + self.screen.tilt(visit, pool)
        drawn = visit.chain.draw(logits, recipe.screen or recipe.candidates)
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
