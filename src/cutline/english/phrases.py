"""A caption as noun phrases and what joins them, and the changes that keep it grammatical."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from cutline.english.inflection import indefinite_article
from cutline.english.tagging import DETERMINERS, NOUNS, VERBS, Word, tagged
from cutline.english.vocabulary import closed_classes, open_classes
from cutline.english.words import words_of
from cutline.phrasebook.lexicon import Name

AMOUNTS = frozenset(open_classes()["AMOUNT"])
# Nouns that only say where in, or how much of, the thing after "of".
RELATIONAL = frozenset(closed_classes()["relational"])
_NEEDS_A_PLACE = frozenset(closed_classes()["needs a place"])
A = Word("a", "DET")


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

    def measures(self, phrase: NounPhrase) -> bool:
        head = self.words[phrase.head].text.lower()
        known = AMOUNTS | RELATIONAL
        return self.at(phrase.end).text == "of" and (head in known or head[:-1] in known)

    def is_plural(self, phrase: NounPhrase) -> bool:
        return self.words[phrase.head].tag == "NOUNS"

    def spliced(self, start: int, end: int, words: Iterable[Word] = ()) -> "Sentence":
        return Sentence((*self.words[:start], *words, *self.words[end:]))

    def with_noun(self, phrase: NounPhrase, name: Name) -> "Sentence | None":
        """The head replaced in the same number, or None where the new noun has no such number."""
        lead = list(self.words[phrase.start : phrase.body])
        open_ = not lead or lead[0].text in ("a", "an", "some")
        counted = not open_ and (lead[-1].tag == "NUM" or lead[0].text in ("each", "another"))
        counted |= any(
            w.text in ("several", "many", "few") for w in self.words[phrase.start : phrase.head]
        )
        plural = self.is_plural(phrase)
        if not name.countable:
            if counted and not (plural and name.mark == "plural"):
                return None
            lead = [word for word in lead if word.text not in ("a", "an")]
            plural = name.mark == "plural"
        elif open_ and not plural and (not lead or lead[0].text == "some"):
            if self.at(phrase.start - 1).text != "of":
                return None  # "Some grass" does not become "a reed".
            plural = True
        if plural != self.is_plural(phrase) and self.agrees_with(phrase):
            return None
        text = name.plural if plural else name.word
        # "A black dog" becomes "a black Lab", not "a black black Lab".
        kept = [w for w in self.words[phrase.body : phrase.head] if w.text not in text.split()]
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
        listing = any(word.tag == "PUNCT" for word in self.words)
        for phrase in self.phrases:
            before, end = self.at(phrase.start - 1), self.group_end(phrase)
            ahead = self.at(phrase.start - 2)
            if before.tag == "CCONJ" and ahead.tag in NOUNS and not listing:
                free = not self.agrees_with(phrase) and self.at(end).tag in ("ADP", "END")
                if free and not any(word.text == "between" for word in self.words):
                    yield phrase.start - 1, end
            elif before.tag == "ADP" and before.text != "of" and self._can_lose(phrase.start - 1):
                following = self.at(end)
                if before.text != "with" and following.tag not in ("CCONJ", "PUNCT", "PRON"):
                    if following.tag in ("END", "ADP") or ahead.tag in NOUNS:
                        yield phrase.start - 1, end
                elif (
                    following.tag in VERBS and self.subject and self.subject.end == phrase.start - 1
                ):
                    yield phrase.start - 1, end
                if following.tag != "END" and self._is_whole(phrase.start - 1):
                    yield phrase.start - 1, len(self.words)
                elif following.tag == "END" and before.text == "with":
                    yield phrase.start - 1, end
        had_verb = False
        for at, word in enumerate(self.words):
            if word.tag == "VERBING" and had_verb:
                if self.at(at - 1).tag in NOUNS and self._can_lose(at):
                    yield at, len(self.words)
                elif self.at(at - 1).text in ("and", "while") and self.at(at - 2).tag in NOUNS:
                    yield at - 1, len(self.words)
            had_verb |= word.tag in VERBS

    def modifier_spans(self) -> Iterator[tuple[NounPhrase, int, int]]:
        for phrase in self.phrases:
            tags = [word.tag for word in self.words[phrase.body : phrase.head]]
            if tags[:3] == ["ADJ", "CCONJ", "ADJ"]:
                yield phrase, phrase.body, phrase.body + 3
            elif tags[:1] == ["ADJ"] and "PUNCT" not in tags:
                word = self.words[phrase.body].text
                if word not in ("few", "other", "same") and "'" not in word:
                    yield phrase, phrase.body, phrase.body + 1

    def group_end(self, phrase: NounPhrase) -> int:
        """Where a phrase ends, with any "of" phrases that hang on it."""
        for later in self.phrases:
            if later.start == phrase.end + 1 and self.words[phrase.end].text == "of":
                phrase = later
        return phrase.end

    def _can_lose(self, start: int) -> bool:
        """Whether what stands before this position is complete without what follows."""
        if self.at(start).text == "full of" or any(
            w.text in _NEEDS_A_PLACE for w in self.words[:start]
        ):
            return False
        if self.at(start - 1).tag in NOUNS:
            return self.at(start).text != "to" and not self._inside_with(start)
        return False

    def _inside_with(self, start: int) -> bool:
        """As in "with his hands | in the air", where the place belongs to the phrase."""
        phrase = next((each for each in self.phrases if each.end == start), None)
        if phrase is None:
            return False
        return (
            self.at(phrase.start - 1).text == "with" and self.at(phrase.start).tag == "POSSESSIVE"
        )

    def _is_whole(self, end: int) -> bool:
        """Whether cutting here keeps the main verb, if there is one."""
        finite = ("VERB", "VERBS", "AUX")
        return not any(word.tag in finite for word in self.words[end:])


@lru_cache(maxsize=20_000)
def parsed(text: str) -> Sentence:
    """Parse a caption. Its first word loses its capital unless it always has one."""
    from cutline.phrasebook.lexicon import lexicon

    words = list(tagged(text))
    if words:
        first, tag = words[0]
        spellings = [
            form
            for _, name in lexicon().senses.get(first.lower(), ())
            for form in (name.word, name.plural)
        ]
        if first not in spellings and first[1:] == first[1:].lower():
            words[0] = Word(first.lower(), tag)
    return Sentence(tuple(words))


def phrase_words(text: str) -> Sequence[Word]:
    """The words of a phrase that follows a noun, such as "on a sunny day"."""
    return tagged(f"a thing {text}")[2:]
