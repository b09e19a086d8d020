import threading
from collections.abc import Callable
from dataclasses import dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cutline.options import Options
from cutline.web.worker import Worker


@dataclass(frozen=True)
class Work:
    answer: Callable
    is_urgent: bool = True
    batch_size: int = 3

    def __call__(self, questions):
        return self.answer(list(questions))


@pytest.fixture
def worker():
    worker = Worker()
    yield worker
    worker.close()


def held(worker):
    """Keeps the worker busy until the event is set."""
    began, release = threading.Event(), threading.Event()
    worker.submit(Work(lambda _: [began.set() or release.wait(30)]), [None])
    assert began.wait(30)
    return release


def endless(worker):
    began = threading.Event()

    def search(_):
        while True:
            began.set()
            worker.give_way()
            threading.Event().wait(0.001)

    [future] = worker.submit(Work(search, is_urgent=False), [None])
    assert began.wait(30)
    return future


@settings(max_examples=25)
@given(st.lists(st.integers(0, 2), max_size=20))
def test_each_gets_its_own_answer_from_full_batches_of_equal_work(kinds):
    worker, batches = Worker(), []
    works = [
        Work(lambda asked, kind=kind: batches.append(kind) or [(kind, x) for x in asked], kind > 0)
        for kind in range(3)
    ]
    release = held(worker)
    futures = [worker.submit(works[kind], [at])[0] for at, kind in enumerate(kinds)]
    release.set()
    assert [each.result(30) for each in futures] == [(kind, at) for at, kind in enumerate(kinds)]
    assert len(batches) == sum(-(-kinds.count(kind) // 3) for kind in range(3))
    assert batches == sorted(batches, key=lambda kind: kind == 0)  # The unhurried come last.
    worker.close()


def test_one_failure_spares_the_rest_of_its_batch(worker):
    good, bad = worker.submit(Work(lambda asked: [1 / each for each in asked]), [4, 0])
    assert good.result(30) == 0.25
    assert isinstance(bad.exception(30), ZeroDivisionError)


def test_a_withdrawn_question_is_never_asked(worker):
    asked, release = [], held(worker)
    first, second = worker.submit(Work(lambda given: asked.extend(given) or given), ["a", "b"])
    first.cancel()
    release.set()
    assert [second.result(30)] == asked == ["b"]


def test_urgent_work_runs_inside_slow_work_which_ends_once_nobody_waits(worker):
    slow = endless(worker)
    assert worker.submit(Work(list), ["quick"])[0].result(30) == "quick"
    assert not slow.done()
    slow.cancel()
    assert worker.submit(Work(list, is_urgent=False), ["next"])[0].result(30) == "next"


def test_closing_withdraws_everything(worker):
    slow = endless(worker)
    worker.close()
    assert slow.cancelled()
    assert worker.submit(Work(list), ["late"])[0].cancelled()


def test_a_sampler_gives_way_and_writes_what_it_would_have_written(studio, photos):
    cat, coffee = (studio.open(path) for path in photos[:2])
    options = Options(method="gibbs", length=4, sweeps=1, traced=True)
    alone = studio.caption(cat, options).result(300).caption
    studio.viewer.matcher.forget()
    slow, passes = studio.caption(cat, options), threading.Event()
    text_tower = studio.viewer.matcher.model.text_model
    with text_tower.embeddings.register_forward_hook(lambda *_: passes.set()):
        assert passes.wait(60)
    order = []
    slow.add_done_callback(lambda _: order.append("slow"))
    quick = studio.caption(coffee, Options())
    quick.add_done_callback(lambda _: order.append("quick"))
    assert slow.result(60).caption.text == alone.text
    assert order[0] == "quick"
