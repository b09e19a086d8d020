"""Captions as the COCO scorer sees them: Treebank tokens, in lower case, without punctuation."""

import re
from collections.abc import Sequence
from itertools import chain, islice

from cutline.errors import CutlineError
from cutline.metrics.treebank import treebank_tokens

MAX_CAPTION_LENGTH = 20_000
MAX_WORD_LENGTH = 1_000

# The scorer lists the brackets too, but in capitals, after it has lowered the text: they stay.
_PUNCTUATION = frozenset(["''", "'", "``", "`", ".", "?", "!", ",", ":", "-", "--", "...", ";"])
_LINE_BREAK = re.compile("[\n\r\v\f\u2028\u2029]")
# Where a token, or the context that decides it, may reach across a space or into the next caption.
_REACHES_ON = re.compile(r"[.<\d](?:(?<=<)|(?<=\.)\s+\S|(?<=\d)\)? \d)")
_OPEN_END = re.compile(r"(?i)(?:(?<![a-z])[a-z]|ca|figs?|prop|nos?|art|pp|op)\.$")


class _Words(dict[str, str]):
    """The tokens of each run of text between spaces. Captions repeat a few thousand of them."""

    def __missing__(self, word: str) -> str:
        tokens = self[word] = _tokenized(word, " ; ")
        return tokens


def _tokenized(text: str, following: str) -> str:
    tokens = (token.lower() for token in treebank_tokens(text, following))
    return " ".join([token for token in tokens if token not in _PUNCTUATION])


def check_length(caption: str, source: str) -> None:
    if len(caption) > MAX_CAPTION_LENGTH:
        raise CutlineError(f"{source}: a caption is over {MAX_CAPTION_LENGTH:,} characters long")
    if any(len(word) > MAX_WORD_LENGTH for word in caption.split()):
        raise CutlineError(f"{source}: a word is over {MAX_WORD_LENGTH:,} characters long")


def tokenize_all(captions: Sequence[str]) -> list[str]:
    """Each caption's tokens, joined by spaces.

    The scorer reads all captions as one text, so the start of the next caption decides whether
    a last "B." keeps its full stop. That is followed here, for the same numbers.
    """
    lines = [text if text.isprintable() else _LINE_BREAK.sub(" ", text) for text in captions]
    tokens_of = _Words().__getitem__
    tokenized = []
    for place, line in enumerate(lines):
        if len(line) > MAX_WORD_LENGTH:
            check_length(line, repr(line[:40]))
        if _REACHES_ON.search(line) or _OPEN_END.search(line.rstrip()[-5:]):
            following = "".join("\n" + later[:40] for later in lines[place + 1 : place + 4])
            tokenized.append(_tokenized(line, following or "\n"))
        else:
            tokenized.append(" ".join(filter(None, map(tokens_of, line.split(" ")))))
    return tokenized


def tokenize_groups(groups: Sequence[Sequence[str]]) -> list[list[str]]:
    """`tokenize_all` for several captions of each image."""
    tokenized = iter(tokenize_all(list(chain.from_iterable(groups))))
    return [list(islice(tokenized, len(group))) for group in groups]
