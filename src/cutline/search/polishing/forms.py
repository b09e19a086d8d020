"""Writing to a fixed form: a beam search, word by word, that only takes steps the controls allow.

Words follow one another as they do in the image's own sentences, or else as in the whole book.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cutline.english.inflection import indefinite_article
from cutline.english.phrases import Sentence, is_countable, phrase_words
from cutline.english.tagging import (
    DETERMINERS,
    NOUNS,
    SINGULAR,
    VERBS,
    Word,
    following_cost,
    readings,
)
from cutline.english.vocabulary import UNIVERSAL, closed_classes, dictionary
from cutline.options.controls import LONGEST
from cutline.phrasebook.lexicon import lexicon
from cutline.search.polishing import edits
from cutline.search.polishing.names import is_name
from cutline.search.polishing.judges import Hearing
from cutline.search.rules import OPEN_ENDED

_START, _END = Word("", "START"), Word("", "END")
_BEAM, _BRANCHES = 10, 8
_WORD_REWARD = 1.0  # So that a free length does not always end as soon as it may.
_IN_A_PHRASE = (*DETERMINERS, *NOUNS, "ADJ", "FIXED")
_FUNCTION_TAGS = (*DETERMINERS, "ADP", "CCONJ", "AUX", "PRON", "SCONJ", "PART", "PUNCT")


class Path(NamedTuple):
    score: float
    words: tuple[Word, ...]
    slot: int  # How far the template is met.
    wanted: tuple[tuple[Word, ...], ...]  # The required phrases that have not begun.
    pending: tuple[Word, ...] = ()  # The rest of one that has.
    number: str = ""  # What the open noun phrase's head must be: "NOUN", "NOUNS" or "any".


class Chain:
    """How likely each word is after the last two."""

    def __init__(
        self, sentences: Sequence[tuple[Sentence, float]], extra: Sequence[Word], hearing: Hearing
    ):
        self.book = hearing.sight.book
        self.counts: dict[tuple[str, ...], Counter[Word]] = defaultdict(Counter)
        weights: dict[Word, float] = defaultdict(float, dict.fromkeys(extra, 0.01))
        for sentence, weight in sentences:
            words = [_START, _START, *_single_words(sentence), _END]
            for before, last, word in zip(words, words[1:], words[2:], strict=False):
                weights[word] += weight
                for context in ((before.text, last.text), (last.text,)):
                    self.counts[context][word] += weight  # type: ignore[assignment]
        total = sum(weights.values())
        self.weights = {
            word: weight / total
            for word, weight in weights.items()
            if not hearing.rules.bars(word.text)
        }
        self._truth = {word: self._plausibility(word, hearing) for word in self.weights}
        self._ranked: dict[tuple[str, Word], list[tuple[float, Word]]] = {}
        self._backed_off: dict[Word, dict[Word, float]] = {}

    @staticmethod
    def _plausibility(word: Word, hearing: Hearing) -> float:
        if word.tag in NOUNS or word.text in lexicon().qualities:
            return 0.05 + hearing.sight.presence(word)
        return 1.0

    def score(self, before: str, last: Word, word: Word) -> float:
        chance = self._after(last).get(word) or self._chance(last, word)
        if seen := self.counts.get((before, last.text)):
            chance = 0.5 * chance + 0.5 * seen[word] / seen.total()
        return math.log(chance * self._truth.get(word, 1.0))

    def ranked(self, before: str, last: Word) -> list[tuple[float, Word]]:
        key = (before if (before, last.text) in self.counts else "\n", last)
        if key not in self._ranked:
            self._ranked[key] = sorted(
                ((self.score(key[0], last, word), word) for word in self.weights), reverse=True
            )
        return self._ranked[key]

    def _after(self, last: Word) -> dict[Word, float]:
        if last not in self._backed_off:
            self._backed_off[last] = {word: self._chance(last, word) for word in self.weights}
        return self._backed_off[last]

    def _chance(self, last: Word, word: Word) -> float:
        first, second = last.text.lower().rstrip(","), word.text.lower().rstrip(",")
        weight = self.weights.get(word, 0.01)
        grammar = math.exp(-1.5 * following_cost(last.tag, word.tag))
        in_book = self.book.pair_counts[first, second] / (
            len(self.book.rows_with.get(first, ())) + 1
        )
        chance = grammar * (0.02 * weight + 0.3 * in_book * min(1, 40 * weight))
        if word == _END and last.tag in (*NOUNS, "NAME", "ADV"):
            chance += 0.05
        if seen := self.counts.get((last.text,)):
            chance += 0.6 * seen[word] / seen.total()
        return chance + 1e-12


def _single_words(sentence: Sentence) -> list[Word]:
    """Fixed phrases split up, "an" folded into "a", and each comma joined to the word before."""
    words: list[Word] = []
    for text, tag in sentence.words:
        *first, last = text.split()
        if tag == "PUNCT":
            words[-1:] = [Word(word.text + ",", word.tag) for word in words[-1:]]
        elif tag == "ADP" and first:
            words += [
                Word(part, "NOUN" if part in ("front", "top") else "ADP") for part in text.split()
            ]
        else:
            words += [Word(part, _modifier_tag(part, tag)) for part in first]
            words.append(Word("a" if last == "an" else last, tag))
    return words


def _modifier_tag(part: str, whole: str) -> str:
    tags = dictionary().get(part.lower(), {"NOUN"})
    preferred = ("ADP", "ADJ", "NOUN") if whole in NOUNS else (whole,)
    return next((tag for tag in preferred if tag in tags), whole if whole not in NOUNS else "NOUN")


class Form:
    """The steps that the template, the parts of speech, the length and the words allow."""

    def __init__(self, hearing: Hearing, chain: Chain):
        options = hearing.options
        self.rules, self.chain = hearing.rules, chain
        self.slots, self.tags = options.template_slots or ("...",), options.pos_tags
        self.low, self.high = (
            (len(self.tags),) * 2 if self.tags else options.length_range or (1, LONGEST)
        )
        self.bans_phrases = any(len(phrase.split()) > 1 or "-" in phrase for phrase in options.ban)

    def steps(self, path: Path) -> Iterator[Path]:
        if path.pending:
            yield from self._written(
                path._replace(pending=path.pending[1:]), path.pending[0], forced=True
            )
            return
        for phrase in path.wanted:
            rest = tuple(each for each in path.wanted if each != phrase)
            for word in self._as_any(phrase[0]) if len(phrase) == 1 else phrase[:1]:
                yield from self._written(
                    path._replace(wanted=rest, pending=phrase[1:]), word, forced=True
                )
        slots = self._open_slots(path.slot)
        for slot in slots:
            if self.slots[slot] not in ("_", "..."):
                for word in self._as_any(
                    Word(
                        self.slots[slot], "NAME" if path.words and is_name(self.slots[slot]) else ""
                    )
                ):
                    yield from self._written(path, word, forced=True)
        if any(self.slots[slot] in ("_", "...") for slot in slots):
            taken = 0
            for _, word in self.chain.ranked(*_context(path)):
                if word != _END and self._suits(path, word):
                    yield from self._written(path, word, forced=False)
                    if (taken := taken + 1) == _BRANCHES * (
                        2 if len(self.slots) > 1 or self.tags else 1
                    ):
                        break

    def _as_any(self, word: Word) -> list[Word]:
        if word.tag == "NAME":
            return [word]
        return [Word(word.text, tag) for tag, cost in readings(word.text) if cost < 1.4]

    def _open_slots(self, slot: int) -> list[int]:
        """The slot reached, and those after any `...`, which may stay empty."""
        ends = range(slot, len(self.slots))
        return [end for end in ends if all(each == "..." for each in self.slots[slot:end])]

    def _suits(self, path: Path, word: Word) -> bool:
        if word.tag not in _FUNCTION_TAGS and any(word.text == each.text for each in path.words):
            return False
        if not self.tags:
            return True
        # Only words that any tagger would read the same way.
        tags = dictionary().get(word.text.lower(), set())
        unclear = word.tag == "ADJ" and (
            "ADJ" not in tags or tags & {"VERBED", "VERBING"} or word.text in _NOUN_LIKE
        )
        return (
            not unclear
            and word.text not in ("next", "close", "full")
            and "," not in word.text
            and self._has_tag(path, word)
        )

    def _has_tag(self, path: Path, word: Word) -> bool:
        return UNIVERSAL.get(word.tag, word.tag) == self.tags[len(path.words)]

    def _written(self, path: Path, word: Word, forced: bool) -> Iterator[Path]:
        words = (*path.words, word)
        if self.bans_phrases and self.rules.bars(" ".join(each.text for each in words)):
            return
        before, last = _context(path)
        score = path.score + self.chain.score(before, last, _folded(word)) + _WORD_REWARD
        score -= _disagreement(path, last, word) + 20 * (
            bool(self.tags) and not self._has_tag(path, word)
        )
        score += self._linking(path, word)
        for slot in self._open_slots(path.slot):
            text = self.slots[slot]
            if text in ("_", "...") or (forced and text.lower() == word.text.lower()):
                reached = slot + (text != "...")
                owed = sum(each != "..." for each in self.slots[reached:])
                if (
                    len(words) + max(owed, len(path.pending) + sum(map(len, path.wanted)))
                    <= self.high
                ):
                    # A fixed "a" stays, so it is marked for the next word to agree with.
                    fixed = Word(word.text, "FIXED") if text.lower() in ("a", "an") else word
                    yield Path(
                        score,
                        (*path.words, fixed),
                        reached,
                        path.wanted,
                        path.pending,
                        _number(path.number, word),
                    )

    def _linking(self, path: Path, word: Word) -> float:
        """As a noun phrase closes, how well its head goes with its preposition."""
        links = [each.text.lower() for each in path.words if each.tag == "ADP"]
        score = -1.5 * (word.tag == "ADP" and word.text.lower() in links)
        if path.words and path.words[-1].tag in NOUNS and word.tag not in NOUNS:
            opener = next(
                (each for each in reversed(path.words) if each.tag not in _IN_A_PHRASE), None
            )
            if opener and opener.tag == "ADP":
                usual = self.chain.book.takes(opener.text.lower(), path.words[-1].text.rstrip(","))
                score += 1.5 * math.log(min(1, 10 * usual))
        return score

    def ending(self, path: Path) -> float | None:
        """The path's score as a whole caption, if it is one."""
        met = (
            all(each == "..." for each in self.slots[path.slot :])
            and not path.wanted
            and not path.pending
        )
        if not met or len(path.words) < self.low or path.words[-1].text.endswith(","):
            return None
        before, last = _context(path)
        score = path.score + self.chain.score(before, last, _END) - _disagreement(path, last, _END)
        return score + self._linking(path, _END) - 30 * (last.text in OPEN_ENDED)


