import numpy as np
import pytest
from PIL import Image

from tests.jobs.support import counts, no_model, paint, rows, run

av = pytest.importorskip("av")

from cutline.jobs.video import scenes_of  # noqa: E402

SECONDS = (1.0, 2.0, 1.5, 1.0)


def film(path, photos, rotation=0, **options):
    """Each photo for its number of seconds, under a camera that pans."""
    with av.open(str(path), "w", options=options) as video:
        stream = video.add_stream("mpeg4", rate=20, width=128, height=96, bit_rate=400_000)
        stream.set_display_rotation(rotation)
        for photo, seconds in zip(photos, SECONDS, strict=False):
            still = Image.open(photo).convert("RGB").resize((176, 96))
            for step in range(int(seconds * 20)):
                frame = av.VideoFrame.from_image(still.crop((step, 0, step + 128, 96)))
                video.mux(stream.encode(frame))
        video.mux(stream.encode())
    return path


@pytest.mark.parametrize("name", ["clip.MP4", "clip.mkv", "clip.avi"])
def test_each_scene_is_found_with_its_time_and_a_frame_from_it(name, photos, tmp_path):
    frames, starts, ends = zip(*scenes_of(str(film(tmp_path / name, photos))), strict=True)
    assert starts == pytest.approx([0, 1, 3, 4.5], abs=0.11)
    assert ends == pytest.approx([1, 3, 4.5, 5.5], abs=0.11)
    for frame, photo, seconds in zip(frames, photos, SECONDS, strict=True):
        middle = int(seconds * 10)
        still = (
            Image.open(photo).convert("RGB").resize((176, 96)).crop((middle, 0, middle + 128, 96))
        )
        assert np.corrcoef(np.ravel(frame), np.ravel(still))[0, 1] > 0.7


def test_a_phone_held_upright_gives_upright_frames(photos, tmp_path):
    [(level, _, _)] = scenes_of(str(film(tmp_path / "level.mp4", photos[:1])))
    [(turned, _, _)] = scenes_of(str(film(tmp_path / "turned.mp4", photos[:1], rotation=90)))
    assert np.array_equal(turned, np.rot90(level))


def test_a_job_gives_rows_with_times_and_a_sidecar_of_the_longest_scene(photos, tmp_path):
    film(tmp_path / "clip.mp4", photos)
    paint(tmp_path / "still.png")
    output = tmp_path / "out.jsonl"
    assert counts(run(tmp_path, output=output, sidecar=True)) == (2, 0, 0)
    *scenes, still = rows(output)
    assert [(row["start"], row["end"]) for row in scenes] == [(0, 1), (1, 3), (3, 4.5), (4.5, 5.5)]
    assert still["file_name"] == "still.png"
    assert (tmp_path / "clip.txt").read_text().strip() == scenes[1]["text"]
    assert counts(run(tmp_path, output=output, captioner=no_model)) == (0, 2, 0)


def test_broken_videos_and_playlists_fail_by_name(photos, tmp_path):
    whole = film(tmp_path / "whole.mp4", photos, movflags="faststart").read_bytes()
    (tmp_path / "cut.mp4").write_bytes(whole[: len(whole) // 3])
    (tmp_path / "empty.mov").touch()
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile whole.mp4\n")
    summary = run(tmp_path, output=tmp_path / "out.jsonl")
    assert counts(summary) == (1, 0, 3)
    assert {row["file_name"] for row in rows(tmp_path / "out.jsonl")} == {"whole.mp4"}
