"""The bridge from image vectors to sentence vectors, for a model that has seen only text."""

from torch import Tensor
from torch.nn import functional

TEMPERATURE = 0.01


def project(features: Tensor, memory: Tensor) -> Tensor:
    """Each image's vector as a blend of the sentence vectors nearest to it (Li et al. 2023)."""
    weights = (features[:, 0, : memory.shape[1]].float() @ memory.T / TEMPERATURE).softmax(-1)
    return functional.normalize(weights @ memory, dim=-1)[:, None]
