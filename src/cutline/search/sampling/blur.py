"""OpenCV's Gaussian blur, which the emotion paper uses. Pillow's is another filter."""

import numpy as np
from PIL import Image


def gaussian_blur(image: Image.Image, width: int, sigma: float) -> Image.Image:
    """Borders are reflected about their last pixel."""
    reach = width // 2
    kernel = np.exp(-(np.arange(-reach, reach + 1, dtype=np.float32) ** 2) / (2 * sigma**2))
    pixels = np.asarray(image, dtype=np.float32)
    for _ in ("down", "across"):
        padded = np.pad(pixels, ((reach, reach), (0, 0), (0, 0)), mode="reflect")
        blurred = np.zeros_like(pixels)
        for shift, weight in enumerate(kernel / kernel.sum()):
            blurred += weight * padded[shift : shift + len(pixels)]
        pixels = blurred.swapaxes(0, 1)
    return Image.fromarray(pixels.round().astype(np.uint8))
