"""ZeroCap (Tewel et al. 2022): GPT-2 writes left to right, nudged toward the image each time."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from cutline.english.words import as_sentence
from cutline.errors import CutlineError
from cutline.methods.base import MatcherMethod, Photo
from cutline.models.causal import DEFAULT_CAUSAL_LM, CausalLM
from cutline.options import Options
from cutline.results import Caption
from cutline.search.sampling.sightings import as_captions
from cutline.search.zerocap.guide import Guide
from cutline.search.zerocap.script import Script

_causal_lm = lru_cache(maxsize=1)(CausalLM)
_BEAMS = 5


class ZeroCap(MatcherMethod):
    def __init__(self, options: Options):
        if options.decode == "greedy" and options.n > 1:
            raise CutlineError("--decode greedy gives one caption: for -n, use beam or sample")
        super().__init__(options)
        self.batch_size //= 4  # Each beam has a cache, its shift and its gradient.
        self.recipe = options.recipe("zerocap", options.exact)
        lm = _causal_lm(options.lm or DEFAULT_CAUSAL_LM, options.device)
        self.script = Script(lm, self.matcher, self.rules, self.recipe)
        self.decoding = replace(options, beams=options.beams or _BEAMS)

    def __call__(self, photos: Sequence[Photo]) -> list[list[Caption]]:
        script = self.script
        guide = Guide(script, self.see(photos), self.options.traced)
        seeds = [photo.seed for photo in photos]
        results = script.steering(
            guide.next_words, len(photos), self.decoding, self.options.n, seeds
        )
        found = [
            [
                (as_sentence(script.text(each.tokens)), guide.trace(image, each.tokens))
                for each in ranked
            ]
            for image, ranked in enumerate(results)
        ]
        return as_captions(self, photos, found)


def build(options: Options) -> ZeroCap:
    return ZeroCap(options)
