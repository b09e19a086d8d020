"""One Hamiltonian trajectory for all the words of a sentence, and its projection onto words."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from cutline.models.matcher import Matcher
from cutline.options.recipes import Recipe
from cutline.search.sampling.chains import Chain, Slot, Visit
from cutline.search.sampling.leapfrog import leapfrog, refreshed
from cutline.search.sampling.potential import SHARPNESS, SoftSentences, word_points
from cutline.search.sampling.proposals import Pool, Proposer

# Words that the language model reads in one pass, whose activations the backward pass needs.
_CPU_WORDS, _GPU_WORDS = 800, 30_000


class _Particle(NamedTuple):
    position: Tensor
    momentum: Tensor


class Dynamics:
    def __init__(self, proposer: Proposer, matcher: Matcher, recipe: Recipe):
        self._proposer, self._matcher, self._recipe = proposer, matcher, recipe
        self._particles: WeakKeyDictionary[Slot, _Particle] = WeakKeyDictionary()
        self._notes: WeakKeyDictionary[Chain, dict[str, float]] = WeakKeyDictionary()

    def move(self, chains: Sequence[Chain]) -> None:
        """Put each word at its embedding, and let it run."""
        alike: dict[int, list[list[Visit]]] = {}
        for chain in chains:
            visits = [Visit(chain, slot) for slot in chain.slots if slot.word and not slot.fixed]
            if visits:
                alike.setdefault(len(visits), []).append(visits)
        room = _CPU_WORDS if self._matcher.device.type == "cpu" else _GPU_WORDS
        for size, group in alike.items():
            step = max(1, room // (size * len(group[0][0].words)))
            for at in range(0, len(group), step):
                self._run(group[at : at + step])

    def _run(self, sentences: list[list[Visit]]) -> None:
        recipe, words = self._recipe, self._proposer.words
        visits = [visit for sentence in sentences for visit in sentence]
        pools = self._proposer(visits, recipe.candidates, check_present=False)
        potential = SoftSentences(visits, pools, words, self._matcher, recipe)
        start = potential.start
        kick = torch.stack([self._momentum(visit, start) for visit in visits]).view_as(start)
        end = leapfrog(potential, start, kick, recipe.step_size, recipe.gradient_steps, recipe.mass)
        for at, (sentence, error) in enumerate(
            zip(sentences, end.energy_error.tolist(), strict=True)
        ):
            chain = sentence[0].chain
            accepted = chain.accepts(-error)
            self._notes[chain] = {"energy_error": error, "trajectory_accepted": float(accepted)}
            # A rejection reverses the momentum, as partial refreshment requires.
            state = (end.position[at], end.momentum[at]) if accepted else (start[at], -kick[at])
            for visit, position, momentum in zip(sentence, *state, strict=True):
                self._particles[visit.slot] = _Particle(position, momentum)

    def _momentum(self, visit: Visit, like: Tensor) -> Tensor:
        noise = visit.chain.random.normal(0, self._recipe.mass**0.5, like.shape[-1])
        fresh = like.new_tensor(noise)
        if last := self._particles.get(visit.slot):
            return refreshed(last.momentum, fresh, self._recipe.refresh)
        return fresh

    def projections(
        self, visits: Sequence[Visit], pools: Sequence[Pool]
    ) -> list[NDArray[np.float32]]:
        """How near each candidate is to where its slot's particle stopped, as a logit."""
        words = self._proposer.words
        nowhere = _Particle(torch.zeros_like(words.centre), words.centre)
        positions = torch.stack(
            [self._particles.get(each.slot, nowhere).position for each in visits]
        )
        tokens = np.unique(np.concatenate([pool.tokens for pool in pools]))
        points = word_points(words, torch.from_numpy(tokens).to(positions.device))
        rows = (SHARPNESS * positions @ points.T).cpu().numpy()
        return [
            row[tokens.searchsorted(pool.tokens)] for row, pool in zip(rows, pools, strict=True)
        ]

    def notes(self, chain: Chain) -> tuple[tuple[str, float], ...]:
        return tuple(self._notes.get(chain, {}).items())
