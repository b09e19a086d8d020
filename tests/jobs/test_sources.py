import io
import os
import tarfile

import pytest

from cutline.errors import CutlineError
from cutline.jobs import sources
from cutline.jobs.sources import Finder, listed_paths
from tests.jobs.support import counts, expected, library, no_model, paint, run, texts


def found(root, *paths):
    return [os.path.relpath(each.path, root) for each in Finder().find(paths or [root])]


def test_a_folder_gives_its_images_in_order_and_nothing_else(tmp_path):
    images = [".hidden.jpg", "B.JPEG", "a/z.HeIc", "a.png", "c/d/e.webp", "no extension"]
    for name in [*images, "._a.png", ".git/x.png", "__MACOSX/a.png", "c/@eaDir/thumb.jpg"]:
        paint(tmp_path / name)
    for name in (".DS_Store", "a.txt", "a.png.xmp", "old.zip", "backup.tar", "README"):
        (tmp_path / name).write_text("not a picture")
    assert found(tmp_path) == images


def test_links_are_followed_once_and_real_folders_keep_their_names(tmp_path):
    root = tmp_path / "root"
    paint(root / "real" / "a.png")
    paint(tmp_path / "outside" / "b.png")
    (root / "alias").symlink_to(root / "real")
    (root / "far").symlink_to(tmp_path / "outside")
    (root / "real" / "loop").symlink_to(root)
    (root / "self").symlink_to(root / "self")
    assert found(root) == ["real/a.png", "far/b.png"]
    assert found(root, root / "real/a.png", root, root / "alias/a.png") == found(root)


def test_each_bad_file_is_named_and_the_rest_are_captioned(tmp_path):
    good = library(tmp_path, 3)
    (tmp_path / "0-empty.jpg").touch()
    (tmp_path / "001-cut.png").write_bytes(good[0].read_bytes()[:-25])
    (tmp_path / "dangling.jpg").symlink_to(tmp_path / "gone")
    os.mkfifo(tmp_path / "pipe.jpg")
    paths, output = [tmp_path, tmp_path / "typo.jpg"], tmp_path / "out.jsonl"
    summary = run(paths, output=output)
    causes = {os.path.relpath(each.name, tmp_path): each.cause for each in summary.failures}
    assert "truncated" in causes.pop("001-cut.png")
    assert causes == {
        "0-empty.jpg": "the file is empty",
        "dangling.jpg": "no such file or directory",
        "pipe.jpg": "not a regular file",
        "typo.jpg": "no such file or directory",
    }
    assert texts(output) == {path.name: expected(path) for path in good}
    assert counts(run(paths, output=output, captioner=no_model)) == (0, 3, 5)


def test_a_job_with_no_images_says_what_it_passed_over(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "is_installed", lambda kind: False)
    (tmp_path / "clip.mp4").touch()
    with pytest.raises(CutlineError, match=r"no images in .*1 video file.*\[video\]"):
        run(tmp_path)


@pytest.mark.parametrize(
    "listing",
    [
        b"a b.jpg\nc.png",
        b"\xef\xbb\xbfa b.jpg\r\n\r\nc.png \r\n",
        b"a b.jpg\0c.png\0",
        b'"a b.jpg"\nc.png',
    ],
)
def test_lists_of_paths_as_tools_write_them(listing):
    assert listed_paths(listing) == ["a b.jpg", "c.png"]


def write_shard(path, images):
    with tarfile.open(path, "w:gz" if path.suffix == ".gz" else "w") as shard:
        for image in images:
            shard.add(image, f"./part/{image.name}")
            shard.addfile(tarfile.TarInfo(f"part/._{image.name}"), io.BytesIO())
            shard.addfile(tarfile.TarInfo(f"part/{image.stem}.json"), io.BytesIO())
    return path


@pytest.mark.parametrize("name", ["shard.tar", "shard.tar.gz"])
def test_a_shard_is_captioned_in_place_and_resumes(name, tmp_path):
    images, output = library(tmp_path / "loose", 6), tmp_path / "out.jsonl"
    shard = write_shard(tmp_path / name, images)
    assert counts(run(shard, output=output)) == (6, 0, 0)
    assert texts(output) == {f"{name}/part/{each.name}": expected(each) for each in images}
    assert counts(run(shard, output=output, captioner=no_model)) == (0, 6, 0)
    with pytest.raises(CutlineError, match="no room for sidecars"):
        run(shard, sidecar=True)


@pytest.mark.parametrize("extra", [0, 100])
def test_a_truncated_shard_gives_what_it_has_and_is_reported(extra, tmp_path):
    shard = write_shard(tmp_path / "shard.tar", library(tmp_path / "loose", 6))
    with tarfile.open(shard) as archive:
        cut = archive.getmember("./part/003.png").offset + extra
    shard.write_bytes(shard.read_bytes()[:cut])
    summary = run(shard, output=tmp_path / "out.jsonl")
    assert counts(summary) == (3, 0, 1)
    assert "shard.tar: the file is truncated" in str(summary.failures[0])
