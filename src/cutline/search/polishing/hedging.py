"""Saying less. The matcher sees what is in an image far better than what is being done, so a
doubtful action can give way to the things that it names, joined by plain prepositions."""

from collections.abc import Iterator

from cutline.english.phrases import A, NounPhrase, Sentence, is_countable, phrase_words
from cutline.english.tagging import VERBS, Word, Words
from cutline.english.vocabulary import verb_base, word_set
from cutline.phrasebook.lexicon import Entry
from cutline.phrasebook.sight import Sight
from cutline.search.polishing import edits
from cutline.search.polishing.claims import action_chance

_WORTH_KEEPING = 0.5  # The chance that a thing is there.
_LIKELY_ACTION = 0.85
_BEFORE_A_VERB = ("AUX", "CCONJ", "SCONJ", "PART", "PUNCT")
_ENDINGS = ("indoors", "outdoors", "at night")
_STOOD_ON = {"skis", "board", "bicycle", "motorcycle", "plate", "tray"}
_CARRIED = ("object", "food", "drink", "clothing", "animal", "person")


def actions(sentence: Sentence) -> list[int]:
    """Where the verbs are."""
    return [at for at, word in enumerate(sentence.words) if word.tag in VERBS]


def hedged(sentence: Sentence, sight: Sight) -> Iterator[Sentence]:
    """The sentence without each of its doubtful verbs in turn."""
    for at in actions(sentence):
        doubtful = action_chance(sentence, at, sight) < _LIKELY_ACTION
        if doubtful and (plainer := without_verb(sentence, at, sight)):
            yield plainer


def uncounted(sentence: Sentence) -> Iterator[Sentence]:
    """The matcher cannot count: "Two zebras" become "Zebras"."""
    for phrase in sentence.phrases:
        counted = sentence.words[phrase.start].tag == "NUM" and sentence.is_plural(phrase)
        if counted and sentence.link(phrase) != "between":
            yield sentence.spliced(phrase.start, phrase.start + 1)


def without_verb(sentence: Sentence, verb: int, sight: Sight) -> Sentence | None:
    """A man "tossing a ball across a lawn" becomes one "with a ball on a lawn"."""
    end = verb
    while sentence.at(end - 1).tag in _BEFORE_A_VERB or sentence.at(end - 1).text == "that":
        end -= 1
    result = Sentence(sentence.words[:end])
    if not _can_stop(result):
        return None
    action = verb_base(sentence.words[verb].text)
    kept = verb  # Where the last thing that was kept ends, or else the verb with its particles.
    while sentence.at(kept + 1).tag == "ADV":
        kept += 1
    for rank, (group, phrase, entry) in enumerate(_things_after(sentence, verb, sight)):
        link, end = sentence.link(group), sentence.group_end(group)
        follows = group.start - 2 == kept
        if _says_where(link, entry, None if rank and follows else action, follows, sight):
            result = _joined(result, link, sentence.words[group.start : end])
        elif new := _plain_link(result, entry, action, link, sight):
            result = _joined(result, new, _standing_alone(sentence, phrase, end, entry))
        else:
            continue
        kept = end - 1
    for ending in _ENDINGS:
        if sentence.text.endswith(f" {ending}.") and ending not in result.text:
            result = result.extended(*phrase_words(ending))
    return result


def _can_stop(stem: Sentence) -> bool:
    """Not after the subject of a second clause, nor before the place that a verb needs."""
    last = stem.last_phrase
    if last is None or stem.has(*word_set("SCONJ"), *word_set("needs a place")):
        return False
    return not (stem.link(last) == "with" and stem.words[last.start].tag == "POSSESSIVE")


def _things_after(
    sentence: Sentence, verb: int, sight: Sight
) -> Iterator[tuple[NounPhrase, NounPhrase, Entry]]:
    """Each likely thing: the phrase that opens "the side of a ramp", and the one worth keeping."""
    reached = verb
    for first in (each for each in sentence.phrases if each.start > verb):
        if first.start < reached:
            continue
        reached = sentence.group_end(first)
        for phrase, entry in edits.things(sentence, sight):
            sure = entry.is_thing and sight.entry_presence(entry) > _WORTH_KEEPING
            if first.start <= phrase.start < reached and sure and entry.kind != "picture":
                counts = sentence.head(first).text.removesuffix("s") in word_set("AMOUNT")
                yield first, first if counts else phrase, entry
                break


def _standing_alone(sentence: Sentence, phrase: NounPhrase, end: int, entry: Entry) -> Words:
    """Without the verb, "his bat" and "the ball" lean on nothing."""
    words, head = sentence.words[phrase.start : end], sentence.head(phrase)
    definite = words[0].text == "the" and entry.kind in _CARRIED and end == phrase.end
    if words[0].tag != "POSSESSIVE" and not definite:
        return words
    return (*[A] * (head.tag == "NOUN" and is_countable(head.text)), *words[1:])


def _says_where(link: str, thing: Entry, action: str | None, follows: bool, sight: Sight) -> bool:
    """Whether a preposition holds without the verb, as the "at" of "looking at" does not."""
    if link in edits.AROUND and thing.kind in ("place", "furniture"):
        return action in word_set("settled") or sight.book.usage.takes(link, thing.word) > 0.15
    if link == "on" and follows and thing.classes & _STOOD_ON:
        return True
    if not follows or link not in word_set("static") | word_set("spatial"):
        return link in word_set("beside") - {"by"}
    if action is None:
        return link != "against"
    return action in word_set("settled") or link in ("with", "next to", "behind")


def _plain_link(stem: Sentence, thing: Entry, action: str, old: str, sight: Sight) -> str | None:
    if "sky" in thing.classes:
        return "under"
    if thing.kind == "place" or thing.word == "water":
        usual = {link: sight.book.usage.takes(link, thing.word) for link in edits.AROUND}
        link = max(usual, key=usual.__getitem__)
        within = old in ("across", "through", "down", "up", *edits.AROUND) or usual[link] > 0.3
        return link if within and old != "off" else _beside(stem)
    if action == "ride" and not stem.has("on"):
        return "on"
    host = edits.subject_kind(stem, sight)
    holds = host in ("person", "animal", "object") and thing.kind in _CARRIED
    if old == "like" or (old in ("behind", "over", "under", "at", "on", "in") and holds):
        return None if old == "like" else _beside(stem)
    return "with" if holds or host == "place" else _beside(stem)


def _beside(stem: Sentence) -> str | None:
    last = stem.last_phrase
    if last and stem.link(last) in word_set("beside"):
        return "and"
    return None if stem.has(*word_set("beside")) else "near"


def _joined(stem: Sentence, link: str, words: Words) -> Sentence:
    """With one more phrase. A second "with" becomes "and"."""
    last = stem.last_phrase
    if link == "with" and last and stem.has("with"):
        link = "and" if stem.link(last) == "with" else "near"
    if link == "and" and last and stem.link(last) == "and":
        stem = stem.spliced(last.start - 1, last.start, [Word(",", "PUNCT")])
    return stem.extended(Word(link, "CCONJ" if link == "and" else "ADP"), *words)
