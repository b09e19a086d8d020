"""The one thread that runs the models, which are not thread-safe."""

import threading
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any, NamedTuple, Protocol


class Work(Hashable, Protocol):
    """A way to answer many questions at once. Questions for equal work share a batch."""

    @property
    def is_urgent(self) -> bool: ...

    @property
    def batch_size(self) -> int: ...

    def __call__(self, questions: Sequence[Any], /) -> Sequence[Any]:
        """An answer or an exception for each question."""


class _Task(NamedTuple):
    work: Work
    question: Any
    answer: Future[Any]


class _Abandoned(BaseException):
    """Unwinds a batch for which nobody waits. No method's own error handling may catch it."""


class Worker:
    """Takes urgent work first and the rest in order. Cancel a future to withdraw its question."""

    def __init__(self) -> None:
        self._waiting: list[_Task] = []
        self._running: list[_Task] = []
        self._changed = threading.Condition()
        self._is_closed = False
        self._thread = threading.Thread(target=self._serve, name="models", daemon=True)
        self._thread.start()

    def submit(self, work: Work, questions: Sequence[Any]) -> list[Future[Any]]:
        tasks = [_Task(work, question, Future()) for question in questions]
        with self._changed:
            self._waiting += tasks
            self._changed.notify()
            if self._is_closed:
                self.close()
        return [task.answer for task in tasks]

    def give_way(self) -> None:
        """Call this wherever the models are free during slow work: one urgent batch runs here."""
        if threading.current_thread() is not self._thread:
            return
        if all(task.answer.cancelled() for task in self._running):
            raise _Abandoned
        if not self._running[0].work.is_urgent:
            self._run(self._take(lambda work: work.is_urgent))

    def close(self) -> None:
        """Withdraw every question."""
        with self._changed:
            self._is_closed = True
            for task in (*self._waiting, *self._running):
                task.answer.cancel()
            self._changed.notify()

    def join(self, seconds: float) -> None:
        self._thread.join(seconds)

    def _serve(self) -> None:
        while not self._is_closed:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._is_closed)
            self._run(self._take(lambda work: work.is_urgent) or self._take(lambda work: True))

    def _take(self, is_wanted: Callable[[Work], bool]) -> list[_Task]:
        with self._changed:
            waiting = [task for task in self._waiting if not task.answer.cancelled()]
            work = next((task.work for task in waiting if is_wanted(task.work)), None)
            batch = (
                [each for each in waiting if each.work == work][: work.batch_size] if work else []
            )
            taken = {task.answer for task in batch}
            self._waiting = [task for task in waiting if task.answer not in taken]
        return batch

    def _run(self, batch: list[_Task]) -> None:
        if not batch:
            return
        interrupted, self._running = self._running, batch
        try:
            answers = batch[0].work([task.question for task in batch])
        except _Abandoned:
            return
        except Exception as error:
            if len(batch) > 1:  # One question must not fail the others.
                for task in batch:
                    self._run([task])
                return
            answers = [error]
        finally:
            self._running = interrupted
        for task, answer in zip(batch, answers, strict=True):
            with suppress(InvalidStateError):  # It was withdrawn meanwhile.
                if isinstance(answer, Exception):
                    task.answer.set_exception(answer)
                else:
                    task.answer.set_result(answer)
