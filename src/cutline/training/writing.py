"""Sentences from a trained network, under the hard rules on words and length."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

import torch
from torch import Tensor

from cutline.english.words import folded, words_of
from cutline.errors import CutlineError
from cutline.options.decoding import DecodingSettings
from cutline.search.decoding import Hypothesis, NextWords, Prediction, Prefixes, decode
from cutline.search.rules import OPEN_ENDED, Rules
from cutline.training.network import Network
from cutline.training.vocabulary import (
    END,
    MARKS,
    PAD,
    START,
    UNKNOWN,
    Vocabulary,
    join_words,
    split_words,
)

# A required word is offered each of these bonuses in a search of its own. Too small a bonus tacks
# it on at the end and too large a one puts it first; the model's own likelihood picks among them.
_BONUSES = (2.0, 5.0, 8.0, 12.0)
_BEAMS_UNDER_RULES = 8


class Written(NamedTuple):
    words: list[str]
    found: Hypothesis

    @property
    def text(self) -> str:
        return join_words(self.words)


class Writer:
    """Each required word is an extra token, spelt as it was given and usable once.

    The network takes it for its own word of that spelling, or for its unknown word.
    """

    def __init__(self, network: Network, vocabulary: Vocabulary, rules: Rules) -> None:
        self.network, self.rules, self.known = network, rules, len(vocabulary)
        self.device = network.mean.device
        phrases = [
            phrase.split()
            for phrase in rules.required
            if not any(f" {phrase} " in f" {other} " for other in set(rules.required) - {phrase})
        ]
        extra = [word for phrase in phrases for word in phrase]
        self.words = [*vocabulary.words, *extra]
        room = network.shape.max_length - 2
        self.fewest, most = rules.length or (1, room)
        self.most = min(most, room)
        if (needed := max(self.fewest, len(extra))) > room:
            raise CutlineError(f"the controls need {needed} words, and this model writes {room}")

        twins = [vocabulary.ids.get("".join(split_words(word)), UNKNOWN) for word in extra]
        self._twins = self._tensor([*range(self.known), *twins])
        self._follows = self._tensor([at > 0 for each in phrases for at in range(len(each))]).bool()
        self._alone = self._tensor([len(each) == 1 for each in phrases for _ in each]).bool()
        self._open_ended = self._tensor([word.lower() in OPEN_ENDED for word in self.words])
        self._barred = self._tensor([0.0] * len(self.words))
        for place, word in enumerate(vocabulary.words):
            uncounted = rules.length and len(words_of(word)) != 1
            if place in (PAD, START, UNKNOWN) or uncounted or rules.bars(word):
                self._barred[place] = -math.inf
        self._marks = [vocabulary.ids[mark] for mark in MARKS if mark in vocabulary.ids]
        self._index_phrases()

    def _tensor(self, values: Sequence[float]) -> Tensor:
        return torch.tensor(values, device=self.device)

    def _index_phrases(self) -> None:
        """Find the few words that could open or close a barred phrase of several words."""
        phrases = [phrase for phrase in self.rules.barred.phrases if len(phrase) > 1]
        early = {part for phrase in phrases for part in phrase[:-1]}
        last = {phrase[-1] for phrase in phrases}
        parts = [folded(word) for word in self.words]
        self._opens = self._tensor([each[-1] in early if each else bool(early) for each in parts])
        self._reach = 2 * max(map(len, phrases), default=1)
        closers = [place for place, each in enumerate(parts) if last.intersection(each)]

        @lru_cache(maxsize=4096)
        def closing(tail: tuple[int, ...]) -> list[int]:
            text = " ".join(self.words[token] for token in tail)
            return [place for place in closers if self.rules.bars(f"{text} {self.words[place]}")]

        self._closing = closing

    @torch.no_grad()
    def __call__(
        self,
        features: Tensor,
        settings: DecodingSettings,
        n: int = 1,
        seeds: Sequence[int] | None = None,
    ) -> list[list[Written]]:
        """Up to `n` different sentences for each image, best first."""
        searches = len(_BONUSES) if self.rules.required else 1
        if (self.rules.required or self.rules.length) and not settings.beams:
            settings = replace(settings, beams=_BEAMS_UNDER_RULES)
        found = decode(
            self._next_words(features.repeat_interleave(searches, 0)),
            len(features) * searches,
            settings,
            end=END,
            max_length=self.most + 1,
            n=n,
            seeds=[seed for seed in seeds or range(len(features)) for _ in range(searches)],
            restrict=self._restrict,
            device=self.device,
        )
        results = []
        for start in range(0, len(found), searches):
            ranked = [each for search in found[start : start + searches] for each in search]
            if searches > 1:
                ranked.sort(key=partial(_unsteered, settings=settings), reverse=True)
            written = (Written([self.words[at] for at in each.tokens], each) for each in ranked)
            distinct: dict[str, Written] = {}
            for each in written:
                distinct.setdefault(each.text.lower(), each)
            results.append(list(distinct.values())[:n])
        return results

    def _next_words(self, features: Tensor) -> NextWords:
        step = self.network.next_words(features)
        if not self.rules.required:
            return step

        def with_extra_words(prefixes: Prefixes) -> Prediction:
            logits, attention, _ = step(prefixes._replace(tokens=self._twins[prefixes.tokens]))
            return Prediction(logits.log_softmax(-1)[:, self._twins], attention, normalised=True)

        return with_extra_words

    def _restrict(self, prefixes: Prefixes, scores: Tensor) -> Tensor:
        tokens = prefixes.tokens
        length = tokens.shape[1]
        scores = scores + self._barred
        if self.rules.required:
            self._steer(prefixes, scores)
        if length < self.fewest:
            scores[:, [END, *self._marks] if not length else END] = -math.inf
        if length == self.most:
            scores[:, END + 1 :] = -math.inf
        if self.rules.length and length == self.most - 1:
            scores[:, self._open_ended] = -math.inf
        if self.rules.length and length:
            scores[self._open_ended[tokens[:, -1]], END] = -math.inf
        if length:
            rows = self._opens[tokens[:, -1]].nonzero()[:, 0]
            for row, tail in zip(rows.tolist(), tokens[rows, -self._reach :].tolist(), strict=True):
                if closers := self._closing(tuple(tail)):
                    scores[row, closers] = -math.inf
        return scores

    def _steer(self, prefixes: Prefixes, scores: Tensor) -> None:
        """Favour the required words, keep their phrases whole, and leave room for them all."""
        tokens = prefixes.tokens
        extra = torch.arange(self.known, len(self.words), device=self.device)
        owed = ~(tokens[:, :, None] == extra).any(1)
        next_in_phrase = self._follows & (tokens[:, -1:, None] == extra - 1).any(1)
        in_phrase = next_in_phrase.any(1, keepdim=True)
        usable = torch.where(in_phrase, next_in_phrase, owed & ~self._follows)
        bonus = self._tensor(_BONUSES)[prefixes.images % len(_BONUSES), None]
        scores[:, self.known :] = torch.where(usable, scores[:, self.known :] + bonus, -math.inf)

        rows, words = (owed & self._alone).nonzero(as_tuple=True)
        scores[rows, self._twins[extra[words]]] = -math.inf
        debt = owed.sum(1)
        scores[debt > 0, END] = -math.inf
        forced = in_phrase[:, 0] | (debt > 0) & (debt >= self.most - tokens.shape[1])
        scores[forced, : self.known] = -math.inf


def _unsteered(found: Hypothesis, settings: DecodingSettings) -> float:
    """Its score without the bonuses."""
    return float(found.log_probability / (len(found.tokens) + 1) ** settings.length_penalty)
