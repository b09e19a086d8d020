"""Which words exist, and what part of speech each of their forms can be."""

from collections import defaultdict
from functools import cache

from cutline.english.inflection import inflections, past_forms, plural, present_participle, with_s
from cutline.english.words import word_lists
from cutline.phrasebook.lexicon import lexicon

# The tagger's finer tags, and the Universal Dependencies tag of each.
UNIVERSAL = {
    **dict.fromkeys(("NOUN", "NOUNS", "NAME"), "NOUN"),
    **dict.fromkeys(("VERB", "VERBS", "VERBING", "VERBED"), "VERB"),
    "POSSESSIVE": "PRON",
}


def closed_classes() -> dict[str, list[str]]:
    return word_lists("english/closed-classes.txt")


@cache
def word_set(name: str) -> frozenset[str]:
    """One of the lists in `closed-classes.txt` or `open-classes.txt`."""
    return frozenset(closed_classes().get(name) or open_classes()[name])


def open_classes() -> dict[str, list[str]]:
    return word_lists("english/open-classes.txt")


@cache
def dictionary() -> dict[str, set[str]]:
    """Each lower-case word or fixed phrase, with the tags that it can have."""
    tags: dict[str, set[str]] = defaultdict(set)
    listed = open_classes()
    for tag, words in (*closed_classes().items(), ("ADJ", listed["ADJ"]), ("ADV", listed["ADV"])):
        for word in words if tag.isupper() else ():
            tags[word].add(tag)
    for word in (*listed["NOUN"], *listed["MASS"], *listed["AMOUNT"]):
        tags[word].add("NOUN")
        tags[plural(word)].add("NOUNS")
    for word in listed["VERB"]:
        tags[word].add("VERB")
        tags[with_s(word)].add("VERBS")
        tags[present_participle(word)].add("VERBING")
        for form in past_forms(word):
            tags[form].add("VERBED")
    tags["has"].add("VERBS")
    for form, senses in lexicon().senses.items():
        for _, name in senses:
            if form == name.word.lower():
                tags[form].add("NOUNS" if name.mark == "plural" else "NOUN")
            if name.countable and form == name.plural.lower():
                tags[form].add("NOUNS")
    for word, entry in lexicon().qualities.items():
        if entry.kind != "material" or word not in tags:
            tags[word].add("VERBING" if entry.kind == "action" else "ADJ")
    return dict(tags)


def word_classes(word: str) -> set[str]:
    """The Universal Dependencies tags that a word can have: none, if it is unknown."""
    return {UNIVERSAL.get(tag, tag) for tag in dictionary().get(word.lower(), ())}


def verb_base(word: str) -> str:
    """The plain form: "ride", for "riding", "rides" or "rode"."""
    return _verb_bases().get(word, word)


@cache
def _verb_bases() -> dict[str, str]:
    return {form: base for base in open_classes()["VERB"] for form in inflections(base, "verb")}


def word_family(word: str) -> set[str]:
    """Every inflection of every word that this one may be a form of.

    "Ran" gives "running" and "cats" gives "cat", but "cat" does not give "cater".
    """
    family = inflections(word, _kinds(word)) | ({"an"} if word == "a" else set())
    if word not in dictionary() and word.endswith("s"):
        family |= {stem for stem in (word[:-1], word[:-2]) if stem and with_s(stem) == word}
    for base in _bases().get(word, ()):
        family |= inflections(base, _kinds(base))
    return family


def _kinds(base: str) -> str:
    tags = dictionary().get(base, {"NOUN", "VERB"})
    kinds = {"NOUN": "noun", "VERB": "verb", "AUX": "verb", "ADJ": "adjective"}
    return " ".join(kinds[tag] for tag in tags if tag in kinds)


@cache
def _bases() -> dict[str, list[str]]:
    bases: dict[str, list[str]] = defaultdict(list)
    for base in dictionary():
        if " " not in base and (kinds := _kinds(base)):
            for form in inflections(base, kinds):
                bases[form].append(base)
    return dict(bases)
