"""The colour of a thing, from what the matcher and the pixels say of the cells that it fills."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from cutline.english.phrases import Sentence
from cutline.english.tagging import Word
from cutline.english.vocabulary import word_set
from cutline.phrasebook.appearance import COLOURS
from cutline.phrasebook.lexicon import Entry, lexicon
from cutline.phrasebook.sight import Sight, sigmoid
from cutline.search.polishing import edits

_COLOURED = ("vehicle", "furniture", "clothing", "object")
_FUR = ("black", "white", "gray", "brown", "orange")
_LOOKS_LIKE = {"gold": "yellow", "silver": "gray"}
_DULL = np.isin(COLOURS, ("brown", "gray"))  # Anything looks so in poor light.


def takes_a_colour(thing: Entry, at_length: bool = False) -> bool:
    """Whether a colour tells something: it does of a car or a cat, and not of a zebra."""
    if any(part in lexicon().qualities for part in thing.word.split()) or thing.is_vague:
        return False
    made = thing.kind in _COLOURED and thing.names[0].mark != "mass"
    listed = word_set("of any colour") | (word_set("of some colour") if at_length else set())
    return made or thing.word.split()[-1] in listed


@lru_cache(maxsize=100)
def colours_of(thing: Entry, sight: Sight) -> dict[str, float]:
    """The chance that each colour is true of a thing, the likeliest first.

    The weights are a logistic regression's, on a model's marking of 1,500 things in 200 photos.
    """
    entries = [lexicon().qualities[colour] for colour in COLOURS]
    if sight.layout:
        seen = sight.layout.scores_within(thing, entries)
        pixels = sight.layout.extent(thing) @ sight.looks.cells
    else:
        seen = sight.salience[[each.row for each in entries]] / np.float32(3)
        pixels = sight.looks.cells.mean(0)
    second, best = np.sort(seen)[-2:]
    lead = seen - np.where(seen == best, second, best)
    said = np.array([sight.book.usage.pair_counts[each, thing.word.split()[0]] for each in COLOURS])
    usual = np.log((said + 0.3) / (said + 0.3).sum())
    log_odds = 3.4 * np.sqrt(pixels) + 3.2 * lead + 0.5 * usual - 0.35 * _DULL - 0.55
    furry = thing.kind == "animal" and "bird" not in thing.classes
    ranked = sorted(zip(log_odds.tolist(), COLOURS, strict=True), reverse=True)
    return {colour: sigmoid(odds) for odds, colour in ranked if colour in _FUR or not furry}


def colour_of(thing: Entry, sight: Sight) -> tuple[str, float]:
    return next(iter(colours_of(thing, sight).items()))


def basic_colour(word: Word) -> str | None:
    """The plain name of a colour word: "brown" for "tan"."""
    entry = lexicon().qualities.get(word.text.lower())
    if entry is None or entry.kind != "color" or entry.parent is None:
        return None
    return _LOOKS_LIKE.get(entry.word, entry.lineage[-2].word)


def recoloured(sentence: Sentence, sight: Sight, doubted: float) -> Iterator[Sentence]:
    """With the colour that the image suggests, in place of one whose chance is below `doubted`."""
    for phrase, thing in edits.things(sentence, sight):
        for at in range(phrase.body, phrase.head):
            said, (seen, _) = basic_colour(sentence.words[at]), colour_of(thing, sight)
            doubtful = said and colours_of(thing, sight).get(said, 0) < doubted
            if doubtful and seen != said and not sentence.has(seen):
                yield sentence.spliced(at, at + 1, [Word(seen, "ADJ")])