_NOUN_LIKE = frozenset(
    word
    for word, entry in lexicon().qualities.items()
    if entry.kind == "material" and word != "wooden"
) | {"gold", "silver", "orange", "front", "top", "side", "back", "light"}


def _folded(word: Word) -> Word:
    text = (
        word.text
        if word.tag == "NAME" or word.text[1:] != word.text[1:].lower()
        else word.text.lower()
    )
    return Word("a" if text == "an" else text, "DET" if word.tag == "FIXED" else word.tag)


def _context(path: Path) -> tuple[str, Word]:
    before, last = (_START, _START, *path.words)[-2:]
    return _folded(before).text, _folded(last)


def _number(number: str, word: Word) -> str:
    text = word.text.lower()
    if text in SINGULAR:
        return "NOUN"
    if word.tag == "NUM" or text in ("several", "many", "few", "these", "both"):
        return "NOUNS"
    if word.tag in DETERMINERS:
        return "any"
    return number if word.tag in ("ADJ", "NOUN") else ""


def _disagreement(path: Path, last: Word, word: Word) -> float:
    """What it costs that number or article do not agree, now that this word follows."""
    if (
        path.words
        and path.words[-1].tag == "FIXED"
        and path.words[-1].text.lower() != indefinite_article(word.text)
    ):
        return 15
    if word.tag == "NOUNS" and path.number == "NOUN":
        return 8
    if last.tag in NOUNS and word.tag in ("VERB", "VERBS", "AUX"):
        singular = word.tag == "VERBS" or word.text in ("is", "was")
        if singular != (last.tag == "NOUN"):
            return 8
    if last.tag == "NOUN" and word.tag not in NOUNS and last.text not in ("front", "top"):
        countable = is_countable(last.text.rstrip(","))
        return 8 * (path.number == "NOUNS") + 4 * (path.number == ("" if countable else "NOUN"))
    return 4 * (
        word.tag in VERBS
        and last.tag in NOUNS
        and sum(each.tag in VERBS for each in path.words) > 1
    )


