"""What the masked methods share: from photos to chains, through the stages, to captions."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import pairwise

import torch
from torch import Tensor

from cutline.english.inflection import indefinite_article
from cutline.english.words import as_sentence
from cutline.methods.base import MatcherMethod, Photo
from cutline.models.library import masked_lm_for
from cutline.options import Options
from cutline.options.general import DEFAULT_MASKED_LM
from cutline.results import Caption, Step
from cutline.search.sampling.blur import gaussian_blur
from cutline.search.sampling.chains import Chain, Visit, spaced
from cutline.search.sampling.objective import Objective, Scores
from cutline.search.sampling.permits import Permits
from cutline.search.sampling.proposals import Pool, Proposer
from cutline.search.sampling.schedule import Stage, hold_back, stages_of
from cutline.search.sampling.screen import Screen, shortlist
from cutline.search.sampling.sightings import (
    Found,
    as_captions,
    doubted_words,
    drafts_for,
    image_words,
    second_opinion,
    support_for,
)
from cutline.search.sampling.stand_ins import stand_ins
from cutline.search.sampling.starts import drafted_chain, masked_chains, pin_required
from cutline.search.sampling.sweeps import Move, Sweeper
from cutline.search.sampling.wordlist import word_list

ROBERTA = "FacebookAI/roberta-base"  # The language model of the Hamiltonian paper.


class Sampler(MatcherMethod):
    """As it stands, this keeps the best word at each slot. Other samplers override the kernel."""

    default_lm = DEFAULT_MASKED_LM
    repeats_itself = True

    def __init__(self, options: Options):
        super().__init__(options)
        self.recipe = recipe = options.recipe(options.method, options.exact)
        self.words = word_list(masked_lm_for(options, self.default_lm))
        self.objective = Objective(self.matcher, recipe, options)
        self.screen = Screen(self.words.lm, self.objective)
        self.proposer = Proposer(
            self.words,
            Permits(self.words, self.rules, as_published=options.exact),
            cache(partial(stand_ins, matcher=self.matcher, token_of=self.words.token_of)),
            recipe.lm_temperature,
            offers_present=not (options.exact and self.repeats_itself and not recipe.margin),
        )
        self._sweeper = Sweeper(self, self.objective, options.traced, not options.exact)

    def __call__(self, photos: Sequence[Photo]) -> list[list[Caption]]:
        found = [self._sentences(chains) for chains in self.search(photos)]
        return as_captions(self, photos, found)

    def search(self, photos: Sequence[Photo]) -> list[list[Chain]]:
        """Each photo's finished chains: one for each caption that was asked for."""
        options, recipe = self.options, self.recipe
        groups = self._chains(photos)
        chains = [chain for group in groups for chain in group]
        blank = [chain for chain in chains if not all(chain.words)]

        stages = stages_of(recipe)
        if options.include and blank and len(stages) == 1:
            stages.insert(0, Stage(1))  # So that there is a sentence to find their places in.
        for chain in blank:
            hold_back(chain, stages)
        for number, stage in enumerate(stages):
            self._enter(groups, number, stage)
            if number == 0 and recipe.start == "sampled":
                self._sample_words(blank)
            if stage is stages[-1] and options.include:
                pin_required(blank, options, self.words)
            self._sweeper.run(chains, stage.sweeps)
        return groups

    def _chains(self, photos: Sequence[Photo]) -> list[list[Chain]]:
        options, recipe = self.options, self.recipe
        groups = [masked_chains(photo, options, recipe, self.rules) for photo in photos]
        if recipe.start == "draft":
            for photo, sight, group, drafts in zip(
                photos, self.sights(photos), groups, drafts_for(options, photos), strict=True
            ):
                if drafts:
                    group[:] = (drafted_chain(photo, sight, x, options, recipe) for x in drafts)
        for photo, group in zip(photos, groups, strict=True):
            sentiment = options.sentiment
            if sentiment == "auto":
                sentiment = self.sights([photo])[0].sentiment()
            for chain in group:
                chain.sentiment = sentiment
            if recipe.grounded or recipe.start == "draft":
                self._ground(photo, group)
        return groups

    def _ground(self, photo: Photo, chains: Sequence[Chain]) -> None:
        [sight] = self.sights([photo])
        words, doubted = image_words(sight), set()
        if self.recipe.start == "draft" and self.recipe.margin:
            first, sight = sight, second_opinion(sight, photo, self.options)
            drafted = (word for chain in chains for word in chain.words)
            doubted = doubted_words(sight, first, [*words, *drafted])
            words = {word: each for word, each in words.items() if word not in doubted}
        support = support_for(sight, words)
        for chain in chains:
            chain.support, chain.doubted = support, doubted
            chain.image_words = tuple(words) if self.recipe.grounded else ()

    def _enter(self, groups: list[list[Chain]], number: int, stage: Stage) -> None:
        photos = [group[0].photo for group in groups]
        if stage.blur:
            blurred = [self.prepare(gaussian_blur(photo.image, *stage.blur)) for photo in photos]
            images = self.matcher.embed_images(torch.stack(blurred))
        else:
            images = self.see(photos)
        for group, image in zip(groups, images, strict=True):
            for chain in group:
                chain.stage, chain.image = number, image
                chain.visited.clear()

    def _sample_words(self, chains: Sequence[Chain]) -> None:
        """Fill the masks from the language model alone."""
        masks = [[slot for slot in chain.slots if not slot.word] for chain in chains]
        for turn in range(max(map(len, masks), default=0)):
            visits = [
                Visit(c, each[turn]) for c, each in zip(chains, masks, strict=True) if each[turn:]
            ]
            for visit, pool in zip(
                visits, self.proposer(visits, self.recipe.candidates), strict=True
            ):
                if len(pool):
                    visit.slot.word = pool.words[visit.chain.draw(pool.fluency)[0]]

    def begin_sweep(self, chains: Sequence[Chain]) -> None:
        pass

    def propose(self, visits: Sequence[Visit]) -> list[Pool]:
        pools = self.proposer(visits, self.recipe.candidates)
        if not self.recipe.screen:
            return pools
        size = max(self.recipe.screen, self.options.n)
        promises = self.screen.promises(visits, pools)
        return [shortlist(*each, size) for each in zip(visits, pools, promises, strict=True)]

    def choose(
        self, visits: Sequence[Visit], pools: Sequence[Pool], scores: Scores
    ) -> tuple[list[list[Move]], Tensor]:
        totals = self.objective.mixture(visits, pools, scores)
        rankings = totals.sort(descending=True, stable=True).indices[:, : self.options.n].tolist()
        moves = [
            [Move(ranking[0 if visit.chain.steps else min(visit.chain.rank, len(pool) - 1)])]
            for visit, pool, ranking in zip(visits, pools, rankings, strict=True)
        ]
        return moves, totals

    def _sentences(self, chains: Sequence[Chain]) -> list[Found]:
        """Each chain's best sentence that no other has given, and then the runners-up."""
        found: dict[str, tuple[tuple[bool, bool, float], tuple[Step, ...]]] = {}
        for chain in chains:
            # Our preferences trade cosine for other things, so with them the latest is the best.
            ranked = sorted(
                chain.visited,
                key=lambda each: (each.has_mood, 0 if self.recipe.plausibility else each.cosine),
            )
            is_first = True
            for each in reversed(ranked):
                text = self._text(each.words) if all(each.words) else ""
                if self.rules.allows(text) and not (text in found and found[text][0][1]):
                    found[text] = ((each.has_mood, is_first, each.cosine), tuple(chain.trace))
                    is_first = False
        best = sorted(found, key=lambda text: found[text][0], reverse=True)
        return [(text, found[text][1]) for text in best[: self.options.n]]

    def _text(self, words: tuple[str, ...]) -> str:
        agreeing = [
            indefinite_article(following) if word in ("a", "an") and following else word
            for word, following in pairwise((*words, ""))
        ]
        tidy = as_sentence(spaced(agreeing))
        return (
            tidy
            if not self.options.exact and self.rules.allows(tidy)
            else as_sentence(spaced(words))
        )
