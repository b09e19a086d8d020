"""The slots of a sentence that obeys the controls on its form, and where required words go."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations_with_replacement, islice

from cutline.options.controls import LONGEST, Controls
from cutline.search.rules import OPEN_ENDED
from cutline.search.sampling.chains import Slot

FREE_WORDS = 10  # As in both papers. The prompt's article comes on top.
_MOST_ATTEMPTS = 2000

Phrase = list[str]
Placing = list[tuple[int, Phrase]]


def required_phrases(controls: Controls) -> list[Phrase]:
    return sorted((phrase.split() for phrase in controls.include), key=len, reverse=True)


def empty_layout(controls: Controls, article: str) -> list[Slot]:
    """Masks, among the words that the template fixes, with room for the required ones."""
    phrases = required_phrases(controls)
    layouts = islice(_layouts(controls, article, sum(map(len, phrases))), _MOST_ATTEMPTS)
    first = next(layouts)
    if find_places(first, phrases) is not None:
        return first
    return next((each for each in layouts if find_places(each, phrases) is not None), first)


def _layouts(controls: Controls, article: str, required: int) -> Iterator[list[Slot]]:
    form = controls.template_slots or ("...",)
    gaps, tags = form.count("..."), controls.pos_tags
    least = len(form) - gaps
    low, high = (len(tags), len(tags)) if tags else controls.length_range or (1, LONGEST)
    sizes = range(max(low, least), high + 1) if gaps else [least]
    wanted = max(FREE_WORDS + bool(article), least + gaps + required)
    for size in sorted(sizes, key=lambda size: abs(size - wanted)):
        even = tuple(at % gaps for at in range(size - least))
        for spread in [
            even,
            *islice(combinations_with_replacement(range(gaps), size - least), 100),
        ]:
            widths = map(spread.count, range(gaps))
            words = [
                w for part in form for w in (["_"] * next(widths) if part == "..." else [part])
            ]
            slots = [Slot() if word == "_" else Slot(word, fixed=True) for word in words]
            for slot, tag in zip(slots, tags, strict=False):
                slot.tag = tag
            if article:
                slots[0] = Slot(article, fixed=True, yields=True)
            if not (controls.length and slots[-1].word.lower() in OPEN_ENDED):
                yield slots
    yield [Slot() for _ in range(low)]  # Nothing obeys the controls, as the captioner will say.


def find_places(
    slots: Sequence[Slot],
    phrases: Sequence[Phrase],
    fit: Callable[[int, Phrase], float] | None = None,
) -> Placing | None:
    """A start for each phrase, the best fitting first. Phrases may share words that they have."""
    attempts = iter(range(_MOST_ATTEMPTS))

    def place(taken: dict[int, str], rest: Sequence[Phrase]) -> Placing | None:
        if not rest:
            return []
        phrase = rest[0]
        starts = [
            start
            for start in range(len(slots) - len(phrase) + 1)
            if all(taken.get(at, w.lower()) == w.lower() for at, w in enumerate(phrase, start))
            and (start + len(phrase) < len(slots) or phrase[-1].lower() not in OPEN_ENDED)
        ]
        starts.sort(
            key=lambda start: (
                sum(at in taken for at in range(start, start + len(phrase))),
                fit(start, phrase) if fit else 0,
            ),
            reverse=True,
        )
        for start, _ in zip(starts, attempts, strict=False):
            words = {at: word.lower() for at, word in enumerate(phrase, start)}
            if (others := place(taken | words, rest[1:])) is not None:
                return [(start, phrase), *others]
        return None

    fixed = {
        at: slot.word.lower() for at, slot in enumerate(slots) if slot.fixed and not slot.yields
    }
    return place(fixed, phrases)
