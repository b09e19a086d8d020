"""A small transformer that reads the pooled vector at every word and attends to the regions."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from cutline.search.decoding import NextWords, Prediction, Prefixes
from cutline.training.batches import Batch
from cutline.training.network import Network, Shape
from cutline.training.vocabulary import PAD, START

HEADS = 4


class Transformer(Network):
    captions_a_row = 5

    def __init__(self, shape: Shape, dropout: float = 0.0, noise: float = 0.0) -> None:
        super().__init__(shape, dropout, noise)
        width = shape.width
        self.embedding = nn.Embedding(shape.words, width)  # Also the output layer.
        self.positions = nn.Embedding(shape.max_length, width)
        nn.init.normal_(self.embedding.weight, std=width**-0.5)
        self.word_bias = nn.Parameter(torch.zeros(shape.words))
        self.from_image = nn.Linear(shape.feature_size, width * shape.layers)
        if shape.regions:
            self.from_region = nn.Linear(shape.feature_size, width)
            self.places = nn.Parameter(0.1 * torch.randn(shape.regions, width))
        self.blocks = nn.ModuleList(_Block(shape, dropout) for _ in range(shape.layers))
        self.norm = nn.LayerNorm(width)

    def _read(self, features: Tensor) -> list[tuple[Tensor, Tensor | None]]:
        """For each layer, the image's vector and the keys and values of its regions."""
        features = self.scaled(features)
        # Unnormalised, a sum over so many features would soon drown the words that it is added to.
        vectors = self.from_image(features[:, :1])
        vectors = functional.layer_norm(vectors, vectors.shape[-1:]).chunk(self.shape.layers, -1)
        if not self.shape.regions:
            return [(vector, None) for vector in vectors]
        regions = self.from_region(features[:, 1:]) + self.places
        regions = self.dropped(functional.layer_norm(regions, (self.shape.width,)))
        return [
            (vector, _heads(block.get_submodule("regions")(regions), 2))
            for vector, block in zip(vectors, self.blocks, strict=True)
        ]

    def _embed(self, tokens: Tensor, positions: Tensor) -> Tensor:
        words = self.embedding(tokens) * math.sqrt(self.shape.width)
        return self.dropped(words + self.positions(positions))

    def _logits(self, hidden: Tensor) -> Tensor:
        return functional.linear(self.norm(hidden), self.embedding.weight, self.word_bias)

    def forward(self, features: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        places = torch.arange(batch.inputs.shape[1], device=features.device)
        back = places[:, None] - places
        # A word sees back to the start of its own caption, and none of the others in its row.
        visible = (back >= 0) & (back <= batch.positions[:, None, :, None])
        mask = torch.where(visible, 0.0, -math.inf)
        hidden = self._embed(batch.inputs, batch.positions)
        for block, (vector, regions) in zip(self.blocks, self._read(features), strict=True):
            hidden = block(hidden + vector, regions, mask, None)[0]
        real = (batch.targets != PAD).flatten().nonzero()[:, 0]
        return self._logits(hidden.flatten(0, 1).index_select(0, real)), batch.targets.flatten()[
            real
        ]

    def next_words(self, features: Tensor) -> NextWords:
        read = self._read(features)
        pasts: list[Tensor | None] = [None] * len(read)

        def step(prefixes: Prefixes) -> Prediction:
            tokens, images, parents = prefixes
            last = functional.pad(tokens, (1, 0), value=START)[:, -1:]
            hidden = self._embed(last, last.new_tensor(tokens.shape[1]))
            for layer, (vector, regions) in enumerate(read):
                past = pasts[layer]
                hidden, pasts[layer], weights = self.blocks[layer](
                    hidden + vector[images],
                    None if regions is None else regions[:, images],
                    None,
                    None if past is None else past[:, parents],
                )
            looked = None if weights is None else weights[:, :, 0].mean(1)
            return Prediction(self._logits(hidden[:, 0]), looked)

        return step


class _Block(nn.Module):
    def __init__(self, shape: Shape, dropout: float) -> None:
        super().__init__()
        width = shape.width
        self.words = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.from_words = nn.Linear(width, width)
        if shape.regions:
            self.query = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width))
            self.regions = nn.Linear(width, 2 * width)
            self.from_regions = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.ReLU(), nn.Linear(4 * width, width)
        )
        self.drop = nn.Dropout(dropout)

    def forward(
        self, hidden: Tensor, regions: Tensor | None, mask: Tensor | None, past: Tensor | None
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        """The new hidden states, the words' keys and values so far, and the regions' weights."""
        queries, memory = _heads(self.words(hidden), 3).split([1, 2])
        if past is not None:
            memory = torch.cat([past, memory], 3)
        hidden = hidden + self.drop(self.from_words(_attend(queries, memory, mask)[0]))
        weights = None
        if regions is not None:
            mixed, weights = _attend(_heads(self.query(hidden), 1), regions, None)
            hidden = hidden + self.drop(self.from_regions(mixed))
        return hidden + self.drop(self.feed_forward(hidden)), memory, weights


def _heads(projected: Tensor, parts: int) -> Tensor:
    """[row, place, parts * width] as [part, row, head, place, width / heads]."""
    return projected.view(*projected.shape[:2], parts, HEADS, -1).permute(2, 0, 3, 1, 4)


def _attend(queries: Tensor, memory: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor]:
    keys, values = memory.unbind()
    scores = queries.squeeze(0) @ keys.mT * keys.shape[-1] ** -0.5
    weights = (scores if mask is None else scores + mask).softmax(-1)
    return (weights @ values).transpose(1, 2).flatten(2), weights
