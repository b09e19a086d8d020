"""A matcher's tokens, word by word: a word is looked up faster than a sentence is split."""

from functools import lru_cache
from typing import Any

from sentencepiece import SentencePieceProcessor
from transformers import AutoTokenizer
from transformers.utils.hub import cached_file

_REMEMBERED_WORDS = 100_000
_GEMMA_SIZE = 256_000  # SigLIP 2 has Gemma's vocabulary.


class Tokens:
    def __init__(self, split: Any, ends: list[int], padding: int):
        *self.opening, self.closing = ends
        self.padding = padding
        self._split = lru_cache(_REMEMBERED_WORDS)(split)

    @classmethod
    def from_pretrained(cls, name: str, size: int, **settings: Any) -> "Tokens":
        if size == _GEMMA_SIZE:  # transformers takes three seconds over it, and 300 MB.
            pieces = SentencePieceProcessor(cached_file(name, "tokenizer.model", **settings))
            return cls(pieces.encode, [pieces.eos_id()], pieces.pad_id())
        tokenizer: Any = AutoTokenizer.from_pretrained(name, **settings)
        return cls(
            lambda text: tokenizer(text, add_special_tokens=False).input_ids,
            tokenizer("").input_ids,
            tokenizer.pad_token_id,
        )

    def of_word(self, word: str) -> list[int]:
        """For a word or two after the first. The list is shared, and must not be changed."""
        pieces: list[int] = self._split(f" {word.lower()}")
        return pieces

    def of_rest(self, text: str) -> list[int]:
        return [piece for word in text.split() for piece in self.of_word(word)]

    def of_start(self, text: str) -> list[int]:
        """For the words that open a sentence. Gemma spells a word apart that follows no space."""
        first, *rest = text.split() or [""]
        return [*self.opening, *self._split(first.lower()), *self.of_rest(" ".join(rest))]
