import os
import signal
import socket
import subprocess
import sys
from collections import Counter
from functools import partial
from importlib.util import find_spec

import pytest

from benchmarks.stand_in import StandIn
from cutline.errors import CutlineError
from cutline.jobs.cluster import connected, share_out
from tests.jobs.support import ROOT, counts, expected, library, no_model, run, texts, visible

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

GIB = 2**30


@pytest.fixture(scope="module")
def cluster():
    if find_spec("ray") is None:
        pytest.skip("needs the ray extra")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(ROOT))
        with connected("local") as ray:
            yield ray


def mortal(log, always=False):
    """Made here so that Ray sends the class itself: its workers cannot import this module."""

    class Mortal(StandIn):
        def __init__(self, log, options):
            super().__init__(options)
            self.log = log
            with log.open("a") as file:
                print(os.getpid(), file=file)

        def caption(self, image):
            if image.endswith("021.png") and (always or not self.log.with_suffix(".died").exists()):
                self.log.with_suffix(".died").touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return super().caption(image)

    return partial(Mortal, log)


def test_two_workers_with_one_killed_give_what_one_process_gives(cluster, tmp_path):
    def job(name, **keywords):
        folder = tmp_path / name
        return run(folder, {"n": 2}, output=folder / "out.jsonl", sidecar=True, **keywords)

    for name in ("alone", "ray"):
        library(tmp_path / name, 70)
        (tmp_path / name / "broken.png").touch()
    job("alone")
    summary = job("ray", captioner=mortal(tmp_path / "loads"), ray="local", workers=2)
    assert (tmp_path / "loads.died").exists()
    assert counts(summary) == (70, 0, 1)
    assert visible(tmp_path / "ray") == visible(tmp_path / "alone")
    loads = Counter((tmp_path / "loads").read_text().split())
    assert len(loads) >= 2
    assert set(loads.values()) == {1}
    assert counts(job("ray", captioner=no_model, ray="local")) == (0, 70, 1)


def test_a_file_that_always_kills_its_worker_ends_the_job(cluster, tmp_path):
    library(tmp_path / "photos", 24)
    with pytest.raises(CutlineError, match="Ray gave up"):
        run(tmp_path / "photos", captioner=mortal(tmp_path / "loads", True), ray="local", workers=1)


def test_another_process_joins_by_address_with_relative_paths(cluster, tmp_path):
    images = library(tmp_path / "photos", 3)
    address = cluster.get_runtime_context().gcs_address
    assert address.startswith("127.0.0.1:")
    job = f"run('photos', output='out.jsonl', ray={address!r}, workers=1)"
    command = [sys.executable, "-c", f"from tests.jobs.support import run; {job}"]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=120)
    assert texts(tmp_path / "out.jsonl") == {f"photos/{x.name}": expected(x) for x in images}


@pytest.mark.parametrize(
    ("resources", "workers", "device", "shares"),
    [
        ({"CPU": 2, "memory": 16 * GIB}, None, "auto", (2, 1, 0)),
        ({"CPU": 32, "memory": 64 * GIB}, None, "auto", (8, 4, 0)),
        ({"CPU": 32, "memory": 7 * GIB}, None, "auto", (2, 16, 0)),
        ({"CPU": 2, "memory": 16 * GIB}, 3, "auto", (3, 0.5, 0)),
        ({"CPU": 16, "GPU": 2}, None, "auto", (2, 8, 1)),
        ({"CPU": 16, "GPU": 2}, 6, "cuda", (6, 2, 0.33)),
        ({"CPU": 8, "GPU": 2, "memory": 64 * GIB}, None, "cpu", (2, 4, 0)),
        ({"CPU": 64, "GPU": 2, "node:a": 1, "node:b": 1}, None, "auto", (2, 4, 1)),
    ],
)
def test_workers_share_the_cluster(resources, workers, device, shares):
    assert share_out(resources, workers, device) == shares


def test_a_wrong_address_fails_at_once():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        silent = f"127.0.0.1:{deaf.getsockname()[1]}"
        for address, cause in ((silent, "no cluster answers"), ("lokal", "must be local, auto")):
            with pytest.raises(CutlineError, match=cause), connected(address):
                pass


def test_a_gpu_that_is_asked_for_must_exist():
    with pytest.raises(CutlineError, match="no GPU"):
        share_out({"CPU": 4}, None, "cuda")
