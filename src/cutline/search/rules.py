"""The hard rules that a caption must obey, whichever method wrote it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import product
from typing import TYPE_CHECKING

from cutline.english.inflection import inflections
from cutline.english.words import folded, word_lists, words_of

if TYPE_CHECKING:
    from cutline.options.controls import Controls

Phrase = tuple[str, ...]
# Words that promise another word, so that no sentence ends on one.
OPEN_ENDED = frozenset(word_lists("english/closed-classes.txt")["open-ended"])


class PhraseSet:
    """Phrases to look for as whole words, whatever their case, accents or hyphens."""

    def __init__(self, phrases: Iterable[Phrase], outside: "PhraseSet | None" = None):
        self.phrases = frozenset(phrases)
        self._lengths = sorted({len(phrase) for phrase in self.phrases})
        self._outside = outside

    def find(self, text: str) -> str | None:
        """The first phrase in the text that is not part of one from `outside`."""
        parts = folded(text)
        for start, end in self._spans(parts):
            excused = self._outside._spans(parts) if self._outside else ()
            if not any(low <= start and end <= high for low, high in excused):
                return " ".join(parts[start:end])
        return None

    def _spans(self, parts: Phrase) -> Iterator[tuple[int, int]]:
        for length in self._lengths:
            for at in range(len(parts) - length + 1):
                if parts[at : at + length] in self.phrases:
                    yield at, at + length


@cache
def listed(name: str) -> PhraseSet:
    """One of the lists in `english/barred.txt`, with plurals."""
    phrases = map(folded, word_lists("english/barred.txt")[name])
    return PhraseSet(
        ((*first, form) for *first, last in phrases for form in inflections(last, "noun")),
        outside=listed("innocent") if name in ("offensive", "sensitive") else None,
    )


def banned(phrases: Iterable[str]) -> PhraseSet:
    """Each phrase with its words in every inflection."""
    from cutline.english.vocabulary import word_family

    found: set[Phrase] = set()
    for parts in map(folded, phrases):
        # Inflecting every word of a long phrase would multiply without bound.
        forms = [
            word_family(part) if at >= len(parts) - 3 else {part} for at, part in enumerate(parts)
        ]
        found.update(product(*forms))
        found.update(product(word_family(parts[0]), *([part] for part in parts[1:])))
    return PhraseSet(found)


class Rules:
    def __init__(self, controls: "Controls"):
        self.required = controls.include
        self.length = controls.length_range
        self.template = controls.template_slots
        self._lists = [listed("offensive"), banned(controls.ban)]
        if controls.neutral:
            self._lists.append(listed("gendered"))
        self.barred = PhraseSet(phrase for each in self._lists for phrase in each.phrases)

    def bars(self, text: str) -> bool:
        """Whether a word, or a sentence so far, holds something that may not appear."""
        return any(each.find(text) for each in self._lists)

    def missing(self, text: str) -> list[str]:
        """The required words that the text lacks."""
        return [word for word in self.required if not holds(text, word)]

    def allows(self, text: str) -> bool:
        """Whether a finished caption obeys every hard control."""
        words = words_of(text)
        if not words or self.bars(text) or self.missing(text):
            return False
        if self.length and not self.length[0] <= len(words) <= self.length[1]:
            return False
        if self.length and words[-1].lower() in OPEN_ENDED:
            return False
        return not self.template or fits_template(words, self.template)


def holds(text: str, word: str) -> bool:
    return _as_given(word).search(text) is not None


@lru_cache(maxsize=1000)
def _as_given(word: str) -> re.Pattern[str]:
    """The word as it was spelt, though it may open the sentence with a capital."""
    opening = word[0].upper() + word[1:]
    return re.compile(rf"((?<![\w-]){re.escape(word)}|^{re.escape(opening)})(?![\w-])")


def fits_template(words: Sequence[str], slots: Sequence[str]) -> bool:
    """`_` stands for one word and `...` for any number."""
    reached = {0}
    for slot in slots:
        if slot == "...":
            reached = set(range(min(reached, default=len(words) + 1), len(words) + 1))
        else:
            open_ = (at for at in reached if at < len(words))
            reached = {at + 1 for at in open_ if slot == "_" or slot.lower() == words[at].lower()}
    return len(words) in reached
