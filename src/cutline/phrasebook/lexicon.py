"""The lexicon: a tree of visible things for each type, read from `lexicon/TYPE.txt`."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files

from cutline.english.inflection import indefinite_article, plural
from cutline.english.words import word_lists

QUALITIES = ("color", "material", "action")  # The types that are not nouns.
_MARKED = re.compile(r"(.+?)(?: \((.+)\))?")


@dataclass(frozen=True)
class Name:
    word: str
    mark: str | None = None  # "mass", "plural" or an irregular plural.

    @property
    def countable(self) -> bool:
        return self.mark not in ("mass", "plural")

    @property
    def plural(self) -> str:
        return self.mark or plural(self.word) if self.countable else self.word


@dataclass(eq=False)
class Entry:
    names: tuple[Name, ...]  # Synonyms, the commonest first.
    kind: str
    parent: "Entry | None" = field(default=None, repr=False)
    members: list["Entry"] = field(default_factory=list, repr=False)
    row: int = -1  # In the lexicon's vectors.
    rows: range = range(0)  # Its own, and those of everything under it.

    @property
    def word(self) -> str:
        return self.names[0].word

    @property
    def sayable(self) -> bool:
        """False for a grouping in brackets, which no caption would use."""
        return self.word[0] != "["

    @property
    def is_thing(self) -> bool:
        """Whether an image can be of it: not a quality, and not a part of something else."""
        return self.kind not in (*QUALITIES, "part")

    @cached_property
    def is_vague(self) -> bool:
        """Whether the word is too general to tell anything, as "object" is."""
        return self.word in word_lists("english/closed-classes.txt")["too vague"]

    @cached_property
    def lineage(self) -> tuple["Entry", ...]:
        """This entry, then ever more general ones."""
        return (self, *self.parent.lineage) if self.parent else (self,)

    @cached_property
    def general(self) -> "Entry | None":
        return next((entry for entry in self.lineage[1:] if entry.sayable), None)

    @cached_property
    def classes(self) -> frozenset[str]:
        return frozenset(entry.word.strip("[]") for entry in self.lineage)

    def is_a(self, other: "Entry") -> bool:
        return other in self.lineage

    def is_related(self, other: "Entry") -> bool:
        """Whether one is the other, or a kind of it."""
        return self.is_a(other) or other.is_a(self)


class Lexicon:
    def __init__(self) -> None:
        folder = files("cutline.phrasebook").joinpath("lexicon")
        kinds = sorted(path.name[:-4] for path in folder.iterdir() if path.name.endswith(".txt"))
        self.roots = {kind: _read_tree(kind) for kind in kinds}
        self.entries: list[Entry] = []
        for root in self.roots.values():
            self._number(root)
        # A lower-case noun, in either number, and what it can mean.
        self.senses: dict[str, list[tuple[Entry, Name]]] = defaultdict(list)
        self.qualities: dict[str, Entry] = {}
        for entry in self.entries:
            for name in entry.names:
                if entry.kind in QUALITIES:
                    self.qualities[name.word] = entry
                else:
                    for form in {name.word.lower(), name.plural.lower()}:
                        self.senses[form].append((entry, name))
        self.senses = dict(self.senses)

    def _number(self, entry: Entry) -> None:
        start = len(self.entries)
        if entry.sayable:
            entry.row = start
            self.entries.append(entry)
        for member in entry.members:
            self._number(member)
        entry.rows = range(start, len(self.entries))

    def find(self, word: str, kind: str) -> Entry:
        return next(entry for entry, _ in self.senses[word] if entry.kind == kind)

    def prompts(self) -> list[str]:
        return list(map(self.prompt, self.entries))

    def prompt(self, entry: Entry) -> str:
        """The text whose vector stands for the entry."""
        word = entry.word
        if entry.kind in QUALITIES:
            return f"a photo of something {word}"
        text = f"{indefinite_article(word)} {word}" if entry.names[0].countable else word
        if entry.general and len(self.senses[word.lower()]) > 1:
            text += f", a kind of {entry.general.word}"
        return f"a photo of {text}"


def _read_tree(kind: str) -> Entry:
    lines = word_lists(f"phrasebook/lexicon/{kind}.txt")
    root = _entry(next(iter(lines)), kind)
    known = {root.word: root}
    for general, members in lines.items():
        parent = known[_entry(general, kind).word]
        for text in members:
            entry = _entry(text, kind)
            entry.parent = parent
            parent.members.append(entry)
            known.update((name.word, entry) for name in entry.names)
    return root


def _entry(text: str, kind: str) -> Entry:
    parts = (_MARKED.fullmatch(name) for name in text.split("/"))
    return Entry(tuple(Name(*part.groups()) for part in parts if part), kind)


@cache
def lexicon() -> Lexicon:
    return Lexicon()
