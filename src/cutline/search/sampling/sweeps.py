"""The one loop of the masked samplers: mask a slot, propose words, score them, keep one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from torch import Tensor

from cutline.results import Step
from cutline.search.sampling.chains import Chain, Visit, Visited, spaced
from cutline.search.sampling.objective import Objective, Scores
from cutline.search.sampling.proposals import Pool
from cutline.search.sampling.schedule import turns

_URGENCY_GROWTH, _MOST_URGENCY = 5.0, 1e4


class Move(NamedTuple):
    """A word of the pool that was put forward, and whether it took the slot."""

    place: int
    accepted: bool = True
    notes: tuple[tuple[str, float], ...] = ()  # More for the trace.


class Kernel(Protocol):
    """What makes one sampler differ from another."""

    repeats_itself: bool  # Whether the same sentence and slot always give the same word.

    def begin_sweep(self, chains: Sequence[Chain]) -> None: ...

    def propose(self, visits: Sequence[Visit]) -> list[Pool]:
        """The words to score for each visit."""

    def choose(
        self, visits: Sequence[Visit], pools: Sequence[Pool], scores: Scores
    ) -> tuple[list[list[Move]], Tensor]:
        """Each visit's moves in turn, and the totals that they were judged by."""


@dataclass(frozen=True)
class Sweeper:
    kernel: Kernel
    objective: Objective
    traced: bool
    insists_on_mood: bool

    def run(self, chains: Sequence[Chain], sweeps: int) -> None:
        """Sweep all the chains in step, until each has settled or has had its sweeps."""
        recipe = self.objective.recipe
        for chain in chains:
            _unsettle(chain)
        starts: dict[Chain, list[tuple[str, ...]]] = {chain: [] for chain in chains}
        for _ in range(sweeps):
            for chain in chains:
                starts[chain].append(chain.words)
            self.kernel.begin_sweep(chains)
            waiting = [self._visits(chain) for chain in chains]
            while visits := [visit for each in waiting if (visit := next(each, None))]:
                self._step(visits)
            self._end_sweep(chains)
            if recipe.stop_early and recipe.order != "random":
                chains = [
                    chain
                    for chain in chains
                    if chain.lacks_mood
                    or starts[chain][-self._patience :] != [chain.words] * self._patience
                ]
            if not chains:
                return

    @property
    def _patience(self) -> int:
        """Sweeps without a change that end a search. A screened one tries other words each time,
        which pays where the cosine is all that counts."""
        recipe = self.objective.recipe
        return 2 if recipe.screen and not recipe.plausibility else 1

    def _visits(self, chain: Chain) -> Iterator[Visit]:
        recipe = self.objective.recipe
        skips = recipe.stop_early and self.kernel.repeats_itself and self._patience == 1
        for slot, also in turns(chain, recipe.order):
            if not (skips and slot.settled_in == chain.words):
                yield Visit(chain, slot, also)

    def _step(self, visits: Sequence[Visit]) -> None:
        offers = zip(visits, self.kernel.propose(visits), strict=True)
        if not (possible := [(visit, pool) for visit, pool in offers if len(pool)]):
            return
        visits, pools = zip(*possible, strict=True)
        scores = self.objective.scores(visits, pools)
        moves, totals = self.kernel.choose(visits, pools, scores)
        moods = scores.mood.tolist() if visits[0].chain.sentiment else None
        for row, (visit, pool) in enumerate(possible):
            chain = visit.chain
            for move in moves[row]:
                if move.accepted:
                    visit.slot.word = pool.words[move.place]
                    chain.mood = moods[row][move.place] if moods else 1.0
                if self.traced:
                    chain.trace.append(_traced(visit, pool, move, scores, totals, row))
            # A chain's first choice depends on its rank, so it may be made again.
            visit.slot.settled_in = chain.words if chain.steps or not chain.rank else ()
            chain.steps += 1
            if self.objective.recipe.screen:
                visit.slot.tried.update(pool.words)

    def _end_sweep(self, chains: Sequence[Chain]) -> None:
        if chains[0].sentiment:
            moods = self.objective.moods(chains, [spaced(chain.words) for chain in chains])
            for chain, mood in zip(chains, moods.tolist(), strict=True):
                chain.mood = mood
        for chain, cosine in zip(chains, self.objective.cosines(chains), strict=True):
            chain.visited.append(Visited(chain.words, cosine, not chain.lacks_mood))
            if chain.lacks_mood and self.insists_on_mood:
                chain.urgency = min(chain.urgency * _URGENCY_GROWTH, _MOST_URGENCY)
                _unsettle(chain)


def _unsettle(chain: Chain) -> None:
    for slot in chain.layout:
        slot.settled_in = ()


def _traced(visit: Visit, pool: Pool, move: Move, scores: Scores, totals: Tensor, row: int) -> Step:
    figures = {name: float(column[row, move.place]) for name, column in scores._asdict().items()}
    if not visit.chain.sentiment:
        del figures["mood"]
    figures |= {"total": float(totals[row, move.place]), "scored": len(pool), **dict(move.notes)}
    sentence = " ".join(word or "_" for word in visit.words_with(pool.words[move.place]))
    return Step(sentence, visit.index, figures, move.accepted)
