"""One caption of one image, and the field names under which files keep it."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

Sentiment = Literal["positive", "negative"]
Role = Literal["image", "id", "text", "prediction", "split", "sentiment"]

# For each role, the names that files use, most telling first, without case or separators.
_FIELD_NAMES: dict[Role, str] = {
    "image": "filename imagename imagepath imagefile imagefilename image imgname imgpath img "
    "path filepath file photo picture imageurl name url",
    "id": "cocoid imageid imgid photoid id key",
    "text": "caption captions sentences references reference refs regions raw text phrase "
    "sentence comment description alttext alt",
    "prediction": "prediction predictions pred candidate hypothesis generatedcaption generatedtext",
    "split": "split",
    "sentiment": "sentiment",
}
# Beside an id, these may name something else, such as the system that wrote the caption.
_VAGUE_NAMES = ("name", "url")
_SENTIMENTS: dict[str, Sentiment] = {
    **dict.fromkeys(("1", "1.0", "pos", "positive"), "positive"),
    **dict.fromkeys(("0", "0.0", "-1", "-1.0", "neg", "negative"), "negative"),
}
_SPLITS = {"dev": "val", "valid": "val", "validation": "val", "training": "train"}


class CaptionRecord(NamedTuple):
    """A caption as a file gives it."""

    image: str
    """The file name or path where the file has one, otherwise the id."""
    text: str
    split: str | None = None
    """`train`, `val`, `test`, or another name such as Karpathy's `restval`."""
    sentiment: Sentiment | None = None
    image_id: str | None = None
    is_prediction: bool = False
    """True for a system's output in a file that may hold the references too."""


def texts_by_image(records: Iterable[CaptionRecord]) -> dict[str, list[str]]:
    """Group the captions by image, in the order of the file."""
    texts: dict[str, list[str]] = {}
    for record in records:
        texts.setdefault(record.image, []).append(record.text)
    return texts


@lru_cache(maxsize=256)
def field_roles(names: tuple[str, ...]) -> dict[Role, list[int]]:
    """Say which of these keys or columns play each role; `caption_1`, `caption_2` share one."""
    plain = [re.sub(r"[\W_]", "", name.lower()) for name in names]
    unnumbered = [name.rstrip("0123456789") for name in plain]
    roles: dict[Role, list[int]] = {}
    for role, known in _FIELD_NAMES.items():
        spelled = unnumbered if role in ("text", "prediction") else plain
        if best := next((name for name in known.split() if name in spelled), None):
            roles[role] = [place for place, name in enumerate(spelled) if name == best]
    if "id" in roles and "image" in roles and plain[roles["image"][0]] in _VAGUE_NAMES:
        del roles["image"]
    return roles


def as_name(value: object) -> str | None:
    """An id or a file name as text; spreadsheets and data frames save 139 as 139.0."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    name = str(value).strip()
    return (name[:-2] if name.endswith(".0") and name[:-2].isdigit() else name) or None


def as_split(value: object) -> str | None:
    name = "" if value is None else str(value).strip().lower()
    return _SPLITS.get(name, name) or None


def as_sentiment(value: object) -> Sentiment | None:
    return _SENTIMENTS.get(str(value).strip().lower())
