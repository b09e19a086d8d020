"""Vectors for parts of an image, at almost no cost: SigLIP's pooling over a few patches."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from cutline.models.matcher import Matcher
from cutline.models.towers import pool_patches

REGIONS_A_SIDE = 7


def region_vectors(matcher: Matcher, patches: Tensor) -> Tensor | None:
    """Unit vectors for a grid over one image, row by row. CLIP's patches give none."""
    if matcher.family != "siglip":
        return None
    side = math.isqrt(len(patches))
    size = -(-side // REGIONS_A_SIDE)
    starts = torch.linspace(0, side - size, REGIONS_A_SIDE).round().long()
    lines = starts[:, None] + torch.arange(size)
    cells = (lines[:, None, :, None] * side + lines[None, :, None, :]).flatten(0, 1).flatten(1)
    pooled = pool_patches(matcher.model.vision_model.head, patches[cells])
    return functional.normalize(pooled.float(), dim=-1)
