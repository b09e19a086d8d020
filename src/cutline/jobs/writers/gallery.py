"""Rows as one HTML page that can be searched, and that holds the rows for the next run."""

import json
import re
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from itertools import groupby
from typing import Any
from urllib.parse import quote

from cutline.jobs.recipe import digest_of
from cutline.jobs.record import Row
from cutline.jobs.writers.formats import Format

_ROWS = '<script type="application/json" id="rows">'
_SEAL = re.compile(r"<!-- cutline ([0-9a-f]+) -->\s*\Z")


def _render(rows: Sequence[Row]) -> list[str]:
    head, tail = files(__package__).joinpath("gallery.html").read_text("utf-8").split("FIGURES\n")
    groups = groupby(rows, key=lambda row: (row["file_name"], row.get("start")))
    figures = "".join(_figure(list(group)) for _, group in groups)
    data = json.dumps(rows).replace("<", "\\u003c")
    page = f"{head}{figures}{tail}{_ROWS}{data}</script>\n"
    page = page.encode("utf-8", "backslashreplace").decode()
    return [page, f"<!-- cutline {digest_of(page.split())} -->\n"]


def _figure(rows: list[Row]) -> str:
    best = rows[0]
    name = best["file_name"]
    details = [name, f"confidence {best['confidence']:.2f}"]
    if (start := best.get("start")) is not None:
        details.insert(1, f"at {start // 60:.0f}:{start % 60:04.1f}")
    link = _address(name) + ("" if start is None else f"#t={start}")
    shown = _address(best.get("preview") or name)
    notes = [", ".join(best.get("tags", ())), " \u00b7 ".join(details)]
    return (
        f'<figure><a href="{link}"><img loading="lazy" src="{shown}" '
        f'alt="{escape(best["text"])}"></a><figcaption>'
        + "".join(f"<p>{escape(row['text'])}</p> " for row in rows)
        + "".join(f"<small>{escape(note)}</small> " for note in notes if note)
        + "</figcaption></figure>\n"
    )


def _address(name: str) -> str:
    return quote(name, errors="surrogateescape")


def _parse(page: str) -> list[Any]:
    seal = _SEAL.search(page, max(0, len(page) - 100))
    if not seal or digest_of(page[: seal.start()].split()) != seal[1]:
        raise ValueError("the page was changed, and changes to a page cannot be kept")
    return list(json.loads(page.rpartition(_ROWS)[2].rpartition("</script>")[0]))


GALLERY = Format(_render, _parse)
