"""Text vectors on disk: those that ship in the package, and those in the user's cache.

A file holds one byte for each number, and a key for each text, so that a changed list of texts
costs only its new lines.
"""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from cutline.models.matcher import Matcher
from cutline.progress import progress
from cutline.storage import cache_folder, replacing

FORMAT_VERSION = "1"
SHIPPED = Path(__file__).with_name("vectors")
_TEXTS_A_STEP = 200


def stored_vectors(texts: Sequence[str], matcher: Matcher, name: str) -> Tensor:
    """A vector for each text. Those that no file of this name holds are embedded, once."""
    keys = text_keys(texts)
    places = [SHIPPED / f"{name}.safetensors"]
    found = _read(places[0], matcher)
    if found is None or found[0] != keys:
        places.append(cache_folder("vectors") / f"{name}-{matcher.fingerprint}.safetensors")
        found = _read(places[-1], matcher)
    if found is None or found[0] != keys:
        write_vectors(places[-1], texts, matcher, reusing=places)
        found = _read(places[-1], matcher)  # So that the first run rounds as later ones do.
    assert found is not None
    return found[1].to(matcher.device)


def write_vectors(path: Path, texts: Sequence[str], matcher: Matcher, reusing: list[Path]) -> None:
    keys = text_keys(texts)
    known: dict[int, Tensor] = {}
    for found in filter(None, (_read(source, matcher) for source in reusing)):
        known.update(zip(*found, strict=True))
    missing = list(
        {key: text for key, text in zip(keys, texts, strict=True) if key not in known}.items()
    )
    with progress(label="embedding, once", unit="text", total=len(missing)) as bar:
        try:
            for at in range(0, len(missing), _TEXTS_A_STEP):
                new_keys, new_texts = zip(*missing[at : at + _TEXTS_A_STEP], strict=True)
                known.update(zip(new_keys, matcher.embed_new_texts(new_texts).cpu(), strict=True))
                bar.update(len(new_keys))
        finally:  # An interrupted run keeps what it has done.
            if done := [key for key in keys if key in known]:
                _write(path, done, torch.stack([known[key] for key in done]), matcher)


def text_keys(texts: Sequence[str]) -> list[int]:
    digests = (hashlib.blake2b(text.lower().encode(), digest_size=7).digest() for text in texts)
    return [int.from_bytes(digest) for digest in digests]


def _write(path: Path, keys: list[int], vectors: Tensor, matcher: Matcher) -> None:
    low, high = vectors.aminmax(dim=0)
    step = ((high - low) / 255).clamp(min=1e-9)
    levels = ((vectors - low) / step).round().to(torch.uint8)
    tensors = {"keys": torch.tensor(keys), "levels": levels, "low": low, "step": step}
    with replacing(path) as partial:
        save_file(tensors, partial, {"version": FORMAT_VERSION, "matcher": matcher.fingerprint})


def _read(path: Path, matcher: Matcher) -> tuple[list[int], Tensor] | None:
    """The keys and vectors of a file, if it is whole and this matcher's."""
    try:
        with safe_open(path, "pt") as file:
            if file.metadata() != {"version": FORMAT_VERSION, "matcher": matcher.fingerprint}:
                return None
            keys, levels, low, step = map(file.get_tensor, ("keys", "levels", "low", "step"))
            return keys.tolist(), levels.float().mul_(step).add_(low)
    except (FileNotFoundError, SafetensorError):
        return None
