"""Features of images and sentences, computed once and kept on disk by content and encoder."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import torch
from torch import Tensor

from cutline.errors import CutlineError, ImageError
from cutline.jobs.images import open_image
from cutline.progress import progress
from cutline.storage import cache_folder
from cutline.training.data import Log
from cutline.training.encoders import Encoder, MatcherEncoder

_IMAGES_A_PASS, _SENTENCES_A_PASS = 16, 240


class Store:
    """Bytes by key. Each `put` is on disk when it returns, so a killed run loses one batch."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("CREATE TABLE IF NOT EXISTS items (key TEXT PRIMARY KEY, value BLOB)")

    def get(self, key: str) -> bytes | None:
        row = self._connection.execute("SELECT value FROM items WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def put(self, items: dict[str, bytes]) -> None:
        with self._connection:
            self._connection.executemany("REPLACE INTO items VALUES (?, ?)", items.items())

    def missing(self, keys: Sequence[str], label: str, unit: str, size: int) -> Iterator[list[str]]:
        """The keys that have no value yet, in batches, under a progress bar."""
        known = "SELECT 1 FROM items WHERE key = ?"
        ask = self._connection.execute
        wanted = [key for key in dict.fromkeys(keys) if not ask(known, (key,)).fetchone()]
        with progress(label=label, unit=unit, total=len(wanted)) as bar:
            for start in range(0, len(wanted), size):
                yield (batch := wanted[start : start + size])
                bar.update(len(batch))


@contextmanager
def open_store(name: str) -> Iterator[Store]:
    path = cache_folder("training") / f"{name}.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=60)) as connection:
            yield Store(connection)
    except sqlite3.Error as error:
        raise CutlineError(f"{path}: {error}; this cache is safe to delete") from error


def content_keys(paths: Sequence[Path], log: Log) -> dict[Path, str]:
    """A digest of each file that can be read."""
    keys = {}
    for path in progress(paths, label="checking", unit="image"):
        try:
            with path.open("rb") as file:
                keys[path] = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            log(f"skipped {path}: {error.strerror}")
    return keys


def prepared(encoder: Encoder, path: Path) -> Tensor:
    """The pixels that `cutline caption` would give the encoder."""
    return encoder.prepare(open_image(path, encoder.image_size * 3 // 2))


def image_features(
    encoder: Encoder, keys: dict[Path, str], log: Log, *, regions: bool = True
) -> tuple[list[Path], Tensor]:
    """The images that could be opened, and their features in float16."""
    paths = {key: path for path, key in keys.items()}

    def prepare(key: str) -> Tensor | None:
        try:
            return prepared(encoder, paths[key])
        except ImageError as error:
            log(f"skipped {error}")
            return None

    with open_store(_image_store(encoder)) as store, ThreadPoolExecutor() as pool, torch.no_grad():
        for batch in store.missing(list(paths), "encoding", "image", _IMAGES_A_PASS):
            opened = zip(batch, pool.map(prepare, batch), strict=True)
            if pixels := {key: each for key, each in opened if each is not None}:
                _save(store, list(pixels), encoder(torch.stack(list(pixels.values()))))
        rows = 1 + encoder.grid**2
        found, features = _load(store, list(keys.values()), rows, rows if regions else 1)
    given = list(keys)
    return [given[place] for place in found], features


def remember(encoder: Encoder, features: dict[str, Tensor]) -> None:
    """Keep features that were computed elsewhere, by their images' content keys."""
    if features:
        with open_store(_image_store(encoder)) as store:
            _save(store, list(features), torch.stack(list(features.values())))


def _image_store(encoder: Encoder) -> str:
    return f"images-{encoder.fingerprint}-{encoder.grid}"


def sentence_features(encoder: MatcherEncoder, sentences: Sequence[str]) -> Tensor:
    """Features [sentence, 1, size] that stand in for those of images."""
    with open_store(f"sentences-{encoder.fingerprint}") as store, torch.no_grad():
        for batch in store.missing(sentences, "embedding", "sentence", _SENTENCES_A_PASS):
            _save(store, batch, encoder.matcher.embed_new_texts(batch))
        return _load(store, sentences, 1, 1)[1]


def _save(store: Store, keys: Sequence[str], features: Tensor) -> None:
    rows = features.half().cpu().numpy()
    store.put({key: row.tobytes() for key, row in zip(keys, rows, strict=True)})


def _load(store: Store, keys: Sequence[str], rows: int, wanted: int) -> tuple[list[int], Tensor]:
    found, joined = [], bytearray()
    for place, key in enumerate(keys):
        if value := store.get(key):
            found.append(place)
            joined += value[: len(value) // rows * wanted]
    if not found:
        raise CutlineError("none of the images could be opened")
    return found, torch.frombuffer(joined, dtype=torch.float16).view(len(found), wanted, -1)
