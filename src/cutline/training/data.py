"""Finding the captions, the images and the splits in a data set as it was downloaded."""

import hashlib
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from cutline.datasets import CaptionRecord, ImageIndex, find_image_files, read_captions
from cutline.datasets.matching import files_below, is_image_name
from cutline.datasets.reading import read_text
from cutline.datasets.records import as_split
from cutline.errors import CutlineError
from cutline.training.vocabulary import split_words

Log = Callable[[str], None]
Captioned = dict[Path, list[str]]

# The caption files of well-known data sets, best first. All that match one pattern are read.
_KNOWN_FILES = (
    r"flickr8k\.token\.txt|results_\d+\.token",
    r"dataset(_\w+)?\.json",
    r"captions_(train|val)\d{4}\.json",
    r"(captions|metadata)\.(txt|csv|tsv|jsonl?)",
)
_SPLIT_LIST = re.compile(r"flickr_8k\.(train|dev|test)images\.txt", re.IGNORECASE)
_SPLIT_NAME = re.compile(
    r"(?:^|/)(?:captions_)?(train|val|valid|validation|dev|test)\d*(?:/|\.\w+$)"
)
_TABLES = (".csv", ".tsv", ".json", ".jsonl")
FEWEST_EXAMPLES = 4
_MOST_HELD_OUT = 1000


@dataclass
class Splits:
    train: Captioned = field(default_factory=dict)
    validation: Captioned = field(default_factory=dict)  # Empty where the data names none.
    test: Captioned = field(default_factory=dict)


def read_splits(data: Path, images: str | None, log: Log) -> Splits:
    if not data.exists():
        raise CutlineError(f"{data}: no such file or folder")
    root = data if data.is_dir() else data.parent
    names = list(files_below(root)) if data.is_dir() else []
    sources = _caption_sources(data, names) if data.is_dir() else [data]
    listed = _split_lists(root)
    splits, missing, unused, wordless = Splits(), [], set(), 0
    for source in sources:
        records = read_captions(source)
        files = _find_files(records, source, root, images)
        in_list = ImageIndex(listed, str(root)).match(files) if listed else {}
        for record in records:
            if record.image not in files:
                missing.append(record.image)
            elif not split_words(record.text):
                wordless += 1
            elif listed and record.image not in in_list:
                unused.add(record.image)
            else:
                file = files[record.image]
                named = listed[in_list[record.image]] if listed else record.split
                split = named or _split_in_name(root, source) or _split_in_name(root, file)
                part = {"val": splits.validation, "test": splits.test}.get(
                    split or "", splits.train
                )
                part.setdefault(file, []).append(record.text)
    if missing:
        log(f"left out {len(missing)} captions whose image is missing, such as {missing[0]}")
    if wordless:
        log(f"left out {wordless} captions that hold no word")
    if unused:
        log(f"left out {len(unused)} images that are in no split")
    if not splits.train:  # One split alone, whatever its name, is what the user means to learn.
        return Splits(
            train=splits.validation or splits.test, test=splits.validation and splits.test
        )
    splits.train = {file: x for file, x in splits.train.items() if file not in splits.test}
    return splits


def read_unlabelled(data: Path) -> list[Path]:
    """The images below a folder. Where it has lists of splits, those of the training split."""
    names = [name for name in files_below(data) if is_image_name(name)]
    if listed := _split_lists(data):
        matched = ImageIndex(listed, str(data)).match(names)
        names = [name for name, entry in matched.items() if listed[entry] == "train"]
    if not names:
        raise CutlineError(f"{data}: not a folder of images")
    return [data / name for name in names]


def _caption_sources(folder: Path, names: list[str]) -> list[Path]:
    for pattern in _KNOWN_FILES:
        found = [name for name in names if re.fullmatch(pattern, Path(name).name.lower())]
        # One to a split is one data set. Otherwise they are rivals, as with two Karpathy files.
        if len({_split_in_name(folder, folder / name) for name in found}) < len(found):
            raise _which(folder, found)
        if found:
            return [folder / name for name in found]
    stems = {Path(name).with_suffix("") for name in names if is_image_name(name)}
    texts = [name for name in names if name.lower().endswith((".txt", ".caption"))]
    if any(Path(name).with_suffix("") in stems or is_image_name(name[:-4]) for name in texts):
        return [folder]
    found = [name for name in names if name.lower().endswith(_TABLES)] or texts
    if len({_split_in_name(folder, folder / name) for name in found}) < len(found):
        raise _which(folder, found)
    if not found:
        raise CutlineError(
            f"{folder}: holds no captions. Put a .txt beside each image or add a CSV file; for "
            "images with no captions, see --distill"
        )
    return [folder / name for name in found]


def _which(folder: Path, found: list[str]) -> CutlineError:
    return CutlineError(f"{folder}: the captions could be in {found[0]} or {found[1]}; name one")


def _find_files(
    records: list[CaptionRecord], source: Path, root: Path, images: str | None
) -> dict[str, Path]:
    if images:
        folders = [Path(images)]
    elif source.is_dir():
        folders = [source]
    else:  # Downloads keep the images beside the folder of their annotations.
        beside = re.search("annotation|_text|caption", source.resolve().parent.name.lower())
        folders = [source.parent, root, *([source.resolve().parent.parent] if beside else [])]
    for folder in dict.fromkeys(folders):
        if files := find_image_files(records, folder):
            return files
    raise CutlineError(
        f"{source}: none of its images, such as {records[0].image}, is in {folders[0]}; "
        "say where they are with --images"
    )


def _split_lists(root: Path) -> dict[str, str | None]:
    """Flickr8k keeps its splits in three lists of file names."""
    return {
        name: as_split(match[1])
        for file in sorted([*root.glob("*.txt"), *root.glob("*/*.txt")])
        if (match := _SPLIT_LIST.fullmatch(file.name))
        for name in read_text(file).split()
    }


def _split_in_name(root: Path, file: Path) -> str | None:
    name = (file.relative_to(root).as_posix() if file.is_relative_to(root) else "").lower()
    match = _SPLIT_NAME.search(name)
    return (
        as_split(match[1])
        if match and not (match.end() == len(name) and is_image_name(name))
        else None
    )


def held_out(keys: Iterable[str], what: str) -> set[str]:
    """A tenth of these, to validate on. The choice depends on neither order nor seed."""
    ranked = sorted(set(keys), key=lambda key: hashlib.sha256(key.encode()).digest())
    if len(ranked) < FEWEST_EXAMPLES:
        raise CutlineError(f"training needs {FEWEST_EXAMPLES} different {what}, not {len(ranked)}")
    return set(ranked[: min(_MOST_HELD_OUT, max(2, len(ranked) // 10))])
