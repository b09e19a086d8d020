"""A small language model for one image: words follow one another as they do in its own
sentences, or else as in the whole book, or else as their parts of speech allow."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from cutline.english.phrases import Sentence
from cutline.english.tagging import NOUNS, Word, following_cost
from cutline.english.vocabulary import closed_classes, dictionary
from cutline.phrasebook.lexicon import lexicon
from cutline.search.polishing import edits
from cutline.search.polishing.judges import Hearing

START, END = Word("", "START"), Word("", "END")
_RARE = 0.01  # The weight of a word that none of the sentences has.


class Chain:
    def __init__(self, sentences: Iterable[tuple[Sentence, float]], hearing: Hearing):
        self.usage = hearing.sight.book.usage
        counts: dict[tuple[str, ...], dict[Word, float]] = defaultdict(lambda: defaultdict(float))
        counts[()].update(dict.fromkeys(_spare_words(hearing), _RARE))
        for sentence, weight in sentences:
            words = [START, START, *single_words(sentence.words), END]
            for before, last, word in zip(words, words[1:], words[2:], strict=False):
                for context in ((), (last.text,), (before.text, last.text)):
                    counts[context][word] += weight
        self._shares = {context: _shares(weights) for context, weights in counts.items()}
        self.words = [
            word for word in counts[()] if word != END and not hearing.rules.bars(word.text)
        ]
        self._truth = {
            word: 0.05 + hearing.sight.presence(word)
            for word in self.words
            if word.tag in NOUNS or word.text in lexicon().qualities
        }
        self._after: dict[tuple[Word, Word], float] = {}
        self._by_class: dict[tuple[str, str | None], list[Word]] = {}

    def has_seen(self, before: str, last: Word, word: Word) -> bool:
        return word in self._shares.get((before, last.text), ())

    def score(self, before: str, last: Word, word: Word) -> float:
        """The log-probability of a word after the last two, less the doubt that it is true."""
        if (chance := self._after.get((last, word))) is None:
            chance = self._after[last, word] = self._chance(last, word)
        if seen := self._shares.get((before, last.text)):
            chance = (chance + seen.get(word, 0)) / 2
        return math.log(chance * self._truth.get(word, 1))

    def candidates(self, last: Word, among: Sequence[Word], key: str | None) -> set[Word]:
        """Of the words in a list, which `key` names, the few worth scoring after this one."""
        if (last.tag, key) not in self._by_class:
            ranked = sorted(among, key=lambda word: -self._shares[()][word] * _grammar(last, word))
            self._by_class[last.tag, key] = ranked[:20]
        return {*self._by_class[last.tag, key], *self._shares.get((last.text,), ())}

    def _chance(self, last: Word, word: Word) -> float:
        first, second = last.text.lower().rstrip(","), word.text.lower().rstrip(",")
        share = self._shares[()].get(word, _RARE)
        in_book = self.usage.pair_counts[first, second] / (
            len(self.usage.rows_with.get(first, ())) + 1
        )
        chance = _grammar(last, word) * (0.02 * share + 0.3 * in_book * min(1, 40 * share))
        chance += 0.05 * (word == END and last.tag in (*NOUNS, "NAME", "ADV"))
        return chance + 0.6 * self._shares.get((last.text,), {}).get(word, 0) + 1e-12


def _grammar(last: Word, word: Word) -> float:
    return math.exp(-1.5 * following_cost(last.tag, word.tag))


def _shares(weights: dict[Word, float]) -> dict[Word, float]:
    total = sum(weights.values())
    return {word: weight / total for word, weight in weights.items()}


def single_words(words: Iterable[Word]) -> list[Word]:
    """Fixed phrases split up, "an" folded into "a", and each comma joined to the word before."""
    singles: list[Word] = []
    for text, tag in words:
        *first, last = text.split()
        if tag == "PUNCT":
            singles[-1:] = [Word(word.text + ",", word.tag) for word in singles[-1:]]
        else:
            singles += [Word(part, _tag_within(part, tag)) for part in first]
            singles.append(Word("a" if last == "an" else last, tag))
    return singles


def _tag_within(part: str, whole: str) -> str:
    if whole == "ADP":
        return "NOUN" if part in ("front", "top") else "ADP"
    if whole not in NOUNS:
        return whole
    return next(
        (tag for tag in ("ADJ", "ADP") if tag in dictionary().get(part.lower(), ())), "NOUN"
    )


def _spare_words(hearing: Hearing) -> Iterator[Word]:
    """Words of every class, for a form that the image's own sentences cannot fill."""
    sight = hearing.sight
    nouns = (
        edits.bare(entry).words[-1] for entry in sight.common_things[:12] if entry.kind != "person"
    )
    yield from (noun for noun in nouns if " " not in noun.text)
    yield from (Word(colour, "ADJ") for colour in list(sight.looks.palette())[:3])
    yield from (Word(*item.split()) for item in closed_classes()["spare"])
    yield Word("outside" if hearing.sight.outdoors > 0 else "inside", "ADV")