def in_form(
    sentences: Sequence[Sentence], wanted: Sequence[str], hearing: Hearing
) -> dict[Sentence, float]:
    """Captions that obey every control, in the words of these sentences, with a score for each."""
    sight = hearing.sight
    own = [(sentence, 3 / (rank + 2)) for rank, sentence in enumerate(sentences)]
    near = [(sentence, 1 / (rank + 8)) for rank, (sentence, _) in enumerate(sight.neighbours)]
    # The book's nearest sentences with the template's own words show how those are used.
    for run in " ".join(hearing.options.template_slots).replace("...", "_").split("_"):
        if run.strip() and run.strip().lower() not in OPEN_ENDED:
            near += [
                (each, 1 / (rank + 6))
                for rank, (each, cosine) in enumerate(sight.nearest_with([run.strip()], 6))
                if cosine > sight.neighbours[-1].cosine - 0.02
            ]
    chain = Chain(own + near, list(_spare_words(hearing)), hearing)
    form = Form(hearing, chain)
    fixed = f" {' '.join(form.slots)} "
    phrases = [
        tuple(Word(part, "NAME") for part in text.split())
        if is_name(text)
        else tuple(_single_words(Sentence(tuple(phrase_words(text)))))
        for text in wanted
        if f" {text} " not in fixed
    ]
    paths, finished = [Path(0.0, (), 0, tuple(phrases))], {}
    for _ in range(form.high):
        # Paths compete only with those that have met as much of the form.
        groups: dict[object, dict[tuple[str, ...], Path]] = defaultdict(dict)
        for path in sorted(
            (new for old in paths for new in form.steps(old)), key=lambda each: -each.score
        ):
            group = groups[path.slot, path.wanted, path.pending]
            if len(group) < _BEAM:
                group.setdefault(tuple(word.text for word in path.words[-4:]), path)
        paths = [path for group in groups.values() for path in group.values()]
        for path in paths:
            if (score := form.ending(path)) is not None:
                finished[Sentence(path.words)] = score
        if finished and len(next(iter(paths), Path(0, (), 0, ())).words) >= max(form.low + 4, 14):
            break
    ranked = sorted(finished.items(), key=lambda item: -item[1])
    return dict([each for each in ranked[:200] if hearing.rules.allows(each[0].text)][:40])


def _spare_words(hearing: Hearing) -> Iterator[Word]:
    """Words of every class, for a form that the image's own sentences cannot fill."""
    sight = hearing.sight
    for entry in sight.common_things[:12]:
        if " " not in entry.word:
            yield edits.bare(entry).words[-1]
    yield from (Word(entry.word, "ADJ") for entry in edits.likely_qualities(sight, "color")[:3])
    for item in closed_classes()["spare"]:
        yield Word(*item.split())
    yield Word("outdoors" if hearing.setting("outdoors") else "indoors", "ADV")
