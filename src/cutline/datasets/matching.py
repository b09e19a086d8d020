"""When two names mean one image: `139`, `000000000139.jpg`, `COCO_val2014_000000000139.jpg`."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path

from cutline.datasets.records import CaptionRecord
from cutline.errors import CutlineError

IMAGE_SUFFIX = r"\.(?:jpe?g|jpe|jfif|png|webp|gif|bmp|tiff?|hei[cf]|avif|jp2|p[bgpn]m)"
_SUFFIX = re.compile(IMAGE_SUFFIX + "$", re.IGNORECASE)
_COCO_NAME = re.compile(r"coco_[a-z]+\d{4}_0*(\d+)(?:\.\w+)?$", re.IGNORECASE)

Images = Mapping[str, str | None]
"""Images by name, each with its id where it has one."""


def coco_number(name: str) -> str | None:
    match = _COCO_NAME.search(name)
    return match[1] if match else None


def images_of(records: Iterable[CaptionRecord]) -> dict[str, str | None]:
    return {record.image: record.image_id for record in records}


def _folder(name: str) -> str:
    """The name of the folder that holds the file, if the path gives one."""
    parent = name.replace("\\", "/").rpartition("/")[0].rpartition("/")[2]
    return unicodedata.normalize("NFC", parent).casefold().strip(".")


def _spellings(name: str) -> Iterator[tuple[str, str]]:
    """Ever looser forms of a name: the path and its tails, the stem, the number."""
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    parts = [part for part in parts if part not in ("", ".")] or [name]
    tails = ["/".join(parts[start:]) for start in range(len(parts))]
    yield "path", tails[0]
    for tail in tails:
        # The whole of one path at the end of the other beats two paths that only end alike.
        yield "path", tail.casefold()
        yield "tail", tail.casefold()
    for tail in tails:
        yield "stem", _SUFFIX.sub("", tail).casefold()
    stem = _SUFFIX.sub("", parts[-1])
    if number := coco_number(stem) or (stem.isdigit() and (stem.lstrip("0") or "0")):
        yield "number", number


class ImageIndex:
    """Finds images by any spelling of their names or ids, and never guesses between two."""

    def __init__(self, images: Images | Iterable[str], source: str) -> None:
        self._ids = dict(images) if isinstance(images, Mapping) else dict.fromkeys(images)
        self._source = source

    @cached_property
    def _by_spelling(self) -> dict[tuple[str, str], list[str]]:
        table: dict[tuple[str, str], list[str]] = {}
        for name, image_id in self._ids.items():
            (_, path), *looser = _spellings(name)
            spellings = {("path", path), ("path", path.casefold())}
            spellings.update(spelling for spelling in looser if spelling[0] != "path")
            if image_id in (None, name):
                spellings.add(("bare id", name))
            elif image_id:
                spellings.add(("id", image_id))
            for spelling in spellings:
                table.setdefault(spelling, []).append(name)
        return table

    def match(self, images: Images | Iterable[str]) -> dict[str, str]:
        """For each of these images that the index holds, its name in the index."""
        ids = images if isinstance(images, Mapping) else dict.fromkeys(images)
        claims: dict[str, list[tuple[int, str]]] = {}
        asked_folders, held_folders = set(map(_folder, ids)), set(map(_folder, self._ids))
        for name, image_id in ids.items():
            if not (found := self._find(name, image_id)):
                continue
            looseness, target = found
            ours, theirs = _folder(name), _folder(target)
            # A folder may have been renamed; but where both sides know it, cats/1 is not dogs/1.
            is_known = ours in held_folders or theirs in asked_folders
            if not (ours and theirs and ours != theirs and is_known):
                claims.setdefault(target, []).append((looseness, name))
        matched = {}
        for target, rivals in claims.items():
            rivals.sort()
            if len(rivals) > 1 and rivals[0][0] == rivals[1][0]:
                raise CutlineError(
                    f"{self._source}: both {rivals[0][1]} and {rivals[1][1]} could be its "
                    f"{target}; give each image one name, with its folder"
                )
            matched[rivals[0][1]] = target
        return {name: matched[name] for name in ids if name in matched}

    def _find(self, name: str, image_id: str | None) -> tuple[int, str] | None:
        """The image that the name means, after how loose a match it took."""
        if name in self._ids:
            return 0, name
        spellings = list(_spellings(name))
        if not _SUFFIX.search(name):
            spellings.insert(0, ("id", name))
        if image_id is not None:
            spellings.insert(len(spellings) - (spellings[-1][0] == "number"), ("bare id", image_id))
        for kind, spelling in spellings:
            found = self._by_spelling.get((kind, spelling), [])
            if len(found) > 1:
                raise CutlineError(
                    f"{self._source}: {name} could be {found[0]} or {found[1]}; "
                    "name it in full, with its folder"
                )
            if found:
                looseness = ("id", "path", "tail", "bare id", "stem", "number").index(kind)
                return 1 + looseness * 1000 - spelling.count("/"), found[0]
        return None


def files_below(folder: Path) -> Iterator[str]:
    """The relative paths of a folder's files at any depth, in order, hidden ones left out."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        prefix = Path(parent).relative_to(folder).as_posix() + "/"
        for name in sorted(files):
            if not name.startswith("."):
                yield (prefix + name).removeprefix("./")


def is_image_name(name: str) -> bool:
    return _SUFFIX.search(name) is not None


def find_image_files(
    images: Iterable[CaptionRecord] | Iterable[str], folder: str | os.PathLike[str]
) -> dict[str, Path]:
    """The file below `folder` for each record's `image`. Images with no file are left out."""
    root = Path(folder).expanduser()
    if not root.is_dir():
        raise CutlineError(f"{root}: no such folder of images")
    records = (CaptionRecord(image, "") if isinstance(image, str) else image for image in images)
    index = ImageIndex(filter(is_image_name, files_below(root)), str(root))
    return {image: root / name for image, name in index.match(images_of(records)).items()}
