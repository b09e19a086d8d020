"""The last resort for a fixed form: a beam search, word by word, over the steps allowed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cutline.english.phrases import Sentence, phrase_words
from cutline.english.tagging import DETERMINERS, Word, Words, is_unmistakable, readings
from cutline.english.vocabulary import UNIVERSAL
from cutline.options.controls import BLANKS, LONGEST
from cutline.search.polishing.agreement import FIXED, Agreement
from cutline.search.polishing.chain import END, START, Chain, single_words
from cutline.search.polishing.judges import Hearing
from cutline.search.polishing.names import is_name
from cutline.search.rules import OPEN_ENDED

_BEAM, _BRANCHES = 10, 10
_HOPELESS = 22  # How far a path may fall behind the best that has met as much of the form.
_WORD_REWARD = 1.0  # So that a free length does not always end as soon as it may.
_FUNCTION_TAGS = (*DETERMINERS, "ADP", "CCONJ", "AUX", "PRON", "SCONJ", "PART")


class Path(NamedTuple):
    score: float
    words: Words
    slot: int  # How far the template is met.
    wanted: tuple[Words, ...]  # The required phrases that have not begun.
    pending: Words = ()  # The rest of one that has.
    seams: tuple[int, ...] = ()  # Where it leaves the image's own sentences.


class Form:
    """The template, parts of speech, length and required words, as steps through a chain."""

    def __init__(self, sentences: Sequence[Sentence], hearing: Hearing):
        options = hearing.options
        self.rules, self.usage = hearing.rules, hearing.sight.book.usage
        self.chain = Chain(_examples(sentences, hearing), hearing)
        self.slots, self.tags = options.template_slots or ("...",), options.pos_tags
        self.low, self.high = options.word_range or (1 if options.template else 3, LONGEST)
        self._bans_phrases = any(not phrase.isalpha() for phrase in options.ban)
        self._by_tag: dict[str | None, dict[Word, None]] = defaultdict(dict)
        for word in self.chain.words:
            self._by_tag[None][word] = None
            if is_unmistakable(word):
                self._by_tag[UNIVERSAL.get(word.tag, word.tag)][word] = None
        # For each slot, those that can be next: itself, and any after a `...` that stays empty.
        self._open = [
            [end for end in range(at, len(self.slots)) if set(self.slots[at:end]) <= {"..."}]
            for at in range(len(self.slots) + 1)
        ]
        self._owed = [
            sum(each != "..." for each in self.slots[at:]) for at in range(len(self.slots) + 1)
        ]

    def written(self, required: Sequence[str]) -> list[Path]:
        """Whole captions that hold these words, best first."""
        fixed = f" {' '.join(self.slots)} "
        wanted = tuple(_required_words(text) for text in required if f" {text} " not in fixed)
        paths, finished = [Path(0.0, (), 0, wanted)], []
        for length in range(1, self.high + 1):
            paths = _best_of_each_kind([new for old in paths for new in self._steps(old)])
            finished += [ended for path in paths if (ended := self._ended(path))]
            if finished and length >= max(self.low + 4, 14):
                break
        ranked = sorted(finished, key=lambda path: -path.score)[:60]
        return [path for path in ranked if self.rules.allows(Sentence(path.words).text)]

    def _steps(self, path: Path) -> Iterator[Path]:
        agreement = Agreement(path.words, self.usage)
        if path.pending:
            yield from self._with(
                path._replace(pending=path.pending[1:]), path.pending[0], agreement
            )
            return
        for phrase in path.wanted:
            begun = path._replace(
                wanted=tuple(each for each in path.wanted if each != phrase), pending=phrase[1:]
            )
            for word in _readings(phrase[0]) if len(phrase) == 1 else phrase[:1]:
                yield from self._with(begun, word, agreement)
        slots = [self.slots[at] for at in self._open[path.slot]]
        for text in slots:
            if text not in BLANKS:
                for word in _readings(Word(text, "NAME" if path.words and is_name(text) else "")):
                    yield from self._with(path, word, agreement)
        if any(text in BLANKS for text in slots):
            for word in self._choices(path, agreement):
                yield from self._with(path, word, agreement)

    def _choices(self, path: Path, agreement: Agreement) -> list[Word]:
        tag = self.tags[len(path.words)] if self.tags else None
        before, last = _context(path)
        said = {word.text.rstrip(",") for word in path.words if word.tag not in _FUNCTION_TAGS}
        allowed = self._by_tag[tag] or self._by_tag[None]
        scored = (
            (agreement.cost(word) - self.chain.score(before, last, word), word)
            for word in self.chain.candidates(last, list(allowed), tag)
            if word in allowed and word.text.rstrip(",") not in said
        )
        return [word for _, word in sorted(scored)[:_BRANCHES]] or list(allowed)[:1]

    def _with(self, path: Path, word: Word, agreement: Agreement) -> Iterator[Path]:
        size = len(path.words) + 1
        if self._bans_phrases and self.rules.bars(
            " ".join(each.text for each in (*path.words, word))
        ):
            return
        before, last = _context(path)
        folded = _folded(word)
        score = (
            path.score
            + self.chain.score(before, last, folded)
            + _WORD_REWARD
            - agreement.cost(word)
        )
        if self.tags and UNIVERSAL.get(word.tag, word.tag) != self.tags[size - 1]:
            score -= 20
        seams = path.seams if self.chain.has_seen(before, last, folded) else (*path.seams, size - 1)
        unwritten = len(path.pending) + sum(map(len, path.wanted))
        for at in self._open[path.slot]:
            text = self.slots[at]
            reached = at + (text != "...")
            if size + max(self._owed[reached], unwritten) > self.high:
                continue
            if text in BLANKS or text.lower() == word.text.lower():
                written = Word(text, FIXED) if text.lower() in ("a", "an") else word
                yield Path(score, (*path.words, written), reached, path.wanted, path.pending, seams)

    def _ended(self, path: Path) -> Path | None:
        unmet = self._owed[path.slot] or path.wanted or path.pending
        if unmet or len(path.words) < self.low or path.words[-1].text.endswith(","):
            return None
        before, last = _context(path)
        cost = Agreement(path.words, self.usage).cost(END) + 30 * (last.text in OPEN_ENDED)
        return path._replace(score=path.score + self.chain.score(before, last, END) - cost)


def _best_of_each_kind(paths: list[Path]) -> list[Path]:
    """Paths compete only with those that have met as much of the form."""
    kinds: dict[object, dict[Words, Path]] = defaultdict(dict)
    for path in sorted(paths, key=lambda each: -each.score):
        kept = kinds[path.slot, path.wanted, path.pending]
        if len(kept) < _BEAM and path.score > next(iter(kept.values()), path).score - _HOPELESS:
            kept.setdefault(path.words[-4:], path)
    # Many required words make very many kinds: keep the best at each stage of completion.
    stages: dict[object, list[Path]] = defaultdict(list)
    for path in sorted(
        (path for kept in kinds.values() for path in kept.values()), key=lambda each: -each.score
    ):
        stages[path.slot, len(path.pending) + sum(map(len, path.wanted))].append(path)
    return [path for stage in stages.values() for path in stage[: 2 * _BEAM]]


def _examples(sentences: Sequence[Sentence], hearing: Hearing) -> Iterator[tuple[Sentence, float]]:
    """The sentences to borrow from, with their weights."""
    sight = hearing.sight
    yield from ((sentence, 3 / (rank + 2)) for rank, sentence in enumerate(sentences))
    yield from ((each, 1 / (rank + 8)) for rank, (each, _) in enumerate(sight.neighbours[:48]))
    # The nearest sentences that have the template's own words show how those are used.
    for run in " ".join(hearing.options.template_slots).replace("...", "_").split("_"):
        if (run := run.strip()) and run.lower() not in OPEN_ENDED:
            for rank, (sentence, cosine) in enumerate(sight.nearest_with([run], 6)):
                if cosine > sight.neighbours[-1].cosine - 0.02:
                    yield sentence, 1 / (rank + 6)


def _required_words(text: str) -> Words:
    parts = text.split()
    tagged = single_words(phrase_words(text))
    if is_name(text) or len(tagged) != len(parts):
        return tuple(Word(part, "NAME") for part in parts)
    return tuple(Word(part, word.tag) for part, word in zip(parts, tagged, strict=True))


def _readings(word: Word) -> list[Word]:
    if word.tag == "NAME":
        return [word]
    return [Word(word.text, tag) for tag, cost in readings(word.text) if cost < 1.4]


def _folded(word: Word) -> Word:
    keeps_case = word.tag == "NAME" or word.text[1:] != word.text[1:].lower()
    text = word.text if keeps_case else word.text.lower()
    return Word("a" if text == "an" else text, "DET" if word.tag == FIXED else word.tag)


def _context(path: Path) -> tuple[str, Word]:
    before, last = (START, START, *path.words[-2:])[-2:]
    return _folded(before).text, _folded(last)
