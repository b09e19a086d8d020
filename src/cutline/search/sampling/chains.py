"""The state of a search: one sentence for one image, changed a slot at a time."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from cutline.results import Step
from cutline.search.sampling.wordlist import FULL_STOP

if TYPE_CHECKING:
    from cutline.methods.base import Photo

_CLEAR_MOOD = 0.9


@dataclass(eq=False)
class Slot:
    word: str = ""  # Empty while it is a mask.
    fixed: bool = False
    yields: bool = False  # Fixed, unless a required word needs its place.
    tag: str | None = None  # A part of speech, and perhaps a type of the lexicon after it.
    drafted: str = ""  # The draft's word, which may stay even if the sentence has it twice.
    read_as: str = ""  # What the language model is shown in place of a name.
    stage: int = 0  # The first stage in which the sentence has this slot.
    settled_in: tuple[str, ...] = ()  # The sentence as the last visit to this slot left it.
    tried: set[str] = field(default_factory=set)  # Words that the matcher has scored here.


class Visited(NamedTuple):
    """A whole sentence that a sweep ended on."""

    words: tuple[str, ...]
    cosine: float
    has_mood: bool


@dataclass(eq=False)
class Chain:
    photo: "Photo"
    layout: list[Slot]  # Every slot that the finished sentence has.
    before: tuple[str, ...] = ()  # What the models read before the sentence,
    after: tuple[str, ...] = ()  # and what the language model reads after it.
    rank: int = 0  # Of an image's chains, each takes another first word.
    sentiment: str | None = None
    image_words: tuple[str, ...] = ()  # On offer at every slot.
    support: Callable[[str], float] | None = None  # How well the image bears a word out.
    doubted: Collection[str] = ()  # Things that are probably absent.

    stage: int = 0
    image: Tensor = field(init=False)  # Its vector in this stage, so perhaps blurred.
    mood: float = 0.0  # The probability that the sentence has its sentiment.
    urgency: float = 1.0  # Multiplies the weight of a mood that has not been reached.
    steps: int = 0
    visited: list[Visited] = field(default_factory=list)
    trace: list[Step] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.random = np.random.default_rng([self.photo.seed, self.rank])
        self.shuffled = self.permuted(self.layout)

    @property
    def slots(self) -> list[Slot]:
        return [slot for slot in self.layout if slot.stage <= self.stage]

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(slot.word for slot in self.slots)

    @property
    def lacks_mood(self) -> bool:
        return self.sentiment is not None and self.mood < _CLEAR_MOOD

    def permuted(self, slots: list[Slot]) -> list[Slot]:
        return [slots[at] for at in self.random.permutation(len(slots))]

    def draw(self, logits: NDArray[np.float32], count: int = 1) -> NDArray[np.int64]:
        """Independent draws of a place, in proportion to the exponentials."""
        shares = np.exp(logits.astype(np.float64) - logits.max())
        return self.random.choice(len(shares), count, p=shares / shares.sum())

    def accepts(self, log_ratio: float) -> bool:
        """The Metropolis-Hastings test: true with probability min(1, exp(log_ratio))."""
        return -self.random.exponential() <= log_ratio


class Visit:
    """One slot of a chain, masked. `also` is a neighbour that is masked with it."""

    def __init__(self, chain: Chain, slot: Slot, also: Slot | None = None):
        slots = chain.slots
        self.chain, self.slot, self.index = chain, slot, slots.index(slot)
        self.words = ["" if each in (slot, also) else each.word for each in slots]
        self.read = [each.read_as or word for each, word in zip(slots, self.words, strict=True)]
        self.is_last = slot is slots[-1]

    @property
    def context(self) -> tuple[list[str], int]:
        """What the language model reads, and where the slot is in that."""
        chain = self.chain
        return [*chain.before, *self.read, *chain.after], len(chain.before) + self.index

    @property
    def sides(self) -> tuple[str, str]:
        """What the matcher reads before and after the slot. It is not shown masks."""
        before = (*self.chain.before, *self.words[: self.index])
        return spaced(before), spaced(self.words[self.index + 1 :])

    def words_with(self, word: str) -> list[str]:
        return [*self.words[: self.index], word, *self.words[self.index + 1 :]]


def spaced(words: list[str] | tuple[str, ...]) -> str:
    return " ".join(filter(None, words)).replace(f" {FULL_STOP}", FULL_STOP)
