"""The words on offer for a slot: the language model's, the image's, and the one that is there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from cutline.search.sampling.chains import Visit
from cutline.search.sampling.permits import Permits
from cutline.search.sampling.wordlist import WordList


@dataclass(frozen=True)
class Pool:
    words: NDArray[Any]
    tokens: NDArray[np.int64]  # A word of several tokens has a stand-in's.
    log_probabilities: NDArray[np.float32]
    fluency: NDArray[np.float32]  # The same, at the language model's temperature.
    offered: int  # How many there were before any was screened out.

    def __len__(self) -> int:
        return len(self.words)

    def only(self, places: Any) -> "Pool":
        columns = ("words", "tokens", "log_probabilities", "fluency")
        return replace(self, **{name: getattr(self, name)[places] for name in columns})

    def find(self, word: str) -> int | None:
        places = np.flatnonzero(self.words == word)
        return int(places[0]) if len(places) else None


@dataclass(frozen=True)
class Proposer:
    words: WordList
    permits: Permits
    stand_ins: Callable[[str], Sequence[int]]  # Tokens that fit where a longer word does.
    temperature: float
    offers_present: bool

    def __call__(
        self, visits: Sequence[Visit], count: int, check_present: bool = True
    ) -> list[Pool]:
        """For each visit, the `count` likeliest words that it may take, and then its own."""
        contexts, slots = zip(*(visit.context for visit in visits), strict=True)
        scores = self.words.logits(contexts, slots).log_softmax(-1)
        normalisers = (scores / self.temperature).logsumexp(-1).tolist()
        clashes = list(map(self.permits.clashes, visits))
        allowed = torch.stack(list(map(self.permits.mask, visits)))
        if not check_present:
            clashes = [
                words - {visit.slot.word} for words, visit in zip(clashes, visits, strict=True)
            ]
        token_of = self.words.token_of
        places = [
            (row, token_of[word])
            for row, words in enumerate(clashes)
            for word in words
            if word in token_of
        ]
        if places:
            allowed[tuple(torch.tensor(places, device=allowed.device).T)] = False
        top = scores.masked_fill(~allowed, -torch.inf).topk(min(count, scores.shape[1]))
        likeliest, tokens, rows = (each.cpu().numpy() for each in (*top, scores))

        pools = []
        for at, visit in enumerate(visits):
            listed = tokens[at][np.isfinite(likeliest[at])]
            words = self.words.words[listed]
            if more := self._own_words(visit, clashes[at], listed):
                chosen = [max(self._tokens(word), key=rows[at].__getitem__) for word in more]
                words, listed = np.append(words, np.array(more, object)), np.append(listed, chosen)
            values = rows[at][listed]
            fluency = values / self.temperature - normalisers[at]
            pools.append(Pool(words, listed, values, fluency, len(words)))
        return pools

    def _own_words(self, visit: Visit, clashes: set[str], listed: NDArray[np.int64]) -> list[str]:
        slot = visit.slot
        words = [
            word
            for word in visit.chain.image_words
            if word != slot.word and self.permits.allows(visit, word)
        ]
        if self.offers_present and slot.word:
            words.append(slot.word)
        token_of = self.words.token_of
        return [w for w in words if w not in clashes and token_of.get(w, -1) not in listed]

    def _tokens(self, word: str) -> Sequence[int]:
        pieces = self.words.pieces(word)
        return pieces if len(pieces) == 1 else self.stand_ins(word)
