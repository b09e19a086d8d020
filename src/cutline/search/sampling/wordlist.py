"""The whole words that a masked language model can propose."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from cutline.models.masked import MaskedLM

FULL_STOP = "."
_WORD = re.compile(r"a|[a-z]{2,}")
_REMEMBERED_WORDS = 100_000


def whole_words(tokenizer: Any, size: int) -> list[str]:
    """For each token, the lower-case word that it spells, or "" for a piece, a mark or a name."""
    # RoBERTa and GPT-2 mark a token that starts a word. BERT marks those that do not.
    marker = tokenizer.tokenize("the the")[-1].removesuffix("the")
    words = [""] * size
    for token, number in tokenizer.get_vocab().items():
        if token.startswith(marker) and _WORD.fullmatch(word := token.removeprefix(marker)):
            words[number] = word
    return words


class WordList:
    """A masked model that reads sentences as lists of words, with "" for a mask."""

    def __init__(self, lm: MaskedLM):
        self.lm = lm
        self.words = np.array(whole_words(lm.tokenizer, lm.model.config.vocab_size), dtype=object)
        self.words[lm.tokenizer.convert_tokens_to_ids(FULL_STOP)] = FULL_STOP
        self.token_of = {word: token for token, word in enumerate(self.words) if word}
        self.pieces = lru_cache(_REMEMBERED_WORDS)(self._pieces)
        self.embeddings = lm.model.get_input_embeddings()
        self.centre: Tensor = self.embeddings.weight.mean(0, dtype=torch.float32)

    def _pieces(self, word: str) -> tuple[int, ...]:
        if not word:
            return (self.lm.tokenizer.mask_token_id,)
        if word in self.token_of:
            return (self.token_of[word],)
        pieces = self.lm.tokenizer(f" {word}", add_special_tokens=False).input_ids
        return tuple(pieces) or (self.lm.tokenizer.unk_token_id,)

    def encode(self, sentences: Sequence[Sequence[str]]) -> dict[str, Tensor]:
        """The language model's input for sentences given as words."""
        tokenizer = self.lm.tokenizer
        first, last, padding = (
            tokenizer.cls_token_id,
            tokenizer.sep_token_id,
            tokenizer.pad_token_id,
        )
        rows = [
            [first, *(piece for word in words for piece in self.pieces(word)), last]
            for words in sentences
        ]
        width = max(map(len, rows))
        ids = torch.tensor([row + [padding] * (width - len(row)) for row in rows])
        ids = ids.to(self.lm.device)
        return {"input_ids": ids, "attention_mask": ids != padding}

    def position(self, words: Sequence[str], slot: int) -> int:
        """Where a word starts in its row of `encode`."""
        return 1 + sum(len(self.pieces(word)) for word in words[:slot])

    def logits(self, sentences: Sequence[Sequence[str]], slots: Sequence[int]) -> Tensor:
        """Scores over the vocabulary for one slot of each sentence."""
        device = self.lm.device
        places = torch.tensor(list(map(self.position, sentences, slots)), device=device)
        rows = torch.arange(len(places), device=device)
        return self.lm.logits_at(rows, places, **self.encode(sentences))


word_list = lru_cache(maxsize=2)(WordList)
