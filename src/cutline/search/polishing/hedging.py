"""Saying less. The matcher sees what is in an image far better than what is being done, so a
doubtful action can give way to the things that it names, joined by plain prepositions."""

from collections.abc import Iterator

from cutline.english.phrases import A, NounPhrase, Sentence, is_countable, phrase_words
from cutline.english.tagging import VERBS, Word, Words
from cutline.english.vocabulary import verb_base, word_set
from cutline.phrasebook.lexicon import Entry
from cutline.phrasebook.sight import Sight
from cutline.search.polishing import edits
from cutline.search.polishing.assembly import WITH, listed
from cutline.search.polishing.claims import action_chance, plural_chance

_WORTH_KEEPING = 0.5  # The chance that a thing is there.
_LIKELY_ACTION, _LIKELY_NAME, _LIKELY_PLURAL = 0.93, 0.9, 0.85
_BEFORE_A_VERB = ("AUX", "CCONJ", "SCONJ", "PART", "PUNCT")
_ENDINGS = ("indoors", "outdoors", "at night")
_STOOD_ON = {"skis", "board", "bicycle", "motorcycle", "plate", "tray"}
_CARRIED = ("object", "food", "drink", "clothing", "animal", "person")
_GATHERED = ("person", "animal", "place", "object")  # Subjects to list other things with.


def actions(sentence: Sentence) -> list[int]:
    """Where the verbs are."""
    return [at for at, word in enumerate(sentence.words) if word.tag in VERBS]


def hedged(sentence: Sentence, sight: Sight) -> Iterator[Sentence]:
    """The sentence without each of its doubtful verbs in turn."""
    for at in actions(sentence):
        doubtful = action_chance(sentence, at, sight) < _LIKELY_ACTION
        if doubtful and (plainer := without_verb(sentence, at, sight)):
            yield plainer


def uncounted(sentence: Sentence, sight: Sight) -> Iterator[Sentence]:
    """The matcher cannot count: "Two zebras" become "Zebras", and "with cars", "with a car"."""
    for phrase, entry in edits.things(sentence, sight):
        if not sentence.is_plural(phrase) or sentence.link(phrase) in ("between", "among", "of"):
            continue
        if sentence.words[phrase.start].tag == "NUM":
            yield sentence.spliced(phrase.start, phrase.start + 1)
        bare = phrase.start == phrase.head > 0 and not sentence.agrees_with(phrase)
        if bare and entry.is_thing and plural_chance(entry, sight) < _LIKELY_PLURAL:
            yield sentence.spliced(phrase.start, phrase.end, edits.bare(entry).words)


def generalised(sentence: Sentence, sight: Sight) -> Iterator[Sentence]:
    """With a wider word for each doubtful thing in turn: a church may be just a building."""
    for phrase, entry in edits.things(sentence, sight):
        wider, chance = entry.general, sight.entry_presence(entry)
        if chance > _LIKELY_NAME or edits.is_fixed(sentence, phrase) or not wider:
            continue
        # A runway is filed under roads, but nobody calls it one.
        loose = entry.kind == "place" and wider.word not in entry.word
        # A zebra's "adult" or "mother" is no person.
        parent = entry.kind == "person" and edits.subject_kind(sentence, sight) == "animal"
        if not (loose or parent or wider.is_vague) and (wider.parent or entry.kind == "person"):
            yield from filter(None, [edits.renamed(sentence, phrase, wider, sight)])


def itemised(sentence: Sentence, sight: Sight) -> Iterator[Sentence]:
    """The subject, what is with it, and its setting, with nothing of how they stand to each other:
    "A cat with a laptop on a desk", where it was "behind" the laptop."""
    subject = sentence.subject
    host = subject and sight.sense(sentence.head(subject))
    if not subject or not host or host.kind not in _GATHERED or host.classes & edits.HOLDERS:
        return
    stem = Sentence(sentence.words[: sentence.group_end(subject)])
    company: list[Words] = []
    setting: Words = ()
    for group, phrase, entry in _things_after(sentence, len(stem.words) - 1, sight):
        link, end = sentence.link(group), sentence.group_end(group)
        around = edits.is_a_setting(entry) or entry.kind == "furniture"
        if link == "on" and entry.classes & _STOOD_ON:
            return  # That is seldom wrong, and "with a surfboard" says less.
        if entry.kind == "clothing" and host.kind == "person":
            if group.start == subject.end + 1 and link != "with":
                stem = Sentence(sentence.words[:end])
        elif host.kind == "place" or (entry.kind in _CARRIED and not around):
            company += filter(None, [_as_an_item(sentence, phrase, end, entry, host)])
        elif around and link in edits.AROUND and not setting:
            setting = sentence.words[group.start - 1 : end]
    for count in range(1, min(3, len(company)) + 1):
        if host.kind == "object":
            yield Sentence((*listed([stem.words, *company[:count]]), *setting))
        else:
            yield stem.extended(WITH, *listed(company[:count]), *setting)


