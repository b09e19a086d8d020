"""Where in the frame a thing is: phrases, each with the doubt that it is true and of use."""

from statistics import fmean

from cutline.models.regions import REGIONS_A_SIDE
from cutline.phrasebook.lexicon import Entry
from cutline.phrasebook.sight import Sight
from cutline.search.polishing.judges import Hearing

_MIDDLE = REGIONS_A_SIDE // 2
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
    for place, offset in offsets.items():
        if min(offset) > 0:
            phrases[place] = _CLEARLY if min(offset) > 1 else _ROUGHLY
    return phrases


def positions(hearing: Hearing, alone: bool) -> dict[str, float]:
    """For the subject. After other things, only what holds of the whole scene can be said."""
    phrases = {"in the picture": 1.5}
    if not alone or not hearing.subject or hearing.subject.kind == "place":
        return phrases
    if not (cells := _cells(hearing.subject, hearing.sight)):
        return phrases
    offset = fmean(column for _, column in cells) - _MIDDLE
    if abs(offset) < 1:
        return phrases | {"in the center": 0.7, "in the center of the frame": 0.9}
    side = f"on the {'left' if offset < 0 else 'right'}"
    return phrases | {
        side: 0.4 + (abs(offset) < 2),
        f"{side} of the frame": 0.6 + (abs(offset) < 2),
    }


def _cells(entry: Entry, sight: Sight) -> list[tuple[int, int]]:
    return [divmod(region, REGIONS_A_SIDE) for region in sight.regions(entry)]
