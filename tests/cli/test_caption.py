import os
import shutil
import subprocess
import sys

import pytest

import cutline.captioner
from benchmarks.stand_in import StandIn
from cutline.cli.main import main
from cutline.jobs.run import caption_files
from tests.jobs.support import COMMAND, ROOT, expected, library, paint, rows, texts


@pytest.fixture
def caption(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(cutline.captioner, "Captioner", StandIn)
    monkeypatch.chdir(tmp_path)
    return lambda *words: (main(["caption", *words]), *capsys.readouterr())


def test_one_file_prints_its_caption_alone(caption, tmp_path):
    image = paint(tmp_path / "a.png")
    assert caption("a.png") == (0, f"{expected(image)}\n", "")
    assert caption("a.png", "-n", "3")[1].count("\n") == 3
    assert caption("a.png", "--tags")[1] == f"{expected(image)}\tpicture, seed 0\n"


def test_a_folder_prints_a_line_for_each_image_and_ends_with_counts(caption, tmp_path):
    image = paint(tmp_path / "photos" / "tab\there\x1b.png")
    (tmp_path / "photos" / "z.jpg").touch()
    status, out, err = caption("photos")
    assert (status, out) == (1, f"photos/tab\\there\\x1b.png\t{expected(image)}\n")
    assert "cutline: photos/z.jpg: the file is empty\n" in err
    assert err.endswith("1 done, 0 skipped, 1 failed\n")


def test_an_output_takes_the_place_of_printing(caption, tmp_path):
    library(tmp_path / "photos", 2)
    assert caption("photos", "-o", "out/a.jsonl", "-n", "5")[:2] == (0, "")
    names = [row["file_name"] for row in rows(tmp_path / "out" / "a.jsonl")]
    assert names == ["../photos/000.png"] * 5 + ["../photos/001.png"] * 5
    assert caption("photos", "-o", "out/a.jsonl", "-n", "5")[2] == "0 done, 2 skipped, 0 failed\n"


def test_a_dry_run_lists_what_would_be_written(caption, tmp_path):
    library(tmp_path, 2)
    (tmp_path / "000.txt").write_text("Mine.")
    _, out, err = caption(".", "--sidecar", "--xmp", "--dry-run")
    assert out == "000.png\t000.png.xmp\n001.png\t001.txt\t001.png.xmp\n"
    assert err.endswith("dry run, nothing written: 2 to do, 0 skipped, 0 failed\n")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["missing.jpg"], "missing.jpg: no such file or directory"),
        (["notes.txt"], "no images in notes.txt"),
        (["a.png", "-o", "a.txt"], "use --sidecar"),
        (["a.png", "-o", "notes.txt/a.jsonl"], "cannot write notes.txt/a.jsonl"),
        (["a.png", "--length", "99"], "--length must be"),
    ],
)
def test_a_mistake_gets_one_line(words, cause, caption, tmp_path):
    paint(tmp_path / "a.png")
    (tmp_path / "notes.txt").write_text("words")
    status, out, err = caption(*words)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert cause in err


def test_paths_on_standard_input_work_in_an_ascii_locale(tmp_path):
    images = [paint(tmp_path / name) for name in ("\u732b.png", os.fsdecode(b"caf\xe9.png"))]
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    listing = b"\n".join(map(os.fsencode, images))

    def caption(*flags, env=ascii_only):
        command = [*COMMAND, "-", *flags]
        return subprocess.run(command, input=listing, env=env, cwd=ROOT, capture_output=True)

    assert [line.split(b"\t")[0] for line in caption().stdout.splitlines()] == listing.split(b"\n")
    flags = ["-o", tmp_path / "out.jsonl", "--sidecar", "--prefix", "\u00e9"]
    assert caption(*flags).returncode == 0
    assert set(texts(tmp_path / "out.jsonl")) == {image.name for image in images}
    assert (tmp_path / "\u732b.txt").read_text("utf-8").startswith("\u00e9 A picture")
    assert caption(*flags, env=os.environ).stderr == b"0 done, 2 skipped, 0 failed\n"


def test_help_and_a_finished_job_import_nothing_heavy(caption, tmp_path):
    paint(tmp_path / "a.png")
    caption(".", "-o", "out.jsonl", "--sidecar")
    for words in (["--help"], [".", "-o", "out.jsonl", "--sidecar"]):
        command = [sys.executable, "-X", "importtime", "-m", "cutline", "caption", *words]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        assert not {"torch", "numpy", "PIL"} & set(report.split())


def test_the_real_model_gives_the_same_captions_in_one_run_or_in_pieces(photos, tmp_path):
    for photo in photos:
        shutil.copy(photo, tmp_path)
    together = caption_files(tmp_path).captions
    assert "cat" in together[str(tmp_path / "chelsea.png")].text.lower()
    for photo in photos[:2]:
        caption_files(tmp_path / photo.name, output=tmp_path / "out.jsonl")
    assert main(["caption", str(tmp_path), "-o", str(tmp_path / "out.jsonl")]) == 0
    in_pieces = {str(tmp_path / name): x for name, x in texts(tmp_path / "out.jsonl").items()}
    assert in_pieces == {name: caption.text for name, caption in together.items()}
