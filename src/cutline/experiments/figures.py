"""The papers' figures."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from torch import Tensor

from cutline.experiments.scores import Scores

Lines = Mapping[str, Mapping[int, str]]
"""For each line, the row that stands at each value of the horizontal axis."""


def curves(scores: Scores, lines: Lines, across: str, panels: Mapping[str, str]) -> Figure:
    """A panel for each metric, which maps to its label, with the intervals as bands."""
    figure = Figure(figsize=(4.6 * len(panels), 3.3), layout="constrained")
    for place, (metric, label) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(1, len(panels), place)
        for line, rows in lines.items():
            points = {x: scores.estimate(y, metric) for x, y in rows.items() if y in scores.made}
            if points:
                xs = list(points)
                lows, highs = np.array([each.interval for each in points.values()]).T
                axes.plot(xs, [each.value for each in points.values()], ".-", label=line)
                axes.fill_between(xs, lows, highs, alpha=0.15)
                axes.set_xticks(xs)
        axes.set(xlabel=across, ylabel=label)
        if metric in ("Seconds", "Sentences"):
            axes.set_ylim(bottom=0)
    figure.axes[0].legend()
    figure.suptitle(f"{len(next(iter(scores.made.values())))} images; 95% intervals", fontsize=10)
    return figure


def dimensions(
    images: Sequence[str], vectors: Mapping[str, Tensor], shown: Sequence[int]
) -> Figure:
    """A panel for each image, with some dimensions of each kind of vector."""
    figure = Figure(figsize=(8, 1.9 * len(images) + 0.6), layout="constrained")
    for place, image in enumerate(images):
        axes = figure.add_subplot(len(images), 1, place + 1)
        for label, rows in vectors.items():
            axes.plot(rows[place, list(shown)].tolist(), ".-", linewidth=1, label=label)
        axes.set_title(image, fontsize=9, parse_math=False)
    figure.axes[-1].set_xlabel(f"{len(shown)} dimensions, drawn at random")
    figure.legend(figure.axes[0].lines, vectors, loc="outside upper center", ncols=len(vectors))
    return figure
