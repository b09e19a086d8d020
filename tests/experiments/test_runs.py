import shutil

import pytest

from cutline import Captioner
from cutline.experiments.data import Data
from cutline.experiments.runs import MissingModel, open_runs
from cutline.experiments.settings import ReproduceSettings


@pytest.fixture
def files(downloads):
    return Data(downloads, 3, print).coco().files


@pytest.fixture
def gibbs(tiny):
    own = {"method": "gibbs", "lm": tiny["bert"], "sweeps": 1, "length": 4}
    return lambda **changes: ReproduceSettings(**tiny).options(**own | changes)


@pytest.fixture
def captioned(monkeypatch):
    """The batches of files that reach a captioner."""
    batches, real = [], Captioner.caption_many

    def spy(self, images):
        if paths := [each.name for each in images if hasattr(each, "suffix")]:
            batches.append(paths)
        return real(self, images)

    monkeypatch.setattr(Captioner, "caption_many", spy)
    return batches


def test_a_run_goes_on_where_it_stopped(tmp_path, files, gibbs, captioned):
    first, second, third = files
    with open_runs(tmp_path, print) as runs:
        runs.captions("", gibbs(), {name: files[name] for name in (first, second)})
    with open_runs(tmp_path, print) as runs:
        made = runs.captions("", gibbs(), files)
        assert runs.captions("", gibbs(candidates=200), files) == made  # The default, spelt out.
        assert captioned == [[first, second], [third]]
        runs.captions("", gibbs(seed=1), files)
        runs.captions("", gibbs(candidates=100), files)
        assert len(captioned) == 4
    assert made[third].texts == [Captioner(gibbs()).caption(files[third]).text]


def test_timings_are_of_single_images_and_serve_the_tables_too(tmp_path, files, gibbs, captioned):
    with open_runs(tmp_path, print) as runs:
        timed = runs.captions("", gibbs(), files, timed=True)
        assert runs.captions("", gibbs(), files) == timed
        assert list(map(len, captioned)) == [1, 1, 1]
        runs.captions("", gibbs(sweeps=2), files)
        longer = runs.captions("", gibbs(sweeps=2), files, timed=True)
        assert list(map(len, captioned[3:])) == [3, 1, 1, 1]
    assert all(0 < timed[name].sentences < longer[name].sentences for name in files)


def test_a_damaged_image_is_named_and_tried_again(tmp_path, files, gibbs):
    lines, photo = [], tmp_path / "photo.jpg"
    photo.write_text("not a picture")
    with open_runs(tmp_path, lines.append) as runs:
        assert runs.captions("", gibbs(), {"photo": photo}) == {}
        assert "photo.jpg" in lines[0]
        shutil.copy(next(iter(files.values())), photo)
        assert list(runs.captions("", gibbs(), {"photo": photo})) == ["photo"]


def test_only_a_missing_language_model_lets_a_row_be_skipped(tmp_path, files, gibbs, tiny):
    with open_runs(tmp_path, print) as runs:
        with pytest.raises(MissingModel):
            runs.captions("", gibbs(lm=tiny["muppet"]), files)
        with pytest.raises(Exception, match="cannot load") as caught:
            runs.captions("", gibbs(matcher=tiny["muppet"]), files)
    assert not isinstance(caught.value, MissingModel)


def test_rows_are_timed_in_turns_on_each_image(tmp_path, files, gibbs, captioned):
    with open_runs(tmp_path, print) as runs:
        runs.time_in_turns({"few": gibbs(candidates=50), "many": gibbs()}, files)
        assert list(runs.captions("", gibbs(), files, timed=True)) == list(files)
    assert captioned == [[name] for name in files for _ in range(2)]
