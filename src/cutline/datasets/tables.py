"""Captions in rows: CSV, TSV, Flickr token files, and plain lists of sentences."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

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

_TITLE_LINES = 30
_NAMED_ROW = re.compile(
    rf'\s*+"?[^\t,;|]*?{IMAGE_SUFFIX}(?:#\d+)?"?(?: *([\t,;|])|( ))', re.IGNORECASE
)
_NUMBERED_ROW = re.compile(r'\s*"?\d+"? *([\t,;|])')
# The apostrophe with which careful writers, Cutline among them, keep a cell from being a formula.
_FORMULA_GUARD = re.compile(r"^'(?=[=+@-])")
_CAPTION_NUMBER = re.compile(r"(\.\w+)#\d+$")


class _Layout(NamedTuple):
    start: int
    """The first line after the titles and the header."""
    separator: str
    columns: Columns
    width: int


def records_from_table(text: str, *, is_table: bool) -> list[CaptionRecord]:
    """The captions in a text file. Unless `is_table`, it may be one sentence a line."""
    # Not splitlines(): it also breaks at characters that a caption may hold.
    lines = text.split("\n")
    if layout := _layout(lines, is_table):
        return list(_records(lines, *layout))
    return [CaptionRecord("", line.strip()) for line in lines if line.strip()]


def _layout(lines: list[str], is_table: bool) -> _Layout | None:
    text_header = None
    for place, line in enumerate(lines[:_TITLE_LINES]):
        # In a list of sentences, one line may look like a header or a row by chance.
        sample = [each for each in lines[place : place + _TITLE_LINES] if each.strip()]
        header = _header(lines, place, max(",\t;|", key=line.count))
        if {"text", "prediction"} & header.columns.keys():
            if not {"image", "id"} & header.columns.keys():
                text_header = text_header or (header if is_table or not place else None)
            elif is_table or _most([header.separator in each for each in sample]):
                return header
            continue
        separator = _row_separator(line, is_table and not text_header)
        if separator and (is_table or _most([_starts_row(each, separator) for each in sample])):
            return _layout_from_row(lines, place, separator)
    return text_header


def _most(answers: list[bool]) -> bool:
    return 2 * sum(answers) > len(answers)


def _header(lines: list[str], place: int, separator: str) -> _Layout:
    cells = tuple(lines[place].split(separator))
    return _Layout(place + 1, separator, field_roles(cells), len(cells))


def _row_separator(line: str, is_table: bool) -> str | None:
    """The mark after the image's name or id, if the line starts with one."""
    if named := _NAMED_ROW.match(line):
        return named[1] or (None if " " in named[0].strip() else " ")
    numbered = _NUMBERED_ROW.match(line)
    # In a list of sentences, "1,000 people march" is no row.
    return numbered[1] if numbered and (is_table or numbered[1] == "\t") else None


def _layout_from_row(lines: list[str], place: int, separator: str) -> _Layout:
    """The columns where rows start with an image, under a header only partly known, or none."""
    cells = next(_rows(lines, place, separator))[1]
    above = _header(lines, max(place - 1, 0), separator)
    if place and separator != " " and above.columns and above.width > 1:
        if "text" in above.columns:
            return above._replace(columns={**above.columns, "image": [0]})
        is_clear = above.width == 2 and [1] not in above.columns.values()
        text = 1
    else:
        text = 2 if separator != " " and len(cells) > 2 and cells[1].strip().isdigit() else 1
        is_clear = separator != "\t" or not "".join(cells[text + 1 :]).strip()
    if not is_clear:
        raise ValueError(
            "cannot tell which column holds the captions; name it caption in a header line"
        )
    return _Layout(place, separator, {"image": [0], "text": [text]}, text + 1)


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
    return _row_separator(line, False) == separator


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
        if "'" in line:
            cells = [_FORMULA_GUARD.sub("", cell) for cell in cells]
        field = {role: cells[places[0]] for role, places in columns.items()}
        image_id = as_name(field.get("id"))
        image = as_name(_CAPTION_NUMBER.sub(r"\1", field.get("image", "").strip())) or image_id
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
