"""Captions in JSON: COCO, Karpathy, SentiCap, Visual Genome, JSON Lines and plain mappings."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from cutline.datasets.matching import coco_number
from cutline.datasets.records import (
    CaptionRecord,
    Role,
    as_name,
    as_sentiment,
    as_split,
    field_roles,
)
from cutline.results import Caption

_NEXT_VALUE = re.compile(r"[^\s\ufeff]")
_CONTAINERS = ("annotations", "images", "results", "captions", "data")
_NOTHING_KNOWN = CaptionRecord("", "")


def parse_json(text: str) -> Any:
    """The one value in the text or, for JSON Lines, the list of its values."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeated_keys)
    values, end = [], 0
    while start := _NEXT_VALUE.search(text, end):
        try:
            value, end = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            raise ValueError(f"not valid JSON at {place}: {error.msg}") from None
        except RecursionError:
            raise ValueError("the JSON is nested too deeply") from None
        values.append(value)
    return values[0] if len(values) == 1 else values


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entry = dict(pairs)
    if len(entry) < len(pairs):
        seen: dict[str, Any] = {}
        for key, value in pairs:
            if seen.setdefault(key, value) != value:
                raise ValueError(f"the key {key!r} stands twice in one object")
    return entry


def records_from_json(data: Any) -> list[CaptionRecord]:
    """The captions in parsed JSON, or in the same shapes built in Python."""
    if isinstance(data, Mapping):
        container = next((data[key] for key in _CONTAINERS if _is_entries(data.get(key))), None)
        if container is not None and container is data.get("annotations"):
            return _coco_annotations(data)
        if container is not None:
            data = container
        elif {"text", "prediction"} & _fields(data).keys():
            data = [data]
        else:
            return records_from_mapping(data)
    if not isinstance(data, list | tuple):
        raise ValueError("expected a list of entries, or an object that maps images to captions")
    records: list[CaptionRecord] = []
    for number, entry in enumerate(data, 1):
        try:
            records.extend(_captions(entry, _NOTHING_KNOWN))
        except ValueError as error:
            raise ValueError(f"entry {number} {error}") from None
    return records


def records_from_mapping(captions: Mapping[Any, Any]) -> list[CaptionRecord]:
    """The captions in `{image: caption}` or `{image: [captions]}`."""
    records: list[CaptionRecord] = []
    for image, value in captions.items():
        try:
            records.extend(_captions(value, CaptionRecord(as_name(image) or str(image), "")))
        except ValueError as error:
            raise ValueError(f"the entry for {image} {error}") from None
    return records


def coco_file_names(data: Mapping[str, Any]) -> dict[str, str]:
    """The file name for each id in the `images` of a COCO file; the id where it has no name."""
    images = data["images"] if _is_entries(data.get("images")) else []
    fields = (_fields(image) for image in images if isinstance(image, Mapping))
    return {
        image_id: as_name(image.get("image")) or image_id
        for image in fields
        if (image_id := as_name(image.get("id")))
    }


def _coco_annotations(data: Mapping[str, Any]) -> list[CaptionRecord]:
    names = coco_file_names(data)
    return [
        record._replace(image=names.get(record.image, record.image))
        for record in records_from_json(data["annotations"])
    ]


def _is_entries(value: object) -> bool:
    """Whether this is a list of entries, each for its own image, not one image's captions."""
    if not (isinstance(value, list) and value and isinstance(value[0], Mapping)):
        return False
    return bool({"image", "id"} & _fields(value[0]).keys())


def _fields(entry: Mapping[Any, Any]) -> dict[Role, Any]:
    values = list(entry.values())
    return {
        role: values[places[0]] if len(places) == 1 else [values[place] for place in places]
        for role, places in field_roles(tuple(map(str, entry))).items()
    }


def _captions(value: Any, known: CaptionRecord) -> Iterator[CaptionRecord]:
    """Walk down to the texts, carrying what the levels above said of them."""
    if isinstance(value, str):
        yield CaptionRecord(known.image, value.strip(), *known[2:])
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _captions(item, known)
    elif isinstance(value, Mapping):
        fields = _fields(value)
        known = _described(known, fields)
        if "text" not in fields and "prediction" not in fields:
            keys = ", ".join(map(str, list(value)[:8]))
            raise ValueError(f"has no caption or text field (it has: {keys})")
        if "text" in fields:
            yield from _captions(fields["text"], known)
        if "prediction" in fields:
            yield from _captions(fields["prediction"], known._replace(is_prediction=True))
    elif isinstance(value, Caption):
        yield from (known._replace(text=caption.text) for caption in value.ranked)
    else:
        raise ValueError(f"has {'null' if value is None else repr(value)} in place of a caption")


def _described(known: CaptionRecord, fields: dict[Role, Any]) -> CaptionRecord:
    image, image_id = known.image, known.image_id
    if not image:
        name = as_name(fields.get("image"))
        # The `imgid` of Karpathy and SentiCap is a row number; a COCO name holds the real id.
        image_id = coco_number(name or "") or as_name(fields.get("id"))
        image = name or image_id or ""
    split = as_split(fields.get("split")) or known.split
    sentiment = as_sentiment(fields.get("sentiment")) or known.sentiment
    return CaptionRecord(image, "", split, sentiment, image_id, known.is_prediction)
