"""Left-to-right decoding under the hard rules on words and length, for any next-word model."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import lru_cache, partial

import torch
from torch import Tensor

from cutline.english.words import folded, words_of
from cutline.errors import CutlineError
from cutline.options.decoding import DecodingSettings
from cutline.search.decoding import Hypothesis, NextWords, Prediction, Prefixes, decode
from cutline.search.rules import OPEN_ENDED, Rules

# A required word is offered each of these bonuses in a search of its own. Too small a bonus tacks
# it on at the end and too large a one puts it first; the model's own likelihood picks among them.
_BONUSES = (2.0, 5.0, 8.0, 12.0)
_BEAMS_UNDER_RULES = 8


class Steering:
    """Each required word is an extra token, spelt as it was given and usable once.

    The model takes it for its `twin` among the model's own tokens, which `words` spells. `room` is
    the most tokens that it can write, and `marks` are those that cannot open a sentence.
    """

    def __init__(
        self,
        words: Sequence[str],
        rules: Rules,
        *,
        end: int,
        room: int,
        twin: Callable[[str], int],
        unusable: Collection[int],
        marks: Collection[int] = (),
        device: torch.device,
    ) -> None:
        self.rules, self.known, self.end, self.device = rules, len(words), end, device
        phrases = [
            phrase.split()
            for phrase in rules.required
            if not any(f" {phrase} " in f" {other} " for other in set(rules.required) - {phrase})
        ]
        extra = [word for phrase in phrases for word in phrase]
        self.words = [*words, *extra]
        self.fewest, most = rules.length or (1, room)
        self.most = min(most, room)
        if (needed := max(self.fewest, len(extra))) > room:
            raise CutlineError(f"the controls need {needed} words, and this model writes {room}")

        self.twins = self._tensor([*range(self.known), *map(twin, extra)])
        self._follows = self._tensor([at > 0 for each in phrases for at in range(len(each))]).bool()
        self._alone = self._tensor([len(each) == 1 for each in phrases for _ in each]).bool()
        self._open_ended = self._tensor([word.lower() in OPEN_ENDED for word in self.words])
        barred = {
            place
            for place, word in enumerate(words)
            if (rules.length and len(words_of(word)) != 1) or rules.bars(word)
        }
        self.barred = torch.zeros(len(self.words), device=device)
        self.barred[list(barred.union(unusable) - {end})] = -math.inf
        self._marks = list(marks)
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
        model: Callable[[int], NextWords],
        images: int,
        settings: DecodingSettings,
        n: int = 1,
        seeds: Sequence[int] | None = None,
    ) -> list[list[Hypothesis]]:
        """Up to `n` different sentences for each image, best first.

        `model(times)` predicts for a batch that has each image that many times in a row. Its
        prefixes can hold the extra tokens, which it reads through `twins`.
        """
        searches = len(_BONUSES) if self.rules.required else 1
        if (self.rules.required or self.rules.length) and not settings.beams:
            settings = replace(settings, beams=_BEAMS_UNDER_RULES)
        found = decode(
            self._with_extra_words(model(searches)),
            images * searches,
            settings,
            end=self.end,
            max_length=self.most + 1,
            n=n,
            seeds=[seed for seed in seeds or range(images) for _ in range(searches)],
            restrict=self._restrict,
            device=self.device,
        )
        results = []
        for start in range(0, len(found), searches):
            ranked = [each for search in found[start : start + searches] for each in search]
            if searches > 1:
                ranked.sort(key=partial(_unsteered, settings=settings), reverse=True)
            distinct: dict[tuple[str, ...], Hypothesis] = {}
            for each in ranked:
                spelt = " ".join(self.words[at] or str(at) for at in each.tokens)
                distinct.setdefault(folded(spelt), each)
            results.append(list(distinct.values())[:n])
        return results

    def _with_extra_words(self, step: NextWords) -> NextWords:
        if not self.rules.required:
            return step

        def with_extra_words(prefixes: Prefixes) -> Prediction:
            logits, attention, _ = step(prefixes)
            return Prediction(logits.log_softmax(-1)[:, self.twins], attention, normalised=True)

        return with_extra_words

    def _restrict(self, prefixes: Prefixes, scores: Tensor) -> Tensor:
        tokens = prefixes.tokens
        length = tokens.shape[1]
        scores = scores + self.barred
        if self.rules.required:
            self._steer(prefixes, scores)
        if length < self.fewest:
            scores[:, [self.end, *self._marks] if not length else self.end] = -math.inf
        if length == self.most:
            scores[:, : self.end] = scores[:, self.end + 1 :] = -math.inf
        if self.rules.length and length == self.most - 1:
            scores[:, self._open_ended] = -math.inf
        if self.rules.length and length:
            scores[self._open_ended[tokens[:, -1]], self.end] = -math.inf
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
        scores[rows, self.twins[extra[words]]] = -math.inf
        debt = owed.sum(1)
        scores[debt > 0, self.end] = -math.inf
        forced = in_phrase[:, 0] | (debt > 0) & (debt >= self.most - tokens.shape[1])
        scores[forced, : self.known] = -math.inf


def _unsteered(found: Hypothesis, settings: DecodingSettings) -> float:
    """Its score without the bonuses."""
    return float(found.log_probability / (len(found.tokens) + 1) ** settings.length_penalty)
