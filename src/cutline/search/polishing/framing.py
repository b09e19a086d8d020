"""Where in the frame a thing is: phrases, each with the chance that it is true."""

import math
from collections.abc import Sequence

import numpy as np

from cutline.models.detector import Detection
from cutline.phrasebook.layout import ACROSS, DOWN, Scores
from cutline.phrasebook.lexicon import Entry
from cutline.phrasebook.sight import Sight, sigmoid
from cutline.search.polishing.boxes import cells_in

_OFTEN_FAR = ("structure", "plant", "place")
_ALOFT = {"sky", "ceiling", "power line"}


def places(entry: Entry, sight: Sight, boxes: Sequence[Detection] = ()) -> dict[str, float]:
    """The weights start from logistic regressions on a model's marking of 200 photos."""
    if boxes:
        extent = cells_in(boxes)
    elif sight.layout:
        extent = sight.layout.extent(entry)
    else:
        return {}
    down, low = float(extent @ DOWN), float(extent @ (DOWN > 0.75))
    central = float(extent @ (np.abs(ACROSS - 0.5) < 0.2))
    prominence = math.log(sight.support(entry) + 0.01)
    far, outside = entry.kind in _OFTEN_FAR, sight.outdoors > 0
    sides = {"on the left": _side(extent, ACROSS), "on the right": _side(extent, 1 - ACROSS)}
    if entry.classes & _ALOFT:
        return {"overhead": sigmoid(6 - 12 * down)}
    depths = {
        "in the foreground": sigmoid(5 * down + 2.5 * low + 0.25 * prominence - 0.45 * far - 2.7),
        "in the background": sigmoid(1.2 - 5 * down - low - 0.4 * prominence + 0.9 * far + outside),
    }
    both = {f"{depth} {side}": depths[depth] * sides[side] for depth in depths for side in sides}
    return sides | depths | both | {"in the center": sigmoid(7 * central - 3 - far)}


def _side(extent: Scores, from_the_edge: Scores) -> float:
    return sigmoid(8 * float(extent @ (from_the_edge < 0.4)) - 3.5)
