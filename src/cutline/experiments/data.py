"""Finding the papers' data sets below one folder, in the layouts in which they are downloaded."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from cutline.datasets import CaptionRecord, find_image_files, read_captions, texts_by_image
from cutline.errors import CutlineError
from cutline.jobs.recipe import digest_of
from cutline.training.data import Log, read_splits

_DEPTH = 4


@dataclass(frozen=True)
class ImageSet:
    name: str
    files: dict[str, Path]
    references: dict[str, list[str]]
    """Of every image in the set, whether or not it has a file or was chosen."""
    scoring: dict[str, str] = field(default_factory=dict)  # More options for `evaluate`.

    @property
    def folder(self) -> str:
        return os.path.commonpath({file.parent.resolve() for file in self.files.values()})


@dataclass(frozen=True)
class Data:
    root: Path
    limit: int | None
    log: Log

    def coco(self, objects: bool = False) -> ImageSet:
        own_name = ["captions.json"] if "coco" in self.root.resolve().name.lower() else []
        source = self._file("captions_val2017.json", "*coco*/captions.json", *own_name)
        images = self._image_set("COCO val2017", read_captions(source), source, "val2017")
        if not objects:
            return images
        instances = self._file("instances_val2017.json", "instances.json")
        synonyms = self._file("synonyms.txt", what="CHAIR's list of object words")
        return replace(images, scoring={"instances": str(instances), "synonyms": str(synonyms)})

    def senticap(self, mood: str) -> ImageSet:
        source, records = self._senticap
        chosen = [each for each in records if each.split == "test" and each.sentiment == mood]
        if not chosen:
            raise CutlineError(f"{source}: its test split has no {mood} captions")
        images = self._image_set(f"SentiCap test, {mood}", chosen, source, "val2014")
        return replace(images, scoring={"sentiment": mood})

    @cached_property
    def _senticap(self) -> tuple[Path, list[CaptionRecord]]:
        source = self._file("senticap_dataset.json")
        return source, read_captions(source)

    def genome(self) -> ImageSet:
        source = self._file("region_descriptions.json", what="Visual Genome")
        return self._image_set("Visual Genome", read_captions(source), source, "VG_100K*")

    def flickr8k_folder(self) -> Path:
        folder = self._file("Flickr8k.token.txt").parent
        return folder.resolve().parent if folder.resolve().name == "Flickr8k_text" else folder

    def flickr8k(self) -> ImageSet:
        folder = self.flickr8k_folder()
        test = read_splits(folder, None, self.log).test
        if not test:
            raise CutlineError(f"{folder}: no test split; it is in Flickr_8k.testImages.txt")
        files = self._chosen({file.name: file for file in test}, folder)
        return ImageSet("Flickr8k test", files, {x.name: test[x] for x in test})

    def _image_set(
        self, name: str, records: list[CaptionRecord], source: Path, folders: str
    ) -> ImageSet:
        """Images are sought only in their own folders: another set's may have the same numbers."""
        places = [each for each in self._below(folders) if each.is_dir()]
        places = places or [each for each in [source.parent / "images"] if each.is_dir()]
        if not places:
            raise CutlineError(
                f"{self.root}: the images of {name} are missing; they belong in a folder named "
                f"{folders.rstrip('*')}, or in {source.parent / 'images'}"
            )
        one_each = list({record.image: record for record in records}.values())
        files: dict[str, Path] = {}
        for place in places:
            files = find_image_files(one_each, place) | files
        files = self._chosen(files, places[0])
        return ImageSet(name, files, texts_by_image(records))

    def _chosen(self, files: dict[str, Path], place: Path) -> dict[str, Path]:
        """An arbitrary but fixed order, so that a higher limit adds to what a lower one did."""
        if len(files) < 2:
            raise CutlineError(f"{place}: holds {len(files)} of the captioned images; 2 are needed")
        return {name: files[name] for name in sorted(files, key=digest_of)[: self.limit]}

    def _file(self, *patterns: str, what: str = "") -> Path:
        for pattern in patterns:
            found = list({each.resolve(): each for each in self._below(pattern)}.values())
            if len(found) > 1:
                raise CutlineError(
                    f"{self.root}: both {found[0]} and {found[1]} could be meant; "
                    "give --data a folder that holds only one"
                )
            if found:
                return found[0]
        about = f" ({what})" if what else ""
        raise CutlineError(f"{self.root}: no {patterns[0]}{about} in this folder or below it")

    def _below(self, pattern: str) -> Iterable[Path]:
        """The matches nearest the top. Unlike `**`, `*` follows links to folders."""
        matches = (sorted(self.root.glob("*/" * depth + pattern)) for depth in range(_DEPTH))
        return next(filter(None, matches), [])
