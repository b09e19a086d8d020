"""Captions in rows: CSV, TSV, Flickr token files, and plain lists of sentences."""

import csv
import re
from collections.abc import Iterator

from cutline.datasets.matching import IMAGE_SUFFIX
from cutline.datasets.records import (
    CaptionRecord,
    Role,
    as_name,
    as_sentiment,
    as_split,
    field_roles,
)

Columns = dict[Role, list[int]]

_SEPARATORS = "\t,;|"
_TITLE_LINES = 30
_TOKEN_LINE = re.compile(r"\s*([^\t,;|]+?\.\w+)#\d+(?:[\t,;| ]|$)(.*)")
_NAMED_ROW = re.compile(rf'\s*"?[^\t,;|]*?{IMAGE_SUFFIX}"?(?: *([\t,;|])|( ))', re.IGNORECASE)
_NUMBERED_ROW = re.compile(r'\s*"?\d+"? *([\t,;|])')


def records_from_table(text: str, *, is_table: bool) -> list[CaptionRecord]:
    """The captions in a text file. Unless `is_table`, it may be one sentence a line."""
    # Not splitlines(): it also breaks at characters that a caption may hold.
    lines = text.split("\n")
    for place, line in enumerate(lines[:_TITLE_LINES]):
        if header := _header(line, alone=False):
            return list(_records(lines, place + 1, *header))
        if _TOKEN_LINE.match(line):
            return list(_token_records(lines, place))
        if separator := _headless_separator(lines, place, is_table):
            columns, width = _headless_columns(line, separator)
            return list(_records(lines, place, separator, columns, width))
    for place, line in enumerate(lines[: _TITLE_LINES if is_table else 1]):
        if header := _header(line, alone=True):
            return list(_records(lines, place + 1, *header))
    return [CaptionRecord("", line.strip()) for line in lines if line.strip()]


def _header(line: str, *, alone: bool) -> tuple[str, Columns, int] | None:
    """Read the line as a header that names the captions and, unless `alone`, the images."""
    splits = (
        (mark, [cell.strip(' "') for cell in line.split(mark)])
        for mark in (_SEPARATORS if any(mark in line for mark in _SEPARATORS) else ",")
    )
    for separator, cells in sorted(splits, key=lambda split: -len(split[1])):
        columns = field_roles(tuple(cells))
        has_text = "text" in columns or "prediction" in columns
        if has_text and (alone or "image" in columns or "id" in columns):
            return separator, columns, len(cells)
    return None


def _headless_separator(lines: list[str], place: int, is_table: bool) -> str | None:
    if named := _NAMED_ROW.match(lines[place]):
        is_bare_name = named[1] or " " not in named[0].strip()
        return (named[1] or named[2]) if is_bare_name else None
    numbered = _NUMBERED_ROW.match(lines[place])
    # In a list of sentences, "1,000 people march" is no row.
    if not numbered or not (is_table or numbered[1] == "\t"):
        return None
    is_under_text_header = any(_header(line, alone=True) for line in lines[:place])
    return None if is_under_text_header else numbered[1]


def _headless_columns(line: str, separator: str) -> tuple[Columns, int]:
    cells = line.split(separator)
    has_caption_number = separator != " " and len(cells) > 2 and cells[1].strip(' "').isdigit()
    text = 2 if has_caption_number else 1
    return {"image": [0], "text": [text]}, text + 1


def _token_records(lines: list[str], start: int) -> Iterator[CaptionRecord]:
    for number, line in enumerate(lines[start:], start + 1):
        if match := _TOKEN_LINE.match(line):
            yield CaptionRecord(match[1], match[2].strip())
        elif line.strip() and not line.startswith("#"):
            raise ValueError(f"line {number} does not start with NAME#NUMBER as the others do")


def _rows(lines: list[str], start: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line number. A stray quotation mark is text, and swallows no rows."""
    while start < len(lines):
        cells, used = lines[start].split(separator), 1
        if '"' in lines[start] and separator != " ":
            rest = (lines[place] + "\n" for place in range(start, len(lines)))
            reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
            try:
                quoted = next(reader)
            except csv.Error:
                pass
            else:
                inside = lines[start + 1 : start + reader.line_num]
                if not any(_starts_row(line, separator) for line in inside):
                    cells, used = quoted, reader.line_num
        yield start + 1, cells
        start += used


def _starts_row(line: str, separator: str) -> bool:
    match = _NAMED_ROW.match(line) or (separator == "\t" and _NUMBERED_ROW.match(line))
    return bool(match and match[1] == separator)


def _records(
    lines: list[str], start: int, separator: str, columns: Columns, width: int
) -> Iterator[CaptionRecord]:
    texts = [(place, False) for place in columns.get("text", [])]
    texts += [(place, True) for place in columns.get("prediction", [])]
    is_wide = len(columns.get("text", [])) > 1
    header = lines[start - 1] if start else None
    for number, cells in _rows(lines, start, separator):
        line = lines[number - 1]
        if line == header or not any(cell.strip() for cell in cells):
            continue
        if line.startswith("# ") and not _starts_row(line, separator):
            continue
        cells = _fitted(cells, number, separator, width, [place for place, _ in texts])
        field = {role: cells[places[0]] for role, places in columns.items()}
        image_id = as_name(field.get("id"))
        image = as_name(field.get("image")) or image_id
        if not image and ("image" in columns or "id" in columns):
            raise ValueError(f"line {number} has a caption but names no image")
        about = as_split(field.get("split")), as_sentiment(field.get("sentiment")), image_id
        for place, is_prediction in texts:
            if (text := cells[place].strip()) or is_prediction or not is_wide:
                yield CaptionRecord(image or "", text, *about, is_prediction)


def _fitted(
    cells: list[str], number: int, separator: str, width: int, texts: list[int]
) -> list[str]:
    """Bring a row to the header's width, where there is only one way to do so."""
    while len(cells) > width and not cells[-1].strip():
        cells.pop()
    if len(cells) == width:
        return cells
    if texts == [width - 1]:
        if len(cells) > width:
            return [*cells[: width - 1], separator.join(cells[width - 1 :])]
        # Kaggle's Flickr30k file has a row that lacks the mark after the caption's number.
        if len(cells) == width - 1 > 1 and re.match(r"\s*\d+\s+\S", cells[-1]):
            return [*cells[:-1], *cells[-1].split(maxsplit=1)]
    if min(texts) < len(cells) < width:
        return cells + [""] * (width - len(cells))
    raise ValueError(
        f"line {number} has {len(cells)} fields where {width} are expected; "
        f"a caption that holds {separator!r} or a line break needs quotation marks around it"
    )
