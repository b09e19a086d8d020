"""The manual's examples, run in a folder that has the files which they name."""

import json
import re
import shlex
import shutil
from pathlib import Path
from string import Template

import pytest

from cutline.cli.main import main, parse

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These take minutes, need a data set or a cluster, or run until they are stopped.
ONLY_PARSED = re.compile(r"^cutline (train|reproduce|serve)|--(method|model|ray|instances)\b|CLIP")
REFERENCES = {"cat.png": "a cat looking at the camera", "coffee.png": "a cup of coffee on a saucer"}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def commands(page):
    script = "".join(blocks(page, "sh")).replace("\\\n", " ")
    variables = dict(re.findall(r'^(\w+)="(.*)"$', script, re.MULTILINE))
    lines = Template(script).safe_substitute(variables).splitlines()
    return [line for line in lines if line.startswith("cutline ")]


@pytest.fixture
def workspace(tmp_path, photos, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUTLINE_CACHE", str(tmp_path / "cache"))
    Path("photos").mkdir()
    for photo, name in zip(photos, REFERENCES, strict=False):
        shutil.copy(photo, Path("photos", name))
    rows = [{"file_name": name, "caption": text} for name, text in REFERENCES.items()]
    Path("my-captions.txt").write_text("\n".join(REFERENCES.values()))
    Path("refs.csv").write_text("image,caption\n" + "\n".join(map(",".join, REFERENCES.items())))
    for name in ("baseline.jsonl", "ours.jsonl"):
        Path(name).write_text("\n".join(map(json.dumps, rows)))
    numbered = [{"image_id": number, "caption": row["caption"]} for number, row in enumerate(rows)]
    images = [{"id": number, "file_name": name} for number, name in enumerate(REFERENCES)]
    Path("results.json").write_text(json.dumps(rows))
    Path("captions_val2017.json").write_text(
        json.dumps({"images": images, "annotations": numbered})
    )


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.stem)
def test_commands(page, workspace):
    for command in commands(page):
        words = shlex.split(command, comments=True)[1:]
        if ONLY_PARSED.search(command):
            assert callable(parse(words).run)
        else:
            assert main(words) == 0, command


@pytest.mark.parametrize("page", ["README.md", "docs/polish.md", "docs/controls.md"])
def test_python(page, workspace, capsys):
    for block in blocks(ROOT / page, "python"):
        exec(block, {})
    assert "cat" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
