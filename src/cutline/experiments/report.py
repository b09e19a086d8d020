"""An experiment's results: Markdown to read, and JSON with every score and caption."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import isnan
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from cutline.experiments.claims import Finding
from cutline.experiments.scores import Estimate, Scores
from cutline.storage import replacing

FORMAT_VERSION = 1
Published = Mapping[str, Mapping[str, float]]
"""A paper's figures, by row and metric, on our 0-100 scale."""


@dataclass
class Report:
    name: str
    title: str
    blocks: list[str] = field(default_factory=list)
    claims: dict[str, Finding] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    models: dict[str, str] = field(default_factory=dict)  # By what they did.
    tables: dict[str, dict[str, Any]] = field(default_factory=dict)
    figure: Figure | None = None

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def table(
        self,
        heading: str,
        scores: Scores,
        rows: Iterable[str],
        metrics: Sequence[str],
        paper: Published,
    ) -> None:
        """Each of our rows above the paper's, and then the rows that only the paper has."""
        lines, rows = [], list(rows)
        self.tables[heading] = kept = {}
        for row in dict.fromkeys([*rows, *paper]):
            if row in rows:
                found = {x: scores.estimate(row, x) for x in metrics if scores.has(row, x)}
                cells = (_cell(found[x]) if x in found else "not run" for x in metrics)
                lines.append([row, *cells])
                kept[row] = {
                    "scores": {x: _plain(each) for x, each in found.items()},
                    "images": {x: y._asdict() for x, y in scores.made.get(row, {}).items()},
                }
            if row in paper:
                cells = (f"*{paper[row][x]:g}*" if x in paper[row] else "" for x in metrics)
                lines.append([f"*{row}, in the paper*", *cells])
        self.blocks.append(f"{heading}:\n\n{_table(['', *metrics], lines)}")

    def __str__(self) -> str:
        parts = [f"# {self.name}: {self.title}", *self.blocks]
        if self.figure:
            parts.append(f"![{self.title}]({self.name}.png)")
        if self.claims:
            rows = [
                [claim, f"**{verdict}**" + (f", {caveat}" if caveat else ""), evidence]
                for claim, (verdict, evidence, caveat) in self.claims.items()
            ]
            parts.append(_table(["claim", "verdict", "evidence"], rows))
        models = "; ".join(f"{role}: `{name}`" for role, name in self.models.items())
        parts.append("\n".join(f"- {note}" for note in [f"Models. {models}.", *self.notes]))
        return "\n\n".join(parts) + "\n"

    def save(self, folder: Path, settings: Mapping[str, Any]) -> None:
        data = {
            "format_version": FORMAT_VERSION,
            "experiment": self.name,
            "settings": settings,
            "models": self.models,
            "claims": {claim: finding._asdict() for claim, finding in self.claims.items()},
            "notes": self.notes,
            "tables": self.tables,
        }
        for suffix, text in (("md", str(self)), ("json", json.dumps(data, indent=1) + "\n")):
            with replacing(folder / f"{self.name}.{suffix}") as partial:
                partial.write_text(text, encoding="utf-8")
        if self.figure:
            with replacing(folder / f"{self.name}.png") as partial:
                self.figure.savefig(partial, format="png", dpi=100)


def _cell(estimate: Estimate) -> str:
    value, bounds = estimate
    if isnan(value):
        return "undefined"
    if bounds is None:
        return f"{round(value, 1):g}"
    digits = 0 if abs(value) >= 200 else 1
    return "{:.{d}f} ({:.{d}f} to {:.{d}f})".format(value, *bounds, d=digits)


def _plain(estimate: Estimate) -> dict[str, Any] | None:
    return None if isnan(estimate.value) else estimate._asdict()


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])
