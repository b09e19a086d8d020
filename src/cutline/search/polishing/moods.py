"""Giving a caption a mood, with an adjective that suits what it describes."""

from collections.abc import Iterator

from cutline.english.phrases import NounPhrase, Sentence, phrase_words
from cutline.english.vocabulary import word_set
from cutline.english.words import word_lists
from cutline.options.controls import EMOTIONS
from cutline.phrasebook.lexicon import Entry, lexicon
from cutline.phrasebook.sight import Sight
from cutline.search.batching import Search, ask
from cutline.search.polishing import edits
from cutline.search.polishing.judges import Hearing
from cutline.search.polishing.light import DAYLIGHT

CLOSING_LENGTH = 4  # "On a dreary day".
_CONVINCING = 0.98  # The classifier's probability at which a sentence carries its mood.
_THINGS = ("object", "vehicle", "furniture", "structure", "plant", "food", "drink", "picture")
_HEARD = 6


def wanted_mood(hearing: Hearing) -> str | None:
    options = hearing.options
    return options.emotion or (
        hearing.sight.sentiment() if options.sentiment == "auto" else options.sentiment
    )


def adjectives(mood: str, entry: Entry | None) -> list[str]:
    """Those for a thing's two nearest classes, or for the whole scene."""
    lists = word_lists("phrasebook/moods.txt")
    if entry is None:
        return lists[f"{mood} scene"]
    classes = [each.word.strip("[]") for each in entry.lineage] + ["thing"] * (
        entry.kind in _THINGS
    )
    found = [lists[key] for name in classes if (key := f"{mood} {name}") in lists]
    return list(dict.fromkeys(word for words in found[:2] for word in words))


def vocabulary(mood: str) -> set[str]:
    lists = word_lists("phrasebook/moods.txt")
    return {word for key, words in lists.items() if key.startswith(f"{mood} ") for word in words}


def is_misplaced(sentence: Sentence, word: str, mood: str, sight: Sight) -> bool:
    """Whether a mood's word describes anything that the mood has no words for, such as a person."""
    for phrase, entry in edits.things(sentence, sight):
        if any(each.text == word for each in sentence.words[phrase.body : phrase.head]):
            return not adjectives(mood, entry)
    return f"{word} scene" not in sentence.text and f"{word} day" not in sentence.text


def with_adjective(
    sentence: Sentence, mood: str, hearing: Hearing
) -> Iterator[tuple[Sentence, float]]:
    sight = hearing.sight
    if artwork := _artwork(sentence, mood, sight):
        for word in adjectives(mood, lexicon().roots["picture"]):
            yield edits.described(sentence, artwork, word), 1 + 0.6 * hearing.chance(word)
    for rank, (phrase, entry) in enumerate(edits.things(sentence, sight)):
        # "His bike", "in bed" and "a cup of tea" take no opinion on that noun.
        owned = sentence.words[phrase.start].tag == "POSSESSIVE"
        if owned or edits.is_fixed(sentence, phrase) or sentence.at(phrase.end).text == "of":
            continue
        backdrop = entry.word in ("ground", "floor", "wall", "pole", "air", "dirt")
        value = (
            sight.entry_presence(entry) - 0.25 * rank - 0.2 * (phrase.head - phrase.body) - backdrop
        )
        for word in adjectives(mood, entry):
            yield edits.described(sentence, phrase, word), value + 0.6 * hearing.chance(word)


def _artwork(sentence: Sentence, mood: str, sight: Sight) -> NounPhrase | None:
    """The opening of "A painting of a field": the mood is the painting's. But to call a portrait
    dull or revolting would insult the sitter."""
    if not sentence.phrases or sentence.head(first := sentence.phrases[0]).text.split()[
        -1
    ] not in word_set("artwork"):
        return None
    peopled = any(entry.kind == "person" for _, entry in edits.things(sentence, sight))
    unkind = EMOTIONS.get(mood, mood) == "negative" and mood != "sadness"
    return None if peopled and unkind else first


def with_closing(
    sentence: Sentence, mood: str, hearing: Hearing
) -> Iterator[tuple[Sentence, float]]:
    by_day = (
        hearing.sight.outdoors > 0.5
        and hearing.sight.contrasts["day"] > DAYLIGHT
        and "day" not in sentence.text
    )
    for word in adjectives(mood, None):
        closing = (
            f"on a {word} day"
            if by_day and mood in ("positive", "negative", "calm")
            else f"in a {word} scene"
        )
        if word not in sentence.text:
            yield (
                Sentence((*sentence.words, *phrase_words(closing))),
                0.6 * hearing.chance(word) - 0.2,
            )


def most_fitting(
    offers: list[tuple[Sentence, float]], mood: str, hearing: Hearing
) -> Search[tuple[Sentence | None, bool]]:
    """The offer that suits the image best among those that carry the mood, and whether any did."""
    rules = hearing.rules
    merits = {each: value for each, value in offers if not rules.bars(each.text)}
    if not merits:
        return None, False
    fewest = min(len(rules.missing(each.text)) for each in merits)
    whole = [each for each in merits if len(rules.missing(each.text)) == fewest]
    best = sorted(whole, key=merits.__getitem__, reverse=True)[:_HEARD]
    positivity = yield from ask(hearing.judges.positivity, [each.text for each in best])
    positive = EMOTIONS.get(mood, mood) == "positive"
    carried = {
        each: value if positive else 1 - value for each, value in zip(best, positivity, strict=True)
    }
    convincing = {each: merits[each] for each in best if carried[each] > _CONVINCING}
    if not convincing:
        return max(best, key=carried.__getitem__), False
    return (yield from hearing.choose(convincing, weight=8, heard=2)), True
