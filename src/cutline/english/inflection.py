"""Plurals, verb forms and the choice of "a" or "an"."""

import re
from functools import cache

from cutline.english.words import word_lists

_SHORT_SYLLABLE = re.compile(r"^(qu|squ|[^aeiou]*)[aeiou][^aeiouwxy]$")
_SOUNDS_LIKE_A_VOWEL = re.compile(
    r"(?i:[aeio](?<!e(?=u|we))(?<!o(?=ne\b|nce\b|nesie))|u(?!ni[^mnd]|[bcfklrstv][aeiou])"
    r"|hour|hono|hones|heir|herb\b|8|1[18]\b|x-)|[FHLMNRSX]([A-Z]{1,2}\b|-)"
)
_SOUNDS_LIKE_A_CONSONANT = re.compile(r"U([A-Z]|-)")


@cache
def _irregular(kind: str) -> dict[str, list[str]]:
    rows = map(str.split, word_lists("english/irregular.txt")[kind])
    return {base: forms for base, *forms in rows}


def indefinite_article(word: str) -> str:
    vowel = _SOUNDS_LIKE_A_VOWEL.match(word) and not _SOUNDS_LIKE_A_CONSONANT.match(word)
    return "an" if vowel else "a"


def with_s(word: str) -> str:
    if word.endswith(("s", "x", "z", "ch", "sh")) or word in ("go", "do"):
        return word + "es"
    return re.sub(r"(?<=[^aeiou])y$", "ie", word) + "s"


def plural(noun: str) -> str:
    thing, of, stuff = noun.partition(" of ")
    before, space, last = thing.rpartition(" ")
    if forms := _irregular("noun").get(last.lower()):
        last = last[0] + forms[0][1:]
    else:
        last = last[:-3] + "men" if last.endswith("man") else with_s(last)
    return before + space + last + of + stuff


def present_participle(verb: str) -> str:
    if verb.endswith("ie"):
        return verb[:-2] + "ying"
    if verb.endswith("e") and not verb.endswith(("ee", "oe", "ye")) and verb != "be":
        return verb[:-1] + "ing"
    return _doubled(verb) + "ing"


def past_forms(verb: str) -> list[str]:
    return _irregular("verb").get(verb) or [_with_ending(verb, "ed")]


def _doubled(word: str) -> str:
    return word + word[-1] if _SHORT_SYLLABLE.match(word) else word


def _with_ending(word: str, ending: str) -> str:
    return re.sub(r"(?<=[^aeiou])y$", "i", _doubled(word)).removesuffix("e") + ending


def inflections(base: str, kinds: str = "noun verb adjective") -> set[str]:
    """Every form that a lower-case word can take as one of these parts of speech."""
    forms = {base}
    if "noun" in kinds:
        forms |= {plural(base), with_s(base)}
    if "verb" in kinds:
        forms |= {with_s(base), present_participle(base), _with_ending(base, "ed")}
        forms |= {*past_forms(base), base + base[-1] + "ing", base + base[-1] + "ed"}
        forms |= {"be": {"is", "are", "am", "were"}, "have": {"has"}}.get(base, set())
    if "adjective" in kinds:
        forms |= {_with_ending(base, "er"), _with_ending(base, "est")}
        forms |= set(_irregular("adjective").get(base, ()))
    return forms
