"""A left-to-right model's tokens as words: which may be written, and what they spell."""

import re
from collections.abc import Sequence

import torch

from cutline.models.causal import CausalLM
from cutline.models.matcher import Matcher
from cutline.options.recipes import Recipe
from cutline.search.rules import Rules, listed
from cutline.search.sampling.stand_ins import stand_ins
from cutline.search.sampling.starts import split_prompt
from cutline.search.steering import Steering

_WORD, _PIECE = re.compile(r" [A-Za-z]+"), re.compile(r"[a-z]+")


class Script:
    """Under a control that counts words or places one, every token is a whole word."""

    def __init__(self, lm: CausalLM, matcher: Matcher, rules: Rules, recipe: Recipe):
        self.lm, self.matcher, self.recipe, self._rules = lm, matcher, recipe, rules
        tokenizer, size = lm.tokenizer, lm.model.config.vocab_size
        spelt = tokenizer.batch_decode([[token] for token in range(size)])
        counts_words = bool(rules.length or rules.required)
        words = [text[1:] if _WORD.fullmatch(text) else "" for text in spelt]
        self.pieces = {
            t for t, text in enumerate(spelt) if _PIECE.fullmatch(text) and not counts_words
        }
        usable = {t for t, word in enumerate(words) if word and not listed("sensitive").find(word)}
        self._token_of = {words[token]: token for token in usable}
        self.steering = Steering(
            words,
            rules,
            end=tokenizer.convert_tokens_to_ids("."),
            room=rules.length[1] if rules.length else max(recipe.max_tokens, self._needed),
            twin=self._twin,
            unusable=set(range(size)) - usable - self.pieces,
            marks=self.pieces,
            device=lm.device,
        )
        self.spelt: list[str] = spelt + [f" {word}" for word in self.steering.words[size:]]

        before, article = split_prompt(recipe.prompt)
        self.before = " ".join(before)
        self._article = "" if counts_words or rules.bars(article) else article
        prompt = tokenizer(f"{self.before} {self._article}".strip(), add_special_tokens=False)
        # Twice if need be: the last token is read again at each step, against a shifted cache.
        opening = [tokenizer.eos_token_id] * (1 if prompt.input_ids else 2)
        self.prompt = torch.tensor(opening + prompt.input_ids, device=lm.device)

    @property
    def _needed(self) -> int:
        return sum(len(phrase.split()) for phrase in self._rules.required)

    def _twin(self, word: str) -> int:
        pieces: list[int] = self.lm.tokenizer(f" {word}", add_special_tokens=False).input_ids
        if len(pieces) > 1:
            pieces = stand_ins(word, self.matcher, self._token_of)
        return pieces[0]

    def text(self, tokens: Sequence[int]) -> str:
        return (self._article + "".join(self.spelt[token] for token in tokens)).strip()

    def is_barred(self, text: str) -> bool:
        return self._rules.bars(text) or listed("sensitive").find(text) is not None
