"""Rows as JSON Lines, COCO results or CSV, and back again with whatever a person added."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from cutline.jobs.record import Row

_BREAKS_LINES = re.compile(r"[\x85\u2028\u2029]")
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+@\uff1d\uff0b\uff0d\uff20-])")
_NUMBER = re.compile(r"'*[+-]?\d+(?:[.,]\d+)?")
COLUMNS = ("file_name", "text", "confidence", "tags", "start", "end")


class Format(NamedTuple):
    """`parse` raises ValueError for anything that `render` could not write again."""

    render: Callable[[Sequence[Row]], Iterable[str]]
    parse: Callable[[str], list[Any]]


def _render_lines(rows: Sequence[Row]) -> Iterator[str]:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for row in rows:
        yield _BREAKS_LINES.sub(lambda found: f"\\u{ord(found[0]):04x}", encode(row)) + "\n"


def _parse_lines(text: str) -> list[Any]:
    rows = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            rows += [json.loads(line)] if line.strip() else []
        except json.JSONDecodeError as error:
            raise ValueError(f"line {number} is not valid JSON: {error.msg}") from None
    return rows


def _coco_id(file_name: str) -> int | str:
    number = re.search(r"(?i)(?:^|/)(?:coco_[a-z]+\d{4}_)?([0-9]{1,18})\.\w+$", file_name)
    return int(number[1]) if number else file_name


def _render_coco(rows: Sequence[Row]) -> Iterator[str]:
    ids = {row["file_name"]: _coco_id(row["file_name"]) for row in rows}
    uses = Counter(ids.values())
    yield "["
    for place, row in enumerate(rows):
        name = row["file_name"]
        result = {"image_id": ids[name] if uses[ids[name]] == 1 else name}
        result.update(("caption" if key == "text" else key, x) for key, x in row.items())
        yield f"{',' if place else ''}\n{json.dumps(result)}"
    yield "\n]\n"


def _parse_coco(text: str) -> list[Any]:
    try:
        results = json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno} is not valid JSON: {error.msg}") from None
    if not isinstance(results, list) or not all(isinstance(each, dict) for each in results):
        raise ValueError("it is not a list of COCO results")
    rows = []
    for result in results:
        if "text" in result:
            raise ValueError("a result has a text field, where COCO has caption")
        row = {"text" if key == "caption" else key: x for key, x in result.items()}
        name = str(row.get("file_name"))
        if row.get("image_id") in (name, _coco_id(name)):  # Any other id is a person's, and stays.
            del row["image_id"]
        rows.append(row)
    return rows


def _cell(value: Any, guard: str = "'") -> Any:
    if isinstance(value, list):
        value = ", ".join(value)
    return guard + value if isinstance(value, str) and _is_formula(value) else value


def _is_formula(cell: str) -> bool:
    return bool(_FORMULA.match(cell)) and not _NUMBER.fullmatch(cell)


def _render_csv(rows: Sequence[Row]) -> list[str]:
    columns = list(dict.fromkeys([*COLUMNS[:3], *(key for row in rows for key in row)]))
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_cell, columns))
    for row in rows:
        # Behind "./" a name is no formula, and is still the file's path.
        others = (_cell(row.get(column, "")) for column in columns[1:])
        writer.writerow([_cell(row["file_name"], guard="./"), *others])
    return [text.getvalue()]


def _parse_csv(text: str) -> list[Any]:
    """Spreadsheets save with their own separator, and may pad rows or leave empty ones."""
    first = next((line for line in text.splitlines() if line.strip(' ,;\t"')), None)
    if first is None:
        return []
    separator = max(",;\t", key=first.count)
    try:
        lines = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
        table = [[_uncell(cell) for cell in line] for line in lines if "".join(line).strip()]
    except csv.Error as error:
        raise ValueError(f"line {lines.line_num} is not valid CSV: {error}") from None
    header = [
        name.strip().lower() if name.strip().lower() in COLUMNS else name for name in table[0]
    ]
    if not {"file_name", "text"} <= set(header):
        raise ValueError("its first row must name the columns file_name and text")
    named = [name for name in header if name]
    if len(set(named)) < len(named):
        raise ValueError("two columns have the same name")
    return [_csv_row(header, cells) for cells in table[1:]]


def _uncell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _is_formula(cell) else cell


def _csv_row(header: list[str], cells: list[str]) -> Row:
    cells = cells + [""] * (len(header) - len(cells))
    row: Row = {name: cell for name, cell in zip(header, cells, strict=False) if name}
    if sum(map(bool, row.values())) < sum(map(bool, cells)):
        raise ValueError(f"the row for {row['file_name']} has a cell under no column name")
    for column in row.keys() & {"confidence", "start", "end"}:
        if re.fullmatch(r"\s*\d+(?:[.,]\d+)?\s*", row[column]):
            row[column] = float(row[column].replace(",", "."))
    row["file_name"] = re.sub(  # Bytes of a name that are not UTF-8 were written as escapes.
        r"\\u(dc[89a-f][0-9a-f])", lambda found: chr(int(found[1], 16)), row["file_name"]
    )
    return row


JSON_LINES = Format(_render_lines, _parse_lines)
COCO_RESULTS = Format(_render_coco, _parse_coco)
CSV = Format(_render_csv, _parse_csv)