def _as_an_item(
    sentence: Sentence, phrase: NounPhrase, end: int, entry: Entry, host: Entry
) -> Words:
    """Nothing for people or a board beside a person, or for a noun with no article of its own."""
    words = _standing_alone(sentence, phrase, end, entry)
    head = sentence.head(phrase)
    bare = phrase.start == phrase.body and head.tag == "NOUN" and is_countable(head.text)
    apart = host.kind != "place" and (entry.kind == "person" or entry.classes & _STOOD_ON)
    return () if bare or apart or words[0].text == "the" else words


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
            # The ball of "playing ball" is no thing.
            idiom = phrase.start == verb + 1 and edits.is_fixed(sentence, phrase)
            telling = entry.kind != "picture" and not idiom
            if first.start <= phrase.start < reached and sure and telling:
                counts = sentence.head(first).text.removesuffix("s") in word_set("AMOUNT")
                yield first, first if counts else phrase, entry
                break


def _standing_alone(sentence: Sentence, phrase: NounPhrase, end: int, entry: Entry) -> Words:
    """Without the verb, "his bat" and "the ball" lean on nothing."""
    words, head = sentence.words[phrase.start : end], sentence.head(phrase)
    definite = words[0].text == "the" and entry.kind in _CARRIED
    if definite and end > phrase.end:  # "The keyboard of a laptop" stands for the laptop.
        return sentence.words[phrase.end + 1 : end]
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
        return link not in ("against", "along")
    return action in word_set("settled") or link in ("with", "next to", "behind")


def _plain_link(stem: Sentence, thing: Entry, action: str, old: str, sight: Sight) -> str | None:
    if edits.implies(stem, thing) and old not in edits.AROUND:
        return None
    if "sky" in thing.classes:
        return "under"
    if edits.is_a_setting(thing):
        usual = {link: sight.book.usage.takes(link, thing.word) for link in edits.AROUND}
        link = max(usual, key=usual.__getitem__)
        within = old in ("across", "through", "down", "up", *edits.AROUND) or usual[link] > 0.3
        return link if within and old != "off" else _beside(stem)
    stood_on = old == "on" and thing.kind in ("structure", "furniture")
    if (action == "ride" or stood_on) and not stem.has("on"):
        return "on"
    host = edits.subject_kind(stem, sight)
    holds = host in ("person", "animal", "object") and thing.kind in _CARRIED
    holds = holds and "gathering" not in thing.classes
    if old == "like":
        return None
    if old in ("behind", "over", "under", "at", "past") and holds:
        return _beside(stem)
    # What is on a thing, or rides it, is not near it.
    touches = old in ("on", "in", "on top of") or action == "ride"
    return "with" if holds or touches or host == "place" else _beside(stem)


def _beside(stem: Sentence) -> str | None:
    last = stem.last_phrase
    if last and stem.link(last) in word_set("beside"):
        return "and"
    return None if stem.has(*word_set("beside")) else "near"


def _joined(stem: Sentence, link: str, words: Words) -> Sentence:
    """With one more phrase. A second "with" or "near" becomes "and"."""
    last = stem.last_phrase
    if link == "with" and last and stem.has("with"):
        link = "and" if stem.link(last) == "with" else "near"
    if link == "near" and last and stem.link(last) == "near":
        link = "and"
    if link == "and" and last and stem.link(last) == "and":
        stem = stem.spliced(last.start - 1, last.start, [Word(",", "PUNCT")])
    return stem.extended(Word(link, "CCONJ" if link == "and" else "ADP"), *words)
