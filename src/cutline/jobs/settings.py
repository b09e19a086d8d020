"""Where a job's captions go, what it may replace, and where it runs."""

import re
from dataclasses import dataclass
from pathlib import Path

from cutline.errors import CutlineError
from cutline.jobs.kinds import kind_of
from cutline.options.fields import check_fields, flag_for, option

TABLE_SUFFIXES = (".jsonl", ".json", ".csv", ".html")
_NEEDS = {"extension": "sidecar", "prefix": "sidecar", "xmp_stem": "xmp", "workers": "ray"}


@dataclass(frozen=True, kw_only=True)
class JobSettings:
    SECTION = "output and resuming"

    output: str | None = option(
        None, "write a .jsonl, .json (COCO), .csv or .html file", metavar="FILE"
    )
    sidecar: bool = option(False, "write photo.txt beside each image")
    extension: str | None = option(None, "the sidecars' extension, if not .txt", metavar="EXT")
    prefix: str | None = option(None, "start each sidecar with this", metavar="TEXT")
    xmp: bool = option(False, "write the description and alt text to an XMP sidecar")
    xmp_stem: bool = option(False, "name new XMP sidecars photo.xmp, not photo.jpg.xmp")
    trace: str | None = option(
        None, "write every step of the search, as JSON Lines", metavar="FILE"
    )
    redo: bool = option(False, "replace Cutline's captions from other options; keep people's")
    overwrite: bool = option(False, "replace people's captions and files too, keeping a copy")
    dry_run: bool = option(False, "say what would be written, and write nothing")
    ray: str | None = option(None, "run on Ray: local, or a cluster's address", metavar="ADDRESS")
    workers: int | None = option(None, "Ray workers, each with its own models", low=1, metavar="N")

    def __post_init__(self) -> None:
        check_fields(self)
        for name, needed in _NEEDS.items():
            if getattr(self, name) not in (None, False) and not getattr(self, needed):
                raise CutlineError(f"{flag_for(name)} has no effect without {flag_for(needed)}")
        for name in ("output", "trace", "ray"):
            if getattr(self, name) == "":
                raise CutlineError(f"{flag_for(name)} is empty")
        if self.redo and self.overwrite:
            raise CutlineError(
                "--redo keeps people's captions and --overwrite does not: choose one"
            )
        self._check_files()

    @property
    def sidecar_suffix(self) -> str:
        return ".txt" if self.extension is None else "." + self.extension.removeprefix(".")

    @property
    def saves_captions(self) -> bool:
        return bool(self.output or self.sidecar or self.xmp)

    def _check_files(self) -> None:
        if self.output and Path(self.output).suffix.lower() not in TABLE_SUFFIXES:
            raise CutlineError(
                f"-o {self.output}: the name must end in one of {', '.join(TABLE_SUFFIXES)}; "
                "for a text file beside each image, use --sidecar"
            )
        if not re.fullmatch(r"(\.[A-Za-z0-9_-]{1,20}){1,2}", self.sidecar_suffix):
            raise CutlineError(f"--extension must be such as .caption, not {self.extension!r}")
        for flag, name in (("--extension", self.sidecar_suffix), ("--trace", self.trace or "")):
            if kind_of(name) or name.lower().endswith(".xmp"):
                raise CutlineError(f"{flag} {name}: pictures and their XMP files have such names")
        if self.trace and self.output and Path(self.trace).resolve() == Path(self.output).resolve():
            raise CutlineError(f"-o and --trace both name {self.output}")
