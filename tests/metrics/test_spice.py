"""SPICE's parser is a separate download, so a script stands in for Java: this tests our side."""

import sys

import pytest

from cutline import CutlineError, evaluate
from cutline.metrics import spice

STAND_IN = """#!{python}
import json, sys
if "-version" in sys.argv:
    sys.exit('openjdk version "{version}"')
items = json.load(open(sys.argv[4]))
if items[0]["test"] == "crash":
    sys.exit("Parsing\\njava.lang.OutOfMemoryError: heap\\n  at Parser")
rows = [
    dict(image_id=item["image_id"], scores=dict(All=dict(f=float(item["test"] in item["refs"]))))
    for item in reversed(items)
]
json.dump(rows, open(sys.argv[sys.argv.index("-out") + 1], "w"))
"""
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a Unix script")


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.setattr(spice, "scorer_folder", lambda metric: tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))

    def install(version):
        (tmp_path / "lib").mkdir()
        for jar in ("stanford-corenlp-3.6.0.jar", "stanford-corenlp-3.6.0-models.jar"):
            (tmp_path / "lib" / jar).touch()
        if version:
            (tmp_path / "java").write_text(STAND_IN.format(python=sys.executable, version=version))
            (tmp_path / "java").chmod(0o755)

    return install


def score(first="A dog."):
    return evaluate({"x": first, "y": "A cat."}, {"x": "a dog", "y": "a hat"}, metrics="SPICE")


def test_tokens_go_in_and_scores_come_back_to_their_images(install):
    install("1.8.0_392")
    assert score().per_image == {"x": {"SPICE": 100}, "y": {"SPICE": 0}}
    with pytest.raises(CutlineError, match=r"SPICE failed: java\.lang\.OutOfMemoryError: heap$"):
        score("crash")


def test_a_missing_parser_is_named(install):
    with pytest.raises(CutlineError, match="get_stanford_models"):
        score()


@pytest.mark.parametrize("version", [None, "17.0.15"])
def test_a_missing_or_too_new_java_is_named(install, version):
    install(version)
    with pytest.raises(CutlineError, match="install OpenJDK 11"):
        score()
