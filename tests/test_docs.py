"""The manual's examples, run in a folder that has the files which they name."""

import json
import re
import shlex
import shutil
from pathlib import Path
from string import Template

import httpx2
import pytest
from PIL import Image

from cutline.cli.main import main, parse
from cutline.english.words import package_lines
from cutline.web.server import Server

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEEDS_A_CLUSTER = "--ray HEAD"
REFERENCES = {
    "cat.png": "a cat looking at the camera",
    "coffee.png": "a cup of coffee on a saucer",
    "rocket.jpg": "a rocket on a launch pad",
    "dog.jpg": "a photo by another name",
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def commands(page):
    script = "".join(blocks(page, "sh")).replace("\\\n", " ")
    variables = dict(re.findall(r'^(\w+)="(.*)"$', script, re.MULTILINE))
    lines = Template(script).safe_substitute(variables).splitlines()
    return [line for line in lines if line.startswith("cutline ")]


@pytest.fixture
def workspace(tmp_path, photos, downloads, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUTLINE_CACHE", str(tmp_path / "cache"))
    Path("photos").mkdir()
    for photo, name in zip(photos, REFERENCES, strict=False):
        Image.open(photo).convert("RGB").save(Path("photos", name))
    shutil.copy("photos/dog.jpg", ".")
    for name, folder in {
        "flickr8k": downloads / "flickr",
        "datasets": downloads,
        "DATA": downloads,
    }.items():
        shutil.copytree(folder, name)
    Path("sentences.txt").write_text(
        "\n".join(package_lines("phrasebook/sentences/things.txt")[:60])
    )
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


def brief(words, tiny):
    """Flags that make a slow example quick: small random models, and little work."""
    if words[0] == "reproduce":
        unset = ("n", "screen") if "--exact" in words else ("n",)
        return [f"--{name}={value}" for name, value in tiny.items() if name not in unset]
    if "--method" in words:
        flags = ["--lm", tiny["bert"], "--classifier", tiny["classifier"], "--sweeps", "1"]
        return [*flags, "--matcher", tiny["matcher"]]
    if "CLIPScore" in words:
        return ["--matcher", tiny["matcher"]]
    return {"train": ["--epochs", "1"], "serve": ["--port", "0"]}.get(words[0], [])


async def ask_for_the_page(server):
    """In place of serving until Ctrl+C."""
    host, port = server.servers[0].sockets[0].getsockname()
    async with httpx2.AsyncClient(trust_env=False) as client:
        assert "Cutline" in (await client.get(f"http://{host}:{port}/")).text


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.stem)
def test_commands(page, workspace, tiny, monkeypatch):
    monkeypatch.setattr(Server, "main_loop", ask_for_the_page)
    for command in commands(page):
        words = shlex.split(command, comments=True)[1:]
        if NEEDS_A_CLUSTER in command:
            assert callable(parse(words).run)
        else:
            assert main([*words, *map(str, brief(words, tiny))]) == 0, command


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.stem
)
def test_python(page, workspace, capsys):
    for block in blocks(page, "python"):
        exec(block, {})
    assert capsys.readouterr().out.strip()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
