"""Choosing among the matches: a beam search along the reference.

Published scores come from a search that is not exhaustive, so its width, its ranking and its
order among ties are all part of the metric.
"""

from operator import itemgetter

from cutline.metrics.meteor.matching import EXACT, Match

Alignment = tuple[tuple[int, Match], ...]
"""The chosen matches, each after its start in the reference."""

_BEAM = 40
# A path's cost packs three ranks in one integer: most words, then fewest chunks, then distance.
_WORD, _CHUNK = 1 << 48, 1 << 32
_NO_CHUNK = -1

# The cost, a bit for each candidate word taken, the next free word of the reference, where the
# open chunk ends in the candidate, and the matches so far.
_Path = tuple[int, int, int, int, Alignment]
_by_cost = itemgetter(0)


def align(matches: list[list[Match]]) -> Alignment:
    certain = _uncontested(matches)
    paths: list[_Path] = [(0, 0, 0, _NO_CHUNK, ())]
    for place, options in enumerate(matches):
        steps = [(match, _bits(match), _gain(match)) for match in options]
        grown: list[_Path] = []
        for path in paths:
            cost, taken, free, end, chosen = path
            if place < free:
                grown.append(path)
                continue
            for match, bits, gain in steps:
                if taken & bits:
                    continue
                _, length, start, count = match
                new_cost = cost - gain + (_CHUNK if _NO_CHUNK != end != start else 0)
                longer = (*chosen, (place, match))
                grown.append((new_cost, taken | bits, place + length, start + count, longer))
                # METEOR 1.5 charges a match's distance to the alternatives tried after it.
                cost += abs(place - start)
            if place not in certain:
                grown.append((cost + _CHUNK * (end != _NO_CHUNK), taken, free, _NO_CHUNK, chosen))
        paths = sorted(grown, key=_by_cost)[:_BEAM]
    return min(paths, key=lambda path: path[0] + _CHUNK * (path[3] != _NO_CHUNK))[4]


def count_chunks(alignment: Alignment) -> int:
    """The number of runs of matches that are adjacent and in order in both sentences."""
    ends = {(at + m.length, m.candidate_start + m.candidate_length) for at, m in alignment}
    return sum((at, match.candidate_start) not in ends for at, match in alignment)


def _bits(match: Match) -> int:
    return ((1 << match.candidate_length) - 1) << match.candidate_start


def _gain(match: Match) -> int:
    """Inexact matches count half, rounded down: a lone stem or synonym gains nothing."""
    stage, length, _, count = match
    return _WORD * (2 if stage == EXACT else length // 2 + count // 2)


def _uncontested(matches: list[list[Match]]) -> set[int]:
    """The starts of the matches that share no word with any other, and so are always taken."""
    width = len(matches)
    seen = contested = 0
    words = {}
    for place, options in enumerate(matches):
        for match in options:
            words[place] = bits = _bits(match) << width | ((1 << match.length) - 1) << place
            contested |= seen & bits
            seen |= bits
    return {place for place, bits in words.items() if not bits & contested}
