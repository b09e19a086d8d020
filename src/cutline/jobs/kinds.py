"""Which files a job reads, told by their names, and what each kind needs."""

from functools import cache
from importlib.util import find_spec
from typing import Literal

from cutline.errors import require_extra

Kind = Literal["image", "raw", "video", "shard"]

MAX_PIXELS = 300_000_000
TOO_MANY_PIXELS = f"it has more pixels than the limit of {MAX_PIXELS // 10**6} million"

_EXTENSIONS: dict[Kind, str] = {
    "image": "jpg jpeg jpe jfif mpo png apng webp gif tif tiff bmp heic heif hif avif jp2 "
    "pbm pgm ppm pnm",
    "raw": "3fr arw cr2 cr3 crw dcr dng erf iiq kdc mef mos mrw nef nrw orf pef raf rw2 rwl "
    "sr2 srf srw",
    "video": "3gp avi flv m2ts m4v mkv mov mp4 mpeg mpg mts ogv webm wmv",
    "shard": "tar tgz",
}
_KINDS = {extension: kind for kind, listed in _EXTENSIONS.items() for extension in listed.split()}
_READERS = {"raw": "rawpy", "video": "av"}  # Each is installed by the extra of the same name.


def kind_of(name: str) -> Kind | None:
    _, dot, extension = name.lower().replace(".tar.gz", ".tgz").rpartition(".")
    return _KINDS.get(extension) if dot else None


@cache
def is_installed(kind: Kind) -> bool:
    return kind not in _READERS or find_spec(_READERS[kind]) is not None


def require_reader(kind: Kind) -> None:
    if not is_installed(kind):
        require_extra(_READERS[kind], kind)
