"""Every way in which words of a reference could be matched with words of a candidate."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from cutline.metrics.meteor.tables import Tables

EXACT, STEM, SYNONYM, PARAPHRASE = range(4)
_LONGEST_PHRASE = 7

Words = Sequence[str]
Spans = dict[str, list[tuple[int, int]]]
"""Where each phrase of a sentence stands, as start and length."""


class Match(NamedTuple):
    stage: int
    length: int
    """In the reference, from the word under which the match is listed."""
    candidate_start: int
    candidate_length: int


def _spans(words: Words) -> Spans:
    spans: Spans = {}
    for start, phrase in enumerate(words):
        spans.setdefault(phrase, []).append((start, 1))
        for length, word in enumerate(words[start + 1 : start + _LONGEST_PHRASE], 2):
            phrase += " " + word
            spans.setdefault(phrase, []).append((start, length))
    return spans


class MatchFinder:
    """Holds the part of the tables that these sentences can use."""

    def __init__(self, tables: Tables, candidates: Sequence[Words], references: Iterable[Words]):
        vocabulary = set(chain.from_iterable(chain(candidates, references)))
        self._stems = {word: tables.stem(word) for word in vocabulary}
        self._senses = {word: tables.senses(word) for word in vocabulary}
        phrases = set(chain.from_iterable(map(_spans, candidates)))
        self._paraphrases = tables.paraphrases(phrases, vocabulary)

    def matches(self, candidate: Words, references: Sequence[Words]) -> Iterator[list[list[Match]]]:
        """For each reference, the matches that start at each word, in METEOR's order."""
        by_word = self._word_matches(candidate, set(chain.from_iterable(references)))
        ours = _spans(candidate)
        for reference in references:
            if reference == candidate:
                yield [[m for m in by_word[word] if m.stage == EXACT] for word in reference]
                continue
            found = [by_word[word].copy() for word in reference]
            theirs = _spans(reference)
            for start, length, _, our_start, our_length in self._rephrased(theirs, ours):
                found[start].append(Match(PARAPHRASE, length, our_start, our_length))
            for our_start, our_length, _, start, length in self._rephrased(ours, theirs):
                found[start].append(Match(PARAPHRASE, length, our_start, our_length))
            yield found

    def _word_matches(self, candidate: Words, words: set[str]) -> dict[str, list[Match]]:
        stems = [self._stems[word] for word in candidate]
        senses = [self._senses[word] for word in candidate]
        every_sense = set().union(*senses)
        by_word: dict[str, list[Match]] = {}
        for word in words:
            found = []
            if (stem := self._stems[word]) in stems:
                found += [
                    Match(EXACT if candidate[place] == word else STEM, 1, place, 1)
                    for place, other in enumerate(stems)
                    if other == stem
                ]
            if not every_sense.isdisjoint(meanings := self._senses[word]):
                found += [
                    Match(SYNONYM, 1, place, 1)
                    for place, other in enumerate(senses)
                    if candidate[place] != word and not other.isdisjoint(meanings)
                ]
            by_word[word] = sorted(found)
        return by_word

    def _rephrased(self, source: Spans, target: Spans) -> list[tuple[int, int, int, int, int]]:
        """Each span of the source, the rank of a paraphrase of it, and its span in the target."""
        return sorted(
            (*span, self._paraphrases[phrase][other], *other_span)
            for phrase in source.keys() & self._paraphrases.keys()
            for other in target.keys() & self._paraphrases[phrase].keys()
            for span in source[phrase]
            for other_span in target[other]
        )
