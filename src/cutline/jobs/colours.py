"""Bringing any depth, colour space or transparency to 8-bit sRGB."""

import io
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

from cutline.errors import ImageError

_BACKGROUNDS = (255, 0, 128)
_CLOSE_IN_BRIGHTNESS = 32
_SHARE_THAT_MAY_BLEND_IN = 0.2


def from_array(array: NDArray[Any]) -> Image.Image:
    """Rows, columns and 1 to 4 channels (or the channels first), of any numeric type."""
    if array.ndim == 3 and array.shape[2] > 4 >= array.shape[0]:
        array = array.transpose(1, 2, 0)
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    is_picture = array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)
    if not is_picture or not array.size or array.dtype.kind not in "biuf":
        raise ImageError(
            f"an array of {array.dtype} with the shape {array.shape} is not an image: "
            "give numbers as (height, width) or (height, width, channels)"
        )
    return Image.fromarray(_scaled_to_bytes(array))


def _scaled_to_bytes(array: NDArray[Any]) -> NDArray[np.uint8]:
    if array.dtype == np.uint8:
        return array
    if array.dtype.kind == "u" and array.itemsize == 2:
        return np.asarray(array >> 8, np.uint8)
    values = np.nan_to_num(array.astype(np.float32), posinf=0, neginf=0)
    low, high = float(values.min()), float(values.max())
    # These types have no fixed white, so take the usual one that fits. Resampling overshoots a bit.
    whites = (255, 65535) if array.dtype.kind in "iu" else (1, 255, 65535)
    white = next((white for white in whites if high <= white * 1.25), None)
    if white is not None and low >= -white / 4:
        low, high = 0, white
    scaled: NDArray[np.float32] = (values - low) * (255 / (high - low or 1))
    return scaled.round().clip(0, 255).astype(np.uint8)


def in_whole_bytes(image: Image.Image) -> Image.Image:
    """The image in a mode that can be averaged: L, LA, RGB, RGBA or CMYK."""
    if image.mode.startswith(("I", "F")):
        values = np.asarray(image)
        grey = Image.fromarray(_scaled_to_bytes(values))
        if "transparency" not in image.info:
            return grey
        opaque = Image.fromarray(values != image.info["transparency"])
        return Image.merge("LA", (grey, opaque.convert("L")))
    if image.mode in ("LA", "RGBA", "CMYK"):
        return image
    if image.has_transparency_data:
        return image.convert("LA" if image.mode == "La" else "RGBA")
    if image.mode in ("L", "RGB"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """A new RGB image, in the colours that a viewer that honours the ICC profile shows."""
    alpha = image.getchannel("A") if image.mode in ("LA", "RGBA") else None
    opaque = image if image.mode == "CMYK" else image.convert("RGB")
    transform = _to_srgb(profile, opaque.mode) if isinstance(profile, bytes) else None
    if transform is not None:
        opaque = transform.apply(opaque)
    elif opaque.mode == "CMYK":
        opaque = opaque.convert("RGB")
    if alpha is None or alpha.getextrema() == (255, 255):
        return opaque
    backdrop = Image.new("RGB", image.size, (_background(opaque, alpha),) * 3)
    return Image.composite(opaque, backdrop, alpha)


@lru_cache(maxsize=16)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where the profile is sRGB already, is broken, or is for another mode."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if "srgb" in (source.profile.profile_description or "").lower():
            return None
        shared = ImageCms.Flags.NOCACHE  # Lets threads share the transform.
        return ImageCms.buildTransform(
            source, ImageCms.createProfile("sRGB"), mode, "RGB", flags=shared
        )
    except (OSError, ImageCms.PyCMSError):
        return None


def _background(opaque: Image.Image, alpha: Image.Image) -> int:
    """White, unless much of the subject would vanish on it; then black, or else grey."""
    brightness = np.asarray(opaque.convert("L")).ravel()
    weights = np.bincount(brightness, np.asarray(alpha).ravel(), minlength=256)
    hidden = {
        level: weights[abs(np.arange(256) - level) < _CLOSE_IN_BRIGHTNESS].sum()
        for level in _BACKGROUNDS
    }
    bearable = max(_SHARE_THAT_MAY_BLEND_IN * weights.sum(), min(hidden.values()))
    return next(level for level in _BACKGROUNDS if hidden[level] <= bearable)
