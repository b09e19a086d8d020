"""Words out: rewording a sentence around what is banned, and without gender."""

from collections.abc import Iterator

from cutline.english.phrases import Sentence
from cutline.search.polishing import edits
from cutline.search.polishing.judges import Hearing
from cutline.search.polishing.people import with_gender_checked, without_gender


def within_the_rules(sentence: Sentence, hearing: Hearing) -> Sentence | None:
    """The sentence, or the least change to it that may be said of the image."""
    neutral = hearing.options.neutral
    sentence = without_gender(sentence) if neutral else with_gender_checked(sentence, hearing.sight)
    reworded = around_barred_words(sentence, hearing)
    if reworded is None or reworded.length < min(5, sentence.length):
        return None
    return reworded if hearing.allows(reworded) else None


def around_barred_words(sentence: Sentence, hearing: Hearing) -> Sentence | None:
    bars, options = hearing.rules.bars, [sentence]
    for _ in range(3):
        if clean := next((each for each in options if not bars(each.text)), None):
            return clean
        options = [new for each in options[:3] for new in _rewordings(each, hearing)]
    return None


def _rewordings(sentence: Sentence, hearing: Hearing) -> Iterator[Sentence]:
    """A synonym, a more exact word or a more general one, and failing those a cut."""
    sight, bars = hearing.sight, hearing.rules.bars
    for phrase, entry in edits.things(sentence, sight):
        if bars(sentence.words[phrase.head].text):
            exact = [] if entry.kind == "person" else filter(None, [sight.identify(entry)])
            general = (
                each for each in entry.lineage[1:] if each.sayable and not edits.is_vague(each)
            )
            for name in (name for each in (entry, *exact, *general) for name in each.names):
                if not bars(name.word) and (result := sentence.with_noun(phrase, name)):
                    yield result
                    break
    barred = sum(bars(word.text) for word in sentence.words)
    for cut in sorted(edits.cuts(sentence), key=lambda each: -each.length):
        if not bars(cut.text) or sum(bars(word.text) for word in cut.words) < barred:
            yield cut
