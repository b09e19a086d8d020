"""A caption as noun phrases and what joins them, and the changes that keep it grammatical."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from cutline.english.inflection import indefinite_article, present_participle
from cutline.english.tagging import DETERMINERS, NOUNS, VERBS, Word, tagged
from cutline.english.vocabulary import verb_base, word_set
from cutline.english.words import words_of
from cutline.phrasebook.lexicon import Name, lexicon

A, _SOME = Word("a", "DET"), Word("some", "DET")
_COUNTING = ("each", "another", "several", "many", "few")


class NounPhrase(NamedTuple):
    """Positions in a sentence: determiners from `start`, modifiers from `body`, then the head."""

    start: int
    body: int
    head: int

    @property
    def end(self) -> int:
        return self.head + 1


@dataclass(frozen=True)
class Sentence:
    words: tuple[Word, ...]

    @cached_property
    def spelt(self) -> list[str]:
        """The words as they are written: with "a" or "an" as needed, and an opening capital."""
        texts = [
            indefinite_article(self.at(at + 1).text)
            if tag == "DET" and text in ("a", "an")
            else text
            for at, (text, tag) in enumerate(self.words)
        ]
        return [
            text if text[1:2].isupper() else text[:1].upper() + text[1:] for text in texts[:1]
        ] + texts[1:]

    @cached_property
    def text(self) -> str:
        pairs = zip(self.spelt, self.words, strict=True)
        return (
            "".join(text if word.tag == "PUNCT" else f" {text}" for text, word in pairs).strip()
            + "."
        )

    @cached_property
    def content(self) -> frozenset[str]:
        """The words that carry its meaning."""
        return frozenset(words_of(self.text.lower())) - {"a", "an", "the"}

    def gap(self, position: int) -> tuple[str, str, str]:
        """What stands before, at and after a position."""
        spelt = self.spelt
        return " ".join(spelt[:position]), spelt[position], " ".join(spelt[position + 1 :]) + "."

    @cached_property
    def length(self) -> int:
        return len(words_of(self.text))

    @cached_property
    def phrases(self) -> tuple[NounPhrase, ...]:
        found, start = [], 0
        tags = [word.tag for word in self.words] + ["END"]
        for at, tag in enumerate(tags[:-1]):
            joins_adjectives = at > 0 and tags[at - 1] == "ADJ" == tags[at + 1]
            if tag in (*NOUNS, "NAME") and tags[at + 1] not in NOUNS:
                body = next(n for n in range(start, at + 1) if tags[n] not in DETERMINERS)
                found.append(NounPhrase(start, body, at))
                start = at + 1
            elif tag not in (*DETERMINERS, "ADJ", "NAME", *NOUNS) and not joins_adjectives:
                start = at + 1
        return tuple(found)

    @cached_property
    def subject(self) -> NounPhrase | None:
        """The first phrase that names a thing: "dogs", in "A close up of a group of dogs"."""
        return next((each for each in self.phrases if not self.measures(each)), None)

    def at(self, position: int) -> Word:
        return self.words[position] if 0 <= position < len(self.words) else Word("", "END")

    @property
    def last_phrase(self) -> NounPhrase | None:
        """The noun phrase that ends the sentence, if one does."""
        return next((each for each in self.phrases if each.end == len(self.words)), None)

    @property
    def is_a_phrase(self) -> bool:
        """Whether it names something and has no finite verb, as most captions do."""
        finite = any(word.tag in ("VERB", "VERBS", "AUX") for word in self.words)
        return bool(self.phrases) and not finite

    @property
    def can_be_framed(self) -> bool:
        """Whether it can follow "a photo of"."""
        return self.is_a_phrase and not self.has("photo", "image", "view")

    def as_a_phrase(self) -> "Sentence":
        """With "standing" for "stands" or "is standing", where that makes it one phrase."""
        finite = [at for at, word in enumerate(self.words) if word.tag in ("VERB", "VERBS", "AUX")]
        if len(finite) != 1 or self.at(finite[0] - 1).tag not in NOUNS:
            return self
        [at] = finite
        if self.words[at].tag != "AUX":
            participle = present_participle(verb_base(self.words[at].text))
            return self.spliced(at, at + 1, [Word(participle, "VERBING")])
        return self.spliced(at, at + 1) if self.at(at + 1).tag in (*VERBS, "ADP") else self

    def head(self, phrase: NounPhrase) -> Word:
        return self.words[phrase.head]

    def link(self, phrase: NounPhrase) -> str:
        """The word before a phrase: often its preposition."""
        return self.at(phrase.start - 1).text

    def has(self, *texts: str) -> bool:
        return any(word.text in texts for word in self.words)

    def measures(self, phrase: NounPhrase) -> bool:
        """Whether a phrase only says how much of, or where in, what follows its "of"."""
        head = self.head(phrase).text.lower()
        lists = (word_set("AMOUNT"), word_set("relational"))
        return self.at(phrase.end).text == "of" and any({head, head[:-1]} & each for each in lists)

    def is_plural(self, phrase: NounPhrase) -> bool:
        return self.words[phrase.head].tag == "NOUNS"

    def spliced(self, start: int, end: int, words: Iterable[Word] = ()) -> "Sentence":
        return Sentence((*self.words[:start], *words, *self.words[end:]))

    def extended(self, *words: Word) -> "Sentence":
        return Sentence(self.words + words)

    def with_noun(self, phrase: NounPhrase, name: Name) -> "Sentence | None":
        """The head replaced in the same number, or None where the new noun has no such number."""
        lead, modifiers = (
            self.words[phrase.start : phrase.body],
            self.words[phrase.body : phrase.head],
        )
        plural = was_plural = self.is_plural(phrase)
        if not name.countable:
            plural = name.mark == "plural"
            counted = any(each.tag == "NUM" or each.text in _COUNTING for each in lead + modifiers)
            if counted and not (plural and was_plural):
                return None
            lead = tuple(word for word in lead if word.text not in ("a", "an"))
        elif (
            not plural
            and not is_countable(self.head(phrase).text)
            and lead in ((), (_SOME,))
            and name.plural != name.word
        ):
            if self.link(phrase) != "of":
                return None  # "Some grass" does not become "a reed".
            plural = True
        if plural != was_plural and self.agrees_with(phrase):
            return None
        text = name.plural if plural else name.word
        # "A black dog" becomes "a black Lab", not "a black black Lab".
        kept = [word for word in modifiers if word.text not in text.split()]
        if kept and "CCONJ" in (kept[0].tag, kept[-1].tag):
            kept = []
        head = Word(text, "NOUNS" if plural else "NOUN")
        return self.spliced(phrase.start, phrase.end, [*lead, *kept, head])

    def agrees_with(self, phrase: NounPhrase) -> bool:
        """Whether a later verb or pronoun may depend on the phrase's number."""
        agreeing = ("VERB", "VERBS", "AUX", "POSSESSIVE", "PRON")
        return any(word.tag in agreeing for word in self.words[phrase.end :])

    def optional_spans(self) -> Iterator[tuple[int, int]]:
        """Runs of words that the sentence can lose and still be a sentence."""
        size = len(self.words)
        for phrase in self.phrases:
            start, end = phrase.start - 1, self.group_end(phrase)
            if self._is_optional_phrase(phrase, self.at(end)):
                yield start, end
            if self.at(start).tag == "ADP" and end < size and self._can_end_at(start):
                yield start, size
        verbs = [at for at, word in enumerate(self.words) if word.tag in VERBS]
        for at in verbs[1:]:
            start = at - (self.at(at - 1).text in ("and", "while"))
            if self.words[at].tag == "VERBING" and self._can_end_at(start):
                yield start, size

    def _is_optional_phrase(self, phrase: NounPhrase, following: Word) -> bool:
        start = phrase.start - 1
        if self.at(start).tag == "CCONJ":
            free = not self.agrees_with(phrase) and not self.has(
                ",", "between", "together", "side by side"
            )
            return free and self.at(start - 1).tag in NOUNS and following.tag in ("ADP", "END")
        if self.at(start).tag != "ADP" or not self._is_whole_before(start):
            return False
        after_subject = self.subject is not None and self.subject.end == start
        if self.link(phrase) != "with":
            hangs_on_it = following.tag in VERBS and not after_subject
            return following.tag not in ("CCONJ", "PUNCT", "PRON") and not hangs_on_it
        # What follows "with a sign" is mostly about the sign, unless it is the subject's verb.
        senses = lexicon().senses.get(self.at(start - 1).text.lower(), ())
        acts = after_subject and all(entry.kind != "place" for entry, _ in senses)
        return following.tag == "END" or (acts and following.tag in VERBS)

    def _can_end_at(self, end: int) -> bool:
        loses_verb = any(word.tag in ("VERB", "VERBS", "AUX") for word in self.words[end:])
        return self._is_whole_before(end) and not loses_verb

    def _is_whole_before(self, end: int) -> bool:
        """Whether what stands before this position is complete without what follows."""
        phrase = next((each for each in self.phrases if each.end == end), None)
        if phrase is None or self.at(end).text in ("of", "full of", "to"):
            return False
        if any(word.text in word_set("needs a place") for word in self.words[:end]):
            return False
        # "With his hands" needs its "in the air".
        return not (self.link(phrase) == "with" and self.at(phrase.start).tag == "POSSESSIVE")

    def modifier_spans(self) -> Iterator[tuple[NounPhrase, int, int]]:
        for phrase in self.phrases:
            tags = [word.tag for word in self.words[phrase.body : phrase.head]]
            if tags[:3] == ["ADJ", "CCONJ", "ADJ"]:
                yield phrase, phrase.body, phrase.body + 3
            elif tags[:1] == ["ADJ"] and "PUNCT" not in tags:
                word = self.words[phrase.body].text
                counted = self.at(phrase.body - 1).tag == "NUM" and not self.is_plural(phrase)
                if word not in ("few", "other", "same") and "'" not in word and not counted:
                    yield phrase, phrase.body, phrase.body + 1

    def group_end(self, phrase: NounPhrase) -> int:
        """Where a phrase ends, with any "of" phrases that hang on it."""
        for later in self.phrases:
            if later.start == phrase.end + 1 and self.words[phrase.end].text == "of":
                phrase = later
        return phrase.end


@lru_cache(maxsize=10_000)
def parsed(text: str) -> Sentence:
    """Parse a caption. Its first word loses its capital unless it always has one."""
    words = tagged(text)
    if not words:
        return Sentence(words)
    first, tag = words[0]
    senses = lexicon().senses.get(first.lower(), ())
    if first[1:] == first[1:].lower() and all(
        first not in (name.word, name.plural) for _, name in senses
    ):
        first = first.lower()
    return Sentence((Word(first, tag), *words[1:]))


@lru_cache(maxsize=1000)
def phrase_words(text: str) -> tuple[Word, ...]:
    """The words of a phrase that follows a noun, such as "on a sunny day"."""
    return tagged(f"a thing {text}")[2:]


def is_countable(noun: str) -> bool:
    senses = lexicon().senses.get(noun.lower())
    if senses:
        return senses[0][1].countable
    return noun.lower() not in word_set("MASS") and not noun.endswith(("ness", "ism", "ship"))
