"""Left-to-right decoding (greedy, sampling and beam search), batched over images."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor

from cutline.options.decoding import DEFAULT_BEAMS, DecodingSettings


class Prefixes(NamedTuple):
    """The unfinished sentences, one a row, grouped by image. All have the same length."""

    tokens: Tensor  # [rows, length]. There is no start token: the length is 0 at first.
    images: Tensor  # [rows]: the image that each row describes.
    parents: Tensor  # [rows]: the row of the last step that it extends; at first, its image.


class Prediction(NamedTuple):
    logits: Tensor  # [rows, vocabulary]
    attention: Tensor | None = None  # [rows, regions]: where the model looked.
    normalised: bool = False  # True if the logits are to be taken as log-probabilities.


NextWords = Callable[[Prefixes], Prediction]
# Maps log-probabilities [rows, vocabulary] to a new tensor of scores. Minus infinity forbids.
Restriction = Callable[[Prefixes, Tensor], Tensor]


@dataclass(frozen=True)
class Hypothesis:
    tokens: tuple[int, ...]  # Without the end token.
    score: float  # What it was ranked by: see `final_score`.
    log_probability: float  # The model's own, with the end token if it ended.
    ended: bool  # False if the length limit cut it off.
    attention: Tensor | None = field(default=None, repr=False, compare=False)  # [tokens, regions]


@torch.no_grad()
def decode(
    next_words: NextWords,
    images: int,
    settings: DecodingSettings,
    *,
    end: int,
    max_length: int,
    n: int = 1,
    seeds: Sequence[int] | None = None,
    restrict: Restriction | None = None,
    device: torch.device | str = "cpu",
) -> list[list[Hypothesis]]:
    """Up to `n` sentences for each image, best first, in at most `max_length` steps.

    `next_words` is called once a step. If it keeps a cache, it must first reorder it by `parents`.
    Sampling draws from `seeds`, one for each image, so a batch's other images change nothing.
    Greedy decoding gives one sentence. An image has none only if `restrict` allows none.
    """
    chooser: _Sampler | _Beam
    if settings.decode == "sample":
        chooser = _Sampler(settings, seeds or range(images), n, max_length, device)
    else:
        width = 1 if settings.decode == "greedy" else max(settings.beams or DEFAULT_BEAMS, n)
        chooser = _Beam(images, width, device)
    first = torch.arange(images, device=device)
    prefixes = Prefixes(first.new_empty(images, 0), first, first)
    totals = torch.zeros(images, device=device)
    likelihoods = torch.zeros(images, device=device)
    history: Tensor | None = None
    found: list[list[Hypothesis]] = [[] for _ in range(images)]

    for length in range(1, max_length + 1):
        if not len(totals):
            break
        logits, attention, normalised = next_words(prefixes)
        log_probabilities = logits.float() if normalised else logits.float().log_softmax(-1)
        scores = restrict(prefixes, log_probabilities) if restrict else log_probabilities
        scores = _without_repeats(scores, prefixes.tokens, settings.no_repeat)
        rows, words = chooser.choose(prefixes, totals, scores)

        tokens = torch.cat([prefixes.tokens[rows], words[:, None]], 1)
        owners = prefixes.images[rows]
        totals = totals[rows] + scores[rows, words]
        likelihoods = likelihoods[rows] + log_probabilities[rows, words]
        if attention is not None:
            looked = attention[:, None].float()
            history = (looked if history is None else torch.cat([history, looked], 1))[rows]

        done = (words == end) | (length == max_length)
        seen = None if history is None else history[done]
        ranks = final_score(totals[done], length, seen, settings)
        columns = (owners[done], tokens[done], ranks, likelihoods[done])
        for row, (image, ids, score, likelihood) in enumerate(
            zip(*(column.tolist() for column in columns), strict=True)
        ):
            ended = ids[-1] == end
            kept = length - ended
            maps = None if seen is None else seen[row, :kept]
            found[image].append(Hypothesis(tuple(ids[:kept]), score, likelihood, ended, maps))

        chooser.retire(owners, done)
        going = (~done).nonzero()[:, 0]
        prefixes = Prefixes(tokens[going], owners[going], rows[going])
        totals, likelihoods = totals[going], likelihoods[going]
        history = None if history is None else history[going]

    return [sorted(each, key=lambda one: (not one.ended, -one.score))[:n] for each in found]


def final_score(
    totals: Tensor, length: int, attention: Tensor | None, settings: DecodingSettings
) -> Tensor:
    """Length normalisation, and the coverage penalty of Wu et al. (2016)."""
    scores: Tensor = totals / length**settings.length_penalty
    if attention is None or not settings.coverage_penalty:
        return scores
    coverage = attention.sum(1).clamp(1e-6, 1.0)
    return scores + settings.coverage_penalty * coverage.log().sum(-1)


def _without_repeats(scores: Tensor, tokens: Tensor, size: int) -> Tensor:
    """Forbid each token that would complete a run of `size` that its row already has."""
    length = tokens.shape[1]
    if not 0 < size <= length:
        return scores
    runs = tokens.unfold(1, size, 1)
    same_start = (runs[:, :, :-1] == tokens[:, None, length - size + 1 :]).all(-1)
    rows, places = same_start.nonzero(as_tuple=True)
    if not len(rows):
        return scores
    return scores.index_put((rows, runs[rows, places, -1]), scores.new_tensor(-math.inf))


class _Beam:
    """A sentence that ends keeps its place in the beam, so a width of one is greedy decoding."""

    def __init__(self, images: int, width: int, device: torch.device | str) -> None:
        self.width = width
        self.places = torch.full((images,), width, device=device)

    def choose(self, prefixes: Prefixes, totals: Tensor, scores: Tensor) -> tuple[Tensor, Tensor]:
        # An image's best extensions are among the best of each of its rows.
        top = min(self.width, scores.shape[1])
        best, words = scores.topk(top)
        images, group, sizes = prefixes.images.unique_consecutive(
            return_inverse=True, return_counts=True
        )
        starts = sizes.cumsum(0) - sizes
        slots = torch.arange(len(totals), device=totals.device) - starts[group]
        table = best.new_full((len(images), self.width, top), -math.inf)
        table[group, slots] = totals[:, None] + best
        values, picks = table.flatten(1).topk(self.width)
        ranks = torch.arange(self.width, device=totals.device)
        kept = (ranks < self.places[images, None]) & values.isfinite()
        rows = (starts[:, None] + picks // top)[kept]
        return rows, words[rows, (picks % top)[kept]]

    def retire(self, owners: Tensor, done: Tensor) -> None:
        self.places.index_add_(0, owners, -done.long())


class _Sampler:
    """Draws `n` sentences for each image, from random numbers fixed by that image's seed."""

    def __init__(
        self,
        settings: DecodingSettings,
        seeds: Sequence[int],
        n: int,
        max_length: int,
        device: torch.device | str,
    ) -> None:
        self.settings, self.n = settings, n
        draws = torch.empty(len(seeds), n, max_length)
        for draw, seed in zip(draws, seeds, strict=True):
            draw.uniform_(generator=torch.Generator().manual_seed(seed))
        self.draws = draws.flatten(0, 1).to(device)

    def choose(self, prefixes: Prefixes, totals: Tensor, scores: Tensor) -> tuple[Tensor, Tensor]:
        step = prefixes.tokens.shape[1]
        rows = torch.arange(len(scores), device=scores.device)
        if step == 0:
            rows = rows.repeat_interleave(self.n)
        possible = scores.amax(-1).isfinite()[rows]
        rows, self.draws = rows[possible], self.draws[possible]

        shares = (scores[rows] / self.settings.temperature).softmax(-1)
        shares, words = shares.topk(min(self.settings.top_k or shares.shape[1], shares.shape[1]))
        sums = shares.cumsum(-1)
        # The nucleus runs up to the first word that takes the sum to top_p.
        last = torch.searchsorted(sums, sums[:, -1:] * self.settings.top_p)
        picks = torch.searchsorted(sums, sums.gather(1, last) * self.draws[:, step, None])
        return rows, words.gather(1, picks)[:, 0]

    def retire(self, owners: Tensor, done: Tensor) -> None:
        self.draws = self.draws[~done]
