"""DETR: boxes around the everyday objects in an image."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from PIL import Image

from cutline.models.hardware import choose_device, choose_dtype
from cutline.models.loading import load_frozen
from cutline.options.general import DEFAULT_DETECTOR

_PIXELS = 320 * 320  # Far below its usual 800 a side: it misses small things, but is quick.
_MEAN_AND_SPREAD = ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
_LEAST_CHANCE = 0.2
_WIDEST = 4  # A longer panorama is squeezed.
# Labels that the model has but was given no examples of.
_UNTAUGHT = {"N/A", "street sign", "hat", "shoe", "eye glasses", "plate", "mirror", "window"}
_UNTAUGHT |= {"desk", "door", "blender", "hair brush"}


class Detection(NamedTuple):
    label: str
    chance: float
    left: float  # The edges, from 0 to 1.
    top: float
    right: float
    bottom: float


class Detector:
    def __init__(self, name: str = DEFAULT_DETECTOR, device: str = "auto", exact: bool = False):
        self.device = choose_device(device)
        self.dtype = choose_dtype(self.device, exact)
        self.model: Any = load_frozen(
            transformers.DetrForObjectDetection,  # Named here, its code is imported only now.
            name,
            self.device,
            self.dtype,
            backbone_config=transformers.ResNetConfig(),
            key_mapping=_backbone_names(),
        ).to(memory_format=torch.channels_last)
        self.labels = set(self.model.config.id2label.values()) - _UNTAUGHT

    def detect(self, images: Sequence[Image.Image]) -> list[list[Detection]]:
        """One at a time, since padding images to one shape would change what is found."""
        return list(map(self._detect, images))

    @torch.no_grad()
    def _detect(self, image: Image.Image) -> list[Detection]:
        shape = min(_WIDEST, max(1 / _WIDEST, image.width / image.height))
        size = (round(math.sqrt(_PIXELS * shape)), round(math.sqrt(_PIXELS / shape)))
        pixels = torch.from_numpy(np.array(image.resize(size, Image.Resampling.BILINEAR)))
        mean, spread = torch.tensor(_MEAN_AND_SPREAD)
        scaled = ((pixels / 255 - mean) / spread).permute(2, 0, 1)[None]
        found = self.model(scaled.to(self.device, self.dtype))
        chances, kinds = found.logits[0].float().softmax(-1)[:, :-1].max(-1)  # The last is "none".
        centres, sizes = found.pred_boxes[0].float().chunk(2, -1)
        boxes = torch.cat([centres - sizes / 2, centres + sizes / 2], -1).clamp(0, 1)
        return [
            Detection(self.model.config.id2label[kind], chance, *box)
            for kind, chance, box in zip(
                kinds.tolist(), chances.tolist(), boxes.tolist(), strict=True
            )
            if chance > _LEAST_CHANCE
        ]


def _backbone_names() -> dict[str, str]:
    """The weights are named for timm's ResNet. transformers has the same one, and needs no timm."""
    names = {
        r"model\.conv1\.": "model.embedder.embedder.convolution.",
        r"model\.bn1\.": "model.embedder.embedder.normalization.",
    }
    parts = {r"downsample\.0": "shortcut.convolution", r"downsample\.1": "shortcut.normalization"}
    for at in range(3):
        parts |= {
            f"conv{at + 1}": f"layer.{at}.convolution",
            f"bn{at + 1}": f"layer.{at}.normalization",
        }
    for stage in range(4):
        for old, new in parts.items():
            block = rf"model\.layer{stage + 1}\.(\d+)\.{old}\."
            names[block] = rf"model.encoder.stages.{stage}.layers.\1.{new}."
    return names
