"""The Hamiltonian paper's method: dynamics on word embeddings say which words are worth scoring."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from cutline.options import Options
from cutline.search.sampling.chains import Chain, Visit
from cutline.search.sampling.dynamics import Dynamics
from cutline.search.sampling.objective import Scores
from cutline.search.sampling.proposals import Pool
from cutline.search.sampling.sampler import ROBERTA, Sampler
from cutline.search.sampling.screen import untried_first
from cutline.search.sampling.sweeps import Move

# Weights in the hybrid distribution, in nats.
_A_NAT_OF_FLUENCY = 0.1
_A_UNIT_OF_PROMISE = 150.0


class Hamiltonian(Sampler):
    default_lm = ROBERTA
    repeats_itself = False

    def __init__(self, options: Options):
        super().__init__(options)
        self.dynamics = Dynamics(self.proposer, self.matcher, self.recipe)

    def begin_sweep(self, chains: Sequence[Chain]) -> None:
        self.dynamics.move(chains)

    def propose(self, visits: Sequence[Visit]) -> list[Pool]:
        pools = self.proposer(visits, self.recipe.candidates)
        hybrids = [
            projection + _A_NAT_OF_FLUENCY * pool.fluency
            for projection, pool in zip(
                self.dynamics.projections(visits, pools), pools, strict=True
            )
        ]
        if self.recipe.screen:
            promises = self.screen.promises(visits, pools)
            for at, promise in enumerate(map(untried_first, visits, pools, promises)):
                hybrids[at] += _A_UNIT_OF_PROMISE * promise
        return list(map(self._filter, visits, pools, hybrids))

    def _filter(self, visit: Visit, pool: Pool, logits: NDArray[np.float32]) -> Pool:
        """The adaptive filter: the fewest words that hold most of a hybrid distribution."""
        recipe = self.recipe
        present = pool.words == visit.slot.word
        if present.all():
            return pool
        logits[present] = -np.inf
        ranked = np.argsort(-logits, kind="stable")
        mass = np.exp(logits[ranked] - logits.max()).cumsum()
        count = np.searchsorted(mass, recipe.filter_mass * mass[-1]) + 1
        count = max(min(count, recipe.screen or count), self.options.n)
        return pool.only(np.union1d(ranked[:count], np.flatnonzero(present)))

    def choose(
        self, visits: Sequence[Visit], pools: Sequence[Pool], scores: Scores
    ) -> tuple[list[list[Move]], Tensor]:
        totals = -self.objective.energy(visits, scores)
        moves = []
        for visit, pool, row in zip(visits, pools, totals.tolist(), strict=True):
            present = pool.find(visit.slot.word)
            others = (place for place in range(len(pool)) if place != present)
            best = max(others, key=row.__getitem__, default=0)
            accepted = present is None or visit.chain.accepts(row[best] - row[present])
            moves.append([Move(best, accepted, self.dynamics.notes(visit.chain))])
        return moves, totals


def build(options: Options) -> Hamiltonian:
    return Hamiltonian(options)
