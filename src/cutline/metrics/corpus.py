"""Lining up results with their references, image by image."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cutline.datasets import CaptionRecord, ImageIndex, read_records, texts_by_image
from cutline.datasets.matching import images_of
from cutline.datasets.reading import PathLike, records_in_memory
from cutline.errors import CutlineError
from cutline.metrics.ngrams import NgramTable
from cutline.metrics.settings import NEED_REFERENCES, EvaluationSettings
from cutline.metrics.tokenizer import MAX_WORD_LENGTH, check_length, tokenize_all, tokenize_groups

Captions = PathLike | Mapping[Any, Any] | Sequence[Mapping[str, Any]]
"""A file, a sidecar folder, `{image: caption or captions}`, or rows as a JSON file holds them."""


@dataclass
class Corpus:
    """One system's captions. The lists hold one entry for each image, in the same order."""

    source: str
    results: list[list[CaptionRecord]]
    references: list[list[str]]
    """Empty where none were given."""
    keys: list[CaptionRecord]
    """The best-known name of each image: that in the references, where there are any."""
    notes: list[str]

    @cached_property
    def captions(self) -> list[str]:
        """The caption that is scored for each image: its first."""
        return [group[0].text for group in self.results]

    @cached_property
    def tokens(self) -> list[str]:
        return tokenize_all(self.captions)

    @cached_property
    def every_tokens(self) -> list[list[str]]:
        return tokenize_groups([[record.text for record in group] for group in self.results])

    @cached_property
    def reference_tokens(self) -> list[list[str]]:
        return tokenize_groups(self.references)

    @cached_property
    def ngrams(self) -> NgramTable:
        return NgramTable(self.tokens, self.reference_tokens)


def load_corpora(
    systems: Mapping[str, Captions], references: Captions | None, settings: EvaluationSettings
) -> list[Corpus]:
    """Each system's captions for the images that all the systems have."""
    loaded = [_load(results, name) for name, results in systems.items()]
    truth_source, truth = _references(loaded, references, settings)
    first_source, first_records = loaded[0]
    known = truth or _predictions(first_records)
    index = ImageIndex(images_of(known), truth_source or first_source)
    by_key = []
    for source, records in loaded:
        groups: dict[str, list[CaptionRecord]] = {}
        for record in _in_mood(source, _predictions(records), settings.sentiment):
            groups.setdefault(record.image, []).append(record)
        matched = index.match(images_of(group[0] for group in groups.values()))
        if truth:
            _check_matches(source, list(groups), matched, truth_source, truth, settings)
        by_key.append(({key: groups[name] for name, key in matched.items()}, len(groups)))
    keys = [key for key in by_key[0][0] if all(key in groups for groups, _ in by_key)]
    if not keys:
        raise CutlineError("the result files have no image in common, so they cannot be compared")
    texts, record_of = texts_by_image(truth), {record.image: record for record in known}
    corpora = []
    for (source, _), (groups, given) in zip(loaded, by_key, strict=True):
        results = [groups[key] for key in keys]
        notes = _notes(results, given, len(groups), len(texts), bool(truth))
        group_references = [texts[key] for key in keys] if truth else []
        corpora.append(
            Corpus(source, results, group_references, [record_of[key] for key in keys], notes)
        )
    return corpora


def _load(captions: Captions, name: str) -> tuple[str, list[CaptionRecord]]:
    if isinstance(captions, str | os.PathLike):
        source, records = str(captions), read_records(captions)
    else:
        source, records = name, records_in_memory(captions, name)
    for record in records:
        if len(record.text) > MAX_WORD_LENGTH:
            check_length(record.text, f"{source}, {record.image}")
    return source, records


def _predictions(records: list[CaptionRecord]) -> list[CaptionRecord]:
    return [record for record in records if record.is_prediction] or records


def _in_mood(source: str, records: list[CaptionRecord], mood: str | None) -> list[CaptionRecord]:
    """Of a file whose captions are labelled with moods, those with the mood asked for."""
    if not (mood and any(record.sentiment for record in records)):
        return records
    if not (chosen := [record for record in records if record.sentiment == mood]):
        raise CutlineError(f"{source}: none of its captions is labelled {mood}")
    return chosen


def _references(
    loaded: list[tuple[str, list[CaptionRecord]]],
    references: Captions | None,
    settings: EvaluationSettings,
) -> tuple[str, list[CaptionRecord]]:
    """The references given, or else those of the first result file that holds its own."""
    if references is not None:
        source, records = _load(references, "references")
    else:
        combined = (each for each in loaded if len({r.is_prediction for r in each[1]}) == 2)
        source, records = next(combined, ("", []))
    if not records:
        if needing := settings.wants(*NEED_REFERENCES):
            raise CutlineError(f"{needing[0]} needs references: give them with --references")
        return "", []
    records = [record for record in records if not record.is_prediction] or records
    if len(in_mood := _in_mood(source, records, settings.sentiment)) < len(records):
        source, records = f"{source} ({settings.sentiment} captions)", in_mood
    if not (records := [record for record in records if record.text]):
        raise CutlineError(f"{source}: holds no references that are not empty")
    return source, records


def _check_matches(
    source: str,
    names: list[str],
    matched: Mapping[str, str],
    truth_source: str,
    truth: list[CaptionRecord],
    settings: EvaluationSettings,
) -> None:
    if not matched:
        raise CutlineError(
            f"{source}: none of its images has a reference in {truth_source}; it has names such "
            f"as {names[0]}, and the references have names such as {truth[0].image}"
        )
    missing = [name for name in names if name not in matched]
    if missing and not settings.skip_unmatched:
        raise CutlineError(
            f"{source}: no reference in {truth_source} for {len(missing):,} of {len(names):,} "
            f"images, such as {missing[0]}; --skip-unmatched scores the others"
        )


def _notes(
    results: list[list[CaptionRecord]], given: int, matched: int, referenced: int, has_truth: bool
) -> list[str]:
    scored = len(results)
    unreferenced = given - matched if has_truth else 0
    counts = {
        "images with no reference, left out": unreferenced,
        "images that another result file lacks, left out": given - unreferenced - scored,
        "images with an empty caption, scored as empty": sum(not each[0].text for each in results),
        "images with several captions, of which all metrics but diversity score the first": sum(
            len(each) > 1 for each in results
        ),
    }
    notes = [f"{what}: {count:,}" for what, count in counts.items() if count]
    if scored < referenced:
        notes.append(f"scored on {scored:,} of the {referenced:,} images that have references")
    return notes
