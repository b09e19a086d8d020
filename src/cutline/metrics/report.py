"""What an evaluation returns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import isnan
from typing import Any, NamedTuple

from cutline.metrics.statistics import Statistics

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Evaluation(Mapping[str, float]):
    """Scores by metric, on the 0-100 scale. A share of nothing, as in CHAIRi, is NaN."""

    scores: dict[str, float]
    intervals: dict[str, tuple[float, float]]
    """95% bootstrap intervals over the images."""
    signature: dict[str, str]
    """How each score was made. Scores can be set side by side where these agree."""
    notes: list[str]
    images: list[str] = field(repr=False)
    statistics: dict[str, Statistics] = field(repr=False)

    def __getitem__(self, metric: str) -> float:
        return self.scores[metric]

    def __iter__(self) -> Iterator[str]:
        return iter(self.scores)

    def __len__(self) -> int:
        return len(self.scores)

    @cached_property
    def per_image(self) -> dict[str, dict[str, float]]:
        """For each image, under its name in the results, its scores."""
        columns = {name: each.per_image().tolist() for name, each in self.statistics.items()}
        return {
            image: {name: column[place] for name, column in columns.items()}
            for place, image in enumerate(self.images)
        }

    def to_json(self, per_image: bool = False) -> dict[str, Any]:
        data = {
            **_without_nan(self.scores),
            "images": len(self.images),
            "intervals": self.intervals,
            "signature": self.signature,
            "notes": self.notes,
            "format_version": FORMAT_VERSION,
        }
        if per_image:
            data["per_image"] = {name: _without_nan(row) for name, row in self.per_image.items()}
        return data


class Difference(NamedTuple):
    """A system's score less the baseline's, on the same images."""

    difference: float
    interval: tuple[float, float]
    p_value: float


@dataclass(frozen=True)
class Comparison:
    """Several systems scored on the images that they share. The first is the baseline."""

    evaluations: dict[str, Evaluation]
    differences: dict[str, dict[str, Difference]]
    """For each system but the first, by metric."""

    def to_json(self, per_image: bool = False) -> dict[str, Any]:
        return {
            "baseline": next(iter(self.evaluations)),
            "results": {name: each.to_json(per_image) for name, each in self.evaluations.items()},
            "differences": {
                name: {metric: difference._asdict() for metric, difference in by_metric.items()}
                for name, by_metric in self.differences.items()
            },
            "format_version": FORMAT_VERSION,
        }


def _without_nan(scores: Mapping[str, float]) -> dict[str, Any]:
    return {name: None if isnan(score) else score for name, score in scores.items()}
