"""Pretrained image models, which turn pixels into one pooled vector and a grid of regions."""

import hashlib
import json
import math
from functools import cached_property
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoConfig, AutoModel, ImageProcessingMixin, PretrainedConfig

from cutline.errors import CutlineError
from cutline.models.hardware import choose_device
from cutline.models.library import matcher_for
from cutline.models.loading import load_pretrained
from cutline.models.matcher import Matcher
from cutline.options import Options
from cutline.training.network import mixed_precision

_MATCHERS = ("siglip", "clip")


class Encoder(nn.Module):
    """Maps prepared images to features [image, 1 + grid * grid, size], the pooled vector first."""

    image_size: int

    def __init__(self, grid: int, device: torch.device) -> None:
        super().__init__()
        self.grid, self.device = grid, device

    def prepare(self, image: Image.Image) -> Tensor:
        """An RGB image as bytes of shape (3, size, size). Thread-safe."""
        raise NotImplementedError

    def see(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Pooled vectors, and patches as (image, patch, feature), row by row."""
        raise NotImplementedError

    def forward(self, pixels: Tensor) -> Tensor:
        return stack_features(*self.see(pixels), self.grid)

    def weights(self) -> list[Tensor]:
        return list(self.parameters())

    @cached_property
    def fingerprint(self) -> str:
        """Changes with the weights, and so with any fine-tuning, but not with the model's name."""
        digest = hashlib.sha256()
        for weights in self.weights():
            sample = weights.detach().flatten()[:: max(1, weights.numel() // 4096)]
            digest.update(sample.float().cpu().numpy().tobytes())
        return digest.hexdigest()[:16]


def stack_features(pooled: Tensor, patches: Tensor, grid: int) -> Tensor:
    pooled = pooled.float()[:, None]
    if not grid:
        return pooled
    side = math.isqrt(patches.shape[1])  # Class and register tokens come before the square.
    maps = patches[:, -side * side :].float().unflatten(1, (side, side)).permute(0, 3, 1, 2)
    regions = functional.adaptive_avg_pool2d(maps, grid).flatten(2).transpose(1, 2)
    # CLIP's pooled vector is narrower than its patches.
    size = max(pooled.shape[2], regions.shape[2])
    return torch.cat([functional.pad(x, (0, size - x.shape[2])) for x in (pooled, regions)], 1)


class MatcherEncoder(Encoder):
    """Frozen SigLIP or CLIP, whose pooled vectors share a space with sentences."""

    def __init__(self, matcher: Matcher, grid: int) -> None:
        super().__init__(grid, matcher.device)
        self.matcher, self.image_size = matcher, matcher.image_size

    def prepare(self, image: Image.Image) -> Tensor:
        return self.matcher.prepare(image)

    def see(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        return self.matcher.image_features(pixels)

    def weights(self) -> list[Tensor]:
        return list(self.matcher.model.parameters())


class PretrainedEncoder(Encoder):
    """Any image model of transformers. It keeps float32 weights, so it can be fine-tuned."""

    def __init__(self, name: str, grid: int, device: torch.device, exact: bool) -> None:
        super().__init__(grid, device)
        model, report = load_pretrained(
            AutoModel, name, dtype=torch.float32, output_loading_info=True
        )
        # A classifier's checkpoint lacks the pooling layer, which would be filled at random.
        self.has_pooler = not report["missing_keys"]
        self.model: Any = getattr(model, "vision_model", model)
        if not self.has_pooler:
            self.model.pooler = None
        if self.model.main_input_name != "pixel_values" and self.model is model:
            raise CutlineError(f"--encoder {name} is not an image model")
        if missing := [key for key in report["missing_keys"] if "pooler" not in key]:
            raise CutlineError(f"--encoder {name} is incomplete: it has no weights {min(missing)}")
        self.preparation = load_pretrained(_Preparation, name)
        self.image_size, self.exact = self.preparation["side"], exact
        self.to(device).eval()

    def prepare(self, image: Image.Image) -> Tensor:
        # Squashed, not cropped: a caption is about the whole picture.
        image = image.resize((self.image_size,) * 2, Image.Resampling.BICUBIC)
        return torch.from_numpy(np.array(image)).permute(2, 0, 1)

    def see(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        mean, spread = torch.tensor(self.preparation["scaling"], device=self.device)[
            ..., None, None
        ]
        scaled = (pixels.to(self.device) / 255 - mean) / spread
        with mixed_precision(self.device, self.exact):
            output = self.model(pixel_values=scaled.contiguous(memory_format=torch.channels_last))
        patches = output.last_hidden_state
        if patches.ndim == 4:
            patches = patches.flatten(2).transpose(1, 2)
        pooled = output.get("pooler_output") if self.has_pooler else None
        return patches.mean(1) if pooled is None else pooled.flatten(1), patches

    @cached_property
    def fingerprint(self) -> str:
        described = super().fingerprint + json.dumps(self.preparation)
        return hashlib.sha256(described.encode()).hexdigest()[:16]


class _Preparation:
    """A model's input size and scaling. Its processor class would need torchvision."""

    @staticmethod
    def from_pretrained(name: str, **settings: Any) -> dict[str, Any]:
        found = ImageProcessingMixin.get_image_processor_dict(name, **settings)[0]
        size = found.get("crop_size") or found.get("size") or 224
        return {
            "side": min(filter(None, size.values())) if isinstance(size, dict) else size,
            "scaling": [found.get(key) or [0.5] * 3 for key in ("image_mean", "image_std")],
        }


def load_encoder(
    name: str, grid: int, device: str = "auto", *, trainable: bool = False, exact: bool = False
) -> Encoder:
    if name.startswith("timm/"):
        raise CutlineError(
            f"--encoder {name}: timm's format is not read; name the model's transformers "
            "version, such as microsoft/resnet-50"
        )
    config: PretrainedConfig = load_pretrained(AutoConfig, name)
    if config.model_type in _MATCHERS and not trainable:
        return MatcherEncoder(matcher_for(Options(matcher=name, device=device, exact=exact)), grid)
    return PretrainedEncoder(name, grid, choose_device(device), exact).requires_grad_(trainable)
