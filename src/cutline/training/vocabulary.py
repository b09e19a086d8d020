"""The words that a trained captioner can write."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

SPECIAL = ("<PAD>", "<START>", "<EOS>", "<UNK>")
PAD, START, END, UNKNOWN = range(len(SPECIAL))
MARKS = (",", ".")

_TOKEN = re.compile(r'[^\s.,;:!?"“”()\[\]<>]+(?:(?<=\d)[.,:]\d+)*|[,.]')
_DETACHED_ENDING = re.compile(r" (?='s\b|n't\b)")  # Flickr8k writes "the dog 's ball".
_RARE_SHARE = 0.02


def split_words(text: str) -> list[str]:
    """Lower-case words, with the commas and full stops that stand between them."""
    text = unicodedata.normalize("NFC", text).lower().replace("\u2019", "'")
    tokens: list[str] = []
    for token in _TOKEN.findall(_DETACHED_ENDING.sub("", text)):
        if any(map(str.isalnum, token)) or token == "&":
            tokens.append(token.strip("'"))
        elif token in MARKS and tokens and tokens[-1] not in MARKS:
            tokens.append(token)
    return tokens[:-1] if tokens and tokens[-1] in MARKS else tokens


def join_words(words: Iterable[str]) -> str:
    return "".join(word if word in MARKS else f" {word}" for word in words).strip(" ,.")


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self.ids = {word: place for place, word in enumerate(words)}

    @classmethod
    def learn(cls, captions: Iterable[str], min_count: int | None = None) -> "Vocabulary":
        """Without `min_count`, leave out the rarest words while they are under 2% of the text."""
        counts = Counter(word for caption in captions for word in split_words(caption))
        if min_count is None:
            min_count, spare = 1, _RARE_SHARE * counts.total()
            words_by_count = Counter(counts.values())
            while min_count < 5 and (spare := spare - min_count * words_by_count[min_count]) > 0:
                min_count += 1
        kept = (word for word, count in counts.items() if count >= min_count)
        return cls([*SPECIAL, *sorted(kept, key=lambda word: (-counts[word], word))])

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, caption: str, max_length: int) -> list[int]:
        """At most `max_length` ids, start and end included. A caption that is cut has no end."""
        ids = (self.ids.get(word, UNKNOWN) for word in split_words(caption))
        return [START, *ids, END][:max_length]
