"""Words out: rewording a sentence around what is banned, and without gender."""

from collections.abc import Iterator

from cutline.english.phrases import NounPhrase, Sentence
from cutline.english.tagging import VERBS, Word
from cutline.english.vocabulary import closed_classes, word_set
from cutline.phrasebook.lexicon import Entry, Name
from cutline.phrasebook.sight import Sight
from cutline.search.polishing import edits
from cutline.search.polishing.hedging import actions, without_verb
from cutline.search.polishing.judges import Hearing
from cutline.search.polishing.people import with_gender_checked, without_gender

Reworded = tuple[Sentence, float]  # With what the change costs, in merit.
_MOST_CHANGES, _KEPT_A_ROUND = 5, 6
_LOST_WORD, _LOST_REQUIRED = 0.015, 0.5
_GENERAL, _VAGUE, _EXACT = 0.02, 0.1, 0.08
_EVER_NAMED = ("person", "animal", "vehicle", "food")  # Types whose own name still tells something.
_TAGS = {"and": "CCONJ", "seated": "VERBED", "with": "ADP"}
_WITH_PARTS = ("place", "structure", "furniture", "picture", "vehicle")


def within_the_rules(sentence: Sentence, hearing: Hearing) -> Sentence | None:
    """The sentence, or the least change to it that may be said of the image."""
    neutral = hearing.options.neutral
    sentence = without_gender(sentence) if neutral else with_gender_checked(sentence, hearing.sight)
    reworded = around_barred_words(sentence, hearing)
    if reworded is None or reworded.length < min(5, sentence.length):
        return None
    return reworded if hearing.allows(reworded) else None


def around_barred_words(sentence: Sentence, hearing: Hearing) -> Sentence | None:
    return next(iter(rewordings(sentence, hearing)), None)


def rewordings(sentence: Sentence, hearing: Hearing) -> dict[Sentence, float]:
    """Ways to say it with no barred word, and the cost of each, the least first."""
    rules = hearing.rules
    done: dict[Sentence, float] = {}
    waiting = {sentence: 0.0}
    for _ in range(_MOST_CHANGES + 1):
        changed: dict[Sentence, float] = {}
        for old in sorted(waiting, key=waiting.__getitem__)[:_KEPT_A_ROUND]:
            if not rules.bars(old.text):
                done.setdefault(old, waiting[old])
                continue
            for new, cost in _changes(old, hearing):
                lost = len(rules.missing(new.text)) - len(rules.missing(old.text))
                cost += waiting[old] + _LOST_WORD * max(0, old.length - new.length)
                changed[new] = min(cost + _LOST_REQUIRED * max(0, lost), changed.get(new, 9))
        waiting = changed
    return dict(sorted(done.items(), key=lambda item: item[1]))


def _changes(sentence: Sentence, hearing: Hearing) -> Iterator[Reworded]:
    """Changes that each take away one barred word or phrase."""
    barred = _barred_spans(sentence, hearing)
    offers = [(cut, 0.0) for cut in edits.cuts(sentence)]
    for at in barred[0] if barred else ():
        offers += _in_place_of(sentence, at, hearing.sight)
    return (each for each in offers if len(_barred_spans(each[0], hearing)) < len(barred))


def _barred_spans(sentence: Sentence, hearing: Hearing) -> list[range]:
    """The shortest runs of words that are barred."""
    bars, spelt, spans = hearing.rules.bars, sentence.spelt, []
    first = 0
    for end in range(1, len(spelt) + 1):
        if bars(" ".join(spelt[first:end])):
            start = next(at for at in range(end - 1, -1, -1) if bars(" ".join(spelt[at:end])))
            spans.append(range(start, end))
            first = end
    return spans


def _in_place_of(sentence: Sentence, at: int, sight: Sight) -> Iterator[Reworded]:
    word = sentence.words[at]
    for rank, text in enumerate(_stand_ins(sentence, at, sight)):
        tag = _TAGS.get(text, "VERBING" if text.endswith("ing") else word.tag)
        yield sentence.spliced(at, at + 1, [Word(text, tag)]), 0.01 * (rank + 1)
    if word.tag == "ADV" and (
        sentence.at(at - 1).tag not in VERBS or word.text in word_set("light")
    ):
        yield sentence.spliced(at, at + 1), 0
    phrase = next((each for each in sentence.phrases if each.start <= at < each.end), None)
    if phrase and at == phrase.head:
        yield from _other_heads(sentence, phrase, sight)
    elif phrase and at >= phrase.body and sight.sense(sentence.head(phrase)):
        paired = sentence.at(at + 1).tag == "CCONJ"  # "Black and white" goes whole.
        yield sentence.spliced(phrase.body, min(phrase.head, at + 1 + 2 * paired)), 0
    elif phrase and word.tag == "NUM" and sentence.is_plural(phrase):
        yield sentence.spliced(at, at + 1), 0
    # Whatever follows a verb can be told again without it, and all that follows the subject cut.
    verbs = [verb for verb in actions(sentence) if verb <= at]
    for verb in verbs:
        if plainer := without_verb(sentence, verb, sight):
            yield plainer, 0.02
            if plainer.has(word.text):
                yield from ((cut, 0.02) for cut in edits.cuts(plainer))
    if sentence.subject and at >= (end := sentence.subject.end):
        yield Sentence(sentence.words[:end]), _VAGUE


