"""The options behind a caption, as a short text that can be compared and shown."""

import hashlib
import json
from pathlib import Path
from typing import Any

from cutline.options import Options
from cutline.options.fields import changed_fields
from cutline.options.general import FILE_OPTIONS

_WITHOUT_EFFECT = ("device", "traced")
_LONGEST_VALUE = 60
_SAMPLED_BYTES = 2**24


def recipe_of(options: Options) -> str:
    """The flags that differ from the defaults. A file counts by what it holds, not by its name."""
    changed = sorted(changed_fields(options, Options), key=lambda declared: declared.name)
    return " ".join(
        declared.flag + _value(declared.name, getattr(options, declared.name))
        for declared in changed
        if declared.name not in _WITHOUT_EFFECT
    )


def _value(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return "" if value else " off"
    if name in FILE_OPTIONS and Path(value).exists():
        return f" #{_contents_digest(Path(value))}"
    text = ",".join(sorted(map(str, value))) if isinstance(value, tuple) else str(value)
    if len(text) > _LONGEST_VALUE:
        return f" #{digest_of(text)}"
    return f" {json.dumps(text) if ' ' in text else text}"


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def _contents_digest(path: Path) -> str:
    """Weights differ throughout once they differ at all, so the ends of a large file will do."""
    digest = hashlib.sha256()
    files = sorted([*path.glob("*.safetensors"), *path.glob("*.bin")]) if path.is_dir() else [path]
    for each in filter(Path.is_file, files):
        with each.open("rb") as file:
            digest.update(file.read(_SAMPLED_BYTES if path.is_dir() else -1))
            file.seek(max(file.tell(), each.stat().st_size - _SAMPLED_BYTES))
            digest.update(file.read())
    return digest.hexdigest()[:16]
