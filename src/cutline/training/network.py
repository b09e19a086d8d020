"""What every caption network has: its shape, a scaling of the features, and two ways to run."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from cutline.models.hardware import choose_dtype
from cutline.search.decoding import NextWords
from cutline.training.batches import Batch


@dataclass(frozen=True)
class Shape:
    arch: str
    words: int
    feature_size: int
    regions: int
    width: int
    layers: int
    max_length: int


class Network(nn.Module):
    """Features are [image, 1 + regions, size], the pooled vector first."""

    captions_a_row = 1
    mean: Tensor
    spread: Tensor

    def __init__(self, shape: Shape, dropout: float = 0.0, noise: float = 0.0) -> None:
        super().__init__()
        self.shape, self.dropout, self.noise = shape, dropout, noise
        self.register_buffer("mean", torch.zeros(1 + shape.regions, shape.feature_size))
        self.register_buffer("spread", torch.ones(1 + shape.regions, shape.feature_size))

    def forward(self, features: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """Logits and targets for the batch's tokens, padding left out. A row has its features."""
        raise NotImplementedError

    def next_words(self, features: Tensor) -> NextWords:
        """The function that `decode` calls, with a fresh cache."""
        raise NotImplementedError

    def calibrate(self, features: Tensor) -> None:
        """Scale by the training images' statistics, so that one recipe suits every encoder."""
        sample = features.float()
        spread = sample.std(0, correction=0)
        self.mean.copy_(sample.mean(0))
        self.spread.copy_(spread.maximum(spread.mean(1, keepdim=True) / 2).clamp_min(1e-4))

    def scaled(self, features: Tensor) -> Tensor:
        features = (features.float() - self.mean) / self.spread
        if self.training and self.noise:
            features = features.add(torch.randn_like(features), alpha=self.noise)
        return features

    def dropped(self, values: Tensor) -> Tensor:
        return functional.dropout(values, self.dropout, self.training)


def mixed_precision(device: torch.device, exact: bool) -> torch.autocast:
    """Products in bfloat16 where that is fast. Float16's gradients would underflow."""
    if device.type == "cuda":
        fast = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        fast = choose_dtype(device) == torch.bfloat16
    return torch.autocast(device.type, torch.bfloat16, enabled=fast and not exact)
