"""Correcting a user's caption: change what the image contradicts, and nothing else."""

import math
from collections.abc import Iterator

from cutline.english.phrases import NounPhrase, Sentence
from cutline.english.tagging import NOUNS, Word
from cutline.phrasebook.lexicon import Entry, lexicon
from cutline.phrasebook.sight import Sight
from cutline.search.batching import Search
from cutline.search.polishing import edits
from cutline.search.polishing.colours import recoloured
from cutline.search.polishing.judges import Hearing
from cutline.search.polishing.people import with_gender_checked
from cutline.search.polishing.sharpening import Proposal, best_change

_DOUBTED = 0.45  # The chance of being there below which a thing is questioned.
_MARGIN, _CUT_MARGIN, _QUALITY_MARGIN = 0.0, 0.008, 0.02
_FAR_OFF = 0.07  # Below the cosine of the nearest sentence in the book.
# The matcher overlooks these, so their absence takes more proof.
_OVERLOOKED = ("place", "part", "structure", "clothing", "picture", "plant", "person")


def repaired(given: Sentence, hearing: Hearing) -> Search[Sentence | None]:
    """None, if the caption is of something else altogether and there is nothing to keep."""
    hearing.careful = True  # Nobody's words are changed on a guess.
    sight, sentence = hearing.sight, given
    doubted = _doubted(sentence, sight)
    for word in doubted[:3]:
        # The matcher says whether the word is wrong; left to choose, it would pick any true word.
        for proposal in (yield from _corrections(sentence, word, hearing)):
            if (yield from best_change(sentence, [proposal], hearing))[0]:
                sentence = proposal.sentence
                break
    for _ in range(2):
        offered = [
            each for each in _qualities(sentence, sight) if not hearing.rules.bars(each.text)
        ]
        tried = [Proposal(each, _QUALITY_MARGIN, 0) for each in offered]
        winner, _ = yield from best_change(sentence, tried, hearing)
        sentence = winner.sentence if winner else sentence
    if len(doubted) < max(2, len(_kinds(given, sight))):
        return sentence
    before, now = yield from hearing.cosines([given, sentence])
    best = sight.neighbours[0].cosine
    mended = now > best - _FAR_OFF and _kinds(sentence, sight) == _kinds(given, sight)
    return sentence if mended or before > best - _FAR_OFF else None


def _chance(entry: Entry, sight: Sight) -> float:
    return max(sight.entry_presence(each) for each in (entry, sight.best(entry)))


def _doubted(sentence: Sentence, sight: Sight) -> list[Word]:
    """The nouns that may not be there, the least likely first."""
    chances = {}
    for phrase in sentence.phrases:
        for word in sentence.words[phrase.body : phrase.end - sentence.measures(phrase)]:
            entry, modifies = sight.sense(word), word is not sentence.head(phrase)
            if (
                word.tag in NOUNS
                and entry
                and entry.is_thing
                and not (modifies and word.text in lexicon().qualities)
            ):
                # A noun that only modifies another, as in "school bus", need not be in sight.
                chances[word] = _chance(entry, sight) * (10 if modifies else 1)
    return sorted((word for word in chances if chances[word] < _DOUBTED), key=chances.__getitem__)


def _kinds(sentence: Sentence, sight: Sight) -> list[str]:
    return [entry.kind for _, entry in edits.things(sentence, sight)]


def _corrections(sentence: Sentence, word: Word, hearing: Hearing) -> Search[list[Proposal]]:
    """Things that are there and that read well in the word's place, and doing without it."""
    sight, old = hearing.sight, hearing.sight.sense(word)
    phrase = next(
        (each for each in sentence.phrases if word in sentence.words[each.body : each.end]), None
    )
    if phrase is None or old is None:
        return []
    at = sentence.words.index(word, phrase.body)
    margin = _MARGIN + 0.015 * (old.kind in _OVERLOOKED) + 0.1 * _chance(old, sight)
    offers = [
        each
        for each in _replacements(sentence, phrase, at, old, sight)
        if not hearing.rules.bars(each[1].text)
    ]
    places = [(result, at + len(result.words) - len(sentence.words)) for _, result in offers]
    proposals = []
    for (new, result), fit in zip(offers, (yield from hearing.fits(places)), strict=True):
        promise = 3 * sight.entry_presence(new) + 2 * math.sqrt(sight.support(new)) + 0.3 * fit
        promise += 0.5 * (new.kind == old.kind) - 1.5 * (
            new.kind in _OVERLOOKED and new.kind not in (old.kind, "person")
        )
        proposals.append(Proposal(result, margin + 0.015 * max(0, -promise), promise))
    proposals = sorted(proposals, key=lambda each: -each.promise)[:2]
    if shorter := [cut for cut in edits.cuts(sentence) if word not in cut.words and cut.length > 3]:
        proposals.append(
            Proposal(max(shorter, key=lambda cut: cut.length), margin + _CUT_MARGIN, 0)
        )
    return proposals


def _replacements(
    sentence: Sentence, phrase: NounPhrase, at: int, old: Entry, sight: Sight
) -> Iterator[tuple[Entry, Sentence]]:
    named = set(filter(None, map(sight.sense, sentence.spliced(at, at + 1).words)))
    peopled = any(entry.kind == "person" for entry in named)
    likely = [each for each in sight.common_things[:16] if sight.entry_presence(each) > 0.4]
    person = [lexicon().roots["person"]] if any(each.kind == "person" for each in likely) else []
    for new in dict.fromkeys(filter(None, (sight.lead, *likely, *person))):
        if new in named or new.is_related(old) or new.is_vague:
            continue
        if old.kind == "person" and (
            new.kind != "animal" or person or peopled or sight.may_be_a_person(new)
        ):
            continue
        if old.kind == "place" and new.kind not in ("place", "structure", "furniture"):
            continue
        if new.kind == "person" and (
            peopled or new.word not in ("man", "woman", "child", "person")
        ):
            continue
        if at == phrase.head and sentence.at(phrase.end).text == "of" and not _can_have(new, old):
            continue
        if at < phrase.head:
            yield new, sentence.spliced(at, at + 1, [Word(new.word, "NOUN")])
        elif result := sentence.with_noun(phrase, new.names[0]):
            yield new, result


def _can_have(new: Entry, old: Entry) -> bool:
    """Whether it can stand before the old word's "of": no "spoon of a cat" for a painting."""
    return new.kind == old.kind or (old.kind != "picture" and bool(new.classes & edits.HOLDERS))


def _qualities(sentence: Sentence, sight: Sight) -> Iterator[Sentence]:
    """Another gender, or another colour, where the image speaks against the one given."""
    if (regendered := with_gender_checked(sentence, sight, close_call=None)) != sentence:
        yield regendered
    yield from recoloured(sentence, sight, doubted=0.5)
