"""Searches written for one image, whose model calls are batched across many.

A search is a generator. `answers = yield from ask(model, questions)` pauses it until the
others have asked too.
"""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Sequence
from itertools import islice
from typing import Any, TypeVar

T = TypeVar("T")
Model = Callable[[Sequence[Any]], Iterable[Any]]
Search = Generator[tuple[Model, Sequence[Any]], list[Any], T]


def ask(model: Model, questions: Sequence[Any]) -> Search[list[Any]]:
    return (yield model, questions) if questions else []


def run_together(searches: Sequence[Search[T]]) -> list[T]:
    results: dict[int, T] = {}
    answers: dict[int, Any] = dict.fromkeys(range(len(searches)))
    while answers:
        waiting: dict[Model, dict[int, Sequence[Any]]] = defaultdict(dict)
        for number, answer in answers.items():
            try:
                model, questions = searches[number].send(answer)
                waiting[model][number] = questions
            except StopIteration as finished:
                results[number] = finished.value
        answers = {}
        for model, asked in waiting.items():
            replies = iter(model([question for each in asked.values() for question in each]))
            answers.update(
                {number: list(islice(replies, len(each))) for number, each in asked.items()}
            )
    return [results[number] for number in range(len(searches))]
