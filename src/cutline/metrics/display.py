"""Evaluations as text for a terminal."""

from collections.abc import Iterator
from math import isnan

from cutline.metrics.report import Comparison, Difference, Evaluation
from cutline.metrics.settings import NEED_MATCHER


def describe(comparison: Comparison, matcher: str, per_image: bool) -> str:
    """A block for each system: its scores, intervals and differences, then the signatures."""
    baseline = next(iter(comparison.evaluations))
    blocks = []
    for name, evaluation in comparison.evaluations.items():
        count = len(evaluation.images)
        differences = comparison.differences.get(name, {})
        rows = [["metric", "score", "95% interval" if evaluation.intervals else ""]]
        if differences:
            rows[0] += [f"against {baseline}", "95% interval", "p"]
        for metric, score in evaluation.items():
            label = f"{metric} ({matcher})" if metric in NEED_MATCHER else metric
            row = [label, _number(score), _range(evaluation.intervals.get(metric))]
            rows.append(row + _difference(differences.get(metric)))
        lines = [f"{name}: {count:,} image{'s' * (count != 1)}", *_aligned(rows)]
        blocks.append("\n".join(lines + [f"note: {note}" for note in evaluation.notes]))
        if per_image:
            blocks.append("\n".join(_per_image(evaluation)))
    blocks.append("\n".join(_signatures(comparison.evaluations[baseline])))
    return "\n\n".join(blocks)


def _number(score: float) -> str:
    return "-" if isnan(score) else str(score) if isinstance(score, int) else f"{score:.2f}"


def _range(interval: tuple[float, float] | None) -> str:
    return f"{interval[0]:.2f} to {interval[1]:.2f}" if interval else ""


def _difference(gap: Difference | None) -> list[str]:
    return [f"{gap.difference:+.2f}", _range(gap.interval), f"{gap.p_value:.3g}"] if gap else []


def _aligned(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(len(row[i]) for row in rows if i < len(row)) for i in range(len(rows[0]))]
    for label, *cells in rows:
        right = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=False))
        yield "  ".join([label.ljust(widths[0]), *right]).rstrip()


def _per_image(evaluation: Evaluation) -> Iterator[str]:
    rows = [
        [image if image.isprintable() else ascii(image), *map(_number, scores.values())]
        for image, scores in evaluation.per_image.items()
    ]
    return _aligned([["image", *evaluation.statistics], *rows])


def _signatures(evaluation: Evaluation) -> Iterator[str]:
    sharing: dict[str, list[str]] = {}
    for metric, signature in evaluation.signature.items():
        sharing.setdefault(signature, []).append(metric)
    for signature, metrics in sharing.items():
        yield f"signature of {', '.join(metrics)}: {signature}"
