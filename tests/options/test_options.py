import subprocess
import sys
from dataclasses import replace

import pytest

import cutline
from cutline.options import Options


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"ban": "Dogs", "include": "dog"}, ["--ban", "--include"]),
        ({"ban": "dog", "template": "A _ dog ..."}, ["--ban", "--template"]),
        ({"neutral": True, "include": "woman"}, ["--neutral", "--include"]),
        ({"length": 4, "template": "A _ dog on the _"}, ["--length", "--template"]),
        ({"length": 3, "template": "A photo of ..."}, ["--length", "--template"]),
        ({"length": 4, "template": "A photo of ...", "include": "with"}, ["--length", "--include"]),
        ({"length": "8-9", "pos": "DET NOUN VERB"}, ["--length", "--pos"]),
        ({"length": 3, "include": ["red ball", "green grass"]}, ["--length", "--include"]),
        ({"template": "A _ dog", "include": ["red", "ball"]}, ["--template", "--include"]),
        ({"sentiment": "negative", "emotion": "joy"}, ["--sentiment", "--emotion"]),
        ({"edit": "A dog", "template": "A _"}, ["--edit", "--template"]),
        ({"method": "zerocap", "template": "A _ dog"}, ["zerocap", "--template"]),
        ({"method": "gibbs", "emotion": "joy"}, ["gibbs", "--emotion"]),
        ({"length": 31}, ["--length", "3 to 30"]),
        ({"length": "9-6"}, ["--length"]),
        ({"pos": "DET NOWN"}, ["--pos", "NOWN"]),
        ({"include": " "}, ["--include"]),
        ({"ban": "no-such-file.txt"}, ["no-such-file.txt"]),
        ({"memory": "no-such-file.txt"}, ["--memory", "no-such-file.txt"]),
        ({"n": "5"}, ["-n", "whole number"]),
        ({"device": "tpu"}, ["--device"]),
        ({"lenght": 8}, ["lenght", "'length'"]),
    ],
)
def test_bad_options_are_named(options, named):
    with pytest.raises(cutline.CutlineError) as raised:
        cutline.Captioner(**options)
    assert all(name in str(raised.value) for name in named)


@pytest.mark.parametrize("length", ["6-10", " 6 - 10 ", "6\u201310", (6, 10), [6, 10]])
def test_a_length_as_people_write_it(length):
    assert Options(length=length).length_range == (6, 10)


@pytest.mark.parametrize(
    "content",
    [
        b"cat\nhot dog\n",
        b"\xef\xbb\xbfcat\r\n\r\nhot dog\r\n",
        b"# mine\ncat, hot dog",
        b"cat;hot dog;\n",
    ],
)
def test_a_ban_file_as_people_save_it(tmp_path, content):
    (tmp_path / "banned").write_bytes(content)
    assert Options(ban=tmp_path / "banned").ban == ("cat", "hot dog")


def test_a_copy_of_the_options_reads_no_banned_phrase_as_a_file(tmp_path):
    (tmp_path / "banned.txt").write_text("and/or\nexample.com\n")
    options = Options(ban=tmp_path / "banned.txt")
    assert replace(options, seed=1).ban == ("and or", "example com")


@pytest.mark.parametrize("arguments", [["--help"], ["caption", "x.jpg", "--length", "2"]])
def test_help_and_bad_options_load_no_model_library(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "cutline", *arguments]
    imported = subprocess.run(command, capture_output=True, text=True).stderr
    assert "cutline.errors" in imported
    assert " torch\n" not in imported
    assert "Traceback" not in imported


def test_an_empty_ban_file_is_refused(tmp_path):
    (tmp_path / "banned.txt").touch()
    with pytest.raises(cutline.CutlineError, match=r"banned\.txt.*no words"):
        Options(ban=tmp_path / "banned.txt")
