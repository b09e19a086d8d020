"""Meeting a length: shorter by dropping what matters least, longer by adding what is there."""

from collections.abc import Iterator, Sequence

from cutline.english.phrases import Sentence
from cutline.english.tagging import VERBS
from cutline.english.vocabulary import word_set
from cutline.search.batching import Search
from cutline.search.polishing import edits
from cutline.search.polishing.details import lengthened
from cutline.search.polishing.drafting import merit
from cutline.search.polishing.judges import Hearing
from cutline.search.rules import OPEN_ENDED


def fitted(
    sentences: Sequence[Sentence], low: int, high: int, hearing: Hearing
) -> Search[Sentence | None]:
    """The first sentence, or failing that another, at a length in the range."""
    sight, first = hearing.sight, sentences[0]
    missing = len(hearing.rules.missing(first.text))

    def keeps_words(sentence: Sentence) -> bool:
        return len(hearing.rules.missing(sentence.text)) <= missing

    def suits(sentence: Sentence) -> bool:
        closed = sentence.words[-1].text.split()[-1] not in OPEN_ENDED
        return (
            low <= sentence.length <= high
            and closed
            and keeps_words(sentence)
            and not hearing.rules.bars(sentence.text)
        )

    if suits(first):
        return first
    forms = dict.fromkeys(
        filter(keeps_words, (form for each in sentences for form in _shorter_forms(each)))
    )
    own = set(_shorter_forms(first))

    def worth(sentence: Sentence) -> float:
        return merit(sentence, sight, any_length=True) + 0.05 * (sentence in own)

    merits = {each: worth(each) for each in forms if suits(each)}
    too_short = (each for each in forms if each.length < low)
    stems = sorted(
        too_short, key=lambda each: worth(each) + 0.03 * each.length + (each == first), reverse=True
    )
    for stem in stems[:3]:
        for longer, doubt in lengthened(stem, low, high, hearing):
            if suits(longer):
                merits.setdefault(longer, worth(stem) - 0.3 * doubt)
        if merits and low > 14:
            break
    return (yield from hearing.choose(merits, weight=4)) if merits else None


def _shorter_forms(sentence: Sentence) -> list[Sentence]:
    forms = {sentence: None}
    waiting = [sentence]
    while waiting and len(forms) < 60:
        longer = waiting.pop(0)
        for form in (*edits.cuts(longer), *_abridgements(longer)):
            if form not in forms:
                forms[form] = None
                waiting.append(form)
    return list(forms)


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
    verb = sentence.at(end)
    if verb.tag in VERBS and sentence.at(end + 1).tag == "ADP":
        if verb.text in word_set("whole alone"):
            yield sentence.spliced(end + 1, size)
        if verb.text in (*word_set("still"), "parked", "perched", "walking") and sentence.at(
            end + 1
        ).text in word_set("static"):
            yield sentence.spliced(end, end + 1)
    if subject.body > subject.start and sentence.is_plural(subject):
        yield sentence.spliced(subject.start, subject.body)
