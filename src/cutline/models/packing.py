"""Sentences that start alike, packed so that a left-to-right model reads their start once.

A row holds the shared start and then many endings. Each ending sees the start and itself, and has
the positions that it would have alone, so the result is exact and there is almost no padding.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

_ROW_TOKENS = 128  # Wider rows repeat the start less often, and spend more on attention.


class Variants(NamedTuple):
    """Token ids of sentences that differ in the middle."""

    start: list[int]
    middles: Iterable[list[int]]
    end: list[int]


class Packed(NamedTuple):
    ids: Tensor  # [rows, width]
    positions: Tensor  # [rows, width]
    visible: Tensor  # [rows, width, width]
    ends: Tensor  # [rows, endings]: the last column of each ending, padded.
    sentences: Tensor  # The places in `ends`, flattened, that are not padding.


class _Row(NamedTuple):
    ids: list[int]
    bounds: list[int]  # The length of the row after the start, and after each ending.


def packed_passes(
    families: Iterable[Variants], tokens: int, device: torch.device
) -> Iterator[Packed]:
    """The sentences in order, about `tokens` a pass. Lazy: a GPU works while the next is packed."""
    rows = (row for family in families for row in _rows(family))
    while part := list(islice(rows, max(1, tokens // _ROW_TOKENS))):
        yield _pack(part, device)


def _rows(family: Variants) -> Iterator[_Row]:
    start, middles, end = family
    room = _ROW_TOKENS - len(end)
    ids, bounds = start.copy(), [len(start)]
    for middle in middles:
        if len(ids) + len(middle) > room and len(bounds) > 1:
            yield _Row(ids, bounds)
            ids, bounds = start.copy(), [len(start)]
        ids += middle
        ids += end
        bounds.append(len(ids))
    if len(bounds) > 1:
        yield _Row(ids, bounds)


def _pack(rows: list[_Row], device: torch.device) -> Packed:
    width = -(-max(len(row.ids) for row in rows) // 8) * 8  # GPU attention wants multiples of 8.
    ids = np.zeros((len(rows), width), dtype=np.int64)
    bounds = np.full((len(rows), max(len(row.bounds) for row in rows)), width + 1)
    for at, row in enumerate(rows):
        ids[at, : len(row.ids)] = row.ids
        bounds[at, : len(row.bounds)] = row.bounds
    sentences = np.flatnonzero(bounds[:, 1:] <= width)
    tokens, limits, real = (torch.from_numpy(each).to(device) for each in (ids, bounds, sentences))

    columns = torch.arange(width, device=device)
    # Part 0 is the start. The padding is one more ending, which nothing reads.
    parts = (columns[:, None] >= limits[:, None]).sum(-1)
    skipped = limits.gather(1, (parts - 1).clamp(min=0)) - limits[:, :1]
    related = (parts[:, None] == 0) | (parts[:, None] == parts[..., None])
    visible = related & (columns <= columns[:, None])
    return Packed(tokens, columns - skipped, visible, limits[:, 1:].clamp(max=width) - 1, real)
