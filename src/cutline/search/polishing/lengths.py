"""Meeting a length: shorter by dropping what matters least, longer by adding what is there."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from cutline.english.phrases import Sentence
from cutline.english.tagging import VERBS
from cutline.english.vocabulary import word_set
from cutline.phrasebook.lexicon import lexicon
from cutline.search.batching import Search
from cutline.search.polishing import edits
from cutline.search.polishing.details import lengthened
from cutline.search.polishing.drafting import merit
from cutline.search.polishing.judges import Hearing
from cutline.search.rules import OPEN_ENDED

_GROWTH_COST = 0.05  # A sentence that has the length already reads better than one made up to it.
_OWN_BONUS = 0.25  # The first sentence has been checked against the image, and the others have not.
_DOUBT_COST = 0.1
_MOST_FORMS = 60


def fitted(
    sentences: Sequence[Sentence], low: int, high: int, hearing: Hearing
) -> Search[Sentence | None]:
    """The first sentence, or failing that another, at a length in the range."""
    if _suits(sentences[0], low, high):
        return sentences[0]
    merits = at_length(sentences, low, high, hearing)
    return (yield from hearing.choose(merits, weight=4, heard=2)) if merits else None


def at_length(
    sentences: Sequence[Sentence],
    low: int,
    high: int,
    hearing: Hearing,
    closing: Sequence[str] = (),
) -> dict[Sentence, float]:
    """Forms of the sentences with a length in the range and the first's required words.

    With `closing`, only those that gain a last detail which fits these slots of a template.
    """
    rules, first = hearing.rules, sentences[0]
    missing, own = len(rules.missing(first.text)), set(shorter_forms(first))
    forms = dict.fromkeys(form for each in sentences for form in shorter_forms(each))
    worth = {
        form: merit(form, hearing.sight, any_length=True)
        + _OWN_BONUS * (1 if form in own else -_strays(form, hearing) / 2)
        for form in forms
        if low - 12 <= form.length <= high or form in sentences
        if len(rules.missing(form.text)) <= missing
    }
    for part in _parts(first) if rules.required else ():  # The word may be far from the subject.
        if len(rules.missing(part.text)) <= missing:
            worth.setdefault(part, merit(part, hearing.sight, any_length=True) - _OWN_BONUS)
    merits = {
        form: value for form, value in worth.items() if _suits(form, low, high) and not closing
    }
    stems = [form for form in worth if form.length < (high - 2 if closing else low)]
    stems.sort(key=lambda each: worth[each] + 0.03 * each.length + (each == first), reverse=True)
    for stem in stems[:3]:
        most = min(high, max(low, stem.length) + 6)
        for longer, doubt in lengthened(stem, low, most, hearing, closing):
            if _suits(longer, low, high) and len(rules.missing(longer.text)) <= missing:
                merits.setdefault(longer, worth[stem] - _DOUBT_COST * doubt - _GROWTH_COST)
        if merits and low > 12:
            break
    return {form: value for form, value in merits.items() if not rules.bars(form.text)}


def _strays(sentence: Sentence, hearing: Hearing) -> bool:
    """Whether it is about something other than the caption that was checked against the image."""
    entry = sentence.subject and hearing.sight.sense(sentence.head(sentence.subject))
    if not entry or not hearing.subject or entry.kind == hearing.subject.kind == "person":
        return False
    return not entry.is_related(hearing.subject)


def _parts(sentence: Sentence) -> Iterator[Sentence]:
    """Each of its noun phrases as a caption."""
    for phrase in sentence.phrases:
        part = Sentence(sentence.words[phrase.start : phrase.end])
        leans = part.words[0].tag == "POSSESSIVE" or part.has("other", "another", "same")
        if not leans and not sentence.measures(phrase):
            yield part


def _suits(sentence: Sentence, low: int, high: int) -> bool:
    return low <= sentence.length <= high and sentence.words[-1].text.split()[-1] not in OPEN_ENDED


@lru_cache(maxsize=2000)
def shorter_forms(sentence: Sentence) -> tuple[Sentence, ...]:
    """The sentence, and every grammatical one that is left when parts of it are dropped."""
    forms = [sentence]
    for longer in forms:
        if len(forms) < _MOST_FORMS:
            shorter = dict.fromkeys((*edits.cuts(longer), *_abridgements(longer)))
            forms += [form for form in shorter if form not in forms]
    return tuple(forms)


def _abridgements(sentence: Sentence) -> Iterator[Sentence]:
    """Cuts too deep to make unasked: the frame, the verb, or all that follows it."""
    subject = sentence.subject
    if subject is None:
        return
    end, size = sentence.group_end(subject), len(sentence.words)
    if subject.start and not sentence.agrees_with(subject):
        yield sentence.spliced(0, subject.start)
    if end < size:
        yield sentence.spliced(end, size)
    if (phrase := sentence.as_a_phrase()) != sentence:
        yield phrase
    senses = lexicon().senses.get(sentence.head(subject).text.lower(), ())
    lives = any(entry.kind in ("person", "animal") for entry, _ in senses)
    verb, link = sentence.at(end), sentence.at(end + 1)
    if verb.tag in VERBS and link.tag == "ADP":
        if verb.text in word_set("whole alone") or (lives and verb.text in ("standing", "sitting")):
            yield sentence.spliced(end + 1, size)
        idle = verb.text in {*word_set("still"), "parked", "perched", "walking"}
        alone = not any(word.tag in VERBS for word in sentence.words[end + 1 :])
        if idle and alone and link.text in word_set("static"):
            yield sentence.spliced(end, end + 1)
    if subject.body > subject.start and sentence.is_plural(subject):
        yield sentence.spliced(subject.start, subject.body)
