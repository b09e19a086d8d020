"""Vectors for parts of an image, at almost no cost: SigLIP's pooling over a few patches."""

import math

from torch import Tensor
from torch.nn import functional

from cutline.models.matcher import Matcher
from cutline.models.towers import pool_patches

_REGIONS_A_SIDE = 7


def region_vectors(matcher: Matcher, patches: Tensor) -> Tensor | None:
    """Unit vectors for a grid over one image, row by row. CLIP's patches give none."""
    if matcher.family != "siglip":
        return None
    side = math.isqrt(len(patches))
    size = max(1, side // _REGIONS_A_SIDE)
    windows = patches.view(side, side, -1).unfold(0, size, size).unfold(1, size, size)
    pooled = pool_patches(
        matcher.model.vision_model.head, windows.flatten(0, 1).flatten(2).mT.contiguous()
    )
    return functional.normalize(pooled.float(), dim=-1)
