import errno
import random
import resource
import signal
import subprocess
import time
from itertools import count

import pytest

from benchmarks.stand_in import StandIn
from cutline.errors import CutlineError
from cutline.jobs.record import Record
from cutline.jobs.run import Job
from cutline.jobs.saved import read_saved, save_edit
from cutline.jobs.settings import JobSettings
from cutline.options import Options
from tests.jobs.support import (
    COMMAND,
    ROOT,
    counts,
    expected,
    library,
    rows,
    run,
    texts,
    visible,
)


def outputs(folder):
    return {"output": folder / "out.jsonl", "sidecar": True, "xmp": True}


def start(folder, *flags, **keywords):
    flags = flags or ("-o", folder / "out.jsonl", "--sidecar", "--xmp")
    return subprocess.Popen(
        [*COMMAND, folder, *flags], cwd=ROOT, stderr=subprocess.PIPE, **keywords
    )


def undisturbed(folder, images):
    library(folder, images)
    run(folder, **outputs(folder))
    return visible(folder)


def wait_for_a_new_caption(folder, process):
    before = len(list(folder.glob("*.xmp")))
    while len(list(folder.glob("*.xmp"))) == before:
        assert process.poll() is None, "the run ended before it could be stopped"
        time.sleep(0.002)


def assert_nothing_is_half_written(folder, whole):
    for name, data in visible(folder).items():
        if name == "out.jsonl":
            lines = data.splitlines(keepends=True)
            assert len(set(lines)) == len(lines)
            assert set(lines) <= set(whole[name].splitlines(keepends=True))
        else:
            assert data == whole[name]


def test_twenty_kills_lose_nothing_and_double_nothing(tmp_path):
    whole, folder = undisturbed(tmp_path / "calm", 300), tmp_path / "killed"
    images, moments, finished = library(folder, 300), random.Random(6), set()
    for _ in range(20):
        with start(folder) as process:
            wait_for_a_new_caption(folder, process)
            time.sleep(moments.uniform(0, 0.005))
            process.kill()
        assert_nothing_is_half_written(folder, whole)
        saved = read_saved(images, JobSettings(output=folder / "out.jsonl"))
        assert finished | {str(x.with_suffix("")) for x in folder.glob("*.xmp")} <= saved.keys()
        finished = set(saved)
    summary = run(folder, **outputs(folder))
    assert summary.skipped >= 20
    assert summary.notes == []
    assert visible(folder) == whole
    assert not list(folder.rglob("*.part"))


class Crash(BaseException):
    pass


@pytest.mark.parametrize("redo", [False, True])
def test_a_crash_at_every_single_write_is_made_good(redo, tmp_path, monkeypatch):
    whole = undisturbed(tmp_path / "calm", 2)
    for moment in count():
        library(folder := tmp_path / str(moment), 2)
        if redo:
            run(folder, {"seed": 5}, **outputs(folder))
        writes = count()

        def dying(write, writes=writes, moment=moment):
            def attempt(*arguments):
                if next(writes) >= moment:  # A dead process cannot tidy up either.
                    raise Crash
                write(*arguments)

            return attempt

        with monkeypatch.context() as patch:
            patch.setattr(Record, "append", dying(Record.append))
            patch.setattr(Record, "replace", dying(Record.replace))
            try:
                run(folder, redo=redo, **outputs(folder))
                break
            except Crash:
                pass
        run(folder, redo=redo, **outputs(folder))
        assert visible(folder) == whole, moment
    assert moment > 12


def test_ctrl_c_saves_what_is_finished_and_says_so(tmp_path):
    library(tmp_path, 300)
    with start(tmp_path, preexec_fn=lambda: signal.signal(2, signal.SIG_DFL)) as process:
        wait_for_a_new_caption(tmp_path, process)
        process.send_signal(signal.SIGINT)
        message = process.stderr.read().decode()
    assert process.returncode == 130
    assert "Traceback" not in message
    assert len(list(tmp_path.glob("*.xmp"))) <= len(rows(tmp_path / "out.jsonl")) < 300


def test_a_full_disk_stops_the_run_and_the_next_goes_on(tmp_path):
    whole, folder = undisturbed(tmp_path / "calm", 60), tmp_path / "full"
    library(folder, 60)
    with start(
        folder, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
    ) as process:
        message = process.stderr.read().decode()
    assert process.returncode == 1
    assert "cannot write" in message
    assert "Traceback" not in message
    assert_nothing_is_half_written(folder, whole)
    finished = len(list(folder.glob("*.xmp")))
    assert run(folder, **outputs(folder)).skipped == finished > 0
    assert visible(folder) == whole


def test_a_full_disk_is_not_taken_for_one_bad_sidecar(tmp_path, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    library(tmp_path, 3)
    monkeypatch.setattr(Record, "replace", full)
    with pytest.raises(CutlineError, match=r"cannot write .*000\.txt: no space left"):
        run(tmp_path, sidecar=True)


def test_two_runs_share_the_sidecars_of_one_folder(tmp_path):
    images = library(tmp_path, 150)
    processes = [start(tmp_path, "--sidecar", "--seed", seed) for seed in "01"]
    reports = [process.communicate()[1].decode().splitlines()[-1] for process in processes]
    assert sum(int(report.split()[0]) for report in reports) == 150
    saved = read_saved(images, JobSettings(sidecar=True))
    assert [each.by_hand for each in saved.values()] == [False] * 150


def test_a_running_job_turns_away_another_but_takes_in_edits(tmp_path):
    images, output = library(tmp_path, 8), tmp_path / "out.jsonl"
    settings = JobSettings(output=output)
    running = Job(tmp_path, Options(), settings, StandIn).run()
    next(running), next(running)
    with pytest.raises(CutlineError, match="another run is writing"):
        run(tmp_path, output=output)
    save_edit(images[3], "Saved while it waited in the batch.", settings)
    next(running)
    output.write_text(output.read_text().replace(expected(images[0]), "Typed in an editor."))
    list(running)
    edits = {"000.png": "Typed in an editor.", "003.png": "Saved while it waited in the batch."}
    assert texts(output) == {image.name: expected(image) for image in images} | edits
    assert counts(run(tmp_path, output=output)) == (0, 8, 0)
