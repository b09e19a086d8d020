"""METEOR's own splitting of words, which it applies on top of the Treebank tokens."""

import re
from collections.abc import Mapping

_LETTERS = r"A-Za-zŸÀ-ÖØ-öø-ž\u0400-\u0527\ua640-\ua66e\ua67e-\ua697\u1d00-\u1d7f"
_LETTER, _OTHER = f"[{_LETTERS}]", f"[^{_LETTERS}]"
_STEPS = [
    (re.compile(pattern, re.ASCII), replacement)
    for pattern, replacement in [
        (rf"([^0-9{_LETTERS}\s.'`,\-\u2018\u2019]|\.\.+)", r" \1 "),
        (r"(\D),(\D)", r"\1 , \2"),
        (r"(\d),(\D)", r"\1 , \2"),
        (r"(\D),(\d)", r"\1 , \2"),
        ("[`\u2018\u2019]", "'"),
        ("[“”]|''", ' " '),
        ("\u2013", "-"),
        ("--", "-"),
        (f"([0-9{_LETTERS}.])-([0-9{_LETTERS}])", r"\1 \2"),
        (f"({_OTHER})'({_OTHER})", r"\1 ' \2"),
        (f"([^0-9{_LETTERS}])'({_LETTER})", r"\1 ' \2"),
        (f"({_LETTER})'({_OTHER})", r"\1 ' \2"),
        (f"({_LETTER})'({_LETTER})", r"\1 '\2"),
        (r"(\d)'(s)", r"\1 '\2"),
    ]
]
_PLAIN = re.compile("[a-z0-9 ]*")


def normalize(sentence: str, abbreviations: Mapping[str, bool]) -> list[str]:
    if _PLAIN.fullmatch(sentence):
        return sentence.split()
    sentence = f" {sentence} "
    for pattern, replacement in _STEPS:
        sentence = pattern.sub(replacement, sentence)
    words = re.findall("[^ ]+", sentence)
    pairs = zip(words, [*words[1:], ""], strict=False)
    return " ".join(_with_stop_settled(*pair, abbreviations) for pair in pairs).split()


def _with_stop_settled(word: str, following: str, abbreviations: Mapping[str, bool]) -> str:
    """Initials lose their full stops; other words keep theirs unless a sentence seems to end."""
    if not word.endswith(".") or not word.strip("."):
        return word
    body = word[:-1]
    if "." in body and re.search(_LETTER, body):
        return body.replace(".", "")
    needs_number = abbreviations.get(body)
    if needs_number is False or re.match("[a-z0-9]" if needs_number else "[a-z]", following):
        return word
    return f"{body} ."
