"""The conditioned LSTM written the plain way, as the peer of `training_epoch` and `beam`."""

from pathlib import Path

import torch
from torch import Tensor, nn

from cutline.training.data import Captioned
from cutline.training.encoders import Encoder
from cutline.training.features import content_keys, image_features
from cutline.training.network import Network


class PlainLstm(nn.Module):
    """torch's LSTM over each word joined to the image, starting from a network's weights."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        shape, weights = network.shape, network.state_dict()
        self.embedding = nn.Embedding(shape.words, shape.width)
        self.lstm = nn.LSTM(shape.width + shape.feature_size, shape.width, batch_first=True)
        self.head = nn.Linear(shape.width, shape.words)
        self.mean, self.spread = weights["mean"], weights["spread"]
        joined = torch.cat([weights["from_word.weight"], weights["from_image.weight"]], 1)
        self.load_state_dict(
            {
                **{
                    name: weights[name] for name in ("embedding.weight", "head.weight", "head.bias")
                },
                "lstm.weight_ih_l0": _in_torch_order(joined),
                "lstm.weight_hh_l0": _in_torch_order(weights["from_state.weight"]),
                "lstm.bias_ih_l0": _in_torch_order(weights["from_word.bias"]),
                "lstm.bias_hh_l0": torch.zeros(4 * shape.width),
            }
        )

    def forward(
        self, features: Tensor, tokens: Tensor, state: tuple[Tensor, Tensor] | None = None
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        images = ((features.float() - self.mean) / self.spread).expand(-1, tokens.shape[1], -1)
        hidden, state = self.lstm(torch.cat([self.embedding(tokens), images], 2), state)
        return self.head(hidden), state


def _in_torch_order(gates: Tensor) -> Tensor:
    let_in, keep, let_out, candidate = gates.chunk(4)
    return torch.cat([let_in, keep, candidate, let_out])


def pooled_features(encoder: Encoder, images: Captioned | list[Path]) -> Tensor:
    return image_features(encoder, content_keys(list(images), print), print, regions=False)[1]
