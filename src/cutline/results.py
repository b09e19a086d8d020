"""What captioning returns."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Step:
    """One proposal in a search: the sentence it would give, and what became of it."""

    sentence: str
    slot: int | None
    scores: dict[str, float]
    accepted: bool


@dataclass(frozen=True)
class Caption:
    """The best caption for an image. With `n` above 1, the rest are in `others`, best first."""

    text: str
    confidence: float
    others: tuple["Caption", ...] = ()
    tags: tuple[str, ...] = ()
    trace: tuple[Step, ...] = field(default=(), repr=False)

    def __str__(self) -> str:
        return self.text

    @property
    def ranked(self) -> tuple["Caption", ...]:
        """This caption and the others."""
        return (self, *self.others)
