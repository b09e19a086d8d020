"""What a caption must or should be like, and which wishes cannot both be met."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from pathlib import Path

from cutline.english.words import content_lines, folded, words_of
from cutline.errors import CutlineError
from cutline.options.fields import option
from cutline.search.rules import OPEN_ENDED, banned, listed

SHORTEST, LONGEST = 3, 30
BLANKS = ("_", "...")  # In a template: one word, and any number.
_LONGEST_TEXT = 500
EMOTIONS = {
    **dict.fromkeys(("joy", "love", "awe", "calm"), "positive"),
    **dict.fromkeys(("sadness", "fear", "anger", "disgust"), "negative"),
}
POS_TAGS = (
    "DET",
    "ADJ",
    "NOUN",
    "VERB",
    "ADP",
    "ADV",
    "NUM",
    "PRON",
    "CCONJ",
    "AUX",
    "SCONJ",
    "PART",
)


@dataclass(frozen=True, kw_only=True)
class Controls:
    SECTION = "controls"

    ban: tuple[str, ...] = option(
        (), "never use this word or phrase, or those in this file (repeatable)", metavar="WORD"
    )
    include: tuple[str, ...] = option((), "use this word or phrase (repeatable)", metavar="WORD")
    length: str | None = option(None, "number of words, such as 8 or 6-10", metavar="N")
    template: str | None = option(None, "fixed words, with _ for one word and ... for any number")
    pos: str | None = option(None, 'parts of speech, such as "DET ADJ NOUN"', metavar="TAGS")
    edit: str | None = option(None, "correct this caption and keep the rest", metavar="CAPTION")
    sentiment: str | None = option(None, "the mood", choices=("positive", "negative", "auto"))
    emotion: str | None = option(None, "a finer mood", choices=tuple(EMOTIONS))
    neutral: bool = option(False, "use no gendered word for a person")
    n: int = option(1, "how many different captions to give", low=1, high=20)

    @cached_property
    def length_range(self) -> tuple[int, int] | None:
        if self.length is None:
            return None
        if found := re.fullmatch(r"\s*(\d{1,3})\s*(?:[-\u2013]\s*(\d{1,3})\s*)?", self.length):
            low, high = int(found[1]), int(found[2] or found[1])
            if SHORTEST <= low <= high <= LONGEST:
                return low, high
        raise CutlineError(
            f"--length must be a number or a range from {SHORTEST} to {LONGEST}, "
            f"such as 8 or 6-10, not {self.length!r}"
        )

    @cached_property
    def template_slots(self) -> tuple[str, ...]:
        slots: list[str] = []
        for part in re.split(r"(\.{3,}|\u2026)", self.template or ""):
            if part.startswith(("...", "\u2026")):
                slots.append("...")
            else:
                slots += [word if word.strip("_") else "_" for word in words_of(part)]
        return tuple(slots)

    @cached_property
    def pos_tags(self) -> tuple[str, ...]:
        tags = tuple(re.findall(r"[^\s,]+", (self.pos or "").upper()))
        if unknown := [tag for tag in tags if tag not in POS_TAGS]:
            raise CutlineError(f"--pos has no tag {unknown[0]}: use {', '.join(POS_TAGS)}")
        return tags

    @property
    def word_range(self) -> tuple[int, int] | None:
        """The lengths that `length` and `pos` leave."""
        return (len(self.pos_tags),) * 2 if self.pos_tags else self.length_range

    def settle_controls(self) -> None:
        """Read ban files, and refuse controls that are malformed or contradict each other."""
        ban = dict.fromkeys(phrase for given in self.ban for phrase in _ban_phrases(given))
        include = dict.fromkeys(" ".join(word.split()) for word in self.include)
        # No phrase may look like a file, or a copy of these options would try to read it.
        phrases = (" ".join(folded(each)) if names_a_file(each) else each for each in ban)
        object.__setattr__(self, "ban", tuple(phrases))
        object.__setattr__(self, "include", tuple(include))
        self._check_texts()
        self._check_words()
        self._check_lengths()
        if self.emotion and self.sentiment not in (None, EMOTIONS[self.emotion]):
            raise _contradiction(f"--sentiment {self.sentiment}", f"--emotion {self.emotion}")
        for flag, shape in (("--template", self.template), ("--pos", self.pos)):
            if self.edit and shape:
                raise _contradiction("--edit", flag, "each sets the form of the sentence")

    def _check_texts(self) -> None:
        texts = {"--ban": self.ban, "--include": self.include, "--edit": [self.edit]}
        for flag, given in {**texts, "--pos": [self.pos], "--template": [self.template]}.items():
            for text in given:
                if text is None:
                    continue
                if not folded(text) and not (flag == "--template" and self.template_slots):
                    raise CutlineError(f"{flag} {text!r} has no word in it")
                if len(text) > _LONGEST_TEXT or not "".join(text.split()).isprintable():
                    raise CutlineError(
                        f"{flag} takes plain text of {_LONGEST_TEXT} letters at most"
                    )

    def _check_words(self) -> None:
        wanted = {f"--include {word!r}": word for word in self.include}
        if self.template:
            fixed = ("0" if slot in BLANKS else slot for slot in self.template_slots)
            wanted[f"--template {self.template!r}"] = " ".join(fixed)
        for flag, text in wanted.items():
            if word := listed("offensive").find(text):
                raise CutlineError(f"{flag}: no caption may hold the word {word!r}")
            if self.neutral and (word := listed("gendered").find(text)):
                raise _contradiction(flag, "--neutral", f"{word!r} is gendered")
            for phrase in self.ban:
                if banned([phrase]).find(text):
                    raise _contradiction(flag, f"--ban {phrase!r}")

    def _check_lengths(self) -> None:
        """Each control leaves a range of lengths, and every two ranges must meet."""
        ranges = {}
        slots = self.template_slots
        if self.length_range:
            ranges[f"--length {self.length}"] = self.length_range
        if self.pos_tags:
            ranges[f"--pos {self.pos!r}"] = (len(self.pos_tags), len(self.pos_tags))
        if slots:
            filled = [slot.lower() for slot in slots if slot != "..."]
            unfinished = slots[-1] == "..." and bool(filled) and filled[-1] in OPEN_ENDED
            least = len(filled) + unfinished
            ranges[f"--template {self.template!r}"] = (least, LONGEST if "..." in slots else least)
        if self.include:
            fixed = [slot for slot in slots if slot not in BLANKS]
            needed = {word.lower() for text in self.include for word in words_of(text)}
            needed -= {slot.lower() for slot in fixed}
            # Neither "with" nor "of" can come last, so another word must.
            ends_freely = not slots or slots[-1] in BLANKS
            extra = len(needed) + bool(
                self.length and ends_freely and needed and needed <= OPEN_ENDED
            )
            ranges[f"--include {', '.join(self.include)}"] = (extra + len(fixed), LONGEST)
        for flag, (low, _) in ranges.items():
            if low > LONGEST:
                raise CutlineError(f"{flag} needs {low} words, and the most is {LONGEST}")
        for (first, (low, _)), (second, (_, high)) in permutations(ranges.items(), 2):
            if low > high:
                raise _contradiction(first, second, f"one needs {low} words, one allows {high}")
        if self.length and slots and slots[-1].lower() in OPEN_ENDED:
            reason = f"a whole sentence cannot end on {slots[-1]!r}"
            raise _contradiction("--template", "--length", reason)


def _contradiction(first: str, second: str, reason: str = "") -> CutlineError:
    return CutlineError(f"{first} contradicts {second}" + (f": {reason}" if reason else ""))


def names_a_file(ban: str) -> bool:
    """Whether a value of `ban` is a file, or looks like one: a mistyped path must not pass."""
    return bool(re.search(r"[/\\]|\S\.[A-Za-z]{2,4}$", ban)) or os.path.isfile(ban)  # noqa: PTH113


def _ban_phrases(given: str) -> list[str]:
    if names_a_file(given):
        itself = [given] if given.isalpha() else []  # The word may be meant, not the file.
        try:
            text = Path(given).expanduser().read_text(encoding="utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise CutlineError(f"--ban {given}: cannot read it as a UTF-8 file ({error})") from None
        cells = (cell for line in content_lines(text) for cell in re.split(r"[,;\t]", line))
        if phrases := itself + [cell.strip() for cell in cells if folded(cell)]:
            return phrases
        raise CutlineError(f"--ban {given}: the file has no words in it")
    return [part.strip() for part in given.split(",") if folded(part)] or [given]
