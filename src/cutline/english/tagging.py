"""A part-of-speech tagger for captions: a dictionary, and the cheapest path through its tags."""

import re
from functools import lru_cache
from typing import NamedTuple

from cutline.english.vocabulary import dictionary, word_set
from cutline.phrasebook.lexicon import lexicon

NOUNS = ("NOUN", "NOUNS")
VERBS = ("VERB", "VERBS", "VERBING", "VERBED")
DETERMINERS = ("DET", "POSSESSIVE", "NUM")
SINGULAR = ("a", "an", "one", "each", "every", "this", "another")
_TOKEN = re.compile(r"[^\s,;:!?.]+(?:[.,:][^\s,;:!?.]+)*|[,;:!?.]")
_LONGEST_PHRASE = 4
_UNLIKELY = 6.0

_OPENING = dict.fromkeys((*DETERMINERS, "ADJ", *NOUNS, "PRON"), 0.0)
_CLOSING = dict.fromkeys(("ADP", "CCONJ", "SCONJ", "PUNCT", "END"), 0.0)
_IN_PHRASE: dict[str, float] = {"ADJ": 0, "NOUN": 0, "NOUNS": 0, "NUM": 1, "ADV": 2}
_AFTER_NOUN = _CLOSING | {"VERBING": 0, "VERBED": 0.4, "AUX": 0, "ADV": 1, "PART": 1, "PRON": 2}
_AFTER_NOUN |= {"ADJ": 2.5, "DET": 3.5, "POSSESSIVE": 4, "NUM": 4}
_AFTER_VERB = _OPENING | _CLOSING | {"ADJ": 0.5, "NOUN": 0.6, "NOUNS": 0.5, "ADV": 0.3, "END": 1}
_AFTER_VERB |= {"PART": 0, "VERBING": 2, "VERBED": 1.5}
_ANY_VERB = dict.fromkeys(VERBS, 0.5)
# What it costs for one tag to follow another.
_FOLLOWS: dict[str, dict[str, float]] = {
    "START": _OPENING | {"ADP": 3, "ADV": 3, "VERBING": 3},
    "DET": _IN_PHRASE | {"ADP": 4},
    "POSSESSIVE": _IN_PHRASE,
    "NUM": _IN_PHRASE | {"ADP": 2},
    "ADJ": _IN_PHRASE | {"ADJ": 0.5, "CCONJ": 1, "PUNCT": 1, "ADP": 2.5, "END": 2.5, "ADV": 4},
    "NOUN": _AFTER_NOUN | {"NOUN": 1.2, "NOUNS": 1.2, "VERBS": 0.8, "VERB": 3},
    "NOUNS": _AFTER_NOUN | {"NOUN": 3, "NOUNS": 3, "VERBS": 3, "VERB": 0.8},
    **dict.fromkeys(VERBS, _AFTER_VERB),
    "ADP": _OPENING | {"VERBING": 2.5, "ADP": 3},
    "ADV": _CLOSING | _ANY_VERB | {"ADV": 1, "ADJ": 1.5, "DET": 2, "AUX": 1, "PART": 1},
    "CCONJ": _OPENING | _ANY_VERB | {"ADV": 1, "ADP": 1, "AUX": 1},
    "SCONJ": _OPENING | {"VERBING": 0, "ADP": 1},
    "PUNCT": _OPENING | _CLOSING | _ANY_VERB,
    "AUX": _OPENING | {"VERBING": -1, "VERBED": -1.2, "AUX": 0, "ADP": 0, "ADV": 0, "PART": 0},
    "PRON": _CLOSING | _ANY_VERB | {"AUX": 0, "ADV": 0.5},
    "PART": {"VERB": -0.5, "AUX": 0},
}


class Word(NamedTuple):
    """A word, or a fixed phrase such as "hot dog" or "next to"."""

    text: str
    tag: str


Words = tuple[Word, ...]


