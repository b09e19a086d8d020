"""What a detector's boxes say in the lexicon's terms: which things are there, and how many."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from cutline.models.detector import Detection
from cutline.phrasebook.layout import ACROSS, DOWN, SIDE, Scores
from cutline.phrasebook.lexicon import Entry, lexicon
from cutline.phrasebook.sight import Sight

_WORDS = {"dining table": "table", "sports ball": "ball", "remote": "remote control"}
_SURE, _LIKELY = 0.9, 0.6
_FOR, _AGAINST = 1.5, -2.0  # Added to the log-odds of a thing that is seen, or is not.


class Boxed(NamedTuple):
    """All the boxes of one kind of thing."""

    chance: float
    boxes: tuple[Detection, ...]  # The sure ones, or else the best.
    countable: bool  # Whether no doubtful box might add to the count.


def cells_in(boxes: Sequence[Detection]) -> Scores:
    """The share of these boxes that lies in each cell of a layout."""
    each = [
        _within(ACROSS, box.left, box.right) * _within(DOWN, box.top, box.bottom) for box in boxes
    ]
    covered = np.sum(each, axis=0) + 1e-9
    shares: Scores = covered / covered.sum()
    return shares


def _within(middles: Scores, start: float, end: float) -> Scores:
    shared: Scores = np.minimum(middles + 0.5 / SIDE, end) - np.maximum(middles - 0.5 / SIDE, start)
    return shared.clip(min=0)


def boxed_things(detections: Sequence[Detection]) -> dict[Entry, Boxed]:
    grouped: dict[Entry, list[Detection]] = defaultdict(list)
    for each in sorted(detections, key=lambda each: -each.chance):
        entry = _entry(each.label)
        if entry and not any(_overlap(each, other) > 0.6 for other in grouped[entry]):
            grouped[entry].append(each)
    things = {}
    for entry, boxes in grouped.items():
        sure = tuple(each for each in boxes if each.chance > _SURE) or (boxes[0],)
        things[entry] = Boxed(boxes[0].chance, sure, len(sure) == len(boxes))
    return things


def corrected(sight: Sight, things: dict[Entry, Boxed], labels: Collection[str]) -> Sight:
    """With the detector's opinion of each thing that it knows."""
    known = filter(None, map(_entry, sorted(labels)))
    return sight.corrected(
        {
            entry: _FOR * (things[entry].chance > _LIKELY) if entry in things else _AGAINST
            for entry in known
        }
    )


def _entry(label: str) -> Entry | None:
    senses = [entry for entry, _ in lexicon().senses.get(_WORDS.get(label, label), ())]
    made = [entry for entry in senses if entry.kind == "object"]  # Its "mouse" is no animal.
    return next(iter(made or senses), None)


def _overlap(first: Detection, second: Detection) -> float:
    """The share of the smaller box that is in the other."""
    width = min(first.right, second.right) - max(first.left, second.left)
    height = min(first.bottom, second.bottom) - max(first.top, second.top)
    return max(0, width) * max(0, height) / max(1e-6, min(area(first), area(second)))


def area(box: Detection) -> float:
    return (box.right - box.left) * (box.bottom - box.top)
