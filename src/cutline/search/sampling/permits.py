"""The rules, turned into the words that one slot may take."""

from functools import cache, cached_property

import torch
from torch import Tensor

from cutline.english.vocabulary import dictionary, word_classes
from cutline.english.words import folded, word_lists
from cutline.phrasebook.lexicon import lexicon
from cutline.search.rules import OPEN_ENDED, PhraseSet, Rules, listed
from cutline.search.sampling.chains import Visit
from cutline.search.sampling.wordlist import FULL_STOP, WordList

FUNCTION_WORDS = frozenset(
    word
    for tag, words in word_lists("english/closed-classes.txt").items()
    for word in words
    if tag.isupper()
)
_INDEFINITE = ("a", "an")


def _can_follow_a(word: str) -> bool:
    """Not "a men" or "a two", which the matcher would take gladly."""
    tags = dictionary().get(word)
    return not tags or not tags.isdisjoint(("NOUN", "ADJ", "ADV", "VERBING", "VERBED"))


class Permits:
    """`as_published` lets a sentence repeat a word, and end on any word or on a full stop."""

    def __init__(self, words: WordList, rules: Rules, as_published: bool = False):
        self._words, self._as_published = words, as_published
        self._ends_freely = as_published and not rules.length
        self._may_stop_short = self._ends_freely and not rules.template
        self._barred = PhraseSet(rules.barred.phrases | listed("sensitive").phrases)
        self._phrases_with: dict[str, list[tuple[str, ...]]] = {}
        for phrase in self._barred.phrases:
            for word in phrase if len(phrase) > 1 else ():
                self._phrases_with.setdefault(word, []).append(phrase)
        self.tokens = cache(self._tokens)

    def word(self, word: str, tag: str | None = None, last: bool = False) -> bool:
        """Whether a word may stand in a slot, whatever its neighbours."""
        if word == FULL_STOP:
            return last and self._may_stop_short and not tag
        is_plain = word in self._words.token_of  # A look-up is enough, and ten times as fast.
        if not word or ((word,) in self._barred.phrases if is_plain else self._barred.find(word)):
            return False
        if tag:
            senses = (entry for entry, _ in lexicon().senses.get(word.lower(), ()))
            kinds = (each.kind for each in (*senses, lexicon().qualities.get(word)) if each)
            tags = word_classes(word).union(dictionary().get(word.lower(), ()), kinds)
            return tags.issuperset(tag.split()) and self.word(word, None, last)
        return not last or self._ends_freely or word.lower() not in OPEN_ENDED

    def _tokens(self, tag: str | None = None, last: bool = False) -> Tensor:
        """The same for every token of the language model."""
        allowed = [self.word(word, tag, last) for word in self._words.words]
        if last and not any(allowed):  # The user asked to end on an article, say.
            return self.tokens(tag, False)
        return torch.tensor(allowed, device=self._words.lm.device)

    def mask(self, visit: Visit) -> Tensor:
        """The tokens that the visit's slot may take, but for `clashes`."""
        allowed = self.tokens(visit.slot.tag, visit.is_last)
        return allowed & self._tokens_after_a if self._follows_a(visit) else allowed

    def allows(self, visit: Visit, word: str) -> bool:
        """The same for a word of any length."""
        if self._follows_a(visit) and not _can_follow_a(word):
            return False
        return self.word(word, visit.slot.tag, visit.is_last)

    def _follows_a(self, visit: Visit) -> bool:
        if self._as_published or visit.slot.tag or not visit.index:
            return False
        return visit.words[visit.index - 1].lower() in _INDEFINITE

    @cached_property
    def _tokens_after_a(self) -> Tensor:
        allowed = list(map(_can_follow_a, self._words.words))
        return torch.tensor(allowed, device=self._words.lm.device)

    def clashes(self, visit: Visit) -> set[str]:
        """The words that the rest of the sentence rules out."""
        words = [word.lower() for word in visit.words]
        before, after = words[: visit.index], words[visit.index + 1 :]
        clashing = set() if visit.is_last else {FULL_STOP}
        if not self._as_published:
            repeats = {*before[-1:], *after[:1]} | set(words) - FUNCTION_WORDS
            clashing |= repeats - {visit.slot.drafted}
            if after and not visit.slot.tag and not _can_follow_a(after[0]):
                clashing.update(_INDEFINITE)
        left, right = folded(" ".join(before)), folded(" ".join(after))
        for neighbour in (*left[-1:], *right[:1]):
            for phrase in self._phrases_with.get(neighbour, ()):
                for at, word in enumerate(phrase):
                    rest = phrase[at + 1 :]
                    if left[max(0, len(left) - at) :] == phrase[:at] and right[: len(rest)] == rest:
                        clashing.add(word)
        return clashing
