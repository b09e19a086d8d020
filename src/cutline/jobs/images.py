"""Opening an image as a person would see it."""

import io
import os
import threading
import warnings
from contextlib import nullcontext
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from cutline.errors import ImageError
from cutline.jobs.colours import from_array, in_srgb, in_whole_bytes
from cutline.jobs.kinds import MAX_PIXELS, TOO_MANY_PIXELS, is_installed, kind_of, require_reader
from cutline.jobs.wording import cause_of

ImageSource = str | os.PathLike[str] | bytes | Image.Image | NDArray[Any]

# Pillow's other readers are left out: some run outside programs, and some take any bytes.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP", "AVIF", "HEIF", "JPEG2000", "PPM")
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_HUGE = 50_000_000
_one_huge_image_at_a_time = threading.Lock()

pillow_heif.register_heif_opener()
if Image.MAX_IMAGE_PIXELS is not None:  # Pillow refuses at twice this, and warns before that.
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS // 2)
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")  # Odd EXIF, mostly.


def open_image(source: ImageSource, size: int | None = None) -> Image.Image:
    """An upright RGB image. It may be shrunk as it is read, but to no less than `size` a side."""
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else None
    try:
        if name is not None:
            with Path(name).open("rb") as file:
                return _read(file, size, named_raw=kind_of(name) == "raw")
        if isinstance(source, bytes | bytearray | memoryview):
            return _read(io.BytesIO(source), size, named_raw=False)
        if isinstance(source, Image.Image):
            return _as_seen(source, size)
        if hasattr(source, "__array__"):
            return _as_seen(from_array(np.asarray(source)), size)
        raise ImageError(
            f"an image is a path, bytes, a Pillow image or an array, not {type(source).__name__}"
        )
    except Exception as error:  # On a damaged file, decoders raise errors of every type.
        raise ImageError(_cause(error), name) from error


def holds_an_image(path: str) -> bool:
    """Whether a file starts as an image does, whatever its name."""
    try:
        Image.open(path, formats=_FORMATS).close()
    except Exception as error:
        return isinstance(error, Image.DecompressionBombError)
    return True


def _cause(error: Exception) -> str:
    if isinstance(error, Image.DecompressionBombError):
        return TOO_MANY_PIXELS
    if isinstance(error, UnidentifiedImageError):
        return "not an image in a format that Cutline reads, or its header is damaged"
    return cause_of(error)


def _read(file: BinaryIO, size: int | None, *, named_raw: bool) -> Image.Image:
    if not file.seekable():
        file = io.BytesIO(file.read())
    if not file.read(1):
        raise ImageError("the file is empty")
    try:
        image = Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        if developed := _develop(file, size, named_raw):
            return developed
        raise
    # Most RAW files are TIFFs, in which Pillow would find only a thumbnail or the bare mosaic.
    may_be_raw = image.format == "TIFF" and (named_raw or ExifTags.Base.Make in image.getexif())
    if may_be_raw and (developed := _develop(file, size, named_raw)):
        return developed
    if image.format == "PNG":
        image.verify()  # Decoding alone ignores the checksums.
        image = Image.open(file, formats=["PNG"])
    _check_size(image)
    if size:
        image.draft(None, (size, size))
    with _one_huge_image_at_a_time if image.width * image.height > _HUGE else nullcontext():
        return _as_seen(image, size)


def _develop(file: BinaryIO, size: int | None, named_raw: bool) -> Image.Image | None:
    if named_raw:
        require_reader("raw")
    if not is_installed("raw"):
        return None
    from cutline.jobs.raw import develop

    image = develop(file, size)
    return image and _as_seen(image, size)


def _check_size(image: Image.Image) -> None:
    if image.width * image.height > MAX_PIXELS:
        raise ImageError(TOO_MANY_PIXELS)
    if 0 in image.size:
        raise ImageError("the image has no pixels")


def _as_seen(original: Image.Image, size: int | None) -> Image.Image:
    """Never changes `original`, which may be the caller's."""
    _check_size(original)
    original.load()
    turn = _turn(original)
    image = in_whole_bytes(original)
    if size and (factor := min(image.size) // size) > 1:
        image = image.reduce(factor)
    image = in_srgb(image, original.info.get("icc_profile"))
    if turn is not None:
        image = image.transpose(turn)
    image.info = {}  # Or a second reading would turn it again.
    return image


def _turn(image: Image.Image) -> Image.Transpose | None:
    try:
        return _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Viewers show a photo whose EXIF is broken, as it is stored.
        return None
