"""METEOR's word lists, synonyms and paraphrases, read from the installed package."""

import gzip
from collections.abc import Iterator
from itertools import compress
from operator import or_
from zipfile import ZipFile

from cutline.errors import require_extra
from cutline.metrics.installed import scorer_folder

_BLOCK = 1 << 18
# WordNet's endings of nouns, verbs and adjectives, each with its base's, in the order tried.
_ENDINGS = [
    ("s", ""), ("ses", "s"), ("xes", "x"), ("zes", "z"), ("ches", "ch"), ("shes", "sh"),
    ("men", "man"), ("ies", "y"), ("es", "e"), ("es", ""), ("ed", "e"), ("ed", ""),
    ("ing", "e"), ("ing", ""), ("er", ""), ("est", ""), ("er", "e"), ("est", "e"),
]  # fmt: skip

Paraphrases = dict[str, dict[str, int]]
"""For a phrase, its paraphrases, each with its place among them in the table."""


class Tables:
    def __init__(self) -> None:
        self._folder = scorer_folder("meteor")
        require_extra("snowballstemmer", "meteor")
        from snowballstemmer.english_stemmer import EnglishStemmer

        self.stem = EnglishStemmer().stemWord
        with ZipFile(self._folder / "meteor-1.5.jar") as jar:
            function_words, prefixes, synsets, irregular = (
                jar.read(name).decode().split("\n")
                for name in (
                    "function/english.words",
                    "nonbreaking/english.prefixes",
                    "synonym/english.synsets",
                    "synonym/english.exceptions",
                )
            )
        self.function_words = frozenset(function_words)
        # For each abbreviation, whether it is one only before a number.
        self.abbreviations = {
            words[0]: len(words) > 1
            for words in map(str.split, prefixes)
            if words and not words[0].startswith("#")
        }
        self._synsets = dict(zip(synsets[::2], synsets[1::2], strict=False))
        self._bases: dict[str, list[str]] = {}
        for base, forms in zip(irregular[::2], irregular[1::2], strict=False):
            for form in forms.split():
                self._bases.setdefault(form, []).append(base)

    def senses(self, word: str) -> set[str]:
        """The WordNet senses of the word and of its base form."""
        forms = [word, *(self._bases.get(word) or [self._regular_base(word)])]
        return {sense for form in forms for sense in self._synsets.get(form, "").split()}

    def _regular_base(self, word: str) -> str:
        if word.endswith("ss") or len(word) <= 2:
            return word
        bases = (word.removesuffix(end) + base for end, base in _ENDINGS if word.endswith(end))
        return next((base for base in bases if base in self._synsets), word)

    def paraphrases(self, phrases: set[str], vocabulary: set[str]) -> Paraphrases:
        """The pairs with one side among `phrases` and no word outside `vocabulary`."""
        is_wanted = {phrase.encode() for phrase in phrases}.__contains__
        is_known = {word.encode() for word in vocabulary}.issuperset
        table: Paraphrases = {}
        for firsts, seconds in self._pairs():
            wanted = map(or_, map(is_wanted, firsts), map(is_wanted, seconds))
            for first, second in compress(zip(firsts, seconds, strict=True), wanted):
                if is_known(first.split()) and is_known(second.split()):
                    known = table.setdefault(first.decode(), {})
                    known[second.decode()] = len(known)
        return table

    def _pairs(self) -> Iterator[tuple[list[bytes], list[bytes]]]:
        """Five million entries of three lines (a weight and two phrases), a block at a time."""
        with gzip.open(self._folder / "data" / "paraphrase-en.gz") as stream:
            rest = b""
            while block := stream.read(_BLOCK):
                lines = (rest + block).split(b"\n")
                whole = (len(lines) - 1) // 3 * 3
                rest = b"\n".join(lines[whole:])
                yield lines[1:whole:3], lines[2:whole:3]
