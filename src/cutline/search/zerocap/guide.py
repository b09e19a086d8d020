"""ZeroCap's next-token scores for a batch of images."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor

from cutline.results import Step
from cutline.search.decoding import NextWords, Prediction, Prefixes
from cutline.search.sampling.estimates import word_gains
from cutline.search.zerocap.script import Script
from cutline.search.zerocap.shifting import shifted_logits

_A_NAT_OF_FLUENCY = 0.002  # In cosine, for the screen.
_CHECKED_TOKENS = 64  # Of a row's best, for a barred word that is spelt in pieces.


class Guide:
    def __init__(self, script: Script, images: Tensor, traced: bool):
        self._script, self._images, self._traced = script, images, traced
        self.recipe, self._lm, self._matcher = script.recipe, script.lm, script.matcher
        self._steps: dict[int, dict[tuple[int, ...], dict[str, float]]] = defaultdict(dict)

    def next_words(self, times: int) -> NextWords:
        script, recipe, lm = self._script, self.recipe, self._lm
        opening = script.prompt.expand(times * len(self._images), -1)
        cache = lm.read(opening[:, :-1])[1]
        previous: dict[str, Tensor] = {}

        def predict(prefixes: Prefixes) -> Prediction:
            nonlocal cache
            written, owners = prefixes.tokens, prefixes.images // times
            if self._traced and previous:
                self._record(prefixes, owners, previous)
            last = script.steering.twins[written[:, -1:]] if written.shape[1] else opening[:, -1:]
            past = cache[prefixes.parents]
            logits, cache = lm.read(last, past)
            unshifted = logits.log_softmax(-1)
            texts = list(map(script.text, written.tolist()))
            target = _Target(self, texts, owners, unshifted)
            logits = shifted_logits(lm, last, past, unshifted, target, recipe)
            end = logits[:, script.steering.end]
            end *= recipe.end_factor ** end.sign()
            fused = torch.lerp(unshifted, logits.log_softmax(-1), recipe.fusion)
            previous.update(fluency=unshifted, shifted=fused.log_softmax(-1))
            return Prediction(self._without_barred(texts, fused))

        return predict

    def candidates(self, texts: Sequence[str], owners: Tensor, scores: Tensor) -> Tensor:
        """The tokens that the matcher will judge, for each row."""
        recipe = self.recipe
        barred = self._script.steering.barred[: scores.shape[1]]
        likeliest, tokens = (scores + barred).topk(recipe.candidates)
        if not 0 < recipe.screen < recipe.candidates:
            return tokens
        contexts = [f"{self._script.before} {text}" for text in texts]
        gains = word_gains(self._matcher, self._lm, self._images[owners], contexts)
        promise = gains.gather(1, tokens) + _A_NAT_OF_FLUENCY * likeliest
        return tokens.gather(1, promise.topk(recipe.screen).indices)

    def cosines(self, texts: Sequence[str], owners: Tensor, tokens: list[list[int]]) -> list[float]:
        """Of each row's text with each of its tokens added. A piece lengthens the last word."""
        script, families = self._script, []
        for text, row in zip(texts, tokens, strict=True):
            before, _, last = f"{script.before} {text}".strip().rpartition(" ")
            families.append((before, [(last + script.spelt[token]).strip() for token in row], ""))
        images = self._images[owners].repeat_interleave(
            owners.new_tensor(list(map(len, tokens))), 0
        )
        cosines: list[float] = (self._matcher.embed_variants(families) * images).sum(1).tolist()
        return cosines

    def _without_barred(self, texts: Sequence[str], scores: Tensor) -> Tensor:
        """The steering sees tokens, so it misses a barred word or phrase that has a piece in it."""
        script = self._script
        places = [
            (row, token)
            for row, tokens in enumerate(scores.topk(_CHECKED_TOKENS).indices.tolist())
            for token in tokens
            if script.is_barred(texts[row] + script.spelt[token])
        ]
        if places:
            scores[tuple(torch.tensor(places, device=scores.device).T)] = -torch.inf
        return scores

    def _record(self, prefixes: Prefixes, owners: Tensor, previous: dict[str, Tensor]) -> None:
        last = self._script.steering.twins[prefixes.tokens[:, -1]]
        figures = {name: each[prefixes.parents, last].tolist() for name, each in previous.items()}
        rows = prefixes.tokens.tolist()
        texts = [self._script.text(row[:-1]) for row in rows]
        figures["cosine"] = self.cosines(texts, owners, [row[-1:] for row in rows])
        for at, (image, row) in enumerate(zip(owners.tolist(), rows, strict=True)):
            self._steps[image][tuple(row)] = {name: each[at] for name, each in figures.items()}

    def trace(self, image: int, tokens: tuple[int, ...]) -> tuple[Step, ...]:
        """Every beam at every step. Those that led to these tokens count as accepted."""
        return tuple(
            Step(self._script.text(beam), len(beam) - 1, scores, tokens[: len(beam)] == beam)
            for beam, scores in self._steps[image].items()
        )


class _Target:
    """The matcher's distribution over the likeliest tokens, which change as the cache shifts.

    A screened search keeps the tokens that it chose first.
    """

    def __init__(self, guide: Guide, texts: Sequence[str], owners: Tensor, unshifted: Tensor):
        self._guide, self._texts, self._owners = guide, texts, owners
        self._recipe = guide.recipe
        self._fixed = guide.candidates(texts, owners, unshifted) if self._recipe.screen else None
        self._cosines = torch.full_like(unshifted, torch.nan)

    def __call__(self, scores: Tensor) -> Tensor:
        tokens = (
            self._guide.candidates(self._texts, self._owners, scores)
            if self._fixed is None
            else self._fixed
        )
        new = self._cosines.gather(1, tokens).isnan()
        if new.any():
            wanted = [
                row[unknown].tolist() for row, unknown in zip(tokens.cpu(), new.cpu(), strict=True)
            ]
            cosines = self._guide.cosines(self._texts, self._owners, wanted)
            self._cosines[new.nonzero()[:, 0], tokens[new]] = scores.new_tensor(cosines)
        shares = (self._cosines.gather(1, tokens) / self._recipe.match_temperature).softmax(1)
        return torch.zeros_like(scores).scatter_(1, tokens, shares)
