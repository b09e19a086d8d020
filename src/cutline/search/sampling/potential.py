"""The energy of sentences whose words are points in the language model's embedding space.

The two models have different vocabularies, so a point is first turned into weights over its
slot's candidate words, by its dot products with them. Each model then reads the weighted mean of
its own embeddings of those words, and both gradients reach the point through the weights.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from cutline.models.matcher import Matcher
from cutline.options.recipes import Recipe
from cutline.search.sampling.chains import Visit
from cutline.search.sampling.proposals import Pool
from cutline.search.sampling.wordlist import WordList

SHARPNESS = 7.0  # At its word's own embedding, a point gives that word about half the weight.


def word_points(words: WordList, tokens: Tensor) -> Tensor:
    """Unit vectors, about the vocabulary's centre."""
    return functional.normalize(words.embeddings(tokens).float() - words.centre, dim=-1)


class SoftSentences:
    """`visits` has every free slot of each chain in turn, and as many for each."""

    def __init__(
        self,
        visits: Sequence[Visit],
        pools: Sequence[Pool],
        words: WordList,
        matcher: Matcher,
        recipe: Recipe,
    ):
        self._words, self._matcher, self._recipe = words, matcher, recipe
        device = matcher.device
        chains = list(dict.fromkeys(visit.chain for visit in visits))
        self._images = torch.stack([chain.image for chain in chains])

        tokens = {
            w: t for pool in pools for w, t in zip(pool.words, pool.tokens.tolist(), strict=True)
        }
        column = {word: at for at, word in enumerate(tokens)}
        self._tokens = torch.tensor(list(tokens.values()), device=device)
        self._points = word_points(words, self._tokens)
        offered = torch.zeros(len(visits), len(tokens))
        for row, pool in zip(offered, pools, strict=True):
            row[[column[word] for word in pool.words]] = 1
        self._offered = offered.log().to(device)
        present = torch.tensor([column[visit.slot.word] for visit in visits], device=device)
        self._present = functional.one_hot(present, len(tokens))
        self.start = self._points[present].unflatten(0, (len(chains), -1))

        # The language model reads each sentence once for each slot, which it has masked.
        row_of = {visit.slot: row for row, visit in enumerate(visits)}
        contexts, slots = zip(*(visit.context for visit in visits), strict=True)
        self._masks = torch.tensor(list(map(words.position, contexts, slots)), device=device)
        self._lm_inputs = words.encode(contexts)
        self._lm_ids = self._lm_inputs.pop("input_ids")
        self._lm_table = words.embeddings(self._tokens).float()
        self._lm_sources = _sources(
            [
                [-1] * words.position(visit.chain.before, len(visit.chain.before))
                + [
                    row_of.get(slot, -1) if word else -1
                    for slot, word in zip(visit.chain.slots, visit.read, strict=True)
                    for _ in words.pieces(word)
                ]
                for visit in visits
            ],
            self._lm_ids,
        )

        self._ids, self._ends = matcher.tokenize([" ".join((*c.before, *c.words)) for c in chains])
        self._embeddings = matcher.model.text_model.embeddings.token_embedding
        pieces = [matcher.tokens.of_word(word) for word in tokens]
        sizes = torch.tensor(list(map(len, pieces)), device=device)
        flat = torch.tensor([piece for each in pieces for piece in each], device=device)
        self._matcher_table = functional.embedding_bag(
            flat, self._embeddings.weight, sizes.cumsum(0) - sizes
        ).float()
        self._matcher_sources = _sources(
            [
                [-1] * len(matcher.tokens.of_start(" ".join(chain.before)))
                + [
                    row_of.get(slot, -1)
                    for slot in chain.slots
                    for _ in matcher.tokens.of_word(slot.word)
                ]
                for chain in chains
            ],
            self._ids,
        )

    def __call__(self, positions: Tensor) -> tuple[Tensor, Tensor]:
        self._matcher.sentences_embedded += 3 * len(positions)  # A backward pass counts as two.
        with torch.enable_grad():
            positions = positions.detach().requires_grad_()
            energy = self.energy(positions)
            [gradient] = torch.autograd.grad(energy.sum(), positions)
        return energy.detach(), gradient.nan_to_num(0, 0, 0)  # Half precision can overflow.

    def energy(self, positions: Tensor) -> Tensor:
        """Minus the pseudo-log-likelihood and the weighted cosine, for (chain, slot, feature)."""
        weights = (SHARPNESS * positions.flatten(0, 1) @ self._points.T + self._offered).softmax(-1)
        change = weights - self._present
        recipe, words, matcher = self._recipe, self._words, self._matcher

        inputs = _shifted(words.embeddings(self._lm_ids), change @ self._lm_table, self._lm_sources)
        rows = torch.arange(len(inputs), device=inputs.device)
        logits = words.lm.logits_at(rows, self._masks, inputs_embeds=inputs, **self._lm_inputs)
        likelihoods = (logits / recipe.lm_temperature).log_softmax(-1)[:, self._tokens]
        fluency = (weights * likelihoods).sum(1).view(len(positions), -1).sum(1)

        inputs = _shifted(
            self._embeddings(self._ids), change @ self._matcher_table, self._matcher_sources
        )
        cosines = (matcher.embed_tokens(inputs, self._ends) * self._images).sum(1)
        return -(recipe.fluency_weight * fluency + recipe.image_weight * matcher.scale * cosines)


def _sources(rows: list[list[int]], ids: Tensor) -> Tensor:
    """For each token, the visit whose word it belongs to, or -1."""
    width = ids.shape[1]
    return torch.tensor([(row + [-1] * width)[:width] for row in rows], device=ids.device)


def _shifted(embeddings: Tensor, shifts: Tensor, sources: Tensor) -> Tensor:
    return (embeddings + functional.pad(shifts, (0, 0, 0, 1))[sources]).to(embeddings.dtype)
