"""The same work on Ray Data. Workers read and caption; only the driver writes."""

import logging
import os
import pickle
import socket
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any
from unittest.mock import patch

from cutline.errors import CutlineError
from cutline.jobs.outcomes import Outcome
from cutline.jobs.settings import JobSettings
from cutline.jobs.sources import Source
from cutline.jobs.work import CaptionerMaker, caption_sources
from cutline.options import Options
from cutline.options.general import FILE_OPTIONS

_CORES_PER_WORKER = 4
_BYTES_PER_WORKER = 3 * 2**30
_IMAGES_PER_TASK, _IMAGES_PER_GPU_TASK = 32, 512
_SECONDS_TO_CONNECT = 10
_RETRIES = 3  # Ray itself would run a task that kills its worker again for ever.
_NO_REPORTS = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_DATA_USAGE_DISABLED": "1"}
_LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}  # Whatever its name says, Linux too.


class Worker:
    """Loads its models once, for the first task. A task is a pickled list of sources."""

    def __init__(self, make_captioner: CaptionerMaker, options: Options, previews: bool):
        self._captioner, self._previews = make_captioner(options), previews

    def __call__(self, batch: dict[str, Any]) -> dict[str, list[bytes]]:
        return {"answer": [pickle.dumps(self._answer(pickle.loads(x))) for x in batch["task"]]}

    def _answer(self, task: tuple[int, list[Source]]) -> tuple[int, list[Outcome]] | CutlineError:
        start, sources = task
        try:
            return start, list(caption_sources(self._captioner, sources, self._previews))
        except CutlineError as error:  # Such as a model that cannot be downloaded.
            return error


def caption_on_ray(
    sources: Sequence[Source],
    options: Options,
    settings: JobSettings,
    make_captioner: CaptionerMaker,
    previews: bool,
) -> Iterator[Outcome]:
    """An outcome for each source, as they finish. The task of a worker that dies is run again."""
    with connected(settings.ray or "local") as ray:
        resources = ray.cluster_resources()
        workers, cores, gpus = share_out(resources, settings.workers, options.device)
        most = _IMAGES_PER_GPU_TASK if gpus else _IMAGES_PER_TASK
        size = max(1, min(most, len(sources) // (2 * workers)))
        tasks = [
            {"task": pickle.dumps((start, _absolute(sources[start : start + size])))}
            for start in range(0, len(sources), size)
        ]
        answers = ray.data.from_items(tasks, override_num_blocks=len(tasks)).map_batches(
            Worker,
            fn_constructor_args=(make_captioner, _for_workers(options), previews),
            batch_size=1,
            compute=ray.data.ActorPoolStrategy(size=min(workers, len(tasks))),
            num_cpus=cores,
            num_gpus=gpus,
            max_task_retries=_RETRIES,
        )
        try:
            for batch in answers.iter_batches(batch_size=None, prefetch_batches=0):
                for answer in map(pickle.loads, batch["answer"]):
                    if isinstance(answer, CutlineError):
                        raise answer
                    for place, outcome in enumerate(answer[1], answer[0]):
                        yield outcome._replace(source=sources[place])
        except ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise CutlineError(f"Ray gave up: {cause} (the same command resumes)") from error


def share_out(
    resources: dict[str, float], workers: int | None, device: str
) -> tuple[int, float, float]:
    """How many workers to start, and the cores and GPUs of each."""
    cores, gpus = resources.get("CPU", 0), 0 if device == "cpu" else resources.get("GPU", 0)
    if device.startswith("cuda") and not gpus:
        raise CutlineError(f"--device {device}: Ray finds no GPU")
    if gpus:
        workers = workers or int(gpus)
    elif workers is None:
        fitting = resources.get("memory", 0) // _BYTES_PER_WORKER
        workers = int(max(1, min(max(2, cores // _CORES_PER_WORKER), cores, fitting)))
    if not cores:
        raise CutlineError("the Ray cluster has no CPUs yet: start a worker node first")
    machines = max(1, sum(name.startswith("node:") and "__" not in name for name in resources))
    most = _CORES_PER_WORKER if machines > 1 else cores  # A worker must fit on one machine.
    return workers, _each(cores, workers, most), _each(gpus, workers, 1)


def _each(amount: float, workers: int, most: float) -> float:
    """Ray takes whole numbers, or fractions that share one unit."""
    if not amount or amount >= workers:
        return min(most, amount // workers)
    return int(100 / -(-workers // amount)) / 100


def _absolute(sources: Sequence[Source]) -> list[Source]:
    here = os.getcwd()
    return [source._replace(path=os.path.join(here, source.path)) for source in sources]


def _for_workers(options: Options) -> Options:
    """Workers start in another folder, and each sees its own GPU as the first."""
    given = {name: getattr(options, name) for name in (*FILE_OPTIONS, "classifier")}
    changes: dict[str, Any] = {
        name: os.path.abspath(x) for name, x in given.items() if x and os.path.exists(x)
    }
    return replace(options, **changes, device=options.device.partition(":")[0])


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """Ray, connected and quiet. A connection that the calling program made is used and left."""
    if address not in ("local", "auto"):
        _check_address(address)
    settings = _NO_REPORTS | (_LOOPBACK_ONLY if address == "local" else {})
    with patch.dict(os.environ, {"RAY_BACKEND_LOG_LEVEL": "fatal", **os.environ, **settings}):
        import ray
        import ray.data

        with ExitStack() as stack:
            if not ray.is_initialized():
                stack.callback(ray.shutdown)
                _start(ray, address)
            yield ray


def _check_address(address: str) -> None:
    """Ray itself would go on trying a wrong one for minutes."""
    host, _, port = address.rpartition(":")
    if "/" in address or not (host and port.isdecimal() and int(port) < 2**16):
        raise CutlineError(f"--ray must be local, auto or the head's HOST:PORT, not {address!r}")
    try:
        socket.create_connection((host.strip("[]"), int(port)), _SECONDS_TO_CONNECT).close()
    except (OSError, UnicodeError) as error:
        raise CutlineError(f"--ray {address}: no cluster answers there ({error})") from None


def _start(ray: Any, address: str) -> None:
    quiet = {"logging_level": logging.ERROR, "log_to_driver": False}
    if address == "local":
        # With no dashboard, this server only reports usage. Even with reports off it calls the
        # clouds' metadata addresses, and Ray has no setting that leaves it out.
        with (
            patch("ray._private.node.Node.start_api_server"),
            patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        ):
            ray.init("local", include_dashboard=False, **quiet)
    else:
        try:
            ray.init(address, **quiet)
        except (ConnectionError, ValueError, ray.exceptions.RayError) as error:
            cause = " ".join(str(error).split())
            raise CutlineError(f"--ray {address}: cannot join the cluster: {cause}") from error
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
