"""Where in the frame a thing is: phrases, each with the doubt that it is true and of use."""

from collections.abc import Sequence
from statistics import fmean

from cutline.models.detector import Detection
from cutline.models.regions import REGIONS_A_SIDE
from cutline.phrasebook.lexicon import Entry
from cutline.phrasebook.sight import Sight
from cutline.search.polishing.boxes import area
from cutline.search.polishing.judges import Hearing

_MIDDLE = REGIONS_A_SIDE // 2
_CAN_BE_FAR = ("structure", "plant", "place", "vehicle", "furniture", "person")
_CLEARLY, _ROUGHLY = 0.05, 0.5


def places(entry: Entry, sight: Sight) -> dict[str, float]:
    """For a thing other than the subject."""
    phrases = {"nearby": 0.1, "in the picture": 0.9}
    if not (cells := _cells(entry, sight)):
        return phrases
    rows, columns = zip(*cells, strict=True)
    # How far toward that edge each of its cells lies.
    offsets = {
        "on the left": [_MIDDLE - column for column in columns],
        "on the right": [column - _MIDDLE for column in columns],
        "in the foreground": [row - _MIDDLE for row in rows],
        "in the background": [_MIDDLE + 2 - row for row in rows],
    }
    if entry.kind not in _CAN_BE_FAR:
        del offsets["in the background"]
    for place, offset in offsets.items():
        if min(offset) > 0:
            phrases[place] = _CLEARLY if min(offset) > 1 else _ROUGHLY
    return phrases


def box_places(boxes: Sequence[Detection]) -> dict[str, float]:
    """The same for a thing that the detector has boxed."""
    phrases = {"nearby": 0.2, "in the picture": 0.9}
    holds = {
        "on the left": all(box.left + box.right < 0.75 and box.right < 0.6 for box in boxes),
        "on the right": all(box.left + box.right > 1.25 and box.left > 0.4 for box in boxes),
        "in the foreground": all(box.bottom > 0.9 and box.top > 0.4 for box in boxes),
        "in the background": all(box.bottom < 0.65 and area(box) < 0.06 for box in boxes),
    }
    return phrases | {place: _CLEARLY for place, true in holds.items() if true}


def positions(hearing: Hearing, alone: bool) -> dict[str, float]:
    """For the subject. After other things, only what holds of the whole scene can be said."""
    phrases = {"in the picture": 1.5}
    if not alone or not hearing.subject or hearing.subject.kind == "place":
        return phrases
    if not (cells := _cells(hearing.subject, hearing.sight)):
        return phrases
    offset = fmean(column for _, column in cells) - _MIDDLE
    for entry, boxed in hearing.boxes.items():
        if entry.is_related(hearing.subject):
            middle = fmean((box.left + box.right) / 2 for box in boxed.boxes)
            offset = (middle - 0.5) * REGIONS_A_SIDE
    if abs(offset) < 1:
        return phrases | {"in the center": 0.7, "in the center of the frame": 0.9}
    side = f"on the {'left' if offset < 0 else 'right'}"
    return phrases | {
        side: 0.4 + (abs(offset) < 2),
        f"{side} of the frame": 0.6 + (abs(offset) < 2),
    }


def _cells(entry: Entry, sight: Sight) -> list[tuple[int, int]]:
    return [divmod(region, REGIONS_A_SIDE) for region in sight.regions(entry)]
