"""Meeting a pattern of parts of speech with a sentence that nearly has it already."""

from collections import Counter
from collections.abc import Sequence

from cutline.english.phrases import NounPhrase, Sentence
from cutline.english.tagging import NOUNS, Word, is_unmistakable
from cutline.english.vocabulary import UNIVERSAL, dictionary, word_set
from cutline.phrasebook.lexicon import lexicon
from cutline.search.polishing.details import with_company
from cutline.search.polishing.drafting import COSINE_WEIGHT, merit
from cutline.search.polishing.judges import Hearing
from cutline.search.polishing.lengths import shorter_forms
from cutline.search.polishing.looks import adjectives_for
from cutline.search.polishing.wording import within_the_rules

_NEAREST = 160
_ONE_WORD = {
    "next to": "beside",
    "close to": "near",
    "on top of": "on",
    "in front of": "near",
    "inside of": "inside",
}


def patterned(sentences: Sequence[Sentence], hearing: Hearing) -> dict[Sentence, float]:
    """Captions with the parts of speech that obey the other rules, with the merit of each."""
    sight = hearing.sight
    top = sight.neighbours[0].cosine
    sources = {each: COSINE_WEIGHT * (top - cosine) for each, cosine in sight.nearest(_NEAREST)}
    sources |= {
        each: 0.1 + cost
        for sentence in sentences[:2]
        for each, cost in with_company(sentence, sight)
    }
    # Cuts only take words away, and no later step adds one of these.
    needed = Counter(tag for tag in hearing.options.pos_tags if tag in ("VERB", "ADP", "CCONJ"))
    merits: dict[Sentence, float] = {}
    for source, distance in (sources | dict.fromkeys(sentences, 0.05)).items():
        if needed - Counter(UNIVERSAL.get(word.tag, word.tag) for word in source.words):
            continue
        for form in shorter_forms(source):
            # "In front of a plain background" says nothing once it is "near a background".
            if form.has("background") or not (found := _aligned(form, hearing)):
                continue
            result = within_the_rules(found[0], hearing)
            if result and result.length == found[0].length and hearing.rules.allows(result.text):
                merits.setdefault(
                    result, merit(result, sight, any_length=True) - distance - found[1]
                )
    return merits


def _aligned(sentence: Sentence, hearing: Hearing) -> tuple[Sentence, float] | None:
    """The sentence in the pattern, and what the changes cost, if small ones will do."""
    wanted = list(hearing.options.pos_tags)
    phrases = {phrase.body: phrase for phrase in sentence.phrases}
    # What each noun phrase must become is settled first: adjectives cost time to find.
    plan: list[Word | tuple[NounPhrase, int, int]] = []
    at = 0
    while at < len(sentence.words):
        word = sentence.words[at]
        if phrase := phrases.get(at):
            adjectives = _take(wanted, "ADJ")
            if not (nouns := _take(wanted, "NOUN")):
                return None
            plan.append((phrase, adjectives, nouns))
            at = phrase.head
        else:
            if (
                word.tag == "VERBING"
                and wanted[:1] == ["AUX"]
                and sentence.phrases
                and at == sentence.phrases[0].end
            ):
                plan.append(
                    Word("are" if sentence.is_plural(sentence.phrases[0]) else "is", wanted.pop(0))
                )
            word = word._replace(text=_ONE_WORD.get(word.text, word.text))
            if word.tag == "NUM" and wanted[:1] == ["DET"] and word.text != "one":
                word = Word("some", "DET")
            if (
                not wanted
                or UNIVERSAL.get(word.tag, word.tag) != wanted.pop(0)
                or not is_unmistakable(word)
            ):
                return None
            plan.append(word)
        at += 1
    if wanted == ["ADV"]:
        plan.append(Word("outside" if hearing.sight.outdoors > 0 else "inside", wanted.pop()))
    if wanted:
        return None
    words: list[Word] = []
    cost = 0.0
    for part in plan:
        found = ([part], 0.0) if isinstance(part, Word) else _noun_phrase(sentence, *part, hearing)
        if found is None:
            return None
        words += found[0]
        cost += found[1]
    return Sentence(tuple(words)), cost


def _take(wanted: list[str], tag: str) -> int:
    count = next((at for at, each in enumerate(wanted) if each != tag), len(wanted))
    del wanted[:count]
    return count


def _noun_phrase(
    sentence: Sentence, phrase: NounPhrase, adjectives: int, nouns: int, hearing: Hearing
) -> tuple[list[Word], float] | None:
    """A phrase's modifiers and head as so many adjectives and so many nouns."""
    sight, head = hearing.sight, sentence.head(phrase)
    modifiers = sentence.words[phrase.body : phrase.head]
    if any(word.text in word_set("quantity") for word in modifiers):
        return None
    entry = sight.sense(head)
    *first, last = head.text.split()
    if first and any("NOUN" not in dictionary().get(part, ()) for part in first) and nouns > 1:
        return None
    names = [*(word.text for word in modifiers if word.tag in NOUNS), *first, last]
    if first and nouns == 1 and not (entry and _is_a_kind_of(last, entry.classes)):
        return None  # A tennis player is a player, but a hot dog is no dog.
    if len(names) < nouns:
        return None
    kept = [word for word in modifiers if word.tag == "ADJ" and is_unmistakable(word)][:adjectives]
    cost = 0.0
    if len(kept) < adjectives:
        offers = adjectives_for(head, hearing)
        for text in sorted(offers, key=offers.__getitem__):
            if (
                len(kept) < adjectives
                and not sentence.has(text)
                and (text not in lexicon().qualities or not kept)
            ):
                kept.insert(0, Word(text, "ADJ"))
                cost += offers[text]
    words = [*kept, *(Word(name, "NOUN") for name in names[-nouns:-1]), head._replace(text=last)]
    whole = len(kept) == adjectives and (head.tag == "NAME" or is_unmistakable(words[-1]))
    return (words, cost) if whole else None


def _is_a_kind_of(word: str, classes: frozenset[str]) -> bool:
    return any(entry.word in classes for entry, _ in lexicon().senses.get(word, ()))
