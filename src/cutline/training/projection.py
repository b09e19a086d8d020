"""The bridge from image vectors to sentence vectors, for a model that learned from text."""

import torch
from torch import Tensor
from torch.nn import functional

TEMPERATURE = 0.01
_IMAGES_A_PASS = 256


def project(features: Tensor, memory: Tensor, size: int) -> Tensor:
    """Each image's vector as a blend of the sentence vectors nearest to it (Li et al. 2023).

    It is filled out to `size` with ones, which are a student's mark.
    """
    vectors = features[:, 0, : memory.shape[1]].to(memory) / TEMPERATURE
    blends = [(part @ memory.T).softmax(-1) @ memory for part in vectors.split(_IMAGES_A_PASS)]
    units = functional.normalize(torch.cat(blends), dim=-1)[:, None]
    return functional.pad(units, (0, size - memory.shape[1]), value=1.0)
