"""What it costs, in log-probability, when a word does not agree with those before it."""

import math
from collections.abc import Sequence

from cutline.english.inflection import indefinite_article
from cutline.english.phrases import is_countable
from cutline.english.tagging import DETERMINERS, NOUNS, SINGULAR, VERBS, Word
from cutline.phrasebook.corpus import Corpus

FIXED = "FIXED"  # The tag of an "a" or "an" that a template fixes, so that it cannot change.
_IN_A_PHRASE = (*DETERMINERS, *NOUNS, "ADJ", FIXED)
_SEVERAL = ("several", "many", "few", "these", "those", "both")
_WRONG, _ODD = 9.0, 4.0


class Agreement:
    """Of an unfinished sentence, all that its next word must agree with."""

    def __init__(self, words: Sequence[Word], usage: Corpus):
        self.last = words[-1] if words else Word("", "START")
        start = len(words)
        while start and words[start - 1].tag in _IN_A_PHRASE:
            start -= 1
        phrase = [(word.text.lower(), word.tag) for word in words[start:]]
        self.singular = any(text in SINGULAR for text, _ in phrase)
        self.plural = not self.singular and any(
            tag == "NUM" or text in _SEVERAL for text, tag in phrase
        )
        self.unfinished = self.last.tag in (
            "DET",
            "POSSESSIVE",
            "ADJ",
            FIXED,
        ) and self.last.text not in ("black", "other")
        self.links = {word.text.lower() for word in words if word.tag == "ADP"}
        self.verbs = sum(word.tag in VERBS for word in words)
        self.several = any(word.tag in ("NOUNS", "CCONJ") for word in words)
        self.closing = 0.0  # If the noun phrase ends here.
        if self.last.tag in NOUNS and self.last.text not in ("front", "top"):
            head = self.last.text.rstrip(",")
            if self.last.tag == "NOUN":
                bare = not any(tag in (*DETERMINERS, FIXED) for _, tag in phrase)
                self.closing = _WRONG * self.plural + _ODD * (
                    bare if is_countable(head) else self.singular
                )
            if start and words[start - 1].tag == "ADP":
                usual = usage.takes(words[start - 1].text.lower(), head)
                self.closing -= 1.5 * math.log(min(1, 10 * usual))

    def cost(self, word: Word) -> float:
        last = self.last
        if last.tag == FIXED and last.text.lower() != indefinite_article(word.text):
            return 2 * _WRONG
        if word.text in ("each", "together") and not self.several:
            return _WRONG
        if word.tag == "END" and last.tag == "ADJ":
            return 2 * _WRONG
        if self.unfinished and word.tag not in (*NOUNS, "NAME", "ADJ", "NUM"):
            return _WRONG
        if word.tag in NOUNS:
            return _WRONG * (word.tag == "NOUNS" and self.singular)
        cost = self.closing + 1.5 * (word.tag == "ADP" and word.text.lower() in self.links)
        if last.tag in NOUNS and word.tag in ("VERB", "VERBS", "AUX"):
            singular = word.tag == "VERBS" or word.text in ("is", "was")
            cost += _WRONG * (singular != (last.tag == "NOUN") or word.text in ("be", "been"))
        return cost + _ODD * (word.tag in VERBS and last.tag in NOUNS and self.verbs > 1)
