"""The three LSTMs: text only, conditioned on the image at every step, and with attention."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from cutline.models.towers import linear
from cutline.search.decoding import NextWords, Prediction, Prefixes
from cutline.training.batches import Batch
from cutline.training.network import Network, Shape
from cutline.training.vocabulary import PAD, START


class State(NamedTuple):
    hidden: Tensor
    cell: Tensor


class Lstm(Network):
    """An LSTM over [word; image] is one over the word, with the image's share added to its gates.

    So that share is computed once for a caption, and each word's share once for a whole batch.
    """

    def __init__(self, shape: Shape, dropout: float = 0.0, noise: float = 0.0) -> None:
        super().__init__(shape, dropout, noise)
        width, gates = shape.width, 4 * shape.width
        self.embedding = nn.Embedding(shape.words, width)
        self.from_word = nn.Linear(width, gates)
        self.from_image = None
        if shape.arch != "lstm":
            self.from_image = nn.Linear(shape.feature_size, gates, bias=False)
        self.attention = _Attention(shape) if shape.regions else None
        self.from_state = nn.Linear(width * (2 if shape.regions else 1), gates, bias=False)
        self.head = nn.Linear(self.from_state.in_features, shape.words)

    def _start(self, features: Tensor) -> tuple[Tensor, Tensor | None, State]:
        """The image's share of the gates, its regions, and the first state."""
        features = self.scaled(features)
        blank = features.new_zeros(len(features), self.shape.width)
        share = self.from_image(features[:, 0]) if self.from_image else blank[:, :1]
        regions = self.attention.read(features[:, 1:]) if self.attention else None
        return share, regions, State(blank, blank)

    def _look(self, hidden: Tensor, regions: Tensor | None) -> tuple[Tensor, Tensor | None]:
        """The hidden state joined to what it attends to, and the weights of the regions."""
        if self.attention is None:
            return hidden, None
        context, weights = self.attention(hidden, regions)
        return torch.cat([hidden, context], 1), weights

    def forward(self, features: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        real = (batch.targets != PAD).T  # Step by step, as in a packed sequence.
        sizes = real.sum(1).tolist()
        share, regions, state = self._start(features)
        words, places = batch.inputs.T[real].unique(return_inverse=True)
        given = functional.embedding(places, self.from_word(self.dropped(self.embedding(words))))
        given = given + functional.embedding(real.nonzero()[:, 1], share).to(given.dtype)

        fed: list[Tensor] = []
        given = _SharedWeights.apply(given, self.from_state.weight, fed)  # type: ignore[no-untyped-call]
        recurrent = self.from_state.weight.detach().to(given.dtype).T
        output, cell = given.new_zeros(sizes[0], len(recurrent)), state.cell
        outputs: list[Tensor] = []
        for gates, rows in zip(given.split(sizes), sizes, strict=True):
            if rows < len(cell):  # Some captions have ended.
                output, cell = output[:rows], cell[:rows]
                regions = None if regions is None else regions[:rows]
            fed.append(output.detach())
            hidden, cell = _advance(
                torch.addmm(gates, output, recurrent) if outputs else gates, cell
            )
            output = self._look(hidden, regions)[0].to(given.dtype)
            outputs.append(output)
        return self.head(self.dropped(torch.cat(outputs))), batch.targets.T[real]

    def next_words(self, features: Tensor) -> NextWords:
        share, regions, state = self._start(features)
        output = share.new_zeros(len(features), self.from_state.in_features)

        def step(prefixes: Prefixes) -> Prediction:
            nonlocal state, output
            tokens, images, parents = prefixes
            words, places = functional.pad(tokens, (1, 0), value=START)[:, -1].unique(
                return_inverse=True
            )
            gates = linear(self.from_word, self.embedding(words))[places].add_(share[images])
            if tokens.shape[1]:  # Rows that extend one parent share its product.
                sources, places = parents.unique(return_inverse=True)
                gates += linear(self.from_state, output[sources])[places]
            state = _advance(gates, state.cell[parents])
            output, weights = self._look(state.hidden, None if regions is None else regions[images])
            return Prediction(linear(self.head, output), weights)

        return step


def _advance(gates: Tensor, cell: Tensor) -> State:
    """One step, with the gates in the order input, forget, output, candidate."""
    switches, candidate = gates.float().split(3 * cell.shape[1], 1)
    let_in, keep, let_out = switches.sigmoid().chunk(3, 1)
    cell = torch.addcmul(keep * cell, let_in, candidate.tanh())
    return State(let_out * cell.tanh(), cell)


class _SharedWeights(torch.autograd.Function):
    """Passes the gates through, and gives the recurrent weights their gradient in one product.

    Autograd would build and add a full-size gradient at each step, which costs more than the steps.
    `fed` is filled afterwards with what those weights multiplied.
    """

    @staticmethod
    def forward(ctx: Any, gates: Tensor, weights: Tensor, fed: list[Tensor]) -> Tensor:
        ctx.fed = fed
        return gates.view_as(gates)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        return gradient, gradient.T @ torch.cat(ctx.fed), None


class _Attention(nn.Module):
    """Soft attention over the regions, scored by a scaled dot product."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.from_region = nn.Linear(shape.feature_size, shape.width)
        self.places = nn.Parameter(torch.zeros(shape.regions, shape.width))
        self.keys_and_values = nn.Linear(shape.width, 2 * shape.width)

    def read(self, regions: Tensor) -> Tensor:
        placed = functional.layer_norm(
            self.from_region(regions) + self.places, self.places.shape[1:]
        )
        read: Tensor = self.keys_and_values(functional.gelu(placed))
        return read.float()

    def forward(self, hidden: Tensor, regions: Tensor) -> tuple[Tensor, Tensor]:
        keys, values = regions.chunk(2, -1)
        weights = ((keys * hidden[:, None]).sum(-1) * hidden.shape[1] ** -0.25).softmax(-1)
        return (weights[..., None] * values).sum(1), weights
