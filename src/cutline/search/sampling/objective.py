"""What candidate sentences are judged by: fluency, the image, the mood, and our preferences."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from cutline.models.emotion import POLARITIES, EmotionClassifier
from cutline.models.library import classifier_for
from cutline.models.matcher import Matcher
from cutline.options import Options
from cutline.options.recipes import Recipe
from cutline.search.sampling.chains import Chain, Visit, spaced
from cutline.search.sampling.proposals import Pool

_LEAST_MOOD = 1e-6
_MARGIN_LOST = 0.04  # By a thing that is probably absent.


class Scores(NamedTuple):
    """One row for each visit. Past the end of a row's pool, `cosine` is minus infinity."""

    fluency: Tensor  # The logarithm of the word's probability.
    cosine: Tensor
    preference: Tensor  # Added to the cosine. The published methods have none.
    mood: Tensor  # The probability of the sentiment asked for; 1 if none was.


class Objective:
    def __init__(self, matcher: Matcher, recipe: Recipe, options: Options):
        self.matcher, self.recipe, self._options = matcher, recipe, options

    @cached_property
    def classifier(self) -> EmotionClassifier:
        return classifier_for(self._options)

    def scores(self, visits: Sequence[Visit], pools: Sequence[Pool]) -> Scores:
        families = [
            (before, pool.words.tolist(), after)
            for (before, after), pool in zip((visit.sides for visit in visits), pools, strict=True)
        ]
        vectors = self.matcher.embed_variants(families)
        sizes = self._tensor([len(pool) for pool in pools])
        filled = torch.arange(max(map(len, pools)), device=sizes.device) < sizes[:, None]
        images = torch.stack([visit.chain.image for visit in visits])
        cosine = (vectors * images.repeat_interleave(sizes, 0, output_size=len(vectors))).sum(1)
        fluency = np.concatenate([pool.fluency for pool in pools])
        preference = np.concatenate(list(map(self.preference, visits, pools)))
        mood = torch.ones_like(cosine)
        if visits[0].chain.sentiment:
            pairs = [
                (visit, word)
                for visit, pool in zip(visits, pools, strict=True)
                for word in pool.words
            ]
            mood = self.moods(
                [visit.chain for visit, _ in pairs],
                [spaced(visit.words_with(word)) for visit, word in pairs],
            )
        columns = (self._tensor(fluency), cosine, self._tensor(preference), mood)
        return Scores(
            *(
                cosine.new_full(filled.shape, blank).masked_scatter_(filled, column.float())
                for column, blank in zip(columns, (0, -torch.inf, 0, 1), strict=True)
            )
        )

    def preference(self, visit: Visit, pool: Pool) -> NDArray[np.float32]:
        """In cosine: for likely words, for the image's words, and for the word that is there."""
        recipe, support = self.recipe, visit.chain.support
        preference = recipe.plausibility * pool.log_probabilities
        if recipe.margin and (present := pool.find(visit.slot.word)) is not None:
            # Being likelier than the word that is there is no reason to replace it.
            preference = preference.clip(max=preference[present])
            doubt = _MARGIN_LOST * (visit.slot.word in visit.chain.doubted)
            preference[present] += max(0, recipe.margin - doubt)
        if support:
            preference += recipe.grounding * np.fromiter(map(support, pool.words), np.float32)
        return preference

    def cosines(self, chains: Sequence[Chain]) -> list[float]:
        texts = [spaced((*chain.before, *chain.words)) for chain in chains]
        images = torch.stack([chain.image for chain in chains])
        cosines: list[float] = (self.matcher.embed_texts(texts) * images).sum(1).tolist()
        return cosines

    def moods(self, chains: Sequence[Chain], texts: Sequence[str]) -> Tensor:
        sides = self._tensor([POLARITIES.index(chain.sentiment) for chain in chains])
        return self.classifier.polarity(texts).gather(1, sides[:, None])[:, 0]

    def mixture(self, visits: Sequence[Visit], pools: Sequence[Pool], scores: Scores) -> Tensor:
        """The score of ConZIC and the emotion paper: a weighted sum of three probabilities."""
        recipe = self.recipe
        logits = self.matcher.scale * (scores.cosine + scores.preference)
        # Each word that was screened out counts in the softmax as the worst that was scored.
        left_out = self._tensor([float(pool.offered - len(pool)) for pool in pools])
        rest = logits.nan_to_num(neginf=torch.inf).amin(1) + left_out.log()
        match = (logits - torch.logaddexp(logits.logsumexp(1), rest)[:, None]).exp()
        total = recipe.fluency_weight * scores.fluency.exp() + recipe.image_weight * match
        if visits[0].chain.sentiment:
            total += self._mood_weights(visits) * scores.mood
        return total.masked_fill(logits.isinf(), -torch.inf)

    def energy(self, visits: Sequence[Visit], scores: Scores) -> Tensor:
        """The potential of the Hamiltonian paper, up to a constant for each row."""
        recipe = self.recipe
        match = recipe.image_weight * self.matcher.scale * (scores.cosine + scores.preference)
        mood = self._mood_weights(visits) * scores.mood.clamp(min=_LEAST_MOOD).log()
        energy = -(recipe.fluency_weight * scores.fluency + match + mood)
        return energy.masked_fill(scores.cosine.isinf(), torch.inf)

    def _mood_weights(self, visits: Sequence[Visit]) -> Tensor:
        return self.recipe.emotion_weight * self._tensor([[each.chain.urgency] for each in visits])

    def _tensor(self, values: Any) -> Tensor:
        return torch.as_tensor(values, device=self.matcher.device)
