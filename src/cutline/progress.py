"""Progress bars, on standard error."""

from collections.abc import Iterable
from typing import Any, TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(
    items: Iterable[T] | None = None, *, label: str, unit: str, total: int | None = None
) -> "tqdm[Any]":
    """A bar with the rate and the time left. Work that ends within a second shows none."""
    return tqdm(items, desc=label, unit=unit, total=total, delay=1, mininterval=0.5)