def tagged(text: str) -> tuple[Word, ...]:
    tokens = _tokens(text.strip().removesuffix("."))
    # A state is (tag, a verb has been seen, the noun phrase began with "a").
    paths: dict[tuple[str, bool, bool], tuple[float, tuple[str, ...]]]
    paths = {("START", False, False): (0.0, ())}
    for token in tokens:
        reached: dict[tuple[str, bool, bool], tuple[float, tuple[str, ...]]] = {}
        for (last, had_verb, singular), (so_far, tags) in paths.items():
            for tag, own in readings(token):
                cost = so_far + own + following_cost(last, tag)
                cost += 3 * (tag == "NOUNS" and singular)
                cost += 2 * (tag in ("VERB", "VERBS") and had_verb and last in NOUNS)
                inside = singular and tag in ("ADJ", "NOUN") and token != "few"
                state = (tag, had_verb or tag in VERBS, inside or token.lower() in SINGULAR)
                if state not in reached or cost < reached[state][0]:
                    reached[state] = (cost, (*tags, tag))
        paths = reached
    ended = (
        (cost + following_cost(last, "END"), tags) for (last, _, _), (cost, tags) in paths.items()
    )
    return tuple(map(Word, tokens, min(ended)[1]))


def following_cost(last: str, tag: str) -> float:
    """How unusual it is for one tag to follow another. A name stands for a whole noun phrase."""
    if last == "NAME" and tag in NOUNS:
        return 3
    return _FOLLOWS["NOUN" if last == "NAME" else last].get(
        "PRON" if tag == "NAME" else tag, _UNLIKELY
    )


def _tokens(text: str) -> list[str]:
    words, known = _TOKEN.findall(text), dictionary()
    tokens, at = [], 0
    while at < len(words):
        longest = range(min(len(words), at + _LONGEST_PHRASE), at + 1, -1)
        end = next((end for end in longest if " ".join(words[at:end]).lower() in known), at + 1)
        tokens.append(" ".join(words[at:end]))
        at = end
    return tokens


@lru_cache(maxsize=20_000)
def readings(token: str) -> list[tuple[str, float]]:
    """The tags that a token can have, and the cost of each."""
    word = token.lower()
    if word in ",;:!?.":
        return [("PUNCT", 0)]
    if word.endswith(("'s", "s'", "\u2019s")) and word not in dictionary():
        return [("ADJ", 0)]
    costs = dict.fromkeys(sorted(dictionary().get(word) or _guessed(word)), 0.0)
    if "VERBING" in costs or ("VERBED" in costs and "VERB" not in costs):
        costs.setdefault("ADJ", 1.3)
    if "VERBING" in costs and "NOUN" in costs:
        costs["VERBING" if word in lexicon().senses else "NOUN"] = 1.5
    if "VERBED" in costs and "NOUN" in costs:
        costs["VERBED"] = 0 if word == "left" else 1
    if "NOUN" in costs and "NOUNS" in costs:
        costs["NOUNS"] = -0.1  # "A sheep" is singular by its article; bare "sheep" are many.
    return list(costs.items())


def _guessed(word: str) -> set[str]:
    endings = {"ing": "VERBING", "ed": "VERBED", "ly": "ADV", "ss": "NOUN", "s": "NOUNS"}
    if word.isdigit():
        return {"NUM"}
    return {next((tag for ending, tag in endings.items() if word.endswith(ending)), "NOUN")}


def is_unmistakable(word: Word) -> bool:
    """Whether any tagger would give the word its tag: not so for "stone" or "parked" as ADJ."""
    tags = dictionary().get(word.text.lower(), set())
    if not word.text.isalpha() or word.text in word_set("mistakable"):
        return False
    if word.tag == "ADJ":
        quality = lexicon().qualities.get(word.text)
        is_material = quality is not None and quality.kind == "material" and word.text != "wooden"
        return "ADJ" in tags and tags.isdisjoint({"VERBED", "VERBING"}) and not is_material
    rivals = {"ADV": {"ADP", "ADJ"}, "NOUN": {"VERBING"}}
    return tags.isdisjoint(rivals.get(word.tag, ())) or word.text in (
        "building",
        "outside",
        "inside",
    )
