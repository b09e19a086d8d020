"""Captions as padded rows of token ids, drawn in batches that hold little padding."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from cutline.training.vocabulary import PAD, Vocabulary

_BATCHES_SORTED_TOGETHER = 16


class Batch(NamedTuple):
    """Rows from the longest to the shortest. A row is one or more captions of one image."""

    inputs: Tensor  # [rows, length]
    targets: Tensor  # [rows, length]: the token after each input.
    positions: Tensor  # [rows, length]: each input's place in its own caption.
    images: Tensor  # [rows]


class Rows:
    """Captions that share a row share the work on their image's regions, and on its pixels."""

    def __init__(
        self,
        captions: Sequence[Sequence[str]],
        vocabulary: Vocabulary,
        max_length: int,
        captions_a_row: int = 1,
        by_image: bool = False,
    ) -> None:
        rows, images = [], []
        for image, texts in enumerate(captions):
            encoded = [vocabulary.encode(text, max_length) for text in texts]
            for start in range(0, len(encoded), captions_a_row):
                group = encoded[start : start + captions_a_row]
                steps = (zip(ids, ids[1:], range(max_length), strict=False) for ids in group)
                rows.append(torch.tensor(list(chain.from_iterable(steps)), dtype=torch.int32))
                images.append(image)
        self.captions = sum(map(len, captions))
        self._table = pad_sequence(rows, batch_first=True, padding_value=PAD)
        self._lengths = torch.tensor([len(row) for row in rows])
        self._images = torch.tensor(images)
        self._by_image = by_image
        self._evened = captions_a_row > 1

    def _rows_a_batch(self, batch_size: int) -> int:
        return max(1, round(batch_size * len(self._images) / self.captions))

    def steps(self, batch_size: int) -> int:
        return -(-len(self._images) // self._rows_a_batch(batch_size))

    def in_order(self, batch_size: int) -> Iterator[Batch]:
        return map(self.batch, self._lengths.argsort().split(self._rows_a_batch(batch_size)))

    def shuffled(self, batch_size: int) -> Iterator[Batch]:
        size = self._rows_a_batch(batch_size)
        order = torch.randperm(len(self._images))
        if self._by_image:
            order = torch.randperm(int(self._images[-1]) + 1)[self._images].argsort()
        elif self._evened:  # Rows of like length go together. The LSTMs skip padding instead.
            pools = order.split(size * _BATCHES_SORTED_TOGETHER)
            order = torch.cat([pool[self._lengths[pool].argsort()] for pool in pools])
        batches = order.split(size)
        return (self.batch(batches[place]) for place in torch.randperm(len(batches)).tolist())

    def batch(self, rows: Tensor) -> Batch:
        lengths, order = self._lengths[rows].sort(descending=True, stable=True)
        table = self._table[rows[order], : int(lengths[0])].long()
        return Batch(table[..., 0], table[..., 1], table[..., 2], self._images[rows[order]])
