"""Where costly results are cached, and how a file is replaced without risk."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from platformdirs import user_cache_path


def cache_folder(name: str) -> Path:
    """A folder for things that can be rebuilt, under CUTLINE_CACHE or the user's cache."""
    folder = Path(os.environ.get("CUTLINE_CACHE") or user_cache_path("cutline")) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only once it is whole."""
    partial = path.with_name(f".cutline-{uuid4().hex[:12]}.part")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
