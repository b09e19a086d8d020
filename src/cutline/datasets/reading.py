"""Opening a caption file or a folder of sidecars, whatever its format."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from cutline.datasets.json_files import parse_json, records_from_json, records_from_mapping
from cutline.datasets.matching import files_below, is_image_name
from cutline.datasets.records import CaptionRecord
from cutline.datasets.tables import records_from_table
from cutline.errors import CutlineError

PathLike = str | os.PathLike[str]

_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[{"\]])')
_SIDECAR_SUFFIXES = (".txt", ".caption")


def read_records(path: PathLike) -> list[CaptionRecord]:
    """Every caption in a file or a sidecar folder, the empty ones and the predictions too."""
    return _named(_read(Path(path).expanduser()), path)


def records_in_memory(captions: object, source: str) -> list[CaptionRecord]:
    """The same from `{image: caption or captions}`, or from what a JSON file would hold."""
    with naming(source):
        if isinstance(captions, Mapping) and not {"annotations", "images"} & captions.keys():
            records = records_from_mapping(captions)
        else:
            records = records_from_json(captions)
    if not records:
        raise CutlineError(f"{source}: holds no captions")
    return _named(records, source)


def _named(records: list[CaptionRecord], path: PathLike) -> list[CaptionRecord]:
    if nameless := next((record for record in records if not record.image), None):
        raise CutlineError(
            f"{path}: {nameless.text[:60]!r} names no image; each caption needs a field or "
            "column such as image, file_name or image_id, beside one such as caption or text"
        )
    return records


def read_captions(path: PathLike) -> list[CaptionRecord]:
    """The captions in a file or a sidecar folder, in order, without the empty ones.

    Of a file that holds both predictions and references, these are the references.
    """
    return _captions_only(read_records(path), path)


def read_sentences(path: PathLike) -> list[str]:
    """The sentences in any caption file, or in a plain file of one caption a line."""
    records = _captions_only(_read(Path(path).expanduser()), path)
    return [" ".join(record.text.split()) for record in records]


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Turn a failure to read or to understand a file into an error that names the file."""
    try:
        yield
    except CutlineError:
        raise
    except UnicodeDecodeError:
        raise CutlineError(f"{source}: not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise CutlineError(f"{source}: {error.strerror or error}") from None
    except ValueError as error:
        raise CutlineError(f"{source}: {error}") from None


def read_text(path: PathLike) -> str:
    with naming(path):
        text = Path(path).expanduser().read_text(encoding="utf-8-sig")
    if "\0" in text:
        raise CutlineError(f"{path}: not UTF-8 text; save it as UTF-8")
    return text


def _captions_only(records: list[CaptionRecord], path: PathLike) -> list[CaptionRecord]:
    records = [record for record in records if record.text]
    if not records:
        raise CutlineError(f"{path}: every caption is empty")
    return [record for record in records if not record.is_prediction] or records


def _read(path: Path) -> list[CaptionRecord]:
    with naming(path):
        records = list(_sidecars(path)) if path.is_dir() else _read_file(path)
    if not records:
        raise CutlineError(f"{path}: holds no captions")
    return records


def _read_file(path: Path) -> list[CaptionRecord]:
    text, suffix = read_text(path), path.suffix.lower()
    if suffix in (".json", ".jsonl", ".ndjson") or _JSON_START.match(text):
        return records_from_json(parse_json(text))
    return records_from_table(text, is_table=suffix in (".csv", ".tsv"))


def _sidecars(folder: Path) -> Iterator[CaptionRecord]:
    """`dog.txt` or `dog.jpg.txt` holds the captions of `dog.jpg`, one a line."""
    names = list(files_below(folder))
    images: dict[str, list[str]] = {}
    for name in filter(is_image_name, names):
        for spelling in (name, name.rpartition(".")[0]):
            images.setdefault(spelling.casefold(), []).append(name)
    stems = {
        name: name.rpartition(".")[0] for name in names if name.lower().endswith(_SIDECAR_SUFFIXES)
    }
    # Where sidecars stand beside their images, a text file with no image is a README or a list.
    beside = {name: stem for name, stem in stems.items() if stem.casefold() in images}
    if not beside and (listing := {"metadata.jsonl", "metadata.csv"}.intersection(names)):
        yield from _read(folder / max(listing))
        return
    for name, stem in (beside if images else stems).items():
        lines = [line.strip() for line in read_text(folder / name).split("\n") if line.strip()]
        for image in images.get(stem.casefold(), [stem]):
            yield from (CaptionRecord(image, line) for line in lines or [""])