def _stand_ins(sentence: Sentence, at: int, sight: Sight) -> list[str]:
    word = sentence.words[at]
    if word.tag == "NOUN":
        *first, last = word.text.split()
        return [" ".join((*first, each)) for each in closed_classes().get(f"for {last}", [])]
    if word.text.endswith(("ed", "ing")) and word.tag == "ADJ":
        return []
    if word.text == "sitting" and edits.subject_kind(sentence, sight) != "person":
        return []
    if word.text != "with":
        fits = word.text != "the" or sentence.at(at + 1).tag == "NOUN"
        return closed_classes().get(f"for {word.text}", []) if fits else []
    host = sight.sense(sentence.at(at - 1))
    held = next((each for each in edits.things(sentence, sight) if each[0].start > at), None)
    if host is None or held is None or sentence.at(at + 1).tag == "POSSESSIVE":
        return []
    if held[1].kind == "clothing" and host.kind == "person":
        return ["wearing"]
    leads = sentence.subject is not None and sentence.subject.end == at
    is_part = host.kind != "vehicle" or held[1].kind in ("part", "object", "picture")
    if host.kind in _WITH_PARTS and is_part and (leads or host.classes & {"room", "building"}):
        return ["featuring"]
    if host.classes & {"container", "tableware"} and held[1].kind == "food":
        return ["holding"]
    if any(each.tag in VERBS for each in sentence.words[at:]) or held[1].kind == "part":
        return []
    pairs = leads or host.kind == held[1].kind
    return ["and"] if pairs and not sentence.has("and") else ["alongside"]


def _other_heads(sentence: Sentence, phrase: NounPhrase, sight: Sight) -> Iterator[Reworded]:
    opens = sentence.measures(phrase) or phrase == sentence.subject
    if opens and sentence.at(phrase.end).text == "of" and not sentence.agrees_with(phrase):
        yield sentence.spliced(phrase.start, phrase.end + 1), 0  # "A group of", "the top of".
    entry = sight.sense(sentence.head(phrase))
    if entry is None or sentence.measures(phrase):
        return
    others = sentence.spliced(phrase.start, phrase.end)
    named = [each for _, each in edits.things(others, sight)]
    for name, cost in _other_names(entry, sight):
        # "Fruit and an apple" names the apple twice, and "in a place" says nothing.
        twice = others.has(name.word) or any(name.word in each.classes for each in named)
        empty = cost >= _VAGUE and phrase != sentence.subject and entry.kind not in _EVER_NAMED
        leaned_on = (
            sentence.at(phrase.head - 1).tag == "NOUN" or sentence.at(phrase.end).text == "of"
        )
        empty = empty or (cost >= _VAGUE and leaned_on)
        if not (twice or empty) and (result := sentence.with_noun(phrase, name)):
            yield result, cost


def _other_names(entry: Entry, sight: Sight) -> Iterator[tuple[Name, float]]:
    """Synonyms, then more general words. A more exact one is a guess, so it costs more."""
    yield from ((name, 0) for name in entry.names)
    if entry.word.split()[-1] not in entry.classes and (last := edits.last_word_of(entry)):
        yield last, _GENERAL
    for steps, general in enumerate((each for each in entry.lineage[1:] if each.sayable), 1):
        vague = general.is_vague or (general.parent is None and entry.kind != "person")
        # A runway is filed under roads, but nobody calls it one.
        loose = entry.kind in ("place", "structure") and general.word not in entry.word
        doubt = _VAGUE * (vague + loose + (vague and entry.kind not in _EVER_NAMED))
        yield from ((name, _GENERAL * steps + doubt) for name in general.names)
    if entry.kind == "person":
        yield Name("individual"), _VAGUE
    elif (exact := sight.identify(entry)) and exact is not entry:
        yield from (
            (name, _EXACT + _VAGUE * (1 - sight.share(exact, entry))) for name in exact.names
        )
