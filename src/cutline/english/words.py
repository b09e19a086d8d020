"""Splitting text into words, and reading the package's word lists."""

import re
import unicodedata
from functools import cache
from importlib.resources import files

_WORD_PART = re.compile(r"[^\W_]+")


def words_of(text: str) -> list[str]:
    """Words as a reader counts them: what stands between spaces, less outer punctuation."""
    return [word for chunk in text.split() if (word := chunk.strip('.,;:!?"()—–-&/'))]  # noqa: RUF001


def folded(text: str) -> tuple[str, ...]:
    """The parts of words, without case or accents: "Café-owner's" is cafe, owner, s."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    if not letters.isascii():
        letters = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return tuple(_WORD_PART.findall(letters))


def as_sentence(text: str) -> str:
    """With a capital and a full stop."""
    text = " ".join(text.split())
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "!", "?")) else ".")


def content_lines(text: str) -> list[str]:
    return [line for raw in text.splitlines() if (line := raw.strip()) and line[0] != "#"]


def package_lines(path: str) -> list[str]:
    """The lines of a text file in the package, without blanks and comments."""
    return content_lines(files("cutline").joinpath(path).read_text(encoding="utf-8"))


@cache
def word_lists(path: str) -> dict[str, list[str]]:
    """A file in the package whose lines read `name: word, word`. A name may have many lines."""
    lists: dict[str, list[str]] = {}
    for line in package_lines(path):
        name, _, members = line.partition(":")
        lists.setdefault(name, []).extend(filter(None, map(str.strip, members.split(","))))
    return lists
