"""Opening an image as a person would see it."""

import io
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from cutline.errors import ImageError

ImageSource = str | os.PathLike[str] | bytes | Image.Image | NDArray[Any]


def open_image(source: ImageSource, size: int | None = None) -> Image.Image:
    """An upright RGB image. It may be shrunk as it is read, but to no less than `size` a side."""
    try:
        if isinstance(source, np.ndarray):
            source = Image.fromarray(source)
        if isinstance(source, Image.Image):
            return ImageOps.exif_transpose(source).convert("RGB")
        with Image.open(io.BytesIO(source) if isinstance(source, bytes) else source) as image:
            if size:
                image.draft("RGB", (size, size))
            return ImageOps.exif_transpose(image).convert("RGB")
    except OSError as error:
        raise ImageError(f"{source!s:.200}: {error}") from error
