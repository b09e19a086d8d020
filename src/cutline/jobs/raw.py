"""Camera RAW files, through LibRaw."""

import io
from typing import Any, BinaryIO

import rawpy
from PIL import Image

from cutline.errors import ImageError
from cutline.jobs.kinds import MAX_PIXELS, TOO_MANY_PIXELS

_TURNS = {
    3: Image.Transpose.ROTATE_180,
    5: Image.Transpose.ROTATE_90,
    6: Image.Transpose.ROTATE_270,
}
_LARGEST_FILE = 2**30


def develop(file: BinaryIO, size: int | None) -> Image.Image | None:
    """The upright picture, or None if the file is not a RAW."""
    if file.seek(0, io.SEEK_END) > _LARGEST_FILE:
        return None
    file.seek(0)
    try:
        raw = rawpy.imread(file)
    except rawpy.LibRawError:
        return None
    with raw:
        if raw.sizes.raw_width * raw.sizes.raw_height > MAX_PIXELS:
            raise ImageError(TOO_MANY_PIXELS)
        if size and (preview := _preview(raw, size)):
            return preview
        half = size is not None and min(raw.sizes.width, raw.sizes.height) >= 2 * size
        return Image.fromarray(raw.postprocess(use_camera_wb=True, half_size=half))


def _preview(raw: Any, size: int) -> Image.Image | None:
    """The camera's own JPEG, which is what viewers show and is far quicker than developing."""
    try:
        thumbnail = raw.extract_thumb()
        if thumbnail.format != rawpy.ThumbFormat.JPEG:
            return None
        image = Image.open(io.BytesIO(thumbnail.data), formats=["JPEG"])
        image.draft(None, (size, size))
        preview = image.convert("RGB")
    except (rawpy.LibRawError, OSError):
        return None
    if min(preview.size) < size:
        return None
    preview.info = {}  # Only some cameras repeat the orientation in the preview.
    return preview.transpose(_TURNS[raw.sizes.flip]) if raw.sizes.flip in _TURNS else preview
