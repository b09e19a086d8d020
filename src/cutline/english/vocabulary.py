"""Which words exist, and as what parts of speech."""

from cutline.english.inflection import inflections


def word_family(word: str) -> set[str]:
    return inflections(word, "noun verb")
