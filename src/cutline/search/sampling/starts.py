"""Where each chain begins, and how the required words get into it."""

from collections.abc import Sequence
from dataclasses import replace

from cutline.english.phrases import Sentence, parsed
from cutline.english.tagging import NOUNS
from cutline.english.vocabulary import word_classes
from cutline.english.words import words_of
from cutline.methods.base import Photo
from cutline.options import Options
from cutline.options.recipes import Recipe
from cutline.phrasebook.lexicon import lexicon
from cutline.phrasebook.sight import Sight
from cutline.search.polishing.edits import things
from cutline.search.rules import Rules
from cutline.search.sampling.chains import Chain, Slot
from cutline.search.sampling.layouts import Phrase, empty_layout, find_places, required_phrases
from cutline.search.sampling.wordlist import FULL_STOP, WordList

_A_NAME = "Charlie"  # Suits a person or a pet.
_ARTICLES = ("a", "an", "the")


def split_prompt(prompt: str) -> tuple[list[str], str]:
    """Its words, and the article that ends it, if one does."""
    words = prompt.split()
    return (
        (words[:-1], words[-1].lower()) if words and words[-1].lower() in _ARTICLES else (words, "")
    )


def masked_chains(photo: Photo, options: Options, recipe: Recipe, rules: Rules) -> list[Chain]:
    """An article that ends the prompt opens the caption, unless a control sets the opening."""
    before, article = split_prompt(recipe.prompt.lower())
    if options.template or options.pos or rules.bars(article):
        article = ""
    layout = empty_layout(options, article)
    after = () if options.exact else (FULL_STOP,)
    return [
        Chain(photo, [replace(slot, tried=set()) for slot in layout], tuple(before), after, rank)
        for rank in range(options.n)
    ]


def drafted_chain(
    photo: Photo, sight: Sight, draft: str, options: Options, recipe: Recipe
) -> Chain:
    """The draft obeys the controls, so the words that they name are fixed."""
    named = {word.lower() for text in options.include for word in words_of(text)}
    named.update(word.lower() for word in options.template_slots)
    first, *rest = draft.removesuffix(FULL_STOP).split()
    if first.istitle() and not any(first in text.split() for text in options.include):
        first = first.lower()
    layout = [
        Slot(word, word.lower() in named or not word.isalpha(), drafted=word)
        for word in (first, *rest)
    ]
    if recipe.margin:  # A cautious search keeps the grammar too, and swaps like for like.
        tags = _swappable(parsed(draft), sight)
        for slot, tag in zip(layout, tags, strict=False):
            slot.tag, slot.fixed = tag, slot.fixed or tag is None
    for slot, tag in zip(layout, options.pos_tags, strict=False):
        slot.tag = tag
    return Chain(photo, layout, tuple(recipe.prompt.lower().split()), (FULL_STOP,))


def _swappable(draft: Sentence, sight: Sight) -> list[str | None]:
    """For each word that may change, what may take its place, such as "NOUN furniture"."""
    kinds = {
        phrase.head: entry.kind
        for phrase, entry in things(draft, sight)
        if draft.at(phrase.head - 1).tag not in NOUNS
    }
    tags: list[str | None] = []
    for at, (text, tag) in enumerate(draft.words):
        kind = kinds.get(at)
        if tag in ("ADJ", "VERBING"):
            kind = quality.kind if (quality := lexicon().qualities.get(text)) else ""
        if tag != "PUNCT":
            tags += [None] * len(text.split()) if kind is None or " " in text else [f"{tag} {kind}"]
    return tags


def pin_required(chains: Sequence[Chain], options: Options, words: WordList) -> None:
    """Fix each required phrase where the language model finds it likeliest."""
    phrases = required_phrases(options)
    for chain in chains:
        fits = _fits(chain, phrases, words)
        places = find_places(chain.layout, phrases, lambda at, phrase: fits[at, *phrase])  # noqa: B023
        for start, phrase in places or ():
            for slot, word in zip(chain.layout[start:], phrase, strict=False):
                slot.word, slot.fixed, slot.yields = word, True, False
            if start == 0 and len(phrase) == 1 and phrase[0][0].isupper():
                chain.layout[0].read_as = _A_NAME


def _fits(chain: Chain, phrases: list[Phrase], words: WordList) -> dict[tuple[object, ...], float]:
    layout = chain.layout
    shown = [slot.word or words.lm.tokenizer.mask_token for slot in layout]
    trials = [(at, phrase) for phrase in phrases for at in range(len(layout) - len(phrase) + 1)]
    gaps = [
        (
            " ".join([*chain.before, *shown[:at]]),
            " ".join(phrase),
            " ".join([*shown[at + len(phrase) :], *chain.after]),
        )
        for at, phrase in trials
    ]
    return {
        (at, *phrase): fit + _suitability(layout[at : at + len(phrase)], phrase, at)
        for (at, phrase), fit in zip(trials, words.lm.fit(gaps), strict=True)
    }


def _suitability(slots: list[Slot], phrase: Phrase, start: int) -> float:
    """In nats, and more than any fit: a name is the subject, and a word keeps its class."""
    is_name = phrase[0][0].isupper()
    score = 100.0 * (start == 0) if is_name else -100.0 * slots[0].yields
    for slot, word in zip(slots, phrase, strict=True):
        if slot.tag and slot.tag not in (word_classes(word.lower()) or {"NOUN"}):
            score -= 1000
    return score
